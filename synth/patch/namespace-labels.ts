import type { IConstruct } from 'constructs';
import { ensureState, stateKey } from '../../tree/state';
import { declaredBy } from '../../tree/topics';
import { NAMESPACE_LABELS, type NamespaceLabels } from '../model';

/** On the owner of Namespaces: those that got their labels ahead of the patches, which may have removed some. */
export const LABELLED = stateKey<Set<string>>('labelled-namespaces');
const DECLARED = stateKey<NamespaceLabels[]>('namespace-labels-in-cluster');

/** For a Namespace that patches are about to see. The caller adds those that it lacks. */
export function labelsAheadOfPatches(cluster: IConstruct, owner: IConstruct, name: string): Record<string, string> {
  ensureState(owner, LABELLED, () => new Set()).add(name);
  const all = ensureState(cluster, DECLARED, () =>
    cluster.node.findAll().flatMap((each) => declaredBy(each, NAMESPACE_LABELS)),
  );
  return Object.assign({}, ...all.filter(({ namespace }) => namespace === name).map(({ labels }) => labels));
}
