// A changed Job is run again, so a job with an image of its own carries a hash of its app's image.

import { annotate, listAt, type Manifest, textAt } from '../../base/manifest';
import { shortHash } from '../../base/names';
import { podSpecOf, podTemplateOf } from '../../base/pods';
import { topic } from '../../tree/topics';
import type { ClusterModel } from '../model';

export const RELEASE = 'slipway/release';

/** Declared by such a job: the workload, in its namespace, that it goes with. */
export const DEPLOYED_WITH = topic<{ readonly kind: string; readonly name: string }>('deployed-with');

/** Runs once images are final, since `slipway images set` and `pin` change them outside the program. */
export function tieJobsToReleases(cluster: ClusterModel): void {
  const apps = new Map(cluster.declared(DEPLOYED_WITH).map(({ owner, value }) => [owner, value]));
  if (apps.size === 0) return;
  const keyOf = (kind: string, name: string, { metadata }: Manifest): string => `${kind}/${metadata.namespace}/${name}`;
  const { items } = cluster;
  const byKey = new Map(
    items.map(({ manifest }) => [keyOf(manifest.kind, manifest.metadata.name, manifest), manifest]),
  );
  for (const { owner, manifest } of items) {
    const wanted = apps.get(owner);
    const app = wanted && byKey.get(keyOf(wanted.kind, wanted.name, manifest));
    if (!app) continue;
    // A patch puts a new container first.
    const containers = listAt(podSpecOf(app), 'containers');
    const image = textAt(containers.find(({ name }) => name === wanted.name) ?? containers[0], 'image');
    const template = podTemplateOf(manifest);
    if (image && template) annotate(template, RELEASE, shortHash(image));
  }
}
