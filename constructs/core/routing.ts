import type { IConstruct } from 'constructs';
import { CONTROLLERS } from '../../synth/routes/controllers';
import { isAtLeast, ROUTING, type Routing } from '../../synth/routes/routing';
import { ensureState, getState, stateKey } from '../../tree/state';
import { controllerOf, flavorOf, inheritedProp, scopeThatSets } from './inherited';
import type { IngressController } from './route-defaults';

export function classOf(at: IConstruct, controller: IngressController): string | undefined {
  const flavor = flavorOf(at);
  const usual = flavor.ingress === controller ? flavor.ingressClass : CONTROLLERS[controller].defaultClass;
  return inheritedProp(at, 'ingressClass') ?? usual;
}

const KNOWN = stateKey<Routing>('known-routing');

/** It is the same for all that inherit the same props. */
export function routingOf(at: IConstruct): Routing {
  const scope = scopeThatSets(at) ?? at;
  return ensureState(scope, KNOWN, () => deriveRouting(scope));
}

function deriveRouting(at: IConstruct): Routing {
  const name = controllerOf(at);
  const driver = name && CONTROLLERS[name];
  const ingressClass = name && classOf(at, name);
  const { routing: flavor, shipsIngress } = flavorOf(at);
  const { controller, classes = [], before } = flavor.addOn ?? {};
  const cluster = at.node.scopes.find((scope) => getState(scope, ROUTING));
  const kubeVersion = cluster && getState(cluster, ROUTING)!.kubeVersion;
  const candidates =
    before && kubeVersion
      ? [isAtLeast(kubeVersion, before.kubeVersion) ? controller : before.controller]
      : [controller, before?.controller];
  const giver = scopeThatSets(at, 'ingressClass');
  // The Cluster's own class names its only controller, unless the flavor ships one beside it.
  const isClusters = cluster && !shipsIngress && ingressClass === inheritedProp(cluster, 'ingressClass');
  const tls = inheritedProp(at, 'tls') ?? true;
  return {
    name,
    driver,
    ingressClass,
    isOneOfSeveral: Boolean(giver && !isClusters && ![driver?.defaultClass, ...classes].includes(ingressClass)),
    listeners: inheritedProp(at, 'listeners'),
    internal: inheritedProp(at, 'internal'),
    internalIngress: inheritedProp(at, 'internalIngress'),
    version: inheritedProp(at, 'ingressVersion'),
    seesClients: inheritedProp(at, 'clientAddress') === 'preserved',
    redirects: typeof tls === 'object' ? (tls.redirect ?? true) : tls,
    flavor,
    addOnControllers: candidates.filter((each) => each !== undefined),
  };
}
