// Instances of users' Components, whose ids keep the names inside two of them apart.
import { ApiObject, Chart } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { shorten } from '../base/names';
import { givenMetadata } from './cdk8s-internals';
import { getState, setState, stateKey, valuesInTree } from './state';

export interface Instance {
  readonly id: string;
  /** For what lies inside it and names none. */
  readonly namespace?: string;
  readonly labels?: Readonly<Record<string, string>>;
}

export const INSTANCE = stateKey<Instance>('instance');

/** Set on a construct that was renamed. */
export const FIRST_ID = stateKey<string>('first-id');

/** The id that names are made from, which a rename leaves as it was. */
export function namingId(construct: IConstruct): string {
  return getState(construct, FIRST_ID) ?? construct.node.id;
}

export function markInstance(component: IConstruct, instance: Instance): void {
  setState(component, INSTANCE, instance);
}

/** The instances around a construct, outermost first. With `inChart`, only those inside its Chart. */
export function instancesAround(construct: IConstruct, inChart = false): Instance[] {
  const instances = valuesInTree(construct, INSTANCE);
  const around: Instance[] = [];
  if (instances.size === 0) return around;
  for (let { scope } = construct.node; scope && !(inChart && Chart.isChart(scope)); scope = scope.node.scope) {
    const instance = instances.get(scope);
    if (instance) around.unshift(instance);
  }
  return around;
}

/** For a name that the whole cluster shares: that of a credential, a unit or a host. */
export function uniqueName(construct: IConstruct, name: string): string {
  return prefixed(instancesAround(construct), name);
}

/** For the name of an object. It leaves out the ids that its namespace is already named after. */
export function nameInNamespace(construct: IConstruct, name: string, namespace: string | undefined): string {
  return prefixed(sharersOf(construct, namespace), name);
}

/** The instances around a construct that do not have this namespace to themselves. */
export function sharersOf(construct: IConstruct, namespace: string | undefined): Instance[] {
  const around = instancesAround(construct);
  if (around.length === 0) return around;
  const chart = Chart.of(construct);
  const isUnitsOwn = namespace === uniqueName(chart, namingId(chart)) && instancesAround(chart).length > 0;
  if (isUnitsOwn) return instancesAround(construct, true);
  const last = around.findLastIndex(({ id }, depth) => prefixed(around.slice(0, depth), id) === namespace);
  return around.slice(last + 1);
}

/** The namespace that the nearest instance in the construct's Chart sets. An object that names its own has none. */
export function instanceNamespace(construct: IConstruct): string | undefined {
  if (ApiObject.isApiObject(construct) && namesNamespace(construct)) return undefined;
  return instancesAround(construct, true).findLast(({ namespace }) => namespace)?.namespace;
}

function namesNamespace(object: ApiObject): boolean {
  const { namespace } = givenMetadata(object);
  if (!namespace || namespace !== object.chart.namespace) return Boolean(namespace);
  // A resource of cdk8s-plus hands its Chart's namespace to those that it makes, as in `exposeViaService`.
  const maker = object.node.scopes
    .map((scope) => 'metadata' in scope && scope.node.tryFindChild('Resource'))
    .findLast((each): each is ApiObject => each !== object && ApiObject.isApiObject(each));
  return !maker || namesNamespace(maker);
}

/**
 * cdk8s gives an object its Chart's namespace and labels, and knows of no Component between the two.
 * This changes the object itself, since routes and the bindings of cdk8s-plus read its namespace there.
 */
export function inheritFromInstances(object: ApiObject): void {
  const around = instancesAround(object);
  if (around.length === 0) return;
  const { chart, metadata } = object;
  const namespace = instanceNamespace(object);
  if (namespace) Object.assign(metadata, { namespace });
  const layers = [...around, chart, ...instancesAround(object, true), givenMetadata(object)];
  const nearest: Record<string, string> = Object.assign({}, ...layers.map(({ labels }) => labels));
  for (const [key, value] of Object.entries(nearest))
    if (metadata.getLabel(key) === chart.labels[key]) metadata.addLabel(key, value);
}

function prefixed(instances: readonly Instance[], name: string): string {
  return instances.length === 0 ? name : shorten([...instances.map(({ id }) => id), name].join('-'));
}
