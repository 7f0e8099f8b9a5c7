// Whether a cluster, or some of its units, is ready at a commit, and since when.
import { closest } from '../../base/names';
import { SlipwayError } from '../../base/problems';
import type { Call } from '../command';
import { unitOfPath } from '../diff/snapshot';
import { Kubectl } from '../kubectl';
import { expectedOf } from './expected';
import { type ClusterState, type Look, stateOf } from './units';

export interface ReadinessQuery {
  /** @default - the only one */
  readonly cluster?: string;
  /** @default - the current one */
  readonly context?: string;
  /** That of the cluster in which the GitOps tool runs. @default - `context` */
  readonly hubContext?: string;
  /** @default - all, and those that are being removed */
  readonly units?: readonly string[];
  /** A Git ref. @default - the commit that was last pushed */
  readonly commit?: string;
}

export interface Readiness extends ClusterState {
  /** False too if a newer commit has changed those units: see `newerCommit`. */
  readonly ready: boolean;
  /** If it is ready: the last time at which a part of it became so, as the cluster's clock has it. */
  readonly since?: string;
}

export function contextsOf(call: Call): ReadinessQuery {
  return { context: call.value('context'), hubContext: call.value('hub-context') };
}

export async function readinessOf(query: ReadinessQuery): Promise<Readiness> {
  const look = await prepare(query);
  const state = await stateOf({ ...look, inDepth: true });
  const { cluster, wired } = look.expected;
  // Objects of the same names may be those of another cluster, or of another commit.
  if (wired && state.source !== wired.controller.reporter.name) {
    const cause = `${wired.controller.reporter.name} has nothing of ${cluster} in this kube context`;
    throw new SlipwayError(cause, `name the right one in ${wired.hub ? '--hub-context' : '--context'}`);
  }
  requireUnits(look, state);
  const matters = (path: string): boolean => query.units?.includes(unitOfPath(path)) ?? true;
  const hasMovedOn =
    state.newerCommit !== undefined && look.expected.inGit().history.isAhead(state.newerCommit, matters);
  const ready = !hasMovedOn && state.units.every((unit) => unit.state === 'ready');
  const times = ready ? state.units.flatMap(({ since }) => since ?? []) : [];
  return { ...state, ready, since: times.sort().at(-1) };
}

/** Reads the output, once for any number of looks at the cluster. */
export async function prepare({ cluster, context, hubContext, units, commit }: ReadinessQuery): Promise<Look> {
  const expected = expectedOf(cluster, commit);
  const kubectl = new Kubectl(context);
  await kubectl.requireReachable();
  return { expected, kubectl, hub: hubContext === undefined ? kubectl : new Kubectl(hubContext), units };
}

export function requireUnits({ expected, units = [] }: Look, state: ClusterState): void {
  const unknown = units.find((name) => !state.units.some((unit) => unit.name === name));
  if (unknown === undefined) return;
  const known = expected.onDisk().map(({ name }) => name);
  const guess = closest(unknown, known);
  const fix =
    guess === unknown ? 'commit and push it' : guess ? `did you mean '${guess}'?` : "'slipway status' lists the units";
  throw new SlipwayError(
    `${expected.cluster} has no unit '${unknown}'${state.commit ? ` at ${state.commit.slice(0, 7)}` : ''}`,
    fix,
  );
}
