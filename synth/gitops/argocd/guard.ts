// While an Application syncs, Argo CD starts no other sync of it and does not delete it; and a sync waits for a wave,
// or retries, without limit. The guard is an Application that ends such a sync once it has been overtaken. It needs no
// pod: it reads the same folder as the root, and replaces an Application by its live self without `operation`.
//
// The root makes a guard for each commit, pinned to it, before any unit, and prunes the previous one last. So some
// guard knows each Application from before it is made until after it is deleted.
import type { Fields, Manifest } from '../../../base/manifest';
import { shorten } from '../../../base/names';
import { type ClusterModel, KUSTOMIZE, type UnitModel } from '../../model';
import { branchOf } from '../branch';
import { GITOPS_UNIT, policyOf, rootName } from '../plan';
import { RENDERED_IN_CLUSTER } from '../settings';
import { tenantName } from '../tenant';
import { application, argoNamespace, sourceOf, syncPolicy } from './application';
import { GATE_ANNOTATION } from './health';
import { DROP, notItsOwn } from './hub';
import { jqProgram } from './jq';
import { SYNC_OPTIONS, WAVE } from './objects';

export const GUARD_LABEL = 'slipway/guard';
/** Kustomize copies these annotations of the guard into its name and its revision. */
const NAME = 'slipway/guard-name';
const COMMIT = 'slipway/guard-commit';
const APPLICATIONS = { group: 'argoproj.io', kind: 'Application' };
/** No label may have this value. So the guard makes no Application, and retries, which is how it keeps watch. */
const REFUSED = 'not an error: the guard waits for this one to be made, or to finish its sync';

/**
 * The jq that decides on each Application, and gives the guard one of three views of it:
 * - With no sync, it looks as the one from Git does, so nothing happens.
 * - With a sync that may go on, it keeps the refused label.
 * - With an overtaken sync, all is taken from the live one but `operation` and the wave, for which the guard would wait.
 *   Its owner sees the annotation that says so, and applies it anew, which clears the status of the ended sync.
 */
function overtakenSyncs(branch: string, root: string): string {
  return `"${branch}" as $commit
| .status.operationState as $sync
| .status.sync as $git
| ($sync.phase == "Running" and $sync.finishedAt == null
   and $git.revision != $sync.syncResult.revision and $git.revision != .operation.sync.revision) as $outdated
| (if .metadata.deletionTimestamp then true
   elif .spec.syncPolicy.automated == null or .spec.source == null then false
   elif .metadata.name == "${root}" then
     [$sync.syncResult.resources[]? | select(.hookPhase == "Running") | .name] as $awaited
     | $outdated and $sync.syncResult.revision == $commit
       and any(.status.resources[]?; .status == "OutOfSync" and (.name | IN($awaited[])))
   elif (.operation.sync.source // .spec.source) != .spec.source then
     $outdated or $sync.finishedAt != null or .spec.source.chart != null
   else $outdated and $git.status == "OutOfSync" and .spec.source.name == null
   end) as $overtaken
| { "${GUARD_LABEL}": "${REFUSED}" } as $labels
| (if .metadata.uid then .metadata.annotations // {} | with_entries(select(.key == "${WAVE}")) else {} end) as $wave
| if .operation == null then
    { apiVersion, kind, metadata: (.metadata | { name, namespace, $labels,
      annotations: ($wave + { "argocd.argoproj.io/refresh": "normal", "slipway/sync-ended": "true" }) }) }
  elif $overtaken then
    { apiVersion, kind, operation,
      metadata: (.metadata | del(.finalizers, .ownerReferences) | .labels = $labels | .annotations = $wave) }
  else . end`;
}

/** A sync that was ended just as it wrote its status would never start again. The root applies its Application anew. */
const ABANDONED_SYNC =
  'select(.operation == null and .status.operationState.phase == "Running" and .status.operationState.syncResult.revision == .status.sync.revision) | .metadata.labels';

