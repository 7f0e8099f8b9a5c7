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
    for (const namespace of new Set(installs.map((other) => other.namespace))) {
      const members = installs.filter((other) => other.namespace === namespace);
      refuseTwins(members);
      ensureGroup(members, objects);
    }
    orderAfterOperators(installs, objects);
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
function orderAfterOperators(installs: readonly Install[], objects: readonly ApiObject[]): void {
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
    // An operator that is installed in several namespaces serves each from its own.
    const { at, kinds } = options.find(({ namespace }) => namespace === object.metadata.namespace) ?? options[0]!;
    const clusterScoped = kinds.find((kind) => kind.groupKind === groupKind)?.clusterScoped;
    if (clusterScoped) mark(object, { clusterScoped });
    if (Chart.of(at) !== object.chart) object.node.addDependency(at);
    else if (isInMainPhase(object) && isInMainPhase(at)) mark(object, { phase: 'after' });
  }
}

function isInMainPhase(construct: Construct): boolean {
  const phases = construct.node.scopes.map((scope) => entryOf(scope)?.traits?.phase);
  return (phases.findLast(Boolean) ?? 'main') === 'main';
}
