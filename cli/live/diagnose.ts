// From a live object that is not ready to the cause and the cure.
import { groupKindOf, listAt, type Manifest, textAt, valueAt } from '../../base/manifest';
import { podSpecOf } from '../../base/pods';
import { shellLine } from '../../base/text';
import type { Health } from '../../synth/readiness';
import { conditionOf, isStale, progressing } from '../../synth/readiness/health';
import type { Kubectl } from '../kubectl';
import { claimTrouble, podTrouble } from './pods';
import type { Diagnosis, Surroundings } from './surroundings';

type Diagnose = (live: Manifest, own: Health, around: Surroundings) => Promise<Diagnosis | undefined>;

/** The `slipway apply` for the same cluster. */
export function applyLine(cluster: string, { context = 'CONTEXT' }: Kubectl): string {
  return shellLine(['slipway', 'apply', '--cluster', cluster, '--context', context]);
}

const MANAGED = 'sealedsecrets.bitnami.com/managed';

const BY_KIND: Readonly<Record<string, Diagnose>> = {
  PersistentVolumeClaim: (live, _own, around) => claimTrouble(live, around),
  'Job.batch': jobTrouble,
  'StatefulSet.apps': async (live, own, around) =>
    (await blockedUpdate(live, around)) ?? workloadTrouble(live, own, around),
  'SealedSecret.bitnami.com': foreignSecret,
};

/** Undefined if nothing is known beyond the object's own health. */
export const diagnose: Diagnose = async (live, own, around) => {
  if (live.metadata.deletionTimestamp) {
    const finalizers = (live.metadata.finalizers as string[] | undefined)?.join(', ');
    return finalizers ? progressing(`${own.reason}, and waits for ${finalizers}`) : undefined;
  }
  const special = BY_KIND[groupKindOf(live)];
  if (special) return special(live, own, around);
  if (podSpecOf(live)) return workloadTrouble(live, own, around);
  const warning = await around.warningOn(live);
  return warning === undefined || own.state === 'failed' ? undefined : progressing(`${own.reason}: ${warning}`);
};

async function workloadTrouble(live: Manifest, own: Health, around: Surroundings): Promise<Diagnosis | undefined> {
  // Until its controller has seen the newest template, the pods are those of the last release.
  if (valueAt(live, 'status', 'observedGeneration') !== undefined && isStale(live)) return undefined;
  const { current } = await around.podsOf(live);
  const trouble = await firstTrouble(current, around);
  if (trouble) return own.state === 'failed' ? { ...trouble, state: 'failed' } : trouble;
  const refusal = current.length === 0 ? await around.warningOn(live, ['FailedCreate']) : undefined;
  return refusal === undefined ? undefined : { ...own, reason: `its pods cannot be made: ${refusal}` };
}

async function firstTrouble(pods: readonly Manifest[], around: Surroundings): Promise<Diagnosis | undefined> {
  for (const pod of pods) {
    const isWell = conditionOf(pod, 'Ready')?.status === 'True' || textAt(pod, 'status', 'phase') === 'Succeeded';
    const trouble = isWell ? undefined : await podTrouble(pod, around);
    if (trouble) return trouble;
  }
  return undefined;
}

async function jobTrouble(job: Manifest, own: Health, around: Surroundings): Promise<Diagnosis | undefined> {
  const trouble = await workloadTrouble(job, own, around);
  if (own.state !== 'failed') return trouble;
  const reason = trouble ? `${trouble.reason} (${own.reason})` : own.reason;
  const fix = `push a fix; or, if the cause lay elsewhere, run it again: ${around.remake(job)}`;
  return { state: 'failed', reason, log: trouble?.log, fix };
}

/** With `OrderedReady`, the controller replaces no pod while one is unready, not even that one. */
async function blockedUpdate(set: Manifest, around: Surroundings): Promise<Diagnosis | undefined> {
  const isOrdered = textAt(set, 'spec', 'podManagementPolicy') !== 'Parallel';
  if (!isOrdered || isStale(set) || textAt(set, 'spec', 'updateStrategy', 'type') === 'OnDelete') return undefined;
  for (const pod of (await around.podsOf(set)).outdated) {
    const trouble = await firstTrouble([pod], around);
    if (!trouble) continue;
    return {
      state: trouble.state,
      reason: `the pod ${pod.metadata.name} is of an earlier version, and is not replaced while it is unready: ${trouble.reason}`,
      fix: `delete the pod; its claims stay: ${around.kubectl.deletion(pod)}`,
    };
  }
  return undefined;
}

/** The controller leaves a Secret alone that it did not make, and stops trying after a few seconds. */
async function foreignSecret(sealed: Manifest, own: Health, around: Surroundings): Promise<Diagnosis | undefined> {
  const { name, namespace = '' } = sealed.metadata;
  const secret =
    conditionOf(sealed, 'Synced')?.status === 'False' ? await around.find('secrets', name, sealed) : undefined;
  // Deleting a SealedSecret would delete a Secret that it owns.
  if (!secret || listAt(secret.metadata, 'ownerReferences').some(({ uid }) => uid === sealed.metadata.uid))
    return undefined;
  if (secret.metadata.annotations?.[MANAGED] === 'true')
    return {
      ...own,
      fix: `if the Secret was annotated after this failure, make the controller try again: ${around.remake(sealed)}`,
    };
  const annotate = around.kubectl.line('annotate', 'secret', name, '-n', namespace, '--overwrite', `${MANAGED}=true`);
  return {
    ...own,
    fix: `hand the existing Secret over, and make the controller try again: ${annotate} && ${around.remake(sealed)}`,
  };
}
