import type * as JsYaml from 'js-yaml';
import { type Fields, isFields, sortedKeys } from '../manifest';

// Text that no YAML reader takes for anything else: words that start with a letter or '/', and sizes.
const PLAIN = /^(?:[A-Za-z/](?:[\w./@=+,-]|[: ](?=[\w/]))*|\d+(?:m|s|h|[KMGT]i))$/;
const KEYWORD = /^(?:y|n|yes|no|on|off|true|false|null)$/i;
const PRINTABLE_ASCII = /^[ -~]*$/;
const ASCII_LINES = /^[\n -~]*$/;
// Characters that YAML 1.1 reads as line breaks, or refuses.
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const LONGEST_SIMPLE_KEY = 1000;
const LEADING_KEYS = ['apiVersion', 'kind', 'metadata'];

/** One YAML document with sorted keys, which Kubernetes reads back as the same values. */
export function toYaml(document: object): string {
  const keys = sortedKeys(document);
  const ordered = [
    ...LEADING_KEYS.filter((key) => key in document),
    ...keys.filter((key) => !LEADING_KEYS.includes(key)),
  ];
  return `---\n${mapping(document as Fields, ordered, '', '') || '{}\n'}`;
}

/** `lead` goes before the first key, and `indent` before the others. */
function mapping(fields: Fields, keys: readonly string[], lead: string, indent: string): string {
  let text = '';
  for (const key of keys) {
    const value = fields[key];
    if (value === undefined) continue;
    const name = isPlain(key) ? key : quoted(key);
    text += `${text ? indent : lead}${name.length > LONGEST_SIMPLE_KEY ? `? ${name}\n${indent}` : name}:`;
    if (Array.isArray(value)) {
      text += value.length > 0 ? `\n${sequence(value, `${indent}  `, `${indent}  `)}` : ' []\n';
    } else if (isFields(value)) {
      const body = mapping(value, sortedKeys(value), `${indent}  `, `${indent}  `);
      text += body ? `\n${body}` : ' {}\n';
    } else {
      text += ` ${scalar(value, indent)}\n`;
    }
  }
  return text;
}

function sequence(list: readonly unknown[], lead: string, indent: string): string {
  let text = '';
  for (const value of list) {
    const dash = `${text ? indent : lead}- `;
    if (Array.isArray(value)) text += sequence(value, dash, `${indent}  `) || `${dash}[]\n`;
    else if (isFields(value)) text += mapping(value, sortedKeys(value), dash, `${indent}  `) || `${dash}{}\n`;
    else text += `${dash}${scalar(value, indent)}\n`;
  }
  return text;
}

function scalar(value: unknown, indent: string): string {
  if (typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint') return String(value);
  if (typeof value !== 'string') return 'null';
  if (isPlain(value)) return value;
  return (value.includes('\n') && block(value, indent)) || quoted(value);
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
  const { dump } = require('js-yaml') as typeof JsYaml;
  const dumped = dump({ k: text }, { lineWidth: -1 })
    .slice('k: '.length)
    .replace(/\n(\.\.\.\n)?$/, '');
  return dumped.startsWith('|') ? indented(dumped, indent) : undefined;
}

function indented(lines: string, indent: string): string {
  return lines.replace(/\n(?=[^\n])/g, `\n${indent}`);
}
