export { AgentCluster, type ResultLocation } from './agent-cluster';
export type { AgentClusterProps, InstallProxy } from './agent-cluster-props';
export type { AgentHost, Bmc } from './host-props';
export type { PodNetwork } from './networks';
export { NodePool, type NodePoolProps } from './node-pool';
