import type { IConstruct } from 'constructs';
import { groupKindOf } from '../../base/manifest';
import { pathOf } from '../../tree/paths';
import { ensureState, getState, stateKey } from '../../tree/state';
import { declaredBy, topic } from '../../tree/topics';
import type { ClusterModel, Declared } from '../model';

export interface NamespaceLabels {
  readonly namespace: string | undefined;
  readonly labels: Readonly<Record<string, string>>;
}

export const NAMESPACE_LABELS = topic<NamespaceLabels>('namespace-labels');

/** On a Cluster: the Namespaces that got their labels ahead of the patches, which may have removed some. */
const LABELLED = stateKey<Set<string>>('labelled-namespaces');
const DECLARED = stateKey<NamespaceLabels[]>('namespace-labels-in-cluster');

/** For a Namespace that patches are about to see. The caller adds those that it lacks. */
export function labelsAheadOfPatches(cluster: IConstruct, name: string): Record<string, string> {
  ensureState(cluster, LABELLED, () => new Set()).add(name);
  const all = ensureState(cluster, DECLARED, () =>
    cluster.node.findAll().flatMap((each) => declaredBy(each, NAMESPACE_LABELS)),
  );
  return Object.assign({}, ...all.filter(({ namespace }) => namespace === name).map(({ labels }) => labels));
}

/** A label that the Namespace has already stays. */
export function labelNamespaces(cluster: ClusterModel): void {
  const declared = cluster.declared(NAMESPACE_LABELS);
  if (declared.length === 0) return;
  const namespaces = cluster.items.filter(({ manifest }) => groupKindOf(manifest) === 'Namespace');
  const byName = new Map(namespaces.map(({ manifest: { metadata } }) => [metadata.name, metadata]));
  const setters = new Map<string, Declared<NamespaceLabels>>();
  for (const each of declared) {
    const { namespace = '', labels } = each.value;
    const complain = (cause: string, fix: string): void =>
      cluster.report(each.owner, { rule: 'invalid-prop', cause, fix });
    const metadata = byName.get(namespace);
    if (metadata && !getState(cluster.owner, LABELLED)?.has(namespace))
      metadata.labels = { ...labels, ...metadata.labels };
    if (!metadata)
      complain(
        `namespaceLabels is set, but the platform does not make the namespace '${namespace}'`,
        'use another namespace, or declare that Namespace as an object',
      );
    for (const [key, value] of Object.entries(labels)) {
      const other = setters.get(`${namespace}/${key}`) ?? each;
      setters.set(`${namespace}/${key}`, other);
      if (other.value.labels[key] !== value)
        complain(
          `${pathOf(other.owner)} gives the namespace '${namespace}' another value for ${key}`,
          'make the two agree',
        );
    }
  }
}
