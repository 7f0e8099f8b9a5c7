// The state of reading one bundle: its files, and the faults found so far.
import { type Fields, isFields } from '../../base/manifest';
import { type Fault, orRefusal, SlipwayError } from '../../base/problems';
import { decodeText, parseYaml } from '../../base/yaml/read';
import * as is from '../../tree/props';
import type { Files } from '../archive';

export const INVALID = 'invalid-bundle';
export const NO_EQUIVALENT = 'bundle-setting-ignored';

export interface Located<T = unknown> {
  readonly value: T;
  /** `file:line`. */
  readonly source: string;
}

export class Reading {
  readonly faults: Fault[] = [];

  constructor(
    /** How messages call the bundle. */
    readonly name: string,
    readonly files: Files,
  ) {}

  get hasErrors(): boolean {
    return this.faults.some(({ severity }) => severity === 'error');
  }

  labelOf(path: string): string {
    return `${this.name.replace(/\/+$/, '')}/${path}`;
  }

  error(source: string, cause: string, fix: string, rule = INVALID): undefined {
    this.faults.push({ severity: 'error', rule, source, cause, fix });
  }

  warn(source: string, cause: string, fix: string, rule = NO_EQUIVALENT): undefined {
    this.faults.push({ severity: 'warning', rule, source, cause, fix });
  }

  /** Runs work that may throw a SlipwayError, and goes on. */
  attempt<T>(work: () => T): T | undefined {
    const outcome = orRefusal(work);
    if (!(outcome instanceof SlipwayError)) return outcome;
    return this.error(outcome.source ?? this.name, outcome.reason, outcome.fix);
  }

  /** The YAML documents of a file that exists; none if it cannot be parsed. */
  documents(path: string): Located[] {
    const label = this.labelOf(path);
    return this.attempt(() => documentsIn(decodeText(this.files.get(path)!, label), label)) ?? [];
  }

  /** The fields of `shape` that are there and good. A null counts as absent, and other fields are not looked at. */
  fields<T>({ value, source }: Located, prefix: string, shape: is.Shape<T>): Partial<T> {
    const complain: is.Complain = (cause, fix) => this.error(source, cause, fix);
    const given = isFields(value) ? value : {};
    const expectations: Readonly<Record<string, is.Expectation>> = shape;
    const good = Object.entries(expectations).filter(([key, expectation]) =>
      is.verify(expectation, given[key] ?? undefined, prefix + key, complain),
    );
    return Object.fromEntries(good.map(([key]) => [key, given[key]])) as Partial<T>;
  }
}

export function documentsIn(text: string, label: string): Located[] {
  return parseYaml(text, label).map(({ value, line }) => ({ value, source: `${label}:${line}` }));
}

/** Whether a setting asks for anything: it is not false, null or empty. */
export function isSet(value: unknown): boolean {
  return isFields(value) ? Object.values(value).some(isSet) : Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** The paths of the settings in a map that ask for something, other than the understood ones. */
export function otherSettings(fields: Fields | undefined, prefix: string, understood: readonly string[]): string[] {
  return Object.entries(fields ?? {}).flatMap(([key, value]) =>
    understood.includes(key) || !isSet(value) ? [] : [prefix + key],
  );
}
