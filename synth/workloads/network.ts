// Completes the NetworkPolicies of our workloads from who refers to whom.
import { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { addTo, groupBy } from '../../base/collections';
import { type Fields, fieldsAt, labelOf, listAt, type Manifest, textAt } from '../../base/manifest';
import { compareText } from '../../base/names';
import { podTemplateOf } from '../../base/pods';
import { pathOf } from '../../tree/paths';
import { declaredBy, topic } from '../../tree/topics';
import type { ClusterModel, Item } from '../model';
import { exposedPorts } from '../routes';
import { lookupOf } from './lookup';
import { mentionFinder } from './mentions';
import { OWN_WORKLOAD } from './restart';

export interface Guarded {
  readonly workload: IConstruct;
  /** Names of its Services. */
  readonly services: readonly string[];
  /** Constructs whose pods the user lets in. */
  readonly clients: readonly IConstruct[];
  readonly ingressNamespace?: string;
}

/** Declared by a NetworkPolicy. */
export const GUARDED = topic<Guarded>('guarded');

interface Guard extends Guarded {
  readonly item: Item;
  readonly policy: Manifest;
  /** Each by its JSON text, which also orders them. */
  readonly peers: Map<string, Fields>;
  readonly openPorts: Map<string, { readonly port: Fields; readonly isRouted: boolean }>;
}

export function namespacePeer(namespace: string, labels?: Readonly<Fields>): Fields {
  return {
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    podSelector: labels && { matchLabels: labels },
  };
}

/** A program with patches passes `beforePatches`, which applies them again to the completed policy. */
export function deriveNetworkPolicies(
  cluster: ClusterModel,
  items: readonly Item[],
  beforePatches?: (cluster: ClusterModel, item: Item, complete: (policy: Manifest) => void) => void,
): void {
  const declared = new Map(cluster.declared(GUARDED).map(({ owner, value }) => [owner, value]));
  if (declared.size === 0) return;
  const guards = items.flatMap((item): Guard[] => {
    const guarded = declared.get(item.owner);
    return guarded ? [{ ...guarded, item, policy: item.manifest, peers: new Map(), openPorts: new Map() }] : [];
  });
  const byService = new Map(
    guards.flatMap((guard) => guard.services.map((name) => [`${name}.${guard.policy.metadata.namespace}`, guard])),
  );
  const parts = beforePatches && groupBy(items, ({ owner }) => owner.node.scope);
  // A patch may have renamed a Service. The program's own objects may lie in the workload's scope too.
  for (const guard of guards) {
    for (const { manifest, owner } of parts?.get(guard.workload) ?? [])
      if (manifest.kind === 'Service' && ApiObject.isApiObject(owner) && guard.services.includes(owner.name))
        byService.set(`${manifest.metadata.name}.${manifest.metadata.namespace}`, guard);
  }
  admitClients(cluster, items, guards, byService);
  openExposedPorts(items, byService);
  for (const guard of guards) {
    if (beforePatches) beforePatches(cluster, guard.item, (policy) => addRules(policy, guard));
    else addRules(guard.policy, guard);
    for (const part of parts?.get(guard.workload) ?? [])
      if (declaredBy(part.owner, OWN_WORKLOAD).length > 0) checkCovered(cluster, guard.item.manifest, part);
  }
}

/** A patch may have moved or relabelled the pods, and pods that no policy selects are open to all. */
function checkCovered(cluster: ClusterModel, policy: Manifest, item: Item): void {
  const { manifest } = item;
  const template = podTemplateOf(manifest);
  if (!template) return;
  const wanted = Object.entries(fieldsAt(policy, 'spec', 'podSelector', 'matchLabels') ?? {});
  const isSelected = wanted.every(([key, value]) => textAt(template, 'metadata', 'labels', key) === value);
  if (isSelected && manifest.metadata.namespace === policy.metadata.namespace) return;
  cluster.reportOn(item, {
    rule: 'unguarded-pods',
    cause: `after the patches, ${labelOf(policy)} does not select the pods of ${labelOf(manifest)}, so they are open to all`,
    fix: 'patch the policy to match: its namespace, or spec.podSelector and spec.ingress[0].from[0], which admits its own pods; or remove networkPolicy',
  });
}

function admitClients(
  cluster: ClusterModel,
  items: readonly Item[],
  guards: Guard[],
  byService: Map<string, Guard>,
): void {
  const byWorkload = new Map(guards.map((guard) => [guard.workload, guard]));
  const byClient = new Map<IConstruct, Guard[]>();
  for (const guard of guards) for (const client of guard.clients) addTo(byClient, client, guard);
  const withoutPods = new Set(byClient.keys());
  const mentionsIn = mentionFinder(items);
  for (const item of items) {
    if (!podTemplateOf(item.manifest)) continue;
    const wanted = new Set([...mentionsIn(item.manifest)].flatMap((service) => byService.get(service) ?? []));
    for (const scope of item.owner.node.scopes) {
      withoutPods.delete(scope);
      for (const guard of byClient.get(scope) ?? []) wanted.add(guard);
      for (const guard of scope.node.dependencies.flatMap((target) => byWorkload.get(target) ?? [])) wanted.add(guard);
    }
    for (const guard of wanted) admit(cluster, guard, item);
  }
  for (const client of withoutPods) {
    cluster.report(byClient.get(client)![0]!.workload, {
      rule: 'invalid-prop',
      cause: `networkPolicy.allowFrom has ${pathOf(client)}, which has no pod template in this cluster`,
      fix: 'name its pods as { namespace, labels }',
    });
  }
}

function admit(cluster: ClusterModel, guard: Guard, client: Item): void {
  const { manifest } = client;
  const labels =
    fieldsAt(manifest, 'spec', 'selector', 'matchLabels') ?? fieldsAt(podTemplateOf(manifest), 'metadata', 'labels');
  if (!labels || Object.keys(labels).length === 0) {
    const cause = `${labelOf(manifest)} refers to ${pathOf(guard.workload)}, whose NetworkPolicy cannot select pods with no label`;
    const fix = 'give its pod template a label';
    cluster.reportOn(client, { rule: 'unlabelled-client', severity: 'warning', cause, fix });
    return;
  }
  const { namespace = '' } = manifest.metadata;
  const isNeighbor = namespace === guard.policy.metadata.namespace;
  const peer = isNeighbor ? { podSelector: { matchLabels: labels } } : namespacePeer(namespace, labels);
  guard.peers.set(JSON.stringify(peer), structuredClone(peer));
}

function openExposedPorts(items: readonly Item[], byService: ReadonlyMap<string, Guard>): void {
  const serviceOf = lookupOf(items, 'Service');
  for (const { namespace, service: name, port: wanted } of exposedPorts(items.map(({ manifest }) => manifest))) {
    const guard = byService.get(`${name}.${namespace}`);
    const spec = guard && fieldsAt(serviceOf?.(guard.policy, name), 'spec');
    const isRouted = spec?.type !== 'LoadBalancer' && spec?.type !== 'NodePort';
    for (const { name: portName, port, targetPort = port, protocol = 'TCP' } of listAt(spec, 'ports')) {
      // An OpenShift Route names the target port.
      if (wanted !== undefined && ![portName, port, targetPort].includes(wanted)) continue;
      const opened = { port: targetPort, protocol };
      guard?.openPorts.set(JSON.stringify(opened), { port: opened, isRouted });
    }
  }
}

function addRules(policy: Manifest, { peers, openPorts, ingressNamespace }: Guard): void {
  const spec = fieldsAt(policy, 'spec') ?? {};
  const rules = listAt(spec, 'ingress');
  for (const peer of rules.flatMap((rule) => (rule.ports ? [] : listAt(rule, 'from'))))
    peers.delete(JSON.stringify(peer));
  if (peers.size > 0) rules.push({ from: sorted(peers) });
  for (const { port, isRouted } of sorted(openPorts)) {
    rules.push(
      isRouted && ingressNamespace ? { from: [namespacePeer(ingressNamespace)], ports: [port] } : { ports: [port] },
    );
  }
  spec.ingress = rules;
}

function sorted<T>(map: ReadonlyMap<string, T>): T[] {
  return [...map].sort(([a], [b]) => compareText(a, b)).map(([, value]) => value);
}
