import { fieldsAt, groupKindOf, listAt, type Manifest, textAt } from './manifest';

/** Each of Kubernetes' own groups, with those of its kinds that have no namespace. */
const BUILT_IN: Readonly<Record<string, string>> = {
  '': 'Namespace Node PersistentVolume ComponentStatus',
  'admissionregistration.k8s.io':
    'MutatingWebhookConfiguration ValidatingWebhookConfiguration ValidatingAdmissionPolicy ' +
    'ValidatingAdmissionPolicyBinding MutatingAdmissionPolicy MutatingAdmissionPolicyBinding',
  'apiextensions.k8s.io': 'CustomResourceDefinition',
  'apiregistration.k8s.io': 'APIService',
  apps: '',
  'authentication.k8s.io': 'TokenReview SelfSubjectReview',
  'authorization.k8s.io': 'SubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview',
  autoscaling: '',
  batch: '',
  'certificates.k8s.io': 'CertificateSigningRequest ClusterTrustBundle',
  'coordination.k8s.io': '',
  'discovery.k8s.io': '',
  'events.k8s.io': '',
  extensions: 'PodSecurityPolicy',
  'flowcontrol.apiserver.k8s.io': 'FlowSchema PriorityLevelConfiguration',
  'networking.k8s.io': 'IngressClass IPAddress ServiceCIDR',
  'node.k8s.io': 'RuntimeClass',
  policy: 'PodSecurityPolicy',
  'rbac.authorization.k8s.io': 'ClusterRole ClusterRoleBinding',
  'resource.k8s.io': 'DeviceClass ResourceSlice',
  'scheduling.k8s.io': 'PriorityClass',
  'storage.k8s.io': 'StorageClass CSIDriver CSINode VolumeAttachment VolumeAttributesClass',
};

/** Well-known custom kinds with no namespace, for clusters whose CRDs come from elsewhere. */
const WELL_KNOWN: Readonly<Record<string, string>> = {
  'cert-manager.io': 'ClusterIssuer',
  'external-secrets.io': 'ClusterSecretStore ClusterExternalSecret',
  'gateway.networking.k8s.io': 'GatewayClass',
  'hive.openshift.io': 'ClusterImageSet',
  'kyverno.io': 'ClusterPolicy',
  'security.openshift.io': 'SecurityContextConstraints',
  'snapshot.storage.k8s.io': 'VolumeSnapshotClass VolumeSnapshotContent',
};

export const CLUSTER_SCOPED: ReadonlySet<string> = new Set(
  Object.entries({ ...BUILT_IN, ...WELL_KNOWN }).flatMap(([group, kinds]) =>
    kinds ? kinds.split(' ').map((kind) => (group ? `${kind}.${group}` : kind)) : [],
  ),
);

export const CRD = 'CustomResourceDefinition.apiextensions.k8s.io';

/** The API server's default range. */
export const NODE_PORT_RANGE = { min: 30000, max: 32767 } as const;

const BUILT_IN_GROUPS: ReadonlySet<string> = new Set(Object.keys(BUILT_IN));

export function isBuiltInGroup(group: string): boolean {
  return BUILT_IN_GROUPS.has(group);
}

export interface DefinedKind {
  /** `Kind.group`. */
  readonly groupKind: string;
  /** Each `group/version` that is served. */
  readonly apis: readonly string[];
  readonly clusterScoped: boolean;
}

/** What a CustomResourceDefinition defines; undefined for any other object. */
export function kindDefinedBy(manifest: Manifest): DefinedKind | undefined {
  if (manifest.kind !== 'CustomResourceDefinition' || groupKindOf(manifest) !== CRD) return undefined;
  const spec = fieldsAt(manifest, 'spec');
  const group = textAt(spec, 'group') ?? '';
  const served = listAt(spec, 'versions').filter((version) => version.served !== false);
  return {
    groupKind: `${textAt(spec, 'names', 'kind') ?? ''}.${group}`,
    apis: served.map((version) => `${group}/${textAt(version, 'name') ?? ''}`),
    clusterScoped: spec?.scope === 'Cluster',
  };
}

/** Kubernetes' own, the listed ones, and those that a CRD among the objects defines. */
export function clusterScopedKindsOf(objects: readonly Manifest[], listed: readonly string[] = []): Set<string> {
  const defined = objects.map(kindDefinedBy).flatMap((each) => (each?.clusterScoped ? each.groupKind : []));
  return new Set([...CLUSTER_SCOPED, ...listed, ...defined]);
}
