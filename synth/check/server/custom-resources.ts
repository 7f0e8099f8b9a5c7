// Checks a value against a CRD's schema, as the API server does. Its CEL rules are in ../cel.
import { roughly } from '../../../base/big-integers';
import { remembering } from '../../../base/collections';
import { type Fields, isFields } from '../../../base/manifest';
import { Report, show } from '../report';
import { ipFamilyOf, isBase64, isCidr, isTime } from './formats';
import { fitsInt32, fitsInt64 } from './integers';
import { patternOf } from './patterns';

/** The parts of a CRD's schema that we read. Users write CRDs, so each use must survive any other type. */
export interface JsonSchema {
  readonly type?: string;
  readonly format?: string;
  readonly nullable?: boolean;
  readonly default?: unknown;
  readonly enum?: readonly unknown[];
  readonly pattern?: string;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly exclusiveMinimum?: boolean;
  readonly exclusiveMaximum?: boolean;
  readonly multipleOf?: number;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly minProperties?: number;
  readonly maxProperties?: number;
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, JsonSchema | undefined>>;
  readonly additionalProperties?: JsonSchema | boolean;
  readonly items?: JsonSchema;
  readonly allOf?: readonly JsonSchema[];
  readonly anyOf?: readonly JsonSchema[];
  readonly oneOf?: readonly JsonSchema[];
  readonly not?: JsonSchema;
  readonly 'x-kubernetes-int-or-string'?: boolean;
  readonly 'x-kubernetes-preserve-unknown-fields'?: boolean;
  readonly 'x-kubernetes-embedded-resource'?: boolean;
  readonly 'x-kubernetes-list-type'?: string;
  readonly 'x-kubernetes-list-map-keys'?: readonly string[];
}

interface Place {
  readonly report: Report;
  /** Inside `anyOf` and the like, a schema restricts the fields that it names and allows all others. */
  readonly open?: boolean;
  /** The field's name suggests a secret, so messages leave its value out. */
  readonly sensitive?: boolean;
}

const TYPES: Readonly<Record<string, readonly [string, (value: unknown) => boolean]>> = {
  string: ['a string', (value) => typeof value === 'string'],
  integer: ['a whole number', Number.isInteger],
  number: ['a number', (value) => typeof value === 'number'],
  boolean: ['true or false', (value) => typeof value === 'boolean'],
  array: ['a list', Array.isArray],
  object: ['an object', isFields],
};
/** One of Go's, or any text that has a number with a unit in it. */
const DURATION = /^[-+]?0$|\d\.?\s*(([nuµμm]?s|[mhdw]|hr|wk)(?![a-z])|nano|micro|milli|sec|min|hour|day|week)/i;
export const STRING_FORMATS = new Map<unknown, (text: string) => boolean>([
  ['byte', isBase64],
  ['date-time', (text) => isTime(text.toUpperCase())],
  ['date', (text) => isTime(`${text}T00:00:00Z`)],
  ['ipv4', (text) => ipFamilyOf(text) > 0 && text.includes('.')],
  ['ipv6', (text) => ipFamilyOf(text) === 6],
  ['cidr', isCidr],
  ['duration', (text) => DURATION.test(text)],
  // These three let a few strings pass that the server refuses.
  ['hostname', (text) => /^([\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*|(?!-)([-\d\p{S}\p{L}]+\.)+\p{L}{2,63})$/u.test(text)],
  ['email', (text) => /.@./s.test(text)],
  ['mac', (text) => /^([\da-f]{2}[-:.]?){5,19}[\da-f]{2}$/i.test(text)],
  ['uri', (text) => /^(\/|[a-z][a-z\d+.-]*:|\*$)/i.test(text)],
  ['uuid', (text) => /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text)],
]);
const TYPE_META = ['apiVersion', 'kind', 'metadata'];
const isSensitive = remembering((key) => /pass(word|phrase)?$|secret$|token$|key$|credentials?$|data$/i.test(key));

