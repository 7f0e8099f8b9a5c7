import type { ClusterModel, Finding } from '../model';
import { checkCustomRules } from './custom';
import { silenceable } from './findings';

/** Every rule that judges the finished objects of a cluster. */
export function checkCluster(cluster: ClusterModel): Finding[] {
  const { items } = cluster;
  return checkCustomRules(cluster, items).map(silenceable);
}
