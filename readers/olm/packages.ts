// The two formats that keep manifests in files: package manifests, and `registry+v1` bundles.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../base/collections';
import { isFolder } from '../../base/files';
import { type Fields, fieldsAt, isFields, listAt, textAt, valueAt } from '../../base/manifest';
import { compareText } from '../../base/names';
import { SlipwayError } from '../../base/problems';
import { displayPath } from '../../base/project';
import { objectsOf, type SourcedObject } from '../manifests/objects';
import { type Bundle, toBundle } from './bundle';
import { listFolder, readDocuments, type Sourced } from './files';
import { type Entry, headsOf, reachable } from './graph';
import type { CatalogDocument } from './model';

const ANNOTATIONS_FILE = join('metadata', 'annotations.yaml');
const ANNOTATION_PREFIX = 'operators.operatorframework.io.bundle.';

export interface AnnotatedBundle extends Bundle {
  readonly packageName: string;
  readonly channels: readonly string[];
  readonly defaultChannel?: string;
}

export function isBundleFolder(folder: string): boolean {
  return existsSync(join(folder, ANNOTATIONS_FILE));
}

export function isPackageFile({ value }: Sourced): boolean {
  return isFields(value) && 'packageName' in value && !('schema' in value);
}

function documentsIn(folder: string, projectDir: string): Sourced[] {
  return listFolder(folder).files.flatMap((file) => readDocuments(file, projectDir));
}

function readManifests(folder: string, projectDir: string): SourcedObject[] {
  return documentsIn(folder, projectDir).flatMap(({ value, source }) => objectsOf(value, source));
}

/** `file` is the document with `packageName`; each folder beside it is one version. */
export function readPackageManifests(folder: string, file: Sourced, projectDir: string): CatalogDocument[] {
  const { value, source } = file;
  const packageName = textAt(value, 'packageName') ?? '';
  const bundles = listFolder(folder).folders.flatMap((version) => {
    const nested = join(version, 'manifests');
    const objects = readManifests(isFolder(nested) ? nested : version, projectDir);
    return objects.length > 0 ? toBundle({ packageName, objects, folder: displayPath(version, projectDir) }) : [];
  });
  const entries = bundles.map(({ entry }) => entry);
  const channels = listAt(value, 'channels').map((channel) => {
    const [name, head] = [nameFrom(channel.name, "a channel's name", source), textAt(channel, 'currentCSV') ?? ''];
    if (!entries.some((entry) => entry.name === head)) {
      const cause = `the currentCSV of the channel ${name}, '${head}', is in no folder beside this file`;
      const known = entries.map((entry) => entry.name).join(', ');
      throw new SlipwayError(cause, `add that version's folder${known && `, or name one of ${known}`}`, source);
    }
    return { name, entries: reachable(entries, [head], ({ replaces, skips = [] }) => [replaces, ...skips]) };
  });
  const defaultChannel = nameFrom(valueAt(value, 'defaultChannel'), 'defaultChannel', source);
  return documentsOf(packageName, defaultChannel, channels, bundles, source);
}

export function readBundle(folder: string, projectDir: string): AnnotatedBundle {
  const path = join(folder, ANNOTATIONS_FILE);
  const annotations = fieldsAt(readDocuments(path, projectDir)[0]?.value, 'annotations');
  const source = displayPath(path, projectDir);
  const annotation = (key: string): string =>
    nameFrom(annotations?.[ANNOTATION_PREFIX + key], ANNOTATION_PREFIX + key, source);
  const refuse = (key: string, problem: string, fix: string): never => {
    throw new SlipwayError(`the annotation ${ANNOTATION_PREFIX}${key} ${problem}`, fix, source);
  };
  const packageName = annotation('package.v1') || refuse('package.v1', 'is missing', "set it to the package's name");
  const channels = annotation('channels.v1')
    .split(/\s*,\s*/)
    .filter(Boolean);
  if (channels.length === 0) refuse('channels.v1', 'is missing', "list the bundle's channels, such as 'stable'");
  const mediaType = annotation('mediatype.v1') || 'registry+v1';
  if (mediaType !== 'registry+v1') refuse('mediatype.v1', `is '${mediaType}'`, "use a 'registry+v1' bundle");
  // OLM reads these two folders, whatever the annotations call them.
  const manifests = join(folder, 'manifests');
  const bundle = toBundle({
    packageName,
    objects: isFolder(manifests) ? readManifests(manifests, projectDir) : [],
    properties: readProperties(join(folder, 'metadata'), projectDir),
    folder: displayPath(manifests, projectDir),
  });
  return { ...bundle, packageName, channels, defaultChannel: annotation('channel.default.v1') || undefined };
}

