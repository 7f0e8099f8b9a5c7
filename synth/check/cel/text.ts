// Kubernetes' functions on strings, where the library has none or another.
import { patternOf } from '../server/patterns';
import { fail, type Functions, Undecided } from './outcome';

function expressionOf(pattern: string, text: string): RegExp {
  const expression = patternOf(pattern, text);
  if (!expression) throw new Undecided('JavaScript has no equal of its pattern');
  return expression;
}

const matches = (text: string, pattern: string): boolean => expressionOf(pattern, text).test(text);

function findAll(text: string, pattern: string, limit = -1n): string[] {
  const { source, flags } = expressionOf(pattern, text);
  // Go skips an empty match that touches the one before.
  const found = [...text.matchAll(new RegExp(source, `${flags}g`))].filter(
    (match, at, all) => at === 0 || match[0] !== '' || match.index > all[at - 1]!.index + all[at - 1]![0].length,
  );
  return found.map(([match]) => match).slice(0, limit < 0 ? undefined : Number(limit));
}

function replace(text: string, old: string, next: string, limit = -1n): string {
  let count = 0n;
  return text.replaceAll(old || /(?:)/gu, () => (limit < 0 || count++ < limit ? next : old));
}

function split(text: string, separator: string, limit = -1n): string[] {
  const parts = separator === '' ? Array.from(text) : text.split(separator);
  if (limit < 0 || parts.length <= limit) return parts;
  return limit === 0n ? [] : [...parts.splice(0, Number(limit) - 1), parts.join(separator)];
}

/** Like the next, it counts characters and not UTF-16 units. */
function substring(text: string, from: bigint, end?: bigint): string {
  const characters = Array.from(text);
  const to = Number(end ?? characters.length);
  if (from < 0 || from > to || to > characters.length) fail('index out of range');
  return characters.slice(Number(from), to).join('');
}

function searching(method: 'indexOf' | 'lastIndexOf'): (text: string, part: string, from?: bigint) => bigint {
  return (text, part, from) => {
    if (from !== undefined && (from < 0 || from >= Array.from(text).length)) {
      throw new Undecided('releases differ on a search that starts outside the string');
    }
    const at = text[method](part, from === undefined ? undefined : substring(text, 0n, from).length);
    return BigInt(at < 0 ? at : Array.from(text.slice(0, at)).length);
  };
}

function format(template: string, values: readonly unknown[]): string {
  let used = 0;
  return template.replace(/%(?:\.(\d+))?(.)/g, (_, digits: string | undefined, verb: string) => {
    if (verb === '%') return verb;
    const value = values[used++];
    if (typeof value === 'object' || !'sdf'.includes(verb)) throw new Undecided(`it formats a value with %${verb}`);
    return verb === 'f' ? Number(value).toFixed(Number(digits ?? 6)) : String(value as string);
  });
}

export const TEXT: Functions = {
  'string.kube_matches(string): bool': matches,
  'matches(string, string): bool': matches,
  'string.kube_substring(int): string': substring,
  'string.kube_substring(int, int): string': substring,
  'string.kube_indexOf(string): int': searching('indexOf'),
  'string.kube_indexOf(string, int): int': searching('indexOf'),
  'string.kube_lastIndexOf(string): int': searching('lastIndexOf'),
  'string.kube_lastIndexOf(string, int): int': searching('lastIndexOf'),
  'string.kube_split(string): list<string>': split,
  'string.kube_split(string, int): list<string>': split,
  'string.kube_trim(): string': (text: string) => text.replace(/^\p{White_Space}+|\p{White_Space}+$/gu, ''),
  'string.kube_lowerAscii(): string': (text: string) => text.replace(/[A-Z]+/g, (part) => part.toLowerCase()),
  'string.kube_upperAscii(): string': (text: string) => text.replace(/[a-z]+/g, (part) => part.toUpperCase()),
  'string.find(string): string': (text: string, pattern: string) => expressionOf(pattern, text).exec(text)?.[0] ?? '',
  'string.findAll(string): list<string>': findAll,
  'string.findAll(string, int): list<string>': findAll,
  'string.replace(string, string): string': replace,
  'string.replace(string, string, int): string': replace,
  'string.charAt(int): string': (text: string, index: bigint) =>
    [...Array.from(text), ''][Number(index)] ?? fail('index out of range'),
  'string.format(list): string': format,
  'kube_strings_quote(string): string': (text: string) => JSON.stringify(text),
};
