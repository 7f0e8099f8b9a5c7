import { posix } from 'node:path';
import { JsonPatch } from 'cdk8s';
// What every tool needs to know about a unit: its names, its paths and its options.
import { addTo } from '../../base/collections';
import { secondsOf } from '../../base/duration';
import { groupOf, type Manifest, mergePatch } from '../../base/manifest';
import { compareText, shorten } from '../../base/names';
import { messageOf } from '../../base/problems';
import type { ClusterModel, UnitModel } from '../model';
import { readinessTimeout } from '../readiness';
import {
  DRIFT,
  type GitOpsSettings,
  type IgnoredFields,
  RENDERED_IN_CLUSTER,
  type SyncOptions,
  TIMEOUT,
} from './settings';
import { prefixedName, tenantName } from './tenant';

export const GITOPS_UNIT = '_gitops';
export const BOOTSTRAP_UNIT = '_bootstrap';
export const CLUSTER_LABEL = 'slipway/cluster';
export const DEFAULT_TIMEOUT_SECONDS = 600;

export interface Policy {
  readonly automatic: boolean;
  readonly prune: boolean;
}

/** No unit's name has a dot, so these never meet one. */
export function rootName(cluster: ClusterModel): string {
  return `${shorten(tenantName(cluster.settings, cluster.name), 52)}.root`;
}

/** Name of the Application or Kustomization of a unit, or of one of its stages. */
export function syncName(cluster: ClusterModel, unit: UnitModel, suffix = ''): string {
  if (unit.name.startsWith('_'))
    return `${shorten(tenantName(cluster.settings, cluster.name), 63 - unit.name.length)}.${unit.name.slice(1)}`;
  // Both tools put the name into a label.
  return shorten(prefixedName(cluster.settings, unit.formerName ?? unit.name), 63 - suffix.length) + suffix;
}

export function repoPathOf(cluster: ClusterModel, folder: string): string {
  return posix.join(cluster.platform.settings.repoPath, cluster.name, folder);
}

export function policyOf({ sync: defaults }: GitOpsSettings, own: SyncOptions = {}): Policy {
  const suspended = own.suspend ?? defaults?.suspend ?? false;
  return {
    automatic: !suspended && (own.automatic ?? defaults?.automatic ?? true),
    prune: own.prune ?? defaults?.prune ?? true,
  };
}

export function timeoutOf(cluster: ClusterModel, unit: UnitModel): number {
  const general = secondsOf(cluster.settings.sync?.timeout) ?? DEFAULT_TIMEOUT_SECONDS;
  const { seconds = 0, isWholeUnit = false } = cluster.once(neededTimeouts).get(unit) ?? {};
  const usual = isWholeUnit ? seconds : Math.max(general, readinessTimeout(cluster, unit.items) ?? 0);
  return Math.max(seconds, secondsOf(unit.sync.timeout) ?? usual);
}

/** A construct may shorten the time-out only of a unit that holds nothing else. */
function neededTimeouts(cluster: ClusterModel): Map<UnitModel | undefined, { seconds: number; isWholeUnit: boolean }> {
  const shortestFirst = cluster.declared(TIMEOUT).toSorted((a, b) => a.value - b.value);
  return new Map(
    shortestFirst.map(({ value, owner, unit }) => {
      const isWholeUnit = owner.node.scope === unit?.owner && unit?.owner.node.children.length === 1;
      return [unit, { seconds: value, isWholeUnit }];
    }),
  );
}

export function inRolloutOrder(units: readonly UnitModel[]): UnitModel[] {
  return units.toSorted((a, b) => a.depth - b.depth || compareText(a.name, b.name));
}

/** Reports a Platform that names no repository. */
export function hasRepo(cluster: ClusterModel, fix = "set the Platform's repo to its HTTPS or SSH URL"): boolean {
  if (cluster.platform.settings.repo) return true;
  const cause = `gitops is '${cluster.settings.gitops}', but no repository is named`;
  cluster.report(cluster.owner, { rule: 'missing-repo', cause, fix });
  return false;
}

export type Ignored = IgnoredFields & { readonly group: string };

/** Each unit's drifting fields, with the API group of the objects that they are about. */
export function ignoredFields(cluster: ClusterModel): Map<UnitModel, Ignored[]> {
  const ignored = new Map<UnitModel, Ignored[]>();
  const add = (unit: UnitModel, rule: IgnoredFields): boolean => {
    const matching = unit.items.filter(
      ({ manifest }) => manifest.kind === rule.kind && (rule.name ?? manifest.metadata.name) === manifest.metadata.name,
    );
    const groups = new Set(matching.map(({ manifest }) => groupOf(manifest)));
    for (const group of groups) addTo(ignored, unit, { ...rule, group });
    return matching.length > 0;
  };
  const withUnseenObjects = new Set(cluster.declared(RENDERED_IN_CLUSTER).map(({ unit }) => unit));
  for (const unit of cluster.units) {
    for (const rule of cluster.settings.sync?.ignore ?? []) add(unit, rule);
    for (const rule of unit.sync.ignore ?? []) {
      if (add(unit, rule) || withUnseenObjects.has(unit)) continue;
      const cause = `sync.ignore names ${[rule.kind, rule.name].filter(Boolean).join('/')}, which is not in this unit`;
      cluster.report(unit.owner, { rule: 'unmatched-patch', cause, fix: 'correct the kind or the name' });
    }
  }
  for (const { value, unit } of cluster.declared(DRIFT)) if (unit) add(unit, value);
  return ignored;
}

/** Applies the Cluster's patch, and then the unit's. */
export function withUserPatches(cluster: ClusterModel, unit: UnitModel, manifest: Manifest): Manifest {
  let result = manifest;
  for (const patch of [cluster.settings.sync?.patch, unit.sync.patch]) {
    if (!patch) continue;
    try {
      const patched = Array.isArray(patch)
        ? JsonPatch.apply(structuredClone(result), ...patch)
        : mergePatch(result, patch);
      if (typeof patched.metadata?.name !== 'string') throw new Error('it leaves no metadata.name');
      result = patched;
    } catch (error) {
      const cause = `sync.patch does not fit its ${manifest.kind}: ${messageOf(error).split('\n')[0]}`;
      cluster.report(unit.owner, {
        rule: 'unmatched-patch',
        cause,
        fix: `patch only paths that the file in ${GITOPS_UNIT}/ has`,
      });
    }
  }
  return result;
}
