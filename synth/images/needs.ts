// What a unit needs in order to run: its dependencies, and the units that define what its objects refer to.
import { addTo } from '../../base/collections';
import { kindDefinedBy } from '../../base/kinds';
import { fieldsAt, groupKindOf, listAt, type Manifest, textAt } from '../../base/manifest';
import type { ClusterModel, Item, UnitModel } from '../model';
import { driverOf } from '../secrets/drivers';

/** Stands for the class that an object gets if it names none. */
const DEFAULT = '(default)';

function provisionsOf(manifest: Manifest): string[] {
  const isDefault = Object.entries(manifest.metadata.annotations ?? {}).some(
    ([key, value]) => key.endsWith('/is-default-class') && value === 'true',
  );
  return [
    `${manifest.kind}/${manifest.metadata.name}`,
    ...(isDefault ? [`${manifest.kind}/${DEFAULT}`] : []),
    ...[kindDefinedBy(manifest)?.groupKind ?? []].flat(),
  ];
}

function referencesOf(manifest: Manifest, { settings }: ClusterModel): string[] {
  const { kind, metadata } = manifest;
  const spec = fieldsAt(manifest, 'spec');
  const named = (target: string, name: string | undefined): string[] => (name ? [`${target}/${name}`] : []);
  const claims = kind === 'PersistentVolumeClaim' ? [manifest] : listAt(spec, 'volumeClaimTemplates');
  // The secrets step, which runs later, turns a Secret into the back end's own kind.
  const backend = kind === 'Secret' && settings.secrets ? driverOf(settings.secrets) : undefined;
  return [
    groupKindOf(manifest),
    ...named('Namespace', metadata.namespace),
    ...[backend?.controller?.groupKind ?? []].flat(),
    ...(backend?.needs?.(settings.secrets!) ?? []),
    ...claims.flatMap((claim) => named('StorageClass', textAt(claim, 'spec', 'storageClassName') ?? DEFAULT)),
    ...named('CSIDriver', kind === 'StorageClass' ? textAt(manifest, 'provisioner') : undefined),
    ...named('IngressClass', kind === 'Ingress' ? (textAt(spec, 'ingressClassName') ?? DEFAULT) : undefined),
    ...listAt(spec, 'parentRefs').flatMap((parent) => named('Gateway', textAt(parent, 'name'))),
    ...named('GatewayClass', textAt(spec, 'gatewayClassName')),
    ...named('ClusterIssuer', metadata.annotations?.['cert-manager.io/cluster-issuer']),
    ...named('Issuer', metadata.annotations?.['cert-manager.io/issuer']),
    ...named(textAt(spec, 'issuerRef', 'kind') ?? 'Issuer', textAt(spec, 'issuerRef', 'name')),
  ];
}

/**
 * The units that the given objects need, directly or not. The objects' own unit is among them only if
 * another part of it is needed.
 */
export function unitsNeededBy(cluster: ClusterModel, start: readonly Item[]): Set<UnitModel> {
  const providers = new Map<string, Item[]>();
  for (const item of cluster.items) for (const key of provisionsOf(item.manifest)) addTo(providers, key, item);
  const own = new Set(start);
  const needed = new Set<UnitModel>();
  const addNeedsOf = (item: Item): void => {
    for (const key of referencesOf(item.manifest, cluster)) {
      for (const provider of providers.get(key) ?? []) {
        const isOwnNamespace = provider.unit === item.unit && provider.manifest.kind === 'Namespace';
        if (!own.has(provider) && !isOwnNamespace) needed.add(provider.unit);
      }
    }
    for (const earlier of item.unit.dependsOn) needed.add(earlier);
  };
  start.forEach(addNeedsOf);
  // The loop also sees the units that it adds.
  for (const unit of needed) {
    unit.items.forEach(addNeedsOf);
    for (const earlier of unit.dependsOn) needed.add(earlier);
  }
  return needed;
}
