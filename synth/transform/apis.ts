import { isBuiltInGroup, kindDefinedBy } from '../../base/kinds';
import { groupOf, labelOf } from '../../base/manifest';
import { type ClusterModel, type Item, PROVIDED_APIS } from '../model';

/** Learns which APIs the cluster will serve, drops optional objects that it will not, and refuses the others. */
export function resolveApis(cluster: ClusterModel): void {
  for (const { value } of cluster.declared(PROVIDED_APIS)) cluster.apis.add(value);
  for (const { manifest } of cluster.items) kindDefinedBy(manifest)?.apis.forEach((api) => cluster.apis.add(api));
  for (const unit of cluster.units) unit.items = unit.items.filter((item) => stays(cluster, item));
}

function stays(cluster: ClusterModel, item: Item): boolean {
  const { manifest, traits } = item;
  if (isBuiltInGroup(groupOf(manifest)) || cluster.apis.has(manifest.apiVersion)) return true;
  const lack = `the cluster is not known to serve ${manifest.apiVersion}`;
  cluster.reportOn(item, {
    rule: traits.optional ? 'optional-api' : 'missing-api',
    // An imported operator may install its CRDs when it starts.
    severity: traits.optional ? 'note' : traits.imported ? 'warning' : 'error',
    cause: `${labelOf(manifest)} ${traits.optional ? 'is left out' : 'cannot be applied'}: ${lack}`,
    fix: `add '${manifest.apiVersion}' to the Cluster's apis if it is installed, or add its CRD to the cluster`,
  });
  return !traits.optional;
}
