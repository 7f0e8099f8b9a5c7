export { HelmChart, type HelmChartProps } from './helm-chart';
export { HelmRelease, type HelmReleaseProps } from './helm-release';
export type { ImportProps } from './importer';
export { Manifests, type ManifestsProps } from './manifests';
export type { ReleaseProps } from './values';
export type { HookProps } from './upgrade-hooks';
