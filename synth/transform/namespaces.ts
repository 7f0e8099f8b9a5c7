import type { IConstruct } from 'constructs';
import { CLUSTER_SCOPED, kindDefinedBy } from '../../base/kinds';
import { groupKindOf } from '../../base/manifest';
import { isDnsLabel } from '../../base/names';
import { toolNamespaceOf } from '../gitops/drivers';
import { addItem, type ClusterModel, type Item, type UnitModel } from '../model';
import { hasPatches, patchGenerated } from '../patch/apply';
import { labelsAheadOfPatches } from '../patch/namespace-labels';

const NAMESPACES_UNIT = '_namespaces';

/** Gives each namespaced object a namespace, and takes it from the others. */
export function fillNamespaces(cluster: ClusterModel): void {
  const { items } = cluster;
  const clusterScoped = new Set([...CLUSTER_SCOPED, ...cluster.settings.clusterScopedKinds]);
  for (const { manifest } of items) {
    const defined = kindDefinedBy(manifest);
    if (defined?.clusterScoped) clusterScoped.add(defined.groupKind);
    else if (defined) clusterScoped.delete(defined.groupKind);
  }
  for (const { manifest, traits, unit } of items) {
    if (traits.clusterScoped ?? clusterScoped.has(groupKindOf(manifest))) delete manifest.metadata.namespace;
    else manifest.metadata.namespace ||= unit.namespace;
  }
}

/** Makes each Namespace that no unit defines, and orders every unit after the Namespaces that it uses. */
export function createNamespaces(cluster: ClusterModel): void {
  const { items } = cluster;
  const toolNamespace = toolNamespaceOf(cluster.settings);
  const definers = new Map<string, UnitModel>();
  for (const { manifest, unit } of items) {
    if (manifest.kind === 'Namespace' && manifest.apiVersion === 'v1') definers.set(manifest.metadata.name, unit);
  }
  const users = new Map<string, IConstruct[]>();
  let shared: UnitModel | undefined;
  const define = (name: string, user: Item): UnitModel => {
    shared ??= cluster.addUnit(NAMESPACES_UNIT, cluster.owner);
    addItem(shared, { apiVersion: 'v1', kind: 'Namespace', metadata: { name } }, user.unit.owner);
    users.set(name, []);
    definers.set(name, shared);
    return shared;
  };
  for (const item of items) {
    const name = item.manifest.metadata.namespace;
    if (typeof name !== 'string' || SYSTEM_NAMESPACES.has(name)) continue;
    // A spoke lacks the tool's namespace; only what is applied to the hub finds it there.
    if (name === toolNamespace && (!cluster.settings.spoke || item.manifest.kind === 'Application')) continue;
    const definer = definers.get(name) ?? (isDnsLabel(name) ? define(name, item) : undefined);
    if (definer && definer !== item.unit) item.unit.dependsOn.add(definer);
    users.get(name)?.push(item.owner);
  }
  if (!shared || !hasPatches(cluster)) return;
  for (const item of shared.items) {
    const { metadata } = item.manifest;
    const labels = labelsAheadOfPatches(cluster.owner, item.owner, metadata.name);
    if (Object.keys(labels).length > 0) metadata.labels = labels;
    patchGenerated(cluster, item, users.get(metadata.name)!);
    // From a patch that moves every object.
    delete item.manifest.metadata.namespace;
  }
}

const SYSTEM_NAMESPACES = new Set([
  'default',
  'kube-node-lease',
  'kube-public',
  'kube-system',
  'openshift',
  'openshift-config',
  'openshift-ingress',
  'openshift-marketplace',
  'openshift-monitoring',
  'openshift-operators',
]);
