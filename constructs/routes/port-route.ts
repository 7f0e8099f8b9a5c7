import type { Construct } from 'constructs';
import { fieldsAt } from '../../base/manifest';
import { shorten } from '../../base/names';
import type { RouteContext } from '../../synth/routes/context';
import { CONTROLLERS } from '../../synth/routes/controllers';
import { emit } from '../../synth/routes/emit';
import type { Target } from '../../synth/routes/plan';
import { arePrivate, asRange } from '../../synth/routes/ranges';
import { report } from '../../tree/faults';
import { peek } from '../../tree/objects';
import { inPass } from '../../tree/passes';
import { pathOf } from '../../tree/paths';
import * as is from '../../tree/props';
import { ensureState, stateKey } from '../../tree/state';
import { BuiltInComponent } from '../core/built-in';
import { controllerOf, flavorOf, inheritedProp } from '../core/inherited';
import { isSound, refusing } from '../core/refuse';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { contextOf } from './context';
import { assumeController, chooseController } from './controller';
import { RANGES, SERVICE, SERVICE_PORT, type ServiceRef } from './options';
import { besideService } from './route';
import { findBackend } from './services';

export interface PortRouteProps extends CommonProps {
  readonly service: ServiceRef;
  /**
   * Number or name of the Service's port.
   * @default - its only port of that protocol
   */
  readonly port?: number | string;
  /** @default 'TCP' */
  readonly protocol?: 'TCP' | 'UDP';
  /**
   * What takes the connections.
   * @default - the ingress controller if it can, or else a LoadBalancer if the flavor has them, or else a NodePort
   */
  readonly via?: 'controller' | 'LoadBalancer' | 'NodePort';
  /**
   * The port that clients connect to.
   * @default - the Service's, or for a NodePort one that the cluster picks
   */
  readonly externalPort?: number;
  /**
   * The name of the controller's entry point or listener.
   * @default - the protocol and the external port, such as `tcp-5432`
   */
  readonly listener?: string;
  /**
   * The IP addresses and CIDR ranges that may connect.
   * @default - all
   */
  readonly allowFrom?: readonly string[];
  /**
   * Raw annotations for the object that carries the port.
   * @default - none
   */
  readonly annotations?: Readonly<Record<string, string>>;
}

const SHAPE: is.Shape<PortRouteProps> = {
  ...COMMON_PROPS,
  service: is.required(SERVICE),
  port: SERVICE_PORT,
  protocol: is.oneOf(['TCP', 'UDP']),
  via: is.oneOf(['controller', 'LoadBalancer', 'NodePort']),
  externalPort: is.port,
  listener: is.dnsLabel,
  allowFrom: RANGES,
  annotations: is.mapOf(is.anyText),
};

const TAKEN = stateKey<Map<string, Construct>>('taken-ports');

/**
 * Exposes a TCP or UDP port of a Service.
 * @example
 * new PortRoute(cluster, 'postgres', { service: database, via: 'LoadBalancer', allowFrom: ['10.0.0.0/8'] });
 */
export class PortRoute extends BuiltInComponent<PortRouteProps> {
  constructor(scope: Construct, id: string, props: PortRouteProps) {
    super(scope, id, besideService(scope, props), SHAPE);
    const { service, port, protocol } = this.props;
    if (!service || !isSound(this)) return;
    const context = contextOf(this);
    inPass('link', this, () => {
      const target = findBackend(context, this, { service, port, protocol, namespace: this.namespace });
      const internal = inheritedProp(this, 'internal');
      const via = this.props.via ?? (internal ? 'LoadBalancer' : this.usualWay());
      if (internal && (via !== 'LoadBalancer' || !flavorOf(this).routing.service)) {
        const fix = 'set internal: false, and use allowFrom';
        return report(this, {
          rule: 'route-protection',
          cause: "only a cloud's LoadBalancer keeps a port internal",
          fix,
        });
      }
      if (target && via === 'controller') this.throughController(context, target);
      else if (target && via !== 'controller') this.throughService(context, target, via);
    });
  }

  private usualWay(): NonNullable<PortRouteProps['via']> {
    const controller = controllerOf(this);
    if (controller && CONTROLLERS[controller].writePort) return 'controller';
    return flavorOf(this).hasLoadBalancer ? 'LoadBalancer' : 'NodePort';
  }

