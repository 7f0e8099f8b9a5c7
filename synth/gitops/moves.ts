import type { IConstruct } from 'constructs';
// What `movedFrom` asks of the GitOps tool. Each unit takes a commit by itself, so none may rely on another's turn:
// a renamed unit keeps its applier, and a unit that an object has left is told not to prune it.
import { addTo } from '../../base/collections';
import { identityOf, type Manifest } from '../../base/manifest';
import { compareText } from '../../base/names';
import { pathOf } from '../../tree/paths';
import { topic } from '../../tree/topics';
import { type ClusterModel, FILES, type Item, KUSTOMIZE, type UnitModel } from '../model';
import type { GitOpsDriver } from './driver';

export interface Move {
  /** The units that held the construct, oldest first. */
  readonly units: readonly string[];
  /** The id under which this unit was first applied. */
  readonly unitId?: string;
  /** What the first unit's namespace was taken to be, since the construct names none. */
  readonly assumedNamespace?: string;
}

export const MOVED = topic<Move>('moved');
/** Names the objects that have left a folder. It is not YAML, since it holds none of the cluster's objects. */
export const MOVED_AWAY_FILE = 'moved-away.json';

/** The names of the units that held an object before, newest first. */
export function formerUnitsOf(cluster: ClusterModel, { owner, unit }: Pick<Item, 'owner' | 'unit'>): string[] {
  const moves = cluster.once(movesByConstruct);
  // The Cluster's own units hold what synthesis made for others, and that stays there.
  if (moves.size === 0 || unit.owner === cluster.owner) return [];
  const depth = owner.node.scopes.indexOf(unit.owner);
  const scopes = depth < 0 ? [unit.owner] : owner.node.scopes.slice(depth);
  const names = [...(unit.formerName ? [unit.formerName] : []), ...scopes.flatMap((at) => moves.get(at)?.units ?? [])];
  return [...new Set(names)].filter((name) => name !== unit.name).reverse();
}

function movesByConstruct(cluster: ClusterModel): Map<IConstruct, Move> {
  return new Map(cluster.declared(MOVED).map(({ owner, value }) => [owner, value]));
}

export function handOverMoved(cluster: ClusterModel, { controller, hasWaves }: GitOpsDriver): void {
  if (cluster.declared(MOVED).length === 0) return;
  const byName = unitsByEveryName(cluster);
  checkNamespaces(cluster, byName);
  if (!controller) return;
  const left = new Map<string, Manifest[]>();
  const moved = cluster.units.flatMap((unit) => movedItems(cluster, unit));
  for (const { item, from, suffix } of moved) {
    const source = byName.get(from) ?? addEmptyUnit(cluster, from, item.unit);
    byName.set(from, source);
    if (source === item.unit) continue;
    const stage = hasWaves ? '' : suffix;
    if (!source.stages.some((each) => each.suffix === stage))
      source.stages = [{ suffix: stage, owner: stage, items: [] }, ...source.stages];
    const { apiVersion, kind, metadata } = item.manifest;
    const { name, namespace } = metadata;
    const stub = { apiVersion, kind, metadata: { name, namespace, annotations: controller.leaveAlone } };
    addTo(left, source.name + stage, stub);
  }
  for (const [folder, stubs] of left) {
    const byIdentity = new Map(stubs.map((stub) => [identityOf(stub), stub]));
    const items = [...byIdentity].sort(([a], [b]) => compareText(a, b)).map(([, stub]) => stub);
    const text = `${JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2)}\n`;
    cluster.declare(FILES, { path: `${folder}/${MOVED_AWAY_FILE}`, text });
    cluster.declare(KUSTOMIZE, { folder, resource: MOVED_AWAY_FILE });
  }
}

/** A unit's objects that another may still have, each with the phase whose applier would prune it. */
function movedItems(cluster: ClusterModel, unit: UnitModel): { item: Item; from: string; suffix: string }[] {
  const sources = new Map(unit.items.map((item) => [item, formerUnitsOf(cluster, item)]));
  // What synthesis adds to the unit, such as a pull Secret, came along with the objects of its namespace.
  const sourcesOf = (item: Item): string[] => {
    if (item.owner.node.scope?.node.scopes.includes(unit.owner)) return sources.get(item) ?? [];
    const { namespace } = item.manifest.metadata;
    return [...sources].flatMap(([other, names]) => (other.manifest.metadata.namespace === namespace ? names : []));
  };
  return unit.stages.flatMap(({ owner: suffix, items }) =>
    items.flatMap((item) => [...new Set(sourcesOf(item))].map((from) => ({ item, from, suffix }))),
  );
}

/** A name that is in use again belongs to its new unit. The renamed one then gets an applier of its own. */
function unitsByEveryName(cluster: ClusterModel): Map<string, UnitModel> {
  const byName = new Map(cluster.units.map((unit) => [unit.name, unit]));
  const moves = cluster.once(movesByConstruct);
  for (const unit of cluster.units) {
    if (!unit.formerName) continue;
    const rival = byName.get(unit.formerName) ?? unit;
    if (rival !== unit && rival.name !== unit.formerName) {
      const cause = `movedFrom names the unit ${unit.formerName}, and so does ${pathOf(rival.owner)}`;
      const fix = `keep it on one; on each construct that the other takes over, set movedFrom: '${unit.formerName}/ID'`;
      cluster.report(unit.owner, { rule: 'invalid-prop', cause, fix });
    }
    if (rival === unit) byName.set(unit.formerName, unit);
  }
  for (const unit of cluster.units) {
    if (!unit.formerName) continue;
    const { units = [], unitId = '' } = moves.get(unit.owner) ?? {};
    for (const name of units.slice(units.indexOf(unitId))) if (!byName.has(name)) byName.set(name, unit);
    if (byName.get(unit.formerName) !== unit) unit.formerName = undefined;
  }
  return byName;
}

function checkNamespaces(cluster: ClusterModel, byName: ReadonlyMap<string, UnitModel>): void {
  for (const { owner, value, unit } of cluster.declared(MOVED)) {
    const source = byName.get(value.units[0] ?? '');
    if (!value.assumedNamespace || !source || source === unit || source.namespace === value.assumedNamespace) continue;
    cluster.report(owner, {
      rule: 'invalid-prop',
      cause: `it moved from ${source.name}, whose namespace is ${source.namespace}, but would be in ${value.assumedNamespace}`,
      fix: `set namespace: '${source.namespace}', since an object cannot change its namespace`,
    });
  }
}

/** Deleting the applier of a unit that has been emptied would delete what the others have yet to take over. */
function addEmptyUnit(cluster: ClusterModel, name: string, heir: UnitModel): UnitModel {
  const unit = cluster.addUnit(name, cluster.owner, name, { prune: heir.sync.prune });
  unit.stages = [{ suffix: '', owner: '', items: [] }];
  return unit;
}
