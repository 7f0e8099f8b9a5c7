// Annotations that tell the GitOps tools how to apply, replace and delete single objects.
import { CRD } from '../../base/kinds';
import { fieldsAt, groupKindOf, labelOf } from '../../base/manifest';
import type { ClusterModel, Item } from '../model';
import { HOOK, isArgoHook } from './argocd/objects';
import { CONTROLLERS, gitOpsDriver } from './drivers';

const HOLDS_DATA = new Set(['PersistentVolumeClaim', 'PersistentVolume', 'Namespace', CRD]);

export function annotateLifecycle(cluster: ClusterModel): void {
  const { controller } = gitOpsDriver(cluster.settings);
  for (const item of cluster.items) {
    const { manifest, traits } = item;
    if (isArgoHook(manifest)) refuseDeleteHook(cluster, item);
    const kind = groupKindOf(manifest);
    // For every tool, whichever is in use: the data must also survive a move from one to another.
    if (traits.protect ?? HOLDS_DATA.has(kind)) for (const { protect } of CONTROLLERS) protect(manifest);
    // A controller would find the Job missing, and run it again for ever.
    if (controller && kind === 'Job.batch' && !isArgoHook(manifest))
      delete fieldsAt(manifest, 'spec')?.ttlSecondsAfterFinished;
    controller?.annotate(manifest, kind);
  }
}

/** Argo CD would look for the hook in a folder that has left Git, and Flux would run it at once. */
function refuseDeleteHook(cluster: ClusterModel, item: Item): void {
  if (!/(Pre|Post)Delete/.test(item.manifest.metadata.annotations?.[HOOK] ?? '')) return;
  const cause = `${labelOf(item.manifest)} is a delete hook, which cannot run when a unit is removed`;
  cluster.reportOn(item, {
    rule: 'delete-hook',
    cause,
    fix: 'leave it out, and run it by hand before you remove the unit',
  });
}
