// The strategic merge of kubectl and Kustomize.
import { type Fields, isFields, type Manifest } from '../../base/manifest';
import { podTemplatePath } from '../../base/pods';
import { SlipwayError } from '../../base/problems';
import { catalogOf, storedField, storedIndex } from '../check/schema/built-in';

/** How a value merges. Undefined stands for one with no schema, in which maps merge and lists are replaced. */
export interface MergeSchema {
  /** Set on a list that merges. The first is kubectl's merge key; a list of scalars has none. */
  readonly keys?: readonly string[];
  /** Set on a map that a patch replaces whole. */
  readonly replaces?: boolean;
  /** The schema of a field, of this map or of this list's entries. */
  readonly field: (name: string) => MergeSchema | undefined;
}

export const POD_TEMPLATE = schemaOfType('core.v1.PodTemplateSpec');

export function mergeSchemaOf(object: Pick<Manifest, 'apiVersion' | 'kind'>): MergeSchema | undefined {
  const kind = storedField(storedIndex().kinds, `${object.apiVersion}/${object.kind}`);
  if (kind) return schemaOfType(kind.type);
  return podTemplatePath(object)?.reduceRight<MergeSchema>(
    (inner, key) => ({ field: (name) => (name === key ? inner : undefined) }),
    POD_TEMPLATE,
  );
}

function schemaOfType(type: string): MergeSchema {
  const field = (name: string): MergeSchema | undefined => {
    const struct = type.replace(/^\[]/, '');
    const found = /^\w+\./.test(struct) && storedField(catalogOf(Infinity).struct(struct).stored, name);
    if (!found) return undefined;
    // The stored keys are those of server-side apply, which merges a few more lists than a patch does.
    const merges = found.keys?.length ? name !== 'claims' : name === 'finalizers' || name === 'podCIDRs';
    const replaces = name === 'selector' && struct.endsWith('.PodDisruptionBudgetSpec');
    return { ...schemaOfType(found.type), keys: merges ? found.keys : undefined, replaces };
  };
  return { field };
}

/** Changes neither argument. Undefined if the patch deletes the value. */
export function strategicMerge(target: unknown, patch: unknown, schema?: MergeSchema, path = ''): unknown {
  if (Array.isArray(patch)) return mergeList(Array.isArray(target) ? target : [], patch, schema, path);
  if (!isFields(patch)) return patch ?? undefined;
  const { $patch = schema?.replaces ? 'replace' : 'merge', ...fields } = patch;
  if ($patch === 'delete') return target === undefined ? undefined : {};
  if ($patch !== 'merge' && $patch !== 'replace')
    throw new SlipwayError(`it has $patch: ${JSON.stringify($patch)}`, "use 'replace' or 'delete'");
  const merged = new Map(isFields(target) && $patch === 'merge' ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    if (/^\$(retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/.test(key))
      throw new SlipwayError(`it has ${key}, which is not supported`, "use null, $patch: 'replace' or a function");
    const result = strategicMerge(merged.get(key), value, schema?.field(key), path ? `${path}.${key}` : key);
    if (result === undefined) merged.delete(key);
    else merged.set(key, result);
  }
  return Object.fromEntries(merged);
}

function mergeList(target: unknown[], patch: unknown[], schema: MergeSchema | undefined, path: string): unknown[] {
  const isMarker = (entry: unknown): boolean =>
    isFields(entry) && entry.$patch === 'replace' && Object.keys(entry).length === 1;
  const keys = schema?.keys;
  if (!keys || patch.some(isMarker)) {
    if (!keys && patch.some((entry) => isFields(entry) && entry.$patch === 'delete'))
      throw new SlipwayError(`it deletes an entry of ${path}, which has no merge key`, 'give the whole list');
    return structuredClone(patch.filter((entry) => !isMarker(entry)));
  }
  const [mergeKey] = keys;
  const valueOf = (entry: unknown, key = mergeKey): unknown => (key ? (entry as Fields | null)?.[key] : entry);
  const entries = [...target];
  /** Indexes into `entries`, in the patch's order. */
  const named = new Set<number>();
  const deleted = new Set<number>();
  for (const entry of patch) {
    if (valueOf(entry) === undefined) {
      const fix = `give each entry its ${mergeKey}, or add the entry { $patch: 'replace' } to replace the list`;
      throw new SlipwayError(`it has an entry of ${path} with no ${mergeKey}`, fix);
    }
    const alike = [...entries.keys()].filter((index) => valueOf(entries[index]) === valueOf(entry));
    // A port may be listed for both TCP and UDP.
    const same = alike.filter((index) => keys.every((key) => valueOf(entries[index], key) === valueOf(entry, key)));
    const found = same.length > 0 ? same : alike;
    if (isFields(entry) && entry.$patch === 'delete') found.forEach((index) => deleted.add(index));
    else {
      const index = found.find((each) => !deleted.has(each) && (same.length > 0 || !named.has(each))) ?? entries.length;
      entries[index] = strategicMerge(entries[index], entry, schema, path);
      named.add(index);
    }
  }
  // As in kubectl, the patch's entries keep its order, and a new one goes before those that it does not name.
  const others = [...target.keys()].filter((index) => !named.has(index));
  const order: number[] = [];
  for (const index of named) {
    while (index < target.length && others[0]! < index) order.push(others.shift()!);
    order.push(index);
  }
  return [...order, ...others].filter((index) => !deleted.has(index)).map((index) => entries[index]);
}
