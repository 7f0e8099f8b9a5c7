// Output that Git ignores never reaches the cluster, and `slipway diff` would compare with nothing.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { askGit, checkoutOf } from '../base/git';
import type { Problem } from '../base/problems';
import { displayPath, PROJECT_FILE } from '../base/project';
import { repositoryName } from '../synth/gitops/repository';
import { parseRecord, readRecord, RECORD_FILE } from '../synth/output/record';
import type { Reply } from '../synth/program/protocol';

export function ignoredOutput(reply: Reply): Problem[] {
  const { outdir, clusters } = reply;
  const { projectDir } = reply.settings;
  const checkout = checkoutOf(outdir);
  if (!checkout) return [];
  const candidates = [...clusters.map((cluster) => join(outdir, cluster, RECORD_FILE)), ...firstIgnoredFile(reply)];
  // Each line is `source:line:pattern`, a tab and the path. A pattern with '!' brings a file back.
  const [, source, line, pattern, path = ''] =
    /^(.*?):(\d+):([^!].*?)\t(.*)$/m.exec(
      askGit(checkout, '-c', 'core.quotePath=false', 'check-ignore', '--verbose', '--', ...candidates) ?? '',
    ) ?? [];
  if (source === undefined) return [];
  const rules = resolve(checkout, source);
  const isWhole = path.endsWith(RECORD_FILE);
  if (isWhole && goesElsewhere(reply.settings, checkout, rules === join(projectDir, '.gitignore'))) return [];
  const output = displayPath(outdir, projectDir);
  return [
    {
      severity: 'error',
      rule: 'ignored-output',
      path: '',
      source: `${displayPath(rules, projectDir)}:${line}`,
      cause: `Git ignores ${isWhole ? output : displayPath(path, projectDir)} for the pattern '${pattern}', so no commit holds it`,
      fix: `add the lines '!/${output}/' and '!/${output}/**' to the end of the project's .gitignore; or, if CI pushes the output to another repository, '/${output}'`,
    },
  ];
}

/** A pattern such as `logs` or `*secret*` takes single units or files. */
function firstIgnoredFile({ outdir, clusters }: Reply): string[] {
  for (const cluster of clusters) {
    const folder = join(outdir, cluster);
    const ignored =
      existsSync(folder) && askGit(folder, 'ls-files', '-z', '--others', '--ignored', '--exclude-standard');
    if (!ignored) continue;
    const recorded = parseRecord(folder, readRecord(folder, readdirSync(folder)));
    const own = ignored.split('\0').find((path) => recorded.has(path));
    if (own) return [join(folder, own)];
  }
  return [];
}

/** Whether the cluster follows another repository, or a branch of this one that holds only output. */
function goesElsewhere(
  { repo, branch, projectDir }: Reply['settings'],
  checkout: string,
  isDeliberate: boolean,
): boolean {
  const remotes = askGit(checkout, 'config', '--get-regexp', String.raw`^remote\..*\.url$`)?.split('\n') ?? [];
  const isHere =
    repo !== undefined &&
    ((URL.canParse(repo) && repo.startsWith('file:') && resolve(fileURLToPath(repo)) === checkout) ||
      remotes.some((entry) => repositoryName(entry.slice(entry.indexOf(' ') + 1)) === repositoryName(repo)));
  if (!isHere) return isDeliberate || (repo !== undefined && remotes.length > 0);
  const refs = [branch, `origin/${branch}`].filter((ref) => askGit(checkout, 'rev-parse', '--verify', '--quiet', ref));
  const isCurrent = askGit(checkout, 'branch', '--show-current') === branch;
  const holdsProgram = (ref: string): boolean =>
    askGit(projectDir, 'cat-file', '-e', `${ref}:./${PROJECT_FILE}`) !== undefined;
  return isDeliberate && !isCurrent && !refs.some(holdsProgram);
}
