import { groupKindOf } from '../../base/manifest';
import { pathOf } from '../../tree/paths';
import { getState } from '../../tree/state';
import { type ClusterModel, type Declared, NAMESPACE_LABELS, type NamespaceLabels } from '../model';
import { LABELLED } from '../patch/namespace-labels';

/** A label that the Namespace has already stays. */
export function labelNamespaces(cluster: ClusterModel): void {
  const declared = cluster.declared(NAMESPACE_LABELS);
  if (declared.length === 0) return;
  const namespaces = cluster.items.filter(({ manifest }) => groupKindOf(manifest) === 'Namespace');
  const byName = new Map(namespaces.map((item) => [item.manifest.metadata.name, item]));
  const setters = new Map<string, Declared<NamespaceLabels>>();
  for (const each of declared) {
    const { namespace = '', labels } = each.value;
    const complain = (cause: string, fix: string): void =>
      cluster.report(each.owner, { rule: 'invalid-prop', cause, fix });
    const item = byName.get(namespace);
    if (item && !getState(item.owner, LABELLED)?.has(namespace))
      item.manifest.metadata.labels = { ...labels, ...item.manifest.metadata.labels };
    if (!item)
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
