// The updates that the API server refuses, by kind.

import { CRD } from '../../../base/kinds';
import { type Fields, fieldsAt, isFields, listAt, type Manifest, textAt, valueAt } from '../../../base/manifest';
import { compareText } from '../../../base/names';
import { containersOf, podSpecOf } from '../../../base/pods';
import { amountOf } from '../../../base/quantity';
import { isStoredAlike } from '../../../synth/check/admission/stored';
import type { Applier } from '../appliers';
import type { Snapshot } from '../snapshot';

export interface Update {
  readonly before: Manifest;
  readonly after: Manifest;
  readonly applier: Applier | undefined;
  /** The rest of the cluster, after the change. */
  readonly cluster: () => Snapshot;
}

export interface Restriction {
  readonly field: string;
  /** Completes the field's name to a sentence; false if the update is allowed. */
  readonly refuses: (update: Update) => string | false;
  readonly fix: string;
}

const RENAME = 'undo the change, or give the object a new name so that it is made anew';
const ORPHAN =
  "undo the change, or run 'kubectl delete --cascade=orphan' on it after the merge, which keeps its pods and claims";
const NEW_CLAIM = 'undo the change, or add a second claim and copy the data over';

/** Text that is equal for values that the API server takes to be equal: it knows no empty or null field. */
export function canonical(value: unknown): string {
  const tidy = (part: unknown): unknown => {
    if (Array.isArray(part)) return part.length > 0 ? part.map(tidy) : undefined;
    if (!isFields(part)) return part ?? undefined;
    const entries = Object.entries(part).map(([key, field]) => [key, tidy(field)] as const);
    const filled = entries.filter(([, field]) => field !== undefined).sort(([a], [b]) => compareText(a, b));
    return filled.length > 0 ? Object.fromEntries(filled) : undefined;
  };
  return JSON.stringify(tidy(value)) ?? '';
}

/** `complete` fills in what the API server would. */
function fixed(field: string, fix = RENAME, complete = (value: unknown): unknown => value): Restriction {
  const read = (manifest: Manifest): string => canonical(complete(valueAt(manifest, ...field.split('.'))));
  return { field, fix, refuses: ({ before, after }) => read(before) !== read(after) && 'cannot change' };
}

function orElse(fallback: unknown): (value: unknown) => unknown {
  return (value) => value ?? fallback;
}

function onlyIf(applies: (update: Update) => boolean, restriction: Restriction): Restriction {
  return { ...restriction, refuses: (update) => applies(update) && restriction.refuses(update) };
}

function sizeOf(claim: unknown): number {
  return amountOf(valueAt(claim, 'spec', 'resources', 'requests', 'storage'));
}

function completeTemplates(templates: unknown): unknown {
  return listAt({ templates }, 'templates').map((template) => ({
    metadata: template.metadata,
    spec: { volumeMode: 'Filesystem', ...fieldsAt(template, 'spec'), resources: sizeOf(template) },
  }));
}

const CLAIM_CLASS: Restriction = {
  field: 'spec.storageClassName',
  fix: NEW_CLAIM,
  refuses: ({ before, after }) => {
    const [was, is] = [before, after].map((claim) => textAt(claim, 'spec', 'storageClassName'));
    if (was === is) return false;
    return was === undefined
      ? `cannot change, and the claim got the default class: this works only if that was '${is}'`
      : 'cannot change';
  },
};

const CLAIM_SIZE: Restriction = {
  field: 'spec.resources.requests.storage',
  fix: NEW_CLAIM,
  refuses: ({ before, after, cluster }) => {
    if (sizeOf(after) <= sizeOf(before)) return sizeOf(after) < sizeOf(before) && 'cannot shrink';
    const name = textAt(after, 'spec', 'storageClassName');
    const classes = cluster().manifestsOfKind('StorageClass.storage.k8s.io');
    const known = classes.find(({ metadata }) => metadata.name === name);
    if (!known || known.allowVolumeExpansion === true) return false;
    return `cannot grow: the class '${name}' does not allow it`;
  },
};

/** A Secret's bytes are the same in `data` and in `stringData`. */
function contentOf(manifest: Manifest): string {
  const encoded = Object.entries(fieldsAt(manifest, 'stringData') ?? {}).map(([key, text]) => [
    key,
    Buffer.from(String(text)).toString('base64'),
  ]);
  const data: Fields = { ...fieldsAt(manifest, 'data'), ...Object.fromEntries(encoded) };
  return canonical([data, manifest.binaryData]);
}

const FROZEN: readonly Restriction[] = [
  {
    field: 'data',
    fix: RENAME,
    refuses: ({ before, after }) =>
      before.immutable === true &&
      contentOf(before) !== contentOf(after) &&
      'cannot change, since the object is immutable',
  },
  {
    field: 'immutable',
    fix: RENAME,
    refuses: ({ before, after }) => before.immutable === true && after.immutable !== true && 'cannot be unset',
  },
];

