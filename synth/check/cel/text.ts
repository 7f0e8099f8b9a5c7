// Kubernetes' functions on strings, where the library has none or another.
import { evaluate } from '@marcbachmann/cel-js';
import { patternOf } from '../server/patterns';
import { fail, type Functions, Undecided } from './outcome';

function expressionOf(pattern: string): RegExp {
  const expression = patternOf(pattern);
  if (!expression) throw new Undecided('JavaScript has no equal of its pattern');
  return expression;
}

function findAll(text: string, pattern: string, limit = -1n): string[] {
  const { source, flags } = expressionOf(pattern);
  return (text.match(new RegExp(source, `${flags}g`)) ?? []).slice(0, limit < 0 ? undefined : Number(limit));
}

function replace(text: string, old: string, next: string, limit = -1n): string {
  let count = 0n;
  return text.replaceAll(old, () => (limit < 0 || count++ < limit ? next : old));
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
  'string.kube_matches(string): bool': (text: string, pattern: string) => expressionOf(pattern).test(text),
  'matches(string, string): bool': (text: string, pattern: string) => expressionOf(pattern).test(text),
  'string.kube_lowerAscii(): string': (text: string) => text.replace(/[A-Z]+/g, (part) => part.toLowerCase()),
  'string.kube_upperAscii(): string': (text: string) => text.replace(/[a-z]+/g, (part) => part.toUpperCase()),
  'string.find(string): string': (text: string, pattern: string) => expressionOf(pattern).exec(text)?.[0] ?? '',
  'string.findAll(string): list<string>': findAll,
  'string.findAll(string, int): list<string>': findAll,
  'string.replace(string, string): string': replace,
  'string.replace(string, string, int): string': replace,
  'string.charAt(int): string': (text: string, index: bigint) =>
    [...Array.from(text), ''][Number(index)] ?? fail('index out of range'),
  'string.format(list): string': format,
  'kube_strings_quote(string): string': (text: string) => JSON.stringify(text),
  // Go also reads a zero without a unit.
  'kube_duration(dyn): google.protobuf.Duration': (text: unknown) =>
    typeof text === 'string' ? evaluate('duration(text)', { text: text.replace(/^[-+]?0$/, '0s') }) : text,
};
