import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { countOf, errorsIn, formatProblem, type Problem } from '../../synth/problems';
import type { Reply } from '../../synth/protocol';
import { runApp } from '../app';
import { CLUSTER_FLAG, type Command } from '../command';
import { print, printError } from '../terminal';

interface Verdict {
  readonly reply: Reply;
  /** Those of the rules, then one for each file that is not what synth would write. */
  readonly problems: readonly Problem[];
}

const STALE_RULE = 'stale-output';
const STALE_FILES_SHOWN = 50;
const DIFFERENCES = [
  ['added', 'this file is missing'],
  ['changed', 'this file is out of date, or was edited by hand'],
  ['removed', 'the program no longer makes this file'],
] as const;

const FORMATS: Readonly<Record<string, (verdict: Verdict) => void>> = {
  text: printText,
  json: printJson,
  github: printAnnotations,
};

export const check: Command = {
  summary: 'Write nothing; exit 1 if a rule is broken, or the output is stale or was edited by hand.',
  flags: {
    cluster: CLUSTER_FLAG,
    'rules-only': { description: 'Run the rules, and leave the output folder unread' },
    format: { description: 'text (the default), json or github', value: 'FORMAT', choices: Object.keys(FORMATS) },
  },
  examples: ['slipway check', 'slipway check --rules-only --cluster prod', 'slipway check --format github'],
  run(call) {
    const reply = runApp({ mode: call.isSet('rules-only') ? 'render' : 'compare', clusters: call.values('cluster') });
    const problems = [...reply.problems, ...staleFiles(reply)];
    FORMATS[call.value('format') ?? 'text']!({ reply, problems });
    return errorsIn(problems).length > 0 ? 1 : 0;
  },
};

function staleFiles({ changes, outdir, settings }: Reply): Problem[] {
  return DIFFERENCES.flatMap(([sort, cause]) =>
    (changes?.[sort] ?? []).map((file) => ({
      severity: 'error',
      rule: STALE_RULE,
      path: file.split('/')[0]!,
      source: slashed(relative(settings.projectDir, join(outdir, file))),
      cause,
      fix: "run 'slipway synth' and commit the result; make changes in the program, not in the output",
    })),
  );
}

function printText(verdict: Verdict): void {
  const stale = verdict.problems.filter(({ rule }) => rule === STALE_RULE);
  const hidden = new Set(stale.slice(STALE_FILES_SHOWN));
  for (const problem of verdict.problems) if (!hidden.has(problem)) printError(formatProblem(problem));
  if (hidden.size > 0) printError(`... and ${countOf(hidden.size, 'more stale file')}`);
  print(summaryOf(verdict));
}

function summaryOf({ reply: { clusters, changes }, problems }: Verdict): string {
  const counts = (['error', 'warning', 'note'] as const).map((level) =>
    countOf(problems.filter(({ severity }) => severity === level).length, level),
  );
  const stale = problems.some(({ rule }) => rule === STALE_RULE);
  const output = !changes ? 'was not compared' : stale ? 'is stale' : 'is up to date';
  return `${countOf(clusters.length, 'cluster')}: ${counts.join(', ')}; the output ${output}`;
}

function printJson({ reply: { clusters, changes }, problems }: Verdict): void {
  const ok = errorsIn(problems).length === 0;
  print(JSON.stringify({ version: 1, ok, clusters, compared: changes !== undefined, problems }, undefined, 2));
}

/** Workflow commands of GitHub Actions, whose paths start from the repository's root. */
function printAnnotations(verdict: Verdict): void {
  const { projectDir } = verdict.reply.settings;
  const root = repositoryOf(projectDir) ?? projectDir;
  for (const { severity, rule, path, source, cause, fix } of verdict.problems) {
    const [, given, line] = /^(.+?)(?::(\d+))?$/s.exec(source ?? '') ?? [];
    const file = given && slashed(relative(root, resolve(projectDir, given)));
    const properties = Object.entries({ file, line, title: rule })
      .flatMap(([name, value]) => (value ? `${name}=${escaped(value, /[%\r\n:,]/g)}` : []))
      .join(',');
    const message = escaped(`${path || 'Platform'}: ${cause}\nfix: ${fix}`, /[%\r\n]/g);
    print(`::${severity === 'note' ? 'notice' : severity} ${properties}::${message}`);
  }
  print(summaryOf(verdict));
}

function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

function escaped(text: string, special: RegExp): string {
  return text.replace(special, encodeURIComponent);
}

function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}
