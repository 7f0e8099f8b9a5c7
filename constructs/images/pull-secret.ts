// Under a Platform, a step finds the pods that pull from a registry. Under a stock App, each construct asks here.
import type { IConstruct } from 'constructs';
import { parseImage } from '../../synth/image-reference';
import { pathOf, report } from '../../synth/ledger';
import { serves } from '../../synth/registry/directory';
import { serviceHostFault } from '../../synth/registry/rules';
import type { RegistryFacts } from '../../synth/registry/topic';
import { clusterOf } from '../core/cluster';

interface Neighbour {
  readonly registry: IConstruct;
  readonly facts: RegistryFacts;
}

const registries = new WeakMap<IConstruct, Neighbour[]>();

/** The registries made so far in the construct's Cluster or, if it has none, in its App. */
export function neighboursOf(construct: IConstruct): Neighbour[] {
  const home = clusterOf(construct) ?? construct.node.root;
  if (!registries.has(home)) registries.set(home, []);
  return registries.get(home)!;
}

/** Under a stock App, the name of the Secret with which a pod pulls the image, if it lies on a Registry. */
export function pullSecretFor(scope: IConstruct, image: string): string | undefined {
  const reference = clusterOf(scope) ? undefined : parseImage(image);
  const found = reference && neighboursOf(scope).find(({ facts }) => serves(facts, reference));
  if (!reference || !found) return undefined;
  if (found.facts.serviceHosts.includes(reference.host)) report(scope, serviceHostFault(pathOf(found.registry), image));
  return found.facts.pullSecret.name;
}
