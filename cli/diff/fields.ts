// Compares two objects field by field.
import { isDeepStrictEqual } from 'node:util';
import { type Fields, groupKindOf, isFields, type Manifest } from '../../base/manifest';
import { CONTROLLERS } from '../../synth/secrets/drivers';
import type { FieldChange } from './report';

/** The fields by which the entries of a list may be known, the better first. */
const LIST_KEYS = ['mountPath', 'name', 'host', 'path', 'key'];

const SECRET_PLACES = new Map([
  ['Secret', { keyed: ['data', 'stringData'], whole: ['sops'] }],
  ...CONTROLLERS.map(({ groupKind, hidden }) => [groupKind, hidden] as const),
]);
/** In any object: a copy of the whole object, SOPS ciphertext, and a key such as an OpenShift Route's. */
const SENSITIVE = /last-applied-configuration|ENC\[AES256_GCM|-----BEGIN [A-Z ]*(PRIVATE KEY|AGE ENCRYPTED FILE)/;

function child(path: string, key: string): string {
  return /^[A-Za-z_][\w-]*$/.test(key) ? `${path}${path && '.'}${key}` : `${path}[${JSON.stringify(key)}]`;
}

function own(fields: Fields, key: string): unknown {
  return Object.hasOwn(fields, key) ? fields[key] : undefined;
}

function leaf(path: string, before: unknown, after: unknown): FieldChange {
  return { path, change: before === undefined ? 'added' : after === undefined ? 'removed' : 'changed', before, after };
}

export function compareValues(before: unknown, after: unknown, path = ''): FieldChange[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (Array.isArray(before) && Array.isArray(after)) return compareLists(before, after, path);
  const [a, b] = [before === undefined ? {} : before, after === undefined ? {} : after];
  if (!isFields(a) || !isFields(b)) return [leaf(path, before, after)];
  const keys = [...new Set([...Object.keys(a), ...Object.keys(b)])].sort();
  if (keys.length === 0) return [leaf(path, before, after)];
  return keys.flatMap((key) => compareValues(own(a, key), own(b, key), child(path, key)));
}

function compareLists(before: readonly unknown[], after: readonly unknown[], path: string): FieldChange[] {
  for (const key of LIST_KEYS) {
    const [a, b] = [keyed(before, key), keyed(after, key)];
    if (a && b) return compareKeyed(a, b, path);
  }
  if (before.length !== after.length || ![...before, ...after].every(isFields)) return [leaf(path, before, after)];
  return before.flatMap((entry, index) => compareValues(entry, after[index], `${path}[${index}]`));
}

function keyed(list: readonly unknown[], key: string): Map<string, unknown> | undefined {
  const entries = new Map<string, unknown>();
  for (const entry of list) {
    const name = isFields(entry) ? entry[key] : undefined;
    if (typeof name !== 'string' || entries.has(name)) return undefined;
    entries.set(name, entry);
  }
  return entries;
}

function compareKeyed(before: Map<string, unknown>, after: Map<string, unknown>, path: string): FieldChange[] {
  const changes = [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
    const [a, b] = [before.get(name), after.get(name)];
    return a && b ? compareValues(a, b, `${path}[${name}]`) : [leaf(`${path}[${name}]`, a, b)];
  });
  const was = [...before.keys()].filter((name) => after.has(name));
  const is = [...after.keys()].filter((name) => before.has(name));
  return isDeepStrictEqual(was, is) ? changes : [...changes, leaf(`${path} (order)`, was, is)];
}

function isWithin(path: string, place: string): boolean {
  return path === place || path.startsWith(`${place}.`) || path.startsWith(`${place}[`);
}

/** The changes that may be shown. With one side missing, these are only the keys of a secret kind. */
export function compareObjects(before: Manifest | undefined, after: Manifest | undefined): FieldChange[] {
  const places = SECRET_PLACES.get(groupKindOf((before ?? after)!));
  if (!places && !(before && after)) return [];
  const shown = new Map<string, FieldChange>();
  for (const field of compareValues(before, after)) {
    const { path, change } = field;
    const isKey = places?.keyed.some((place) => isWithin(path, place) || isWithin(place, path));
    const whole = places?.whole.find((place) => isWithin(path, place));
    if (!isKey && !(before && after)) continue;
    if (whole) shown.set(whole, { path: whole, change: 'changed', hidden: true });
    else shown.set(path, isKey || SENSITIVE.test(JSON.stringify(field)) ? { path, change, hidden: true } : field);
  }
  return [...shown.values()];
}

/** Each path at which two values differ, with both sides. Lists go by position, and nothing is hidden. */
export function fieldsApart(a: unknown, b: unknown, path = ''): [string, unknown, unknown][] {
  const bothLists = Array.isArray(a) && Array.isArray(b) && a.length === b.length;
  if (!bothLists && !(isFields(a) && isFields(b))) return a === b ? [] : [[path, a, b]];
  const [left, right] = [a as Fields, b as Fields];
  return [...new Set([...Object.keys(left), ...Object.keys(right)])].flatMap((key) =>
    fieldsApart(left[key], right[key], bothLists ? `${path}[${key}]` : path ? `${path}.${key}` : key),
  );
}
