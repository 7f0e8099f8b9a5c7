// The user's values that a chart read before its update, and reads no more.
import { spawnSync } from 'node:child_process';
import { dirname } from 'node:path';
import { isFolder } from '../../../base/files';
import { type Fields, textAt } from '../../../base/manifest';
import { unlessRefused } from '../../../base/problems';
import { type Files, readArchive } from '../../../readers/archive';
import { allFilesOf, type Chart, openChart } from '../../../readers/helm/chart';
import { type ChartInUse, showPath } from '../../../readers/helm/reads';
import { dataIn } from '../../../readers/helm/reads/chart';
import { unreadValues, type ValuePath } from '../../../readers/helm/reads/unread';
import type { Published } from '../../../synth/program/protocol';
import { changedFiles } from '../../git';
import type { Finding } from '../report';

/** `ref` is the commit of the program that is compared with. */
export function valueHazards(
  { path: subject, value: { path, unread } }: Published<ChartInUse>,
  ref: string,
): Finding[] {
  if (unread.length === 0) return [];
  const chart = openChart(path, path);
  const earlier = chartsAt(ref, path).filter((one) => aboutOf(one, 'name') === aboutOf(chart, 'name'));
  const before = earlier.findLast((one) => one.digest !== chart.digest);
  if (!before) return [];
  const [from, to] = [before, chart].map((one) => aboutOf(one, 'version'));
  return unread
    .filter((one) => unreadValues(before, holding(one.path) as Fields).length === 0)
    .map(({ path: key, guess }) => ({
      rule: 'value-unread',
      subject,
      detail: showPath(key),
      cause: `the chart ${aboutOf(chart, 'name')}${from === to ? '' : `, updated from ${from} to ${to},`} no longer reads the value ${showPath(key)}`,
      fix: `${guess ? `it may now be ${guess}; ` : ''}see the chart's upgrade notes, and move or remove the value`,
    }));
}

function aboutOf(chart: Chart, field: string): string | undefined {
  const files = unlessRefused(() => allFilesOf(chart));
  return files && textAt(dataIn(files, 'Chart.yaml'), field);
}

function holding(path: ValuePath): unknown {
  return path.reduceRight<unknown>((value, key) => (typeof key === 'number' ? [value] : { [key]: value }), null);
}

/** A folder as it was. An archive has its version in its name, so any that its folder has lost or changed may be it. */
function chartsAt(ref: string, path: string): Chart[] {
  const git = (cwd: string, ...args: string[]): Buffer => spawnSync('git', args, { cwd, maxBuffer: Infinity }).stdout;
  const opened = (read: () => Files): Chart[] => unlessRefused(() => [openChart(read(), path)]) ?? [];
  if (isFolder(path)) return opened(() => readArchive(git(path, 'archive', '--format=tar.gz', ref), path));
  const folder = dirname(path);
  const changed = changedFiles(folder, '--diff-filter=DM', ref, '--', '*.tgz') ?? [];
  return changed.flatMap((name) => opened(() => new Map([['', git(folder, 'cat-file', 'blob', `${ref}:./${name}`)]])));
}
