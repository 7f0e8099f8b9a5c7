// What a cluster will hold: its objects, what controllers make of them, and what the user says is there.

import { isBuiltInGroup } from '../../../base/kinds';
import { fieldsAt, groupKindOf, groupOf, labelOf, listAt, textAt, valueAt } from '../../../base/manifest';
import { closest } from '../../../base/names';
import { toolNamespaceOf } from '../../gitops/drivers';
import { type ClusterModel, type Finding, findingOn, type Item, originalOf } from '../../model';
import { madeBy } from '../../order/makers';
import { declaredFor } from '../scopes';
import { EXISTING } from '../settings';

export interface Reference {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export interface Doubt {
  readonly rule: string;
  /** Follows the object's name. */
  readonly cause: string;
  readonly fix: string;
  /** What the cluster seems to lack. If something might yet make it, the finding is a warning. */
  readonly lacking?: Omit<Reference, 'name'>;
  /** The cluster may well work all the same. */
  readonly mild?: boolean;
  /** It is an error whoever wrote the object. */
  readonly isProven?: boolean;
}

/** Every cluster has these; `*` is any namespace. */
const GIVEN = [
  'ServiceAccount/*/default',
  'ConfigMap/*/kube-root-ca.crt',
  'ConfigMap/*/openshift-service-ca.crt',
  'Service/default/kubernetes',
];
/** Groups whose objects lead to no pod, Service or configuration that `madeBy` does not know of. */
const PASSIVE_GROUP =
  /^(traefik\.io|k8s\.nginx\.org|route\.openshift\.io|cert-manager\.io|bitnami\.com|external-secrets\.io|cloud\.google\.com|networking\.gke\.io)$/;
const PASSIVE_KIND = /^((Service|Pod)Monitor|PrometheusRule|\w+Route|ReferenceGrant|BackendTLSPolicy|\w+Repository)$/;
const WRITING_VERBS = ['*', 'create', 'update', 'patch'];
const WRITING_ROLES = ['cluster-admin', 'admin', 'edit'];

/** Tells whether every cluster has an object, or the user says that this one does. */
export function existenceTest(cluster: ClusterModel): (reference: Reference) => boolean {
  const declared = [...declaredFor(cluster, EXISTING).map(({ value }) => value), ...(cluster.settings.existing ?? [])];
  const known = new Set([
    ...GIVEN,
    ...declared.map(({ kind, namespace = '*', name }) => `${kind}/${namespace}/${name}`),
  ]);
  return ({ kind, namespace, name }) =>
    [namespace, '*'].some((place) => [name, '*'].some((one) => known.has(`${kind}/${place}/${one}`)));
}

export class Inventory {
  readonly findings: Finding[] = [];
  /** By kind, namespace and name. An object that a controller makes is listed under the item that asks for it. */
  private readonly objects = new Map<string, Map<string, Map<string, Item>>>();
  readonly isDeclared: (reference: Reference) => boolean;
  private writers?: Set<string>;

  constructor(
    readonly cluster: ClusterModel,
    readonly items: readonly Item[],
  ) {
    this.isDeclared = existenceTest(cluster);
    for (const item of items) {
      const manifest = originalOf(item);
      const { namespace = '', name } = manifest.metadata;
      // Knative and others have a `Service` too.
      const kind = manifest.kind === 'Service' && manifest.apiVersion !== 'v1' ? groupKindOf(manifest) : manifest.kind;
      this.named(kind, namespace).set(name, item);
      for (const made of madeBy(manifest)) {
        const names = this.named(made.kind, namespace);
        if (!names.has(made.name)) names.set(made.name, item);
      }
    }
  }

  find({ kind, namespace, name }: Reference): Item | undefined {
    return this.objects.get(kind)?.get(namespace)?.get(name);
  }

  all(kind: string): Item[] {
    const items: Item[] = [];
    this.objects.get(kind)?.forEach((names) => names.forEach((item) => items.push(item)));
    return items;
  }

