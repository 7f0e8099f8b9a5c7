import { Lazy } from 'cdk8s';
import type { Construct } from 'constructs';
import { inlineCode } from '../../base/text';
import { EXISTING } from '../../synth/check/settings';
import { MANUAL_STEPS, PROVIDED_APIS } from '../../synth/model';
import { FROM_ALL, GATEWAY_API, HTTPS_PORT, httpsListener } from '../../synth/routes/controllers/gateway/listeners';
import { listenerPorts } from '../../synth/routes/controllers/gateway/ports';
import { inPass } from '../../tree/passes';
import * as is from '../../tree/props';
import { setState } from '../../tree/state';
import { declare } from '../../tree/topics';
import { BuiltInComponent } from '../core/built-in';
import { inheritedProp } from '../core/inherited';
import { refusing } from '../core/refuse';
import { Resource } from '../core/resource';
import { classOf, routingOf } from '../core/routing';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { contextOf } from './context';

export interface GatewayProps extends CommonProps {
  /**
   * A TLS Secret in the Gateway's namespace, for the routes that name no certificate.
   * @default - each route must name an issuer or a Secret
   */
  readonly defaultSecret?: string;
  /**
   * Traefik wants the port of its entry point here, which is 8000 in its Helm chart.
   * @default - that of the Traefik that the program installs or the flavor ships, or else 80
   */
  readonly httpPort?: number;
  /**
   * Likewise 8443 in Traefik's Helm chart.
   * @default - likewise, or else 443
   */
  readonly httpsPort?: number;
}

const SHAPE: is.Shape<GatewayProps> = {
  ...COMMON_PROPS,
  defaultSecret: is.objectName,
  httpPort: is.port,
  httpsPort: is.port,
};

/**
 * A Gateway of the class `ingressClass` that admits routes from all namespaces. Routes add the listeners for their
 * own certificates, and for TCP and UDP ports.
 * @example
 * new Gateway(cluster, 'edge', { ingressClass: 'traefik', defaultSecret: 'wildcard-tls' });
 */
export class Gateway extends BuiltInComponent<GatewayProps> {
  constructor(scope: Construct, id: string, props: GatewayProps = {}) {
    super(scope, id, props, SHAPE);
    const { defaultSecret, httpPort, httpsPort } = this.props;
    const { http = 'http', https = 'https' } = inheritedProp(this, 'listeners') ?? {};
    const gatewayClassName = classOf(this, 'gateway');
    if (!gatewayClassName)
      refusing(this, 'route-class')('it has no class', 'set ingressClass to the name of a GatewayClass');
    // The controller may come from a chart, which is rendered later.
    let usual: readonly [number, number] | undefined;
    const portOf = (given: number | undefined, index: 0 | 1) => (): number =>
      given ?? (usual ??= listenerPorts(contextOf(this), routingOf(this), gatewayClassName))[index];
    const ports = { http: portOf(httpPort, 0), https: portOf(httpsPort, 1) };
    inPass('link', this, () => Object.values(ports).forEach((settle) => settle()));
    const listeners = [
      { name: http, port: Lazy.any({ produce: ports.http }), protocol: 'HTTP', allowedRoutes: FROM_ALL },
      ...(defaultSecret ? [httpsListener(https, Lazy.any({ produce: ports.https }), { name: defaultSecret })] : []),
    ];
    const { name, namespace } = this;
    const spec = { gatewayClassName: gatewayClassName ?? 'unknown', listeners };
    const gateway = new Resource(this, name, {
      apiVersion: GATEWAY_API,
      kind: 'Gateway',
      metadata: { name, namespace },
      spec,
    });
    setState(gateway, HTTPS_PORT, ports.https);
    declare(this, PROVIDED_APIS, GATEWAY_API);
    if (!defaultSecret) return;
    declare(this, EXISTING, { kind: 'Secret', name: defaultSecret, namespace });
    declare(this, MANUAL_STEPS, {
      when: 'assumed',
      title: 'TLS Secret',
      text: `The Secret ${inlineCode(`${namespace}/${defaultSecret}`)} holds the Gateway's default certificate.`,
    });
  }
}