const CLUSTER_IP: Restriction = {
  field: 'spec.clusterIP',
  fix: RENAME,
  refuses: ({ before, after }) => {
    if ([before, after].some((service) => textAt(service, 'spec', 'type') === 'ExternalName')) return false;
    const [was, is] = [before, after].map((service) => textAt(service, 'spec', 'clusterIP'));
    return Boolean(is) && was !== is && 'cannot change';
  },
};

const TO_RECREATE: Restriction = {
  field: 'spec.strategy',
  fix: 'first merge a change that states strategy.rollingUpdate, so that the applier owns it',
  refuses: ({ before, after, applier }) => {
    const [was, is] = [before, after].map((deployment) => textAt(deployment, 'spec', 'strategy', 'type'));
    const stated = Object.keys(fieldsAt(before, 'spec', 'strategy', 'rollingUpdate') ?? {}).length;
    return (
      (applier?.appliesServerSide ?? true) &&
      was !== 'Recreate' &&
      is === 'Recreate' &&
      stated === 0 &&
      'cannot become Recreate by server-side apply, which leaves the defaults of rollingUpdate in place'
    );
  },
};

const STORED_VERSION: Restriction = {
  field: 'spec.versions',
  fix: 'keep the version with served: false until its objects are migrated and it has left status.storedVersions',
  refuses: ({ before, after }) => {
    const version = listAt(before, 'spec', 'versions').find(({ storage }) => storage === true);
    const stored = textAt(version, 'name');
    const stays = listAt(after, 'spec', 'versions').some(({ name }) => name === stored);
    return stored !== undefined && !stays && `cannot lose ${stored}, in which objects are stored`;
  },
};

function withoutMutableFields({ spec }: Manifest): Fields {
  // Changing a tag to `latest` does not change the pull policy that the Pod already has. The server drops a
  // restartPolicy outside initContainers.
  const blank = (field: string): Fields[] =>
    listAt(spec, field).map((container) => ({
      ...container,
      image: 'any:1',
      ...(field === 'containers' && { restartPolicy: null }),
    }));
  const mutable = { tolerations: [], schedulingGates: [], activeDeadlineSeconds: null };
  return { ...fieldsAt(spec), ...mutable, containers: blank('containers'), initContainers: blank('initContainers') };
}

const POD_SPEC: Restriction = {
  field: 'spec',
  fix: 'undo the change, give the Pod a new name, or use a Deployment',
  refuses: ({ before, after }) =>
    !isStoredAlike(withoutMutableFields(before), withoutMutableFields(after), 'core.v1.PodSpec') &&
    'cannot change, but for images, tolerations and the deadline',
};

const POD_GATES: Restriction = {
  field: 'spec.schedulingGates',
  fix: POD_SPEC.fix,
  refuses: ({ before, after }) => {
    const had = listAt(before, 'spec', 'schedulingGates').map(({ name }) => name);
    return listAt(after, 'spec', 'schedulingGates').some(({ name }) => !had.includes(name)) && 'cannot gain a gate';
  },
};

const NULLED_PROBE: Restriction = {
  field: 'spec.template',
  fix: 'leave the probe out, in place of null',
  refuses: ({ before, after, applier }) => {
    const [was, is] = [containersOf(podSpecOf(before) ?? {}), containersOf(podSpecOf(after) ?? {})];
    const probe = ['livenessProbe', 'readinessProbe', 'startupProbe'].find((field) =>
      is.some((now) => now[field] === null && was.some((old) => old.name === now.name && old[field])),
    );
    return (
      probe !== undefined &&
      (applier?.appliesServerSide ?? true) &&
      `cannot get a ${probe} of null by server-side apply, which leaves the probe's defaults in place`
    );
  },
};

/** For a field whose type has defaults. */
function storedAs(field: string, type: string): Restriction {
  const read = (manifest: Manifest): unknown => valueAt(manifest, ...field.split('.')) ?? {};
  return {
    field,
    fix: RENAME,
    refuses: ({ before, after }) => !isStoredAlike(read(before), read(after), type) && 'cannot change',
  };
}

/** An indexed Job may grow or shrink, if its parallelism does too. */
const COMPLETIONS = onlyIf(
  ({ after }) => !isElastic(fieldsAt(after, 'spec')),
  fixed('spec.completions', RENAME, orElse(1)),
);

function isElastic({ completionMode, completions, parallelism }: Fields = {}): boolean {
  return completionMode === 'Indexed' && completions === parallelism;
}

const LOAD_BALANCER_CLASS = onlyIf(
  ({ before, after }) => [before, after].every((service) => textAt(service, 'spec', 'type') === 'LoadBalancer'),
  fixed('spec.loadBalancerClass'),
);

