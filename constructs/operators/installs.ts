// What the Subscriptions of one cluster settle together, once all objects exist.
import { type ApiObject, Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { addTo, groupBy } from '../../base/collections';
import { groupKindOf } from '../../base/manifest';
import { report } from '../../tree/faults';
import { objectIndex } from '../../tree/objects';
import { type Batch, joinBatch } from '../../tree/passes';
import { pathOf } from '../../tree/paths';
import { setTraits, traitsOf } from '../../tree/traits';
import { clusterOf } from '../core/cluster';
import { ensureGroup, type Member } from './operator-group';
import type { OwnedKind } from './resolve';

export interface Install extends Member {
  readonly kinds: readonly OwnedKind[];
  /** Whole APIs, for an operator whose kinds are not known. */
  readonly apis: readonly string[];
}

/** By an operator's namespace, those that it is limited to. */
type Watched = ReadonlyMap<string, readonly string[]>;

const INSTALLS: Batch<Install> = { name: 'operator-installs', pass: 'link', run: linkInstalls };

export function registerInstall(install: Install): void {
  joinBatch(clusterOf(install.at) ?? install.at.node.root, INSTALLS, install);
}

function linkInstalls(installs: readonly Install[], scope: IConstruct): void {
  const objects = objectIndex(scope).all;
  const watched = new Map<string, readonly string[]>();
  for (const [namespace, members] of groupBy(installs, (install) => install.namespace)) {
    refuseTwins(members);
    watched.set(namespace, ensureGroup(members, objects));
  }
  orderAfterOperators(installs, objects, watched);
}

function refuseTwins(members: readonly Install[]): void {
  for (const member of members) {
    const first = members.find((other) => other.package === member.package)!;
    if (first === member) continue;
    report(member.at, {
      rule: 'invalid-subscription',
      cause: `${pathOf(first.at)} already subscribes to ${member.package} in this namespace, and OLM cannot resolve both`,
      fix: 'remove one, or give it another namespace',
    });
  }
}

/** An operator brings its CRDs, so its resources wait for its Subscription. */
function orderAfterOperators(installs: readonly Install[], objects: readonly ApiObject[], watched: Watched): void {
  const providers = new Map<string, Install[]>();
  for (const install of installs) {
    const keys = [...install.apis, ...install.kinds.map(({ groupKind }) => groupKind)];
    for (const key of keys) addTo(providers, key, install);
  }
  for (const object of objects) {
    const groupKind = groupKindOf(object);
    const options = providers.get(groupKind) ?? providers.get(object.apiVersion);
    if (!options) continue;
    const home = object.metadata.namespace;
    const serves = ({ namespace }: Install): boolean => {
      const targets = watched.get(namespace) ?? [];
      return !home || targets.length === 0 || targets.includes(home);
    };
    // An operator that is installed in several namespaces serves each from its own.
    const servers = options.filter(serves);
    const { at, kinds, namespace } = servers.find((one) => one.namespace === home) ?? servers[0] ?? options[0]!;
    const clusterScoped = kinds.find((kind) => kind.groupKind === groupKind)?.clusterScoped;
    if (clusterScoped) setTraits(object, { clusterScoped });
    if (clusterScoped === false && servers.length === 0) {
      report(object, {
        rule: 'unwatched-resource',
        severity: 'warning',
        cause: `this ${object.kind} is in ${home}, but the operator of ${pathOf(at)} watches only ${watched.get(namespace)?.join(', ')}, so nothing will act on it`,
        fix: "move it there, or set the Subscription's targetNamespaces",
      });
    }
    object.node.addDependency(at);
    if (Chart.of(at) === object.chart && isInMainPhase(object) && isInMainPhase(at))
      setTraits(object, { phase: 'after' });
  }
}

function isInMainPhase(construct: Construct): boolean {
  const phases = construct.node.scopes.map((scope) => traitsOf(scope).phase);
  return (phases.findLast(Boolean) ?? 'main') === 'main';
}
