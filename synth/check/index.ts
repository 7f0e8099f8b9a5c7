import type { ClusterModel, Finding } from '../model';
import { silenceable } from '../silenceable';
import { checkTogether } from './cluster';
import { checkCustomRules } from './custom';
import { checkObjects } from './objects';

/** Every rule that judges the finished objects of a cluster. */
export function checkCluster(cluster: ClusterModel): Finding[] {
  const { items } = cluster;
  return [checkObjects, checkTogether, checkCustomRules].flatMap((check) => check(cluster, items)).map(silenceable);
}
