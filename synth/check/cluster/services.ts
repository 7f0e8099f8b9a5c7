// Whether each Service leads to a pod and a port, and can have its node ports.
import { groupBy, remembering } from '../../../base/collections';
import { NODE_PORT_RANGE } from '../../../base/kinds';
import { type Fields, fieldsAt, labelOf, listAt, textAt } from '../../../base/manifest';
import type { Item } from '../../model';
import type { Inventory } from './inventory';
import type { Pod } from './pods';

/** Labels that controllers put on pods, and that no template shows. */
const ADDED_LABEL =
  /^(statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index|(batch\.kubernetes\.io\/)?(job-name|job-completion-index|controller-uid)|controller-revision-hash|(rollouts-)?pod-template-hash|deploymentconfig)$/;
/** Up to this many pods in a namespace, searching them all costs less than an index. */
const FEW_PODS = 8;

export function checkServices(inventory: Inventory, pods: readonly Pod[]): void {
  const select = podFinder(pods);
  const nodePorts = new Map<number, Item>();
  for (const service of inventory.all('Service')) {
    const { spec, metadata } = service.manifest;
    const ports = listAt(spec, 'ports');
    for (const { nodePort } of ports)
      if (typeof nodePort === 'number' && nodePort !== 0) checkNodePort(inventory, service, nodePort, nodePorts);
    const selector = fieldsAt(spec, 'selector') ?? {};
    const keys = Object.keys(selector).filter((key) => selector[key] !== undefined && !ADDED_LABEL.test(key));
    if (keys.length === 0 || textAt(spec, 'type') === 'ExternalName') continue;
    const namespace = metadata.namespace ?? '';
    const selected = select(namespace, selector, keys);
    if (selected.length > 0) {
      for (const port of ports) checkTarget(inventory, service, port, selected);
    } else if (!inventory.isDeclared({ kind: 'Pod', namespace, name: '*' })) {
      const labels = keys.map((key) => `${key}=${String(selector[key])}`).join(', ');
      inventory.doubt(service, {
        rule: 'service-selects-nothing',
        cause: `selects no pod: none in the namespace ${namespace} has ${labels}`,
        fix: "make the selector match a pod template's labels, or silence this rule if the pods come from outside",
        lacking: { kind: 'Pod', namespace },
      });
    }
  }
}

function checkTarget(inventory: Inventory, service: Item, port: Fields, pods: readonly Pod[]): void {
  const target = port.targetPort || port.port;
  if (typeof target !== 'string' && typeof target !== 'number') return;
  const field = typeof target === 'string' ? 'name' : 'containerPort';
  const protocol = textAt(port, 'protocol') || 'TCP';
  const serves = (candidate: Fields): boolean =>
    candidate[field] === target && (candidate.protocol || 'TCP') === protocol;
  if (pods.some(({ containers }) => containers.some((container) => listAt(container, 'ports').some(serves)))) return;
  const containers = pods.flatMap(({ spec }) => listAt(spec, 'containers'));
  const declared = containers.flatMap((container) => listAt(container, 'ports'));
  // A container need not declare the ports that it listens on. So a number is doubted only where the user declared
  // ports on every container, and no injector will replace one, as Istio does with the image `auto`.
  const mayListen = (container: Fields): boolean =>
    listAt(container, 'ports').length === 0 || container.image === 'auto';
  const isForeign = [service, ...pods.map(({ item }) => item)].some(({ traits }) => traits.imported);
  if (field === 'containerPort' && (isForeign || containers.some(mayListen))) return;
  const offered = declared.map((one) => [one.name, one.containerPort, one.protocol].filter(Boolean).join('/'));
  inventory.doubt(service, {
    rule: 'missing-target-port',
    cause: `targets the ${protocol} port ${target}, which ${labelOf(pods[0]!.item.manifest)} does not declare`,
    fix: `declare it on the container${offered.length > 0 ? `, or target one of ${[...new Set(offered)].join(', ')}` : ''}`,
  });
}

function checkNodePort(inventory: Inventory, service: Item, port: number, taken: Map<number, Item>): void {
  if (port < 1 || port > 65535) return;
  const rival = taken.get(port) ?? service;
  taken.set(port, rival);
  if (rival !== service) {
    const cause = `asks for the node port ${port}, as ${labelOf(rival.manifest)} does`;
    inventory.doubt(service, { rule: 'node-port-taken', cause, fix: 'give one of the two another node port' });
  } else if (port < NODE_PORT_RANGE.min || port > NODE_PORT_RANGE.max) {
    inventory.doubt(service, {
      rule: 'node-port-range',
      cause: `asks for the node port ${port}, outside the usual range`,
      fix: `use one from ${NODE_PORT_RANGE.min} to ${NODE_PORT_RANGE.max}, or silence this rule if the cluster has another range`,
    });
  }
}

function podFinder(pods: readonly Pod[]): (namespace: string, selector: Fields, keys: readonly string[]) => Pod[] {
  const byNamespace = groupBy(pods, ({ namespace }) => namespace);
  // By namespace and label, then by the label's value. Filled as selectors ask.
  const byLabel = remembering((namespace) =>
    remembering((key) => groupBy(byNamespace.get(namespace) ?? [], ({ labels }) => labels[key])),
  );
  return (namespace, selector, keys) => {
    let candidates = byNamespace.get(namespace) ?? [];
    for (const key of keys) {
      if (candidates.length <= FEW_PODS) break;
      const having = byLabel(namespace)(key).get(selector[key] ?? '') ?? [];
      if (having.length < candidates.length) candidates = having;
    }
    return candidates.filter(({ labels }) => keys.every((key) => labels[key] === (selector[key] ?? '')));
  };
}
