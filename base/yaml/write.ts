import { toBigInt } from '../big-integers';
import { type Fields, sortedKeys } from '../manifest';

// Text that no YAML reader takes for anything else: words that start with a letter or '/', and sizes.
const PLAIN = /^(?:[A-Za-z/](?:[\w./@=+,-]|[: ](?=[\w/]))*|\d+(?:m|s|h|[KMGT]i))$/;
const KEYWORD = /^(?:y|n|yes|no|on|off|true|false|null)$/i;
const PRINTABLE_ASCII = /^[ -~]*$/;
const ASCII_LINES = /^[\n -~]*$/;
// Characters that YAML 1.1 reads as line breaks, or refuses.
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const LONGEST_SIMPLE_KEY = 1000;
const LEADING_KEYS = ['apiVersion', 'kind', 'metadata'];

/** Objects repeat the same keys and values, so each is worked out once. */
const KEPT_SPELLINGS = 20_000;
const valueSpellings = new Map<string, string>();
/** By depth. */
const levels: Level[] = [];

interface Level {
  /** A line break and the indentation. */
  readonly newLine: string;
  /** Each key's line, up to its colon. */
  readonly keys: Map<string, string>;
}

/** One YAML document with sorted keys, which Kubernetes reads back as the same values. */
export function toYaml(document: object): string {
  const keys = LEADING_KEYS.concat(sortedKeys(document).filter(isNotLeading));
  // Unlike `+`, `join` gives one flat string, so that the garbage collector need not keep its hundreds of pieces.
  return ['---', mapping(document as Fields, keys, 0, false) || '\n{}', '\n'].join('');
}

function isNotLeading(key: string): boolean {
  return !LEADING_KEYS.includes(key);
}

function addLevel(depth: number): Level {
  return (levels[depth] = { newLine: `\n${'  '.repeat(depth)}`, keys: new Map() });
}

/** Empty if there is no field. After a dash, the first key stays on the dash's line. */
function mapping(fields: Fields, keys: readonly string[], depth: number, afterDash: boolean): string {
  const level = levels[depth] ?? addLevel(depth);
  let text = '';
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index]!;
    const value = fields[key];
    if (value === undefined) continue;
    const line = level.keys.get(key) ?? spellKey(key, level);
    text += afterDash && text === '' ? line.slice(level.newLine.length - 1) : line;
    text +=
      typeof value === 'string' ? (valueSpellings.get(value) ?? spellValue(value, depth)) : node(value, depth, false);
  }
  return text;
}

function sequence(list: readonly unknown[], depth: number, afterDash: boolean): string {
  const dash = `${(levels[depth] ?? addLevel(depth)).newLine}-`;
  let text = '';
  for (let index = 0; index < list.length; index++)
    text += (afterDash && index === 0 ? ' -' : dash) + node(list[index], depth, true);
  return text;
}

/** What follows a key's colon or a dash at `depth`. */
function node(value: unknown, depth: number, afterDash: boolean): string {
  if (typeof value === 'string') return valueSpellings.get(value) ?? spellValue(value, depth);
  if (typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint') return ` ${value}`;
  if (typeof value !== 'object' || value === null) return ' null';
  if (Array.isArray(value)) return sequence(value, depth + 1, afterDash) || ' []';
  return mapping(value as Fields, sortedKeys(value), depth + 1, afterDash) || ' {}';
}

function spellKey(key: string, { newLine, keys }: Level): string {
  const name = isPlain(key) ? key : quoted(key);
  return keep(keys, key, name.length > LONGEST_SIMPLE_KEY ? `${newLine}? ${name}${newLine}:` : `${newLine}${name}:`);
}

function spellValue(value: string, depth: number): string {
  if (value.includes('\n')) return ` ${block(value, '  '.repeat(depth)) ?? quoted(value)}`;
  return keep(valueSpellings, value, ` ${isPlain(value) ? value : (toBigInt(value) ?? quoted(value))}`);
}

function keep(spellings: Map<string, string>, text: string, spelling: string): string {
  if (spellings.size >= KEPT_SPELLINGS) spellings.clear();
  spellings.set(text, spelling);
  return spelling;
}

function isPlain(text: string): boolean {
  // The pattern's stack grows with the text, so long values skip it.
  return text.length < 500 && PLAIN.test(text) && (text.length > 5 || !KEYWORD.test(text));
}

function quoted(text: string): string {
  if (PRINTABLE_ASCII.test(text)) return text.includes('"') ? `'${text.replaceAll("'", "''")}'` : JSON.stringify(text);
  return JSON.stringify(text).replace(NEEDS_ESCAPE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Several lines as a literal block, where that is safe. */
function block(text: string, indent: string): string | undefined {
  // Kustomize rewrites blocks that start with white space wrongly.
  if (/^\s/.test(text) || text.search(NEEDS_ESCAPE) >= 0) return undefined;
  const lines = text.endsWith('\n') ? text.slice(0, -1) : text;
  if (ASCII_LINES.test(lines) && lines === lines.trimEnd()) {
    return indented(`${lines === text ? '|-' : '|'}\n${lines}`, `${indent}  `);
  }
  const { dump } = require('js-yaml') as typeof import('js-yaml');
  const dumped = dump({ k: text }, { lineWidth: -1 })
    .slice('k: '.length)
    .replace(/\n(\.\.\.\n)?$/, '');
  return dumped.startsWith('|') ? indented(dumped, indent) : undefined;
}

function indented(lines: string, indent: string): string {
  return lines.replace(/\n(?=[^\n])/g, `\n${indent}`);
}
