import { groupBy } from '../../base/collections';
import { identityOf } from '../../base/manifest';
import { shorten, shortHash } from '../../base/names';
import { toYaml } from '../../base/yaml/write';
import { foldersOf } from '../gitops';
import { bootstrapReadme } from '../gitops/readme';
import { type ClusterModel, FILES, type Finding, findingOn, type Item, KUSTOMIZE } from '../model';
import { checkWritten } from './limits';
import { textOf } from './text';

const LONGEST_STEM = 100;
export const KUSTOMIZATION_FILE = 'kustomization.yaml';

/** The cluster's files, by their paths inside its folder. What cannot be written is added to `findings`. */
export function serialize(cluster: ClusterModel, findings: Finding[]): Map<string, string> {
  const files = new Map<string, string>();
  const additions = new Map(cluster.declared(KUSTOMIZE).map(({ value }) => [value.folder, value]));
  for (const unit of cluster.units) {
    for (const folder of foldersOf(cluster, unit)) {
      const named = fileNames(folder.items);
      named.forEach((item, name) => {
        const text = textOf(item);
        checkWritten(item.manifest, text).forEach((fault) => findings.push(findingOn(item, fault)));
        files.set(`${folder.name}/${name}`, text);
      });
      const resources = [...(folder.base ? [`../${folder.base}`] : []), ...[...named.keys()].sort()];
      const { resource, fields } = additions.get(folder.name) ?? {};
      if (resource) resources.push(resource);
      files.set(
        `${folder.name}/${KUSTOMIZATION_FILE}`,
        toYaml({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', resources, ...fields }),
      );
    }
  }
  for (const { value } of cluster.declared(FILES)) files.set(value.path, value.text);
  files.set('_bootstrap/README.md', bootstrapReadme(cluster));
  return files;
}

function stemOf({ manifest: { kind, metadata } }: Item): string {
  return shorten(`${kind}-${metadata.name}`.toLowerCase().replace(/[^a-z0-9.-]+/g, '-'), LONGEST_STEM);
}

/** `<kind>-<name>.yaml` where that is safe and unique in the folder; otherwise a hash tells the files apart. */
function fileNames(items: readonly Item[]): Map<string, Item> {
  const named = new Map<string, Item>();
  for (const item of items) if (!item.traits.oneOfMany) named.set(`${stemOf(item)}.yaml`, item);
  if (named.size === items.length) return named;
  named.clear();
  for (const [stem, group] of groupBy(items, stemOf)) {
    const claimants =
      group.length === 1 ? group : group.filter(({ manifest, unit }) => manifest.metadata.namespace === unit.namespace);
    for (const item of group) {
      const keepsStem = claimants.length === 1 && claimants[0] === item && !item.traits.oneOfMany;
      // No stem holds '_', so a hashed name cannot meet a plain one.
      named.set(keepsStem ? `${stem}.yaml` : `${stem}_${shortHash(identityOf(item.manifest))}.yaml`, item);
    }
  }
  return named;
}
