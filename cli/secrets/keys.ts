// The user's age keys, found where sops finds them.
import { appendFileSync, existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { codeOf, messageOf, SlipwayError, unlessRefused } from '../../base/problems';
import { readText } from '../../base/yaml/read';
import { type Approval, approvalOf } from './trust';

const IDENTITY = /^AGE-SECRET-KEY-(PQ-)?1[0-9A-Z]+$/;
const HOLDS_A_KEY = 'it holds a key, not the path of a file';

export interface Key {
  readonly identity: string;
  readonly recipient: string;
  /** The file or variable that holds it. */
  readonly place: string;
}

function defaultKeyFile(env: NodeJS.ProcessEnv): string {
  const usual = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
  const folder = (process.platform === 'win32' ? env.APPDATA : env.XDG_CONFIG_HOME) || join(homedir(), usual);
  return join(folder, 'sops', 'age', 'keys.txt');
}

export class Keyring {
  private constructor(
    readonly keys: readonly Key[],
    /** What was found in each place. */
    private readonly findings: readonly string[],
    /** Whether the user lets stored values reach a new key. */
    readonly approves: Approval,
  ) {}

  static async load(env: NodeJS.ProcessEnv = process.env, approves = approvalOf()): Promise<Keyring> {
    const keys: Key[] = [];
    const findings: string[] = [];
    const places = [
      { name: 'SOPS_AGE_KEY', text: env.SOPS_AGE_KEY },
      { name: 'SOPS_AGE_KEY_FILE', file: env.SOPS_AGE_KEY_FILE },
      { name: defaultKeyFile(env), file: defaultKeyFile(env) },
    ];
    for (const { name, text, file } of places) {
      if (file && isKeyText(file)) {
        findings.push(`${name} (${HOLDS_A_KEY}: use SOPS_AGE_KEY for that)`);
        continue;
      }
      const found = await keysIn(text ?? readIfPossible(file) ?? '', file ?? name);
      keys.push(...found);
      const absent = file ? (existsSync(file) ? 'no usable key' : 'no such file') : text ? 'no usable key' : 'not set';
      const state = found.map(({ recipient }) => `the key for ${abbreviated(recipient)}`).join(', ') || absent;
      findings.push(`${name} (${file && file !== name ? `${file}: ` : ''}${state})`);
    }
    return new Keyring(keys, findings, approves);
  }

  opens(recipients: readonly string[]): boolean {
    return this.keys.some(({ recipient }) => recipients.includes(recipient));
  }

  /** `need` says what the key is for, and `command` what its holder must run. */
  missing(need: string, recipients: readonly string[], command = 'this command'): SlipwayError {
    return new SlipwayError(
      `${need}, and no age key here can. Keys are looked for in ${this.findings.join(', ')}`,
      `someone with the private key of ${recipients.map(abbreviated).join(' or ')} must run ${command}`,
    );
  }
}

/** A post-quantum recipient has two thousand characters. */
export function abbreviated(recipient: string): string {
  return recipient.length > 70 ? `${recipient.slice(0, 40)}...${recipient.slice(-12)}` : recipient;
}

function isKeyText(path: string): boolean {
  return /AGE-SECRET-KEY-|PRIVATE KEY-----/i.test(path);
}

function readIfPossible(file: string | undefined): string | undefined {
  return unlessRefused(() => (file ? readText(file) : undefined));
}

async function keysIn(text: string, place: string): Promise<Key[]> {
  const keys: Key[] = [];
  for (const identity of text.replace(/#.*/g, '').split(/\s+/)) {
    if (!IDENTITY.test(identity)) continue;
    // The library's errors quote the key.
    const recipient = await (await loadAge()).identityToRecipient(identity).catch(() => undefined);
    if (recipient) keys.push({ identity, recipient, place });
  }
  return keys;
}

export interface FoundKey {
  readonly recipient: string;
  /** The file or variable that holds the private key. */
  readonly file: string;
  readonly created: boolean;
}

/** The user's first key, or the first in `file`. If there is none, one is made. Nothing is ever overwritten. */
export async function ensureKey(file?: string, env: NodeJS.ProcessEnv = process.env): Promise<FoundKey> {
  const named = file ?? (env.SOPS_AGE_KEY_FILE || undefined);
  if (named && isKeyText(named)) {
    const place = file ? '--output' : 'SOPS_AGE_KEY_FILE';
    throw new SlipwayError(`${place}: ${HOLDS_A_KEY}`, 'give it a path, or put the key in SOPS_AGE_KEY');
  }
  const [key] = named ? await keysIn(readIfPossible(named) ?? '', named) : (await Keyring.load(env)).keys;
  if (key) return { recipient: key.recipient, file: key.place, created: false };
  const target = named ?? defaultKeyFile(env);
  if (existsSync(target) && readText(target).replace(/#.*/g, '').trim() !== '') {
    throw new SlipwayError('the file exists, and holds no age key that Slipway can use', 'name another file', target);
  }
  const age = await loadAge();
  const identity = await age.generateX25519Identity();
  const recipient = await age.identityToRecipient(identity);
  try {
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    appendFileSync(target, `# public key: ${recipient}\n${identity}\n`, { mode: 0o600 });
  } catch (error) {
    if (codeOf(error) === undefined) throw error;
    throw new SlipwayError(`the key cannot be saved: ${messageOf(error)}`, 'name a writable file', target);
  }
  return { recipient, file: target, created: true };
}

import type * as Age from 'age-encryption' with { 'resolution-mode': 'import' };

/** Loading it takes a tenth of a second, which only work with keys should pay. */
export function loadAge(): Promise<typeof Age> {
  return import('age-encryption');
}
