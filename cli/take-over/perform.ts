// Carries out a take-over. If it is cut short, the next run goes on from there.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chunks } from '../../base/collections';
import { inTempFolder, onTempFiles } from '../../base/files';
import { identityOf, type Manifest } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import type { Outcome } from '../../readers/manifests/programs';
import type { GitOpsDriver } from '../../synth/gitops/driver';
import { type Kubectl, stubOf } from '../kubectl';
import { handOver } from './fields';
import type { Plan } from './plan';

/** A controller may write an object between our read and our write. */
const TRIES = 4;
const AT_ONCE = 8;

export async function takeOver(
  kubectl: Kubectl,
  driver: GitOpsDriver,
  { owners, objects, declared }: Plan,
): Promise<void> {
  const must = async (args: readonly string[] | undefined): Promise<void> => {
    const outcome = args && (await kubectl.run(args));
    if (outcome && !outcome.ok) throw stopped(outcome.stderr);
  };
  for (const { stop } of owners) await must(stop);
  // Helm's annotations, which the next step removes, are all that leads to its records.
  for (const { stop, remove } of owners) if (!stop) await must(remove);
  // `kubectl replace` could take them all at once, but would record each whole live object as last applied.
  const patch = async (live: Manifest, file: string): Promise<Outcome> => {
    onTempFiles(() => writeFileSync(file, JSON.stringify(handOver(live, declared.get(identityOf(live))!, driver))));
    const flags = ['--type=merge', `--patch-file=${file}`, `--field-manager=${driver.fieldManager}`];
    return kubectl.run(['patch', ...flags, '--filename=-'], [stubOf(live)]);
  };
  await inTempFolder(async (folder) => {
    for (let left of chunks(objects, AT_ONCE)) {
      for (let tries = 1; left.length > 0; tries++) {
        const fresh = await kubectl.get(left, '--show-managed-fields');
        const outcomes = await Promise.all(fresh.map((live, index) => patch(live, join(folder, `${index}.json`))));
        left = fresh.filter((_, index) => !outcomes[index]!.ok);
        if (left.length > 0 && tries === TRIES) throw stopped(outcomes.find(({ ok }) => !ok)!.stderr);
      }
    }
  });
  for (const { stop, remove } of owners) if (stop) await must(remove);
}

function stopped(stderr: string): SlipwayError {
  return new SlipwayError(
    `the take-over stopped: ${stderr.split('\n')[0]}`,
    'mend that, and run it again; nothing was pruned',
  );
}
