// Lets synthesis change the images inside a catalog's bundles.
import { type Fields, fieldsAt, listAt, type Manifest, textAt } from '../../base/manifest';
import {
  canonicalJson,
  type CatalogDocument,
  CSV_KIND,
  nameOf,
  OBJECT_PROPERTY,
  objectsOf,
} from '../../readers/olm/model';
import { LEFT_ALONE } from '../../synth/images/inventory';
import { mirrorHosts } from '../../synth/images/mirror';
import type { Packed } from '../../synth/images/packed';
import { addItem, type ClusterModel, type Item } from '../../synth/model';
import { OLM_API } from './olm';
import { type Part, toParts } from './parts';

export function unpackBundles(
  documents: readonly CatalogDocument[],
  nameOfPart: (part: Part) => string,
): ReturnType<Packed['unpack']> {
  const copies = documents.map((document) =>
    document.value.schema === 'olm.bundle' ? new BundleCopy(document) : undefined,
  );
  return {
    manifests: copies.flatMap((copy) => copy?.manifests ?? []),
    repack(cluster, server) {
      const edited = documents.map((document, index) => copies[index]?.edited() ?? document);
      if (edited.some((document, index) => document !== documents[index]))
        replaceParts(server, toParts(edited), nameOfPart);
      const moved = edited.filter(({ value }, index) => value.image !== documents[index]!.value.image);
      warnOfBundleImages(cluster, server, moved);
    },
  };
}

class BundleCopy {
  /** The first stands for the bundle's own image and those that it lists. */
  readonly manifests: Manifest[];
  private readonly images: Fields[];
  private readonly before: string[];

  constructor(private readonly bundle: CatalogDocument) {
    this.images = [{ image: bundle.value.image }, ...structuredClone(listAt(bundle.value, 'relatedImages'))];
    const listing = {
      apiVersion: OLM_API,
      kind: CSV_KIND,
      metadata: { name: nameOf(bundle) },
      spec: { relatedImages: this.images },
    };
    // A CRD is large, and has no image.
    const objects = objectsOf(bundle).map((object) =>
      object.kind === CSV_KIND ? structuredClone(object) : { ...object, spec: undefined },
    );
    this.manifests = [listing, ...objects];
    this.before = this.manifests.map(canonicalJson);
  }

  edited(): CatalogDocument {
    const after = this.manifests.map(canonicalJson);
    if (after.every((text, index) => text === this.before[index])) return this.bundle;
    const { value, source } = this.bundle;
    const [own, ...related] = this.images;
    let index = 0;
    const properties = listAt(value, 'properties').map((property) => {
      const isChanged = property.type === OBJECT_PROPERTY && after[++index] !== this.before[index];
      return isChanged ? { ...property, value: { data: Buffer.from(after[index]!).toString('base64') } } : property;
    });
    return {
      source,
      value: { ...value, image: own!.image, relatedImages: value.relatedImages && related, properties },
    };
  }
}

/** The new ConfigMaps take the labels and traits of the old, which patches may have changed. */
function replaceParts({ manifest, unit }: Item, parts: readonly Part[], nameOfPart: (part: Part) => string): void {
  const volume = listAt(manifest, 'spec', 'template', 'spec', 'volumes').find(({ name }) => name === 'parts');
  const projected = fieldsAt(volume, 'projected');
  const names = new Set(listAt(projected, 'sources').map((source) => textAt(source, 'configMap', 'name')));
  const isPart = ({ manifest: { kind, metadata } }: Item): boolean =>
    kind === 'ConfigMap' && names.has(metadata.name) && metadata.namespace === manifest.metadata.namespace;
  const old = unit.items.find(isPart);
  if (!projected || !old) return;
  unit.items = unit.items.filter((item) => !isPart(item));
  for (const part of parts) {
    const metadata = { ...structuredClone(old.manifest.metadata), name: nameOfPart(part) };
    const binaryData = { [part.key]: Buffer.from(part.bytes).toString('base64') };
    addItem(unit, { ...old.manifest, metadata, binaryData }, old.owner, old.traits);
  }
  projected.sources = parts.map((part) => ({ configMap: { name: nameOfPart(part) } }));
}

function warnOfBundleImages(cluster: ClusterModel, server: Item, bundles: readonly CatalogDocument[]): void {
  if (bundles.length === 0 || mirrorHosts(cluster.settings).size === 0) return;
  cluster.reportOn(server, {
    rule: LEFT_ALONE,
    severity: 'warning',
    cause: `the manifests of ${bundles.map(nameOf).join(', ')} lie in a bundle image, so the operator's pods name their images as written`,
    fix: "serve the bundle from its files, or have the nodes map its relatedImages to the mirror, where 'slipway images mirror' puts them",
  });
}
