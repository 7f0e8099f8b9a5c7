import type { Construct } from 'constructs';
import { report } from '../../synth/ledger';
import * as is from '../../synth/props';
import { Component } from '../core/component';
import { inherited } from '../core/inherited';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { automaticHost } from './hosts';
import {
  EXPOSE_OPTIONS,
  type ExposeOptions,
  SERVICE,
  SERVICE_PORT,
  type ServiceRef,
  TRAFFIC_OPTIONS,
  type TrafficOptions,
} from './options';

export interface RouteProps extends ExposeOptions, CommonProps {
  readonly service?: ServiceRef;
  readonly port?: number | string;
  readonly name?: string;
  readonly subdomain?: string;
  readonly wishes?: TrafficOptions;
}

const SHAPE: is.Shape<RouteProps> = {
  ...COMMON_PROPS,
  ...EXPOSE_OPTIONS,
  service: SERVICE,
  port: SERVICE_PORT,
  name: is.dnsLabel,
  subdomain: is.dnsLabel,
  wishes: is.objectOf(TRAFFIC_OPTIONS),
};

export class Route extends Component<RouteProps> {
  readonly hosts: readonly string[];
  readonly host: string;
  readonly url: string;

  constructor(scope: Construct, id: string, props: RouteProps) {
    super(scope, id, props, SHAPE);
    const { name = this.name, subdomain = name, hosts = [], service, port } = this.props;
    const host = this.props.host ?? hosts[0] ?? automaticHost(this, subdomain);
    if (!host) report(this, { rule: 'missing-host', cause: 'it has no host', fix: 'set domain, or host' });
    this.host = host ?? `${subdomain}.invalid`;
    this.hosts = [...new Set([this.host, ...hosts])];
    this.url = `${inherited(this, 'tls') === false ? 'http' : 'https'}://${this.host}`;
    const backend = {
      service: {
        name: typeof service === 'object' && 'name' in service ? service.name : service,
        port: { number: port },
      },
    };
    new Resource(this, 'ingress', {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'Ingress',
      metadata: { name, namespace: this.namespace },
      spec: {
        tls: [{ hosts: this.hosts }],
        rules: this.hosts.map((host) => ({ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } })),
      },
    });
  }
}

/** What a construct with an `expose` prop tells its Route. */
export type Exposed = Pick<RouteProps, 'service' | 'port' | 'name' | 'subdomain' | 'wishes'>;

/** The Route for an `expose` prop: a child of `owner`, with objects named after it. */
export function exposeService(
  owner: Construct & { readonly name: string },
  expose: true | ExposeOptions,
  exposed: Exposed,
): Route {
  const id = exposed.name ? `route:${exposed.name}` : 'route';
  return new Route(owner, id.replace(':', '-'), { name: owner.name, ...exposed, ...(expose === true ? {} : expose) });
}
