// What the Subscriptions of one cluster settle together, once all objects exist.
import { ApiObject, Chart } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { defer, entryOf, mark, pathOf, report } from '../../synth/ledger';
import { groupKindOf } from '../../synth/manifest';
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

const installsByScope = new WeakMap<IConstruct, Install[]>();

/** Call from deferred work, so that what is deferred here comes after all that the program deferred. */
export function registerInstall(install: Install): void {
  const scope = clusterOf(install.at) ?? install.at.node.root;
  const waiting = installsByScope.get(scope);
  if (waiting) return void waiting.push(install);
  const installs = [install];
  installsByScope.set(scope, installs);
  defer(scope, () => {
    installsByScope.delete(scope);
    const objects = scope.node.findAll().filter((child) => child instanceof ApiObject);
    const watched = new Map<string, readonly string[]>();
    for (const namespace of new Set(installs.map((other) => other.namespace))) {
      const members = installs.filter((other) => other.namespace === namespace);
      refuseTwins(members);
      watched.set(namespace, ensureGroup(members, objects));
    }
    orderAfterOperators(installs, objects, watched);
  });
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
    for (const key of [...install.apis, ...install.kinds.map(({ groupKind }) => groupKind)]) {
      providers.set(key, [...(providers.get(key) ?? []), install]);
    }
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
    if (clusterScoped) mark(object, { clusterScoped });
    if (clusterScoped === false && servers.length === 0) {
      report(object, {
        rule: 'unwatched-resource',
        severity: 'warning',
        cause: `this ${object.kind} is in ${home}, but the operator of ${pathOf(at)} watches only ${watched.get(namespace)?.join(', ')}, so nothing will act on it`,
        fix: "move it there, or set the Subscription's targetNamespaces",
      });
    }
    if (Chart.of(at) !== object.chart) object.node.addDependency(at);
    else if (isInMainPhase(object) && isInMainPhase(at)) mark(object, { phase: 'after' });
  }
}

function isInMainPhase(construct: Construct): boolean {
  const phases = construct.node.scopes.map((scope) => entryOf(scope)?.traits?.phase);
  return (phases.findLast(Boolean) ?? 'main') === 'main';
}
