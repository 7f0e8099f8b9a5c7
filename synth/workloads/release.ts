// A changed Job is run again, so a job with an image of its own carries a hash of its app's image.

import type { IConstruct } from 'constructs';
import { annotate, listAt, textAt } from '../../base/manifest';
import { shortHash } from '../../base/names';
import { podSpecOf, podTemplateOf } from '../../base/pods';
import { topic } from '../../tree/topics';
import type { ClusterModel } from '../model';

export const RELEASE = 'slipway/release';

export interface DeployedApp {
  /** The object, since a patch may rename it. */
  readonly workload: IConstruct;
  /** The name of its main container. */
  readonly container: string;
}

/** Declared by such a job. */
export const DEPLOYED_WITH = topic<DeployedApp>('deployed-with');

/** Runs once images are final, since `slipway images set` and `pin` change them outside the program. */
export function tieJobsToReleases(cluster: ClusterModel): void {
  const apps = new Map(cluster.declared(DEPLOYED_WITH).map(({ owner, value }) => [owner, value]));
  if (apps.size === 0) return;
  const { items } = cluster;
  const byOwner = new Map(items.map(({ owner, manifest }) => [owner, manifest]));
  for (const { owner, manifest } of items) {
    const wanted = apps.get(owner);
    const app = wanted && byOwner.get(wanted.workload);
    if (!app) continue;
    // A patch puts a new container first.
    const containers = listAt(podSpecOf(app), 'containers');
    const image = textAt(containers.find(({ name }) => name === wanted.container) ?? containers[0], 'image');
    const template = podTemplateOf(manifest);
    if (image && template) annotate(template, RELEASE, shortHash(image));
  }
}