/** The check leaves the metadata alone, but for the name, which a CRD may restrict. */
export function customObjectCheck(schema: Fields, discardsStatus: boolean): (report: Report) => void {
  const { properties, required } = schema as JsonSchema;
  const root: JsonSchema = {
    ...schema,
    required: listed(required).filter((key) => key !== 'metadata'),
    'x-kubernetes-embedded-resource': true,
  };
  return (report) => {
    const { metadata, status, ...body } = report.manifest;
    checkValue(discardsStatus ? body : { ...body, status }, root, { report });
    const first = report.defects.length;
    checkValue(metadata.name, properties?.metadata?.properties?.name, { report });
    report.within(first, 'name');
    report.within(first, 'metadata');
  };
}

function listed<T>(list: readonly T[] | undefined): readonly T[] {
  return Array.isArray(list) ? list : [];
}

export function checkValue(given: unknown, schema: JsonSchema | undefined, place: Place): void {
  let value = roughly(given);
  if (!schema || typeof schema !== 'object' || (value === null && (schema.nullable || !schema.type))) return;
  const { report } = place;
  const type = schema.type && Object.hasOwn(TYPES, schema.type) ? TYPES[schema.type] : undefined;
  if (schema['x-kubernetes-int-or-string']) {
    if (typeof value !== 'string' && !Number.isInteger(value))
      return report.wrongType(value, 'a whole number or a string');
  } else if (type && !type[1](value)) {
    return report.wrongType(value, type[0]);
  }
  const choices = listed(schema.enum);
  if (choices.length > 0 && typeof value !== 'object' && !choices.includes(value))
    return report.notAmong(value, choices);
  if (typeof value === 'string') checkText(value, schema, place);
  else if (typeof value === 'number') checkNumber(value, schema, report);
  else if (Array.isArray(value)) checkList(value, schema, place);
  else if (isFields(value)) value = checkFields(value, schema, place);
  if (schema.allOf ?? schema.anyOf ?? schema.oneOf ?? schema.not) checkAlternatives(value, schema, place);
}

function checkText(text: string, schema: JsonSchema, { report, sensitive }: Place): void {
  const refuse = (expected: string): void =>
    report.add('invalid-value', '', sensitive ? 'is not valid' : `is ${show(text)}`, `set it to ${expected}`);
  if (schema.minLength ?? schema.maxLength)
    checkCount(Array.from(text).length, schema.minLength, schema.maxLength, 'characters', report);
  if (typeof schema.pattern === 'string' && patternOf(schema.pattern, text)?.test(text) === false) {
    refuse(`a string that matches ${schema.pattern}`);
  }
  if (STRING_FORMATS.get(schema.format)?.(text) === false) refuse(`a string in the format '${schema.format}'`);
}

function checkNumber(number: number, schema: JsonSchema, report: Report): void {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const refuse = (expected: string): void => report.invalid('', number, expected, 'out-of-range');
  if (typeof minimum === 'number' && (exclusiveMinimum ? number <= minimum : number < minimum)) {
    refuse(`${exclusiveMinimum ? 'more than' : 'at least'} ${minimum}`);
  } else if (typeof maximum === 'number' && (exclusiveMaximum ? number >= maximum : number > maximum)) {
    refuse(`${exclusiveMaximum ? 'less than' : 'at most'} ${maximum}`);
  } else if (schema.format === 'int32' && !fitsInt32(number)) {
    refuse('a number that fits in 32 bits');
  } else if (schema.type === 'integer' && !fitsInt64(number)) {
    refuse('a number that fits in 64 bits');
  } else if (Number.isInteger(multipleOf) && number % multipleOf! !== 0) {
    refuse(`a multiple of ${multipleOf}`);
  }
}

function checkCount(
  count: number,
  min: number | undefined,
  max: number | undefined,
  noun: string,
  report: Report,
): void {
  if (count < (min ?? 0)) report.add('out-of-range', '', `has ${count} ${noun}`, `give it at least ${min}`);
  if (count > (max ?? Infinity)) report.add('too-large', '', `has ${count} ${noun}`, `give it at most ${max}`);
}

