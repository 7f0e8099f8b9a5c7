import { hash } from 'node:crypto';

const LABEL = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
const SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const HASH_LENGTH = 8;

export function isDnsLabel(text: string): boolean {
  return text.length <= 63 && LABEL.test(text);
}

export function isDnsSubdomain(text: string): boolean {
  return text.length <= 253 && SUBDOMAIN.test(text);
}

export function isHostName(text: string): boolean {
  return isDnsSubdomain(text) && text.split('.').every((label) => label.length <= 63);
}

export function sha256Of(content: string | Uint8Array): string {
  return hash('sha256', content);
}

export function shortHash(text: string, length = HASH_LENGTH): string {
  return sha256Of(text).slice(0, length);
}

/** Fits a derived name into a limit. The hash keeps two long names apart. */
export function shorten(name: string, limit = 63): string {
  if (name.length <= limit) return name;
  return `${name.slice(0, limit - HASH_LENGTH - 1).replace(/[-.]+$/, '')}-${shortHash(name)}`;
}

/** Any text as a DNS label. */
export function slug(text: string, limit = 63): string {
  const label = text
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
  return shorten(label || shortHash(text), limit);
}

/** Orders by code unit, so that the locale has no say. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The candidate that `word` is most likely a misspelling of. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let limit = Math.max(2, Math.floor(word.length / 3));
  for (const candidate of candidates) {
    const distance = editDistance(word.toLowerCase(), candidate.toLowerCase());
    if (distance <= limit && distance < word.length) [best, limit] = [candidate, distance - 1];
  }
  return best;
}

function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min(previous[j]! + (a[i] === b[j] ? 0 : 1), previous[j + 1]! + 1, row[j]! + 1));
    }
    previous = row;
  }
  return previous[b.length]!;
}
