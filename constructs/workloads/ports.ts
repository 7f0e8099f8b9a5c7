import type { Construct } from 'constructs';
import type { Fields } from '../../base/manifest';
import * as is from '../../tree/props';
import { refuseProp } from '../core/refuse';
import { Resource } from '../core/resource';
import type { Subject } from './companions';

export interface PortOptions {
  /** The port that the container listens on. */
  readonly port: number;
  /** @default - the same as `port` */
  readonly servicePort?: number;
  /** @default 'TCP' */
  readonly protocol?: 'TCP' | 'UDP' | 'SCTP';
  /**
   * Such as `kubernetes.io/h2c`.
   * @default - none
   */
  readonly appProtocol?: string;
  /**
   * A port of the node that leads to it.
   * @default - none
   */
  readonly hostPort?: number;
}

export interface ListedPort extends PortOptions {
  /** @default - none on the container, and `port-<number>` in the Service */
  readonly name?: string;
}

export type Ports = Readonly<Record<string, number | PortOptions>> | readonly (number | ListedPort)[];

export interface NamedPort extends PortOptions {
  readonly name: string;
  readonly servicePort: number;
  /** Its name is for the Service alone. */
  readonly isUnnamed?: boolean;
}

export const PORT_NAME = is.textThat(
  "a port name of at most 15 lower-case letters, digits and single inner '-', with a letter in it",
  (name) => name.length <= 15 && /^[a-z0-9]+(-[a-z0-9]+)*$/.test(name) && /[a-z]/.test(name),
);

const PORT_OPTIONS: is.Shape<PortOptions> = {
  port: is.required(is.port),
  servicePort: is.port,
  protocol: is.oneOf(['TCP', 'UDP', 'SCTP']),
  appProtocol: is.text,
  hostPort: is.port,
};

export const PORTS = is.either(
  is.mapOf(is.either(is.port, is.objectOf(PORT_OPTIONS)), PORT_NAME),
  is.listOf(is.either(is.port, is.objectOf<ListedPort>({ ...PORT_OPTIONS, name: PORT_NAME }))),
);

/** The entries of a map, less those that a caller left undefined. */
export function entriesOf<T>(map: Readonly<Record<string, T | undefined>> | undefined): [string, T][] {
  return map ? Object.entries(map).filter((entry): entry is [string, T] => entry[1] !== undefined) : [];
}

/** As a list, each with the name that it was given. */
export function listedPorts(ports: Ports | undefined): ListedPort[] {
  const optionsOf = (given: number | ListedPort): ListedPort => (typeof given === 'number' ? { port: given } : given);
  if (Array.isArray(ports)) return ports.map(optionsOf);
  return entriesOf(ports as Record<string, number | PortOptions>).map(([name, given]) => ({
    name,
    ...optionsOf(given),
  }));
}

export function namedPorts(ports: Ports | undefined): NamedPort[] {
  return listedPorts(ports).map(({ name, port, servicePort = port, protocol, appProtocol, hostPort }) => {
    const stem = isTcp({ port, protocol }) ? 'port' : protocol!.toLowerCase();
    return { name: name ?? `${stem}-${port}`, isUnnamed: !name, port, servicePort, protocol, appProtocol, hostPort };
  });
}

export function isTcp({ protocol = 'TCP' }: PortOptions): boolean {
  return protocol === 'TCP';
}

/** The containers of a pod share one network, and one Service. Adds to `known`, unless the port clashes. */
export function addPort(scope: Construct, known: NamedPort[], port: NamedPort): boolean {
  const twin = known.find(
    (other) =>
      other.name === port.name ||
      ((other.protocol ?? 'TCP') === (port.protocol ?? 'TCP') &&
        (other.port === port.port || other.servicePort === port.servicePort)),
  );
  if (twin) {
    refuseProp(
      scope,
      `the ports ${twin.name} (${twin.port}) and ${port.name} (${port.port}) share a name or a number`,
      'give each port of the pod its own name, port and servicePort',
    );
  } else {
    known.push(port);
  }
  return !twin;
}

export interface ServicePort {
  readonly name?: string;
  readonly port: number;
  readonly targetPort?: number | string;
  readonly nodePort?: number;
  readonly protocol?: 'TCP' | 'UDP' | 'SCTP';
  readonly appProtocol?: string;
}

export interface ServiceOptions {
  /** @default - the id */
  readonly name?: string;
  /**
   * Its name leads to the pods' own addresses.
   * @default false
   */
  readonly headless?: boolean;
  /**
   * Its ports, as Kubernetes spells them.
   * @default - one for each port of the pod
   */
  readonly ports?: readonly ServicePort[];
  /** @default 'ClusterIP' */
  readonly type?: 'ClusterIP' | 'NodePort' | 'LoadBalancer';
  /** @default - none */
  readonly annotations?: Readonly<Record<string, string>>;
}

export const SERVICE_OPTIONS = is.objectOf<ServiceOptions>({
  name: is.dnsLabel,
  headless: is.flag,
  ports: is.listOf(
    is.objectOf<ServicePort>({
      name: is.dnsLabel,
      port: is.required(is.port),
      targetPort: is.either(is.port, PORT_NAME),
      nodePort: is.port,
      protocol: PORT_OPTIONS.protocol,
      appProtocol: is.text,
    }),
  ),
  type: is.oneOf(['ClusterIP', 'NodePort', 'LoadBalancer']),
  annotations: is.mapOf(is.anyText),
});

export function containerPortOf({ name, isUnnamed, port, protocol, hostPort }: NamedPort): Fields {
  return { name: isUnnamed ? undefined : name, containerPort: port, protocol, hostPort };
}

export function servicePortsOf(ports: readonly NamedPort[]): Fields[] {
  return ports.map(({ name, port, servicePort, protocol, appProtocol }) => ({
    name,
    port: servicePort,
    targetPort: port,
    protocol,
    appProtocol,
  }));
}

export function addService(
  scope: Construct,
  { name, namespace, selector }: Subject,
  ports: readonly NamedPort[],
  options: ServiceOptions & { readonly labels?: Subject['selector'] },
): Resource {
  const { labels, type, annotations, headless } = options;
  return new Resource(scope, 'service', {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: options.name ?? name, namespace, labels, annotations },
    spec: { type, clusterIP: headless ? 'None' : undefined, selector, ports: options.ports ?? servicePortsOf(ports) },
  });
}
