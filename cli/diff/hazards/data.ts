// Data that a change would delete, or leave in the cluster with nothing to look after it.
import { CRD, isBuiltInGroup } from '../../../base/kinds';
import { groupKindOf, groupOf, labelOf, listAt, type Manifest, textAt, valueAt } from '../../../base/manifest';
import { podSpecOf } from '../../../base/pods';
import { isKept } from '../appliers';
import type { Comparison, Kept } from '../comparison';
import type { Finding, HazardRule } from '../report';
import type { Placed } from '../snapshot';
import { succeeded } from './secrets';

const STATEFUL_SET = 'StatefulSet.apps';
/** What goes with each kind. */
const CONTENTS: Readonly<Record<string, string>> = {
  PersistentVolumeClaim: 'the data on its volume',
  PersistentVolume: 'its data',
  Namespace: 'all that is in it',
  [CRD]: 'every object of its kind',
  [STATEFUL_SET]: "its replicas' claims",
};

/** Custom resources of these API groups only describe routes or Secrets. Any other may be a database. */
const STATELESS_GROUPS = new Set([
  'bitnami.com',
  'cert-manager.io',
  'cloud.google.com',
  'external-secrets.io',
  'gateway.networking.k8s.io',
  'k8s.nginx.org',
  'networking.gke.io',
  'route.openshift.io',
  'traefik.io',
]);

function holdsData(manifest: Manifest): boolean {
  return Object.hasOwn(CONTENTS, groupKindOf(manifest));
}

export function dataHazards(comparison: Comparison): Finding[] {
  const { removed, kept } = comparison;
  const doomed = new Set(
    removed
      .filter((placed) => groupKindOf(placed.manifest) === 'Namespace' && comparison.deletes(placed))
      .map(({ manifest }) => manifest.metadata.name),
  );
  const successorOf = successorFinder(comparison);
  const replaced = succeeded(comparison);
  const stateful = new Set(
    removed.flatMap(({ manifest }) => (mayHaveData(manifest) ? (manifest.metadata.namespace ?? []) : [])),
  );
  // Synth made it for objects that stored nothing, and it is not deleted: no data is at stake.
  const isEmptied = (placed: Placed): boolean =>
    placed.folder.startsWith('_') &&
    groupKindOf(placed.manifest) === 'Namespace' &&
    !stateful.has(placed.manifest.metadata.name) &&
    !comparison.deletes(placed);
  return [
    ...removed
      .filter((placed) => !replaced.has(placed))
      .flatMap((placed) =>
        isEmptied(placed)
          ? leftBehind(placed, 'it leaves Git and stays in the cluster; nothing that Git had in it stores data')
          : removalOf(comparison, placed, doomed, successorOf),
      ),
    ...kept.filter(({ before }) => holdsData(before.manifest)).flatMap(risksTo),
    ...comparison.handedOver
      .filter((placed) => isLostWhenDeleted(placed.manifest) && comparison.deletes(placed))
      .map(lossInTransit),
  ];
}

function mayHaveData(manifest: Manifest): boolean {
  const group = groupOf(manifest);
  if (!isBuiltInGroup(group)) return !STATELESS_GROUPS.has(group) && manifest.kind !== 'ServiceMonitor';
  return holdsData(manifest) || listAt(podSpecOf(manifest), 'volumes').some((volume) => volume.persistentVolumeClaim);
}

function leftBehind({ manifest }: Placed, cause: string): Finding[] {
  const fix = 'delete it by hand if it is no longer needed';
  return [{ rule: 'object-left-behind', subject: labelOf(manifest), cause, fix }];
}

