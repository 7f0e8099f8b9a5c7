// Texts in the user's cache folder. Losing an entry, or the whole folder, only costs time.
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { removeAbandoned, replaceFile } from './files';
import { sha256Of } from './names';

const LIFETIME_MS = 30 * 24 * 3600 * 1000;
const ENTRY = /^[0-9a-f]{64}\.json/;

const swept = new Set<string>();

export interface CacheEntry {
  /** Undefined if it is missing or damaged. */
  readonly load: () => string | undefined;
  readonly store: (text: string) => void;
}

/** The entry for these inputs, in the folder `subject`. */
export function cacheEntry(subject: string, inputs: unknown): CacheEntry {
  const name = `${sha256Of(JSON.stringify(inputs))}.json`;
  return { load: () => load(subject, name), store: (text) => store(subject, name, text) };
}

function cacheFolder(subject: string): string {
  const { SLIPWAY_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  return join(
    SLIPWAY_CACHE_DIR || join(XDG_CACHE_HOME || LOCALAPPDATA || join(homedir(), '.cache'), 'slipway'),
    subject,
  );
}

function load(subject: string, name: string): string | undefined {
  try {
    const entry = readFileSync(join(cacheFolder(subject), name));
    const content = entry.subarray(entry.indexOf('\n') + 1);
    return entry.toString('latin1', 0, 64) === sha256Of(content) ? content.toString() : undefined;
  } catch {
    return undefined;
  }
}

function store(subject: string, name: string, text: string): void {
  try {
    const folder = cacheFolder(subject);
    // Build jobs often keep their cache inside the checkout.
    if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, '.gitignore'), '*\n');
    replaceFile(join(folder, name), `${sha256Of(text)}\n${text}`, { mode: 0o600 });
    if (!swept.has(folder)) sweep(folder);
  } catch {
    // A read-only or full disk must not stop synth.
  }
}

function sweep(folder: string): void {
  swept.add(folder);
  removeAbandoned(folder);
  for (const name of readdirSync(folder).filter((entry) => ENTRY.test(entry))) {
    if (statSync(join(folder, name)).mtimeMs < Date.now() - LIFETIME_MS) rmSync(join(folder, name));
  }
}
