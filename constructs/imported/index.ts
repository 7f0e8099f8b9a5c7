export { HelmChart, type HelmChartProps } from './helm-chart';
export type { ImportProps } from './importer';
export { Manifests, type ManifestsProps } from './manifests';
