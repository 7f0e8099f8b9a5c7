export type { AccessRule } from './access';
export {
  NodeAgent,
  type NodeAgentProps,
  StatefulApp,
  type StatefulAppProps,
  WebApp,
  type WebAppProps,
  Worker,
  type WorkerProps,
} from './apps';
export type { Autoscale } from './autoscale';
export type { DisruptionBudget, MetricsOptions } from './companions';
export type { HelperProps, SidecarProps } from './container';
export type { EnvSource, EnvValue, PodText, ValueSource } from './env';
export { CronJob, type CronJobProps, type DeployJobProps, Job, type JobProps } from './jobs';
export type { NetworkPeer, NetworkPolicyOptions } from './network';
export type { Toleration } from './placement';
export type { PodProps } from './pod-props';
export type { PortOptions } from './ports';
export type { Probe, ProbeOptions } from './probes';
export type { ComputeResources } from './resources';
export type { UpdateStrategy } from './strategy';
export type { Volume } from './volumes';
