// The questions to Git that several commands share.
import { askGit } from '../base/git';

export function commitOf(cwd: string, ref: string): string | undefined {
  return askGit(cwd, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
}

/** The paths, from `cwd`, that `git diff` lists for these arguments. Undefined if Git cannot tell. */
export function changedFiles(cwd: string, ...args: readonly string[]): string[] | undefined {
  const listing = askGit(cwd, 'diff', '--name-only', '--no-renames', '--relative', '-z', ...args);
  return listing?.split('\0').filter(Boolean);
}

/** The contents in what `git cat-file --batch` prints. Undefined for an object that is missing. */
export function blobsIn(output: Buffer): (Buffer | undefined)[] {
  const blobs = [];
  for (let offset = 0; offset < output.length;) {
    const start = output.indexOf('\n', offset) + 1;
    const size = Number(output.toString('latin1', offset, start).split(' ')[2]);
    const blob = Number.isInteger(size) ? output.subarray(start, start + size) : undefined;
    blobs.push(blob);
    offset = blob ? start + size + 1 : start || Infinity;
  }
  return blobs;
}