  private throughController(context: RouteContext, target: Target): void {
    const { protocol = 'TCP', externalPort = target.port, annotations = {} } = this.props;
    const controller = chooseController(context, this);
    if (!controller) return;
    const write = controller.driver.writePort;
    if (!write)
      return this.fail(`${controller.name} carries no ${protocol} ports`, "set via to 'LoadBalancer' or 'NodePort'");
    if (protocol === 'TCP' && (externalPort === 80 || externalPort === 443)) {
      return this.fail(`the controller serves HTTP on port ${externalPort}`, 'set externalPort to another');
    }
    const { listener = `${protocol.toLowerCase()}-${externalPort}` } = this.props;
    const free =
      this.claim(context, controller.key, `${protocol} port ${externalPort}`) &&
      this.claim(context, controller.key, `listener ${listener}`);
    if (!free) return;
    assumeController(context, this, controller);
    const { name, namespace } = this;
    const allowFrom = this.props.allowFrom?.map(asRange);
    const base = { context, at: this, name, namespace, controller, annotations };
    write({ ...base, target, protocol, externalPort, listener, allowFrom });
  }

  private throughService(context: RouteContext, target: Target, type: 'LoadBalancer' | 'NodePort'): void {
    const { protocol = 'TCP', externalPort, allowFrom, annotations } = this.props;
    const selector = target.object && fieldsAt(peek(target.object), 'spec', 'selector');
    if (!selector || !target.entry) {
      return this.fail(
        `a ${type} Service needs the selector and port ${target.port} of ${target.service}, which the program does not hold`,
        'name a port of a Service that is in the program and has a selector',
      );
    }
    const onNodes = type === 'NodePort';
    if (onNodes && allowFrom) {
      const fix = "set via: 'LoadBalancer', or guard the nodes with a firewall";
      return report(this, { rule: 'route-protection', cause: 'a NodePort cannot enforce allowFrom', fix });
    }
    if (onNodes && externalPort) {
      if (!is.nodePort.accepts(externalPort))
        return this.fail(`${externalPort} is no node port`, `set externalPort to ${is.nodePort.expected}`);
      if (!this.claim(context, 'nodes', `${protocol} port ${externalPort}`)) return;
    }
    if (!onNodes && !flavorOf(this).hasLoadBalancer) {
      context.assume('Load balancers', 'Something, such as MetalLB, gives Services of type LoadBalancer an address.');
    }
    const port = {
      name: protocol.toLowerCase(),
      protocol,
      port: onNodes ? target.port : (externalPort ?? target.port),
      targetPort: target.entry.targetPort ?? target.port,
      // Only a 0 releases the node port of a Service that was open before.
      nodePort: onNodes ? externalPort : allowFrom && 0,
    };
    const { service: cloud } = flavorOf(this).routing;
    const ranges = allowFrom?.map(asRange);
    const internal = inheritedProp(this, 'internal') ?? (cloud?.direct && arePrivate(ranges));
    const own = { ...(ranges && cloud?.direct), ...(internal ? cloud?.internal : ranges && cloud?.public) };
    const undone = Object.keys(internal ? own : {}).find(
      (key) => cloud?.internal[key] && (annotations?.[key] ?? own[key]) !== own[key],
    );
    if (undone) {
      const cause = `the annotation ${undone} would replace the one that keeps the port internal`;
      report(this, { rule: 'route-protection', cause, fix: 'remove it, or set internal: false' });
    }
    if (ranges && !cloud && !flavorOf(this).hasLoadBalancer) {
      context.assume(
        'Load balancers',
        'They reach a Service that has source ranges without a node port, as MetalLB does.',
      );
    }
    if (ranges && cloud?.directBy)
      context.assume('Load balancers', `${cloud.directBy} makes those that have source ranges.`);
    const spec = {
      type,
      selector,
      ports: [port],
      loadBalancerSourceRanges: ranges,
      // The ranges do not cover a node port.
      allocateLoadBalancerNodePorts: ranges && false,
      externalTrafficPolicy: ranges && cloud?.needsLocalTraffic && 'Local',
    };
    const name = shorten(`${this.name}-external`);
    emit({ context, at: this, namespace: this.namespace }, 'v1', 'Service', name, { spec }, { ...own, ...annotations });
  }

  private claim(context: RouteContext, holder: string, what: string): boolean {
    const claims = ensureState(context.scope, TAKEN, () => new Map<string, Construct>());
    const other = claims.get(`${holder} ${what}`);
    if (!other) claims.set(`${holder} ${what}`, this);
    else refusing(this, 'route-conflict')(`${what} is also taken by ${pathOf(other)}`, 'give one of the two another');
    return !other;
  }

  private fail(cause: string, fix: string): void {
    report(this, { rule: 'route-port', cause, fix });
  }
}
