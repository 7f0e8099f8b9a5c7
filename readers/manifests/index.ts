// Reads other people's YAML and JSON into objects that remember where they came from.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { isFolder } from '../../base/files';
import { SlipwayError } from '../../base/problems';
import { displayPath } from '../../base/project';
import { readText } from '../../base/yaml/read';
import { buildKustomization, kustomizationIn } from './kustomize';
import { parseObjects, type SourcedObject } from './objects';

export { parseObjects, type SourcedObject } from './objects';

type OnBlank = (name: string) => void;

const MANIFEST_FILE = /\.(ya?ml|json)$/i;

/**
 * The objects in a file, or in a folder and all below it, in the order of their paths.
 * A folder with a kustomization is built. `path` may be relative to `projectDir`, as the sources will be.
 * `onBlank` is told of each file in a folder that holds nothing but white space.
 */
export function readObjects(path: string, projectDir: string, onBlank?: OnBlank): SourcedObject[] {
  const full = resolve(projectDir, path);
  if (!existsSync(full)) {
    throw new SlipwayError(
      `there is no file or folder '${path}'`,
      "correct the path; a relative one starts from the project's folder",
    );
  }
  if (kustomizationIn(dirname(full)) === full) return buildKustomization(full, projectDir);
  return isFolder(full) ? readFolder(full, projectDir, new Set(), onBlank) : readFile(full, projectDir);
}

function readFile(path: string, projectDir: string, onBlank?: OnBlank): SourcedObject[] {
  const name = displayPath(path, projectDir);
  const text = readText(path, name);
  if (text.trim() === '') onBlank?.(name);
  return parseObjects(text, name);
}

function readFolder(folder: string, projectDir: string, seen: Set<string>, onBlank?: OnBlank): SourcedObject[] {
  // A link may lead back to a folder that was read already.
  const real = realpathSync(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  const kustomization = kustomizationIn(folder);
  if (kustomization) return buildKustomization(kustomization, projectDir);
  if (existsSync(join(folder, 'Chart.yaml'))) {
    const fix = 'give it to a HelmChart, and keep it out of folders of manifests';
    throw new SlipwayError('it is a Helm chart', fix, displayPath(folder, projectDir));
  }
  const names = readdirSync(folder).filter((name) => !name.startsWith('.'));
  return names.sort().flatMap((name) => {
    const path = join(folder, name);
    if (isFolder(path)) return readFolder(path, projectDir, seen, onBlank);
    return MANIFEST_FILE.test(name) ? readFile(path, projectDir, onBlank) : [];
  });
}
