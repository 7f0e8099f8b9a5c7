// Stored secrets between branches. Of two versions of a file the newer always stays, so no rotation is undone.
import { chunks } from '../../base/collections';
import { SlipwayError } from '../../base/problems';
import { STORE_FOLDER } from '../../synth/secrets/store';
import { Keyring } from '../secrets/keys';
import { Program } from '../secrets/program';
import { syncStore } from '../secrets/sync';
import type { Draft } from './draft';
import { blobOf, type Entries, type Repository } from './repository';

/** Those of `offered`, files of the commit `theirs`, that the commit `ours` lacks, or has in an older version. */
export function newerOf(repository: Repository, offered: Entries, theirs: string, ours: string): Entries {
  const paths = [...offered.keys()];
  const own = new Map(chunks(paths, 200).flatMap((some) => [...repository.files(ours, ...some)]));
  const log = (commit: string, path: string, ...options: string[]): string =>
    repository.git(['--literal-pathspecs', 'log', '-1', '--format=%ct', ...options, commit, '--', path]);
  const hasSeen = (commit: string, path: string, entry: string): boolean =>
    log(commit, path, '--full-history', `--find-object=${blobOf(entry)}`) !== '';
  const isNewer = ([path, entry]: [string, string | undefined]): boolean => {
    const old = own.get(path);
    if (!entry || old === entry) return false;
    const seenByUs = hasSeen(ours, path, entry);
    if (!old) return !seenByUs;
    if (seenByUs !== hasSeen(theirs, path, old)) return !seenByUs;
    return Number(log(theirs, path)) >= Number(log(ours, path));
  };
  return new Map([...offered].filter(isNewer));
}

/** Gives a draft of an older commit the store as it is at `tip`, and the last version of what was deleted since. */
export function keepPresentSecrets({ layout, tree, base }: Draft, tip: string): void {
  const { source } = layout;
  const present = [...source.changed(base, tip, layout.path(STORE_FOLDER))].map(([path, entry]) => {
    if (entry) return [path, entry] as const;
    const [removal] = source.log('-1', tip, '--', `:(literal)${path}`);
    return [path, source.files(removal?.parents[0], path).get(path)] as const;
  });
  tree.put(new Map(present));
}

/**
 * Each of two branches may hold half of what a Secret is made from. This seals it again, which takes a key. False
 * if a value would have to be made up or encrypted for someone else; synth's own error then stands.
 */
export async function resealOnly(draft: Draft, clusters: readonly string[] | undefined): Promise<boolean> {
  const texts = ({ store, specs }: Program): string => [...specs.keys()].map((name) => store.value(name)?.text).join();
  const program = draft.inside(() => Program.run('read'));
  const before = texts(program);
  try {
    await syncStore(program, await Keyring.load(), { clusters });
  } catch (error) {
    if (error instanceof SlipwayError) return false;
    throw error;
  }
  return before === texts(new Program(draft.projectDir, program.inventories));
}
