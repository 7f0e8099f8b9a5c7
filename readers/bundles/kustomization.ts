// The part of Kustomize that FluxCD bundles use: resources, a namespace, and generators.
import { posix } from 'node:path';
import { CLUSTER_SCOPED } from '../../base/kinds';
import { type Fields, groupKindOf, isFields, type Manifest, textAt } from '../../base/manifest';
import { decodeText } from '../../base/yaml/read';
import * as is from '../../tree/props';
import { parseObjects } from '../manifests';
import { KUSTOMIZATION_NAMES } from '../manifests/kustomize';
import { type Located, otherSettings, type Reading } from './reading';

export interface BundleObject {
  readonly manifest: Manifest;
  readonly source: string;
  /** For a generated object: the file that each key comes from. */
  readonly origins?: ReadonlyMap<string, string>;
}

interface Kustomization {
  namespace: string;
  resources: string[];
  bases: string[];
  secretGenerator: Fields[];
  configMapGenerator: Fields[];
}

const SHAPE: is.Shape<Kustomization> = {
  namespace: is.dnsLabel,
  resources: is.listOf(is.text),
  bases: is.listOf(is.text),
  secretGenerator: is.listOf(is.fields),
  configMapGenerator: is.listOf(is.fields),
};

interface Generator {
  name: string;
  namespace: string;
  type: string;
  files: string[];
  literals: string[];
}

const GENERATOR: is.Shape<Generator> = {
  name: is.required(is.objectName),
  namespace: is.dnsLabel,
  type: is.text,
  files: is.listOf(is.text),
  literals: is.listOf(is.text),
};

export function kustomizationIn({ files }: Reading, folder: string): string | undefined {
  return KUSTOMIZATION_NAMES.map((name) => `${folder}/${name}`).find((path) => files.has(path));
}

/** The objects of a folder that has a kustomization. `visited` holds the files that were read already. */
export function build(reading: Reading, folder: string, visited = new Set<string>()): BundleObject[] {
  const file = kustomizationIn(reading, folder)!;
  visited.add(file);
  const [document = { value: {}, source: reading.labelOf(file) }] = reading.documents(file);
  const given = reading.fields<Kustomization>(document, '', SHAPE);
  refuseOthers(reading, document, '', [...Object.keys(SHAPE), 'apiVersion', 'kind', 'metadata', 'generatorOptions']);

  const load = (entry: string): BundleObject[] => {
    const path = posix.join(folder, entry).replace(/\/$/, '');
    const target = reading.files.has(path) ? path : kustomizationIn(reading, path);
    const refuse = (what: string, fix: string): BundleObject[] =>
      reading.error(document.source, `the resource '${entry.replace(/\/\/[^/]*@/, '//')}' ${what}`, fix) ?? [];
    if (!target) return refuse('is not in the bundle', 'name a file, or a folder with a kustomization.yaml');
    if (visited.has(target)) return refuse('is included twice', 'remove one of the two');
    if (target !== path) return build(reading, path, visited);
    visited.add(path);
    const label = reading.labelOf(path);
    return reading.attempt(() => parseObjects(decodeText(reading.files.get(path)!, label), label)) ?? [];
  };
  const generate = (kind: string, generators: readonly Fields[] = []): BundleObject[] =>
    generators.flatMap((value) => generated(reading, folder, kind, { value, source: document.source }));

  const objects = [
    ...[...(given.resources ?? []), ...(given.bases ?? [])].flatMap(load),
    ...generate('Secret', given.secretGenerator),
    ...generate('ConfigMap', given.configMapGenerator),
  ];
  for (const { manifest } of objects) {
    if (given.namespace && !CLUSTER_SCOPED.has(groupKindOf(manifest))) manifest.metadata.namespace = given.namespace;
  }
  return objects;
}

/** To pass over a patch would install something other than the bundle describes. */
function refuseOthers(reading: Reading, { value, source }: Located, prefix: string, known: readonly string[]): void {
  for (const key of otherSettings(isFields(value) ? value : undefined, prefix, known)) {
    const fix = "put the result of 'kustomize build' in the bundle, or use the bundle's overrides or patch()";
    reading.error(source, `${key} is not supported in a bundle's kustomization`, fix);
  }
}

function generated(reading: Reading, folder: string, kind: string, generator: Located): BundleObject[] {
  const { source } = generator;
  const {
    name,
    namespace,
    type,
    files = [],
    literals = [],
  } = reading.fields<Generator>(generator, "a generator's ", GENERATOR);
  refuseOthers(reading, generator, "a generator's ", [...Object.keys(GENERATOR), 'options']);
  const data = new Map<string, string>();
  const origins = new Map<string, string>();
  for (const entry of files) {
    const file = entry.slice(entry.indexOf('=') + 1);
    const key = entry.includes('=') ? entry.split('=', 1)[0]! : posix.basename(file);
    const path = posix.join(folder, file);
    const [bytes, label] = [reading.files.get(path), reading.labelOf(path)];
    if (!bytes) reading.error(source, `the file '${file}' is not in the bundle`, 'add it; it may be empty');
    data.set(key, (bytes && reading.attempt(() => decodeText(bytes, label))) ?? '');
    origins.set(key, label);
  }
  for (const literal of literals) {
    const [, key, , text] = /^([^=]+)=(["']?)(.*)\2$/s.exec(literal) ?? [];
    if (key) data.set(key, text!);
    else reading.error(source, `a literal of ${name} is not key=value`, 'correct it');
  }
  const body = kind === 'Secret' ? { type, stringData: Object.fromEntries(data) } : { data: Object.fromEntries(data) };
  return name
    ? [{ manifest: { apiVersion: 'v1', kind, metadata: { name, namespace }, ...body }, source, origins }]
    : [];
}

/** The text under a key of a Secret or a ConfigMap. */
export function textUnder(manifest: Manifest, key: string): string | undefined {
  const data = textAt(manifest, 'data', key);
  if (manifest.kind !== 'Secret') return data;
  return textAt(manifest, 'stringData', key) ?? (data && Buffer.from(data, 'base64').toString());
}
