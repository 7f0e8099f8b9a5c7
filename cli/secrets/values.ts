// The content of a value's file.
import { isUtf8 } from 'node:buffer';
import { randomInt } from 'node:crypto';
import { SlipwayError } from '../../base/problems';
import { toYaml } from '../../base/yaml/write';
import {
  fieldsOfValue,
  requireKnownFormat,
  revisionOf,
  STORE_FORMAT,
  type StoredValue,
  valuePath,
  WHOLE,
} from '../../synth/secrets/store';
import { validityOf } from './expiry';
import type { Keyring } from './keys';
import { encryptText, newDataKey, openSops, sopsMetadata } from './sops';

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const ALPHABET = `${LETTERS}0123456789`;
const DEFAULT_LENGTH = 32;

/** Bytes by field. A Credential has the one field `WHOLE`. */
export type Content = ReadonlyMap<string, Buffer>;

/** It starts with a letter and has all three sorts, so that no parser takes it for a number and no policy refuses it. */
export function generate(length = DEFAULT_LENGTH): Content {
  const pick = (_: unknown, index: number): string => ALPHABET[randomInt((index === 0 ? LETTERS : ALPHABET).length)]!;
  const text = Array.from({ length }, pick).join('');
  const isVaried = [/[a-z]/, /[A-Z]/, /\d/].every((sort) => sort.test(text));
  return isVaried ? new Map([[WHOLE, Buffer.from(text)]]) : generate(length);
}

export interface ValueFile {
  readonly content: Content;
  readonly recipients: readonly string[];
  readonly publicFields?: readonly string[];
  /** Of the fields that are only encrypted again. */
  readonly revisions?: ReadonlyMap<string, string>;
}

/** Always under a new data key, which a former recipient cannot have kept. */
export async function valueText({ content, recipients, publicFields = [], revisions }: ValueFile): Promise<string> {
  const key = await newDataKey(recipients);
  const whole = content.get(WHOLE);
  const section = !whole ? 'fields' : isUtf8(whole) ? 'value' : 'base64';
  const fields = [...content.keys()].sort().map((field) => {
    const text = content.get(field)!.toString(section === 'value' ? 'utf8' : 'base64');
    // SOPS leaves an empty text in the clear. Decoding base64 skips the padding that stands in for it.
    const plain = text || '=';
    return { field, plain, ciphertext: encryptText(plain, key.bytes, whole ? `${section}:` : `${section}:${field}:`) };
  });
  const plains = fields.map(({ plain }) => plain);
  const sops = sopsMetadata(plains, key, whole ? ['value', 'base64'] : ['fields']);
  const carried = fields.flatMap(({ field, ciphertext }) =>
    revisions?.has(field) ? [[revisionOf(ciphertext, sops), revisions.get(field)]] : [],
  );
  const published = publicFields.map((field) => ({ field, text: content.get(field)?.toString() }));
  const validity = whole ? undefined : validityOf(content);
  return toYaml({
    format: STORE_FORMAT,
    valid: validity && { from: new Date(validity.from).toISOString(), until: new Date(validity.until).toISOString() },
    [section]: whole
      ? fields[0]?.ciphertext
      : Object.fromEntries(fields.map(({ field, ciphertext }) => [field, ciphertext])),
    public: published.length > 0 ? published : undefined,
    revisions: carried.length > 0 ? Object.fromEntries(carried) : undefined,
    sops,
  });
}

export async function openValue(name: string, stored: StoredValue, keyring: Keyring): Promise<Content> {
  const [document = {}] = (await openSops(stored.text, valuePath(name), keyring)).documents;
  requireKnownFormat(document, valuePath(name));
  const isText = document.value !== undefined && document.fields === undefined;
  const decode = (value: unknown): Buffer => {
    const text = String(value);
    if (isText) return Buffer.from(text);
    if (/^[A-Za-z0-9+/\s]*[=\s]*$/.test(text)) return Buffer.from(text, 'base64');
    throw new SlipwayError('it holds text that is not base64', "correct it with 'sops edit'", valuePath(name));
  };
  return new Map(Object.entries(fieldsOfValue(document)).map(([field, value]) => [field, decode(value)]));
}