function readProperties(folder: string, projectDir: string): Fields[] {
  return documentsIn(folder, projectDir).flatMap(({ value }) => [
    ...listAt(value, 'properties'),
    ...listAt(value, 'dependencies').map(toRequirement),
  ]);
}

function toRequirement({ type, value }: Fields): Fields {
  if (type === 'olm.package') {
    const range = { packageName: valueAt(value, 'packageName'), versionRange: valueAt(value, 'version') };
    return { type: 'olm.package.required', value: range };
  }
  return { type: type === 'olm.gvk' || type === 'olm.label' ? `${type}.required` : type, value };
}

/** The packages that some bundles make up. A channel also holds the older bundles that its own replace. */
export function packagesOfBundles(all: readonly AnnotatedBundle[]): CatalogDocument[] {
  return [...groupBy(all, ({ packageName }) => packageName)].flatMap(([packageName, bundles]) => {
    const { compareBuild } = require('semver') as typeof import('semver');
    bundles.sort((a, b) => compareBuild(a.version, b.version));
    const entries = bundles.map(({ entry }) => entry);
    const channels = [...new Set(bundles.flatMap((bundle) => bundle.channels))].map((name) => {
      const members = bundles.filter((bundle) => bundle.channels.includes(name)).map(({ entry }) => entry.name);
      return { name, entries: reachable(entries, members, ({ replaces }) => [replaces]) };
    });
    const defaultChannel = bundles.findLast((bundle) => bundle.defaultChannel)?.defaultChannel;
    return documentsOf(packageName, defaultChannel, channels, bundles, bundles.at(-1)!.document.source);
  });
}

function documentsOf(
  name: string,
  givenDefault: string | undefined,
  channels: readonly { readonly name: string; readonly entries: readonly Entry[] }[],
  bundles: readonly Bundle[],
  source: string,
): CatalogDocument[] {
  const defaultChannel = givenDefault || (channels.length === 1 ? channels[0]!.name : undefined);
  const [head] = headsOf(channels.find((channel) => channel.name === defaultChannel)?.entries ?? []);
  const [icon] = listAt(bundles.find(({ entry }) => entry === head)?.csv, 'spec', 'icon');
  const values: Fields[] = [
    { schema: 'olm.package', name, defaultChannel, icon: isIcon(icon) ? icon : undefined },
    ...channels.map((channel) => ({
      schema: 'olm.channel',
      package: name,
      name: channel.name,
      entries: channel.entries.toSorted((a, b) => compareText(a.name, b.name)),
    })),
  ];
  return [...values.map((value) => ({ value, source })), ...bundles.map(({ document }) => document)];
}

/** opm would refuse the whole catalog over an icon that is not base64. */
function isIcon(icon: Fields | undefined): boolean {
  const data = textAt(icon, 'base64data');
  return Boolean(data) && Buffer.from(data!, 'base64').toString('base64') === data;
}

/** An unquoted channel `4.10` is the number 4.1 by now, so what was meant cannot be told. */
function nameFrom(value: unknown, field: string, source: string): string {
  if (value == null || typeof value === 'string') return value?.trim() ?? '';
  throw new SlipwayError(`${field} is read as ${JSON.stringify(value)}, not as text`, 'put it in quotes', source);
}
