import type { IConstruct } from 'constructs';
import { groupBy } from '../../base/collections';
import { ensureState, stateKey } from '../../tree/state';
import { declaredBy } from '../../tree/topics';
import { NAMESPACE_LABELS, type NamespaceLabels } from '../model';

/** On the owner of Namespaces: those that got their labels ahead of the patches, which may have removed some. */
export const LABELLED = stateKey<Set<string>>('labelled-namespaces');
const DECLARED = stateKey<Map<string | undefined, NamespaceLabels[]>>('namespace-labels-in-cluster');

/** For a Namespace that patches are about to see. The caller adds those that it lacks. */
export function labelsAheadOfPatches(cluster: IConstruct, owner: IConstruct, name: string): Record<string, string> {
  ensureState(owner, LABELLED, () => new Set()).add(name);
  const all = ensureState(cluster, DECLARED, () =>
    groupBy(
      cluster.node.findAll().flatMap((each) => declaredBy(each, NAMESPACE_LABELS)),
      ({ namespace }) => namespace,
    ),
  );
  return Object.assign({}, ...(all.get(name) ?? []).map(({ labels }) => labels));
}
