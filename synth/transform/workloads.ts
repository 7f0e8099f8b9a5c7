import type { ClusterModel } from '../model';
import { completeBeforePatches, hasPatches } from '../patch/apply';
import { checkExclusiveClaims, warnOfFixedIds } from '../workloads/foreign';
import { lookupOf } from '../workloads/lookup';
import { deriveNetworkPolicies } from '../workloads/network';
import { OWN_WORKLOAD, restartOnConfigChange } from '../workloads/restart';
import { checkPatchedClaims } from './patched-claims';

/** Does for workloads what takes a view of the whole cluster. */
export function completeWorkloads(cluster: ClusterModel): void {
  const { items } = cluster;
  const owners = new Set(cluster.declared(OWN_WORKLOAD).map(({ owner }) => owner));
  const own = items.filter(({ owner }) => owners.has(owner));
  restartOnConfigChange(items, own);
  const isPatched = hasPatches(cluster);
  deriveNetworkPolicies(cluster, items, isPatched ? completeBeforePatches : undefined);
  const claimOf = lookupOf(items, 'PersistentVolumeClaim');
  if (claimOf && isPatched) checkPatchedClaims(cluster, own, claimOf);
  const { assignsIds } = cluster.settings;
  if (!claimOf && !assignsIds) return;
  for (const item of items) {
    if (owners.has(item.owner)) continue;
    if (assignsIds) warnOfFixedIds(cluster, item);
    if (claimOf) checkExclusiveClaims(cluster, item, claimOf);
  }
}
