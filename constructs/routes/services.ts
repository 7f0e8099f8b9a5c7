// Finds the Service and the port that a route names.
import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { type Fields, listAt, textAt } from '../../base/manifest';
import type { RouteContext } from '../../synth/routes/context';
import type { Target } from '../../synth/routes/plan';
import { faultsOf } from '../../tree/faults';
import { objectsBelow, peek } from '../../tree/objects';
import { inPass } from '../../tree/passes';
import { pathOf } from '../../tree/paths';
import { getState, setState, stateKey } from '../../tree/state';
import { clusterOf } from '../core/cluster';
import { type Refuse, refusing } from '../core/refuse';
import { namespaceOf } from './context';
import type { ServiceRef } from './options';

export interface Wanted {
  readonly service: ServiceRef;
  readonly port?: number | string;
  /** Where a Service given by name is looked for. */
  readonly namespace: string | undefined;
  /** The port to take if the Service does not settle it. */
  readonly usualPort?: number;
  /** @default 'TCP' */
  readonly protocol?: string;
}

/** The index's Services by `namespace/name`, for as long as the index gives that list. */
const BY_NAME = stateKey<{ of: readonly ApiObject[]; services: Map<string, ApiObject> }>('services-by-name');

function serviceNamed(context: RouteContext, name: string, namespace: string | undefined): ApiObject | undefined {
  const all = context.all('Service');
  let known = getState(context.scope, BY_NAME);
  if (known?.of !== all)
    known = { of: all, services: new Map(all.map((each) => [`${namespaceOf(each)}/${each.name}`, each])) };
  setState(context.scope, BY_NAME, known);
  return known.services.get(`${namespace}/${name}`);
}

/** Undefined after a fault, which is reported on `at`. */
export function findTarget(context: RouteContext, at: IConstruct, wanted: Wanted): Target | undefined {
  const { service, port, usualPort, protocol = 'TCP' } = wanted;
  const fail = refusing(at, 'route-backend');
  const named = typeof service === 'string';
  const object = named ? serviceNamed(context, service, wanted.namespace) : serviceIn(service, context, fail);
  if (!object) {
    if (!named) return undefined;
    const number = port ?? usualPort;
    if (typeof number === 'number') return { service, namespace: wanted.namespace, port: number };
    const elsewhere = context.all('Service').find(({ name }) => name === service);
    return fail(
      `the program has no Service ${service} in the namespace ${wanted.namespace ?? 'of its Chart'}, so its port is unknown`,
      elsewhere ? `set namespace: '${namespaceOf(elsewhere)}'` : 'correct the name, or set port to a number',
    );
  }
  const portsNow = (): Fields[] =>
    listAt(peek(object), 'spec', 'ports').filter((entry) => (entry.protocol ?? 'TCP') === protocol);
  const mismatch = (ports: readonly Fields[], lacking: number | string | undefined): undefined =>
    fail(
      `the Service ${object.name} has ${lacking ? `no ${protocol} port ${lacking}` : `${ports.length} ${protocol} ports`}`,
      ports.length > 0 ? `set port to one of ${ports.map(describePort).join(', ')}` : 'give the Service such a port',
    );
  const ports = portsNow();
  const choice = port ?? (ports.length === 1 ? Number(ports[0]!.port) : usualPort);
  const entry = ports.find((each) => choice !== undefined && (each.port === choice || each.name === choice));
  const number = entry?.port ?? choice;
  if (typeof number !== 'number') return mismatch(ports, choice);
  // A patch may yet add the port.
  if (!entry) inPass('verify', at, () => portsNow().some((each) => each.port === number) || mismatch(ports, number));
  return { service: object.name, namespace: namespaceOf(object), port: number, object, entry };
}

function describePort(entry: Fields): string {
  const name = textAt(entry, 'name');
  return name ? `${String(entry.port)} ('${name}')` : String(entry.port);
}

/** A construct's Services, or only the one that is named after it. */
function servicesOf(holder: IConstruct): ApiObject[] {
  const services = objectsBelow(holder).filter(({ kind, apiVersion }) => kind === 'Service' && apiVersion === 'v1');
  const own = services.find(({ name }) => 'name' in holder && name === holder.name);
  return own ? [own] : services;
}

/** A chart or a bundle may put its Service in another namespace than its own. */
export function namespaceBeside(holder: IConstruct | undefined): string | undefined {
  const [service] = holder ? servicesOf(holder) : [];
  return service && namespaceOf(service);
}

function serviceIn(holder: IConstruct, context: RouteContext, fail: Refuse): ApiObject | undefined {
  if (holder.node.root !== context.scope.node.root || clusterOf(holder) !== clusterOf(context.scope)) {
    return fail(`${pathOf(holder)} is in another cluster`, 'name a Service of this cluster');
  }
  const services = servicesOf(holder);
  if (services.length === 1) return services[0];
  // A chart that failed has no objects, and has said why.
  if (services.length === 0 && faultsOf(holder).some(({ severity = 'error' }) => severity === 'error'))
    return undefined;
  if (services.length === 0) return fail(`${pathOf(holder)} holds no Service`, "pass a Service, or a Service's name");
  return fail(
    `${pathOf(holder)} holds ${services.length} Services`,
    `set service to one of ${services.map(({ name }) => `'${name}'`).join(', ')}, and namespace to theirs`,
  );
}

/** As `findTarget`, for a back end, which must lie in the namespace of the objects that name it. */
export function findBackend(context: RouteContext, at: IConstruct, wanted: Wanted): Target | undefined {
  const target = findTarget(context, at, wanted);
  if (!target || target.namespace === wanted.namespace) return target;
  return refusing(at, 'route-backend')(
    `the Service ${target.service} is in the namespace ${target.namespace}, and the route in ${wanted.namespace}`,
    "make a route in the Service's namespace; routes can share a host, each with its own paths",
  );
}
