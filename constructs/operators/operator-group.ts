// OLM installs nothing in a namespace unless it has exactly one OperatorGroup, whose targets the operator supports.
import { type ApiObject, Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { groupKindOf, valueAt } from '../../base/manifest';
import { report } from '../../tree/faults';
import { peek } from '../../tree/objects';
import { pathOf } from '../../tree/paths';
import { Resource } from '../core/resource';
import { GROUP_API, placeIn } from './olm';

export interface Member {
  readonly at: Construct;
  readonly namespace: string;
  readonly package: string;
  /** Undefined if they are not known. */
  readonly installModes?: readonly string[];
  /** Empty for all namespaces; undefined if any will do. */
  readonly targets?: readonly string[];
  /** The namespace has a group from elsewhere. */
  readonly existingGroup: boolean;
}

/** The namespaces that come with a group, and its targets; none for all namespaces. */
export const SHIPPED_GROUPS: ReadonlyMap<string, readonly string[]> = new Map([
  ['olm', ['olm']],
  ['operators', []],
  ['openshift-operators', []],
]);

/**
 * `members` are the Subscriptions of one namespace. The first one holds the group.
 * Returns the namespaces that they watch; none if they watch all, or if that is not known.
 */
export function ensureGroup(members: readonly Member[], objects: readonly ApiObject[]): readonly string[] {
  const [first] = members;
  if (!first) return [];
  const { namespace } = first;
  const [written, rival] = objects.filter(
    (object) => groupKindOf(object) === 'OperatorGroup.operators.coreos.com' && object.metadata.namespace === namespace,
  );
  if (written && rival) {
    refuse(rival, `${pathOf(written)} is an OperatorGroup in ${namespace} too`, 'keep one in a namespace');
    return [];
  }
  if (written) {
    const targets = targetsOf(written);
    checkTargets(members, targets, pathOf(written));
    waitFor(written, members);
    return targets ?? [];
  }
  if (members.some(({ existingGroup }) => existingGroup)) {
    checkTargets(members, SHIPPED_GROUPS.get(namespace), "OLM's own group");
    return [];
  }
  const asker = members.find(({ targets }) => targets);
  const targets = asker?.targets ?? [[], [namespace]].find((some) => members.every((member) => !lacking(member, some)));
  if (!targets) {
    const modes = members.map((member) => `${member.package} supports ${member.installModes?.join(', ') ?? 'any'}`);
    const fix = 'set targetNamespaces, or give each operator a namespace of its own';
    refuse(members.at(-1)!.at, `neither all namespaces nor ${namespace} alone will do: ${modes.join('; ')}`, fix);
    return [];
  }
  checkTargets(members, targets, pathOf((asker ?? first).at));
  const group = new Resource(first.at, 'group', {
    apiVersion: GROUP_API,
    kind: 'OperatorGroup',
    metadata: { name: namespace, namespace },
    spec: targets.length > 0 ? { targetNamespaces: targets } : {},
  });
  placeIn('before', group, first.at);
  waitFor(group, members);
  return targets;
}

function waitFor(group: ApiObject, members: readonly Member[]): void {
  for (const { at } of members) if (Chart.of(at) !== group.chart) at.node.addDependency(group);
}

/** Undefined for a group that picks namespaces by their labels. */
function targetsOf(group: ApiObject): string[] | undefined {
  // Collecting reports an object that cannot be rendered.
  const manifest = peek(group);
  if (!manifest) return undefined;
  const { spec } = manifest;
  const targets = valueAt(spec, 'targetNamespaces');
  if (Array.isArray(targets) && targets.length > 0) return targets.map(String).filter(Boolean).sort();
  return valueAt(spec, 'selector') ? undefined : [];
}

function checkTargets(members: readonly Member[], actual: readonly string[] | undefined, origin: string): void {
  const inWords = (targets: readonly string[]): string => targets.join(', ') || 'all namespaces';
  for (const member of members) {
    const targets = actual ?? member.targets;
    if (!targets) continue;
    const mode = lacking(member, targets);
    if (member.targets && inWords(member.targets) !== inWords(targets)) {
      const cause = `it is to watch ${inWords(member.targets)}, but the one OperatorGroup of ${member.namespace} targets ${inWords(targets)}, as ${origin} says`;
      refuse(member.at, cause, 'make the targets agree, or give it another namespace');
    } else if (mode) {
      const cause = `${member.package} cannot watch ${inWords(targets)}: that takes the install mode ${mode}, and it supports ${member.installModes?.join(', ') || 'none'}`;
      refuse(member.at, cause, 'change targetNamespaces, or give it another namespace or channel');
    }
  }
}

/** An install mode that the targets take and the operator lacks. */
function lacking({ namespace, installModes }: Member, targets: readonly string[]): string | undefined {
  const own = targets.includes(namespace);
  const needed = [
    targets.length === 0 && 'AllNamespaces',
    targets.length === 1 && !own && 'SingleNamespace',
    targets.length > 1 && 'MultiNamespace',
    own && 'OwnNamespace',
  ].filter((mode) => mode !== false);
  return installModes && needed.find((mode) => !installModes.includes(mode));
}

function refuse(at: Construct, cause: string, fix: string): void {
  report(at, { rule: 'operator-group', cause, fix });
}
