// Workloads that others wrote pass through unchanged, so what would go wrong with them is reported.
import { type Fields, groupKindOf, labelOf, type Manifest, valueAt } from '../../base/manifest';
import { containersOf, namesUsed, podSpecOf } from '../../base/pods';
import type { ClusterModel, Item } from '../model';
import type { Lookup } from './lookup';

const ID_FIELDS = ['runAsUser', 'runAsGroup', 'fsGroup'];
const SHARED_MODES: readonly unknown[] = ['ReadWriteMany', 'ReadOnlyMany'];

export function warnOfFixedIds(cluster: ClusterModel, item: Item): void {
  const spec = podSpecOf(item.manifest);
  if (!spec) return;
  const idsIn = (holder: Fields): string[] =>
    ID_FIELDS.flatMap((field) => {
      const id = valueAt(holder, 'securityContext', field);
      return typeof id === 'number' ? `${field}: ${id}` : [];
    });
  const ids = new Set([spec, ...containersOf(spec)].flatMap(idsIn));
  if (ids.size === 0) return;
  cluster.reportOn(item, {
    rule: 'fixed-ids',
    severity: 'warning',
    cause: `${labelOf(item.manifest)} has ${[...ids].join(', ')}, but this cluster assigns ids and may refuse its pods`,
    fix: "remove the ids, through the chart's values or a patch, or grant its service account an SCC that allows them",
  });
}

export function checkExclusiveClaims(cluster: ClusterModel, item: Item, claimOf: Lookup): void {
  const { manifest, traits } = item;
  const groupKind = groupKindOf(manifest);
  if (groupKind !== 'Deployment.apps' && groupKind !== 'StatefulSet.apps') return;
  const claims = namesUsed(podSpecOf(manifest), 'PersistentVolumeClaim');
  const claim = claims.find((name) => isExclusive(claimOf(manifest, name)));
  if (!claim) return;
  const replicas = Number(valueAt(manifest, 'spec', 'replicas') ?? 1);
  const subject = `the claim '${claim}', which only one node can use`;
  if (replicas > 1) {
    cluster.reportOn(item, {
      rule: 'shared-exclusive-claim',
      severity: traits.imported ? 'warning' : 'error',
      cause: `the ${replicas} replicas of ${labelOf(manifest)} share ${subject}`,
      fix: 'use one replica, a claim for each in a StatefulSet, or a ReadWriteMany claim',
    });
  } else if (groupKind === 'Deployment.apps' && keepsOldPod(manifest)) {
    cluster.reportOn(item, {
      rule: 'rolling-exclusive-claim',
      severity: 'warning',
      cause: `an update of ${labelOf(manifest)} can hang: the old pod keeps ${subject}, until the new one is ready`,
      fix: "set its strategy's type to Recreate",
    });
  }
}

export function isExclusive(claim: Manifest | undefined): boolean {
  const modes = valueAt(claim, 'spec', 'accessModes');
  return Array.isArray(modes) && !modes.some((mode) => SHARED_MODES.includes(mode));
}

/** Of one replica, Kubernetes rounds a share that may be unavailable down, and one that may surge up. */
export function keepsOldPod(deployment: Manifest): boolean {
  const strategy = valueAt(deployment, 'spec', 'strategy');
  const unavailable = valueAt(strategy, 'rollingUpdate', 'maxUnavailable');
  const surge = valueAt(strategy, 'rollingUpdate', 'maxSurge');
  const stopsFirst = Number(unavailable) >= 1 || unavailable === '100%' || surge === 0 || surge === '0%';
  return valueAt(strategy, 'type') !== 'Recreate' && !stopsFirst;
}
