// An object as a policy sees it: with the API server's defaults, and without the empty values that Go leaves out.
import { isDeepStrictEqual } from 'node:util';
import { toBigInt } from '../../../base/big-integers';
import { isBuiltInGroup } from '../../../base/kinds';
import { type Fields, fieldsAt, groupKindOf, groupOf, isFields, type Manifest } from '../../../base/manifest';
import { amountOf, formatQuantity } from '../../../base/quantity';
import { hasReference } from '../../secrets/references';
import { celValueOf } from '../cel/custom-resources';
import { UNKNOWN } from '../cel/outcome';
import { type Catalog, catalogOf, storedField, storedIndex } from '../schema/built-in';
import { DEFAULTS, OMITTED_WHEN_ZERO, withJobDefaults, withServiceDefaults } from './defaults';
import { GENERATED, withServerLabels } from './made';
import { admittedSpecOf } from './pod';
import type { Surroundings } from './surroundings';

const META = 'meta.v1.ObjectMeta';

export function storedFormOf(manifest: Manifest, around: Surroundings): unknown {
  const catalog = catalogOf(around.release);
  const { metadata, ...body } = admitted(withServerLabels(manifest), around);
  const owned = metadata.name === GENERATED && { generateName: UNKNOWN, ownerReferences: UNKNOWN };
  const filled = { uid: UNKNOWN, creationTimestamp: UNKNOWN, generation: UNKNOWN, managedFields: UNKNOWN, ...owned };
  const type =
    isBuiltInGroup(groupOf(manifest)) && storedField(storedIndex().kinds, `${body.apiVersion}/${body.kind}`)?.type;
  const { schema, isShipped } = (!type && around.definitions.find(manifest)) || {};
  const form = type ? typed(body, type, catalog) : celValueOf(body, schema, undefined, true);
  if (!type && (isShipped || !schema)) markIncomplete(form);
  return (form as Map<string, unknown>)
    .set('metadata', typed({ ...metadata, ...filled }, META, catalog))
    .set('status', UNKNOWN);
}

/** Whether the server stores two values of a type, such as `core.v1.PodSpec`, as the same. */
export function isStoredAlike(a: unknown, b: unknown, type: string): boolean {
  const catalog = catalogOf(storedIndex().releases.at(-1)!);
  return isDeepStrictEqual(typed(a, type, catalog), typed(b, type, catalog));
}

/** Without its whole CRD we do not know an object's defaults, so the lack of a field proves nothing. */
function markIncomplete(value: unknown): void {
  if (Array.isArray(value)) value.forEach(markIncomplete);
  if (!(value instanceof Map)) return;
  value.forEach(markIncomplete);
  const get = value.get.bind(value);
  value.get = (key) => get(key) ?? UNKNOWN;
}

/** What the server changes in whole objects, and not in their templates. */
function admitted(manifest: Manifest, around: Surroundings): Manifest {
  const { metadata } = manifest;
  const spec = fieldsAt(manifest, 'spec');
  const unknownUnlessSet = (field: string): Manifest => ({
    ...manifest,
    spec: { ...spec, [field]: spec?.[field] ?? UNKNOWN },
  });
  switch (groupKindOf(manifest)) {
    case 'Pod': {
      const added = { tolerations: UNKNOWN, priority: UNKNOWN, preemptionPolicy: UNKNOWN };
      return { ...manifest, spec: { ...admittedSpecOf(manifest, around), ...added } };
    }
    case 'Job.batch':
      return { ...manifest, spec: withJobDefaults(spec ?? {}) };
    case 'Service':
      return { ...manifest, spec: withServiceDefaults(spec ?? {}) };
    case 'PersistentVolumeClaim':
      return { ...unknownUnlessSet('storageClassName'), metadata: { ...metadata, finalizers: UNKNOWN } };
    case 'Ingress.networking.k8s.io':
      return unknownUnlessSet('ingressClassName');
    case 'DaemonSet.apps': {
      const annotations = { ...metadata.annotations, 'deprecated.daemonset.template.generation': GENERATED };
      return { ...manifest, metadata: { ...metadata, annotations } };
    }
    case 'Namespace': {
      const labels = { ...metadata.labels, 'kubernetes.io/metadata.name': metadata.name };
      return { ...manifest, metadata: { ...metadata, labels }, spec: { finalizers: ['kubernetes'] } };
    }
    case 'Secret': {
      const keys = Object.keys({ ...fieldsAt(manifest, 'data'), ...fieldsAt(manifest, 'stringData') });
      // No message may quote a value.
      return { ...manifest, stringData: undefined, data: Object.fromEntries(keys.map((key) => [key, UNKNOWN])) };
    }
    default:
      return manifest;
  }
}

/** `type` is as in schemas/kubernetes. */
function typed(value: unknown, type: string, catalog: Catalog): unknown {
  if (value === UNKNOWN || value === GENERATED || (typeof value === 'string' && hasReference(value))) return UNKNOWN;
  const inner = type.slice(2);
  if (type.startsWith('[]') && Array.isArray(value)) return value.map((entry) => typed(entry ?? {}, inner, catalog));
  if (type.startsWith('{}') && isFields(value)) {
    const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
    return new Map(entries.map(([key, entry]) => [key, typed(entry ?? '', inner, catalog)]));
  }
  if (type === 'quantity' && !toBigInt(value) && Number.isFinite(amountOf(value))) {
    return /\de/i.test(String(value)) ? String(value) : formatQuantity(amountOf(value), String(value).endsWith('i'));
  }
  if (!/^\w+\./.test(type) || !isFields(value)) return celValueOf(value, undefined, undefined, true);
  const { stored, rules } = catalog.struct(type);
  const name = type.split('.')[2]!;
  const fields: Fields = {};
  for (const [key, given] of Object.entries(value)) {
    const field = storedField(stored, key);
    const isEmpty =
      given === ''
        ? !rules.neverEmpty?.includes(key) && key !== 'storageClassName'
        : given === 0 || given === false
          ? OMITTED_WHEN_ZERO.has(key)
          : given !== UNKNOWN && /^(\[\]|\{\})/.test(field?.type ?? '') && Object.keys(given ?? {}).length === 0;
    if (given != null && (!isEmpty || field?.required)) fields[key] = given;
  }
  const form = new Map<string, unknown>();
  for (const [key, given] of Object.entries({ ...DEFAULTS[name]?.(fields), ...fields })) {
    const field = storedField(stored, key);
    if (field && catalog.has(field) && given !== undefined) form.set(key, typed(given, field.type, catalog));
  }
  return form;
}
