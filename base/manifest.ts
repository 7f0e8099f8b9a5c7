import { remembering } from './collections';

/** A Kubernetes object as plain data. */
export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  [field: string]: unknown;
}

export interface Metadata {
  name: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  [field: string]: unknown;
}

export type Fields = Record<string, unknown>;

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** By code unit. For the few keys that most maps have, an insertion sort is several times faster than `sort()`. */
export function sortedKeys(fields: object): string[] {
  const keys = Object.keys(fields);
  if (keys.length > 24) return keys.sort();
  for (let end = 1; end < keys.length; end++) {
    const key = keys[end]!;
    if (keys[end - 1]! < key) continue;
    let slot = end;
    for (; slot > 0 && keys[slot - 1]! > key; slot--) keys[slot] = keys[slot - 1]!;
    keys[slot] = key;
  }
  return keys;
}

/** The value at a path, or undefined. It never throws, since users' objects may have any shape. */
export function valueAt(root: unknown, ...path: readonly string[]): unknown {
  return follow(root, path);
}

function follow(root: unknown, path: readonly string[]): unknown {
  let value = root;
  for (let step = 0; step < path.length; step++) {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return undefined;
    value = (value as Fields)[path[step]!];
  }
  return value;
}

export function fieldsAt(root: unknown, ...path: readonly string[]): Fields | undefined {
  const value = follow(root, path);
  return isFields(value) ? value : undefined;
}

export function textAt(root: unknown, ...path: readonly string[]): string | undefined {
  const value = follow(root, path);
  return typeof value === 'string' ? value : undefined;
}

/** The maps in the list at a path; empty if there is no such list. */
export function listAt(root: unknown, ...path: readonly string[]): Fields[] {
  const value = follow(root, path);
  return Array.isArray(value) ? value.filter(isFields) : [];
}

/** The API group; empty for the core group. */
export function groupOf({ apiVersion }: { readonly apiVersion: string }): string {
  return groupIn(apiVersion);
}

/** `Deployment.apps`, or `Secret` in the core group. Versions of a group address the same stored object. */
export function groupKindOf(manifest: { readonly apiVersion: string; readonly kind: string }): string {
  const { apiVersion, kind } = manifest;
  const last = lastGroupKinds.get(kind);
  if (last?.apiVersion === apiVersion) return last.groupKind;
  const group = groupOf(manifest);
  const groupKind = group ? `${kind}.${group}` : kind;
  lastGroupKinds.set(kind, { apiVersion, groupKind });
  return groupKind;
}

/** Most steps ask for each object's, and a string that is used again need not be built and hashed again. */
const lastGroupKinds = new Map<string, { readonly apiVersion: string; readonly groupKind: string }>();
const groupIn = remembering((apiVersion) => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/'))));

/** `Kind/namespace/name`, as messages name an object. */
export function labelOf({ kind, metadata: { namespace, name } }: Manifest): string {
  return namespace ? `${kind}/${namespace}/${name}` : `${kind}/${name}`;
}

/** Equal for two manifests exactly when they address one object of a cluster. */
export function identityOf(manifest: Manifest): string {
  return `${groupKindOf(manifest)}/${manifest.metadata.namespace ?? ''}/${manifest.metadata.name}`;
}

/** Sets an annotation on an object or a pod template. */
export function annotate(target: Fields, key: string, value: string): void {
  const metadata = fieldsAt(target, 'metadata') ?? {};
  // What is no map stays, for the checks to refuse.
  if (metadata.annotations != null && !isFields(metadata.annotations)) return;
  metadata.annotations = { ...fieldsAt(metadata, 'annotations'), [key]: value };
  target.metadata = metadata;
}

/** A JSON merge patch (RFC 7386): maps merge, null removes a key, all else replaces. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isFields(patch)) return patch;
  const merged = new Map(isFields(target) ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}
