// A chart on disk, as a folder or an archive.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, SlipwayError } from '../../synth/problems';

export interface Chart {
  /** Absolute. */
  readonly path: string;
  /** How messages call it. */
  readonly label: string;
  /** Depends on its content alone. */
  readonly digest: string;
  /** Content by path, for a folder; an archive is one file with an empty path. */
  readonly files: ReadonlyMap<string, Buffer>;
}

export function openChart(path: string, label: string): Chart {
  if (!existsSync(path)) {
    const fix = "give the path of a chart's folder or .tgz, from the project's folder; or set repo and version";
    throw new SlipwayError(`there is no chart at '${label}'`, fix);
  }
  const isFolder = statSync(path).isDirectory();
  if (isFolder && !existsSync(join(path, 'Chart.yaml'))) {
    throw new SlipwayError(
      `'${label}' has no Chart.yaml`,
      'give the folder that holds it; plain YAML is for Manifests',
    );
  }
  const files = new Map<string, Buffer>();
  try {
    if (isFolder) readFolder(path, '', files, []);
    else files.set('', readFileSync(path));
  } catch (error) {
    throw new SlipwayError(`the chart cannot be read: ${messageOf(error)}`, 'correct its files', label);
  }
  const hash = createHash('sha256');
  for (const [name, content] of files) hash.update(`${name}\0${content.length}\0`).update(content);
  return { path, label, digest: hash.digest('hex'), files };
}

/** Follows links, as Helm does. */
function readFolder(folder: string, prefix: string, files: Map<string, Buffer>, links: readonly string[]): void {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const entry of entries) {
    if (entry.name === '.git') continue;
    const path = join(folder, entry.name);
    const target = entry.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : entry;
    if (target?.isFile()) files.set(prefix + entry.name, readFileSync(path));
    if (!target?.isDirectory()) continue;
    const link = entry.isSymbolicLink() ? [realpathSync(path)] : [];
    if (link.some((real) => links.includes(real))) throw new Error(`the link ${prefix}${entry.name} leads in a circle`);
    readFolder(path, `${prefix}${entry.name}/`, files, [...links, ...link]);
  }
}
