import { addTo, groupBy } from '../../base/collections';
import { cyclesOf } from '../../base/graph';
import { pathOf } from '../../tree/paths';
import { gitOpsDriver } from '../gitops/drivers';
import type { ClusterModel, UnitModel } from '../model';
import { markUnusedClaims } from '../order/claims';
import { type Link, linksOf } from '../order/links';
import { blocks, type Needs } from '../order/need';
import { needsOf } from '../order/needs';
import { stagesOf } from '../order/stages';
import { alignWaves, replaceBlockedHooks } from '../order/waves';

/** Completes the dependency graph, and gives each unit its depth and its stages. */
export function orderUnits(cluster: ClusterModel): void {
  const { runsHooks, hasWaves, appliesStagesApart } = gitOpsDriver(cluster.settings);
  const needs = needsOf(cluster);
  const links = linksOf(cluster);
  dependOnProviders(needs, links);
  assignDepths(cluster);
  cluster.units = cluster.units.filter((unit) => unit.items.length > 0);
  const inside = groupBy(links, ({ users, providers }) => users[0]!.unit === providers[0]!.unit && users[0]!.unit);
  for (const unit of cluster.units) {
    if (runsHooks) replaceBlockedHooks(unit, needs);
    const stages = stagesOf(cluster, unit, needs, inside.get(unit) ?? []);
    unit.stages = stages.filter(({ suffix, items }) => appliesStagesApart || suffix === '' || items.length > 0);
  }
  markUnusedClaims(cluster, needs);
  if (hasWaves) for (const unit of cluster.units) alignWaves(unit, needs);
}

/** Two units that need each other's objects wait for neither. The rollout check says whether that will do. */
function dependOnProviders(needs: Needs, links: readonly Link[]): void {
  const wanted = new Map<UnitModel, UnitModel[]>();
  const want = (unit: UnitModel, other: UnitModel): void => {
    if (other !== unit && !unit.dependsOn.has(other)) addTo(wanted, unit, other);
  };
  for (const [user, own] of needs) {
    for (const need of own) {
      const { unit, manifest } = need.provider;
      if (unit !== user.unit && manifest.kind === 'CustomResourceDefinition') user.unit.dependsOn.add(unit);
      else if (unit !== user.unit && blocks(user, need)) want(user.unit, unit);
    }
  }
  for (const { users, providers } of links) want(users[0]!.unit, providers[0]!.unit);
  const cycles = cyclesOf(wanted.keys(), (unit) => [...unit.dependsOn, ...(wanted.get(unit) ?? [])]);
  for (const [unit, others] of wanted)
    for (const other of others) if (cycles.get(other) !== cycles.get(unit)) unit.dependsOn.add(other);
}

/** A depth-first walk with a stack of its own, since a chain may be thousands of units long. */
function assignDepths(cluster: ClusterModel): void {
  const done = new Set<UnitModel>();
  const open = new Set<UnitModel>();
  for (const start of cluster.units) {
    const trail = done.has(start) ? [] : [{ unit: start, rest: start.dependsOn.values() }];
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const { unit } = top;
      open.add(unit);
      const next = top.rest.next().value;
      if (!next) {
        finish(unit);
        done.add(unit);
        open.delete(unit);
        trail.pop();
      } else if (open.has(next)) {
        const units = trail.map((step) => step.unit);
        reportCycle(cluster, [...units.slice(units.indexOf(next)), next]);
        unit.dependsOn.delete(next);
      } else if (!done.has(next)) {
        trail.push({ unit: next, rest: next.dependsOn.values() });
      }
    }
  }
}

function finish(unit: UnitModel): void {
  for (const earlier of unit.dependsOn) {
    if (earlier.items.length > 0) {
      unit.depth = Math.max(unit.depth, earlier.depth + 1);
    } else {
      // An empty unit is not written, but the order through it holds.
      unit.dependsOn.delete(earlier);
      for (const before of earlier.dependsOn) unit.dependsOn.add(before);
    }
  }
}

function reportCycle(cluster: ClusterModel, cycle: readonly UnitModel[]): void {
  cluster.report(cycle[0]!.owner, {
    rule: 'dependency-cycle',
    cause: `units wait for each other: ${cycle.map((unit) => pathOf(unit.owner)).join(' -> ')}`,
    fix: 'remove one dependency, or put these in one unit. Using a Namespace, CRD or registry of a unit depends on it too',
  });
}
