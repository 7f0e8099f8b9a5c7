// The SOPS file format with age, for YAML and JSON.
import { createCipheriv, createDecipheriv, createHash, type Hash, randomBytes } from 'node:crypto';
import * as yaml from 'js-yaml';
import { type Fields, fieldsAt, isFields, listAt, type Manifest, textAt } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import { CIPHERTEXT, recipientsOf } from '../../synth/secrets/store';
import { abbreviated, Keyring, loadAge } from './keys';

/** The first release with `mac_only_encrypted`. */
const SOPS_VERSION = '3.9.0';
/** Plain objects would reorder keys that look like numbers, and the MAC depends on the order. */
const ORDERED = yaml.CORE_SCHEMA.withTags(yaml.realMapTag);
const RESTORE = 'restore it from Git';

export interface DataKey {
  readonly bytes: Buffer;
  /** The key, encrypted for each recipient. */
  readonly age: readonly Fields[];
}

export async function newDataKey(recipients: readonly string[]): Promise<DataKey> {
  const { Encrypter, armor } = await loadAge();
  const bytes = randomBytes(32);
  const age: Fields[] = [];
  for (const recipient of recipients) {
    const encrypter = new Encrypter();
    try {
      encrypter.addRecipient(recipient);
      age.push({ recipient, enc: armor.encode(await encrypter.encrypt(bytes)) });
    } catch {
      throw new SlipwayError(`the recipient ${abbreviated(recipient)} is not a valid age public key`, 'copy it again');
    }
  }
  return { bytes, age };
}

export function encryptText(text: string, key: Buffer, aad: string, iv = randomBytes(32)): string {
  if (text === '') return text;
  const cipher = createCipheriv('aes-256-gcm', key, iv).setAAD(Buffer.from(aad));
  const [data, tag] = [Buffer.concat([cipher.update(text), cipher.final()]), cipher.getAuthTag()];
  return `ENC[AES256_GCM,data:${data.toString('base64')},iv:${iv.toString('base64')},tag:${tag.toString('base64')},type:str]`;
}

/** The `sops` map of a file whose encrypted values, in the order of the file, are `texts`. */
export function sopsMetadata(texts: readonly string[], key: DataKey, encrypted: readonly string[]): Fields {
  const hash = newMac(true);
  for (const text of texts) hash.update(text);
  const lastmodified = new Date().toISOString().replace(/\.\d+/, '');
  return {
    age: key.age,
    encrypted_regex: `^(${encrypted.join('|')})$`,
    lastmodified,
    mac: encryptText(hash.digest('hex').toUpperCase(), key.bytes, lastmodified),
    mac_only_encrypted: true,
    version: SOPS_VERSION,
  };
}

export interface Opened {
  readonly documents: readonly Fields[];
  readonly key: DataKey;
}

/** `lenient` skips a MAC that covers plain values, as Flux does: filling in a namespace breaks one. */
export async function openSops(text: string, name: string, keyring: Keyring, lenient = false): Promise<Opened> {
  const trees = parseOrdered(text, name);
  const sops = fieldsAt(unordered(trees[0]), 'sops');
  if (!sops) throw new SlipwayError('it is not a SOPS file', RESTORE, name);
  const key = await openDataKey(sops, name, keyring);
  const onlyEncrypted = sops.mac_only_encrypted === true;
  const hash = newMac(onlyEncrypted);
  const open = (leaf: unknown, path: readonly string[]): unknown => {
    if (typeof leaf !== 'string' || !CIPHERTEXT.test(leaf)) {
      if (!onlyEncrypted && leaf !== null) hash.update(macText(leaf));
      return leaf;
    }
    if (leaf.endsWith('type:comment]')) return undefined;
    const { plain, type } = decryptText(leaf, key.bytes, path.map((step) => `${step}:`).join(''), name);
    const value = type === 'bool' ? /^t/i.test(plain) : type === 'int' || type === 'float' ? Number(plain) : plain;
    hash.update(type === 'bool' ? macText(value) : plain);
    // Digits beyond what a number holds must not be lost.
    return type === 'int' && !Number.isSafeInteger(value) ? plain : value;
  };
  for (const tree of trees) tree.delete('sops');
  const documents = trees.map((tree) => unordered(tree, open)).filter(isFields);
  const mac = decryptText(String(sops.mac), key.bytes, String(sops.lastmodified), name).plain;
  if ((onlyEncrypted || !lenient) && mac !== hash.digest('hex').toUpperCase()) {
    throw new SlipwayError('its MAC does not match: it was changed without sops, or half merged', RESTORE, name);
  }
  return { documents, key };
}

