import type { Construct } from 'constructs';
import type { Fields, Metadata } from '../../base/manifest';
import { Resource } from '../core/resource';

const apiGroup = 'rbac.authorization.k8s.io';

/** The account of one of our own jobs, with a role of its own. */
export function addAccount(scope: Construct, account: Metadata, kind: 'Role' | 'ClusterRole', rules: Fields[]): void {
  const { name, namespace } = account;
  const isLocal = kind === 'Role';
  const metadata = isLocal ? account : { name: namespace ? `${namespace}-${name}` : name };
  new Resource(scope, 'account', { apiVersion: 'v1', kind: 'ServiceAccount', metadata: account });
  new Resource(scope, 'role', { apiVersion: `${apiGroup}/v1`, kind, metadata, rules });
  new Resource(scope, 'binding', {
    apiVersion: `${apiGroup}/v1`,
    kind: `${kind}Binding`,
    metadata,
    roleRef: { apiGroup, kind, name: metadata.name },
    subjects: [{ kind: 'ServiceAccount', name, namespace: isLocal ? namespace : (namespace ?? 'default') }],
  });
}
