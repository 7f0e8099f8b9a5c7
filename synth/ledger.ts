// What constructs tell synthesis besides their objects: data, faults, traits and work to do last.
import type { IConstruct } from 'constructs';
import { type Fault, SlipwayError } from './problems';

/** Names one kind of plain data that constructs hand to a step, or steps to a command. */
export interface Topic<T> {
  readonly name: string;
  /** Never set; it only carries the type. */
  readonly type?: T;
}

export const PHASES = ['prerequisites', 'before', 'main', 'after'] as const;
export type Phase = (typeof PHASES)[number];

/** Facts about objects. Set on a construct, they hold for every object below it. */
export interface Traits {
  /** @default 'main' */
  readonly phase?: Phase;
  /** Order within a phase other than `main`, lowest first. */
  readonly weight?: number;
  /** Someone else wrote the object, so doubts about it are warnings. */
  readonly imported?: boolean;
  /** `file:line` that the object was read from. */
  readonly source?: string;
  /** Leave the object out, with a note, if the cluster lacks its API. */
  readonly optional?: boolean;
  /** Overrides what is known about the kind's scope. */
  readonly clusterScoped?: boolean;
  /** Whether the object survives prune and cascading delete. The default depends on the kind. */
  readonly protect?: boolean;
  /** Copies in other namespaces may join it, so its file name has a hash from the start. */
  readonly oneOfMany?: boolean;
  readonly allowPlainSecrets?: true | readonly string[];
}

export interface Entry {
  readonly declared: { readonly topic: string; readonly value: unknown }[];
  readonly faults: Fault[];
  traits?: Traits;
  /** Holds the stack at the time that the construct was made. */
  site?: { stack?: string };
}

interface Task {
  readonly at: IConstruct;
  readonly run: () => void;
}

interface Backlog {
  readonly build: Task[];
  readonly patch: Task[];
  /** A Platform is collecting, and reads the entries itself. */
  claimed: boolean;
}

const entries = new WeakMap<IConstruct, Entry>();
const backlogs = new WeakMap<IConstruct, Backlog>();

export function topic<T>(name: string): Topic<T> {
  return { name };
}

export function entryOf(construct: IConstruct): Entry | undefined {
  return entries.get(construct);
}

function open(construct: IConstruct): Entry {
  let entry = entries.get(construct);
  if (!entry) entries.set(construct, (entry = { declared: [], faults: [] }));
  return entry;
}

export function declare<T>(construct: IConstruct, { name }: Topic<T>, value: T): void {
  open(construct).declared.push({ topic: name, value });
}

export function mark(construct: IConstruct, traits: Traits): void {
  const entry = open(construct);
  entry.traits = { ...entry.traits, ...traits };
}

/** Constructs never throw on bad input. They report it and go on, so that one run shows every fault. */
export function report(construct: IConstruct, fault: Fault): void {
  open(construct).faults.push(fault);
  backlogOf(construct);
}

/** Runs work that may throw a SlipwayError, such as a reader, and reports that as the construct's fault. */
export function attempt<T>(construct: IConstruct, rule: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof SlipwayError)) throw error;
    report(construct, { rule, cause: error.reason, fix: error.fix, source: error.source });
    return undefined;
  }
}

/** Runs work once the program has described everything, and only if the construct's cluster is synthesized. */
export function defer(at: IConstruct, run: () => void, stage: 'build' | 'patch' = 'build'): void {
  backlogOf(at)[stage].push({ at, run });
}

export function rememberSite(construct: IConstruct): void {
  const site = {};
  Error.captureStackTrace(site, construct.constructor);
  open(construct).site = site;
}

/** Runs the deferred work of the wanted constructs, then `read`. */
export function settle<T>(root: IConstruct, wanted: (construct: IConstruct) => boolean, read: () => T): T {
  const backlog = backlogOf(root);
  for (const tasks of [backlog.build, backlog.patch]) {
    const skipped: Task[] = [];
    // A task may add tasks; the loop sees them too.
    for (const task of tasks) {
      if (wanted(task.at)) task.run();
      else skipped.push(task);
    }
    tasks.length = 0;
    for (const task of skipped) tasks.push(task);
  }
  backlog.claimed = true;
  try {
    return read();
  } finally {
    backlog.claimed = false;
  }
}

/** A construct's path without the `Default` that joins it to a unit of its own. */
export function pathOf(construct: IConstruct): string {
  return construct.node.path.replace(/\/Default(?=\/|$)/g, '');
}

function backlogOf({ node: { root } }: IConstruct): Backlog {
  const known = backlogs.get(root);
  if (known) return known;
  const backlog: Backlog = { build: [], patch: [], claimed: false };
  backlogs.set(root, backlog);
  // A stock App validates its root first, which is our one chance to finish and to fail there.
  const validate = (): string[] => {
    if (backlog.claimed) return [];
    const faults = (): string[] => root.node.findAll().flatMap(errorsOf);
    return settle(root, () => true, faults);
  };
  root.node.addValidation({ validate });
  return backlog;
}

function errorsOf(construct: IConstruct): string[] {
  const lines: string[] = [];
  for (const { severity = 'error', cause, fix } of entries.get(construct)?.faults ?? []) {
    const line = `${pathOf(construct)}: ${cause}; fix: ${fix}`;
    if (severity === 'error') lines.push(line);
    else process.stderr.write(`${severity}: ${line}\n`);
  }
  return lines;
}