/** The Secret in a SOPS file of the output, decrypted in memory. */
export async function decryptManifest(text: string, name: string, keyring?: Keyring): Promise<Manifest> {
  const { documents } = await openSops(text, name, keyring ?? (await Keyring.load()), true);
  return documents[0] as Manifest;
}

function parseOrdered(text: string, name: string): Map<unknown, unknown>[] {
  try {
    return yaml.loadAll(text, { schema: ORDERED }).filter((tree) => tree instanceof Map);
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    throw new SlipwayError(`bad YAML: ${error.reason}`, RESTORE, name);
  }
}

type OnLeaf = (leaf: unknown, path: readonly string[]) => unknown;

function unordered(node: unknown, onLeaf: OnLeaf = (leaf) => leaf, path: readonly string[] = []): unknown {
  if (Array.isArray(node)) {
    return node.map((element) => unordered(element, onLeaf, path)).filter((element) => element !== undefined);
  }
  if (!(node instanceof Map)) return onLeaf(node, path);
  return Object.fromEntries([...node].map(([key, value]) => [key, unordered(value, onLeaf, [...path, String(key)])]));
}

async function openDataKey(sops: Fields, name: string, keyring: Keyring): Promise<DataKey> {
  if (listAt(sops, 'key_groups').length > 1) {
    throw new SlipwayError('its key is split among key groups', 'encrypt it for plain age recipients', name);
  }
  const age = [sops, ...listAt(sops, 'key_groups')].flatMap((group) => listAt(group, 'age'));
  const entry = age.find(({ recipient }) => keyring.opens([String(recipient)]));
  if (!entry) throw keyring.missing(`${name} must be decrypted`, recipientsOf({ sops }));
  const { Decrypter, armor } = await loadAge();
  const decrypter = new Decrypter();
  decrypter.addIdentity(keyring.keys.find(({ recipient }) => recipient === entry.recipient)!.identity);
  try {
    return { bytes: Buffer.from(await decrypter.decrypt(armor.decode(textAt(entry, 'enc') ?? ''))), age };
  } catch {
    throw new SlipwayError('its data key is damaged', RESTORE, name);
  }
}

function decryptText(ciphertext: string, key: Buffer, aad: string, name: string): { plain: string; type: string } {
  try {
    const [, data, iv, tag, type] = CIPHERTEXT.exec(ciphertext)!;
    const decipher = createDecipheriv('aes-256-gcm', key, Buffer.from(iv!, 'base64'), { authTagLength: 16 });
    decipher.setAAD(Buffer.from(aad)).setAuthTag(Buffer.from(tag!, 'base64'));
    return { plain: Buffer.concat([decipher.update(data!, 'base64'), decipher.final()]).toString(), type: type! };
  } catch {
    throw new SlipwayError('a value in it cannot be decrypted: it is damaged or half merged', RESTORE, name);
  }
}

function newMac(onlyEncrypted: boolean): Hash {
  const hash = createHash('sha512');
  return onlyEncrypted ? hash.update(createHash('sha256').update('sops').digest()) : hash;
}

function macText(value: unknown): string {
  return value === true ? 'True' : value === false ? 'False' : String(value);
}
