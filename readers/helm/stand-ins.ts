// A chart never sees a reference, but a stand-in that looks like a password. A second render, with another
// stand-in, shows each field that is more than a copy.
import type { Fields } from '../../base/manifest';
import { sha256Of } from '../../base/names';
import { hasReference, type Part, replaceReferences, type Template } from '../../synth/secrets/template';
import { BASE64_RUN, cutAt, mapStrings, PEM_BLOCK, textOfBase64, toBase64 } from './fields';

/** The `value` of a part that stands for a reference. Its `field` is the index of that reference. */
export const CREDENTIAL = 'credential';

export type Spellings = ReadonlyMap<string, Part>;

export const STAND_IN = /Sw9Pw[0-9a-f]{27}/g;
/** What the second stand-in holds, by preference. A chart that cannot render with one gets the next. */
export const FILLINGS = [`a"b\\c/d@e+f&g'h$i%j,k-l_m.n`, 'a"b\\c/d@e+f', 'a/d@e+f', 'a', ''];

export function standIn(index: number): string {
  return `Sw9Pw${sha256Of(`first ${index}`).slice(0, 27)}`;
}

/** It is longer too, so that a chart that cuts or measures it shows itself. */
function otherStandIn(index: number, filling: string): string {
  const digits = sha256Of(`second ${index}`);
  return filling ? `xQ7${digits}${filling}${digits.toUpperCase()}` : `xQ7${digits.slice(0, 29)}`;
}

/** The values with a stand-in for each reference, and the references by index. */
export function withStandIns(values: Fields): { values: Fields; references: string[] } {
  const references: string[] = [];
  const standInFor = (reference: string): string => {
    if (!references.includes(reference)) references.push(reference);
    return standIn(references.indexOf(reference));
  };
  const replace = (text: string): string =>
    hasReference(text) ? throughBase64(text, (inner) => replaceReferences(inner, standInFor)) : text;
  return { values: mapStrings(values, replace), references };
}

export function withOtherStandIns(values: Fields, count: number, filling: string): Fields {
  const others = new Map(indexes(count).map((index) => [standIn(index), otherStandIn(index, filling)]));
  const replace = (text: string): string => text.replace(STAND_IN, (word) => others.get(word) ?? word);
  return mapStrings(values, (text) => throughBase64(text, replace));
}

export function spellings(count: number): Spellings {
  return new Map(indexes(count).map((index) => [standIn(index), credential(index)]));
}

/** The second stand-ins as they are, and as `urlquery`, `quote` and `toJson` write them. */
export function otherSpellings(count: number, filling: string): Spellings {
  return new Map(
    indexes(count).flatMap((index): [string, Part][] => {
      const text = otherStandIn(index, filling);
      const escaped = (encoding: 'url' | 'json'): Part => ({ encoding, of: [credential(index)] });
      const quoted = JSON.stringify(text).slice(1, -1);
      // Where two spellings are equal, the later one wins.
      return [
        [encodeURIComponent(text).replaceAll("'", '%27'), escaped('url')],
        [quoted.replaceAll('&', '\\u0026'), escaped('json')],
        [quoted, escaped('json')],
        [text, credential(index)],
      ];
    }),
  );
}

/** The text with a part for each stand-in, in base64 too. */
export function findStandIns(text: string, known: Spellings): Template {
  if (known.size === 0) return [text];
  for (const [spelling, part] of known) {
    if (!text.includes(spelling)) continue;
    return text.split(spelling).flatMap((rest, index) => [...(index > 0 ? [part] : []), ...findStandIns(rest, known)]);
  }
  return cutAt(text, BASE64_RUN).flatMap((piece, index): Template => {
    const decoded = index % 2 === 1 ? textOfBase64(piece) : undefined;
    const inner = decoded ? findStandIns(decoded, known) : [];
    return inner.some((part) => typeof part !== 'string') ? [{ encoding: 'base64', of: inner }] : [piece];
  });
}

/** Keys and certificates differ in every render, whatever the values are. */
export function withoutPem(text: string): string {
  return throughBase64(text, (inner) => inner.replace(PEM_BLOCK, '-----PEM BLOCK-----'));
}

function throughBase64(text: string, change: (text: string) => string): string {
  return change(text).replace(BASE64_RUN, (run) => {
    const decoded = textOfBase64(run);
    return decoded ? toBase64(throughBase64(decoded, change)) : run;
  });
}

function credential(index: number): Part {
  return { value: CREDENTIAL, field: String(index) };
}

function indexes(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}
