// A catalog as compressed parts, each small enough for a ConfigMap.
import { createHash } from 'node:crypto';
import { groupBy } from '../../base/collections';
import { shortHash, slug } from '../../base/names';
import { SlipwayError } from '../../base/problems';
import {
  canonicalJson,
  type CatalogDocument,
  nameOf,
  OBJECT_PROPERTY,
  ofSchema,
  packageOf,
  propertiesOf,
  versionOf,
} from '../../readers/olm/model';

const MIB = 2 ** 20;
/** In base64 this still fits the annotation of a client-side apply, so any tool can apply it. */
const PART_BYTES = 140 * 1024;
export const BUNDLE_LIMIT = 16 * MIB;
const CATALOG_LIMIT = 48 * MIB;

export interface Part {
  /** What it is a part of, for its ConfigMap's name. */
  readonly label: string;
  /** `<file>.gz.<number>`. */
  readonly key: string;
  readonly bytes: Uint8Array;
  readonly hash: string;
}

/** Joins the parts of each file in /parts, and unpacks it into /catalog. gunzip fails if a part is missing. */
export const UNPACK_SCRIPT = `set -eu
cd /parts
for first in *.gz.0000; do
  file=\${first%.gz.0000}
  cat "$file".gz.* | gunzip >"/catalog/$file"
done
`;

interface File {
  readonly label: string;
  /** How messages call it. */
  readonly title: string;
  readonly documents: readonly CatalogDocument[];
}

export function toParts(documents: readonly CatalogDocument[]): Part[] {
  const parts: Part[] = [];
  let total = 0;
  for (const file of filesOf(documents)) {
    const bytes = gzip(file.documents.map(({ value }) => `${canonicalJson(value)}\n`).join(''));
    total += bytes.length;
    const { source } = file.documents[0]!;
    if (bytes.length > BUNDLE_LIMIT) {
      const cause = `${file.title} takes ${inMib(bytes.length)} compressed, and the limit is ${inMib(BUNDLE_LIMIT)}`;
      throw new SlipwayError(cause, 'publish it as a bundle image, and name that in a file-based catalog', source);
    }
    if (total > CATALOG_LIMIT) {
      const cause = `with ${file.title}, the catalog takes more than the limit of ${inMib(CATALOG_LIMIT)} compressed`;
      throw new SlipwayError(cause, 'remove old versions, or split the catalog', source);
    }
    // The hash keeps apart versions such as 1.0.0-a and 1.0.0+a.
    const name = `${slug(file.label)}-${shortHash(file.title)}.json`;
    for (let index = 0; index * PART_BYTES < bytes.length; index++) {
      const key = `${name}.gz.${String(index).padStart(4, '0')}`;
      const slice = bytes.subarray(index * PART_BYTES, (index + 1) * PART_BYTES);
      const hash = createHash('sha256').update(key).update(slice).digest('hex').slice(0, 10);
      parts.push({ label: slug(file.label), key, bytes: slice, hash });
    }
  }
  return parts;
}

/** A bundle that carries manifests is a file of its own, so that a new version changes no other. */
function filesOf(documents: readonly CatalogDocument[]): File[] {
  return [...groupBy(documents, packageOf)].flatMap(([name, members]) => {
    const bundles = ofSchema(members, 'olm.bundle');
    const heavy = new Set(bundles.filter((bundle) => propertiesOf(bundle, OBJECT_PROPERTY).length > 0));
    return [
      {
        label: name || 'other',
        title: `the package ${name}`,
        documents: members.filter((member) => !heavy.has(member)),
      },
      ...[...heavy].map((bundle) => ({
        label: `${name}-${versionOf(bundle)}`,
        title: `the bundle ${nameOf(bundle)} of ${name}`,
        documents: [bundle],
      })),
    ];
  });
}

/** Node's zlib gives other bytes on other processors and in other versions. This one is plain JavaScript, and pinned. */
function gzip(text: string): Uint8Array {
  const { gzipSync } = require('fflate') as typeof import('fflate');
  return gzipSync(Buffer.from(text), { level: 6, mem: 8, mtime: 0 });
}

export function inMib(bytes: number): string {
  return `${Math.ceil((bytes / MIB) * 10) / 10} MiB`;
}
