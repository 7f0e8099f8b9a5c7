import type { Manifest } from '../../base/manifest';
import type { Item } from '../model';

/** Finds an object that lies in the namespace of another. */
export type Lookup = (neighbor: Manifest, name: string) => Manifest | undefined;

/** For a kind of the core group. Undefined if the cluster has none of it. */
export function lookupOf(items: readonly Pick<Item, 'manifest'>[], kind: string): Lookup | undefined {
  const objects = new Map<string, Manifest>();
  for (const { manifest } of items) {
    if (manifest.kind !== kind || manifest.apiVersion !== 'v1') continue;
    objects.set(`${manifest.metadata.namespace}/${manifest.metadata.name}`, manifest);
  }
  return objects.size > 0 ? (neighbor, name) => objects.get(`${neighbor.metadata.namespace}/${name}`) : undefined;
}
