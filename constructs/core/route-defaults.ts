import { Construct, type IConstruct } from 'constructs';
import { CONTROLLERS } from '../../synth/routes/controllers';
import * as is from '../../tree/props';

export type IngressController = keyof typeof CONTROLLERS;

/** Where the certificate comes from. Set at most one of `issuer`, `secret` and `certificate`. */
export interface TlsOptions {
  /** An `Issuer`, or the name of a cert-manager ClusterIssuer. */
  readonly issuer?: string | (IConstruct & { readonly name: string });
  /** An existing TLS Secret in the route's namespace. */
  readonly secret?: string;
  /** A certificate that the cloud holds: an ACM ARN, or the name of a Google Cloud SSL certificate. */
  readonly certificate?: string;
  /**
   * Whether HTTP is redirected to HTTPS. With `false`, both are served.
   * @default true
   */
  readonly redirect?: boolean;
}

export interface ObjectName {
  readonly name: string;
  readonly namespace: string;
}

/** Names of Traefik's entry points, or of the Gateway's listeners. */
export interface Listeners {
  readonly http: string;
  readonly https: string;
}

/** What serves internal routes, where the controller runs in the cluster. Only the private network must reach it. */
export interface InternalIngress {
  /** The class of a second controller. */
  readonly ingressClass?: string;
  /** Entry points of Traefik, or listeners of the Gateway. */
  readonly listeners?: Listeners;
  readonly gateway?: ObjectName;
}

/** Props of the Cluster, of a Unit and of each construct. The nearest one wins. */
export interface RouteDefaults {
  /**
   * The controller that routes are written for.
   * @default - the flavor's
   */
  readonly ingress?: IngressController;
  /**
   * Its IngressClass or GatewayClass.
   * @default - the flavor's, or the controller's usual one
   */
  readonly ingressClass?: string;
  /**
   * The controller's release, such as `'3.7'`, where routes are written differently for older ones.
   * @default - that of the controller that the program installs, or the oldest that the flavor ships
   */
  readonly ingressVersion?: string;
  /**
   * Routes are served to the private network only. It is an error where the controller cannot see to that.
   * @default - false; on `alb`, true if `allowFrom` has only private ranges
   */
  readonly internal?: boolean;
  /** @default - none; `alb` and `gce` need none */
  readonly internalIngress?: InternalIngress;
  /**
   * On `alb`, routes with the same name here share one load balancer. They must agree on `allowFrom` and `internal`.
   * @default false - each route has its own
   */
  readonly loadBalancer?: string | false;
  /**
   * You vouch that the controller sees each client's own address, so nothing is done to keep it for allow-lists.
   * @default - the controller's Service is made to keep it, or the allow-list is refused
   */
  readonly clientAddress?: 'preserved';
  /**
   * TLS of routes. `true` uses the controller's own certificate, and `false` serves plain HTTP.
   * @default true
   */
  readonly tls?: boolean | TlsOptions;
  /**
   * The Gateway that routes attach to, with `ingress: 'gateway'`.
   * @default - the only Gateway in the program, or else `gateway` in the namespace `gateway`
   */
  readonly gateway?: ObjectName;
  /** @default - `web` and `websecure` for Traefik; `http` and `https` for a Gateway that is not in the program */
  readonly listeners?: Listeners;
  /**
   * The GlobalConfiguration that F5 NGINX reads its TCP and UDP listeners from.
   * @default - the only one in the program, or else `nginx-configuration` in the namespace `nginx-ingress`
   */
  readonly globalConfiguration?: ObjectName;
  /**
   * Raw annotations for every route. A route's own `annotations` are merged over them.
   * @default - none
   */
  readonly routeAnnotations?: Readonly<Record<string, string>>;
}

const TLS_FIELDS = is.objectOf<TlsOptions>({
  issuer: is.either(
    is.objectName,
    is.satisfying('an Issuer', (value) => Construct.isConstruct(value) && 'name' in value),
  ),
  secret: is.objectName,
  certificate: is.textThat("an ACM ARN or a Google Cloud certificate's name", (text) => /^[\w:/,-]+$/.test(text)),
  redirect: is.flag,
});

/** An object in which at most one of some fields is set. */
export function exclusive(object: is.Expectation, ...groups: readonly (readonly string[])[]): is.Expectation {
  return {
    ...object,
    inspect: (value, name, complain) => {
      object.inspect?.(value, name, complain);
      const given = new Map(Object.entries(value as object));
      for (const group of groups) {
        const set = group.filter((field) => given.get(field) !== undefined);
        if (set.length > 1) complain(`${name} has ${set.join(' and ')}`, 'keep one of them');
      }
    },
  };
}

const OBJECT_NAME = is.objectOf<ObjectName>({ name: is.required(is.objectName), namespace: is.required(is.dnsLabel) });

const LISTENER_NAME = is.textThat("a name of letters, digits, '-' and '.'", (name) => /^[\w.-]+$/.test(name));
const LISTENERS = is.objectOf<Listeners>({ http: is.required(LISTENER_NAME), https: is.required(LISTENER_NAME) });
export const LOAD_BALANCER = is.either(is.dnsLabel, is.oneOf([false]));
export const TLS = is.either(is.flag, exclusive(TLS_FIELDS, ['issuer', 'secret', 'certificate']));

export const ROUTE_DEFAULTS: is.Shape<RouteDefaults> = {
  ingress: is.oneOf(Object.keys(CONTROLLERS)),
  ingressClass: is.objectName,
  ingressVersion: is.textThat("a release such as '3.7'", (version) => /^v?\d+\.\d+(\.\d+)?$/.test(version)),
  internal: is.flag,
  internalIngress: is.objectOf<InternalIngress>({
    ingressClass: is.objectName,
    listeners: LISTENERS,
    gateway: OBJECT_NAME,
  }),
  loadBalancer: LOAD_BALANCER,
  clientAddress: is.oneOf(['preserved']),
  tls: TLS,
  gateway: OBJECT_NAME,
  listeners: LISTENERS,
  globalConfiguration: OBJECT_NAME,
  routeAnnotations: is.mapOf(is.anyText),
};