  /** The item behind a reference. If there is none, and none is declared to exist, that is reported. */
  resolve(user: Item, reference: Reference, rule: string, use: string, mild = false): Item | undefined {
    const found = this.find(reference);
    if (found || this.isDeclared(reference)) return found;
    const { kind, namespace, name } = reference;
    const places = this.objects.get(kind) ?? new Map<string, Map<string, Item>>();
    const guess = closest(name, places.get(namespace)?.keys() ?? []);
    const elsewhere = [...places].find(([, names]) => names.has(name))?.[0];
    const hint = guess ? `did you mean '${guess}'? ` : elsewhere ? `there is one in ${elsewhere}, out of reach. ` : '';
    const entry = `{ kind: '${kind}', name: '${name}', namespace: '${namespace}' }`;
    this.doubt(user, {
      rule,
      cause: `${use} the ${kind} '${name}', which nothing defines in the namespace ${namespace}`,
      fix: `${hint}${hint ? 'Otherwise define' : 'define'} it or, if it comes from outside, add ${entry} to the Cluster's existing`,
      lacking: reference,
      mild,
    });
    return undefined;
  }

  doubt(item: Item, { rule, cause, fix, lacking, mild, isProven }: Doubt): void {
    const unsure = mild || (item.traits.imported && !isProven) || (lacking && this.mayAppear(lacking));
    const label = labelOf(originalOf(item));
    this.findings.push(
      findingOn(item, { rule, severity: unsure ? 'warning' : 'error', cause: `${label} ${cause}`, fix }),
    );
  }

  private named(kind: string, namespace: string): Map<string, Item> {
    let places = this.objects.get(kind);
    if (!places) this.objects.set(kind, (places = new Map()));
    let names = places.get(namespace);
    if (!names) places.set(namespace, (names = new Map()));
    return names;
  }

  /** Whether the namespace is someone else's, or an operator, a Helm release or a job may put such an object there. */
  private mayAppear({ kind, namespace }: Omit<Reference, 'name'>): boolean {
    if (/^(kube|openshift)(-|$)/.test(namespace) || namespace === toolNamespaceOf(this.cluster.settings)) return true;
    this.writers ??= new Set(this.items.flatMap((item) => this.writesOf(item)));
    return this.writers.has(`${namespace}/*`) || this.writers.has(`${namespace}/${kind.toLowerCase()}s`);
  }

  /** `namespace/resource` for what an object may cause to be written, with `*` for any resource. */
  private writesOf(item: Item): string[] {
    const manifest = originalOf(item);
    const { kind, metadata, spec } = manifest;
    const group = groupOf(manifest);
    if (!isBuiltInGroup(group)) {
      if (item.unit.name === '_gitops' || PASSIVE_GROUP.test(group) || PASSIVE_KIND.test(kind)) return [];
      const targets = [metadata.namespace, textAt(spec, 'targetNamespace'), textAt(spec, 'destination', 'namespace')];
      return targets.flatMap((namespace) => (namespace ? `${namespace}/*` : []));
    }
    const roleRef = kind.endsWith('RoleBinding') ? fieldsAt(manifest, 'roleRef') : undefined;
    if (!roleRef) return [];
    const [roleKind, name] = [String(roleRef.kind), String(roleRef.name)];
    const role = this.find({ kind: roleKind, name, namespace: roleKind === 'Role' ? (metadata.namespace ?? '') : '' });
    const resources = listAt(role?.manifest, 'rules')
      .filter((rule) => textsAt(rule, 'verbs').some((verb) => WRITING_VERBS.includes(verb)))
      .flatMap((rule) => textsAt(rule, 'resources'));
    if (!role && WRITING_ROLES.includes(name)) resources.push('*');
    // An account that may write everywhere is taken to write at home; elsewhere, a custom resource would ask it to.
    const namespaces = metadata.namespace
      ? [metadata.namespace]
      : listAt(manifest, 'subjects').map((one) => textAt(one, 'namespace'));
    return namespaces.flatMap((namespace) => resources.map((resource) => `${namespace}/${resource}`));
  }
}

function textsAt(root: unknown, key: string): string[] {
  const list = valueAt(root, key);
  return Array.isArray(list) ? list.filter((entry) => typeof entry === 'string') : [];
}
