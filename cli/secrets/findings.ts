// What `slipway check` finds about secrets, and synth cannot: it takes a clock, Git, or a second run of the program.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import type { Problem } from '../../base/problems';
import type { Reply } from '../../synth/program/protocol';
import { driverOf } from '../../synth/secrets/drivers';
import { INVENTORY, type Inventory } from '../../synth/secrets/inventory';
import { isLocalRepo } from '../../synth/secrets/local';
import { OBJECTS } from '../../synth/secrets/objects';
import { publishedValues } from '../app';
import { derivedReferences } from './derived';
import { expiryProblems } from './expiry';

export const SECRET_TOPICS = [INVENTORY.name, OBJECTS.name];

/** `replies` come from a run that was asked for `SECRET_TOPICS`. */
export function secretProblems(replies: readonly Reply[], clusters?: readonly string[]): Problem[] {
  const perPlatform = replies.flatMap((reply) => {
    const inventories = publishedValues(reply, INVENTORY);
    const specs = inventories.flatMap(({ values }) => values).filter(({ days }) => days !== undefined);
    return [
      ...(specs.length > 0 ? expiryProblems(reply.settings.projectDir, reply.clusters, specs) : []),
      ...inventories.flatMap((inventory) => pushedInClear(reply, inventory) ?? []),
    ];
  });
  return [...perPlatform, ...derivedReferences(replies, clusters)];
}

/** Synth judges the Platform's `repo`. The checkout may have a remote all the same. */
function pushedInClear({ settings, outdir }: Reply, { cluster, backend, recipes }: Inventory): Problem | undefined {
  if (!driverOf(backend).sealing?.inClear || recipes.length === 0 || !isLocalRepo(settings.repo ?? ''))
    return undefined;
  const git = (...args: string[]): { status: number | null; stdout?: string } =>
    spawnSync('git', args, { cwd: settings.projectDir, encoding: 'utf8' });
  const remotes = [...(git('remote', '-v').stdout ?? '').matchAll(/^(\S+)\t(.*) \(push\)$/gm)];
  const remote = remotes.find(([, , url]) => !isLocalRepo(url!))?.[1];
  // Exit code 1: the path lies in this repository, and is not ignored.
  if (!remote || git('check-ignore', '-q', join(outdir, cluster, 'unit', 'secret-name.yaml')).status !== 1)
    return undefined;
  return {
    severity: 'error',
    rule: 'plain-remote',
    path: cluster,
    cause: `its Secrets are written in the clear, and a push to the remote '${remote}' would take them off this machine`,
    fix: "choose a secrets back end that encrypts, or have Git ignore the cluster's secret-*.yaml files",
  };
}
