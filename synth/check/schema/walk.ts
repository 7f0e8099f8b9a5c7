// Reads an object as the API server reads one of its own kinds: into Go structs, where null is the same as absent.
import { roughly } from '../../../base/big-integers';
import { type Fields, isFields } from '../../../base/manifest';
import { isQuantity } from '../../../base/quantity';
import { type Report, show } from '../report';
import { isBase64, isTime } from '../server/formats';
import { fitsInt32, fitsInt64 } from '../server/integers';
import { type Catalog, type Schema, storedField, type Struct } from './built-in';

const ZEROS: Readonly<Record<string, unknown>> = { struct: {}, list: [], map: {}, int32: 0, int64: 0, quantity: 0 };
/** What the server fills in for a list entry's key. */
const KEY_DEFAULTS: Readonly<Record<string, string>> = { protocol: 'TCP' };

export class Walk {
  /** False inside what the server discards. */
  private judging = true;
  /** False where the server passes over unknown fields. */
  private strict = true;

  constructor(
    private readonly catalog: Catalog,
    private readonly report: Report,
  ) {}

  /** Returns the value without its nulls, copied only if it has any, so that the rules need not mind them. */
  struct(value: Fields, struct: Struct): Fields {
    const { report } = this;
    const { defects, mistyped } = report;
    let clean = value;
    for (const key in value) {
      const given = value[key];
      if (given === undefined) continue;
      const first = defects.length;
      const field = struct.fields.get(key) ?? this.catalog.field(struct, key);
      let read: unknown = given;
      if (!field) this.unknown(struct, key);
      else if (given === null) read = undefined;
      else if (field.discarded) read = this.unjudged(given, field.schema);
      else if (given !== '' || !field.emptyIsUnset) read = this.value(given, field.schema);
      if (defects.length > first) report.within(first, key);
      if (read === given) continue;
      if (clean === value) clean = { ...value };
      clean[key] = read;
    }
    if (!this.judging) return clean;
    for (let index = 0; index < struct.required.length; index++) {
      const key = struct.required[index]!;
      const given = clean[key];
      if (given === undefined || given === '' || (Array.isArray(given) && given.length === 0)) report.missing(key);
    }
    // The schema has just proven the types that the rule declares.
    if (report.mistyped === mistyped) struct.rules.check?.(clean as never, report);
    return clean;
  }

  private unknown({ stored }: Struct, key: string): void {
    if (!this.strict) return;
    const { report, catalog } = this;
    const elsewhen = storedField(stored, key);
    if (!elsewhen) return report.unknown(key, catalog.namesIn(stored));
    const isLater = (elsewhen.since ?? 0) > catalog.above;
    const fix = isLater ? `remove it, or raise the Cluster's kubeVersion: 1.${elsewhen.since} has it` : 'remove it';
    report.add('unknown-field', '', `is an unknown field in Kubernetes 1.${catalog.release}`, fix);
  }

  private unjudged(value: unknown, schema: Schema): unknown {
    const { judging } = this;
    this.judging = false;
    const read = this.value(value, schema);
    this.judging = judging;
    return read;
  }

  private value(given: unknown, schema: Schema): unknown {
    let value = typeof given === 'string' && given[0] === '\0' ? roughly(given) : given;
    let expected: string | undefined;
    switch (schema.sort) {
      case 'string':
        if (typeof value !== 'string') expected = 'a string';
        break;
      case 'struct':
        if (isFields(value)) return this.struct(value, (schema.struct ??= this.catalog.struct(schema.structName)));
        expected = 'an object';
        break;
      case 'list':
        if (Array.isArray(value)) return this.list(value, schema);
        expected = 'a list';
        break;
      case 'map':
        if (isFields(value)) return this.map(value, schema);
        expected = 'an object';
        break;
      case 'boolean':
        if (typeof value !== 'boolean') expected = 'true or false';
        break;
      case 'loose':
        return isFields(value) ? this.loosely(value, schema.element!) : value;
      default:
        if (!this.scalar(value, schema.sort)) return value;
        if (typeof value === 'number' && schema.sort !== 'number' && schema.sort !== 'quantity')
          value = this.narrowed(value, schema.sort === 'int64' ? 64 : 32);
    }
    if (expected) this.report.wrongType(value, expected);
    else if (this.judging && (schema.choices ?? schema.format)) this.judge(value, schema);
    return value;
  }

