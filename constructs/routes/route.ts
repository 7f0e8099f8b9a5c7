import { isIPv4 } from 'node:net';
import { Chart } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { listAt, valueAt } from '../../base/manifest';
import { ROUTES } from '../../synth/routes/topics';
import { report } from '../../tree/faults';
import { uniqueName } from '../../tree/instances';
import * as is from '../../tree/props';
import { setState } from '../../tree/state';
import { declare } from '../../tree/topics';
import { BuiltInComponent } from '../core/built-in';
import { inheritedProp } from '../core/inherited';
import { isSound } from '../core/refuse';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { compileLater } from './compile';
import { namespaceOf } from './context';
import {
  EXPOSE_OPTIONS,
  type ExposeOptions,
  HOST,
  SERVICE,
  SERVICE_PORT,
  type ServiceRef,
  type TrafficOptions,
} from './options';
import { TRAFFIC_DEFAULTS } from './resolve';

export interface RouteProps extends ExposeOptions, CommonProps {
  /**
   * Gets the requests. If it is a construct, a route directly under a Cluster takes its namespace and waits for it.
   * @default - each path names its own
   */
  readonly service?: ServiceRef;
  /**
   * Number or name of the Service's port.
   * @default - its only port
   */
  readonly port?: number | string;
  /**
   * What the route's objects are named after.
   * @default - the id
   */
  readonly name?: string;
  /**
   * The first label of the automatic host.
   * @default - the name
   */
  readonly subdomain?: string;
}

const SHAPE: is.Shape<RouteProps> = {
  ...COMMON_PROPS,
  ...EXPOSE_OPTIONS,
  service: SERVICE,
  port: SERVICE_PORT,
  name: is.dnsLabel,
  subdomain: is.dnsLabel,
};

/**
 * Exposes Services over HTTP and HTTPS, in the form that the cluster's ingress controller reads.
 * @example
 * new Route(cluster, 'dashboards', { service: grafanaChart, allowFrom: ['10.0.0.0/8'] });
 */
export class Route extends BuiltInComponent<RouteProps> {
  /** Every host, the automatic one included. */
  readonly hosts: readonly string[];
  /** The first of them. */
  readonly host: string;
  /** Its scheme and host. */
  readonly url: string;

  constructor(scope: Construct, id: string, props: RouteProps) {
    super(scope, id, besideService(scope, props), SHAPE);
    const { name = this.name, subdomain = this.props.name ?? this._id, hosts = [] } = this.props;
    const sound = isSound(this);
    this.host = this.props.host ?? hosts[0] ?? this.automaticHost(subdomain, sound);
    this.hosts = [...new Set([this.host, ...hosts])];
    this.url = `${inheritedProp(this, 'tls') === false ? 'http' : 'https'}://${this.host}`;
    declare(this, ROUTES, true);
    const follows = props?.namespace ? undefined : servicesOf(scope, props)[0];
    if (sound) compileLater({ ...this.props, at: this, name, namespace: this.namespace, follows, hosts: this.hosts });
  }

  private automaticHost(label: string, sound: boolean): string {
    const domain = inheritedProp(this, 'domain');
    const host = domain && `${uniqueName(this, label)}.${domain}${isIPv4(domain) ? '.nip.io' : ''}`;
    if (host && HOST.accepts(host)) return host;
    const cause = host
      ? `its automatic host ${host} is not a valid name`
      : 'it has no host, and no domain to make one from';
    if (sound && !is.wasRefused(this, 'domain'))
      report(this, { rule: 'missing-host', cause, fix: 'set domain on the Cluster, or set host' });
    return `${label}.invalid`;
  }
}

/** The constructs that a route with a unit of its own leads to. Its props are not checked yet. */
function servicesOf(scope: Construct, props: object): IConstruct[] {
  if (scope.node.scopes.some((outer) => Chart.isChart(outer))) return [];
  const paths = listAt(props, 'paths').flatMap((path) => [path, ...listAt(path, 'split'), ...listAt(path, 'byHeader')]);
  return [props, ...paths].map((each) => valueAt(each, 'service')).filter((service) => Construct.isConstruct(service));
}

/** Such a route belongs in its Services' namespace, and after them. */
export function besideService<P extends CommonProps>(scope: Construct, props: P): P {
  const services = servicesOf(scope, props);
  if (!services[0]) return props;
  const { namespace = namespaceOf(services[0]), dependsOn = [] } = props;
  return { ...props, namespace, dependsOn: Array.isArray(dependsOn) ? [...dependsOn, ...services] : dependsOn };
}

/** What a construct with an `expose` prop tells its Route. */
export type Exposed = Pick<RouteProps, 'service' | 'port' | 'name' | 'subdomain'> & {
  readonly defaults?: TrafficOptions;
};

/** The Route for an `expose` prop: a child of `owner`, with objects named after it. */
export function exposeService(
  owner: Construct & { readonly name: string; readonly _id: string; readonly namespace?: string },
  expose: true | ExposeOptions,
  { defaults, ...exposed }: Exposed,
): Route {
  const { name, namespace } = owner;
  const id = exposed.name && owner.node.tryFindChild('route') ? exposed.name : 'route';
  const route = new Route(owner, id, {
    namespace,
    subdomain: exposed.name ? exposed.name.replace(name, owner._id) : owner._id,
    ...exposed,
    name: exposed.name ?? name,
    ...(expose === true ? {} : expose),
  });
  if (defaults) setState(route, TRAFFIC_DEFAULTS, defaults);
  return route;
}
