// The objects that Kubernetes' controllers make for a workload, as they are when admission judges them.
import { type Fields, fieldsAt, groupKindOf, listAt, type Manifest, textAt } from '../../../base/manifest';
import { podTemplateOf } from '../../../base/pods';
import type { Labels } from '../server/formats';

/** The name of an object whose name a controller chooses. */
export const GENERATED = '(generated)';

const JOB_LABELS = ['job-name', 'controller-uid'].flatMap((name) => [name, `batch.kubernetes.io/${name}`]);
const POD_LABELS: Readonly<Record<string, readonly string[]>> = {
  Deployment: ['pod-template-hash'],
  StatefulSet: ['controller-revision-hash', 'statefulset.kubernetes.io/pod-name', 'apps.kubernetes.io/pod-index'],
  DaemonSet: ['controller-revision-hash', 'pod-template-generation'],
  Job: JOB_LABELS,
  CronJob: JOB_LABELS,
};

/** A Job's template gets the labels that select its pods. A Job or a ReplicationController with no labels gets its template's. */
export function withServerLabels(manifest: Manifest): Manifest {
  const kind = groupKindOf(manifest);
  const template = fieldsAt(manifest, 'spec', 'template');
  if (!template || (kind !== 'Job.batch' && kind !== 'ReplicationController')) return manifest;
  const spec = manifest.spec as Fields;
  const added = kind === 'Job.batch' && spec.manualSelector !== true ? JOB_LABELS : [];
  const labels = {
    ...fieldsAt(template, 'metadata', 'labels'),
    ...Object.fromEntries(added.map((key) => [key, GENERATED])),
  } as Labels;
  const own = Object.keys(manifest.metadata.labels ?? {}).length > 0 ? manifest.metadata.labels : labels;
  return {
    ...manifest,
    metadata: { ...manifest.metadata, labels: own },
    spec: { ...spec, template: { ...template, metadata: { ...fieldsAt(template, 'metadata'), labels } } },
  };
}

/** Whether a workload's spec asks for no pod. `made` is the kind of what it would make. */
export function isStopped(spec: unknown, made = 'Pod'): boolean {
  const { replicas, suspend, parallelism, completions, jobTemplate } = fieldsAt(spec) ?? {};
  if (made === 'ReplicaSet') return false;
  if (suspend === true || [replicas, parallelism, completions].includes(0)) return true;
  return made !== 'Job' && jobTemplate !== undefined && isStopped(fieldsAt(jobTemplate, 'spec'));
}

/** One of each sort: a Deployment gives a ReplicaSet and a Pod, however many replicas it has. */
export function objectsMadeBy(owner: Manifest): Manifest[] {
  const template = podTemplateOf(owner);
  if (!fieldsAt(template, 'spec') || owner.kind === 'PodTemplate') return [];
  const make = (apiVersion: string, kind: string, from: unknown, added: readonly string[] = []): Manifest => {
    const { metadata, spec } = structuredClone(from) as Fields;
    const labels = { ...fieldsAt(metadata, 'labels'), ...Object.fromEntries(added.map((key) => [key, GENERATED])) };
    const annotations = fieldsAt(metadata, 'annotations');
    const { namespace } = owner.metadata;
    return { apiVersion, kind, metadata: { name: GENERATED, namespace, labels, annotations }, spec } as Manifest;
  };
  const groupKind = groupKindOf(owner);
  const claims = groupKind === 'StatefulSet.apps' ? listAt(owner, 'spec', 'volumeClaimTemplates') : [];
  const ephemeral = listAt(template, 'spec', 'volumes').map((one) => fieldsAt(one, 'ephemeral', 'volumeClaimTemplate'));
  const made = [...claims, ...ephemeral].flatMap((claim) => (claim ? make('v1', 'PersistentVolumeClaim', claim) : []));
  for (const { metadata } of made.slice(0, claims.length)) {
    Object.assign(metadata.labels!, fieldsAt(owner, 'spec', 'selector', 'matchLabels'));
  }
  if (groupKind === 'Pod') return made;
  const job = groupKind === 'CronJob.batch' && fieldsAt(owner, 'spec', 'jobTemplate');
  if (job) made.push(make('batch/v1', 'Job', job));
  if (groupKind === 'Deployment.apps') {
    const { replicas, minReadySeconds, selector } = owner.spec as Fields;
    const metadata = { ...fieldsAt(template, 'metadata'), annotations: owner.metadata.annotations };
    const spec = { replicas, minReadySeconds, selector, template };
    made.push(make('apps/v1', 'ReplicaSet', { metadata, spec }, POD_LABELS.Deployment));
  }
  const pod = make('v1', 'Pod', template, POD_LABELS[owner.kind]);
  const claimed = claims.map((claim) => textAt(claim, 'metadata', 'name'));
  (pod.spec as Fields).volumes = [
    ...claimed.map((name) => ({ name, persistentVolumeClaim: { claimName: GENERATED } })),
    ...listAt(pod.spec, 'volumes').filter(({ name }) => !claimed.includes(name as string)),
  ];
  return [...made, pod];
}
