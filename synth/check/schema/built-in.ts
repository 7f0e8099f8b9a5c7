import { readFileSync } from 'node:fs';
import { join } from 'node:path';
// The schemas of Kubernetes' own kinds, joined with the API server's further rules. All is loaded on first use.
import { remembering } from '../../../base/collections';
import { PACKAGE_ROOT } from '../../../base/project';
import { rulesOf } from '../server';
import type { Format, TypeRules } from '../server/formats';
import type { StoredField, StoredFields, StoredIndex, StoredPackage } from './stored';

export const SCHEMAS_FOLDER = join(PACKAGE_ROOT, 'schemas');

/** One value's schema. All have the same shape, which keeps the walk fast. */
export interface Schema {
  /** A scalar's name, `list`, `map`, `loose` or `struct`. */
  readonly sort: string;
  readonly element: Schema | undefined;
  readonly structName: string;
  struct: Struct | undefined;
  readonly choices: readonly string[] | undefined;
  readonly format: Format | undefined;
  readonly keys: readonly string[] | undefined;
}

export interface Field {
  readonly schema: Schema;
  /** The server cannot tell an empty string here from none. */
  readonly emptyIsUnset: boolean;
  /** The server discards it, so only its shape counts. */
  readonly discarded: boolean;
}

export interface Struct {
  readonly stored: StoredFields;
  readonly rules: TypeRules;
  /** Those met so far. */
  readonly fields: Map<string, Field>;
  readonly required: readonly string[];
}

const WRAPPERS: Readonly<Record<string, string | undefined>> = { '[]': 'list', '{}': 'map', '()': 'loose' };

let index: StoredIndex | undefined;
const storedPackage = remembering(read<StoredPackage>);
const catalogs = new Map<number, Catalog>();

function read<T>(name: string): T {
  return JSON.parse(readFileSync(join(SCHEMAS_FOLDER, 'kubernetes', `${name}.json`), 'utf8'));
}

export function storedIndex(): StoredIndex {
  return (index ??= read<StoredIndex>('index'));
}

export function storedField(fields: StoredFields, key: string): StoredField | undefined {
  const field = Object.hasOwn(fields, key) ? fields[key] : undefined;
  return typeof field === 'string' ? { type: field } : field;
}

export function catalogOf(release: number): Catalog {
  if (!catalogs.has(release)) catalogs.set(release, new Catalog(release));
  return catalogs.get(release)!;
}

/** The schemas of one release. One that is not on record gets all that either of its neighbours has. */
export class Catalog {
  /** The nearest releases on record. Both are the release itself if that is. */
  readonly below: number;
  readonly above: number;
  private readonly structs = new Map<string, Struct>();

  constructor(readonly release: number) {
    const { releases } = storedIndex();
    this.below = releases.findLast((known) => known <= release) ?? releases[0]!;
    this.above = releases.find((known) => known >= release) ?? releases.at(-1)!;
  }

  has({ since = 0, until = Infinity }: StoredField): boolean {
    return since <= this.above && until >= this.below;
  }

  namesIn(fields: StoredFields): string[] {
    return Object.keys(fields).filter((key) => this.has(storedField(fields, key)!));
  }

  /** `name` is such as `core.v1.PodSpec`. */
  struct(name: string): Struct {
    let struct = this.structs.get(name);
    if (struct) return struct;
    const [group = '', version, type = ''] = name.split('.');
    const stored = storedPackage(`${group}.${version}`)[type]!;
    const rules = rulesOf(group, type);
    const required = Object.keys(stored).filter((key) => {
      const field = stored[key];
      return rules.required?.includes(key) || (typeof field === 'object' && field.required && this.has(field));
    });
    struct = { stored, rules, fields: new Map(), required: required.filter((key) => !rules.optional?.includes(key)) };
    this.structs.set(name, struct);
    return struct;
  }

  field({ stored, rules, fields }: Struct, key: string): Field | undefined {
    const found = storedField(stored, key);
    if (!found || !this.has(found)) return undefined;
    const field: Field = {
      schema: schemaOf(found.type, found, rules.formats?.[key]),
      emptyIsUnset: found.type === 'string' && !rules.neverEmpty?.includes(key),
      discarded: key === 'status' ? found.type.includes('.') : (rules.discarded?.includes(key) ?? false),
    };
    fields.set(key, field);
    return field;
  }
}

function schemaOf(type: string, field: StoredField, format: Format | undefined): Schema {
  const wrapper = WRAPPERS[type.slice(0, 2)];
  return {
    sort: wrapper ?? (type.includes('.') ? 'struct' : type),
    element: wrapper ? schemaOf(type.slice(2), field, format) : undefined,
    structName: type,
    struct: undefined,
    choices: format?.choices ?? field.enum,
    format,
    keys: field.keys,
  };
}
