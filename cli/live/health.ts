// Whether a live object is ready: by the platform's readiness rules, or else by what its built-in kind reports.
import { CRD } from '../../base/kinds';
import { type Fields, groupKindOf, type Manifest, textAt, valueAt } from '../../base/manifest';
import { CONTROLLERS } from '../../synth/gitops/drivers';
import type { Rollout } from '../../synth/gitops/rollout';
import { type Health, judge } from '../../synth/readiness';
import { conditionOf, failed, isStale, progressing, READY } from '../../synth/readiness/health';
import { mustSucceed } from '../../synth/readiness/waits';

function count(live: Manifest, field: string): number {
  return Number(valueAt(live, 'status', field) ?? 0);
}

function explain(condition: Fields | undefined): string {
  return textAt(condition, 'message') ?? textAt(condition, 'reason') ?? 'it has failed';
}

function whenTrue(live: Manifest, type: string): Health {
  return conditionOf(live, type)?.status === 'True' ? READY : progressing(`not ${type} yet`);
}

function rollout(live: Manifest, wanted: number, updated: number, available: number): Health {
  if (isStale(live)) return progressing('waiting for its controller');
  if (updated < wanted) return progressing(`${updated} of ${wanted} pods are updated`);
  return available < wanted ? progressing(`${available} of ${wanted} pods are ready`) : READY;
}

function replicasOf(live: Manifest): number {
  return Number(valueAt(live, 'spec', 'replicas') ?? 1);
}

function updatesOnDelete(live: Manifest): boolean {
  return textAt(live, 'spec', 'updateStrategy', 'type') === 'OnDelete';
}

/** As in Flux, an Ingress and a Service count as ready when they exist. */
const BUILT_IN: Readonly<Record<string, (live: Manifest) => Health>> = {
  'Deployment.apps': (live) => {
    const progress = conditionOf(live, 'Progressing');
    if (!isStale(live) && progress?.reason === 'ProgressDeadlineExceeded') return failed(explain(progress));
    const refusal = conditionOf(live, 'ReplicaFailure');
    if (refusal?.status === 'True') return progressing(explain(refusal));
    const updated = count(live, 'updatedReplicas');
    const health = rollout(live, replicasOf(live), updated, count(live, 'availableReplicas'));
    return health === READY && count(live, 'replicas') > updated ? progressing('old pods are still running') : health;
  },
  'StatefulSet.apps': (live) => {
    const held = updatesOnDelete(live)
      ? replicasOf(live)
      : Number(valueAt(live, 'spec', 'updateStrategy', 'rollingUpdate', 'partition') ?? 0);
    return rollout(live, replicasOf(live), count(live, 'updatedReplicas') + held, count(live, 'readyReplicas'));
  },
  'DaemonSet.apps': (live) => {
    const wanted = count(live, 'desiredNumberScheduled');
    const updated = updatesOnDelete(live) ? wanted : count(live, 'updatedNumberScheduled');
    return rollout(live, wanted, updated, count(live, 'numberAvailable'));
  },
  'Job.batch': (live) => {
    const failure = conditionOf(live, 'Failed');
    if (failure?.status === 'True') return failed(explain(failure));
    return valueAt(live, 'spec', 'suspend') === true ? READY : whenTrue(live, 'Complete');
  },
  Pod: (live) => {
    const phase = textAt(live, 'status', 'phase');
    if (phase === 'Succeeded') return READY;
    if (phase === 'Failed') return failed('the pod has failed');
    return mustSucceed(live) ? progressing('it has not ended yet') : whenTrue(live, 'Ready');
  },
  PersistentVolumeClaim: (live) =>
    textAt(live, 'status', 'phase') === 'Bound' ? READY : progressing('no volume is bound yet'),
  [CRD]: (live) => whenTrue(live, 'Established'),
  'APIService.apiregistration.k8s.io': (live) => whenTrue(live, 'Available'),
};

/** Undefined if the program does not run. */
export type Rules = Rollout['rules'] | undefined;

export function healthOf(rules: Rules, live: Manifest): Health {
  if (live.metadata.deletionTimestamp) return progressing('it is being deleted');
  const groupKind = groupKindOf(live);
  const known = judge(rules ?? [], live) ?? BUILT_IN[groupKind]?.(live);
  if (known) return known;
  // A chart that the tool installs itself is an applier inside its unit.
  const reporter = CONTROLLERS.find(({ applierKind }) => applierKind === groupKind)?.reporter;
  const nested = reporter?.read(live, undefined, () => false);
  return nested ? { state: nested.state, reason: nested.reason } : byConvention(live);
}

/** Most controllers report through these conditions, and Flux reads them for every kind. */
function byConvention(live: Manifest): Health {
  const [stalled, ready] = [conditionOf(live, 'Stalled'), conditionOf(live, 'Ready') ?? conditionOf(live, 'Synced')];
  if (stalled?.status === 'True') return failed(explain(stalled));
  return ready && ready.status !== 'True' ? progressing(explain(ready)) : READY;
}
