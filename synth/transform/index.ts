import { getState } from '../../tree/state';
import { wireGitOps } from '../gitops';
import { repackObjects } from '../images/packed';
import { listImagesInUse } from '../images/retention';
import { type ClusterModel, MANUAL_STEPS, SHARED_STEPS } from '../model';
import { replaceArgoHooks } from '../order/waves';
import { REMOVED } from '../patch/apply';
import { drainBeforeStop } from '../workloads/drain';
import { tieJobsToReleases } from '../workloads/release';
import { resolveApis } from './apis';
import { rewriteImages } from './images';
import { labelNamespaces } from './namespace-labels';
import { createNamespaces, fillNamespaces } from './namespaces';
import { orderUnits } from './order';
import { addPullSecrets } from './pull-secrets';
import { applyReadiness } from './readiness';
import { completeRoutes } from './routes';
import { sealSecrets } from './secrets';
import { applyUntilChanged } from './until-changed';
import { completeWorkloads } from './workloads';

/** In order. A step that adds an object after `fillNamespaces` gives it a namespace itself. */
const STEPS: readonly ((cluster: ClusterModel) => void)[] = [
  replaceArgoHooks,
  resolveApis,
  fillNamespaces,
  completeRoutes,
  completeWorkloads,
  drainBeforeStop,
  rewriteImages,
  listImagesInUse,
  tieJobsToReleases,
  addPullSecrets,
  checkRemovals,
  repackObjects,
  sealSecrets,
  applyReadiness,
  createNamespaces,
  labelNamespaces,
  orderUnits,
  applyUntilChanged,
  wireGitOps,
];

function checkRemovals(cluster: ClusterModel): void {
  const removed = getState(cluster.owner, REMOVED);
  if (removed) (require('./dangling') as typeof import('./dangling')).reportDangling(cluster, removed.values());
}

/** Each step runs for every cluster before the next, which may then read all of them. */
export function transform(clusters: readonly ClusterModel[]): void {
  for (const cluster of clusters) {
    for (const { value } of cluster.declared(SHARED_STEPS)) cluster.declare(MANUAL_STEPS, value);
  }
  for (const step of STEPS) for (const cluster of clusters) step(cluster);
}
