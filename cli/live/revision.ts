// The commit that a cluster should be at, and how the commit that its GitOps tool names stands to it.
import { ensure } from '../../base/collections';
import { askGit } from '../../base/git';
import { changedFiles, commitOf } from '../git';

export const COMMIT = /^[0-9a-f]{40,64}$/;

/** The commit that was last pushed to a branch, as far as the checkout knows. Without a remote, the branch's own. */
export function pushedCommit(cwd: string, branch: string | undefined, url: string | undefined): string | undefined {
  // A repository on this disk may be the checkout itself.
  const onDisk = url?.startsWith('file:') && branch ? tipOf(cwd, url, branch) : undefined;
  const tracking = branch ? [`${branch}@{upstream}`, `refs/remotes/origin/${branch}`] : [];
  for (const ref of [...(onDisk ? [onDisk] : []), ...tracking, 'HEAD']) {
    const commit = commitOf(cwd, ref);
    if (commit) return commit;
  }
  return undefined;
}

/** Asks the repository itself. */
export function tipOf(cwd: string, url: string, branch: string): string | undefined {
  return askGit(cwd, 'ls-remote', '--', url, `refs/heads/${branch}`)?.split('\t')[0] || undefined;
}

interface Standing {
  /** It came after the wanted commit. */
  readonly ahead?: boolean;
  /** The paths in the cluster's folder that differ; undefined if that is not known. */
  readonly differing?: readonly string[];
}

type Matters = (path: string) => boolean;

export class History {
  private readonly standings = new Map<string, Standing>();

  constructor(
    private readonly outdir: string,
    private readonly cluster: string,
    readonly commit: string | undefined,
    /** The newest commit of the repository that the cluster follows. */
    private readonly tip: () => string | undefined,
  ) {}

  /** Whether a revision is an earlier one, in which some of the files that matter were different. */
  isBehind(revision: string | undefined, matters: Matters = () => true): boolean {
    const { ahead, differing } = this.standingOf(revision);
    return !ahead && (differing?.some(matters) ?? true);
  }

  /** The same for a later one. */
  isAhead(revision: string | undefined, matters: Matters = () => true): boolean {
    const { ahead = false, differing } = this.standingOf(revision);
    return ahead && (differing?.some(matters) ?? true);
  }

  private standingOf(revision: string | undefined): Standing {
    const { commit } = this;
    if (!commit || !revision || !COMMIT.test(revision) || revision === commit) return { differing: [] };
    return ensure(this.standings, revision, () => this.compare(revision, commit));
  }

  private compare(revision: string, commit: string): Standing {
    const git = (...args: string[]): string | undefined => askGit(this.outdir, ...args);
    const changed = changedFiles(this.outdir, revision, commit, '--', `:(literal)${this.cluster}`);
    if (changed !== undefined) {
      const differing = changed.flatMap((path) => path.slice(this.cluster.length + 1) || []);
      return { ahead: git('merge-base', '--is-ancestor', commit, revision) !== undefined, differing };
    }
    // The checkout lacks the commit: it is newer, or was replaced by a forced push, or lies outside a shallow clone.
    const tip = this.tip();
    return { ahead: tip === undefined ? git('rev-parse', '--is-shallow-repository') === 'false' : tip === revision };
  }
}
