// Adds the stored previews to their clusters, and offers each cluster's units to `slipway preview`.
import { Construct } from 'constructs';
import type { Manifest } from '../../base/manifest';
import { orRefusal, SlipwayError } from '../../base/problems';
import { topic } from '../../tree/topics';
import { DRIFT } from '../gitops/settings';
import {
  addItem,
  type ClusterModel,
  DEPENDS_IN_UNIT,
  type Item,
  originalOf,
  type PlatformModel,
  type UnitModel,
} from '../model';
import { isPreview, PREVIEW_ID } from '../preview-units';
import { SEALED_WHOLE, VALUES } from '../secrets/declarations';
import { type Preview, previewFile, previewNames, readPreview, type UnitCopy } from './record';

/** Each unit as it is applied, but with references in its Secrets. */
export const UNIT_COPIES = topic<() => UnitCopy[]>('unit-copies');

export function includePreviews({ allClusters, clusters, settings }: PlatformModel): void {
  const { projectDir, withoutPreviews } = settings;
  if (withoutPreviews) return;
  for (const cluster of allClusters) {
    cluster.declare(UNIT_COPIES, () =>
      cluster.units.filter((unit) => !isPreview(unit)).map((unit) => copyOf(cluster, unit)),
    );
    for (const name of previewNames(projectDir, cluster.name)) {
      const source = previewFile(cluster.name, name);
      const preview = orRefusal(() => readPreview(projectDir, cluster.name, name));
      if (preview instanceof SlipwayError) {
        cluster.report(cluster.owner, { rule: 'preview-record', cause: preview.reason, fix: preview.fix, source });
        continue;
      }
      const owner = childOf(cluster.owner, PREVIEW_ID + name);
      for (const value of preview.values) cluster.declare(VALUES, value, owner);
      if (clusters.includes(cluster)) addUnits(cluster, preview, owner, source);
    }
  }
}

function addUnits(cluster: ClusterModel, preview: Preview, owner: Construct, source: string): void {
  cluster.declare(SEALED_WHOLE, true, owner);
  const byName = new Map(cluster.units.map((unit) => [unit.name, unit]));
  for (const { name, namespace, original, objects } of preview.units) {
    const unit = cluster.addUnit(name, owner, namespace, { automatic: true, prune: true, suspend: false });
    byName.set(name, unit);
    const ownerOf = (id: string): Construct => childOf(childOf(owner, name), id);
    for (const { manifest, traits, needs = [] } of objects) {
      // The program has not made these objects at this commit, so doubts about them must not stop its synth.
      const item = addItem(unit, manifest, ownerOf(idOf(manifest)), {
        ...traits,
        imported: true,
        protect: false,
        source,
      });
      for (const id of needs) cluster.declare(DEPENDS_IN_UNIT, ownerOf(id), item.owner, unit);
    }
    for (const drift of cluster.declared(DRIFT).filter((each) => each.unit?.name === original))
      cluster.declare(DRIFT, drift.value, owner, unit);
  }
  for (const { name, dependsOn } of preview.units)
    for (const earlier of dependsOn.flatMap((other) => byName.get(other) ?? []))
      byName.get(name)?.dependsOn.add(earlier);
}

function childOf(scope: Construct, id: string): Construct {
  return scope.node.tryFindChild(id) ?? new Construct(scope, id);
}

function idOf({ kind, metadata }: Manifest): string {
  return `${kind}:${metadata.name}`;
}

function copyOf(cluster: ClusterModel, unit: UnitModel): UnitCopy {
  // Each namespace gets its pull secrets anew.
  const items = unit.items.filter(({ traits }) => !traits.oneOfMany);
  const edges = cluster.declared(DEPENDS_IN_UNIT).filter((edge) => edge.unit === unit);
  const isIn = ({ owner }: Item, scope: Construct): boolean => owner.node.scopes.includes(scope);
  const objects = items.map((item) => {
    const { phase, weight, allowPlainSecrets } = item.traits;
    const needed = items.filter((other) => edges.some(({ owner, value }) => isIn(item, owner) && isIn(other, value)));
    const needs = needed.length > 0 ? needed.map((other) => idOf(originalOf(other))) : undefined;
    return { manifest: originalOf(item), traits: { phase, weight, allowPlainSecrets }, needs };
  });
  const dependsOn = [...unit.dependsOn].map(({ name }) => name).sort();
  return { name: unit.name, namespace: unit.namespace, dependsOn, objects };
}
