import { SlipwayError } from '../../base/problems';
import type { ClusterSummary } from '../../synth/gitops/branch';
import { INVENTORY } from '../../synth/images/inventory';
import { published } from '../app';
import { type Call, type Command, ONE_CLUSTER_FLAG } from '../command';
import { printable } from '../diff/lines';
import { formatOf, printJson } from '../format';
import { changeLine, type Releases } from '../images/releasing';
import { ACKNOWLEDGE_FLAG, deliver, DRY_RUN_FLAGS, type Plan, withLayout } from '../release/deliver';
import { Draft } from '../release/draft';
import { History, ROLLED_BACK_TO, ROLLED_BACK_UNIT } from '../release/history';
import type { Layout } from '../release/layout';
import type { Commit } from '../release/repository';
import { irreversible, type Restored, restoreImages, restoreProgram } from '../release/rollback';
import { print, table } from '../terminal';

const LISTED = 20;

export const rollback: Command = {
  summary: "Return a unit or a cluster to an earlier release, as a new commit on the cluster's branch.",
  flags: {
    cluster: ONE_CLUSTER_FLAG,
    unit: { description: "Return only this unit's images", value: 'UNIT' },
    to: {
      description: 'The release, as a commit or an image tag from --list (default: the previous one)',
      value: 'RELEASE',
    },
    list: { description: 'Only list the releases, newest first' },
    acknowledge: ACKNOWLEDGE_FLAG,
    ...DRY_RUN_FLAGS,
  },
  examples: [
    'slipway rollback --cluster prod --list',
    'slipway rollback --cluster prod',
    'slipway rollback --cluster prod --unit shop --to 1.4.2',
  ],
  run(call) {
    const name = call.value('cluster');
    if (call.isSet('list')) return withLayout(name, (layout) => list(call, open(call, layout).history));
    // If another rollback gets there first, this one must not go a step further.
    let target: Commit | undefined;
    return deliver(call, name, (layout) => {
      const opened = open(call, layout);
      return plan(call, opened, (target ??= chooseTarget(call, opened.history)));
    });
  },
};

interface Opened {
  readonly layout: Layout;
  readonly cluster: ClusterSummary;
  readonly history: History;
  /** Set if only images go back. */
  readonly images?: { readonly draft: Draft; readonly releases: Releases };
}

function open(call: Call, layout: Layout): Opened {
  const [cluster, unit] = [layout.cluster(call.value('cluster')), call.value('unit')];
  // A program on the main branch is other clusters' too, so there only images go back.
  if (unit === undefined && cluster.branch !== layout.mainBranch)
    return { layout, cluster, history: new History(layout, { cluster, paths: [] }) };
  const draft = new Draft(layout, cluster.branch);
  const { releases, reply } = draft.releases(cluster.name);
  const known = new Set(releases.slots.map((slot) => slot.unit));
  if (unit !== undefined && !known.has(unit))
    throw new SlipwayError(
      `the cluster ${cluster.name} has no unit '${unit}' with an image`,
      "use a name from 'slipway images list'",
    );
  const paths = published(reply, INVENTORY)[0]?.value.paths ?? [];
  const history = new History(layout, { cluster, unit, units: unit ? new Set([unit]) : known, paths });
  return { layout, cluster, history, images: { draft, releases } };
}

function chooseTarget(call: Call, history: History): Commit {
  const wanted = call.value('to');
  const found = wanted === undefined ? history.previous() : history.named(wanted);
  if (found) return found;
  const cause = wanted === undefined ? 'there is no earlier release' : `there is no release ${JSON.stringify(wanted)}`;
  throw new SlipwayError(
    cause,
    'see the releases with --list; a change of the program on the main branch goes back by git revert',
  );
}

function plan(call: Call, { layout, cluster, history, images }: Opened, target: Commit): Plan {
  const unit = call.value('unit');
  if (images) restoreImages(images.releases, history, target);
  const { draft, trailers = [] }: Restored = images ?? restoreProgram(layout, cluster, history, target);
  return {
    draft,
    subject: `Roll ${unit ? `${unit} on ` : ''}${cluster.name} back to ${target.id.slice(0, 7)}`,
    lines: [
      `back to ${target.id.slice(0, 7)} of ${target.date}: ${target.subject}`,
      ...(images
        ? [...images.releases.changes.map(changeLine), 'only images go back; the program stays as it is']
        : layout.branchMates(cluster)),
    ],
    trailers: [...trailers, [ROLLED_BACK_TO, target.id], ...(unit ? [[ROLLED_BACK_UNIT, unit] as const] : [])],
    isGated: true,
    remarks: (report) => irreversible(history, target, report),
    details: { cluster: cluster.name, unit, to: target.id },
  };
}

function list(call: Call, history: History): number {
  const [releases, rows] = [[] as object[], [] as string[][]];
  for (const { id, date, subject } of history.releases()) {
    const images = call.isSet('unit')
      ? [...new Set(history.imageList(id).map((line) => line.split(' ')[1]!))]
      : undefined;
    releases.push({ commit: id, date, subject, images });
    rows.push([id.slice(0, 7), date, ...(images ?? []), printable(subject)]);
    if (rows.length === LISTED) break;
  }
  if (formatOf(call) === 'json') printJson({ releases });
  else print(table(rows));
  return 0;
}
