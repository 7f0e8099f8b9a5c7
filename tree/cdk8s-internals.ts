// `ApiObject.toJson()` walks an object three times, and asks each resolver about each value. Plain data needs one copy.
import { ApiObject, App } from 'cdk8s';
import { fromBigInt } from '../base/big-integers';
import { type Fields, fieldsAt, type Manifest, type Metadata, sortedKeys } from '../base/manifest';
import { rootOf } from './state';

/** cdk8s's private fields. Where they are not as expected, its own code runs. */
interface ObjectInternals {
  readonly props?: Fields;
  readonly patches?: readonly unknown[];
}

interface MetadataInternals {
  readonly _additionalAttributes?: Fields;
  readonly labels?: Fields;
  readonly annotations?: Fields;
  readonly finalizers?: readonly unknown[];
  readonly ownerReferences?: readonly unknown[];
}

const NOT_PLAIN = Symbol('not plain');
const OWN_METADATA = new Set(['annotations', 'finalizers', 'labels', 'name', 'namespace', 'ownerReferences']);
const STOCK_RESOLVERS = new App().resolvers.length;

/** What `object.toJson()` gives. */
export function renderObject(object: ApiObject): Manifest {
  const { props, patches } = object as unknown as ObjectInternals;
  if (object.toJson !== ApiObject.prototype.toJson || !props || patches?.length !== 0) return object.toJson();
  const metadata = plainMetadata(object);
  const body = metadata && copyFields(props, false, 'metadata');
  if (!body || body === NOT_PLAIN) return object.toJson();
  body.metadata = metadata;
  return body as Manifest;
}

/** What `object.metadata.toJson()` gives. */
export function renderMetadata(object: ApiObject): Metadata {
  return plainMetadata(object) ?? object.metadata.toJson();
}

/** The metadata in its props, without what it took from its Chart. */
export function givenMetadata(object: ApiObject): Partial<Metadata> {
  return fieldsAt((object as unknown as ObjectInternals).props, 'metadata') ?? {};
}

function plainMetadata(object: ApiObject): Metadata | undefined {
  const { metadata } = object;
  if ((rootOf(object) as App).resolvers?.length !== STOCK_RESOLVERS) return undefined;
  const { name, namespace } = metadata;
  const {
    _additionalAttributes: more,
    labels,
    annotations,
    finalizers,
    ownerReferences,
  } = metadata as unknown as MetadataInternals;
  if (!more || !labels || !annotations || !finalizers || !ownerReferences) return undefined;
  const given: Fields = { annotations, labels, name, namespace };
  if (finalizers.length > 0) given.finalizers = finalizers;
  if (ownerReferences.length > 0) given.ownerReferences = ownerReferences;
  for (const key in more) if (!OWN_METADATA.has(key)) given[key] = more[key];
  const copied = copyFields(given, true);
  return copied === NOT_PLAIN ? undefined : (copied as Metadata);
}

/** As cdk8s does, it drops nulls and, with `dropEmpty`, empty lists and maps. */
function copy(value: unknown, dropEmpty: boolean): unknown {
  if (typeof value === 'bigint') return fromBigInt(value);
  if (typeof value !== 'object') return typeof value === 'function' ? NOT_PLAIN : value;
  if (value === null) return undefined;
  if (!Array.isArray(value)) return value.constructor === Object ? copyFields(value as Fields, dropEmpty) : NOT_PLAIN;
  if (dropEmpty && value.length === 0) return undefined;
  const list = value.slice();
  for (let index = 0; index < list.length; index++)
    if ((list[index] = copy(list[index], dropEmpty)) === NOT_PLAIN) return NOT_PLAIN;
  return list;
}

function copyFields(fields: Fields, dropEmpty: boolean, except?: string): Fields | typeof NOT_PLAIN | undefined {
  let copied: Fields | undefined;
  const keys = sortedKeys(fields);
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index]!;
    let value = key === except ? undefined : fields[key];
    if (typeof value !== 'string' && value !== undefined) value = copy(value, dropEmpty);
    if (value === NOT_PLAIN || key === '__proto__') return NOT_PLAIN;
    if (value !== undefined) (copied ??= {})[key] = value;
  }
  return copied ?? (dropEmpty ? undefined : {});
}
