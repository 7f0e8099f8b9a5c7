import * as is from '../../tree/props';
import { EXPOSE, type ExposeOptions } from '../routes/options';
import { type Autoscale, AUTOSCALE } from './autoscale';
import { DISRUPTION_BUDGET, type DisruptionBudget, METRICS_OPTIONS, type MetricsOptions } from './companions';
import { LISTENER_PROPS, type ListenerProps } from './container';
import { DEPLOY_JOBS, type DeployJobs } from './jobs';
import { NETWORK_POLICY, type NetworkPolicyOptions } from './network';
import { type Labels, LABELS } from './placement';
import { POD_PROPS, type PodProps } from './pod-props';
import { SERVICE_OPTIONS, type ServiceOptions } from './ports';
import { FALSE } from './probes';
import { UPDATE_STRATEGY, type UpdateStrategy } from './strategy';

/** Props of the workloads whose pods keep running. */
export interface RunningProps extends PodProps, ListenerProps {
  /**
   * Labels that select the pods. Set it to take over a live workload; Kubernetes never lets it change.
   * @default - `app.kubernetes.io/name: <id>`
   */
  readonly selector?: Labels;
  /** @default - of type ClusterIP, if there is a port */
  readonly service?: ServiceOptions | false;
  /** @default - a rolling update; a Deployment keeps all its pods meanwhile, unless a claim forces `Recreate` */
  readonly updateStrategy?: UpdateStrategy;
  /**
   * Jobs that must succeed, in this order, before new pods start.
   * @default - none
   */
  readonly before?: DeployJobs;
  /**
   * Jobs that run, in this order, once the new pods are ready.
   * @default - none
   */
  readonly after?: DeployJobs;
  /**
   * Write a ServiceMonitor, where the cluster has that API.
   * @default false
   */
  readonly metrics?: boolean | MetricsOptions;
  /**
   * Let only the pods that refer to this workload connect to it.
   * @default false
   */
  readonly networkPolicy?: boolean | NetworkPolicyOptions;
}

/** Props of the workloads that have a number of replicas. */
export interface ReplicatedProps extends RunningProps {
  /** @default - 1, or none in Git under `autoscale` */
  readonly replicas?: number;
  /** @default - a fixed number of replicas */
  readonly autoscale?: Autoscale;
  /** @default - with more than one replica, one at a time may be evicted */
  readonly disruptionBudget?: DisruptionBudget | false;
  /**
   * Prefer other zones and nodes for each replica.
   * @default - true with more than one replica
   */
  readonly spread?: boolean;
}

/** Props of the workloads that can be reached from outside. */
export interface ServingProps extends ReplicatedProps {
  /**
   * The main port, named `http` in a WebApp and `main` in a StatefulApp.
   * @default - 8080 for a WebApp with no `ports`
   */
  readonly port?: number;
  /**
   * Route a host to the first port: `true` for `<id>.<domain>`.
   * @default false
   */
  readonly expose?: boolean | ExposeOptions;
}

export interface StatefulProps extends ServingProps {
  /**
   * The headless Service under which each replica has its name. Kubernetes never lets it change.
   * @default - `<id>-headless`
   */
  readonly serviceName?: string;
  /**
   * Whether replicas start and stop one at a time, or all at once. Kubernetes never lets it change.
   * @default 'OrderedReady'
   */
  readonly podManagement?: 'OrderedReady' | 'Parallel';
}

export const RUNNING_PROPS: is.Shape<RunningProps> = {
  ...POD_PROPS,
  ...LISTENER_PROPS,
  selector: {
    ...LABELS,
    expected: 'a map of at least one label',
    accepts: (map) => LABELS.accepts(map) && Object.keys(Object(map)).length > 0,
  },
  service: is.either(SERVICE_OPTIONS, is.oneOf([false])),
  updateStrategy: UPDATE_STRATEGY,
  before: DEPLOY_JOBS,
  after: DEPLOY_JOBS,
  metrics: is.either(is.flag, METRICS_OPTIONS),
  networkPolicy: NETWORK_POLICY,
};

export const REPLICATED_PROPS: is.Shape<ReplicatedProps> = {
  ...RUNNING_PROPS,
  replicas: is.integer(0),
  autoscale: AUTOSCALE,
  disruptionBudget: is.either(FALSE, DISRUPTION_BUDGET),
  spread: is.flag,
};

export const SERVING_PROPS: is.Shape<ServingProps> = { ...REPLICATED_PROPS, port: is.port, expose: EXPOSE };

export const STATEFUL_PROPS: is.Shape<StatefulProps> = {
  ...SERVING_PROPS,
  serviceName: is.dnsLabel,
  podManagement: is.oneOf(['OrderedReady', 'Parallel']),
};