/** Unless it is stated, the cluster fills it in with a value that Git does not know. */
const VOLUME_NAME = onlyIf(
  ({ before, after }) => [before, after].every((claim) => valueAt(claim, 'spec', 'volumeName') !== undefined),
  fixed('spec.volumeName', NEW_CLAIM),
);

/** The server copies each of the two fields to the other, and keeps the copy when Git drops the original. */
const DATA_SOURCE: Restriction = {
  field: 'spec.dataSource',
  fix: NEW_CLAIM,
  refuses: ({ before, after }) => {
    const [was, is] = [before, after].map(
      ({ spec }) => fieldsAt(spec, 'dataSource') ?? fieldsAt(spec, 'dataSourceRef'),
    );
    return is !== undefined && canonical(was) !== canonical(is) && 'cannot change';
  },
};

const NODE_AFFINITY = onlyIf(({ before }) => valueAt(before.spec, 'nodeAffinity') != null, fixed('spec.nodeAffinity'));

const SELECTOR = fixed(
  'spec.selector',
  'keep the old selector, or give the workload a new name so that it is made anew',
);
const ROLE = fixed('roleRef', RENAME, (role) => [textAt(role, 'kind'), textAt(role, 'name')]);
const VOLUME_SOURCES = [
  ...'driver volumeHandle fsType volumeAttributes'.split(' ').map((field) => `csi.${field}`),
  ...'nodeStage nodePublish controllerPublish'.split(' ').map((stage) => `csi.${stage}SecretRef`),
  ...'hostPath.path local.path local.fsType nfs iscsi fc'.split(' '),
];
const VOLUME_MODE = fixed('spec.volumeMode', NEW_CLAIM, orElse('Filesystem'));

export const RESTRICTIONS: Readonly<Record<string, readonly Restriction[]>> = {
  'Deployment.apps': [SELECTOR, TO_RECREATE, NULLED_PROBE],
  'DaemonSet.apps': [SELECTOR, NULLED_PROBE],
  'ReplicaSet.apps': [SELECTOR],
  'StatefulSet.apps': [
    fixed('spec.selector', ORPHAN),
    fixed('spec.volumeClaimTemplates', ORPHAN, completeTemplates),
    fixed('spec.serviceName', ORPHAN),
    fixed('spec.podManagementPolicy', ORPHAN, orElse('OrderedReady')),
    NULLED_PROBE,
  ],
  'Job.batch': [
    storedAs('spec.template', 'core.v1.PodTemplateSpec'),
    COMPLETIONS,
    fixed('spec.completionMode', RENAME, orElse('NonIndexed')),
    storedAs('spec.podFailurePolicy', 'batch.v1.PodFailurePolicy'),
    ...['selector', 'successPolicy', 'backoffLimitPerIndex', 'managedBy'].map((field) => fixed(`spec.${field}`)),
  ],
  Pod: [POD_SPEC, POD_GATES],
  PersistentVolumeClaim: [
    CLAIM_CLASS,
    CLAIM_SIZE,
    VOLUME_MODE,
    fixed('spec.accessModes', NEW_CLAIM),
    fixed('spec.selector', NEW_CLAIM),
    DATA_SOURCE,
    VOLUME_NAME,
  ],
  PersistentVolume: [VOLUME_MODE, NODE_AFFINITY, ...VOLUME_SOURCES.map((source) => fixed(`spec.${source}`))],
  'RoleBinding.rbac.authorization.k8s.io': [ROLE],
  'ClusterRoleBinding.rbac.authorization.k8s.io': [ROLE],
  ConfigMap: FROZEN,
  Secret: [...FROZEN, fixed('type', RENAME, orElse('Opaque'))],
  Service: [CLUSTER_IP, LOAD_BALANCER_CLASS],
  ResourceQuota: [fixed('spec.scopes', RENAME, (scopes) => [...new Set([scopes ?? []].flat().map(String))].sort())],
  'EndpointSlice.discovery.k8s.io': [fixed('addressType')],
  'RuntimeClass.node.k8s.io': [fixed('handler')],
  'CSIDriver.storage.k8s.io': [
    fixed('spec.attachRequired', RENAME, orElse(true)),
    fixed('spec.volumeLifecycleModes', RENAME, (modes) => (canonical(modes) ? modes : ['Persistent'])),
  ],
  'StorageClass.storage.k8s.io': [
    fixed('provisioner'),
    fixed('parameters'),
    fixed('reclaimPolicy', RENAME, orElse('Delete')),
    fixed('volumeBindingMode', RENAME, orElse('Immediate')),
  ],
  'PriorityClass.scheduling.k8s.io': [
    fixed('value'),
    fixed('preemptionPolicy', RENAME, orElse('PreemptLowerPriority')),
  ],
  'IngressClass.networking.k8s.io': [fixed('spec.controller')],
  [CRD]: [fixed('spec.scope', 'undo the change'), STORED_VERSION],
};
