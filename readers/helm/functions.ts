// Which template functions a chart calls, and copies of it that call others in their place.
// These copies only show which fields depend on what. No output comes from them.
import { isUtf8 } from 'node:buffer';
import type { Files } from '../archive';

export type Replacements = ReadonlyMap<string, string>;

const CERTIFICATE_MAKERS = ['genCA', 'genSelfSignedCert', 'genSignedCert'].flatMap((name) => [name, `${name}WithKey`]);
const TEXT_MAKERS = ['randAlphaNum', 'randAlpha', 'randNumeric', 'randAscii', 'randBytes'];
/** They take the present for any argument that is not a time. */
const CLOCK_READERS = new Set([
  'date',
  'dateInZone',
  'date_in_zone',
  'htmlDate',
  'htmlDateInZone',
  'ago',
  'durationRound',
]);
/** `keys` and `values` list a map in no fixed order. */
const UNSTEADY = new Set([
  ...CERTIFICATE_MAKERS,
  ...TEXT_MAKERS,
  ...CLOCK_READERS,
  ...'now genPrivateKey randInt uuidv4 shuffle bcrypt htpasswd encryptAES keys values'.split(' '),
]);

/** Results that two renders could share by chance become ones that they cannot: every part of the time differs. */
export const SHIFTED: Replacements = new Map([
  ['now', '(dateModify `-9607h31m30s` now)'],
  ['randInt', 'add'],
]);

/** No chance and no clock, and each salted hash shows what went into it. Keys and certificates stay random. */
export const STEADY: Replacements = new Map([
  // Valid base64, and at the same time digits.
  ...TEXT_MAKERS.map((name) => [name, 'printf `%032d`'] as const),
  ['randInt', 'add'],
  ['uuidv4', '(print `00000000-0000-4000-8000-000000000000`)'],
  ['now', '(toDate `2006` `2001`)'],
  ['shuffle', 'toString'],
  ['bcrypt', 'toString'],
  ['htpasswd', 'printf `%v:%v`'],
  ['encryptAES', 'printf `%v:%v`'],
]);

const DIGESTS = ['sha1sum', 'sha256sum', 'sha512sum', 'adler32sum'];
/** Random values stay, and each digest becomes its input, set off by blanks. */
export const REVEALING: Replacements = new Map([
  ...[...DIGESTS, 'bcrypt'].map((name) => [name, 'printf ` %v `'] as const),
  ...['htpasswd', 'encryptAES'].map((name) => [name, 'printf ` %v %v `'] as const),
  ['derivePassword', 'printf ` %v %v %v %v %v `'],
]);
/** With these, an input shows whole where a chart keeps only the start of its digest. */
export const UNCUT: Replacements = new Map([
  ['trunc', 'printf `%[2]v`'],
  ['substr', 'printf `%[3]v`'],
]);

const TOKEN = /\}\}|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|`[^`]*`|[.$]?\w+/g;
const BOUNDARY = /"(?:\\.|[^"\\\n])*"|`[^`]*`|[()|]|(?:\s-)?\}\}/g;

export interface Calls {
  readonly names: ReadonlySet<string>;
  /** Two renders may differ. */
  readonly unsteady: boolean;
  /** It reads the clock in a way that `SHIFTED`, applied to its templates, does not reach. */
  readonly hiddenClock: boolean;
  readonly hashes: boolean;
}

export function isTemplate(path: string): boolean {
  return /(^|\/)templates\//.test(path);
}

/** Matches a field of `.Release` with the variable or the fields before it, as in `$root.context.Release.Revision`. */
export function releaseField(name: string): RegExp {
  return new RegExp(String.raw`(?<![\w$.)])(\$\w*)?(\.\w+)*\.Release\.${name}\b`, 'g');
}

/** Any file, and any value, may be a template: charts pass them to `tpl`. */
export function callsOf(files: Files, values: readonly string[]): Calls {
  const names = new Set<string>();
  let [hiddenClock, hashes] = [false, false];
  const scan = (text: string, shiftable: boolean): void => {
    for (const tokens of actionsIn(text)) {
      const words = tokens.map((token) => token[0]);
      for (const word of words) {
        hashes ||= REVEALING.has(word);
        if (UNSTEADY.has(word)) names.add(word);
        else if (/^["`]/.test(word)) scan(word.slice(1, -1), false);
      }
      hiddenClock ||= words.includes('now') ? !shiftable : words.some((word) => CLOCK_READERS.has(word));
    }
  };
  for (const [path, content] of files) {
    if (content.includes('{{') && !/(\.md|NOTES\.txt)$/.test(path)) scan(content.toString(), isTemplate(path));
  }
  for (const text of values) scan(text, false);
  return { names, unsteady: names.size > 0, hiddenClock, hashes };
}

export function replaceCalls(text: string, replacements: Replacements): string {
  let [result, end] = ['', 0];
  for (const { 0: word, index } of actionsIn(text).flat()) {
    const replacement = word.startsWith('"') ? replaceCalls(word, replacements) : (replacements.get(word) ?? word);
    result += text.slice(end, index) + replacement;
    end = index + word.length;
  }
  return result + text.slice(end);
}

/** Each call of the function becomes the list of its arguments, which is then piped into `pipeline`. */
export function redirectCalls(text: string, name: string, pipeline: string): string {
  const calls = actionsIn(text).flatMap((tokens) => tokens.filter(([word]) => word === name));
  return calls.reduceRight((result, { index }) => {
    const rest = result.slice(index + name.length);
    let depth = 0;
    const end = [...rest.matchAll(BOUNDARY)].find(([mark]) => {
      if (mark === '(') depth++;
      else if (mark === ')') return depth-- === 0;
      return depth === 0 && /^\||\}$/.test(mark);
    })?.index;
    return end ? `${result.slice(0, index)}list${rest.slice(0, end)} | ${pipeline}${rest.slice(end)}` : result;
  }, text);
}

export function replaceCallsIn(files: Files, replacements: Replacements, chosen?: (path: string) => boolean): Files {
  const replaced = new Map(files);
  for (const [path, content] of files) {
    if (chosen?.(path) === false || !content.includes('{{') || !isUtf8(content)) continue;
    replaced.set(path, Buffer.from(replaceCalls(content.toString(), replacements)));
  }
  return replaced;
}

/** The words, strings and comments of each `{{ ... }}`. */
function actionsIn(text: string): RegExpExecArray[][] {
  const actions: RegExpExecArray[][] = [];
  for (let start = text.indexOf('{{'); start >= 0;) {
    const tokens: RegExpExecArray[] = [];
    TOKEN.lastIndex = start + 2;
    let token = TOKEN.exec(text);
    for (; token && token[0] !== '}}'; token = TOKEN.exec(text)) tokens.push(token);
    actions.push(tokens);
    start = token ? text.indexOf('{{', token.index + 2) : -1;
  }
  return actions;
}
