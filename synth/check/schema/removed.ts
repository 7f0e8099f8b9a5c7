// The beta APIs that Kubernetes has stopped serving, after its Deprecated API Migration Guide.

export interface Removal {
  /** The first minor release without it. */
  readonly release: number;
  /** The apiVersion to move to, if there is one. */
  readonly successor?: string;
}

const WORKLOADS = 'Deployment DaemonSet ReplicaSet StatefulSet';

/** The apiVersion, its kinds (`*` for all the rest), the release and the successor. */
const REMOVALS: readonly (readonly [string, string, number, string?])[] = [
  ['extensions/v1beta1', WORKLOADS, 16, 'apps/v1'],
  ['extensions/v1beta1', 'NetworkPolicy', 16, 'networking.k8s.io/v1'],
  ['extensions/v1beta1', 'PodSecurityPolicy', 16],
  ['extensions/v1beta1', 'Ingress', 22, 'networking.k8s.io/v1'],
  ['apps/v1beta1', '*', 16, 'apps/v1'],
  ['apps/v1beta2', '*', 16, 'apps/v1'],
  ['networking.k8s.io/v1beta1', 'Ingress IngressClass', 22, 'networking.k8s.io/v1'],
  [
    'admissionregistration.k8s.io/v1beta1',
    'MutatingWebhookConfiguration ValidatingWebhookConfiguration',
    22,
    'admissionregistration.k8s.io/v1',
  ],
  ['apiextensions.k8s.io/v1beta1', '*', 22, 'apiextensions.k8s.io/v1'],
  ['apiregistration.k8s.io/v1beta1', '*', 22, 'apiregistration.k8s.io/v1'],
  ['authentication.k8s.io/v1beta1', 'TokenReview', 22, 'authentication.k8s.io/v1'],
  ['authorization.k8s.io/v1beta1', '*', 22, 'authorization.k8s.io/v1'],
  ['certificates.k8s.io/v1beta1', 'CertificateSigningRequest', 22, 'certificates.k8s.io/v1'],
  ['coordination.k8s.io/v1beta1', 'Lease', 22, 'coordination.k8s.io/v1'],
  ['rbac.authorization.k8s.io/v1beta1', '*', 22, 'rbac.authorization.k8s.io/v1'],
  ['scheduling.k8s.io/v1beta1', '*', 22, 'scheduling.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'CSIDriver CSINode StorageClass VolumeAttachment', 22, 'storage.k8s.io/v1'],
  ['batch/v1beta1', '*', 25, 'batch/v1'],
  ['discovery.k8s.io/v1beta1', '*', 25, 'discovery.k8s.io/v1'],
  ['events.k8s.io/v1beta1', '*', 25, 'events.k8s.io/v1'],
  ['autoscaling/v2beta1', '*', 25, 'autoscaling/v2'],
  ['policy/v1beta1', 'PodDisruptionBudget', 25, 'policy/v1'],
  ['policy/v1beta1', 'PodSecurityPolicy', 25],
  ['node.k8s.io/v1beta1', '*', 25, 'node.k8s.io/v1'],
  ['autoscaling/v2beta2', '*', 26, 'autoscaling/v2'],
  ['flowcontrol.apiserver.k8s.io/v1beta1', '*', 26, 'flowcontrol.apiserver.k8s.io/v1'],
  ['storage.k8s.io/v1beta1', 'CSIStorageCapacity', 27, 'storage.k8s.io/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta2', '*', 29, 'flowcontrol.apiserver.k8s.io/v1'],
  ['flowcontrol.apiserver.k8s.io/v1beta3', '*', 32, 'flowcontrol.apiserver.k8s.io/v1'],
];

export function removalOf(apiVersion: string, kind: string): Removal | undefined {
  const row = REMOVALS.find(([api, kinds]) => api === apiVersion && (kinds === '*' || kinds.split(' ').includes(kind)));
  return row && { release: row[2], successor: row[3] };
}
