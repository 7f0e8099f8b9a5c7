// Where applying the next commit would not be enough to mend a workload, or would harm it.
import { groupBy } from '../../../base/collections';
import { groupKindOf, type Fields, fieldsAt, type Manifest, valueAt } from '../../../base/manifest';
import { shortHash } from '../../../base/names';
import { toYaml } from '../../../base/yaml/write';
import type { ClusterModel, Declared, UnitModel } from '../../model';
import { IGNORED_REPLICAS, INITIAL_FIELDS, type InitialField } from '../settings';
import { jqProgram } from './jq';
import { isArgoHook } from './objects';

const RERUN_AFTER_SECONDS = 60;
const CONTENT = 'slipway/unit-content';

export interface Recovery {
  /** For `ignoreDifferences`. */
  readonly rules: Fields[];
  /** For Kustomize. */
  readonly patches: Fields[];
  /**
   * For the source of a unit with hooks. A new sync runs its hooks again, so the guard ends a sync of such a unit
   * only when this name has changed, and not at every commit.
   */
  sourceName?: string;
}

export function recoveryOf(cluster: ClusterModel, unit: UnitModel): Recovery {
  const recovery: Recovery = { rules: [], patches: [] };
  const initial = cluster.once(initialFields);
  const jobs: Manifest[] = [];
  for (const { manifest, owner } of unit.items) {
    if (manifest.kind === 'Job' && groupKindOf(manifest) === 'Job.batch' && !isArgoHook(manifest)) jobs.push(manifest);
    initial.get(owner)?.forEach(({ value }) => setOnce(cluster, unit, manifest, value, recovery));
  }
  if (jobs.length > 0)
    recovery.rules.push({ group: 'batch', kind: 'Job', jqPathExpressions: [rerunFailed(unit, jobs)] });
  if (unit.items.some(({ manifest }) => isArgoHook(manifest))) recovery.sourceName = contentOf(unit);
  return recovery;
}

function initialFields(cluster: ClusterModel): Map<unknown, Declared<InitialField>[]> {
  return groupBy(cluster.declared(INITIAL_FIELDS), ({ owner }) => owner);
}

function contentOf({ items }: UnitModel): string {
  const texts = items.map(({ manifest }) => toYaml(manifest));
  return shortHash(texts.sort().join(''));
}

/** A new object gets the value, and a live one keeps its own. */
function setOnce(
  cluster: ClusterModel,
  unit: UnitModel,
  manifest: Manifest,
  { field, initial, isImmutable }: InitialField,
  { rules, patches }: Recovery,
): void {
  const target = { group: 'apps', kind: manifest.kind, name: manifest.metadata.name };
  const path = `/spec/${field}`;
  const spec = fieldsAt(manifest, 'spec');
  // A patch has set it, as in place of an autoscaler that it deletes.
  if (!isImmutable && spec?.[field] !== undefined) return;
  rules.push({ ...target, jsonPointers: [path] });
  if (!spec || spec[field] !== undefined) return;
  if (field === 'replicas') cluster.declare(IGNORED_REPLICAS, manifest);
  // The unit may see a commit before its Application has the rule. An immutable field must arrive together with it.
  if (!isImmutable) spec[field] = initial;
  else if (isBuiltByKustomize(cluster, unit))
    patches.push({ target, patch: JSON.stringify([{ op: 'add', path, value: initial }]) });
}

/** Options for Kustomize would keep a plugin from taking the folder. */
function isBuiltByKustomize(cluster: ClusterModel, { items, sync }: UnitModel): boolean {
  return (
    items.every(({ manifest }) => manifest.sops === undefined) &&
    !JSON.stringify([cluster.settings.sync?.patch, sync.patch]).includes('plugin')
  );
}

/**
 * A failed Job is applied with a `uid` that is not its own. The API server refuses that, so `Force=true` recreates it.
 * One that allows retries is due after a pause. One that allows none is due when its unit changes.
 */
function rerunFailed(unit: UnitModel, jobs: readonly Manifest[]): string {
  const failure = '[.status.conditions[]? | select(.type == "Failed" and .status == "True")][0] as $failure';
  const paused = `.spec.backoffLimit != 0 and ($failure.lastTransitionTime | fromdate) < now - ${RERUN_AFTER_SECONDS}`;
  const keepUid = (due: string): string => `if $failure and (${due}) then . else .metadata.uid = "run-again" end`;
  if (jobs.every((job) => valueAt(job, 'spec', 'backoffLimit') !== 0))
    return jqProgram(`${failure}\n| ${keepUid(paused)}`);
  const content = contentOf(unit);
  const stamp = `.metadata.annotations["${CONTENT}"]`;
  return jqProgram(
    [
      failure,
      `"${content}" as $content`,
      `(if .metadata.uid then . else ${stamp} = $content end)`,
      keepUid(`(${paused}) or (${stamp} // $content) != $content`),
    ].join('\n| '),
  );
}
