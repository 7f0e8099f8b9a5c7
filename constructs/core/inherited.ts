import type { IConstruct } from 'constructs';
import { applySilenceProps, SILENCE_PROPS, type SilenceProps } from '../../synth/check/settings';
import { CLUSTER, PROVIDED_APIS } from '../../synth/model';
import { CONTROLLERS } from '../../synth/routes/controllers';
import { faultsOf, report } from '../../tree/faults';
import { INSTANCE } from '../../tree/instances';
import { objectsBelow } from '../../tree/objects';
import { inPass } from '../../tree/passes';
import * as is from '../../tree/props';
import { getState, setState, stateKey, valuesInTree } from '../../tree/state';
import { declare, declaredBy } from '../../tree/topics';
import { setTraits } from '../../tree/traits';
import { type Flavor, type FlavorName, FLAVORS } from './flavors';
import { type IngressController, ROUTE_DEFAULTS, type RouteDefaults } from './route-defaults';

/** Props that a Cluster, a Unit or a construct sets for all below it. The nearest one wins. */
export interface InheritedProps extends RouteDefaults, SilenceProps {
  /**
   * The kind of cluster, which decides the defaults for routes, storage and pod ids.
   * @default - the enclosing one, or `generic`
   */
  readonly flavor?: FlavorName;
  /**
   * Automatic host names end in this. An IPv4 address becomes a name under `nip.io`.
   * @default - the enclosing one; without any, exposing needs a host
   */
  readonly domain?: string;
  /**
   * Class of the claims.
   * @default - the enclosing one, or the cluster's default class
   */
  readonly storageClass?: string;
  /**
   * Names of Secrets that may be written with literal data, or `true` for all.
   * @default - a Secret in the clear is an error
   */
  readonly allowPlainSecrets?: true | readonly string[];
  /**
   * `true` keeps every object when it leaves Git, and `false` lets all be deleted, data included.
   * @default - claims, volumes, Namespaces and CRDs are kept
   */
  readonly protect?: boolean;
}

export const INHERITED_PROPS: is.Shape<InheritedProps> = {
  ...ROUTE_DEFAULTS,
  ...SILENCE_PROPS,
  flavor: is.oneOf(Object.keys(FLAVORS)),
  domain: is.hostName,
  storageClass: is.objectName,
  allowPlainSecrets: is.either(is.flag, is.listOf(is.objectName)),
  protect: is.flag,
};

const GIVEN = stateKey<InheritedProps>('inherited-props');
const UNREAD = stateKey<Set<string>>('unread-props');
/** Props that only some constructs read. The others hold for every object. */
const FOR_SOME = ['storageClass', 'domain', ...Object.keys(ROUTE_DEFAULTS)] as (keyof InheritedProps)[];

/** Makes checked props hold for a construct and all below it. */
export function setInheritedProps(construct: IConstruct, props: InheritedProps): void {
  if (!Object.keys(props).some((key) => key in INHERITED_PROPS)) return;
  setState(construct, GIVEN, props);
  const unread = FOR_SOME.filter((key) => props[key] !== undefined);
  if (unread.length > 0) {
    setState(construct, UNREAD, new Set(unread));
    inPass('verify', construct, () => reportUnread(construct));
  }
  applySilenceProps(construct, props);
  if (props.allowPlainSecrets) setTraits(construct, { allowPlainSecrets: props.allowPlainSecrets });
  if (props.protect !== undefined) setTraits(construct, { protect: props.protect });
  if (props.flavor ?? props.ingress) for (const api of impliedApis(construct)) declare(construct, PROVIDED_APIS, api);
}

function reportUnread(construct: IConstruct): void {
  // A Cluster describes what is there, and a team's own Component may read its props itself.
  if (declaredBy(construct, CLUSTER).length > 0 || getState(construct, INSTANCE)) return;
  if (construct.node.findAll().some((inner) => faultsOf(inner).some(({ severity }) => !severity))) return;
  const holdsIngress = objectsBelow(construct).some(({ kind }) => kind === 'Ingress');
  for (const key of getState(construct, UNREAD)!) {
    // These say which controller an Ingress of a chart or a manifest is fitted to.
    if (holdsIngress && ['ingress', 'ingressClass', 'ingressVersion', 'clientAddress'].includes(key)) continue;
    const user = key === 'storageClass' ? 'claim' : 'route';
    const cause = `${key} does nothing here: no ${user} that Slipway makes in this construct uses it`;
    const fix = `remove it; a ${user} of a chart or a manifest is set by the chart's values, or by a patch`;
    report(construct, { rule: 'unused-prop', severity: 'warning', cause, fix });
  }
}

/** The nearest scope that sets a prop; with no key, any of them. */
export function scopeThatSets(construct: IConstruct, key?: keyof InheritedProps): IConstruct | undefined {
  const given = valuesInTree(construct, GIVEN);
  for (let scope: IConstruct | undefined = construct; scope; scope = scope.node.scope) {
    if (key ? given.get(scope)?.[key] !== undefined : given.has(scope)) return scope;
  }
  return undefined;
}

export function inheritedProp<K extends keyof InheritedProps>(construct: IConstruct, key: K): InheritedProps[K] {
  const scope = scopeThatSets(construct, key);
  if (scope) getState(scope, UNREAD)?.delete(key);
  return scope && getState(scope, GIVEN)?.[key];
}

export function flavorOf(construct: IConstruct): Flavor {
  return FLAVORS[inheritedProp(construct, 'flavor') ?? 'generic'];
}

export function controllerOf(construct: IConstruct): IngressController | undefined {
  return inheritedProp(construct, 'ingress') ?? flavorOf(construct).ingress;
}

export function impliedApis(construct: IConstruct): string[] {
  const controller = controllerOf(construct);
  return [...flavorOf(construct).apis, ...((controller && CONTROLLERS[controller].apis) ?? [])];
}
