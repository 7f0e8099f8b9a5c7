// Our workloads judge the volumes in their props. A patch may add a claim, or make one exclusive.
import { groupBy } from '../../base/collections';
import { groupKindOf, labelOf, type Manifest, textAt, valueAt } from '../../base/manifest';
import { namesUsed, podSpecOf } from '../../base/pods';
import { type ClusterModel, findingOn, type Item } from '../model';
import { unpatchedOf } from '../patch/apply';
import { silenceable } from '../silenceable';
import { isExclusive, keepsOldPod } from '../workloads/foreign';
import { type Lookup, lookupOf } from '../workloads/lookup';

export function checkPatchedClaims(cluster: ClusterModel, own: readonly Item[], claimOf: Lookup): void {
  const { items } = cluster;
  const claims = items.filter(({ manifest }) => manifest.kind === 'PersistentVolumeClaim');
  const unpatchedClaimOf = lookupOf(
    claims.map((item) => ({ manifest: { ...item.manifest, spec: (unpatchedOf(item) ?? item.manifest).spec } })),
    'PersistentVolumeClaim',
  )!;
  const scalers = groupBy(
    items.filter(({ manifest }) => groupKindOf(manifest) === 'HorizontalPodAutoscaler.autoscaling'),
    ({ manifest }) => manifest.metadata.namespace,
  );
  const claimsIn = (manifest: Manifest): string[] => namesUsed(podSpecOf(manifest), 'PersistentVolumeClaim');
  for (const item of own) {
    const { manifest } = item;
    if (manifest.kind !== 'Deployment' && manifest.kind !== 'StatefulSet') continue;
    const wasJudged = (name: string): boolean =>
      isExclusive(unpatchedClaimOf(manifest, name)) && claimsIn(unpatchedOf(item) ?? manifest).includes(name);
    const claim = claimsIn(manifest).find((name) => isExclusive(claimOf(manifest, name)) && !wasJudged(name));
    if (!claim) continue;
    const refuse = (rule: string, effect: string, fix: string): void => {
      const cause = `after the patches, ${labelOf(manifest)} has the claim '${claim}', which only one node can use, ${effect}`;
      cluster.findings.push(silenceable(findingOn(item, { rule, cause, fix: `${fix}, or a ReadWriteMany claim` })));
    };
    const most = mostReplicas(manifest, scalers.get(manifest.metadata.namespace));
    if (most > 1) refuse('shared-exclusive-claim', `and up to ${most} replicas`, 'use one replica');
    else if (manifest.kind === 'Deployment' && keepsOldPod(manifest))
      refuse('rolling-exclusive-claim', 'so a rolling update can hang', "use updateStrategy: 'Recreate'");
  }
}

function mostReplicas({ kind, metadata, spec }: Manifest, scalers: readonly Item[] = []): number {
  const scaler = scalers.find(
    ({ manifest }) =>
      textAt(manifest, 'spec', 'scaleTargetRef', 'kind') === kind &&
      textAt(manifest, 'spec', 'scaleTargetRef', 'name') === metadata.name,
  );
  return Number(valueAt(scaler?.manifest, 'spec', 'maxReplicas') ?? valueAt(spec, 'replicas') ?? 1);
}
