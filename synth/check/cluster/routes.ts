// Whether each route leads to a Service and one of its ports, and each Ingress has its certificate.
import { type Fields, listAt, textAt } from '../../../base/manifest';
import type { Item } from '../../model';
import type { ServicePort } from '../../routes/entries';
import { entriesOf, ROUTE_KINDS } from '../../routes/read';
import type { Inventory } from './inventory';

export function checkRoutes(inventory: Inventory): void {
  for (const route of ROUTE_KINDS.flatMap((kind) => inventory.all(kind))) {
    const backends = entriesOf(route.manifest).flatMap((entry) => entry.backends);
    const distinct = new Map(backends.map((to) => [`${to.namespace}/${to.service}:${to.port}`, to]));
    for (const backend of distinct.values()) checkBackend(inventory, route, backend);
  }
  for (const route of inventory.all('Ingress')) checkCertificates(inventory, route);
}

/** A controller that lacks the Secret goes on with a certificate of its own, which browsers refuse. */
function checkCertificates(inventory: Inventory, route: Item): void {
  const { namespace = '' } = route.manifest.metadata;
  for (const tls of listAt(route.manifest.spec, 'tls')) {
    const name = textAt(tls, 'secretName');
    if (name) inventory.resolve(route, { kind: 'Secret', namespace, name }, 'missing-secret', 'ends TLS with', true);
  }
}

function checkBackend(
  inventory: Inventory,
  route: Item,
  { service: name, namespace, port, onPods }: ServicePort,
): void {
  const service = inventory.resolve(route, { kind: 'Service', namespace, name }, 'missing-service', 'routes to');
  const spec = service?.manifest.spec;
  if (!spec || !port) return;
  const ports = listAt(spec, 'ports');
  const numberOf = (one: Fields): unknown => (onPods && one.targetPort) || one.port;
  if (ports.some((one) => one.name === port || numberOf(one) === Number(port))) return;
  // The number behind a named target port is the pods' to say.
  const unknowable = typeof port === 'number' && ports.some((one) => typeof numberOf(one) === 'string');
  if (unknowable || textAt(spec, 'type') === 'ExternalName') return;
  const offered = ports.flatMap((one) => [one.name, numberOf(one)]).filter(Boolean);
  inventory.doubt(route, {
    rule: 'missing-service-port',
    cause: `routes to the ${onPods ? 'target ' : ''}port ${port} of the Service '${name}', which has no such port`,
    fix: offered.length > 0 ? `use one of ${[...new Set(offered)].join(', ')}` : 'add the port to the Service',
  });
}
