import type { Construct } from 'constructs';
import type { Fields } from '../../base/manifest';
import { OWN_WORKLOAD } from '../../synth/workloads/restart';
import { report } from '../../tree/faults';
import { declare } from '../../tree/topics';
import { Resource } from '../core/resource';
import type { Subject } from './companions';
import type { Labels } from './placement';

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
