// What Argo CD says about an Application.
import { type Fields, listAt, type Manifest, textAt, valueAt } from '../../../base/manifest';
import { conditionOf, failed, progressing, READY } from '../../readiness/health';
import type { Reporter, Verdict } from '../driver';

/** The first tries may fail while a CRD or a webhook comes up. */
const TOLERATED_RETRIES = 3;
const ERRORS = new Set<unknown>(['ComparisonError', 'InvalidSpecError']);
const LIFT_EXCLUSION = 'take the steps of _bootstrap/README.md again, or take the kind out of resource.exclusions';

export const argoReporter: Reporter = {
  name: 'Argo CD',
  resource: 'applications.argoproj.io',
  originOf: ({ spec }) => ({
    url: textAt(spec, 'source', 'repoURL'),
    branch: textAt(spec, 'source', 'targetRevision'),
  }),
  revisionOf: ({ status }) => textAt(status, 'sync', 'revision'),
  read,
  sourceFailure: errorOf,
  pauseOf,
  obstacleToRemoval(live) {
    const refusal = conditionOf(live, 'DeletionError');
    const sync = live.operation && `a sync is still running: ${textAt(live, 'status', 'operationState', 'message')}`;
    const left = listAt(live, 'status', 'resources').slice(0, 3).map(labelOf).join(', ');
    return textAt(refusal, 'message') ?? (typeof sync === 'string' ? sync : left && `it had ${left}`);
  },
};

function read(live: Manifest, _source: unknown, isBehind: (revision?: string) => boolean): Verdict {
  const error = errorOf(live);
  if (error) return { ...failed(error), isFinal: true };
  // Argo CD leaves such an object out, and calls the rest Synced.
  const excluded = conditionOf(live, 'ExcludedResourceWarning');
  if (excluded) return { ...failed(`${textAt(excluded, 'message')}; ${LIFT_EXCLUSION}`), isFinal: true };
  const sync = textAt(live, 'status', 'sync', 'status') ?? 'Unknown';
  const health = textAt(live, 'status', 'health', 'status') ?? 'Unknown';
  const operation = valueAt(live, 'status', 'operationState');
  const phase = textAt(operation, 'phase');
  const isSyncing = phase === 'Running' || phase === 'Terminating';
  if (sync === 'Synced' && (health === 'Healthy' || health === 'Suspended') && !isSyncing) {
    const times = [textAt(live, 'status', 'health', 'lastTransitionTime'), textAt(operation, 'finishedAt')];
    return { ...READY, isFinal: true, since: times.filter(Boolean).sort().at(-1) };
  }
  const paused = sync === 'OutOfSync' && !isSyncing ? pauseOf(live) : undefined;
  const resources = listAt(live, 'status', 'resources');
  const outdated = new Set(resources.filter(({ status }) => status === 'OutOfSync').map(identityOf));
  if (paused) return { ...progressing(paused), isPaused: true, outdated };
  // A sync keeps its count of retries and its last results when a retry takes a newer commit.
  const attempt = textAt(operation, 'syncResult', 'revision');
  const isOld = isBehind(attempt);
  if (isOld && isSyncing) return { ...progressing(`Argo CD is still syncing ${attempt?.slice(0, 7)}`), isBehind: true };
  const results = isOld || phase === 'Succeeded' ? [] : listAt(operation, 'syncResult', 'resources');
  const refused = results.find(
    ({ status, hookType, hookPhase }) => status === 'SyncFailed' || (hookType && hookPhase === 'Failed'),
  );
  if (refused) {
    const reason = `${labelOf(refused)}: ${textAt(refused, 'message')}`;
    const gaveUp = !isSyncing || Number(valueAt(operation, 'retryCount') ?? 0) > TOLERATED_RETRIES;
    return { state: gaveUp ? 'failed' : 'progressing', reason, isFinal: true, outdated };
  }
  if (sync === 'Synced' && health === 'Degraded') {
    const worst = resources.find((resource) => textAt(resource, 'health', 'status') === 'Degraded');
    return failed(
      worst ? `${labelOf(worst)}: ${textAt(worst, 'health', 'message') ?? health}` : 'Argo CD finds it Degraded',
    );
  }
  const message = isOld || phase === 'Succeeded' ? undefined : textAt(operation, 'message');
  return { ...progressing(`${sync}, ${health}${message ? `: ${message}` : ''}`), outdated };
}

function errorOf(live: Manifest): string | undefined {
  const error = listAt(live, 'status', 'conditions').find(({ type }) => ERRORS.has(type));
  return error && (textAt(error, 'message') ?? 'Argo CD cannot compare it');
}

function pauseOf({ spec }: Manifest): string | undefined {
  return valueAt(spec, 'syncPolicy', 'automated') ? undefined : 'it waits to be synced by hand';
}

function labelOf({ kind, namespace, name }: Fields): string {
  return [kind, namespace, name].filter(Boolean).join('/');
}

function identityOf({ group, kind, namespace, name }: Fields): string {
  return [[kind, group].filter(Boolean).join('.'), namespace, name].join('/');
}
