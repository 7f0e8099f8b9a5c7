import { ApiObject, Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { type Entry, entryOf, pathOf, settle, type Topic, type Traits } from './ledger';
import { type Manifest, textAt } from './manifest';
import {
  addItem,
  CLUSTER,
  ClusterModel,
  type Finding,
  type PlatformModel,
  type PlatformSettings,
  UNIT,
  unitOf,
  type UnitModel,
} from './model';
import { slug } from './names';
import { messageOf } from './problems';
import { renderObject } from './render';

interface Place {
  readonly cluster?: ClusterModel;
  readonly unit?: UnitModel;
  readonly traits: Traits;
  /** The cluster is not wanted: take its declarations, and nothing else. */
  readonly skipped?: boolean;
}

interface Edge {
  readonly from: IConstruct;
  readonly to: IConstruct;
  readonly cluster: ClusterModel;
}

/** Walks the tree once. `only` names the clusters whose objects are wanted. */
export function collect(root: IConstruct, settings: PlatformSettings, only?: readonly string[]): PlatformModel {
  const platform: PlatformModel = {
    owner: root,
    settings,
    clusters: [],
    allClusters: [],
    findings: [],
    units: new Map(),
  };
  const edges: Edge[] = [];

  const visit = (construct: IConstruct, outer: Place): void => {
    if (!outer.cluster && Chart.isChart(construct)) {
      // Whatever else is wrong inside it may only follow from this.
      const fault = { rule: 'outside-cluster', cause: 'it is in no Cluster', fix: 'pass a Cluster as its scope' };
      return void platform.findings.push({ ...fault, at: construct });
    }
    const entry = entryOf(construct);
    const place = enter(platform, construct, entry, outer, only);
    const { cluster, unit } = place;
    for (const { topic, value } of entry?.declared ?? []) cluster?.declare({ name: topic }, value, construct, unit);
    if (!place.skipped) {
      const findings = (cluster ?? platform).findings;
      for (const fault of entry?.faults ?? []) findings.push({ ...fault, at: construct });
      for (const cause of construct.node.validate()) {
        findings.push({ at: construct, rule: 'construct-validation', cause, fix: "correct the construct's props" });
      }
      if (unit && construct instanceof ApiObject) take(construct, unit, place.traits, findings);
      if (cluster) for (const to of construct.node.dependencies) edges.push({ from: construct, to, cluster });
    }
    for (const child of construct.node.children) visit(child, place);
  };

  const wanted = (construct: IConstruct): boolean =>
    !only || construct.node.scopes.every((scope) => isWanted(own(entryOf(scope), CLUSTER)?.name, only));
  settle(root, wanted, () => visit(root, { traits: {} }));
  for (const edge of edges) link(platform, edge);
  return platform;
}

function isWanted(cluster: string | undefined, only?: readonly string[]): boolean {
  return cluster === undefined || !only || only.includes(cluster);
}

function own<T>(entry: Entry | undefined, { name }: Topic<T>): T | undefined {
  return entry?.declared.find(({ topic }) => topic === name)?.value as T | undefined;
}

function enter(
  platform: PlatformModel,
  construct: IConstruct,
  entry: Entry | undefined,
  outer: Place,
  only?: readonly string[],
): Place {
  const place = entry?.traits ? { ...outer, traits: inherit(outer.traits, entry.traits) } : outer;
  const settings = own(entry, CLUSTER);
  if (settings) {
    const cluster = new ClusterModel(construct, settings, platform);
    const skipped = !isWanted(cluster.name, only);
    platform.allClusters.push(cluster);
    if (!skipped) platform.clusters.push(cluster);
    return { cluster, skipped, traits: place.traits };
  }
  if (!place.cluster || !Chart.isChart(construct)) return place;
  const name = outer.unit ? slug(`${outer.unit.name}-${construct.node.id}`) : slug(construct.node.id);
  const unit = place.cluster.addUnit(name, construct, construct.namespace ?? name, own(entry, UNIT)?.sync);
  platform.units.set(construct, unit);
  // As in cdk8s, a chart comes after the charts inside it.
  outer.unit?.dependsOn.add(unit);
  return { ...place, unit };
}

function inherit(outer: Traits, inner: Traits): Traits {
  const [a, b] = [outer.allowPlainSecrets, inner.allowPlainSecrets];
  if (!a || !b) return { ...outer, ...inner };
  return { ...outer, ...inner, allowPlainSecrets: a === true || b === true || [...a, ...b] };
}

function take(object: ApiObject, unit: UnitModel, traits: Traits, findings: Finding[]): void {
  const fail = (rule: string, cause: string, fix: string): void =>
    void findings.push({ at: object, rule, cause, fix, source: traits.source });
  let manifest: Manifest;
  try {
    manifest = renderObject(object);
  } catch (error) {
    // The lines after the first may quote the object, which could be a Secret.
    const [cause] = messageOf(error).split('\n');
    return fail(
      'unserializable',
      `it cannot be rendered: ${cause}`,
      'pass plain data, and patch only paths that exist',
    );
  }
  if (textAt(manifest, 'apiVersion') && textAt(manifest, 'kind') && textAt(manifest, 'metadata', 'name')) {
    addItem(unit, manifest, object, traits);
  } else {
    fail('incomplete-object', 'it lacks apiVersion, kind or metadata.name', 'give all three, as strings');
  }
}

function link(platform: PlatformModel, { from, to, cluster }: Edge): void {
  if (!to.node.scopes.includes(cluster.owner)) {
    return cluster.report(from, {
      rule: 'foreign-dependency',
      cause: `it depends on ${pathOf(to)}, which is not in the cluster ${cluster.name}`,
      fix: 'remove the dependency: no GitOps tool orders across clusters',
    });
  }
  const targets = unitsOf(platform, to);
  for (const source of unitsOf(platform, from)) {
    for (const target of targets) if (source !== target) source.dependsOn.add(target);
  }
}

/** The unit that a construct is in or, for a group of units, all of them. */
function unitsOf(platform: PlatformModel, construct: IConstruct): UnitModel[] {
  const unit = unitOf(platform, construct);
  return unit ? [unit] : construct.node.findAll().flatMap((child) => platform.units.get(child) ?? []);
}
