// The frame of every command that pushes: prepare a commit aside, show it, and push it unless someone was faster.
import { realpathSync, rmSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { inTempFolder } from '../../base/files';
import { SlipwayError } from '../../base/problems';
import { type Call, type Flag, repeatable } from '../command';
import { printable } from '../diff/lines';
import { openHazards, type Report } from '../diff/report';
import { toText } from '../diff/text';
import { formatFlags, formatOf, printJson } from '../format';
import { print, printError } from '../terminal';
import type { Draft } from './draft';
import { Layout, SOURCE_COMMIT } from './layout';
import { draftsToShare, listImagesInUse } from './share';

const TRIES = 10;

export const DRY_RUN_FLAGS: Readonly<Record<string, Flag>> = {
  'dry-run': { description: 'Show what would happen, and change nothing' },
  ...formatFlags(),
};

export const ACKNOWLEDGE_FLAG = repeatable('ID', 'Accept this hazard, and record that in the commit');

export interface Refusal {
  readonly cause: string;
  readonly fix: string;
}

export interface Plan {
  readonly draft: Draft;
  readonly subject: string;
  /** For the terminal and the commit's body. */
  readonly lines?: readonly string[];
  readonly trailers?: readonly (readonly [key: string, value: string])[];
  /** A second parent. */
  readonly merges?: string;
  readonly refusals?: readonly Refusal[];
  /** Show the diff, and refuse its blocking hazards. */
  readonly isGated?: boolean;
  /** More to say, given the diff. */
  readonly remarks?: (report: Report) => string[];
  readonly afterPush?: () => void;
  /** More fields for the JSON. */
  readonly details?: object;
}

interface Outcome {
  readonly plan: Plan;
  readonly report: Report;
  readonly lines: readonly string[];
  readonly refusals: readonly Refusal[];
  /** By branch. Empty if nothing changes. */
  readonly commits: ReadonlyMap<string, string>;
}

export function withLayout<T>(cluster: string | undefined, work: (layout: Layout) => T | Promise<T>): Promise<T> {
  return inTempFolder(async (scratch) => {
    const stop = (signal: NodeJS.Signals): void => {
      rmSync(scratch, { recursive: true, force: true });
      process.kill(process.pid, signal);
    };
    process.once('SIGINT', stop).once('SIGTERM', stop);
    try {
      return await work(new Layout(realpathSync(scratch), cluster));
    } finally {
      process.off('SIGINT', stop).off('SIGTERM', stop);
    }
  });
}

type Prepare = (layout: Layout) => Plan | Promise<Plan>;

/** Each try starts from the newest commits, so two commands at once never undo each other. Returns the exit code. */
export function deliver(call: Call, cluster: string | undefined, prepare: Prepare): Promise<number> {
  return withLayout(cluster, async (layout) => {
    const format = formatOf(call);
    for (let tries = 1; tries <= TRIES; tries++) {
      const outcome = await attempt(call, await prepare(layout));
      if (outcome) return show(outcome, format, call.isSet('dry-run'));
      await sleep(Math.random() * 500 * tries);
      for (const repository of [layout.source, layout.output]) repository.forget();
    }
    throw new SlipwayError(`others pushed first ${TRIES} times in a row`, 'run it again');
  });
}

/** Undefined if a branch has moved meanwhile. */
async function attempt(call: Call, plan: Plan): Promise<Outcome | undefined> {
  const { draft, isGated } = plan;
  const { layout, branch } = draft;
  listImagesInUse(draft);
  const report = await draft.synthesize(call.values('acknowledge'));
  const hazards = (isGated ? openHazards(report) : []).map(({ id, subject, cause }) => ({
    cause: `${subject}: ${cause}`,
    fix: `follow the steps in the diff, or pass --acknowledge ${id}`,
  }));
  const refusals = [...(plan.refusals ?? []), ...hazards];
  const lines = [...(plan.lines ?? []), ...(plan.remarks?.(report) ?? [])];
  if (refusals.length > 0) return { plan, report, lines, refusals, commits: new Map() };

  const accepted = report.hazards.filter((each) => each.acknowledged).map(({ id }) => ['Acknowledged', id] as const);
  const trailers = [...(plan.trailers ?? []), ...accepted];
  const pending = new Map([[branch, commit(draft, { ...plan, lines, trailers })]]);
  for (const other of draftsToShare(layout, branch, pending)) {
    await other.synthesize();
    pending.set(other.branch, commit(other, { subject: `Keep registries and shared secrets in step with ${branch}` }));
  }
  const moves = (side: 'source' | 'output', nameOf: (branch: string) => string): Map<string, string> =>
    new Map(
      [...pending].flatMap(([name, ids]) =>
        ids[side] === layout[side].tip(nameOf(name)) ? [] : [[nameOf(name), ids[side]]],
      ),
    );
  const sources = moves('source', (name) => layout.sourceBranch(name));
  const outputs = layout.output === layout.source ? new Map<string, string>() : moves('output', (name) => name);
  // A signal is handled only between turns of the event loop, and Ctrl-C must stop the push.
  await nextTurn().then(nextTurn);
  // The source goes first: if the second push fails, the next run finds the output behind, and writes it.
  const pushed =
    call.isSet('dry-run') ||
    ((sources.size === 0 || layout.source.push(sources)) && (outputs.size === 0 || layout.output.push(outputs)));
  if (pushed && !call.isSet('dry-run')) plan.afterPush?.();
  return pushed ? { plan, report, lines, refusals, commits: new Map([...sources, ...outputs]) } : undefined;
}

/** The branch's new commits, or its present ones if nothing changes. */
function commit(draft: Draft, plan: Omit<Plan, 'draft'>): { source: string; output: string } {
  const { layout, branch } = draft;
  const { subject, lines = [], trailers = [], merges } = plan;
  const trees = draft.write();
  const make = (
    side: 'source' | 'output',
    tip: string | undefined,
    second?: string,
    more: typeof trailers = [],
  ): string => {
    const repository = layout[side];
    const isNews = !tip || repository.ask('rev-parse', `${tip}^{tree}`) !== trees[side];
    if (!isNews && (!second || repository.isAncestor(second, tip))) return tip;
    const footer = [...trailers, ...more].map(([key, value]) => `${key}: ${value}`);
    // Each stays one line, so that no text from a pull request becomes a trailer.
    const paragraphs = [[subject], lines.map((line) => `- ${line}`), footer].map((part) =>
      part.map(printable).join('\n'),
    );
    const parents = [...new Set([tip, second].flatMap((parent) => parent ?? []))];
    return repository.commit(trees[side], parents, `${paragraphs.filter(Boolean).join('\n\n')}\n`);
  };
  const source = make('source', layout.sourceTip(branch), merges);
  if (layout.output === layout.source) return { source, output: source };
  return { source, output: make('output', layout.output.tip(branch), undefined, [[SOURCE_COMMIT, source]]) };
}

function show({ plan, report, lines, refusals, commits }: Outcome, format: string, isDryRun: boolean): number {
  const result = refusals.length > 0 ? 'refused' : commits.size === 0 ? 'unchanged' : isDryRun ? 'dry-run' : 'pushed';
  const { branch } = plan.draft;
  if (format === 'json') {
    const pushed = Object.fromEntries(result === 'pushed' ? commits : []);
    printJson({ result, branch, commits: pushed, ...plan.details, notes: lines, refusals, diff: report });
  } else {
    const places = [...commits].map(([name, id]) => (isDryRun ? name : `${id.slice(0, 7)} to ${name}`)).join(' and ');
    const last = {
      refused: 'Nothing was changed.',
      unchanged: `Nothing to change on ${branch}.`,
      'dry-run': `Would push to ${places}: ${plan.subject}`,
      pushed: `Pushed ${places}: ${plan.subject}`,
    }[result];
    print([...(plan.isGated ? [toText(report), ''] : []), ...[...lines, last].map(printable)].join('\n'));
  }
  for (const { cause, fix } of refusals) printError(`refused: ${printable(cause)}\n  fix: ${fix}`);
  return refusals.length > 0 ? 1 : 0;
}
