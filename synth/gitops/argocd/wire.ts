// An Application for each unit, and the root that applies those.
import { isBuiltInGroup } from '../../../base/kinds';
import { annotate, groupOf, type Manifest } from '../../../base/manifest';
import type { ClusterModel, UnitModel } from '../../model';
import { isPreview } from '../../preview-units';
import type { Wiring } from '../driver';
import { GITOPS_UNIT, hasRepo, type Ignored, ignoredFields, policyOf, rootName, syncName, timeoutOf } from '../plan';
import { application, argoNamespace, CASCADE_FINALIZER, sourceOf, syncPolicy } from './application';
import { guardOf, guardSettings } from './guard';
import { GATE_ANNOTATION, healthSettings } from './health';
import { withHub } from './hub';
import { isArgoHook, WAVE } from './objects';
import { recoveryOf } from './recovery';
import { declareSetup } from './setup';

/** Leaves room for the waves that users give to objects of the main phase. */
const WAVES_PER_STAGE = 100;

export function wireArgo(cluster: ClusterModel): Wiring | undefined {
  if (!hasRepo(cluster)) return undefined;
  // An awaited unit holds all later waves, so a preview's units do not wait for each other; they retry.
  const awaited = new Set(cluster.units.flatMap((unit) => (isPreview(unit) ? [] : [...unit.dependsOn])));
  const ignored = ignoredFields(cluster);
  const children = cluster.units.map((unit) => {
    assignWaves(unit);
    return { unit, manifest: childOf(cluster, unit, awaited.has(unit), ignored.get(unit)) };
  });
  declareSetup(cluster, healthSettings(cluster));
  return withHub(cluster, { children, others: [guardOf(cluster)], bootstrap: [rootOf(cluster)] }, rootOf);
}

function assignWaves({ stages }: UnitModel): void {
  const main = stages.findIndex(({ suffix }) => suffix === '');
  stages.forEach(({ items }, index) => {
    if (index !== main)
      for (const { manifest } of items)
        if (!isArgoHook(manifest)) annotate(manifest, WAVE, String((index - main) * WAVES_PER_STAGE));
  });
}

function childOf(cluster: ClusterModel, unit: UnitModel, awaited: boolean, ignored: readonly Ignored[] = []): Manifest {
  const policy = policyOf(cluster.settings, unit.sync);
  const { rules, patches, sourceName } = recoveryOf(cluster, unit);
  const ignores = [
    ...ignored.map(({ group, kind, name, paths }) => ({ group: group || undefined, kind, name, jsonPointers: paths })),
    ...rules,
  ];
  // No ApplyOutOfSyncOnly here: with it, a retry would pass over a job that failed.
  const options = ignores.length > 0 ? ['RespectIgnoreDifferences=true'] : [];
  if (unit.items.some(({ manifest }) => !isBuiltInGroup(groupOf(manifest))))
    options.push('SkipDryRunOnMissingResource=true');
  const manifest = application(cluster.settings, syncName(cluster, unit), unit.namespace, {
    source: {
      ...sourceOf(cluster, unit.name),
      name: sourceName,
      kustomize: patches.length > 0 ? { patches } : undefined,
    },
    ignoreDifferences: ignores.length > 0 ? ignores : undefined,
    syncPolicy: syncPolicy(policy, options),
  });
  manifest.metadata.annotations = { [WAVE]: String(unit.depth) };
  if (awaited) manifest.metadata.annotations[GATE_ANNOTATION] = String(timeoutOf(cluster, unit));
  if (policy.prune) manifest.metadata.finalizers = [CASCADE_FINALIZER];
  return manifest;
}

/** It has no finalizer, so deleting it deletes nothing else. */
function rootOf(cluster: ClusterModel): Manifest {
  // Without this option, one unhealthy unit would keep the root from adding or removing any other.
  const policy = syncPolicy(policyOf(cluster.settings), ['ApplyOutOfSyncOnly=true'], true);
  const { kustomize, ignoreDifferences } = guardSettings(cluster);
  return application(cluster.settings, rootName(cluster), argoNamespace(cluster.settings), {
    source: { ...sourceOf(cluster, GITOPS_UNIT), kustomize },
    ignoreDifferences,
    syncPolicy: policy,
  });
}
