// Changes to single values: set, rotate and move, and the turn of a ring of logins.
import { SlipwayError } from '../../base/problems';
import type { ValueSpec } from '../../synth/secrets/declarations';
import { type Ring, turnPath, turnText } from '../../synth/secrets/rings';
import {
  GROUP_SUFFIX,
  isValueName,
  sameRecipients,
  Store,
  type StoredValue,
  valuePath,
  WHOLE,
} from '../../synth/secrets/store';
import { Edits } from './edits';
import { refuseUnfitForVariables } from './encoding';
import type { Keyring } from './keys';
import { Program, unknownName } from './program';
import { type Report, Update } from './update';
import { recordUse, usagePath } from './usage';
import { Blocked } from './vault';

/** Throws unless `set` may store a value under the name. */
export function requireSettable(program: Program, name: string, force = false): void {
  const { origin, setOnce } = program.requireSpec(name);
  if (origin === 'chart') {
    throw new SlipwayError(
      `${name} holds what a chart generated`,
      "pass a Credential in the chart's values, and set that",
    );
  }
  if (program.store.value(name) && setOnce && !force) throw setOnceError(name);
}

/** The value is stored even if its Secrets must wait for another value, or for someone with a key. */
export async function setValue(program: Program, keyring: Keyring, name: string, bytes: Buffer): Promise<Report> {
  refuseUnfitForVariables(program, name, bytes);
  const start = async (): Promise<Update> => {
    const update = new Update(program, keyring, "'slipway secrets sync'");
    const stored = program.store.value(name);
    const same = stored && keyring.opens(stored.recipients) && (await update.vault.read({ value: name })).equals(bytes);
    if (same) update.lines.push(`${name} has this value already`);
    else await update.replace(name, new Map([[WHOLE, bytes]]), 'set');
    return update;
  };
  const update = await start();
  try {
    await update.sealUsersOf([name]);
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    const alone = await start();
    alone.notes.push(`Its Secrets are not sealed yet: ${error.message}`);
    return alone.commit();
  }
  return update.commit();
}

export async function rotateValues(program: Program, keyring: Keyring, specs: readonly ValueSpec[]): Promise<Report> {
  for (const { name, origin, setOnce } of specs) {
    if (setOnce) throw setOnceError(name);
    if (origin === 'given') {
      throw new SlipwayError(`${name} is given, not generated`, `pass its new value to 'slipway secrets set ${name}'`);
    }
  }
  const update = new Update(program, keyring, 'this command');
  for (const spec of specs) await update.generate(spec, 'rotated');
  await update.sealUsersOf(specs.map(({ name }) => name));
  return update.commit();
}

function setOnceError(name: string): SlipwayError {
  return new SlipwayError(
    `${name} is set-once: what uses it keeps the first value, so a new one would lock its clients out`,
    `change it there first, then pass the same value to 'slipway secrets set ${name} --force'`,
  );
}

/** Renames a stored value. It needs no key, and keeps the revision, so nothing restarts. */
export async function moveValue(program: Program, keyring: Keyring, from: string, to: string): Promise<Report> {
  if (from !== to && program.specs.has(from) && program.specs.has(to)) {
    throw new SlipwayError(`the program still declares ${from}, which would lose its value`, 'remove it there first');
  }
  const { recipients } = moveFile(new Store(program.store.projectDir), from, to);
  const lines = [`moved ${from} to ${to}`];
  if (!program.specs.has(to))
    return { lines, notes: ["Rename it in the program too, then run 'slipway secrets sync'."] };
  const unfinished = { lines, notes: ["Run 'slipway secrets sync' next."] };
  if (!sameRecipients(recipients, program.inventoryOf(to)?.recipients ?? [])) return unfinished;
  const update = new Update(program, keyring, "'slipway secrets sync'");
  update.lines.push(...lines);
  try {
    await update.sealUsersOf([to]);
  } catch (error) {
    // Another rename may be under way. Sync says what is left.
    if (error instanceof SlipwayError) return unfinished;
    throw error;
  }
  return update.commit();
}

function moveFile(store: Store, from: string, to: string): StoredValue {
  const stored = isValueName(from) ? store.value(from) : undefined;
  if (!stored) throw unknownName(`the store has no value ${from}`, from, store.valueNames());
  if (!isValueName(to) || to.endsWith(GROUP_SUFFIX) !== from.endsWith(GROUP_SUFFIX)) {
    throw new SlipwayError(
      `${to} is no name for this value`,
      `use <cluster>/<id>${from.endsWith(GROUP_SUFFIX) ? GROUP_SUFFIX : ''}`,
    );
  }
  // An equal file is what an interrupted move leaves.
  if (from === to || (store.has(valuePath(to)) && store.read(valuePath(to)) !== stored.text)) {
    throw new SlipwayError(
      `${to} has a value already`,
      'if nothing needs that one, delete the file first',
      valuePath(to),
    );
  }
  const edits = new Edits(store);
  edits.write(valuePath(to), stored.text);
  recordUse(edits, to);
  edits.remove(usagePath(from));
  edits.remove(valuePath(from));
  edits.apply();
  return stored;
}

/** The ring that has this name, or a value of this name. */
export function ringOf(program: Program, name: string): Ring | undefined {
  return program.inventories
    .flatMap(({ rings = [] }) => rings)
    .find((ring) => [ring.name, ...ring.values].includes(name));
}

/** Renews the login before the current one, and gives clients the one after it, which the server already takes. */
export async function turnRing(program: Program, keyring: Keyring, { name, values, turn }: Ring): Promise<Report> {
  const [current, next, previous] = [0, 1, 2].map((step) => values[(turn + step) % values.length]!);
  const renewal = await rotateValues(program, keyring, [program.requireSpec(previous!)]);
  const edits = new Edits(program.store);
  edits.write(turnPath(name), turnText(turn + 1));
  edits.apply();
  const update = new Update(Program.run(), keyring, "'slipway secrets sync'");
  await update.sealUsersOf([next!]);
  const { lines, notes } = await update.commit();
  const overlap = `Pods now pull with ${next}, and ${current} still works. To revoke it, rotate again once this is applied in every cluster.`;
  return { lines: [...renewal.lines, ...lines], notes: [...renewal.notes, ...notes, overlap] };
}
