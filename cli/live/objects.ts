// Judges the objects of the output by their live counterparts.
import { identityOf, isFields, labelOf, listAt, type Manifest, textAt } from '../../base/manifest';
import { podSpecOf, podTemplateOf } from '../../base/pods';
import { isArgoHook } from '../../synth/gitops/argocd/objects';
import { conditionOf, progressing } from '../../synth/readiness/health';
import { diagnose } from './diagnose';
import { healthOf, type Rules } from './health';
import { createdAt, type Diagnosis, type Surroundings } from './surroundings';

export interface ObjectState extends Diagnosis {
  /** `Kind/namespace/name`. */
  readonly object: string;
}

export interface Judged extends ObjectState {
  /** How much it tells about its unit: 0 if it is ready, then missing, unready, unready for a known cause, failed. */
  readonly weight: 0 | 1 | 2 | 3 | 4;
}

export interface Judging {
  /** The identities of the objects that the GitOps tool has yet to update. */
  readonly outdated?: ReadonlySet<string>;
  /** No tool says which commit was applied, so the pod templates must. */
  readonly comparesTemplates?: boolean;
}

/** One reading of some objects. */
export class Observation {
  private constructor(
    private readonly around: Surroundings,
    private readonly rules: Rules,
    private readonly live: ReadonlyMap<string, Manifest>,
  ) {}

  static async of(around: Surroundings, rules: Rules, objects: readonly Manifest[]): Promise<Observation> {
    const found = await around.kubectl.get(objects);
    return new Observation(around, rules, new Map(found.map((object) => [identityOf(object), object])));
  }

  /** The most telling comes first. */
  async judge(objects: readonly Manifest[], judging: Judging = {}): Promise<Judged[]> {
    const judged: Judged[] = [];
    for (const wanted of objects) judged.push({ object: labelOf(wanted), ...(await this.judgeOne(wanted, judging)) });
    return judged.sort((a, b) => b.weight - a.weight);
  }

  /** The last time at which one of these ready objects became so, or one of their containers restarted. */
  async readySince(objects: readonly Manifest[]): Promise<string | undefined> {
    const times: unknown[] = [];
    for (const live of objects.flatMap((object) => this.live.get(identityOf(object)) ?? [])) {
      times.push(
        createdAt(live),
        textAt(live, 'status', 'completionTime'),
        conditionOf(live, 'Ready')?.lastTransitionTime,
      );
      if (!podSpecOf(live) || live.kind === 'Job' || live.kind === 'CronJob') continue;
      // A Deployment tells of its own rollout, so a pod that an autoscaler adds later does not count.
      times.push(conditionOf(live, 'Progressing')?.lastUpdateTime);
      for (const pod of (await this.around.podsOf(live)).current) {
        const hasRestarted = listAt(pod, 'status', 'containerStatuses').some(({ restartCount }) => restartCount !== 0);
        if (hasRestarted || live.kind !== 'Deployment') times.push(conditionOf(pod, 'Ready')?.lastTransitionTime);
      }
    }
    return times
      .filter((time) => typeof time === 'string')
      .sort()
      .at(-1);
  }

  private async judgeOne(wanted: Manifest, judging: Judging): Promise<Omit<Judged, 'object'>> {
    const live = this.live.get(identityOf(wanted));
    if (!live) return { ...progressing('not applied yet'), weight: 1 };
    const own = healthOf(this.rules, live);
    const isOutdated = judging.outdated?.has(identityOf(wanted)) || !hasTemplateOf(wanted, live);
    if (isOutdated && judging.comparesTemplates)
      return { ...progressing('this version is not applied yet'), weight: 1 };
    if (own.state === 'ready') return { ...own, weight: 0 };
    const diagnosis = await diagnose(live, own, this.around);
    const { state, reason } = diagnosis ?? own;
    if (state === 'ready') return { state, reason, weight: 0 };
    // The failure of the last release must not fail the one that mends it.
    if (isOutdated) return { ...progressing(`it has yet to be updated; so far: ${reason}`), weight: 1 };
    return { ...(diagnosis ?? own), weight: state === 'failed' ? 4 : diagnosis ? 3 : 2 };
  }
}

/** Hooks come and go by the GitOps tool's own rules, so they are neither applied nor awaited. */
export function lasting(objects: readonly Manifest[]): Manifest[] {
  return objects.filter((object) => !isArgoHook(object));
}

/** The server writes quantities in its own way. */
const RESPELLED = new Set(['resources', 'sizeLimit', 'divisor', 'overhead']);

/** Whether a live workload has the pod template of the output. True for any other kind. */
function hasTemplateOf(wanted: Manifest, live: Manifest): boolean {
  return (
    isPartOf(podTemplateOf(wanted)?.spec, podTemplateOf(live)?.spec) &&
    isPartOf(podTemplateOf(wanted)?.metadata, podTemplateOf(live)?.metadata)
  );
}

/** The server fills defaults in, and leaves out what is empty, zero or false. */
function isPartOf(part: unknown, whole: unknown): boolean {
  if (Array.isArray(part)) {
    const list: readonly unknown[] = Array.isArray(whole) ? whole : [];
    return part.every((entry, index) =>
      textAt(entry, 'name') ? list.some((other) => isPartOf(entry, other)) : isPartOf(entry, list[index]),
    );
  }
  if (!isFields(part)) return part === whole || part === null || part === undefined || (!part && !whole);
  const fields = isFields(whole) ? whole : {};
  return Object.entries(part).every(([key, value]) => RESPELLED.has(key) || isPartOf(value, fields[key]));
}
