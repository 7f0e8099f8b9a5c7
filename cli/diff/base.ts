// The output to compare with: a folder at a Git ref, or a folder as it is on disk.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { groupBy } from '../../base/collections';
import { isFolder, slashed } from '../../base/files';
import { askGit } from '../../base/git';
import { SlipwayError } from '../../base/problems';
import { decodeText, readText } from '../../base/yaml/read';
import { RECORD_FILE } from '../../synth/output/record';
import type { Flag } from '../command';
import { blobsIn, commitOf } from '../git';

/** Text by path inside the output folder. */
export type Files = ReadonlyMap<string, string>;

export interface Base {
  readonly files: Files;
  /** The commit whose files these are. */
  readonly commit?: string;
}

/** Reads the given paths, in their order. */
type Reader = (paths: readonly string[]) => string[];

export const BASE_FLAG: Flag = {
  description: "Compare with another checkout's output folder: as it is, or at REF",
  value: 'DIR',
};

/** What `--base` and REF name. */
export function readBase(outdir: string, folder: string | undefined, ref: string | undefined): Base {
  return folder !== undefined && ref === undefined ? baseOnDisk(folder) : baseInGit(folder ?? outdir, ref ?? 'HEAD');
}

export function baseOnDisk(folder: string): Base {
  requireFolder(folder);
  const paths = readdirSync(folder)
    .filter((name) => !name.startsWith('.') && name !== 'node_modules' && isFolder(join(folder, name)))
    .flatMap((name) =>
      readdirSync(join(folder, name), { recursive: true, encoding: 'utf8' }).map((path) => join(name, path)),
    )
    .map(slashed);
  return { files: ownFiles(paths, (wanted) => wanted.map((path) => readText(join(folder, path)))) };
}

export function requireFolder(folder: string): void {
  if (isFolder(folder)) return;
  throw new SlipwayError('there is no such folder', "give --base the other checkout's output folder", folder);
}

/** The folder need not exist, on disk or at the ref. */
export function baseInGit(folder: string, ref: string): Base {
  let cwd = resolve(folder);
  while (!existsSync(cwd)) cwd = dirname(cwd);
  const prefix = cwd === resolve(folder) ? '' : `${slashed(relative(cwd, folder))}/`;
  const commit = requireCommit(cwd, ref);
  if (!commit) return { files: new Map() };
  const blobs = new Map<string, string>();
  const listing = git(cwd, ['ls-tree', '-r', '-z', commit, '--', prefix || '.']).toString();
  for (const line of listing.split('\0')) {
    const [, id, path] = /^100\d+ blob (\w+)\t(.+)$/s.exec(line) ?? [];
    if (id && path) blobs.set(path.slice(prefix.length), id);
  }
  const read: Reader = (paths) => {
    const output = git(cwd, ['cat-file', '--batch'], paths.map((path) => `${blobs.get(path)}\n`).join(''));
    return blobsIn(output).map((content, index) => {
      if (content) return decodeText(content, `${ref}:${paths[index]}`);
      throw new SlipwayError('Git lacks this file', 'fetch the commit again', `${ref}:${paths[index]}`);
    });
  };
  return { files: ownFiles([...blobs.keys()], read), commit };
}

/** Undefined on a branch that has no commit yet. */
function requireCommit(cwd: string, ref: string): string | undefined {
  git(cwd, ['rev-parse', '--git-dir']);
  const found = commitOf(cwd, ref);
  if (found && /^\w+$/.test(found)) return found;
  if (ref === 'HEAD' && askGit(cwd, 'symbolic-ref', '--quiet', 'HEAD') !== undefined) return undefined;
  throw new SlipwayError(
    `Git knows no commit ${JSON.stringify(ref)}`,
    "correct the ref, or fetch it: a checkout in CI often has only one commit, and needs 'git fetch origin main'",
  );
}

function git(cwd: string, args: readonly string[], input?: string): Buffer {
  const options = { cwd, input, maxBuffer: Infinity };
  const { error, status, stdout, stderr } = spawnSync('git', ['--literal-pathspecs', ...args], options);
  if (error) throw new SlipwayError(`git cannot be run: ${error.message}`, 'install Git, or name a folder with --base');
  if (status === 0) return stdout;
  throw new SlipwayError(
    `Git says: ${stderr.toString().split('\n')[0]}`,
    "run this in a Git repository ('git init' makes one), or name a folder to compare with by --base",
    cwd,
  );
}

/** The files that synth wrote. It leaves all others alone, so they are no part of a diff. */
function ownFiles(paths: readonly string[], read: Reader): Files {
  const own = [...groupBy(paths, (path) => path.split('/')[0]!)].flatMap(([cluster, inside]) => {
    const present = new Set(inside.map((path) => path.slice(cluster.length + 1)));
    let listed: string[] = [];
    if (present.has(RECORD_FILE)) listed = read([`${cluster}/${RECORD_FILE}`])[0]!.split(/\s+/);
    // A copy may have lost the record, whose name starts with a dot. Hazards must still be seen then.
    else if (present.has('_bootstrap/README.md'))
      listed = [...present].filter((path) => /^[^/]+\/[^/]+\.(yaml|md|json)$/.test(path));
    return listed.filter((path) => present.has(path)).map((path) => `${cluster}/${path}`);
  });
  const texts = read(own);
  return new Map(own.map((path, index) => [path, texts[index]!.replaceAll('\r\n', '\n')]));
}
