import { type Fields, fieldsAt, groupKindOf, isFields, listAt, type Manifest } from './manifest';

const TEMPLATE = ['spec', 'template'];
const TEMPLATE_PATHS = new Map<string, readonly string[]>([
  ['Pod', []],
  ['PodTemplate', ['template']],
  ['ReplicationController', TEMPLATE],
  ['Deployment.apps', TEMPLATE],
  ['StatefulSet.apps', TEMPLATE],
  ['DaemonSet.apps', TEMPLATE],
  ['ReplicaSet.apps', TEMPLATE],
  ['Job.batch', TEMPLATE],
  ['CronJob.batch', ['spec', 'jobTemplate', ...TEMPLATE]],
  ['Rollout.argoproj.io', TEMPLATE],
  ['DeploymentConfig.apps.openshift.io', TEMPLATE],
]);

export function podTemplatePath(object: Pick<Manifest, 'apiVersion' | 'kind'>): readonly string[] | undefined {
  return TEMPLATE_PATHS.get(groupKindOf(object));
}

/** The `metadata` and `spec` of the pods that an object makes, if it makes any. A Pod is its own template. */
export function podTemplateOf(manifest: Manifest): Fields | undefined {
  const path = podTemplatePath(manifest);
  return path && fieldsAt(manifest, ...path);
}

export function podSpecOf(manifest: Manifest): Fields | undefined {
  const spec = podTemplateOf(manifest)?.spec;
  return isFields(spec) ? spec : undefined;
}

export function containersOf(podSpec: Fields): Fields[] {
  const main = listAt(podSpec, 'containers');
  return podSpec.initContainers ? [...listAt(podSpec, 'initContainers'), ...main] : main;
}

/** An object of its namespace that a pod uses. */
export interface PodReference {
  readonly kind: 'ConfigMap' | 'Secret' | 'PersistentVolumeClaim' | 'ServiceAccount';
  readonly name: string;
  /** The keys that it reads; empty for all of them. */
  readonly keys: readonly unknown[];
  readonly optional: boolean;
}

/** All but the pull secrets, which the kubelet reads, and the pod does not. */
export function referencesOf(podSpec: Fields | undefined): PodReference[] {
  const found: PodReference[] = [];
  const add = (kind: PodReference['kind'], source: unknown, nameField = 'name'): void => {
    const name = isFields(source) && source[nameField];
    if (typeof name !== 'string' || name === '') return;
    const { key, optional } = source as Fields;
    const keys = key === undefined ? listAt(source, 'items').map((item) => item.key) : [key];
    found.push({ kind, name, keys, optional: optional === true });
  };
  add('ServiceAccount', podSpec, podSpec?.serviceAccountName ? 'serviceAccountName' : 'serviceAccount');
  for (const container of containersOf(podSpec ?? {})) {
    for (const { configMapRef, secretRef } of listAt(container, 'envFrom')) {
      add('ConfigMap', configMapRef);
      add('Secret', secretRef);
    }
    for (const { valueFrom } of listAt(container, 'env')) {
      add('ConfigMap', fieldsAt(valueFrom, 'configMapKeyRef'));
      add('Secret', fieldsAt(valueFrom, 'secretKeyRef'));
    }
  }
  for (const volume of listAt(podSpec, 'volumes')) {
    add('PersistentVolumeClaim', volume.persistentVolumeClaim, 'claimName');
    for (const source of [volume, ...listAt(volume, 'projected', 'sources')]) {
      add('ConfigMap', source.configMap);
      add('Secret', source.secret, source === volume ? 'secretName' : 'name');
    }
  }
  return found;
}

/** Names of the objects of one kind that a pod uses, sorted. */
export function namesUsed(podSpec: Fields | undefined, kind: PodReference['kind']): string[] {
  return [...new Set(referencesOf(podSpec).flatMap((used) => (used.kind === kind ? used.name : [])))].sort();
}
