import { spawnSync } from 'node:child_process';

export const COMMIT = /^[0-9a-f]{40,64}$/;

/** Says whether the GitOps tool's word about a commit is out of date. */
export type IsBehind = (revision: string) => boolean;

/** A commit is behind if it comes before this checkout's, and had other files in the cluster's folder. */
export function behindCheckout(clusterFolder: string): IsBehind {
  const git = (...args: string[]): number | null =>
    spawnSync('git', args, { cwd: clusterFolder, stdio: 'ignore' }).status;
  const known = new Map<string, boolean>();
  return (revision) => {
    if (!known.has(revision)) {
      const earlier = COMMIT.test(revision) && git('merge-base', '--is-ancestor', revision, 'HEAD') === 0;
      known.set(revision, earlier && git('diff', '--quiet', revision, 'HEAD', '--', '.') === 1);
    }
    return known.get(revision) === true;
  };
}
