// A reference that the program hashes, cuts or re-encodes gives a text that anyone can work out, and that shows no
// trace of the reference. A second run with other references finds it: a field that differs depends on their spelling.
import { isDeepStrictEqual } from 'node:util';
import { errorsIn, orRefusal, type Problem, SlipwayError } from '../../base/problems';
import type { Reply } from '../../synth/program/protocol';
import { STORE_RULE } from '../../synth/secrets/inventory';
import { type Described, OBJECTS } from '../../synth/secrets/objects';
import { RESPELL_VARIABLE } from '../../synth/secrets/template';
import { published, runPlatforms } from '../app';
import { fieldsApart } from '../diff/fields';

const RULE = { severity: 'error', rule: 'derived-reference' } as const;
const FIX =
  "use the Credential's value whole, in a longer string or in base64, or through htpasswdLine(), urlEncoded() and their like; for any other form, store the finished text in a Credential of its own";

/** `replies` come from a run that was asked for `OBJECTS`. */
export function derivedReferences(replies: readonly Reply[], clusters?: readonly string[]): Problem[] {
  const first = objectsIn(replies);
  if (first.size === 0 || faultIn(replies)) return [];
  const rerun = (env: Record<string, string>): Reply[] =>
    runPlatforms({ mode: 'inspect', clusters, topics: [OBJECTS.name] }, { env, quiet: true });
  const second = orRefusal(() => rerun({ [RESPELL_VARIABLE]: '1' }));
  const fault = second instanceof SlipwayError ? { path: '', cause: second.reason } : faultIn(second);
  if (fault) {
    const cause = `the program depends on the text of a Credential's reference: with another text, ${fault.cause}`;
    return [{ ...RULE, path: fault.path, cause, fix: FIX }];
  }
  const changed = differences(first, objectsIn(second as Reply[]));
  // A program that reads the clock, say, differs from itself too.
  const unsteady = changed.size > 0 ? differences(first, objectsIn(rerun({}))) : changed;
  return [...changed].flatMap(([key, fields]) => {
    const { path, label } = first.get(key)!;
    const derived = fields.filter((field) => !unsteady.get(key)?.includes(field));
    const cause = `${derived.slice(0, 3).join(', ')} of ${label} is worked out from a Credential's reference, not from its value, so anyone can work it out too`;
    return derived.length > 0 ? { ...RULE, path, cause, fix: FIX } : [];
  });
}

function faultIn(replies: readonly Reply[]): Problem | undefined {
  const ignored = [STORE_RULE, 'output'];
  return errorsIn(replies.flatMap(({ problems }) => problems)).find(({ rule }) => !ignored.includes(rule));
}

function objectsIn(replies: readonly Reply[]): Map<string, Described> {
  const lists = replies.flatMap((reply) => published(reply, OBJECTS));
  return new Map(
    lists.flatMap(({ cluster, value }) => value.map((one) => [`${cluster} ${one.path} ${one.label}`, one])),
  );
}

function differences(first: Map<string, Described>, second: Map<string, Described>): Map<string, string[]> {
  const found = new Map<string, string[]>();
  for (const [key, { content }] of first) {
    const other = second.get(key);
    const fields = other ? changedFields(content, other.content) : ['the name'];
    if (fields.length > 0) found.set(key, fields);
  }
  return found;
}

function changedFields(a: unknown, b: unknown): string[] {
  const paths = isDeepStrictEqual(a, b) ? [] : fieldsApart(a, b).map(([path]) => path);
  // Our own annotations only follow the fields that are at fault.
  return paths.filter((path) => !path.includes('.annotations.slipway/'));
}
