import type { Manifest } from '../../base/manifest';
import { closest } from '../../base/names';

/** What is wrong with one field of an object. */
export interface Defect {
  readonly rule: string;
  /** Grows at the front as the walk returns, so that a sound object costs no path. */
  field: string;
  /** Continues a sentence that starts with the field. */
  readonly cause: string;
  readonly fix: string;
  /** Only one of the two ways to apply refuses it, a release that is not on record may take it, or we cannot tell. */
  readonly doubt?: 'server-side' | 'client-side' | 'newer-release' | 'unevaluated';
}

/** Collects the defects of one object. Fields are named from the value that is being looked at. */
export class Report {
  readonly defects: Defect[] = [];
  /** Counts the values of a wrong type. Rules that count on types skip whatever holds one. */
  mistyped = 0;

  constructor(
    readonly manifest: Manifest,
    /** The cluster's minor release. */
    readonly release: number,
    /** A Secret's values are references or ciphertext, so only its keys can be judged. */
    readonly valuesHidden = false,
  ) {}

  add(rule: string, field: string, cause: string, fix: string, doubt?: Defect['doubt']): void {
    this.defects.push({ rule, field, cause, fix, doubt });
  }

  /** Puts a key or an index in front of the defects from position `first` on. */
  within(first: number, step: string | number): void {
    if (first === this.defects.length) return;
    const name = typeof step === 'number' ? `[${step}]` : /^[\w$-]+$/.test(step) ? step : `[${show(step)}]`;
    for (const defect of this.defects.slice(first)) {
      defect.field = name + (defect.field === '' || defect.field.startsWith('[') ? '' : '.') + defect.field;
    }
  }

  missing(field: string, when = ''): void {
    this.add('missing-field', field, 'is missing or empty', when ? `set it: ${when}` : 'set it');
  }

  invalid(field: string, value: unknown, expected: string, rule = 'invalid-value'): void {
    this.add(rule, field, `is ${show(value)}`, `set it to ${expected}`);
  }

  /** `when` completes "is not allowed ...". */
  forbidden(field: string, when: string, rule = 'conflicting-fields'): void {
    this.add(rule, field, `is not allowed ${when}`, 'remove it, or change what it conflicts with');
  }

  /** It never shows the value, which may be a secret in the wrong place. */
  wrongType(value: unknown, expected: string): void {
    this.mistyped++;
    const quote = expected === 'a string' && typeof value !== 'object' ? ', in quotes' : '';
    this.add('wrong-type', '', `is ${sortOf(value)}, not ${expected}`, `write it as ${expected}${quote}`);
  }

  unknown(key: string, known: readonly string[]): void {
    const guess = closest(key, known);
    const choices = known.length > 0 && known.length <= 12 ? `; the fields here are ${known.join(', ')}` : '';
    const fix = guess ? `did you mean ${guess}?` : `remove it, or move it to where it belongs${choices}`;
    this.add('unknown-field', '', 'is an unknown field', fix, guess ? undefined : 'newer-release');
  }

  notAmong(value: unknown, choices: readonly unknown[], field = ''): void {
    const words = choices.filter((choice): choice is string => typeof choice === 'string' && choice !== '');
    const guess = typeof value === 'string' ? closest(value, words) : undefined;
    const fix = `${guess ? `did you mean '${guess}'? Use` : 'use'} one of ${choices.map(show).join(', ')}`;
    this.add('invalid-choice', field, `is ${show(value)}`, fix, guess ? undefined : 'newer-release');
  }

  /** Of the named fields, at most one may be set and, unless `optional`, one must. */
  oneOf(fields: object, names: readonly string[], optional = false, rule = 'conflicting-fields'): void {
    let count = 0;
    for (const key in fields) if (names.includes(key) && Reflect.get(fields, key) !== undefined) count++;
    if (count > 1) {
      const given = names.filter((name) => Reflect.get(fields, name) !== undefined);
      this.add(rule, '', `has ${given.join(' and ')} together`, 'keep only one of them');
    } else if (count === 0 && !optional) {
      this.add('missing-field', '', `has none of ${names.join(', ')}`, 'set one of them');
    }
  }

  /** Entries for which `identify` gives undefined are not compared. */
  unique<T>(
    field: string,
    list: readonly T[] | undefined,
    what: string,
    identify: (entry: T) => string | undefined,
    doubt?: Defect['doubt'],
  ): void {
    if (!list || list.length < 2) return;
    const seen = new Set<string>();
    list.forEach((entry, index) => {
      const identity = identify(entry);
      if (identity === undefined) return;
      if (seen.has(identity)) {
        const cause = `repeats the ${what} ${show(identity)}`;
        this.add('duplicate-entry', `${field}[${index}]`, cause, 'change or remove one of the two', doubt);
      }
      seen.add(identity);
    });
  }
}

export function show(value: unknown): string {
  if (typeof value !== 'string') return typeof value === 'object' ? sortOf(value) : String(value as number);
  // A URL may carry a password, and messages end up in build logs.
  const safe = value.replace(/\/\/[^/]*@/, '//***@');
  const quoted = JSON.stringify(safe.slice(0, 80)).slice(1, -1);
  return safe.length > 80 ? `'${quoted}...' (${value.length} characters)` : `'${quoted}'`;
}

function sortOf(value: unknown): string {
  if (value == null) return 'null';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'an object';
  return typeof value === 'number' && !Number.isInteger(value) ? 'a fraction' : `a ${typeof value}`;
}
