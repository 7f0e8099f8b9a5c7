// Where clients, nodes and pods find a registry.
import { Duration } from 'cdk8s';
import { namesHost } from '../../base/image-reference';
import { inlineCode } from '../../base/text';
import { MANUAL_STEPS } from '../../synth/model';
import type { NodeAccess, RegistryFacts } from '../../synth/registry/topic';
import { isWildcard } from '../../synth/routes/plan';
import { report } from '../../tree/faults';
import { type Batch, joinBatch } from '../../tree/passes';
import { declare } from '../../tree/topics';
import { flavorOf, inheritedProp } from '../core/inherited';
import { refuseProp } from '../core/refuse';
import type { Resource } from '../core/resource';
import { registriesAround } from '../images/pull-secret';
import type { ExposeOptions } from '../routes/options';
import { exposeService, type Route } from '../routes/route';
import { PORT } from './layout';
import type { Owner } from './names';
import type { RegistryProps } from './props';

export interface Address extends Pick<
  RegistryFacts,
  'host' | 'hosts' | 'serviceHosts' | 'reachableOutside' | 'localAccess' | 'remoteAccess'
> {
  readonly url: string;
  readonly internalHost: string;
}

const LOOPBACK = /^(localhost|127(\.\d+){3})(:|$)/;
/** A layer of any size, on a slow line. */
const UPLOADS = { maxBodySize: 'unlimited', timeout: Duration.minutes(30) };

export function externalAddress({ host: given = 'registry.invalid', nodeCaFile, tls }: RegistryProps): Address {
  const host = given === 'index.docker.io' ? 'docker.io' : given;
  // Only its own `tls` counts: that of a Cluster is about the cluster's routes.
  const url = `${tls === false ? 'http' : 'https'}://${host}`;
  const access = nodeCaFile || tls === false ? [{ host, endpoint: url, caFile: nodeCaFile }] : [];
  return {
    host,
    url,
    internalHost: host,
    hosts: [host],
    serviceHosts: [],
    reachableOutside: !LOOPBACK.test(host),
    localAccess: access,
    remoteAccess: access,
  };
}

export function serverAddress(
  owner: Owner,
  props: RegistryProps,
  service: string,
  route?: Route,
  nodePort?: number,
): Address {
  const serviceHosts = serviceHostsOf(service, owner.namespace);
  const nodeHost = nodePort === undefined ? undefined : `127.0.0.1:${nodePort}`;
  const host = props.host ?? route?.host ?? nodeHost ?? serviceHosts[0]!;
  const isPublic = !LOOPBACK.test(host) && !serviceHosts.includes(host);
  // With no route, a host that ends in the node port leads straight to it.
  const direct = !route && nodePort !== undefined && host.endsWith(`:${nodePort}`);
  const secure =
    isPublic && !direct && (route ? route.url.startsWith('https:') : inheritedProp(owner, 'tls') !== false);
  const url = `${secure ? 'https' : 'http'}://${host}`;

  const caFile = secure ? props.nodeCaFile : undefined;
  if (props.nodeCaFile && !secure) {
    refuseProp(owner, `nodeCaFile is set, but ${url} has no TLS`, 'remove it');
  }
  const remoteAccess: NodeAccess[] = isPublic && (caFile || !secure) ? [{ host, endpoint: url, caFile }] : [];
  const viaNodePort = (name: string): NodeAccess => ({ host: name, endpoint: `http://${nodeHost}` });
  // Through the node port, nodes need neither DNS nor a certificate.
  const shortcut = nodeHost !== undefined && flavorOf(owner).nodeSetup !== undefined;
  const localAccess = [
    ...(shortcut ? [viaNodePort(host)] : remoteAccess),
    ...(nodeHost ? [viaNodePort(nodeHost)] : []),
  ];
  if (isPublic && !shortcut) stateAssumption(owner, host, secure && !caFile);

  const aliases = route?.hosts.filter((alias) => !isWildcard(alias)) ?? [];
  return {
    host,
    url,
    internalHost: serviceHosts[0]!,
    hosts: [...new Set([host, ...aliases, ...(nodeHost ? [nodeHost] : []), ...serviceHosts])],
    serviceHosts,
    reachableOutside: isPublic,
    localAccess: localAccess.filter((access) => !serviceHosts.includes(access.host)),
    remoteAccess,
  };
}

