// Why an image is not pulled from the mirror.
import type { ImageReference } from '../../base/image-reference';
import { closest } from '../../base/names';
import { pathOf } from '../../tree/paths';
import type { ClusterModel, Declared, Item, UnitModel } from '../model';
import { serves } from '../registry/directory';
import { REGISTRIES, type RegistryFacts } from '../registry/topic';
import { isInMirror, mirrorHosts, namePattern } from './mirror';
import { unitsNeededBy } from './needs';

/** Each returns the reason, or undefined if there is none. */
export interface Exemptions {
  ofObject(item: Item): string | undefined;
  ofImage(image: ImageReference): string | undefined;
}

const BY_CHOICE = 'imageOptions.exempt names it';

/** The registries that run in the cluster, and are its mirror. */
export function ownMirrorsOf(cluster: ClusterModel): Declared<RegistryFacts>[] {
  const hosts = mirrorHosts(cluster.settings);
  return cluster
    .declared(REGISTRIES)
    .filter(({ value }) => !value.external && value.hosts.some((host) => hosts.has(host)));
}

export function exemptionsOf(cluster: ClusterModel): Exemptions {
  const { images = [], units = [], namespaces = [] } = cluster.settings.imageOptions?.exempt ?? {};
  const registries = cluster.declared(REGISTRIES).filter(({ value }) => !value.external);
  const reasons = new Map<Item | UnitModel, string>();
  const exemptNeeds = (items: readonly Item[], user: string): void => {
    for (const unit of unitsNeededBy(cluster, items)) reasons.set(unit, `${user} needs it`);
  };
  for (const { owner, unit } of ownMirrorsOf(cluster)) {
    if (!unit) continue;
    const items = unit.items.filter((item) => item.owner.node.scopes.includes(owner));
    for (const item of items) reasons.set(item, 'it is the mirror');
    // Whatever else shares its unit holds it back too.
    for (const part of [items, unit.items]) exemptNeeds(part, `the mirror ${pathOf(owner)}`);
  }
  for (const unit of units.flatMap((name) => unitNamed(cluster, name))) {
    exemptNeeds(unit.items, `the exempt unit ${unit.name}`);
    reasons.set(unit, BY_CHOICE);
  }
  const inNamespaces = cluster.items.filter(({ manifest }) => namespaces.includes(manifest.metadata.namespace ?? ''));
  for (const item of inNamespaces) reasons.set(item, BY_CHOICE);

  const patterns = images.map(namePattern);
  return {
    ofObject: (item) => reasons.get(item) ?? reasons.get(item.unit),
    ofImage(image) {
      if (isInMirror(image, cluster.settings)) return 'it is in the mirror';
      if (registries.some(({ value }) => serves(value, image))) return "it is in the cluster's own registry";
      return patterns.some((matches) => matches(image)) ? BY_CHOICE : undefined;
    },
  };
}

function unitNamed(cluster: ClusterModel, name: string): UnitModel[] {
  const found = cluster.units.filter((unit) => unit.name === name);
  if (found.length > 0) return found;
  const names = cluster.units.map((unit) => unit.name);
  const guess = closest(name, names);
  cluster.report(cluster.owner, {
    rule: 'unknown-exemption',
    cause: `imageOptions.exempt.units names '${name}', which is not a unit of the cluster`,
    fix: guess ? `did you mean '${guess}'?` : "name a unit as 'slipway graph' shows it, or remove the name",
  });
  return [];
}
