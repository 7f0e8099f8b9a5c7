// Reads an application bundle in either layout, and finds all its faults in one pass.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { textAt } from '../../base/manifest';
import { sha256Of, slug } from '../../base/names';
import { type Fault, SlipwayError } from '../../base/problems';
import { readText } from '../../base/yaml/read';
import { Budget, type Files, filesUnder, readFiles, withoutWrapper } from '../archive';
import { readArmada } from './armada';
import { isArmadaManifest } from './armada-documents';
import { chartsIn, type ShelvedChart } from './charts';
import { verifyChecksums } from './checksums';
import { FLUX_FOLDER, readFlux } from './flux';
import { type BundleMetadata, METADATA_FILE, readMetadata } from './metadata';
import type { Contents, Layout } from './model';
import { documentsIn, type Located, Reading } from './reading';

export interface BundleInput {
  readonly projectDir: string;
  /** A tarball or a folder. Like the other paths, it starts from the project's folder. */
  readonly path: string;
  /** How messages call the bundle. */
  readonly name?: string;
  readonly sha256?: string;
  readonly layout?: Layout;
  /** A folder with more charts. */
  readonly charts?: string;
  /** Files of Armada override documents. */
  readonly overrideDocuments?: readonly string[];
}

export interface Bundle extends Contents {
  readonly metadata: BundleMetadata;
}

export interface BundleResult {
  /** Undefined if there is an error. */
  readonly bundle?: Bundle;
  /** A release's `chart()` may add warnings. */
  readonly faults: readonly Fault[];
}

/** Throws a SlipwayError only if the archive itself cannot be read. */
export function readBundle(input: BundleInput): BundleResult {
  const { projectDir, path, name = path } = input;
  const budget = new Budget();
  const files = readFiles(resolve(projectDir, path), name, budget);
  if (input.sha256) verifyPin(resolve(projectDir, path), input.sha256, name);
  const reading = new Reading(name, unwrapped(files));
  verifyChecksums(reading);
  // What a damaged file would cause next only hides the cause.
  if (reading.hasErrors) return { faults: reading.faults };

  checkExtras(reading);
  const tops = [...reading.files.keys()].filter((file) => /^[^/]+\.ya?ml$/.test(file));
  const documents = new Map(tops.map((file) => [file, reading.documents(file)]));
  const isParsed = !reading.hasErrors;
  const metadata = readMetadata(reading, documents.get(METADATA_FILE) ?? []);
  const shelf = shelfOf(reading, input, budget);
  const contents = isParsed ? readContents(reading, input, [...documents.values()], shelf) : undefined;
  if (contents) checkReleases(reading, contents);
  return { bundle: contents && !reading.hasErrors ? { ...contents, metadata } : undefined, faults: reading.faults };
}

function verifyPin(path: string, expected: string, name: string): void {
  if (statSync(path).isDirectory()) throw new SlipwayError('sha256 is set, but it is a folder', 'remove sha256', name);
  const actual = sha256Of(readFileSync(path));
  if (actual === expected) return;
  const fix = 'get the tarball again; if it was meant to change, update sha256';
  throw new SlipwayError(`its SHA-256 is ${actual}, not the ${expected} that sha256 gives`, fix, name);
}

/** People pack a bundle's folder as often as its content. */
function unwrapped(files: Files): Files {
  const [first = ''] = files.keys();
  return first.startsWith(`${FLUX_FOLDER}/`) || first.startsWith('charts/') ? files : withoutWrapper(files);
}

function checkExtras(reading: Reading): void {
  if (filesUnder(reading.files, 'images').size > 0) {
    const fix = "push them to a registry, and remove images/; 'slipway images mirror' copies between registries";
    reading.error(reading.labelOf('images'), 'images inside a bundle cannot be installed', fix);
  }
  if (filesUnder(reading.files, 'plugins').size > 0) {
    const [cause, fix] = ['its plugins are not run', 'give the values that they would compute as systemOverrides'];
    reading.warn(reading.labelOf('plugins'), cause, fix);
  }
}

function shelfOf(reading: Reading, { projectDir, charts }: BundleInput, budget: Budget): ShelvedChart[] {
  const own = chartsIn(reading, filesUnder(reading.files, 'charts'), reading.labelOf('charts'), budget);
  if (!charts) return own;
  const folder = reading.attempt(() => readFiles(resolve(projectDir, charts), charts, budget)) ?? new Map();
  return [...own, ...chartsIn(reading, folder, charts, budget)];
}

function readContents(
  reading: Reading,
  { projectDir, layout, overrideDocuments = [] }: BundleInput,
  files: readonly (readonly Located[])[],
  shelf: readonly ShelvedChart[],
): Contents | undefined {
  const manifests = files.flat().filter(isArmadaManifest);
  const hasFlux = filesUnder(reading.files, FLUX_FOLDER).size > 0;
  if (!layout && hasFlux && manifests.length > 0) {
    const cause = `it has both an Armada manifest and ${FLUX_FOLDER}/, which is used`;
    reading.warn(reading.name, cause, "set layout to 'flux' or 'armada'", 'bundle-layout');
  }
  if ((layout ?? (hasFlux ? 'flux' : 'armada')) === 'flux') {
    if (overrideDocuments.length === 0) return readFlux(reading, shelf);
    return reading.error(reading.name, 'overrideDocuments is for the Armada layout', 'give the values as overrides');
  }
  if (manifests.length === 0) {
    const cause = `no YAML file at its top holds an armada/Manifest/v1${layout ? '' : `, and it has no ${FLUX_FOLDER}/`}`;
    return reading.error(
      reading.name,
      cause,
      'give the tarball or folder that has one; a single chart is for HelmChart',
    );
  }
  if (manifests.length > 1) {
    const cause = `it has several Armada manifests: ${manifests.map(({ source }) => source).join(', ')}`;
    return reading.error(reading.name, cause, 'keep one');
  }
  const isArmada = ({ value }: Located): boolean => textAt(value, 'schema')?.startsWith('armada/') === true;
  const overrides = overrideDocuments.flatMap(
    (file) => reading.attempt(() => documentsIn(readText(resolve(projectDir, file), file), file)) ?? [],
  );
  // As in the original, only the manifest's file counts: others at the top may be examples of overrides.
  const own = files.find((all) => all.some(isArmadaManifest))!;
  for (const [first] of files.filter((all) => all !== own && all.some(isArmada))) {
    const fix = "move its documents into the manifest's file, or name a copy of it in overrideDocuments";
    reading.warn(first!.source, 'only the file with the manifest is read, and not this one', fix);
  }
  return readArmada(reading, own, overrides, shelf);
}

function checkReleases(reading: Reading, { releases }: Contents): void {
  if (releases.length === 0 && !reading.hasErrors) {
    reading.error(
      reading.name,
      'it releases no chart',
      'list a chart in a group of the manifest, or a HelmRelease in the kustomization',
    );
  }
  const sources = new Map<string, string>();
  for (const { id, source } of releases) {
    const twin = sources.get(slug(id));
    if (twin)
      reading.error(
        source,
        `'${id}' is released twice${twin === source ? '' : `, also at ${twin}`}`,
        'release it once, or rename one',
      );
    sources.set(slug(id), source);
  }
}
