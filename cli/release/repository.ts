// Git's plumbing. It reads and makes commits, and leaves the user's checkout, index and HEAD alone.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { SlipwayError } from '../../base/problems';
import { blobsIn, commitOf } from '../git';

/** `<mode> <blob>` by path from the repository's root. Undefined stands for a file that is not there. */
export type Entries = ReadonlyMap<string, string | undefined>;

export interface Commit {
  readonly id: string;
  readonly parents: readonly string[];
  readonly date: string;
  readonly subject: string;
  /** The values of a trailer. */
  readonly trailer: (key: string) => string[];
}

interface Options {
  readonly input?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
}

interface Result {
  readonly ok: boolean;
  readonly stdout: Buffer;
  readonly stderr: string;
}

export class Repository {
  private readonly tips = new Map<string, string | undefined>();

  constructor(
    readonly root: string,
    /** A name or a URL. Without one, the local branches are the real ones. */
    private readonly remote: string | undefined,
  ) {}

  attempt(args: readonly string[], { input, env, cwd = this.root }: Options = {}): Result {
    const words = ['-c', 'core.autocrlf=false', '-c', 'log.showSignature=false', ...args];
    const result = spawnSync('git', words, { cwd, input, env: { ...process.env, ...env }, maxBuffer: Infinity });
    if (result.error) throw new SlipwayError(`git cannot be run: ${result.error.message}`, 'install Git');
    return { ok: result.status === 0, stdout: result.stdout, stderr: result.stderr.toString() };
  }

  git(args: readonly string[], options?: Options): string {
    const { ok, stdout, stderr } = this.attempt(args, options);
    if (ok) return stdout.toString().replace(/\n$/, '');
    throw refusal(`git ${args[0]} failed`, stderr, 'check the repository, its URL and your login');
  }

  ask(...args: string[]): string | undefined {
    const { ok, stdout } = this.attempt(args);
    return ok ? stdout.toString().trim() : undefined;
  }

  /** The branch's newest commit, fetched. It stays the same until `forget`. */
  tip(branch: string): string | undefined {
    if (this.tips.has(branch)) return this.tips.get(branch);
    const tip = this.branches().get(branch);
    const isShallow = this.ask('rev-parse', '--is-shallow-repository') === 'true';
    if (tip && this.remote && (isShallow || !this.resolve(tip))) {
      // No ref is written, so two commands in one checkout do not meet.
      const options = ['-q', '--no-tags', '--no-write-fetch-head', '--refmap=', ...(isShallow ? ['--unshallow'] : [])];
      this.git(['fetch', ...options, '--', this.remote, `refs/heads/${branch}`]);
    }
    this.tips.set(branch, tip);
    return tip;
  }

