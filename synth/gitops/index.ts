import { addItem, type ClusterModel } from '../model';
import { wireArgo } from './argo';
import { wireFlux } from './flux';
import { annotateLifecycle } from './lifecycle';
import { BOOTSTRAP_UNIT, GITOPS_UNIT, syncName, withUserPatches } from './plan';
import { declareRollout } from './rollout';

const WIRINGS = { argocd: wireArgo, flux: wireFlux } as const;

/** Adds the objects with which Argo CD or Flux applies the units, in order. */
export function wireGitOps(cluster: ClusterModel): void {
  annotateLifecycle(cluster);
  declareRollout(cluster);
  const { gitops = 'none' } = cluster.settings;
  if (gitops === 'none' || !hasSource(cluster)) return;
  if (gitops === 'flux') refuseFluxOwnName(cluster);
  const { children, bootstrap } = WIRINGS[gitops](cluster);
  const wiring = cluster.addUnit(GITOPS_UNIT, cluster.owner);
  for (const { unit, manifest } of children) addItem(wiring, withUserPatches(cluster, unit, manifest), unit.owner);
  const byHand = cluster.addUnit(BOOTSTRAP_UNIT, cluster.owner);
  for (const manifest of bootstrap) addItem(byHand, manifest);
}

function hasSource(cluster: ClusterModel): boolean {
  const { gitops, gitopsOptions } = cluster.settings;
  const { repo } = cluster.platform.settings;
  if (gitops === 'flux' && gitopsOptions?.source) return true;
  const fix = `set the Platform's repo to its HTTPS or SSH URL${gitops === 'flux' ? ', or name an existing source in gitopsOptions.source' : ''}`;
  const unreadable = gitops === 'flux' && repo?.startsWith('file:');
  if (repo && !unreadable) return true;
  const cause = unreadable
    ? 'Flux cannot read a file:// repository'
    : `gitops is '${gitops}', but no repository is named`;
  cluster.report(cluster.owner, { rule: 'missing-repo', cause, fix });
  return false;
}

function refuseFluxOwnName(cluster: ClusterModel): void {
  const unit = cluster.units.find((candidate) => syncName(cluster, candidate) === 'flux-system');
  if (!unit) return;
  const cause = "its Kustomization would replace 'flux-system', with which Flux manages itself";
  cluster.report(unit.owner, { rule: 'invalid-id', cause, fix: 'choose another id' });
}
