// The parts of the bootstrap that the tools share.
import { inlineCode, shellLine } from '../../base/text';
import type { ClusterModel } from '../model';
import { branchOf } from './branch';
import type { Step } from './driver';
import { BOOTSTRAP_UNIT, repoPathOf } from './plan';

export const REPO_ACCESS = 'Let it read a private repository';
export const WITH_KEY = 'Put the private half of a read-only deploy key in the file `deploy-key`, outside Git.';
export const WITH_TOKEN =
  'Put a read-only access token in the file `git-token`, outside Git and with no line break at its end. If the token needs a certain user name, put that in place of `username=git`.';
export const REPO_SECRET = 'slipway-git';

/** An object of the bootstrap, and the fields that say whose it is. */
export interface Claim {
  readonly resource: string;
  readonly name: string;
  readonly namespace: string;
  /** Values by JSONPath. */
  readonly fields: Readonly<Record<string, string>>;
}

export function jsonPathQuery(target: readonly string[], template: string): string {
  return shellLine(['kubectl', 'get', ...target, '-o', `jsonpath=${template}`]);
}

export function patchCommand(target: readonly string[], file: string): string {
  return shellLine(['kubectl', 'patch', ...target, '--type', 'merge', '--patch-file', file]);
}

export function linesOf({ commands = [] }: Step): string[] {
  return commands.map((command) => (typeof command === 'string' ? command : shellLine(command)));
}

/** Applying over another Platform's root or source would point it here, and it would then prune all that it had. */
export function connect(cluster: ClusterModel, claims: readonly Claim[]): Step {
  const guards = claims.map(({ resource, name, namespace, fields }) => {
    const paths = Object.keys(fields).map((path) => `{${path}}`);
    const read = jsonPathQuery([resource, name, '-n', namespace, '--ignore-not-found'], paths.join(' '));
    return `! ${read} | ${shellLine(['grep', '-vxF', '--', Object.values(fields).join(' ')])}`;
  });
  const apply = shellLine(['kubectl', 'apply', '-k', repoPathOf(cluster, BOOTSTRAP_UNIT)]);
  return {
    title: 'Connect the cluster to Git',
    text: [
      `Commit and push the output to ${inlineCode(branchOf(cluster))} first. Run this again whenever a manifest in this folder changes.`,
      'If it prints a repository, a branch or a path and stops, the cluster follows that one under the same name. For a second Platform, set `gitopsOptions.tenant`. If this one has moved, run the `kubectl apply` alone.',
    ].join('\n\n'),
    commands: [[...guards, apply].join(' && ')],
  };
}
