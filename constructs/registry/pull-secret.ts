// Under a Platform, a step finds the pods that pull from a registry. Under a stock App, each construct asks here.
import type { IConstruct } from 'constructs';
import { parseImage } from '../../synth/images/reference';
import { serves } from '../../synth/registry/directory';
import type { RegistryFacts } from '../../synth/registry/topic';
import { platformOf } from '../core/platform';

const registriesByRoot = new WeakMap<IConstruct, RegistryFacts[]>();

export function rememberRegistry({ node: { root } }: IConstruct, facts: RegistryFacts): void {
  registriesByRoot.set(root, [...(registriesByRoot.get(root) ?? []), facts]);
}

/** Under a stock App, the name of the Secret with which a pod pulls the image, if it lies on a Registry. */
export function pullSecretFor(scope: IConstruct, image: string): string | undefined {
  const registries = platformOf(scope) ? undefined : registriesByRoot.get(scope.node.root);
  const reference = registries && parseImage(image);
  return reference && registries.find((facts) => serves(facts, reference))?.pullSecret.name;
}
