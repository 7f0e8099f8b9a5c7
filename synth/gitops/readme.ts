import type { ClusterModel } from '../model';

export function bootstrapReadme(cluster: ClusterModel): string {
  return cluster.name;
}
