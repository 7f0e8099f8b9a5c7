export { AppBundle } from './app-bundle';
export type { AppBundleProps, BundleChartOptions, BundleNodes, BundleOverrides } from './props';
