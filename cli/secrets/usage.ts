// Which values were in use at the last sync. That tells a lost or renamed value from a new one.
// Each has a file of its own, so that two branches never touch the same one.
import { basename } from 'node:path';
import { SlipwayError } from '../../base/problems';
import { firstFew } from '../../base/text';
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

const MOST_NAMES = 10;

/** Throws if generating these values could lock someone out. */
export function refuseLostOrRenamed(program: Program, absent: readonly string[]): void {
  const { store, specs } = program;
  const wasSealed = ({ recipe: { formPath } }: Wanted): boolean => formPath !== undefined && store.has(formPath);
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
  const [gone, come] = [orphans.slice(0, MOST_NAMES), absent.slice(0, MOST_NAMES)];
  const moves = likeliestMoves(gone, absent).map(({ from, to }) => `'slipway secrets mv ${from} ${to}'`);
  const isCut = Math.max(orphans.length, absent.length) > MOST_NAMES;
  const anew = `'slipway secrets sync ${come.map((name) => `--new ${name}`).join(' ')}'`;
  throw new SlipwayError(
    `${firstFew(orphans, MOST_NAMES)} left the program just as ${firstFew(absent, MOST_NAMES)} came in, which looks like a rename`,
    `keep the value with ${moves.join(' and ')}; or, if it is no rename, run ${anew}${isCut ? ". So for the others too, which 'slipway secrets list' shows" : ''}`,
  );
}

/** Pairs the names that share the most words, each name once. The words of the id count for more than the cluster. */
function likeliestMoves(orphans: readonly string[], absent: readonly string[]): { from: string; to: string }[] {
  const likeness = (from: string, to: string): number => {
    const words = [from, to].flatMap((name) => [...new Set(basename(name).split(/[-.]/))]);
    const all = new Set(words).size;
    return (words.length - all) / all + (clusterOfValue(from) === clusterOfValue(to) ? 0.01 : 0);
  };
  const free = new Set([...orphans, ...absent]);
  return orphans
    .flatMap((from) => absent.map((to) => ({ from, to, score: likeness(from, to) })))
    .sort((a, b) => b.score - a.score)
    .filter(({ from, to }) => free.has(from) && free.has(to) && free.delete(from) && free.delete(to));
}
