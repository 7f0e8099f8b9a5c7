import type { Construct } from 'constructs';
import { listAt, textAt, valueAt } from '../../base/manifest';
import { shorten } from '../../base/names';
import { namesUsed, podSpecOf } from '../../base/pods';
import { INITIAL_FIELDS } from '../../synth/gitops/settings';
import { DRAINS } from '../../synth/workloads/drain';
import { report } from '../../tree/faults';
import { peek } from '../../tree/objects';
import { inPass } from '../../tree/passes';
import type * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { BuiltInComponent } from '../core/built-in';
import { refuseProp } from '../core/refuse';
import { Resource } from '../core/resource';
import { exposeService, type Route } from '../routes/route';
import { addAutoscaler } from './autoscale';
import { addDisruptionBudget, addServiceMonitor, addWorkload, type Subject, subjectOf } from './companions';
import { addDeployJobs } from './jobs';
import { addNetworkPolicy } from './network';
import { type Labels, spreadOf } from './placement';
import { Pod } from './pod';
import { addService, isTcp, listedPorts, type NamedPort, servicePortsOf } from './ports';
import type { RunningProps, StatefulProps } from './replicated-props';
import { deploymentStrategy, strategyOf, type WorkloadKind } from './strategy';
import { isShareable } from './volumes';

/** What tells the kinds apart. */
export interface Sort {
  readonly kind: WorkloadKind;
  readonly portName: string;
  readonly defaultPort?: number;
  /** Its pods outlast their traffic in a rolling update. */
  readonly drains?: boolean;
}

/** The base of WebApp, Worker, StatefulApp and NodeAgent. */
export abstract class Replicated extends BuiltInComponent<StatefulProps> {
  /** The labels that select its pods. */
  readonly selector: Labels;
  /** Its Service's name in the cluster's DNS. A pod that is given this is let through its NetworkPolicy. */
  readonly serviceHost: string;
  /** `http://` with that name and the first port. */
  readonly serviceUrl: string;
  /** Undefined unless it is exposed. */
  readonly route: Route | undefined;
  private readonly subject: Subject;
  private readonly pod: Pod;

  protected constructor(scope: Construct, id: string, given: StatefulProps, shape: is.Shape<RunningProps>, sort: Sort) {
    super(scope, id, given, shape as is.Shape<StatefulProps>);
    const { props } = this;
    const { ports, port = ports ? undefined : sort.defaultPort } = props;
    this.subject = subjectOf(this, props);
    this.selector = this.subject.selector;
    const others = listedPorts(ports);
    if (port && others.some(({ name }) => name === sort.portName))
      refuseProp(this, `port and ports.${sort.portName} are both set`, 'keep one of the two');
    const description = Object.assign({}, props, {
      ports: port ? [{ name: sort.portName, port }, ...others.filter(({ name }) => name !== sort.portName)] : others,
    });
    this.pod = new Pod(this, this.subject, description, { claimsPerReplica: sort.kind === 'StatefulSet' });
    const first = this.firstServicePort();
    const serviceName = (props.service && props.service.name) || this.name;
    this.serviceHost = this.namespace ? `${serviceName}.${this.namespace}.svc` : serviceName;
    this.serviceUrl = `http://${this.serviceHost}${first && first.servicePort !== 80 ? `:${first.servicePort}` : ''}`;

    const governing = sort.kind === 'StatefulSet' ? (props.serviceName ?? shorten(`${this.name}-headless`)) : undefined;
    const isOwnGovernor = governing === serviceName && props.service !== false && first !== undefined;
    const headless =
      governing && !isOwnGovernor && !this.subject.isBare ? this.addHeadlessService(governing) : undefined;
    const workload = this.addController(sort, governing);
    const service = this.addService(isOwnGovernor && !this.subject.isBare);
    this.route = this.addRoute(service, first);
    const metricsPort = this.addMonitor();
    for (const phase of ['before', 'after'] as const) {
      if (props[phase]) addDeployJobs(this, { ...this.subject, workload }, this.pod, phase, props[phase]);
    }
    if (props.networkPolicy) {
      addNetworkPolicy(this, this.subject, props.networkPolicy === true ? {} : props.networkPolicy, {
        services: [service, headless].flatMap((one) => one?.name ?? []),
        exposedPort: this.route && first?.port,
        metricsPort,
      });
    }
  }

  /** The first TCP port of the Service, and the pod's port behind it. */
  private firstServicePort(): Pick<NamedPort, 'port' | 'servicePort'> | undefined {
    const given = this.props.service ? this.props.service.ports?.find(isTcp) : undefined;
    if (!given) return this.pod.ports.find(isTcp);
    const { port, targetPort = port } = given;
    const named = this.pod.ports.find(({ name }) => name === targetPort);
    return { servicePort: port, port: named?.port ?? Number(targetPort) };
  }

