import { ApiObject, Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { type Manifest, textAt } from '../base/manifest';
import { slug } from '../base/names';
import { messageOf, SlipwayError } from '../base/problems';
import { renderObject } from '../tree/cdk8s-internals';
import { INSTANCE, instancesAround, uniqueName } from '../tree/instances';
import { FAULTS, runPasses } from '../tree/passes';
import { childrenOf, pathOf } from '../tree/paths';
import { getState, valuesInTree } from '../tree/state';
import { DECLARATIONS, declaredBy } from '../tree/topics';
import { TRAITS, type Traits } from '../tree/traits';
import { MOVED } from './gitops/moves';
import {
  addItem,
  CLUSTER,
  ClusterModel,
  DEPENDS_IN_UNIT,
  type Finding,
  type PlatformModel,
  type PlatformSettings,
  UNIT,
  unitOf,
  type UnitModel,
} from './model';
import { includePreviews } from './previews/include';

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

/** Runs the passes, then walks the tree once. `only` names the clusters whose objects are wanted. */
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
  runPasses(
    root,
    (construct) => !only || construct.node.scopes.every((scope) => isWanted(declaredBy(scope, CLUSTER)[0]?.name, only)),
  );
  const declarations = valuesInTree(root, DECLARATIONS);
  const faults = valuesInTree(root, FAULTS);
  const traits = valuesInTree(root, TRAITS);

  const visit = (construct: IConstruct, outer: Place): void => {
    if (!outer.cluster && Chart.isChart(construct)) {
      // Whatever else is wrong inside it may only follow from this.
      const fault = { rule: 'outside-cluster', cause: 'it is in no Cluster', fix: 'pass a Cluster as its scope' };
      return void platform.findings.push({ ...fault, at: construct });
    }
    const declared = declarations.get(construct);
    const own = traits.get(construct);
    let place = own ? { ...outer, traits: inherit(outer.traits, own) } : outer;
    if (declared || Chart.isChart(construct)) place = enter(platform, construct, place, only);
    const { cluster, unit } = place;
    declared?.forEach(({ topic, value }) => cluster?.declare({ name: topic }, value, construct, unit));
    if (!place.skipped) {
      const findings = (cluster ?? platform).findings;
      faults.get(construct)?.forEach((fault) => findings.push({ ...fault, at: construct }));
      for (const cause of construct.node.validate()) {
        findings.push({ at: construct, rule: 'construct-validation', cause, fix: "correct the construct's props" });
      }
      if (unit && construct instanceof ApiObject) take(construct, unit, place, findings);
      if (cluster) for (const to of construct.node.dependencies) edges.push({ from: construct, to, cluster });
    }
    for (const child of childrenOf(construct)) visit(child, place);
  };

  visit(root, { traits: {} });
  for (const edge of edges) link(platform, edge);
  includePreviews(platform);
  return platform;
}

function isWanted(cluster: string | undefined, only?: readonly string[]): boolean {
  return cluster === undefined || !only || only.includes(cluster);
}

function enter(platform: PlatformModel, construct: IConstruct, place: Place, only?: readonly string[]): Place {
  const [settings] = declaredBy(construct, CLUSTER);
  if (settings) {
    const cluster = new ClusterModel(construct, settings, platform);
    const skipped = !isWanted(cluster.name, only);
    platform.allClusters.push(cluster);
    if (!skipped) platform.clusters.push(cluster);
    return { cluster, skipped, traits: place.traits };
  }
  if (!place.cluster || !Chart.isChart(construct)) return place;
  const { id } = construct.node;
  // A Component with a unit of its own has given that its id already.
  const between = instancesAround(construct, true)
    .slice(getState(place.unit?.owner.node.tryFindChild('Default') ?? construct, INSTANCE) ? 1 : 0)
    .reduce((ids, each) => `${ids}${each.id}-`, '');
  const nameIn = (outer: string | undefined, own: string): string =>
    slug(`${outer ? `${outer}-` : ''}${between}${own}`);
  const name = nameIn(place.unit?.name, id);
  const namespace =
    construct.namespace ??
    (instancesAround(construct).length > 0
      ? slug(uniqueName(construct, id))
      : nameIn(place.unit?.formerName ?? place.unit?.name, id));
  const unit = place.cluster.addUnit(name, construct, namespace, declaredBy(construct, UNIT)[0]?.sync);
  const formerId = declaredBy(construct, MOVED)[0]?.unitId;
  if (formerId ?? place.unit?.formerName)
    unit.formerName = nameIn(place.unit?.formerName ?? place.unit?.name, formerId ?? id);
  platform.units.set(construct, unit);
  // As in cdk8s, a chart comes after the charts inside it.
  place.unit?.dependsOn.add(unit);
  return { ...place, unit };
}

function inherit(outer: Traits, inner: Traits): Traits {
  const [a, b] = [outer.allowPlainSecrets, inner.allowPlainSecrets];
  if (!a || !b) return { ...outer, ...inner };
  return { ...outer, ...inner, allowPlainSecrets: a === true || b === true || [...a, ...b] };
}

function take(object: ApiObject, unit: UnitModel, { traits }: Place, findings: Finding[]): void {
  const fail = (rule: string, cause: string, fix: string): void =>
    void findings.push({ at: object, rule, cause, fix, source: traits.source });
  let manifest: Manifest;
  try {
    manifest = renderObject(object);
  } catch (error) {
    if (error instanceof SlipwayError) return fail('unserializable', error.reason, error.fix);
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
    for (const target of targets) {
      if (source === target) cluster.declare(DEPENDS_IN_UNIT, to, from, source);
      else source.dependsOn.add(target);
    }
  }
}

/** The unit that a construct is in or, for a group of units, all of them. */
function unitsOf(platform: PlatformModel, construct: IConstruct): UnitModel[] {
  const unit = unitOf(platform, construct);
  return unit ? [unit] : construct.node.findAll().flatMap((child) => platform.units.get(child) ?? []);
}