export function guardOf(cluster: ClusterModel): Manifest {
  const name = guardName(cluster);
  const branch = branchOf(cluster);
  const sources = [
    // Its own manifest stands for the root, which is in no folder that Argo CD reads.
    {
      ...sourceOf(cluster, GITOPS_UNIT),
      kustomize: { patches: [...notItsOwn(cluster), STAND_IN], commonAnnotations: { [NAME]: rootName(cluster) } },
    },
    ...unitsWithReleases(cluster).map((unit) => ({
      ...sourceOf(cluster, unit.name),
      kustomize: { patches: [ONLY_RELEASES, STAND_IN] },
    })),
  ];
  const options = ['ApplyOutOfSyncOnly=true', 'Replace=true', 'RespectIgnoreDifferences=true'];
  const guard = application(cluster.settings, name, argoNamespace(cluster.settings), {
    ...(sources.length > 1 ? { sources } : { source: sources[0] }),
    ignoreDifferences: [{ ...APPLICATIONS, jqPathExpressions: [jqProgram(overtakenSyncs(branch, rootName(cluster)))] }],
    syncPolicy: syncPolicy({ automatic: true, prune: false }, options),
  });
  guard.metadata.labels = { ...guard.metadata.labels, [GUARD_LABEL]: 'true' };
  guard.metadata.annotations = { [NAME]: name, [COMMIT]: branch, [SYNC_OPTIONS]: 'PruneLast=true' };
  cluster.declare(KUSTOMIZE, { folder: GITOPS_UNIT, fields: { replacements: replacements(name, sources.length) } });
  return guard;
}

/** What the root needs to make a guard for each commit. One that does not prune by itself would pile them up. */
export function guardSettings(cluster: ClusterModel): { kustomize?: Fields; ignoreDifferences: Fields[] } {
  const { automatic, prune } = policyOf(cluster.settings);
  const commonAnnotations = {
    [NAME]: `${guardName(cluster)}.\${ARGOCD_APP_REVISION_SHORT_8}`,
    [COMMIT]: '${ARGOCD_APP_REVISION}',
  };
  const kustomize = { commonAnnotations, commonAnnotationsEnvsubst: true };
  const jsonPointers = [NAME, COMMIT].map(annotationPointer);
  return {
    kustomize: automatic && prune ? kustomize : undefined,
    ignoreDifferences: [{ ...APPLICATIONS, jsonPointers, jqPathExpressions: [ABANDONED_SYNC] }],
  };
}

function guardName(cluster: ClusterModel): string {
  return `${shorten(tenantName(cluster.settings, cluster.name), 48)}.guard`;
}

/** With the annotations as they are in Git, these change nothing. */
function replacements(name: string, sources: number): Fields[] {
  const select = { kind: 'Application', name };
  const from = (key: string): Fields => ({ ...select, fieldPath: `metadata.annotations.${key}` });
  const revision = sources > 1 ? 'spec.sources.*.targetRevision' : 'spec.source.targetRevision';
  const program = 'spec.ignoreDifferences.0.jqPathExpressions.0';
  return [
    {
      source: from(COMMIT),
      targets: [
        { select, fieldPaths: [revision] },
        { select, fieldPaths: [program], options: { delimiter: '"', index: 1 } },
      ],
    },
    { source: from(NAME), targets: [{ select, fieldPaths: ['metadata.name'] }] },
  ];
}

function unitsWithReleases(cluster: ClusterModel): UnitModel[] {
  const units = new Set(cluster.declared(RENDERED_IN_CLUSTER).map(({ unit }) => unit));
  return cluster.units.filter((unit) => units.has(unit));
}

const ONLY_RELEASES = { target: { annotationSelector: `!${GATE_ANNOTATION}` }, patch: DROP };

const STAND_IN = {
  target: { kind: 'Application' },
  patch: JSON.stringify([
    { op: 'add', path: '/metadata/labels', value: { [GUARD_LABEL]: REFUSED } },
    { op: 'add', path: annotationPointer(WAVE), value: '0' },
  ]),
};

function annotationPointer(key: string): string {
  return `/metadata/annotations/${key.replace('/', '~1')}`;
}
