// One Argo CD for many clusters. The hub's root applies each spoke's root, which applies the spoke's own `_gitops/`
// to the hub. So a spoke keeps its branch, its waves and its guard, and holds up no other cluster.
import { type Fields, groupKindOf, type Manifest, textAt } from '../../../base/manifest';
import { toYaml } from '../../../base/yaml/write';
import { type ClusterModel, FILES, type UnitModel } from '../../model';
import type { Wiring } from '../driver';
import { BOOTSTRAP_UNIT, CLUSTER_LABEL } from '../plan';
import { RENDERED_IN_CLUSTER } from '../settings';
import { HUB_LABEL } from '../spoke';
import { argoNamespace, spokeTarget } from './application';
import { APPLICATION } from './health';
import { WAVE } from './objects';
import { hubAccount } from './registration';

/** Adds the spokes' roots to a hub's wiring, and points a spoke's at its cluster. */
export function withHub(cluster: ClusterModel, wiring: Wiring, rootOf: (cluster: ClusterModel) => Manifest): Wiring {
  const rootInHub = (spoke: ClusterModel): Manifest => {
    const root = rootOf(spoke);
    root.metadata.labels = { ...root.metadata.labels, [HUB_LABEL]: spoke.settings.spoke!.hub };
    return root;
  };
  const { children, others = [] } = wiring;
  if (!cluster.settings.spoke) return { ...wiring, others: [...others, ...spokesOf(cluster).map(rootInHub)] };
  const note = `# The root of ${cluster.settings.spoke.hub} applies this. The copy is for Slipway's commands.\n`;
  cluster.declare(FILES, { path: `${BOOTSTRAP_UNIT}/root-in-hub.yaml`, text: note + toYaml(rootInHub(cluster)) });
  const inHub = unitsOfReleases(cluster);
  for (const { unit, manifest } of children)
    if (!inHub.has(unit)) Object.assign(manifest.spec as object, spokeTarget(cluster.settings, unit.namespace));
  return { children, others: [...others, projectOf(cluster, inHub)], bootstrap: hubAccount(cluster) };
}

export const DROP = JSON.stringify({ $patch: 'delete', apiVersion: 'v1', kind: 'Any', metadata: { name: 'any' } });

/** Kustomize patches for a guard, which must leave alone a spoke's project, and a spoke's root, which has its own guard. */
export function notItsOwn(cluster: ClusterModel): Fields[] {
  if (cluster.settings.spoke) return [{ target: { kind: 'AppProject' }, patch: DROP }];
  return spokesOf(cluster).length > 0 ? [{ target: { labelSelector: HUB_LABEL }, patch: DROP }] : [];
}

/** Only their settings may be read, since `--cluster` leaves out their objects. */
function spokesOf({ name, platform }: ClusterModel): ClusterModel[] {
  return platform.allClusters.filter(({ settings }) => settings.spoke?.hub === name);
}

/** A HelmRelease is an Application, which only the hub can take. So its unit is applied there, and can hold no more. */
function unitsOfReleases(cluster: ClusterModel): Set<UnitModel> {
  const releases = new Set(cluster.declared(RENDERED_IN_CLUSTER).map(({ owner }) => owner));
  const units = new Set<UnitModel>();
  for (const unit of new Set(cluster.declared(RENDERED_IN_CLUSTER).flatMap((each) => each.unit ?? []))) {
    const own = unit.items.filter(
      ({ manifest, owner }) => groupKindOf(manifest) === APPLICATION && releases.has(owner.node.scope!),
    );
    if (own.length === 0) continue;
    units.add(unit);
    if (own.length === unit.items.length) continue;
    const cause = `it is applied to the hub, and the other objects of the unit ${unit.name} to ${cluster.name}`;
    const fix = 'put the HelmRelease directly under the Cluster, and order it with dependsOn';
    cluster.reportOn(own[0]!, { rule: 'misplaced-construct', cause, fix });
  }
  return units;
}

function projectOf(cluster: ClusterModel, inHub: ReadonlySet<UnitModel>): Manifest {
  const { project, destination } = spokeTarget(cluster.settings, '*')!;
  const charts = [...inHub].flatMap(({ items }) =>
    items.flatMap(({ manifest }) => textAt(manifest, 'spec', 'source', 'repoURL') ?? []),
  );
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'AppProject',
    metadata: {
      name: project,
      namespace: argoNamespace(cluster.settings),
      labels: { [CLUSTER_LABEL]: cluster.name },
      annotations: { [WAVE]: '-1' },
    },
    spec: {
      sourceRepos: [cluster.platform.settings.repo, ...[...new Set(charts)].sort()],
      destinations: [destination],
      clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    },
  };
}
