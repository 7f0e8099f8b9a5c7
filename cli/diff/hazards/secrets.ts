import { groupKindOf, labelOf, type Manifest } from '../../../base/manifest';
import { CONTROLLERS } from '../../../synth/secrets/drivers';
import type { Controller } from '../../../synth/secrets/drivers/driver';
import { isKept } from '../appliers';
import type { Comparison } from '../comparison';
import type { Finding } from '../report';
import type { Placed } from '../snapshot';

export function secretHazards(comparison: Comparison): Finding[] {
  const { pairs, before, after } = comparison;
  const own = CONTROLLERS.flatMap((controller) => {
    const { groupKind } = controller;
    const changed = pairs.flatMap((pair) => pair.after?.manifest ?? []).filter((one) => groupKindOf(one) === groupKind);
    if (changed.length === 0) return [];
    return controller.hazards?.(changed, before.manifestsOfKind(groupKind), after.manifestsOfKind(groupKind)) ?? [];
  });
  return [...own, ...[...succeeded(comparison)].flatMap(([old, next]) => lossOf(comparison, old, next))];
}

/** The objects that leave Git, each with the one of another kind that makes the same Secret from then on. */
export function succeeded({ added, removed }: Comparison): Map<Placed, Manifest> {
  const makers = new Map(added.map(({ manifest }) => [secretOf(manifest), manifest]));
  makers.delete(undefined);
  return new Map(
    removed.flatMap((old) => (makers.has(secretOf(old.manifest)) ? [[old, makers.get(secretOf(old.manifest))!]] : [])),
  );
}

function controllerOf(manifest: Manifest): Controller | undefined {
  return CONTROLLERS.find(({ groupKind }) => groupKind === groupKindOf(manifest));
}

function secretOf(manifest: Manifest): string | undefined {
  const name =
    groupKindOf(manifest) === 'Secret' ? manifest.metadata.name : controllerOf(manifest)?.secretName(manifest);
  return name && `Secret/${manifest.metadata.namespace}/${name}`;
}

function lossOf(comparison: Comparison, old: Placed, next: Manifest): Finding[] {
  const { manifest } = old;
  const stays = controllerOf(manifest)?.releases(manifest) ?? (isKept(manifest) || !comparison.deletes(old));
  const marks = Object.entries(controllerOf(next)?.adoption ?? {});
  const isAdopted = marks.every(([key, value]) => manifest.metadata.annotations?.[key] === value);
  if (stays && isAdopted) return [];
  const fate = stays
    ? 'its controller refuses a Secret that it did not make'
    : `the live Secret goes with ${labelOf(manifest)}`;
  return [
    {
      rule: stays ? 'change-refused' : 'data-deleted',
      subject: secretOf(manifest)!,
      cause: `from now on it comes from ${labelOf(next)}, and ${fate}`,
      fix: "first merge handOver: true in the Cluster's secrets, with no other change",
    },
  ];
}