function checkList(list: readonly unknown[], schema: JsonSchema, place: Place): void {
  const { report } = place;
  const { items } = schema;
  checkCount(list.length, schema.minItems, schema.maxItems, 'entries', report);
  list.forEach((entry, index) => {
    const first = report.defects.length;
    checkValue(entry ?? items?.default ?? null, items, place);
    if (report.defects.length > first) report.within(first, index);
  });
  const keys = listed(schema['x-kubernetes-list-map-keys']);
  if (schema['x-kubernetes-list-type'] === 'set') {
    report.unique('', list, 'value', (entry) => (typeof entry === 'string' ? entry : JSON.stringify(entry)));
  } else if (keys.length > 0) {
    report.unique('', list, keys.join(' and '), (entry) =>
      isFields(entry) ? keys.map((key) => entry[key] ?? items?.properties?.[key]?.default).join('/') : undefined,
    );
  }
}

/** Returns the fields as the server has them when it validates: with its defaults, and without nulls. */
function checkFields(given: Fields, schema: JsonSchema, place: Place): Fields {
  const { report, open } = place;
  const properties = isFields(schema.properties) ? schema.properties : {};
  const { additionalProperties: others } = schema;
  const embedded = schema['x-kubernetes-embedded-resource'];
  const fields: Fields = Object.create(null);
  for (const key in given) {
    const value = given[key];
    if (value === undefined) continue;
    const first = report.defects.length;
    const known = Object.hasOwn(properties, key) ? properties[key] : others;
    const inner = typeof known === 'object' ? known : undefined;
    if (embedded && TYPE_META.includes(key)) {
      fields[key] = value;
    } else if (!known && !open && !schema['x-kubernetes-preserve-unknown-fields']) {
      report.unknown(key, Object.keys(properties));
    } else if (value !== null || !inner || inner.nullable) {
      fields[key] = value;
      checkValue(value, inner, place.sensitive || !isSensitive(key) ? place : { ...place, sensitive: true });
    } else if ((inner.type ?? inner['x-kubernetes-int-or-string']) && inner.default === undefined) {
      report.add('wrong-type', '', 'is null', 'remove it, or give it a value', 'server-side');
    }
    if (report.defects.length > first) report.within(first, key);
  }
  for (const key in properties)
    if (!(key in fields) && properties[key]?.default != null) fields[key] = properties[key].default;
  for (const key of listed(schema.required))
    if (!(key in fields)) report.add('missing-field', key, 'is missing', 'set it');
  if (embedded && !open) for (const key of ['apiVersion', 'kind']) if (!fields[key]) report.missing(key);
  const { minProperties: min, maxProperties: max } = schema;
  if (min !== undefined || max !== undefined) checkCount(Object.keys(fields).length, min, max, 'fields', report);
  return fields;
}

function checkAlternatives(value: unknown, { allOf, anyOf, oneOf, not }: JsonSchema, place: Place): void {
  const { report } = place;
  const objections = (schema: JsonSchema): string[] => {
    const trial = new Report(report.manifest, report.release);
    checkValue(value, schema, { ...place, report: trial, open: true });
    return trial.defects.map(({ field, cause }) => `${field || 'it'} ${cause}`);
  };
  for (const schema of listed(allOf)) checkValue(value, schema, { ...place, open: true });
  for (const alternatives of [anyOf, oneOf]) {
    const results = listed(alternatives).map(objections);
    const fitting = results.filter((found) => found.length === 0).length;
    if (results.length > 0 && fitting === 0) {
      const reasons = [...new Set(results.flatMap((found) => found.slice(0, 1)))].join('; ');
      report.add('invalid-value', '', `has none of the forms that the CRD allows (${reasons})`, 'mend one of these');
    } else if (alternatives === oneOf && fitting > 1) {
      report.add('conflicting-fields', '', 'has several forms that the CRD allows only singly', 'keep one');
    }
  }
  if (not && objections(not).length === 0) {
    report.add('invalid-value', '', 'has a form that the CRD rules out', "see 'not' in the CRD's schema");
  }
}
