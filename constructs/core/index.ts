export type { GitOpsOptions, GitOpsTool, IgnoredFields, SyncOptions } from '../../synth/gitops/settings';
export type { Phase } from '../../synth/ledger';
export type { Manifest } from '../../synth/manifest';
export { type Problem, SynthError } from '../../synth/problems';
export { Cluster, type ClusterProps } from './cluster';
export type { FlavorName } from './flavors';
export type { ObjectSelector, Patch } from './patch';
export { Platform, type PlatformProps } from './platform';
export { type CommonProps, Unit, type UnitProps } from './unit';
