// Lists of the types `set` and `map`, which the server compares and joins by their entries' keys.
import { isDeepStrictEqual } from 'node:util';

type List = readonly unknown[];

/** The fields that tell each such list's entries apart. Empty for a set. */
export const LIST_KEYS = new WeakMap<List, readonly string[]>();

/** The entry of such a list that has the same keys. */
export function counterpartOf(entry: unknown, list: unknown): unknown {
  const keys = LIST_KEYS.get(list as List);
  const keyOf = (one: unknown): unknown => (keys?.length && one instanceof Map ? keys.map((key) => one.get(key)) : one);
  return keys && (list as List).find((one) => isDeepStrictEqual(keyOf(one), keyOf(entry)));
}

/** The left side of `==`, with each such list in the order of the right side. */
export function inOrderOf(left: unknown, right: unknown): unknown {
  if (left instanceof Map && right instanceof Map) {
    return new Map([...left].map(([key, value]) => [key, inOrderOf(value, right.get(key))]));
  }
  if (!Array.isArray(left) || !Array.isArray(right) || left.length !== right.length) return left;
  const matches = right.map((entry) => counterpartOf(entry, left));
  return (matches.includes(undefined) ? left : matches).map((value, index) => inOrderOf(value, right[index]));
}

/** For `+`: an entry on the right takes the place of its counterpart. Undefined if the left list is a plain one. */
export function unionOf(left: unknown, right: unknown): List | undefined {
  const keys = LIST_KEYS.get(left as List);
  if (!keys || !Array.isArray(right)) return undefined;
  const union = [...(left as List)];
  LIST_KEYS.set(union, keys);
  for (const entry of right) {
    const at = union.indexOf(counterpartOf(entry, union));
    union[at < 0 ? union.length : at] = entry;
  }
  return union;
}
