import { SlipwayError } from '../../base/problems';
import type { ClusterSummary } from '../../synth/gitops/branch';
import { UNUSED_RELEASE } from '../../synth/images/release-findings';
import { RELEASES_FOLDER } from '../../synth/images/releases';
import { previewNames, PREVIEWS_FOLDER, readPreview } from '../../synth/previews/record';
import type { Reply } from '../../synth/program/protocol';
import { STORE_FOLDER } from '../../synth/secrets/store';
import { requireSuccess } from '../app';
import { isUnchanged } from '../changes';
import { type Call, type Command, repeatable, UsageError } from '../command';
import { baseOnDisk } from '../diff/base';
import { changeLine } from '../images/releasing';
import { ACKNOWLEDGE_FLAG, deliver, DRY_RUN_FLAGS, type Plan, type Refusal } from '../release/deliver';
import { Draft } from '../release/draft';
import { Gate, GATE_FLAGS } from '../release/gate';
import { PICKED, replay } from '../release/hotfixes';
import type { Layout } from '../release/layout';
import { advance, copyReleases, followSource, keepHotfixReleases, putLaterReleases } from '../release/promotion';
import { newerOf } from '../release/secrets';

export const promote: Command = {
  summary: "Bring what one cluster runs to another, as a commit on the target's branch, once the source has proved it.",
  flags: {
    from: { description: 'The source cluster', value: 'NAME' },
    to: { description: 'The target cluster; required', value: 'NAME' },
    commit: {
      description: 'Promote this commit, or refuse if the source no longer runs it (default: the newest)',
      value: 'REF',
    },
    unit: repeatable('UNIT', "Move only this unit's images, and hold all else"),
    pick: { description: 'In place of --from: move only this commit, such as a hotfix or a rotation', value: 'REF' },
    drop: repeatable('REF', 'Give up this hotfix of the target'),
    ...GATE_FLAGS,
    acknowledge: ACKNOWLEDGE_FLAG,
    ...DRY_RUN_FLAGS,
  },
  examples: [
    'slipway promote --from staging --to prod --dry-run',
    'slipway promote --from staging --to prod --context staging --soak 30m',
    'slipway promote --from staging --to prod --unit shop',
    'slipway promote --pick 4f2a9c1 --to prod',
  ],
  run(call) {
    const [from, to, pick] = [call.value('from'), call.value('to'), call.value('pick')];
    if (to === undefined) throw new UsageError('--to is missing');
    if ((from === undefined) === (pick === undefined)) throw new UsageError('give either --from or --pick');
    const stray = ['commit', 'unit', 'drop', ...Object.keys(GATE_FLAGS)].find((flag) => call.isSet(flag));
    if (pick !== undefined && stray) throw new UsageError(`--${stray} goes with --from, not with --pick`);
    if (from === to) throw new UsageError('--from and --to name one cluster');
    const gate = new Gate(call);
    return deliver(call, to, (layout) =>
      pick === undefined
        ? promotion(call, gate, layout, layout.cluster(from), layout.cluster(to))
        : picking(layout, pick, layout.cluster(to)),
    );
  },
};

function commitOf({ source }: Layout, ref: string): string {
  const commit = source.resolve(ref);
  if (commit) return commit;
  throw new SlipwayError(`Git knows no commit ${JSON.stringify(ref)}`, 'correct it, or fetch it');
}

