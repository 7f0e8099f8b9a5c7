// A workload's service account, and what it may do.
import type { Construct } from 'constructs';
import type { Fields } from '../../base/manifest';
import { shorten } from '../../base/names';
import * as is from '../../tree/props';
import { refuseProp } from '../core/refuse';
import { Resource } from '../core/resource';
import { metadataOf, type Subject } from './companions';
import { type NamedObject, objectOfKind, type ObjectRef, objectRef, use } from './objects';

export interface AccessRule {
  /** @default - the core group */
  readonly apiGroups?: readonly string[];
  readonly resources: readonly string[];
  readonly verbs: readonly string[];
  /** @default - every object */
  readonly resourceNames?: readonly string[];
}

export interface AccessProps {
  /**
   * An account that is made elsewhere, or `{ annotations }` for one of its own, as cloud identities need.
   * @default - its own if it has rules or roles; otherwise the pod gets no token
   */
  readonly serviceAccount?: ObjectRef | { readonly annotations?: Readonly<Record<string, string>> };
  /**
   * What it may do in its namespace.
   * @default - nothing
   */
  readonly rules?: readonly AccessRule[];
  /**
   * What it may do in the whole cluster.
   * @default - nothing
   */
  readonly clusterRules?: readonly AccessRule[];
  /**
   * Roles and ClusterRoles to grant in its namespace. A string names a ClusterRole, such as `view`.
   * @default - none
   */
  readonly roles?: readonly (string | NamedObject)[];
}

const RULES = is.listOf(
  is.objectOf<AccessRule>({
    apiGroups: is.listOf(is.anyText),
    resources: is.required(is.listOf(is.text)),
    verbs: is.required(is.listOf(is.text)),
    resourceNames: is.listOf(is.text),
  }),
);

export const ACCESS_PROPS: is.Shape<AccessProps> = {
  serviceAccount: is.either(objectRef('ServiceAccount'), is.objectOf({ annotations: is.mapOf(is.anyText) })),
  rules: RULES,
  clusterRules: RULES,
  roles: is.listOf(is.either(is.text, objectOfKind('Role', 'ClusterRole'))),
};

const RBAC = 'rbac.authorization.k8s.io';
const apiVersion = `${RBAC}/v1`;

/** Makes the objects, and returns fields of a pod spec. */
export function addAccess(scope: Construct, subject: Subject, props: AccessProps): Fields {
  const { serviceAccount, rules = [], clusterRules = [], roles = [] } = props;
  if (!serviceAccount && rules.length + clusterRules.length + roles.length === 0) {
    return subject.isBare ? {} : { automountServiceAccountToken: false };
  }
  const { name, namespace, selector: labels } = subject;
  const account = accountOf(scope, subject, serviceAccount ?? {});
  const bind = (kind: string, metadata: { name: string; namespace?: string }, role: Fields): Resource =>
    new Resource(scope, `${kind}-${metadata.name}`, {
      apiVersion,
      kind,
      metadata: { ...metadata, labels },
      roleRef: { apiGroup: RBAC, ...role },
      subjects: [{ kind: 'ServiceAccount', name: account, namespace }],
    });
  const grant = (kind: string, metadata: { name: string; namespace?: string }, given: readonly AccessRule[]): void => {
    if (given.length === 0) return;
    const complete = given.map((rule) => ({ ...rule, apiGroups: rule.apiGroups ?? [''] }));
    new Resource(scope, kind, { apiVersion, kind, metadata: { ...metadata, labels }, rules: complete });
    bind(`${kind}Binding`, metadata, { kind, name: metadata.name });
  };
  if (clusterRules.length > 0 && !namespace) {
    refuseProp(scope, 'clusterRules need a namespace for the account', 'set namespace');
  }
  grant('Role', { name, namespace }, rules);
  grant('ClusterRole', { name: `${namespace}.${name}` }, clusterRules);
  // A binding's role cannot change, so the binding is named after it.
  const granted = new Map(
    roles.map((role) => {
      const ref = { kind: typeof role === 'string' ? 'ClusterRole' : role.kind, name: use(scope, role) };
      return [shorten(`${name}.${ref.kind.toLowerCase()}.${ref.name}`, 253), ref];
    }),
  );
  for (const [binding, ref] of granted) bind('RoleBinding', { name: binding, namespace }, ref);
  // The accounts of cdk8s-plus turn the token off, which would void what is granted here.
  const isGranted = rules.length + clusterRules.length + roles.length > 0;
  return { serviceAccountName: account, automountServiceAccountToken: isGranted || undefined };
}

function accountOf(scope: Construct, subject: Subject, given: NonNullable<AccessProps['serviceAccount']>): string {
  if (typeof given === 'string' || 'node' in given) return use(scope, given);
  const metadata = { ...metadataOf(subject), annotations: given.annotations };
  return new Resource(scope, 'service-account', { apiVersion: 'v1', kind: 'ServiceAccount', metadata }).name;
}
