// Reads namespaces of a cluster: what people and their tools put there, and not what controllers made of it.
import { chunks } from '../../../base/collections';
import { groupKindOf, identityOf, listAt, type Manifest, textAt, valueAt } from '../../../base/manifest';
import { SlipwayError } from '../../../base/problems';
import type { Outcome } from '../../../readers/manifests/programs';
import type { Kubectl } from '../../kubectl';
import type { Source } from '../model';
import { RELEASE_RECORD, releasesIn } from './helm-release';
import { appliersOf } from './server-fields';
import { newUnit } from './units';

const PASSING =
  /^(events|leases|controllerrevisions|localsubjectaccessreviews|csistoragecapacities)(\.|$)|\.metrics\.k8s\.io$/;
const GIVEN = new Set(['ConfigMap/kube-root-ca.crt', 'ConfigMap/openshift-service-ca.crt', 'Service/kubernetes']);
/** Controllers that set no owner reference mark what they make with one of these. */
const MADE_BY_CONTROLLER = [
  'cert-manager.io/certificate-name',
  'helm.toolkit.fluxcd.io/name',
  'endpoints.kubernetes.io/managed-by',
];
/** A cluster may have hundreds of kinds, and each call of kubectl has a time limit. */
const KINDS_AT_ONCE = 20;
const RBAC = 'rbac.authorization.k8s.io';

export interface LiveOptions {
  readonly namespaces: readonly string[];
  /** Only these Helm releases, and nothing else of their namespaces. */
  readonly releases?: readonly string[];
  /** Paths of charts by the names of their releases. */
  readonly charts: ReadonlyMap<string, string>;
}

export async function readLive(kubectl: Kubectl, options: LiveOptions): Promise<Source> {
  await kubectl.requireReachable();
  const listKinds = (): Promise<Outcome> =>
    kubectl.run(['api-resources', '--namespaced', '--verbs=list', '--output=name']);
  const listing = await listKinds();
  const resources = listing.stdout.split('\n').filter((name) => name && !PASSING.test(name));
  const source: Source = { units: [], variables: new Map(), notes: [] };
  if (!listing.ok) source.notes.push(`Some APIs did not answer, and were not read: ${listing.stderr}`);
  // What cannot be read would be missing from the module, and the comparison would not know.
  const read = async (...args: readonly string[]): Promise<Manifest[]> => {
    const { ok, stdout, stderr } = await kubectl.run(['get', ...args, '--show-managed-fields', '--output=json']);
    if (ok) return listAt(JSON.parse(stdout), 'items') as Manifest[];
    const fix = 'use a context that may list every kind there, Secrets included';
    throw new SlipwayError(`kubectl cannot read it all: ${stderr.split('\n').at(-1)}`, fix);
  };
  // A CRD may be deleted meanwhile.
  const readKinds = (kinds: readonly string[], namespace: string): Promise<Manifest[]> =>
    read(kinds.join(), `--namespace=${namespace}`).catch(async (error: unknown) => {
      const { ok, stdout } = await listKinds();
      const left = kinds.filter((kind) => stdout.split('\n').includes(kind));
      if (!ok || left.length === kinds.length) throw error;
      return left.length > 0 ? readKinds(left, namespace) : [];
    });
  const shared = await read(`namespaces,clusterrolebindings.${RBAC},clusterroles.${RBAC}`);
  for (const namespace of new Set(options.namespaces)) {
    const home = shared.find(({ kind, metadata }) => kind === 'Namespace' && metadata.name === namespace);
    if (!home)
      throw new SlipwayError(`the cluster has no namespace '${namespace}'`, "list them with 'kubectl get namespaces'");
    const found: Manifest[] = [];
    for (const batch of chunks(resources, KINDS_AT_ONCE)) found.push(...(await readKinds(batch, namespace)));
    const releases = releasesIn(found, options, source.notes);
    const inRelease = new Set(
      releases.flatMap(({ objects }) => objects).flatMap((object) => identitiesOf(object, namespace)),
    );
    const isDerived = derivedTest(found);
    const own = [home, ...found, ...grantsOf(namespace, shared)].filter(
      (object) => !inRelease.has(identityOf(object)) && !isDerived(object),
    );
    const isChosen = ({ metadata }: Manifest): boolean =>
      !options.releases || options.releases.includes(metadata.annotations?.['meta.helm.sh/release-name'] ?? '');
    const objects = own.filter(isChosen).map(withoutScaledReplicas(found));
    source.units.push({ ...newUnit(namespace, namespace, objects), releases });
  }
  return source;
}

