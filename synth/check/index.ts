import type { ClusterModel, Finding } from '../model';

export function checkCluster(_cluster: ClusterModel): Finding[] {
  return [];
}
