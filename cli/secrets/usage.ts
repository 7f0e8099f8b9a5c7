// Which values were in use at the last sync. That tells a lost or renamed value from a new one.
// Each has a file of its own, so that two branches never touch the same one.
import { basename } from 'node:path';
import { closest } from '../../synth/names';
import { SlipwayError } from '../../synth/problems';
import { formPath } from '../../synth/secrets/forms';
import { clusterOfValue, type Store, STORE_FOLDER, STORE_FORMAT, valuePath } from '../../synth/secrets/store';
import type { Edits } from './edits';
import type { Program, Wanted } from './program';

export const USAGE_FOLDER = 'in-use';

export function usagePath(name: string): string {
  return `${STORE_FOLDER}/${clusterOfValue(name)}/${USAGE_FOLDER}/${basename(name)}.txt`;
}

export function recordUse(edits: Edits, name: string): void {
  edits.write(usagePath(name), `format: ${STORE_FORMAT}\nin use: ${name}\n`);
}

export function namesInUse(store: Store): string[] {
  return store.list(STORE_FOLDER, 'folders').flatMap((cluster) =>
    store
      .list(`${STORE_FOLDER}/${cluster}/${USAGE_FOLDER}`)
      .filter((file) => file.endsWith('.txt'))
      .map((file) => `${cluster}/${basename(file, '.txt')}`),
  );
}

/** Throws if making up these values could lock someone out. */
export function refuseLostOrRenamed(program: Program, absent: readonly string[]): void {
  const { store, specs } = program;
  const wasSealed = ({ inventory, recipe }: Wanted): boolean =>
    store.has(formPath(inventory.cluster, inventory.backend, recipe));
  const lost = absent.find((name) => store.has(usagePath(name)) || program.usersOf(name).some(wasSealed));
  if (lost) {
    throw new SlipwayError(
      `${lost} is in use, but its file is gone`,
      `restore it from Git; or, to make up a new value, run 'slipway secrets sync --new ${lost}'`,
      valuePath(lost),
    );
  }
  const orphans =
    absent.length > 0 ? namesInUse(store).filter((name) => !specs.has(name) && store.has(valuePath(name))) : [];
  if (orphans.length === 0) return;
  const moves = orphans.flatMap((orphan) => {
    const sameId = absent.find((name) => basename(name) === basename(orphan));
    const guess =
      sameId ?? closest(orphan, absent) ?? (absent.length === 1 || orphans.length === 1 ? absent[0] : 'NEW');
    return `'slipway secrets mv ${orphan} ${guess}'`;
  });
  throw new SlipwayError(
    `${orphans.join(', ')} left the program just as ${absent.join(', ')} came in, which looks like a rename`,
    `keep the value with ${moves.join(' and ')}; or, if it is no rename, run 'slipway secrets sync ${absent.map((name) => `--new ${name}`).join(' ')}'`,
  );
}