/** A chart's object may leave its namespace out, or name one though its kind has none. */
function identitiesOf(object: Manifest, fallback: string): string[] {
  const { name, namespace = fallback } = object.metadata;
  return [namespace, undefined].map((each) => identityOf({ ...object, metadata: { name, namespace: each } }));
}

function derivedTest(all: readonly Manifest[]): (object: Manifest) => boolean {
  const ofKind = (groupKind: string): Manifest[] => all.filter((object) => groupKindOf(object) === groupKind);
  const claimStems = new Set(
    ofKind('StatefulSet.apps').flatMap((set) =>
      listAt(set, 'spec', 'volumeClaimTemplates').map(
        (claim) => `${textAt(claim, 'metadata', 'name')}-${set.metadata.name}`,
      ),
    ),
  );
  return (object) => {
    const { kind, metadata } = object;
    const marks = { ...metadata.labels, ...metadata.annotations };
    if (kind === 'Namespace') return Object.keys(marks).every((key) => /^(kubectl\.)?kubernetes\.io\//.test(key));
    if (kind === 'ServiceAccount' && metadata.name === 'default') return appliersOf(object).length === 0;
    return (
      listAt(metadata, 'ownerReferences').length > 0 ||
      metadata.deletionTimestamp !== undefined ||
      object.type === RELEASE_RECORD ||
      GIVEN.has(`${kind}/${metadata.name}`) ||
      MADE_BY_CONTROLLER.some((key) => key in marks) ||
      ('helm.sh/hook' in marks && (kind === 'Job' || kind === 'Pod')) ||
      (listAt(metadata, 'managedFields').length > 0 && appliersOf(object).length === 0) ||
      (kind === 'PersistentVolumeClaim' && claimStems.has(metadata.name.replace(/-\d+$/, '')))
    );
  };
}

/** The ClusterRoleBindings that are for this namespace's accounts alone, and the ClusterRoles that only they use. */
function grantsOf(namespace: string, shared: readonly Manifest[]): Manifest[] {
  const bindings = shared.filter(({ kind }) => kind === 'ClusterRoleBinding');
  const isOwn = (binding: Manifest): boolean => {
    const subjects = listAt(binding, 'subjects');
    return subjects.length > 0 && subjects.every((subject) => subject.namespace === namespace);
  };
  const isOwnRole = ({ kind, metadata }: Manifest): boolean => {
    const users =
      kind === 'ClusterRole' ? bindings.filter((each) => textAt(each, 'roleRef', 'name') === metadata.name) : [];
    return users.length > 0 && users.every(isOwn);
  };
  return [...bindings.filter(isOwn), ...shared.filter(isOwnRole)].filter(
    ({ metadata }) => !metadata.labels?.['kubernetes.io/bootstrapping'],
  );
}

/** The number of replicas under an autoscaler is the autoscaler's. */
function withoutScaledReplicas(all: readonly Manifest[]): (object: Manifest) => Manifest {
  const targets = all.filter(({ kind }) => kind === 'HorizontalPodAutoscaler' || kind === 'ScaledObject');
  const scaled = new Set(
    targets
      .map((each) => valueAt(each, 'spec', 'scaleTargetRef'))
      .map((ref) => `${textAt(ref, 'kind') ?? 'Deployment'}/${textAt(ref, 'name')}`),
  );
  return (object) => {
    if (scaled.has(`${object.kind}/${object.metadata.name}`)) Reflect.deleteProperty(Object(object.spec), 'replicas');
    return object;
  };
}