function serviceHostsOf(service: string, namespace: string | undefined): string[] {
  const qualified = namespace ? ['.svc', '.svc.cluster.local', ''].map((end) => `${service}.${namespace}${end}`) : [];
  return [...qualified, service].map((name) => `${name}:${PORT}`);
}

export function addRoute(owner: Owner, { expose, host, names }: RegistryProps, service: Resource): Route | undefined {
  if (!expose) return undefined;
  const options = expose === true ? {} : expose;
  const name = host?.replace(/:\d+$/, '');
  const named = options.host ? {} : { host: name };
  const exposed = { service, port: PORT, subdomain: 'img', defaults: UPLOADS, name: names?.route };
  const route = exposeService(owner, { ...options, ...named }, exposed);
  checkRoute(owner, options, route, name);
  if (!host && (isWildcard(route.host) || !namesHost(route.host))) {
    const cause = `'${route.host}' cannot be the host in an image's name`;
    refuseProp(owner, cause, "expose it at a full name, such as 'img.example.com'");
  }
  return route;
}

/** Finds the routes through which no image can be pulled. */
function checkRoute(owner: Owner, { paths = ['/'], auth }: ExposeOptions, route: Route, name?: string): void {
  const api = paths
    .map((path) => (typeof path === 'string' ? { path } : path))
    .filter(({ path, exact }) => !exact && /^\/(v2\/?)?$/.test(path))
    .sort((a, b) => b.path.length - a.path.length)[0];
  if (!api) {
    const cause = 'expose.paths leaves out /v2, the only place where clients look for a registry';
    refuseProp(owner, cause, "add '/v2', or remove paths");
  }
  const warn = (cause: string, fix: string): void =>
    report(owner, { rule: 'registry-route', severity: 'warning', cause, fix });
  if (auth && api && !api.public) {
    warn(
      "expose.auth guards /v2, but nodes and docker bring only the registry's own login",
      "remove auth, or add { path: '/v2', public: true } to paths",
    );
  }
  if (name && !route.hosts.some((host) => host === name || host === name.replace(/^[^.]+/, '*'))) {
    warn(
      `its images are named after ${name}, but its route serves ${route.hosts.join(', ')}`,
      `remove host or expose.host, unless a proxy leads ${name} to the route`,
    );
  }
}

function stateAssumption(owner: Owner, host: string, needsTrust: boolean): void {
  const trust =
    ", and trust its certificate. An ingress controller's own self-signed certificate will not do: " +
    'give the route a trusted one with `tls`, or name your authority in `nodeCaFile`';
  declare(owner, MANUAL_STEPS, {
    when: 'assumed',
    title: `Nodes can reach ${host}`,
    text: `Nodes pull images themselves, without the cluster's DNS. Each must resolve ${inlineCode(host)}${needsTrust ? trust : ''}.`,
  });
}

/** A flavor has one default node port, and a cluster may have several registries. */
const SHARING: Batch<{ readonly at: Owner; readonly rank: number; readonly run: () => void }> = {
  name: 'registry-node-ports',
  pass: 'expand',
  run: (members) => members.toSorted((a, b) => a.rank - b.rank).forEach(({ run }) => run()),
};

export function wantedNodePort(owner: Owner, { nodePort, mode }: RegistryProps): number | undefined {
  return mode === 'external' ? undefined : (nodePort ?? flavorOf(owner).registryNodePort) || undefined;
}

/** Calls `done` once all registries are known. One with a route does without the default port if another has it. */
export function settleNodePort(owner: Owner, props: RegistryProps, done: (nodePort?: number) => void): void {
  const { expose, nodePort, host, cache } = props;
  const wanted = wantedNodePort(owner, props);
  // Those that cannot do without come first, then the one at `img.<domain>`, and caches last.
  const rank = !expose || nodePort !== undefined ? 0 : cache ? 3 : (host ?? (expose !== true && expose.host)) ? 2 : 1;
  const isTaken = (): boolean => [...registriesAround(owner).values()].some((other) => other.nodePort === wanted);
  // On the root, since other clusters need the result even when this one is left out of a run.
  joinBatch(owner.node.root, SHARING, { at: owner, rank, run: () => done(rank > 0 && isTaken() ? undefined : wanted) });
}
