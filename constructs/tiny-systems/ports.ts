import { Construct } from 'constructs';
import { textAt } from '../../base/manifest';
import { shorten } from '../../base/names';
import { inlineCode } from '../../base/text';
import { SILENCED } from '../../synth/check/settings';
import { report } from '../../tree/faults';
import { peek } from '../../tree/objects';
import { inPass } from '../../tree/passes';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { BuiltInComponent } from '../core/built-in';
import { refusing } from '../core/refuse';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { contextOf, namespaceOf } from '../routes/context';
import { routeHosts } from '../routes/host-ingress';
import { HOST } from '../routes/options';
import { TINY_NAMING, TINY_PREFIX, type TinyNaming } from './naming';

export interface ModulePortsProps extends CommonProps {
  /**
   * The Helm release of the module, by which it finds the Service and the Ingress.
   * @default - the id
   */
  readonly release?: string;
  /**
   * Labels of the module's pods.
   * @default - those that the Tiny Systems chart gives them
   */
  readonly selector?: Readonly<Record<string, string>>;
  /**
   * The end of automatic hosts. No dot is put before it.
   * @default - there are no automatic hosts
   */
  readonly hostSuffix?: string;
  /**
   * The automatic host is `<name>-<namespace><suffix>` for `original`, and `<name>-<suffix>` for `current`.
   * @default 'original'
   */
  readonly naming?: TinyNaming;
}

export interface ExposePortOptions {
  readonly port: number;
  /** @default - only the automatic one */
  readonly hosts?: readonly string[];
  /**
   * The start of the automatic host.
   * @default - no automatic host
   */
  readonly autoHostName?: string;
}

const SHAPE: is.Shape<ModulePortsProps> = {
  ...COMMON_PROPS,
  release: is.dnsLabel,
  selector: is.mapOf(is.anyText),
  hostSuffix: is.textThat("the end of a host name, such as '.example.com'", (suffix) => /^[a-z\d.-]+$/.test(suffix)),
  naming: TINY_NAMING,
};

const NAME_LABEL = 'app.kubernetes.io/name';
const CHART = 'tinysystems-operator';

const EXPOSE_PORT = is.required(
  is.objectOf<ExposePortOptions>({ port: is.required(is.port), hosts: is.listOf(HOST), autoHostName: is.dnsLabel }),
);

/**
 * The one Service and the one Ingress through which a Tiny Systems module is reached.
 * @example
 * const ports = new ModulePorts(cluster, 'http', { namespace: 'team', hostSuffix: '.example.com' });
 * ports.exposePort({ port: 8080, autoHostName: 'api' }); // ['api-team.example.com']
 */
export class ModulePorts extends BuiltInComponent<ModulePortsProps> {
  private readonly portByHost = new Map<string, number>();
  private readonly complain = refusing(this);
  private stale = false;

  constructor(scope: Construct, id: string, props: ModulePortsProps = {}) {
    super(scope, id, props, SHAPE);
  }

  /** Adds the Service port, and a rule and a TLS entry for each host. Returns the hosts, the automatic one last. */
  exposePort(options: ExposePortOptions): string[] {
    const { complain } = this;
    if (!is.verify(EXPOSE_PORT, options, "exposePort's options", complain)) return [];
    const { port, autoHostName } = options;
    const automatic = autoHostName && this.automaticHost(autoHostName);
    if (automatic && !is.verify(HOST, automatic, `the automatic host of port ${port}`, complain)) return [];
    const hosts = [...new Set([...(options.hosts ?? []), ...(automatic ? [automatic] : [])])];
    if (hosts.length === 0) {
      complain(
        `port ${port} has no host`,
        autoHostName ? 'set hostSuffix and namespace, or pass hosts' : 'pass hosts or autoHostName',
      );
      return [];
    }
    const taken = hosts.find((host) => (this.portByHost.get(host) ?? port) !== port);
    if (taken) {
      const cause = `${taken} is exposed for both port ${this.portByHost.get(taken)} and port ${port}`;
      report(this, { rule: 'route-conflict', cause, fix: 'give one of the two another host' });
      return [];
    }
    for (const host of hosts) this.portByHost.set(host, port);
    this.writeLater();
    return hosts;
  }

  /** Takes back a port, with the rules and TLS entries of its hosts. In Git, removing the call does the same. */
  closePort(port: number): void {
    if (!is.verify(is.required(is.port), port, "closePort's port", this.complain)) return;
    for (const [host, exposed] of this.portByHost) if (exposed === port) this.portByHost.delete(host);
    this.writeLater();
  }

  private automaticHost(name: string): string | undefined {
    const { hostSuffix, naming = 'original' } = this.props;
    if (!hostSuffix) return undefined;
    if (naming === 'current') return `${name}-${hostSuffix}`;
    return this.namespace && `${name}-${this.namespace}${hostSuffix}`;
  }

  private writeLater(): void {
    if (this.stale) return;
    this.stale = true;
    inPass('expand', this, () => {
      this.stale = false;
      this.node.tryRemoveChild('ports');
      // A Service needs a port, and an Ingress a rule.
      if (this.portByHost.size > 0) this.write(new Construct(this, 'ports'));
    });
  }

  private write(scope: Construct): void {
    const { namespace } = this;
    const { release = this.name, hostSuffix } = this.props;
    const labels = { 'app.kubernetes.io/instance': release, [NAME_LABEL]: CHART };
    const numbers = [...new Set(this.portByHost.values())].sort((a, b) => a - b);
    const service = new Resource(scope, 'service', {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: {
        name: shorten(`${this.name}-manager-service`),
        namespace,
        labels: { ...labels, 'app.kubernetes.io/component': 'manager' },
      },
      spec: {
        selector: this.props.selector ?? { ...labels, 'control-plane': 'controller-manager' },
        ports: numbers.map((port) => ({ name: `port${port}`, port, targetPort: port })),
      },
    });
    declare(service, SILENCED, { 'missing-target-port': 'a module opens ports that its pods do not declare' });
    if (!this.props.selector) assumePods(service, release);
    routeHosts(scope, {
      name: shorten(`${this.name}-manager-ingress`),
      namespace,
      service,
      labels,
      annotations: hostSuffix ? { [`${TINY_PREFIX}ingress-hostname-suffix`]: hostSuffix } : {},
      portByHost: this.portByHost,
    });
  }
}

/** The platform usually installs modules itself. Where the program holds one, the selector is checked against it. */
function assumePods(service: Resource, release: string): void {
  const context = contextOf(service);
  const namespace = namespaceOf(service);
  inPass('link', service, () => {
    const nearby = context.all('Deployment.apps').filter((deployment) => namespaceOf(deployment) === namespace);
    if (nearby.some((each) => textAt(peek(each), 'spec', 'template', 'metadata', 'labels', NAME_LABEL) === CHART))
      return;
    declare(service, SILENCED, { 'service-selects-nothing': "the module's chart is installed by other means" });
    context.assume(
      'Tiny Systems modules',
      `The release ${inlineCode(release)} runs in ${namespace ? `the namespace ${inlineCode(namespace)}` : "its Service's namespace"}.`,
    );
  });
}
