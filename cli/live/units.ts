// The state of each unit: the GitOps tool knows which commit is applied, and the objects know why it is not ready.
import type { Manifest } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import type { Verdict } from '../../synth/gitops/driver';
import { READY } from '../../synth/readiness/health';
import type { Kubectl } from '../kubectl';
import { applyLine } from './diagnose';
import type { Expected, ExpectedUnit } from './expected';
import { type Judged, type ObjectState, Observation } from './objects';
import { type Diagnosis, Surroundings } from './surroundings';
import { ToolView } from './tool';

export interface UnitState extends Omit<Diagnosis, 'state'> {
  readonly name: string;
  /** `blocked`: a unit before it is not ready. `removing`: it has left Git, and is still in the cluster. */
  readonly state: Diagnosis['state'] | 'blocked' | 'removing';
  /** The tool has not yet taken the commit for this unit. */
  readonly behind?: true;
  /** In depth: when it became ready. */
  readonly since?: string;
  /** In depth. */
  readonly objects?: readonly ObjectState[];
}

export interface ClusterState {
  /** Who was asked. */
  readonly source: string;
  /** The commit that was judged. */
  readonly commit?: string;
  /** The tool is at this commit, which is newer. */
  readonly newerCommit?: string;
  readonly units: readonly UnitState[];
}

export interface Look {
  readonly expected: Expected;
  readonly kubectl: Kubectl;
  /** For the cluster that the GitOps tool runs in. */
  readonly hub: Kubectl;
  /** @default - all */
  readonly units?: readonly string[];
  /** Read every object, and more of each log. */
  readonly inDepth?: boolean;
}

const LOG_LINES_IN_DEPTH = 20;

export async function stateOf({ expected, kubectl, hub, units: chosen, inDepth }: Look): Promise<ClusterState> {
  const tool = await ToolView.of(hub, expected);
  if (!tool && expected.wired?.hub && hub === kubectl) {
    const cause = `the cluster ${expected.wired.hub} applies ${expected.cluster}, and knows which commit it runs`;
    throw new SlipwayError(cause, 'name its kube context in --hub-context');
  }
  const all = tool ? expected.inGit().units : expected.onDisk();
  const strays = tool?.strays(all) ?? new Map<string, Manifest[]>();
  const verdicts = new Map(all.map((unit) => [unit, tool?.verdictOn(unit)]));
  const isChosen = (name: string): boolean => chosen?.includes(name) ?? true;
  const units = all.filter((unit) => !tool?.isAhead || verdicts.get(unit));
  const needed = new Set(
    units.filter(({ name }) => isChosen(name)).flatMap(({ name, dependsOn }) => [name, ...dependsOn]),
  );
  const isDoubtful = (unit: ExpectedUnit): boolean => {
    const verdict = verdicts.get(unit);
    return (
      (inDepth === true && isChosen(unit.name)) ||
      !(verdict?.isBehind || (verdict?.isFinal && verdict.state === 'ready'))
    );
  };
  const objects = new Map(
    units.filter((unit) => needed.has(unit.name) && isDoubtful(unit)).map((unit) => [unit, unit.objects()]),
  );

  const remake = (live: Manifest): string =>
    [kubectl.deletion(live), ...(tool?.nudge(live) ?? [applyLine(expected.cluster, kubectl)])].join(' && ');
  const around = new Surroundings(kubectl, remake, inDepth ? LOG_LINES_IN_DEPTH : undefined);
  const observation = await Observation.of(around, expected.rules, [...objects.values()].flat());

  const states = new Map<string, UnitState>();
  for (const unit of units.filter(({ name }) => needed.has(name))) {
    const verdict = verdicts.get(unit);
    const judging = { outdated: verdict?.outdated, comparesTemplates: !tool };
    // The files of a newer commit are not at hand, so what that commit has removed cannot be missed.
    const judged = (await observation.judge(objects.get(unit) ?? [], judging)).filter(
      ({ weight }) => !tool?.isAhead || weight !== 1,
    );
    const own = combine(verdict, judged[0]);
    const blockers = unit.dependsOn.filter((name) => (states.get(name)?.state ?? 'ready') !== 'ready');
    // A unit with a trouble of its own has started, whatever those before it do.
    const isBlocked = own.state === 'progressing' && blockers.length > 0 && (judged[0]?.weight ?? 0) < 3;
    const state: UnitState = isBlocked
      ? { name: unit.name, state: 'blocked', reason: `waits for ${blockers.join(', ')}` }
      : { name: unit.name, ...own, behind: verdict?.isBehind };
    if (!inDepth) states.set(unit.name, state);
    else {
      const times =
        state.state === 'ready' ? [verdict?.since, await observation.readySince(objects.get(unit) ?? [])] : [];
      const since = times.filter(Boolean).sort().at(-1);
      states.set(unit.name, { ...state, since, objects: judged.map(({ weight: _weight, ...object }) => object) });
    }
  }
  for (const [name, appliers] of tool ? strays : []) {
    if ((states.get(name)?.state ?? 'ready') !== 'ready') continue;
    const leaving = appliers.find(({ metadata }) => !tool!.isAhead || metadata.deletionTimestamp);
    if (leaving) states.set(name, { name, state: 'removing', ...tool!.removalOf(leaving) });
    else if (!states.has(name)) states.set(name, { name, ...combine(tool!.verdictOn({ name, appliers })) });
  }
  return {
    source: tool?.name ?? 'the objects',
    commit: tool && expected.inGit().history.commit,
    newerCommit: tool?.isAhead ? tool.revision : undefined,
    units: [...states.values()].filter(({ name }) => isChosen(name)),
  };
}

function combine(tool: Verdict | undefined, worst?: Judged): Diagnosis {
  const said = tool ? { state: tool.state, reason: tool.reason } : READY;
  if (!worst || worst.weight === 0 || tool?.isBehind || (tool?.isFinal && tool.state === 'ready')) return said;
  // What the tool could not apply explains the objects that are missing, and those that wait for them.
  if (said.state === 'failed' && worst.weight < (tool?.isFinal ? 4 : 2)) return said;
  if (tool?.isPaused && worst.weight === 1) return said;
  const { state, object, reason, log, fix } = worst;
  return { state, reason: `${object}: ${reason}`, log, fix };
}
