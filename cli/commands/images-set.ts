import { askGit } from '../../base/git';
import { formatImage, type ImageReference } from '../../base/image-reference';
import { SlipwayError } from '../../base/problems';
import { type Call, type Command, repeatable, UsageError } from '../command';
import { formatOf, printJson } from '../format';
import { readImage } from '../images/match';
import { changeLine, isInTarget, Releases, type Slot, type Target } from '../images/releasing';
import { surveyImages } from '../images/survey';
import { deliver, DRY_RUN_FLAGS, type Plan, type Refusal } from '../release/deliver';
import { Draft } from '../release/draft';
import { Gate, GATE_FLAGS } from '../release/gate';
import type { Layout } from '../release/layout';
import { copyReleases } from '../release/promotion';
import { print, printError } from '../terminal';

export const set: Command = {
  summary: "Release an image: record an app's tag in a data file, which synth then applies.",
  args: ['[NAME:TAG...]'],
  flags: {
    cluster: {
      description: 'The cluster; needed if there are several, and may be repeated',
      value: 'NAME',
      multiple: true,
    },
    unit: repeatable('UNIT', 'The unit that gets it'),
    workload: { description: 'The one workload that gets it, with its jobs', value: 'NAME' },
    push: { description: "Synthesize and push to the cluster's branch, and leave this checkout alone" },
    from: {
      description: "Copy this cluster's tags: of the named images, or of all that it has released",
      value: 'NAME',
    },
    ...GATE_FLAGS,
    ...DRY_RUN_FLAGS,
  },
  examples: [
    'slipway images set shop:1.5.0 --cluster staging --unit shop',
    'slipway images set shop:1.6.0 --cluster prod --unit shop --workload canary --push',
    'slipway images set shop --from staging --cluster prod',
  ],
  run(call) {
    const [clusters, from] = [[...new Set(call.values('cluster'))], call.value('from')];
    if (from === undefined && call.args.length === 0) throw new UsageError('NAME:TAG is missing');
    if (from !== undefined && (clusters.length === 0 || clusters.includes(from)))
      throw new UsageError('--from needs another cluster in --cluster');
    const stray = Object.keys(GATE_FLAGS).find((flag) => call.isSet(flag));
    if (from === undefined && stray) throw new UsageError(`--${stray} goes with --from`);
    const wanted = call.args.map((word) => readImage(word, from === undefined));
    const target = { units: call.values('unit'), workload: call.value('workload') };
    if (!call.isSet('push')) return inCheckout(call, clusters, wanted, target);
    if (from !== undefined) throw new UsageError("--push does not go with --from; 'slipway promote' does that");
    if (clusters.length > 1) throw new UsageError('--push takes one --cluster');
    return deliver(call, clusters[0], (layout) => planPush(layout, clusters[0], wanted, target));
  },
};

function release(releases: Releases, wanted: readonly ImageReference[], target: Target): void {
  const at = new Date().toISOString();
  for (const image of wanted) releases.set(releases.choose(image, target), image, { at });
}

function planPush(layout: Layout, name: string | undefined, wanted: readonly ImageReference[], target: Target): Plan {
  const cluster = layout.cluster(name);
  const draft = new Draft(layout, cluster.branch);
  const { releases } = draft.releases(cluster.name);
  release(releases, wanted, target);
  releases.apply();
  const subject = `Release ${wanted.map(formatImage).join(', ')} on ${cluster.name}`;
  return { draft, subject, lines: releases.changes.map(changeLine), details: { releases: releases.changes } };
}

async function inCheckout(
  call: Call,
  named: readonly string[],
  wanted: readonly ImageReference[],
  target: Target,
): Promise<number> {
  const [format, from, gate] = [formatOf(call), call.value('from'), new Gate(call)];
  const { projectDir, inventories, held } = surveyImages(
    named.length > 0 ? [...named, ...(from ? [from] : [])] : undefined,
  );
  const clusters = named.length > 0 ? named : [...inventories.keys()];
  if (clusters.length !== 1 && named.length === 0)
    throw new UsageError(`--cluster is missing; it is one of ${clusters.join(', ')}`);
  const open = (cluster: string): Releases => new Releases(projectDir, cluster, inventories.get(cluster)?.images ?? []);
  const [all, notes] = [clusters.map(open), [] as string[]];
  // Every name is resolved before anything is written.
  if (from === undefined) all.forEach((releases) => release(releases, wanted, target));
  else {
    const source = open(from);
    const slots = slotsToCopy(source, wanted, target);
    for (const releases of all) notes.push(...copyReleases(source, slots, releases, true));
    if (all.some(({ changes }) => changes.length === 0))
      throw new SlipwayError(
        notes[0] ?? `the cluster ${from} has released no image`,
        'name images that both clusters use',
      );
    const units = [...new Set(slots.map(({ unit }) => unit))];
    const { refusals, trailers } = await gate.judge(
      { cluster: from, units, commit: 'HEAD' },
      notPushed(projectDir, slots),
    );
    if (refusals[0]) throw new SlipwayError(refusals[0].cause, refusals[0].fix);
    notes.push(...trailers.map(([key, value]) => `${key}: ${value}`));
  }
  for (const releases of call.isSet('dry-run') ? [] : all) releases.apply();
  for (const cluster of clusters.filter((name) => held.includes(name)))
    notes.push(`${cluster} follows a branch of its own; --push releases there at once`);
  const changes = all.flatMap((releases) => releases.changes);
  if (format === 'json') printJson({ result: call.isSet('dry-run') ? 'dry-run' : 'written', releases: changes, notes });
  else print(changes.map((change) => `${changeLine(change)} (${change.file})`).join('\n'));
  for (const note of notes) printError(`note: ${note}`);
  printError(
    call.isSet('dry-run') ? 'Nothing was written.' : "Run 'slipway synth', and commit images/ with the output.",
  );
  return 0;
}

function slotsToCopy(source: Releases, wanted: readonly ImageReference[], target: Target): Slot[] {
  if (wanted.length > 0) return wanted.flatMap((image) => source.choose(image, target));
  return source.slots.filter((slot) => slot.use.released && isInTarget(slot, target));
}

/** The cluster can only vouch for a tag that is committed. */
function notPushed(projectDir: string, slots: readonly Slot[]): Refusal[] {
  const files = slots.flatMap(({ use }) => use.release ?? []);
  if (files.length === 0 || !askGit(projectDir, '--literal-pathspecs', 'status', '--porcelain', '--', ...files))
    return [];
  return [
    {
      cause: "the source's release is not committed, so it has not run yet",
      fix: 'synthesize, commit and push it first',
    },
  ];
}
