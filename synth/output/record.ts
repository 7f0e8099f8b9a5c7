// The record of the files that synth wrote for a cluster: one sorted path a line. Its name carries the version.
import { join } from 'node:path';
import { SlipwayError } from '../../base/problems';
import { readText } from '../../base/yaml/read';

const RECORD_STEM = '.slipway-files.v';
export const RECORD_FILE = `${RECORD_STEM}1`;
const CONFLICT_MARKER = /^(<{7}|={7}|>{7}|\|{7})( |$)/;
const SAFE_PATH = /^(?!.*(^|\/)\.\.?(\/|$))[\w.@+-]+(\/[\w.@+-]+)*$/;

export function recordText(paths: Iterable<string>): string {
  return `${[...paths].sort().join('\n')}\n`;
}

/** Undefined if there is none. `names` are the entries of the cluster's folder. */
export function readRecord(folder: string, names: readonly string[]): string | undefined {
  const newer = names.find(
    (name) => name !== RECORD_FILE && /^\d+$/.test(name.replace(RECORD_STEM, '')) && name.startsWith(RECORD_STEM),
  );
  if (newer) throw new SlipwayError('a newer Slipway wrote this folder', 'upgrade cdk8s-slipway', join(folder, newer));
  return names.includes(RECORD_FILE) ? readText(join(folder, RECORD_FILE)) : undefined;
}

export function parseRecord(folder: string, text = ''): Set<string> {
  const recorded = new Set<string>();
  const file = join(folder, RECORD_FILE);
  text.split(/\r\n?|\n/).forEach((line, index) => {
    const path = line.trim();
    // Both sides of a merge conflict list our files, so their union is right.
    if (path === '' || path.startsWith('#') || CONFLICT_MARKER.test(path)) return;
    if (!SAFE_PATH.test(path)) {
      throw new SlipwayError("this is no path inside the cluster's folder", 'delete the line', `${file}:${index + 1}`);
    }
    recorded.add(path);
  });
  return recorded;
}