  /** Server-side apply lets a number overflow, and judges what is left. */
  private narrowed(value: number, bits: 32 | 64): number {
    if ((bits === 32 ? fitsInt32 : fitsInt64)(value)) return value;
    const kept = bits === 32 ? value | 0 : -(2 ** 63);
    const cause = `is ${value}, which does not fit in ${bits} bits: server-side apply would make it ${BigInt(kept)}`;
    this.report.add('out-of-range', '', cause, 'set it to a smaller number', 'client-side');
    return kept;
  }

  private loosely(value: Fields, schema: Schema): unknown {
    const { strict } = this;
    this.strict = false;
    const read = this.value(value, schema);
    this.strict = strict;
    return read;
  }

  private judge(value: unknown, { choices, format }: Schema): void {
    if (choices) {
      if (!choices.includes(value as string)) this.report.notAmong(value, choices);
    } else if (format && !format.accepts(value as never, this.report.release)) {
      this.report.invalid('', value, format.expected, format.rule);
    }
  }

  /** Whether the server can decode the value. */
  private scalar(value: unknown, sort: string): boolean {
    const { report } = this;
    const first = report.defects.length;
    const isText = typeof value === 'string';
    if (sort === 'int32' || sort === 'int64' || (sort === 'int-or-string' && !isText)) {
      if (typeof value !== 'number' || !Number.isInteger(value)) {
        report.wrongType(value, sort === 'int-or-string' ? 'a whole number or a string' : 'a whole number');
      } else if (sort === 'int-or-string' && !fitsInt32(value)) {
        report.invalid('', value, 'a smaller number', 'out-of-range');
      }
    } else if (sort === 'quantity') {
      if (!isText && typeof value !== 'number') report.wrongType(value, 'a quantity');
      else if (!isQuantity(value)) report.invalid('', value, "a quantity such as '500m' or '20Gi'", 'invalid-quantity');
    } else if (sort === 'number') {
      if (typeof value !== 'number') report.wrongType(value, 'a number');
    } else if (sort === 'byte' || sort === 'time') {
      if (!isText) report.wrongType(value, 'a string');
      else if (sort === 'time' && !isTime(value)) report.invalid('', value, "a time such as '2030-01-31T12:00:00Z'");
      else if (sort === 'byte' && !report.valuesHidden && !isBase64(value)) {
        report.add('invalid-value', '', 'is not base64', 'encode it as base64, with padding');
      }
    }
    return report.defects.length === first;
  }

  private list(list: unknown[], { element, keys }: Schema): unknown[] {
    const { report } = this;
    let clean = list;
    for (let index = 0; index < list.length; index++) {
      const first = report.defects.length;
      if (keys && list[index] == null) report.add('wrong-type', '', 'is null', 'remove the entry', 'server-side');
      const read = this.value(list[index] ?? ZEROS[element!.sort] ?? '', element!);
      if (report.defects.length > first) report.within(first, index);
      if (read === list[index]) continue;
      if (clean === list) clean = [...list];
      clean[index] = read;
    }
    if (keys && list.length > 1) {
      report.unique('', clean, keys.join(' and ') || 'value', (entry) => identify(entry, keys), 'server-side');
    }
    return clean;
  }

  private map(map: Fields, { element, format }: Schema): Fields {
    const { report } = this;
    const keyFormat = this.judging ? format?.key : undefined;
    let clean = map;
    for (const key in map) {
      if (map[key] === undefined) continue;
      if (keyFormat && !keyFormat.accepts(key as never, report.release)) {
        report.add(keyFormat.rule, '', `has the key ${show(key)}`, `make the key ${keyFormat.expected}`);
      }
      const first = report.defects.length;
      const read = this.value(map[key] ?? ZEROS[element!.sort] ?? '', element!);
      if (report.defects.length > first) report.within(first, key);
      if (read === map[key]) continue;
      if (clean === map) clean = { ...map };
      clean[key] = read;
    }
    return clean;
  }
}

function identify(entry: unknown, keys: readonly string[]): string | undefined {
  if (!isFields(entry)) return typeof entry === 'string' ? entry : undefined;
  return keys.map((key): unknown => entry[key] ?? KEY_DEFAULTS[key]).join('/');
}
