// All that a synthesis remembers. It lives on the tree's root, so two Platforms share none of it, and two copies of
// this package share all of it.
import type { IConstruct } from 'constructs';
import { ensure } from '../base/collections';

/** Names one value that a construct can hold. Keys are matched by name, since each copy of the package makes its own. */
export interface StateKey<T> {
  readonly name: string;
  /** Never set; it only carries the type. */
  readonly type?: T;
}

/** By the key's name, then by construct. */
type State = Map<string, Map<IConstruct, unknown>>;

const STATE = Symbol.for('cdk8s-slipway.state.v1');

export function stateKey<T>(name: string): StateKey<T> {
  return { name };
}

/** `node.root` builds a list of all scopes each time. */
export function rootOf(construct: IConstruct): IConstruct {
  let root = construct;
  for (let scope = root.node.scope; scope; scope = scope.node.scope) root = scope;
  return root;
}

/** The values of one key, for all the constructs in the tree of `construct`. */
export function valuesInTree<T>(construct: IConstruct, { name }: StateKey<T>): Map<IConstruct, T> {
  const root: IConstruct & { [STATE]?: State } = rootOf(construct);
  const state = (root[STATE] ??= new Map());
  let values = state.get(name);
  if (!values) state.set(name, (values = new Map()));
  return values;
}

export function getState<T>(construct: IConstruct, key: StateKey<T>): T | undefined {
  return valuesInTree(construct, key).get(construct);
}

export function setState<T>(construct: IConstruct, key: StateKey<T>, value: T): void {
  valuesInTree(construct, key).set(construct, value);
}

/** The construct's value, made on first use. */
export function ensureState<T>(construct: IConstruct, key: StateKey<T>, make: () => T): T {
  return ensure(valuesInTree(construct, key), construct, make);
}
