// Kubernetes' functions on lists, sets and optional values.
import { isDeepStrictEqual } from 'node:util';
import { Optional } from '@marcbachmann/cel-js';
import { fail, type Functions } from './outcome';

type List = readonly unknown[];

/** Go orders strings by their UTF-8 bytes, and JavaScript by UTF-16 units. */
export function inByteOrder(value: unknown): unknown {
  return typeof value === 'string' ? Buffer.from(value).toString('latin1') : value;
}

function order(left: unknown, right: unknown): number {
  const [a, b] = [inByteOrder(left) as number, inByteOrder(right) as number];
  return a < b ? -1 : a > b ? 1 : 0;
}

export function sortedBy(list: List, keyOf = (value: unknown): unknown => value): List {
  return list.toSorted((a, b) => order(keyOf(a), keyOf(b)));
}

function equalTo(wanted: unknown): (value: unknown) => boolean {
  // An int equals the same double.
  return (value) =>
    typeof value === 'object'
      ? isDeepStrictEqual(value, wanted)
      : (order(value, wanted) === 0 && isNumeric(value) && isNumeric(wanted)) || value === wanted;
}

function isNumeric(value: unknown): boolean {
  return typeof value === 'number' || typeof value === 'bigint';
}

function containsAll(list: List, wanted: List): boolean {
  return wanted.every((value) => list.some(equalTo(value)));
}

function sum(list: List): unknown {
  if (!list.every(isNumeric)) throw new TypeError('only numbers can be summed');
  return list.length === 0 ? 0n : (list as number[]).reduce((total, value) => total + value);
}

function isZero(value: unknown): boolean {
  if (value instanceof Map) return value.size === 0;
  return !value || ([Object, Array].includes(value.constructor as never) && Object.keys(value).length === 0);
}

export const COLLECTIONS: Functions = {
  'list.isSorted(): bool': (list: List) => list.every((value, at) => at === 0 || order(list[at - 1], value) <= 0),
  'list.sum(): dyn': sum,
  'list.min(): dyn': (list: List) => sortedBy(list)[0] ?? fail('min called on empty list'),
  'list.max(): dyn': (list: List) => sortedBy(list).at(-1) ?? fail('max called on empty list'),
  'list.kube_indexOf(dyn): int': (list: List, value: unknown) => BigInt(list.findIndex(equalTo(value))),
  'list.kube_lastIndexOf(dyn): int': (list: List, value: unknown) => BigInt(list.findLastIndex(equalTo(value))),
  'list.distinct(): list': (list: List) => list.filter((value, at) => list.findIndex(equalTo(value)) === at),
  'list.flatten(): list': (list: List) => list.flat(),
  'list.flatten(int): list': (list: List, depth: bigint) => list.flat(Number(depth)),
  'list.reverse(): list': (list: List) => list.toReversed(),
  'list.sort(): list': (list: List) => sortedBy(list),
  'list.slice(int, int): list': (list: List, from: bigint, to: bigint) =>
    from >= 0 && from <= to && to <= list.length ? list.slice(Number(from), Number(to)) : fail('slice out of range'),
  'list.first(): optional<dyn>': (list: List) => Optional.of(list[0]),
  'list.last(): optional<dyn>': (list: List) => Optional.of(list.at(-1)),
  'kube_lists_range(int): list<int>': (length: bigint) =>
    Array.from({ length: Number(length) }, (_, index) => BigInt(index)),
  'kube_sets_contains(list, list): bool': containsAll,
  'kube_sets_equivalent(list, list): bool': (a: List, b: List) => containsAll(a, b) && containsAll(b, a),
  'kube_sets_intersects(list, list): bool': (a: List, b: List) => a.some((value) => b.some(equalTo(value))),
  'kube_optional_ofNonZeroValue(dyn): optional<dyn>': (value: unknown) =>
    isZero(value) ? Optional.none() : Optional.of(value),
};