  private addController({ kind, drains }: Sort, serviceName: string | undefined): Resource {
    const { subject, pod } = this;
    const { isBare } = subject;
    const { replicas, autoscale, disruptionBudget, updateStrategy } = this.props;
    const most = autoscale?.max ?? replicas ?? 1;
    const [exclusive] = pod.exclusiveVolumes;
    if (autoscale && replicas !== undefined)
      refuseProp(this, 'replicas and autoscale are both set', 'use autoscale.min');
    if (this.props.spread ?? (most > 1 && !isBare))
      pod.template.spec.topologySpreadConstraints = spreadOf(subject.selector);
    const strategy =
      kind === 'Deployment' && !isBare ? deploymentStrategy(updateStrategy, exclusive !== undefined) : updateStrategy;
    const workload = addWorkload(this, kind, subject, pod.metadata, {
      replicas: autoscale || kind === 'DaemonSet' ? undefined : isBare ? replicas : most,
      selector: { matchLabels: subject.selector },
      template: pod.template,
      serviceName,
      podManagementPolicy: this.props.podManagement,
      volumeClaimTemplates: pod.claimTemplates.length > 0 ? pod.claimTemplates : undefined,
      ...strategyOf(kind, strategy),
    });
    if (exclusive) inPass('verify', this, () => this.checkExclusiveVolumes(workload));
    if (drains && !isBare && !this.props.preStop && this.props.service !== false) declare(workload, DRAINS, true);
    // With no count in Git, the commit that adds the autoscaler would reset it to one.
    if (autoscale && !isBare) declare(workload, INITIAL_FIELDS, { field: 'replicas', initial: autoscale.min ?? 1 });
    // Under OrderedReady, a pod that never gets ready is not replaced, not even by a rollback.
    if (kind === 'StatefulSet' && !isBare)
      declare(workload, INITIAL_FIELDS, { field: 'podManagementPolicy', initial: 'Parallel', isImmutable: true });
    if (autoscale) addAutoscaler(this, subject, kind, autoscale, this.props.resources);
    if (disruptionBudget ?? (most > 1 && !isBare)) addDisruptionBudget(this, subject, disruptionBudget || {});
    return workload;
  }

  /** Patches may have changed the count, the volumes or a claim's mode. A later step judges the claims they bring. */
  private checkExclusiveVolumes(workload: Resource): void {
    const scaler = this.node.tryFindChild('autoscaler');
    const max = scaler instanceof Resource ? valueAt(peek(scaler), 'spec', 'maxReplicas') : undefined;
    const patched = peek(workload);
    const most = Number(max ?? valueAt(patched, 'spec', 'replicas') ?? 1);
    if (!patched || most <= 1) return;
    const used = namesUsed(podSpecOf(patched), 'PersistentVolumeClaim');
    const exclusive = this.pod.exclusiveVolumes.find((name) => {
      const volume = listAt(this.pod.template.spec, 'volumes').find((each) => each.name === name);
      if (!used.includes(textAt(volume, 'persistentVolumeClaim', 'claimName') ?? '')) return false;
      const claim = this.node.tryFindChild(`claim-${name}`);
      return !isShareable(claim instanceof Resource ? { claim } : (this.props.volumes?.[name] ?? {}));
    });
    if (!exclusive) return;
    report(this, {
      rule: 'shared-exclusive-claim',
      cause: `up to ${most} replicas would share the claim of the volume '${exclusive}', which only one node can use`,
      fix: "use one replica, a StatefulApp with a size for each, or accessMode 'ReadWriteMany'",
    });
  }

  private addService(headless: boolean): Resource | undefined {
    const { service, metrics } = this.props;
    if (service === false) return undefined;
    const { ports, metadata } = this.pod;
    if (ports.length === 0 && !service?.ports) {
      if (service) refuseProp(this, 'service is set, but there is no port', 'add one to ports');
      return undefined;
    }
    if (!service?.name) this.requireServiceName();
    // A ServiceMonitor finds the Service by the selector.
    const labels = metrics ? { ...metadata.labels, ...this.selector } : metadata.labels;
    return addService(this, this.subject, ports, { labels, headless, ...service });
  }

  /** It has no labels, or a ServiceMonitor would scrape each pod twice. */
  private addHeadlessService(name: string): Resource {
    const { ports } = this.pod;
    if (ports.length === 0) this.requireServiceName();
    return new Resource(this, 'headless-service', {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name, namespace: this.namespace },
      spec: {
        clusterIP: 'None',
        // Members must find each other before they are ready.
        publishNotReadyAddresses: true,
        selector: this.selector,
        ports: ports.length > 0 ? servicePortsOf(ports) : undefined,
      },
    });
  }

  private requireServiceName(): void {
    if (/^[a-z]/.test(this.name)) return;
    const cause = `the id '${this.name}' starts with a digit, which a Service's name may not`;
    report(this, { rule: 'invalid-id', cause, fix: 'start it with a letter' });
  }

  private addRoute(service?: Resource, first?: Pick<NamedPort, 'servicePort'>): Route | undefined {
    const { expose } = this.props;
    if (!expose) return undefined;
    if (service && first) {
      const route = exposeService(this, expose, { service, port: first.servicePort });
      const labels = this.subject.isBare && this.props.labels;
      return labels ? route.patch({}, { metadata: { labels } }) : route;
    }
    refuseProp(this, 'expose is set, but there is no TCP port in a Service', 'set port, and leave service on');
    return undefined;
  }

  /** Returns the container port that is scraped. */
  private addMonitor(): number | undefined {
    const { metrics } = this.props;
    if (!metrics) return undefined;
    const options = metrics === true ? {} : metrics;
    const ports = this.pod.ports.filter(isTcp);
    const port =
      ports.find(({ name }) => name === (options.port ?? 'metrics')) ?? (options.port ? undefined : ports[0]);
    if (port) addServiceMonitor(this, this.subject, { ...options, port: port.name });
    else
      refuseProp(this, `metrics needs a TCP port${options.port ? ` named '${options.port}'` : ''}`, 'add it to ports');
    return port?.port;
  }
}
