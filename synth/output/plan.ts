// Compares the output with the disk, and changes nothing.
import * as fs from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { convertedFiles } from '../../base/git';
import { codeOf, messageOf, SlipwayError } from '../../base/problems';
import { parseRecord, readRecord, RECORD_FILE, recordText } from './record';

/** Each cluster's files, by their paths inside its folder. */
export type Output = ReadonlyMap<string, ReadonlyMap<string, string>>;

/** Paths inside the output folder. */
export interface Changes {
  readonly added: string[];
  readonly changed: string[];
  readonly removed: string[];
  /** Of a comparison: files that look like synth's, but are in neither the output nor the record. */
  readonly orphaned?: string[];
}

export interface ClusterPlan extends Changes {
  readonly cluster: string;
  readonly folder: string;
  readonly files: ReadonlyMap<string, string>;
  readonly recorded: ReadonlySet<string>;
  /** The record on disk is not the one that this output gives. */
  readonly recordStale: boolean;
}

/** Given as a string, the encoding costs a copy of Node's default options for each file. */
const AS_TEXT = { encoding: 'utf8' } as const;

/** With `whole`, clusters that are gone are removed too. */
export function planWrite(outdir: string, output: Output, whole: boolean): ClusterPlan[] {
  const gone = whole
    ? namesIn(outdir).filter((name) => !output.has(name) && fs.existsSync(join(outdir, name, RECORD_FILE)))
    : [];
  return [...output.keys(), ...gone]
    .sort()
    .map((cluster) => planCluster(join(outdir, cluster), cluster, output.get(cluster) ?? new Map()));
}

export function changesOf(plans: readonly ClusterPlan[]): Changes {
  const all = (sort: 'added' | 'changed' | 'removed'): string[] =>
    plans.flatMap((plan) => plan[sort].map((path) => `${plan.cluster}/${path}`)).sort();
  const changes = { added: all('added'), changed: all('changed'), removed: all('removed') };
  for (const { cluster, recordStale, added, removed } of plans) {
    if (recordStale && added.length + removed.length === 0) changes.changed.push(`${cluster}/${RECORD_FILE}`);
  }
  return changes;
}

function planCluster(folder: string, cluster: string, files: ReadonlyMap<string, string>): ClusterPlan {
  const names = namesIn(folder);
  const text = readRecord(folder, names);
  const present = new Set(names);
  let converted: Set<string> | undefined;
  // A file that Git checked out with CRLF is right if what Git holds is.
  const isRight = (path: string, found: string | undefined, wanted: string): boolean =>
    found === wanted ||
    (found?.replaceAll('\r\n', '\n') === wanted && (converted ??= convertedFiles(folder)).has(path));
  const recordStale = !isRight(RECORD_FILE, text, recordText(files.keys()));
  const recorded = recordStale ? parseRecord(folder, text) : new Set(files.keys());
  const plan: ClusterPlan = { cluster, folder, files, recorded, recordStale, added: [], changed: [], removed: [] };
  files.forEach((wanted, path) => {
    const found = present.has(topOf(path)) ? readIfThere(`${folder}/${path}`) : undefined;
    if (isRight(path, found, wanted)) return;
    if (found !== undefined && !recorded.has(path)) {
      throw new SlipwayError(
        `synth would overwrite a file that ${RECORD_FILE} does not list as its own`,
        'move the file away, or delete it if synth wrote it',
        join(folder, path),
      );
    }
    (found === undefined ? plan.added : plan.changed).push(path);
  });
  for (const path of recordStale ? recorded : [])
    if (!files.has(path) && isFileInside(folder, path)) plan.removed.push(path);
  return plan;
}

export function topOf(path: string): string {
  const slash = path.indexOf('/');
  return slash < 0 ? path : path.slice(0, slash);
}

/** A link on the way could lead to someone else's files. */
function isFileInside(folder: string, path: string): boolean {
  const file = join(folder, path);
  if (!fs.existsSync(file) || fs.lstatSync(file).isDirectory()) return false;
  return (fs.realpathSync(dirname(file)) + sep).startsWith(fs.realpathSync(folder) + sep);
}

function namesIn(folder: string): string[] {
  return fs.existsSync(folder) ? fs.readdirSync(folder) : [];
}

function readIfThere(file: string): string | undefined {
  try {
    return fs.readFileSync(file, AS_TEXT);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw new SlipwayError(`it cannot be read: ${messageOf(error)}`, 'move away what is in its place', file);
  }
}
