// A pod is told to stop as it leaves its Service, and proxies learn of that a moment later. So it serves on for a while.

import { releaseOf } from '../../base/kube-version';
import { listAt, textAt } from '../../base/manifest';
import { podSpecOf } from '../../base/pods';
import { topic } from '../../tree/topics';
import type { ClusterModel } from '../model';

const DRAIN_SECONDS = 5;
const FIRST_RELEASE_WITH_SLEEP = 30;

/** Declared by a Deployment that takes traffic and names no `preStop`. */
export const DRAINS = topic<true>('drains');

/** Runs after patches, which may set a hook or a grace period that the API server would refuse beside this one. */
export function drainBeforeStop(cluster: ClusterModel): void {
  const owners = new Set(cluster.declared(DRAINS).map(({ owner }) => owner));
  if (owners.size === 0 || releaseOf(cluster.settings) < FIRST_RELEASE_WITH_SLEEP) return;
  for (const { owner, manifest } of cluster.items) {
    if (!owners.has(owner) || textAt(manifest, 'spec', 'strategy', 'type') === 'Recreate') continue;
    const pod = podSpecOf(manifest);
    if (Number(pod?.terminationGracePeriodSeconds) < 2 * DRAIN_SECONDS) continue;
    for (const container of listAt(pod, 'containers')) {
      if (container.ports)
        container.lifecycle = { preStop: { sleep: { seconds: DRAIN_SECONDS } }, ...(container.lifecycle as object) };
    }
  }
}
