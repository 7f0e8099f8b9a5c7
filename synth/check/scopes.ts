import type { IConstruct } from 'constructs';
import { entryOf, type Topic } from '../ledger';
import type { ClusterModel, Declared } from '../model';

/** What one construct has declared on a topic. */
export function declaredBy<T>(construct: IConstruct, { name }: Topic<T>): T[] {
  const declared = entryOf(construct)?.declared ?? [];
  return declared.filter(({ topic }) => topic === name).map(({ value }) => value as T);
}

/** What is declared in a cluster, and above it on the Platform. */
export function declaredFor<T>(cluster: ClusterModel, topic: Topic<T>): Declared<T>[] {
  const above = cluster.owner.node.scopes.slice(0, -1);
  const inherited = above.flatMap((owner) => declaredBy(owner, topic).map((value) => ({ value, owner })));
  return [...inherited, ...cluster.declared(topic)];
}
