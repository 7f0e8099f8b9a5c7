// A set of pods: the workload that holds its template, and the objects that go with it.
import type { Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { secondsOf } from '../../base/duration';
import type { Fields, Metadata } from '../../base/manifest';
import { OWN_WORKLOAD } from '../../synth/workloads/restart';
import { report } from '../../tree/faults';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { setTraits } from '../../tree/traits';
import { refuseProp } from '../core/refuse';
import { Resource } from '../core/resource';
import { type Labels, LABELS } from './placement';

export interface Subject {
  readonly name: string;
  readonly namespace: string | undefined;
  /** Labels of the pods, and of their Service. */
  readonly selector: Labels;
  /** Under `defaults: false`, its objects get no label that was not asked for. */
  readonly isBare?: boolean;
}

/** For an object that goes with the pods. */
export function metadataOf({ name, namespace, selector, isBare }: Subject, ownName = name): Metadata {
  return { name: ownName, namespace, labels: isBare ? undefined : selector };
}

/** Give one of the two, as a count or as a share such as `'25%'`. */
export interface DisruptionBudget {
  readonly minAvailable?: number | `${number}%`;
  /** @default 1 */
  readonly maxUnavailable?: number | `${number}%`;
}

export const COUNT_OR_SHARE = is.either(
  is.integer(0),
  is.textThat("a share such as '25%'", (share) => /^(100|[1-9]?\d)%$/.test(share)),
);

export const DISRUPTION_BUDGET = is.objectOf<DisruptionBudget>({
  minAvailable: COUNT_OR_SHARE,
  maxUnavailable: COUNT_OR_SHARE,
});

export function addDisruptionBudget(
  scope: Construct,
  subject: Subject,
  { minAvailable, maxUnavailable }: DisruptionBudget = {},
): Resource {
  if (minAvailable !== undefined && maxUnavailable !== undefined) {
    const cause = 'disruptionBudget has both minAvailable and maxUnavailable';
    refuseProp(scope, cause, 'keep one of the two');
  }
  const bound = minAvailable === undefined ? { maxUnavailable: maxUnavailable ?? 1 } : { minAvailable };
  return new Resource(scope, 'disruption-budget', {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: metadataOf(subject),
    spec: { ...bound, selector: { matchLabels: subject.selector } },
  });
}

export interface MetricsOptions {
  /**
   * Name of the Service port that serves the metrics.
   * @default - the one named `metrics`, or else the first
   */
  readonly port?: string;
  /** @default '/metrics' */
  readonly path?: string;
  /** @default - that of Prometheus */
  readonly interval?: Duration;
  /**
   * Labels by which Prometheus picks its ServiceMonitors.
   * @default - none
   */
  readonly labels?: Labels;
}

export const URL_PATH = is.textThat("a path that starts with '/'", (path) => path.startsWith('/'));

export const METRICS_OPTIONS = is.objectOf<MetricsOptions>({
  port: is.dnsLabel,
  path: URL_PATH,
  interval: is.duration,
  labels: LABELS,
});

/** It is left out, with a note, where the cluster lacks the API. The Service must carry `selector` as labels. */
export function addServiceMonitor(
  scope: Construct,
  { name, namespace, selector }: Subject,
  { port, path = '/metrics', interval, labels }: MetricsOptions & { readonly port: string },
): Resource {
  const monitor = new Resource(scope, 'service-monitor', {
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'ServiceMonitor',
    metadata: { name, namespace, labels: { ...selector, ...labels } },
    spec: {
      selector: { matchLabels: selector },
      endpoints: [{ port, path, interval: interval && `${secondsOf(interval)}s` }],
    },
  });
  setTraits(monitor, { optional: true });
  return monitor;
}

/** Kubernetes appends to these kinds' names, and puts the result in a label. */
const LONGEST_NAMES: Readonly<Record<string, number>> = { CronJob: 52, StatefulSet: 52 };

/** The selector comes from the name alone, since Kubernetes never lets it change. */
export function subjectOf(
  { name, namespace }: Omit<Subject, 'selector'>,
  { selector, defaults }: { readonly selector?: Labels; readonly defaults?: boolean },
): Subject {
  return { name, namespace, selector: selector ?? { 'app.kubernetes.io/name': name }, isBare: defaults === false };
}

/** Makes the object that has the pod template. */
export function addWorkload(
  scope: Construct,
  kind: string,
  { name, namespace }: Subject,
  { labels, annotations }: { readonly labels?: Labels; readonly annotations?: Labels },
  spec: Fields,
): Resource {
  const limit = LONGEST_NAMES[kind] ?? Infinity;
  if (name.length > limit) {
    const cause = `the id has ${name.length} characters, and a ${kind}'s name may have ${limit}`;
    report(scope, { rule: 'invalid-id', cause, fix: 'choose a shorter id' });
  }
  const workload = new Resource(scope, kind.toLowerCase(), {
    apiVersion: kind === 'Job' || kind === 'CronJob' ? 'batch/v1' : 'apps/v1',
    kind,
    metadata: { name, namespace, labels, annotations },
    spec,
  });
  declare(workload, OWN_WORKLOAD, true);
  return workload;
}
