// A preview is one file that holds finished copies of some units, so no later change of the program can break it.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fieldsAt, type Manifest, textAt } from '../../base/manifest';
import { isDnsLabel } from '../../base/names';
import { SlipwayError } from '../../base/problems';
import { toYaml } from '../../base/yaml/write';
import type { Traits } from '../../tree/traits';
import { readRecord } from '../images/records';
import type { ValueSpec } from '../secrets/declarations';

export const PREVIEWS_FOLDER = 'previews';
const SUFFIX = '.preview.yaml';

export interface UnitCopy {
  readonly name: string;
  readonly namespace?: string;
  readonly dependsOn: readonly string[];
  readonly objects: readonly {
    readonly manifest: Manifest;
    readonly traits: Traits;
    /** `Kind:name` of what it depends on in its unit. */
    readonly needs?: readonly string[];
  }[];
}

export interface Preview {
  /** When it was last added, in ISO form. */
  readonly at: string;
  readonly hosts: readonly string[];
  readonly images: readonly string[];
  readonly values: readonly ValueSpec[];
  readonly units: readonly (UnitCopy & { readonly original: string })[];
}

export function previewFile(cluster: string, name: string): string {
  return `${PREVIEWS_FOLDER}/${cluster}/${name}${SUFFIX}`;
}

export function previewText(preview: Preview): string {
  return `# Written by 'slipway preview add'.\n${toYaml({ version: 1, ...preview })}`;
}

export function previewNames(projectDir: string, cluster: string): string[] {
  const folder = join(projectDir, PREVIEWS_FOLDER, cluster);
  const files = existsSync(folder) ? readdirSync(folder).filter((file) => file.endsWith(SUFFIX)) : [];
  return files
    .map((file) => file.slice(0, -SUFFIX.length))
    .filter(isDnsLabel)
    .sort();
}

export function readPreview(projectDir: string, cluster: string, name: string): Preview {
  const file = previewFile(cluster, name);
  const fix = `run 'slipway preview remove ${name} --cluster ${cluster}', and add it again`;
  const lists = ['hosts', 'images', 'values', 'units'];
  const record = readRecord(projectDir, file, fix, ['at', ...lists]);
  const isObject = (entry: unknown): boolean =>
    [['apiVersion'], ['kind'], ['metadata', 'name']].every((path) => textAt(entry, 'manifest', ...path));
  const isUnit = (unit: unknown): boolean => {
    const { dependsOn, objects } = fieldsAt(unit) ?? {};
    const hasObjects = Array.isArray(objects) && objects.every(isObject);
    return isDnsLabel(textAt(unit, 'name') ?? '') && Array.isArray(dependsOn) && hasObjects;
  };
  const isOwnValue = (value: unknown): boolean =>
    new RegExp(`^${cluster}/${name}-[^/\\\\]+$`).test(textAt(value, 'name') ?? '');
  const refuse = (cause: string): never => {
    throw new SlipwayError(`the preview is damaged: ${cause}`, fix, file);
  };
  if (Number.isNaN(Date.parse(textAt(record, 'at') ?? ''))) refuse('at is not a time');
  for (const key of lists) if (!Array.isArray(record[key])) refuse(`${key} is not a list`);
  if (!(record.units as unknown[]).every(isUnit)) refuse('a unit lacks a valid name, its dependsOn or whole objects');
  if (!(record.values as unknown[]).every(isOwnValue)) refuse("one of its values is not the preview's own");
  return record as unknown as Preview;
}
