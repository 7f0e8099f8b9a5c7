// Takes one field of several renders apart, into the text that stays and the values that a chart generates.
// Only those values are kept, so the text around them still follows the chart and its values.
import { isUtf8 } from 'node:buffer';
import type { Part, Template } from '../../synth/secrets/template';
import { BASE64_RUN, cutAt, PEM_BLOCK, textOfBase64, toBase64 } from './fields';
import { findStandIns, STAND_IN, type Spellings } from './stand-ins';

/** The `value` of a part that stands for a generated value. Its `field` is the index of that value. Emitted checksums cover this text. */
export const GENERATED = 'made-up';

/** One text as each render gave it. */
type Versions = readonly string[];

export const BCRYPT = /\$2[abxy]\$\d\d\$[./A-Za-z0-9]{53}/g;
const TIMESTAMP = /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z| ?[-+]\d\d:?\d\d(?: \S+)?(?: m=\S+)?)?)?/g;
/** None of these is a digit of base64, and '=' counts only where it is no padding. */
const SEPARATOR = /[\s:"'@,;()<>[\]{}&?]|=(?=[\w"' ])(?<!==)/g;
/** These are also found inside values, such as UUIDs, so they count only in the text that all versions share. */
const JOINER = /[-/._]/g;
const PRINTABLE = /^[\t\n\r -~]+$/;
/** A shorter value could turn up in other text by chance. */
const SHORTEST_DISTINCT = 8;

export class RandomParts {
  /** Each generated value, as each render gave it. */
  readonly values: (readonly Buffer[])[] = [];

  constructor(private readonly standIns: Spellings) {}

  /** For the `data` of a Secret, which need not be text. */
  ofBase64(versions: Versions): Template {
    const bytes = versions.map((version) => Buffer.from(version, 'base64'));
    const of = bytes.every((content) => isUtf8(content)) ? this.ofText(bytes.map(String)) : [this.generated(bytes)];
    return [{ encoding: 'base64', of }];
  }

  ofText(versions: Versions): Template {
    if (isFixed(versions)) return findStandIns(versions[0]!, this.standIns);
    const whole = (column: Versions): Template => [this.generated(column.map((text) => Buffer.from(text)))];
    return (
      this.around(PEM_BLOCK, versions, whole) ??
      this.around(BCRYPT, versions, (column) => this.hashOfKnown(column[0]!) ?? whole(column)) ??
      this.aroundKnown(versions) ??
      this.around(TIMESTAMP, versions, whole) ??
      this.around(/\n/g, versions, whole) ??
      this.insideBase64(versions) ??
      this.aroundFixed(versions) ??
      this.around(STAND_IN, versions, whole) ??
      this.insideShared(versions, JOINER) ??
      whole(versions)
    );
  }

  /** Cuts at a pattern, if it matches equally often in each version. `read` takes the matches that differ. */
  private around(pattern: RegExp, versions: Versions, read: (column: Versions) => Template): Template | undefined {
    return columnsOf(versions.map((version) => cutAt(version, pattern)))?.flatMap((column, index) =>
      index % 2 === 1 && !isFixed(column) ? read(column) : this.ofText(column),
    );
  }

  private aroundKnown(versions: Versions): Template | undefined {
    const longestFirst = [...this.values.entries()].sort(([, a], [, b]) => b[0]!.length - a[0]!.length);
    for (const [index, value] of longestFirst) {
      if (value[0]!.length < SHORTEST_DISTINCT) break;
      const part = partFor(index);
      const forms: [Versions, Part][] = [
        [value.map(String), part],
        [value.map(toBase64), { encoding: 'base64', of: [part] }],
      ];
      for (const [texts, form] of forms) {
        const columns = columnsOf(versions.map((version, render) => version.split(texts[render]!)));
        // Base64 may hold more than the value and still start with the value's own base64.
        if (!columns || (form !== part && touchesBase64(columns))) continue;
        return columns.flatMap((column, at) => [...(at > 0 ? [form] : []), ...this.ofText(column)]);
      }
    }
    return undefined;
  }

  private insideBase64(versions: Versions): Template | undefined {
    const columns = columnsOf(versions.map((version) => cutAt(version, BASE64_RUN))) ?? [];
    const decoded = columns.map((column) => column.map((text) => textOfBase64(text) ?? ''));
    const isText = (index: number): boolean => index % 2 === 1 && decoded[index]!.every((text) => PRINTABLE.test(text));
    const at = columns.findIndex((column, index) => isText(index) && !isFixed(column));
    if (at < 0) return undefined;
    const [before, after] = [joinColumns(columns.slice(0, at)), joinColumns(columns.slice(at + 1))];
    return [...this.ofText(before), { encoding: 'base64', of: this.ofText(decoded[at]!) }, ...this.ofText(after)];
  }

  /** Cuts between values if their separators line up, or else only at both ends. */
  private aroundFixed(versions: Versions): Template | undefined {
    const columns = columnsOf(versions.map((version) => cutAt(version, SEPARATOR)));
    return columns?.every((column, index) => index % 2 === 0 || isFixed(column))
      ? columns.flatMap((column) => this.ofText(column))
      : this.insideShared(versions, SEPARATOR);
  }

  /** Cuts off the words and separators that all versions share, at both ends. */
  private insideShared(versions: Versions, separator: RegExp): Template | undefined {
    const rows = versions.map((version) => cutAt(version, separator));
    const shared = (lists: readonly string[][]): number => {
      const count = lists[0]!.findIndex((piece, index) => lists.some((list) => list[index] !== piece));
      return count < 0 ? lists[0]!.length : count;
    };
    const head = shared(rows);
    const tail = shared(rows.map((row) => row.slice(head).reverse()));
    const part = (from: number, to?: number): Versions => rows.map((row) => row.slice(from, to).join(''));
    const [before, after] = [part(0, head), tail > 0 ? part(-tail) : versions.map(() => '')];
    if (before[0] === '' && after[0] === '') return undefined;
    return [before, part(head, tail > 0 ? -tail : undefined), after].flatMap((column) => this.ofText(column));
  }

  /** A hash of a credential or of a generated password is worked out again from the real one. */
  private hashOfKnown(hash: string): Template | undefined {
    const { compareSync } = require('bcryptjs') as typeof import('bcryptjs');
    const known = [...this.standIns, ...this.values.map((value, index) => [String(value[0]), partFor(index)] as const)];
    const match = known.find(([text]) => text.length < hash.length && compareSync(text, hash));
    return match && [{ encoding: 'bcrypt', of: [match[1]] }];
  }

  private generated(versions: readonly Buffer[]): Part {
    const index = this.values.findIndex((value) => value.every((bytes, render) => bytes.equals(versions[render]!)));
    return partFor(index >= 0 ? index : this.values.push(versions) - 1);
  }
}

function partFor(index: number): Part {
  return { value: GENERATED, field: String(index) };
}

function isFixed(column: Versions): boolean {
  return column.every((text) => text === column[0]);
}

/** Undefined unless every version was cut, and into as many pieces as the others. */
function columnsOf(rows: readonly (readonly string[])[]): Versions[] | undefined {
  const first = rows[0]!;
  const linesUp = first.length > 1 && rows.every((row) => row.length === first.length);
  return linesUp ? first.map((_, index) => rows.map((row) => row[index]!)) : undefined;
}

function joinColumns(columns: readonly Versions[]): Versions {
  return columns[0]!.map((_, render) => columns.map((column) => column[render]).join(''));
}

function touchesBase64(columns: readonly Versions[]): boolean {
  return columns.some(
    ([text = ''], index) =>
      (index > 0 && /^[A-Za-z0-9+/=]/.test(text)) || (index < columns.length - 1 && /[A-Za-z0-9+/]$/.test(text)),
  );
}