function removalOf(
  comparison: Comparison,
  placed: Placed,
  doomedNamespaces: ReadonlySet<string>,
  successorOf: (placed: Placed) => Placed | undefined,
): Finding[] {
  const { manifest } = placed;
  const subject = labelOf(manifest);
  const losesNamespace = doomedNamespaces.has(manifest.metadata.namespace ?? '');
  if (!holdsData(manifest)) {
    if (losesNamespace || !isKept(manifest)) return [];
    return leftBehind(placed, 'it leaves Git, but it is protected and stays in the cluster');
  }
  const successor = successorOf(placed);
  const event = successor ? `it is renamed to ${labelOf(successor.manifest)}, which starts empty` : 'it leaves Git';
  const undo = successor ? 'keep the old name and namespace' : 'put it back';
  const contents = CONTENTS[groupKindOf(manifest)];
  const outcome =
    (rule: HazardRule, remedy: string) =>
    (fate: string): Finding[] => [{ rule, subject, cause: `${event}; ${fate}`, fix: `${undo}, or ${remedy}` }];
  const deleted = outcome('data-deleted', 'back the data up first');
  const left = outcome('data-left-behind', 'move or delete the data by hand after the merge');
  if (losesNamespace) return deleted(`its Namespace is deleted, and with it ${contents}`);
  if (!comparison.deletes(placed)) return left(`it stays in the cluster with ${contents}, and nothing manages it`);
  if (groupKindOf(manifest) !== STATEFUL_SET || deletesClaims(manifest, 'whenDeleted')) {
    return deleted(`it is not protected, so it is deleted with ${contents}`);
  }
  const claims = claimsOf(manifest);
  return claims
    ? left(`it is deleted, and its claims ${claims} stay in the cluster unused`)
    : left('it is deleted, and whatever its pods stored elsewhere stays unused');
}

function lossInTransit({ manifest }: Placed): Finding {
  return {
    rule: 'data-deleted',
    subject: labelOf(manifest),
    detail: 'moved',
    cause: `it changes units and is not protected, so the old unit may delete it with ${CONTENTS[groupKindOf(manifest)]}`,
    fix: 'set protect: true on it, and merge that first',
  };
}

function risksTo(pair: Kept): Finding[] {
  const [before, after] = [pair.before.manifest, pair.after.manifest];
  const subject = labelOf(before);
  const findings: Finding[] = [];
  const replicasOf = (manifest: Manifest): number => Number(valueAt(manifest, 'spec', 'replicas') ?? 1);
  const is = replicasOf(after);
  if (is < replicasOf(before) && deletesClaims(after, 'whenScaled')) {
    findings.push({
      rule: 'data-deleted',
      subject,
      detail: `replicas-${is}`,
      cause: `it shrinks to ${is}, and its retention policy deletes the claims of the other replicas`,
      fix: 'set persistentVolumeClaimRetentionPolicy.whenScaled to Retain, and merge that first',
    });
  }
  if (isKept(before) && !isKept(after)) {
    const cause = 'it is no longer protected: it will be deleted if it ever leaves Git';
    findings.push({
      rule: 'protection-removed',
      subject,
      cause,
      fix: 'remove protect: false, unless that is the plan',
    });
  }
  return findings;
}

/** A StatefulSet that is made again finds its claims. */
export function isLostWhenDeleted(manifest: Manifest): boolean {
  return holdsData(manifest) && (groupKindOf(manifest) !== STATEFUL_SET || deletesClaims(manifest, 'whenDeleted'));
}

function deletesClaims(statefulSet: Manifest, when: 'whenDeleted' | 'whenScaled'): boolean {
  const policy = textAt(statefulSet, 'spec', 'persistentVolumeClaimRetentionPolicy', when);
  return policy === 'Delete' && claimsOf(statefulSet) !== '';
}

function claimsOf(statefulSet: Manifest): string {
  return listAt(statefulSet, 'spec', 'volumeClaimTemplates')
    .map((template) => `${textAt(template, 'metadata', 'name')}-${statefulSet.metadata.name}-*`)
    .join(', ');
}

/** A removed object was most likely renamed if it and one added object are alone in sharing a name, a folder or a kind. */
function successorFinder({ added, removed }: Comparison): (placed: Placed) => Placed | undefined {
  const traitsOf = ({ manifest, folder }: Placed): string[] =>
    [`name ${manifest.metadata.name}`, `folder ${folder}`, ''].map((trait) => `${groupKindOf(manifest)} ${trait}`);
  const index = (objects: readonly Placed[]): Map<string, Placed | undefined> => {
    const alone = new Map<string, Placed | undefined>();
    for (const placed of objects)
      for (const trait of traitsOf(placed)) alone.set(trait, alone.has(trait) ? undefined : placed);
    return alone;
  };
  const [gone, come] = [index(removed), index(added)];
  return (placed) =>
    groupKindOf(placed.manifest) === CRD
      ? undefined
      : traitsOf(placed)
          .map((trait) => gone.get(trait) && come.get(trait))
          .find(Boolean);
}