async function promotion(
  call: Call,
  gate: Gate,
  layout: Layout,
  from: ClusterSummary,
  to: ClusterSummary,
): Promise<Plan> {
  const [tip, units] = [layout.requireTip(from.branch), call.values('unit')];
  layout.sourceTip(to.branch);
  const commit = commitOf(layout, call.value('commit') ?? tip);
  if (!layout.source.isAncestor(commit, tip))
    throw new SlipwayError(
      `${commit.slice(0, 7)} is not on ${from.branch}, which ${from.name} follows`,
      'push it first',
    );
  const output = layout.outputAt(from.branch, commit);
  const source = new Draft(layout, from.branch, commit, output);
  const { releases: theirs, reply: compared } = source.releases(from.name, 'compare');
  const unknown = units?.find((name) => !theirs.slots.some(({ unit }) => unit === name));
  if (unknown !== undefined)
    throw new SlipwayError(
      `${from.name} has no unit '${unknown}' with an image`,
      "use a name from 'slipway images list'",
    );
  const query = { cluster: from.name, commit: output ?? commit, units: units ?? judgedUnits(source, from.name, tip) };
  const verdict = await gate.judge(query, unpublished(compared, from.name, commit), source);

  const isWhole = !units && to.branch !== from.branch && to.branch !== layout.mainBranch;
  const draft = isWhole ? new Draft(layout, to.branch, commit) : new Draft(layout, to.branch);
  const dropped = (call.values('drop') ?? []).map((ref) => commitOf(layout, ref));
  const { lines = [], trailers = [] } = isWhole ? advance(draft, dropped) : {};
  if (!units && !isWhole) lines.push(`only releases move, as ${to.name} has no branch of its own`);
  const { releases, reply } = draft.releases(to.name);
  if (isWhole) lines.push(...layout.branchMates(to), ...keepHotfixReleases(draft, releases, query.commit));
  const slots = theirs.slots.filter(({ unit, use }) => (units ? units.includes(unit) : use.released));
  lines.push(...copyReleases(theirs, slots, releases, units !== undefined));
  if (!units) followSource(theirs, releases);
  // The promoted program has no unit or no image for these.
  for (const { rule, source: file } of isWhole ? reply.problems : [])
    if (rule === UNUSED_RELEASE && file?.startsWith(`${RELEASES_FOLDER}/${to.name}/`)) releases.remove(file);
  lines.push(...releases.removed.map((file) => `removed ${file}`));
  releases.apply();
  return {
    draft,
    subject: `Promote ${units ? `${units.join(', ')} at ` : ''}${commit.slice(0, 7)} from ${from.name} to ${to.name}`,
    lines: [...releases.changes.filter(({ changed }) => changed).map(changeLine), ...lines],
    trailers: [...trailers, ...verdict.trailers],
    merges: isWhole ? commit : undefined,
    refusals: verdict.refusals,
    isGated: true,
    details: {
      from: from.name,
      to: to.name,
      commit,
      releases: releases.changes,
      overridden: verdict.trailers.length > 0,
    },
  };
}

/** A pull request's broken preview says nothing about the commit, and neither does one that has come since. */
function judgedUnits({ layout, projectDir, outdir }: Draft, cluster: string, tip: string): string[] | undefined {
  const previews = previewNames(projectDir, cluster).flatMap((name) => readPreview(projectDir, cluster, name).units);
  if (previews.length + layout.source.files(tip, layout.path(PREVIEWS_FOLDER, cluster)).size === 0) return undefined;
  const units = [...baseOnDisk(outdir).files.keys()].flatMap((path) =>
    /^([^/]+)\/([a-z0-9-]+)\//.exec(path)?.[1] === cluster ? path.split('/')[1]! : [],
  );
  return [...new Set(units)].filter((name) => !previews.some((unit) => unit.name === name));
}

/** Between a merge and its synth, the source is ready with the output of an earlier program. */
function unpublished(compared: Reply, cluster: string, commit: string): Refusal[] {
  const { changes } = requireSuccess(compared);
  const own = (paths: string[] = []): string[] => paths.filter((path) => path.startsWith(`${cluster}/`));
  if (isUnchanged({ added: own(changes?.added), changed: own(changes?.changed), removed: own(changes?.removed) }))
    return [];
  const cause = `${cluster} does not run the program of ${commit.slice(0, 7)}: its output there is not current`;
  return [{ cause, fix: "run 'slipway publish' or wait for CI to, then promote the commit that it makes" }];
}

function picking(layout: Layout, ref: string, to: ClusterSummary): Plan {
  if (to.branch === layout.mainBranch)
    throw new SlipwayError(
      `${to.name} follows ${to.branch}, and gets every commit`,
      'give the Cluster a branch of its own',
    );
  const { source } = layout;
  layout.sourceTip(layout.mainBranch);
  const picked = source.log('-1', commitOf(layout, ref))[0]!;
  const { id, parents, subject } = picked;
  const draft = new Draft(layout, to.branch);
  const fix = `it builds on changes that are held: promote those too, or commit the fix on the branch ${to.branch}`;
  replay(draft, picked, fix);
  draft.tree.put(newerOf(source, source.changed(parents[0], id, layout.path(STORE_FOLDER)), id, draft.base));
  putLaterReleases(draft, source.changed(parents[0], id, layout.path(RELEASES_FOLDER, to.name)), parents[0]);
  const details = { to: to.name, commit: id };
  return {
    draft,
    subject: `Pick ${id.slice(0, 7)} for ${to.name}: ${subject}`,
    trailers: [[PICKED, id]],
    isGated: true,
    details,
  };
}