  branches(): Map<string, string> {
    const lines = this.git(['ls-remote', '--heads', '--', this.remote ?? '.']).matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm);
    return new Map([...lines].map(([, id, name]) => [name!, id!]));
  }

  forget(): void {
    this.tips.clear();
  }

  resolve(ref: string): string | undefined {
    return commitOf(this.root, ref);
  }

  isAncestor(earlier: string, later: string): boolean {
    return this.attempt(['merge-base', '--is-ancestor', earlier, later]).ok;
  }

  /** Along first parents, newest first. */
  log(...args: string[]): Commit[] {
    const format = '--format=%H%x01%P%x01%cI%x01%s%x01%(trailers:only,unfold)';
    const records = this.git(['log', '-z', '--first-parent', format, ...args]).split('\0');
    return records.filter(Boolean).map((record) => {
      const [id = '', parents = '', date = '', subject = '', trailers = ''] = record.split('\x01');
      const trailer = (key: string): string[] =>
        trailers.split('\n').flatMap((line) => (line.startsWith(`${key}: `) ? line.slice(key.length + 2) : []));
      return { id, parents: parents.split(' ').filter(Boolean), date, subject, trailer };
    });
  }

  /** The files at or below the paths; all of them if none is given. */
  files(commit: string | undefined, ...paths: string[]): Map<string, string> {
    const listing = commit ? this.git(['--literal-pathspecs', 'ls-tree', '-r', '-z', commit, '--', ...paths]) : '';
    const lines = [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g)];
    return new Map(lines.map(([, mode, blob, path]) => [path!, `${mode} ${blob}`]));
  }

  /** The entries of `after` that differ from those of `before`. */
  changed(before: string | undefined, after: string, ...paths: string[]): Entries {
    const [old, now] = [this.files(before, ...paths), this.files(after, ...paths)];
    const all = [...new Set([...old.keys(), ...now.keys()])];
    return new Map(all.filter((path) => old.get(path) !== now.get(path)).map((path) => [path, now.get(path)]));
  }

  read(entries: readonly string[]): Buffer[] {
    const input = entries.map((each) => `${blobOf(each)}\n`).join('');
    const blobs = blobsIn(this.attempt(['cat-file', '--batch'], { input }).stdout);
    return entries.map((_, index) => blobs[index] ?? Buffer.alloc(0));
  }

  commit(tree: string, parents: readonly string[], message: string): string {
    const [name, email] = ['slipway', 'slipway@localhost'];
    const env =
      this.ask('var', 'GIT_COMMITTER_IDENT') && this.ask('var', 'GIT_AUTHOR_IDENT')
        ? {}
        : { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
    return this.git(['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])], { input: message, env });
  }

  /** Moves all the branches, or none. False if one of them has moved since `tip` read it. */
  push(commits: ReadonlyMap<string, string>): boolean {
    const { ok, stderr } = this.remote ? this.pushTo(this.remote, commits) : this.moveLocal(commits);
    if (ok) return true;
    // Another push may hold the lock, and not have moved its branch yet.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
    if ([...commits.keys()].some((branch) => this.branches().get(branch) !== this.tip(branch))) return false;
    const names = [...commits.keys()].join(' and ');
    throw refusal(`the branch ${names} cannot be moved`, stderr, `check that you, or CI, may push to ${names}`);
  }

  private pushTo(remote: string, commits: ReadonlyMap<string, string>): Result {
    const refs = [...commits].map(([branch, id]) => `${id}:refs/heads/${branch}`);
    return this.attempt(['push', '-q', ...(refs.length > 1 ? ['--atomic'] : []), '--', remote, ...refs]);
  }

  private moveLocal(commits: ReadonlyMap<string, string>): Result {
    const current = this.ask('symbolic-ref', '--short', '-q', 'HEAD');
    const own = commits.get(current ?? '');
    const merged = own && this.attempt(['merge', '-q', '--ff-only', own]);
    if (merged && !merged.ok) return merged;
    const input = [...commits]
      .filter(([branch]) => branch !== current)
      .map(([branch, id]) => `update refs/heads/${branch} ${id} ${this.tip(branch) ?? '0'.repeat(id.length)}\n`);
    return this.attempt(['update-ref', '--stdin'], { input: input.join('') });
  }
}

/** The files of a commit in a folder of their own, from which another commit can be made. */
export class Tree {
  readonly dir: string;
  private readonly options: Options;

  constructor(
    private readonly repository: Repository,
    scratch: string,
    commit: string | undefined,
  ) {
    const folder = mkdtempSync(join(scratch, 'tree-'));
    this.dir = join(folder, 'files');
    mkdirSync(this.dir);
    const GIT_DIR = repository.git(['rev-parse', '--absolute-git-dir']);
    this.options = { cwd: this.dir, env: { GIT_DIR, GIT_WORK_TREE: this.dir, GIT_INDEX_FILE: join(folder, 'index') } };
    if (commit) this.git(['read-tree', '--reset', '-u', '--no-sparse-checkout', commit]);
  }

  private git(args: readonly string[], input?: string): string {
    return this.repository.git(['--literal-pathspecs', ...args], { ...this.options, input });
  }

  put(entries: Entries): void {
    const absent = `0 ${'0'.repeat(this.write().length)}`;
    this.git(
      ['update-index', '-z', '--index-info'],
      [...entries].map(([path, entry]) => `${entry ?? absent}\t${path}\0`).join(''),
    );
    for (const path of entries.keys()) rmSync(join(this.dir, path), { force: true, recursive: true });
    const present = [...entries].flatMap(([path, entry]) => (entry ? `${path}\0` : []));
    this.git(['checkout-index', '-f', '-u', '-z', '--stdin'], present.join(''));
  }

  /** Makes the paths what they are at a commit. */
  take(commit: string | undefined, ...paths: string[]): void {
    const gone = [...this.repository.files(this.write(), ...paths).keys()].map((path) => [path, undefined] as const);
    this.put(new Map([...gone, ...this.repository.files(commit, ...paths)]));
  }

  /** The id of the tree, with what has changed on disk below the paths. */
  write(...paths: string[]): string {
    const listed = paths.length > 0 && this.git(['ls-files', '-z', '-mdo', '--exclude-standard', '--', ...paths]);
    if (listed) this.git(['update-index', '--add', '--remove', '-z', '--stdin'], listed);
    return this.git(['write-tree']);
  }
}

export function blobOf(entry: string): string {
  return entry.slice(entry.indexOf(' ') + 1);
}

function refusal(cause: string, stderr: string, fix: string): SlipwayError {
  // A URL may carry a token.
  const said = stderr
    .replace(/\/\/[^/\s]*@/g, '//***@')
    .trim()
    .split('\n')
    .slice(0, 6);
  return new SlipwayError([`${cause}:`, ...said].join('\n    '), fix);
}
