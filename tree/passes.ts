// The resolve step: work that a constructor cannot do, since it needs the rest of the program.
import type { IConstruct } from 'constructs';
import type { Fault } from '../base/problems';
import { dropObjectIndexes } from './objects';
import { pathOf, sortByPath } from './paths';
import { ensureState, getState, rootOf, stateKey } from './state';

/**
 * Each pass runs over the whole tree before the next.
 * - `expand`: a bundle or a catalog makes its parts.
 * - `read`: manifests, custom resources and subscriptions are read.
 * - `render`: Helm renders the charts, which see every API of their cluster.
 * - `link`: routes find their Services, and custom resources their operators.
 * - `patch`: finished objects are changed.
 * - `verify`: constructs judge what the patches left.
 */
export const PASSES = ['expand', 'read', 'render', 'link', 'patch', 'verify'] as const;
export type Pass = (typeof PASSES)[number];

interface Task {
  readonly at: IConstruct;
  readonly run: () => void;
}

type Schedule = Partial<Record<Pass, Task[]>>;

export const FAULTS = stateKey<Fault[]>('faults');
const SCHEDULE = stateKey<Schedule>('schedule');
const BATCHES = stateKey<Map<string, unknown[]>>('batches');

/** Within a pass, work runs by the construct's path. It runs only if the construct's cluster is synthesized. */
export function inPass(pass: Pass, at: IConstruct, run: () => void): void {
  (scheduleOf(at)[pass] ??= []).push({ at, run });
}

/** Work that several constructs of one scope must do together. */
export interface Batch<T> {
  readonly name: string;
  readonly pass: Pass;
  /** The members come by path. */
  readonly run: (members: readonly T[], scope: IConstruct) => void;
}

export function joinBatch<T extends { readonly at: IConstruct }>(scope: IConstruct, batch: Batch<T>, member: T): void {
  const batches = ensureState(scope, BATCHES, () => new Map<string, unknown[]>());
  if (batches.get(batch.name)?.push(member)) return;
  const members = [member];
  batches.set(batch.name, members);
  inPass(batch.pass, scope, () => {
    batches.delete(batch.name);
    batch.run(
      sortByPath(members, ({ at }) => at),
      scope,
    );
  });
}

/** Work of constructs that are not wanted stays scheduled. */
export function runPasses(root: IConstruct, isWanted: (construct: IConstruct) => boolean = () => true): void {
  const tasks = scheduleOf(root);
  const skipped: [Pass, Task][] = [];
  // Work may make constructs with work of their own, so the earliest pass that has any is always next.
  for (let pass; (pass = PASSES.find((each) => tasks[each]));) {
    const due = sortByPath(tasks[pass]!, ({ at }) => at);
    delete tasks[pass];
    dropObjectIndexes(root);
    for (const task of due) {
      if (isWanted(task.at)) task.run();
      else skipped.push([pass, task]);
    }
  }
  dropObjectIndexes(root);
  for (const [pass, { at, run }] of skipped) inPass(pass, at, run);
}

/** A Platform runs the passes and reads the faults itself, so it needs no validation on its root. */
export function takeOverPasses(platform: IConstruct): void {
  ensureState(platform, SCHEDULE, () => ({}));
}

/** Under a stock App, makes synthesis run the passes and fail on a reported error. */
export function joinSynthesis(construct: IConstruct): void {
  scheduleOf(construct);
}

function scheduleOf(construct: IConstruct): Schedule {
  const root = rootOf(construct);
  return ensureState(root, SCHEDULE, () => {
    // A stock App validates its root first, which is our one chance to finish and to fail there.
    root.node.addValidation({
      validate: () => {
        runPasses(root);
        return root.node.findAll().flatMap(errorsOf);
      },
    });
    return {};
  });
}

function errorsOf(construct: IConstruct): string[] {
  const lines: string[] = [];
  for (const { severity = 'error', cause, fix } of getState(construct, FAULTS) ?? []) {
    const line = `${pathOf(construct)}: ${cause}; fix: ${fix}`;
    if (severity === 'error') lines.push(line);
    else process.stderr.write(`${severity}: ${line}\n`);
  }
  return lines;
}
