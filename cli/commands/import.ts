import { lstatSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { slug } from '../../base/names';
import { countOf, errorsIn, SlipwayError } from '../../base/problems';
import { type Call, type Command, repeatable, UsageError } from '../command';
import { formatFlags, formatOf, printJson } from '../format';
import type { Outcome } from '../import';
import type { Source } from '../import/model';
import type { Target } from '../import/target';
import { Kubectl } from '../kubectl';
import { print, printProblems } from '../terminal';

export const importCommand: Command = {
  summary: 'Write a module from manifests, a GitOps repository or a cluster, and prove that it gives the same objects.',
  args: ['[PATH]'],
  flags: {
    output: { description: 'The TypeScript module to write; it must not exist', value: 'FILE' },
    context: { description: 'Read the cluster of this kube context, in place of PATH', value: 'NAME' },
    namespace: {
      description:
        'A live namespace to read; may be repeated. With PATH, that of objects which name none (default: default)',
      value: 'NAME',
      multiple: true,
    },
    release: repeatable('NAME', 'Read only this Helm release'),
    chart: repeatable('RELEASE=PATH', 'The chart of a release that has subcharts'),
    cluster: { description: 'The Cluster that it is for (default: the only one)', value: 'NAME' },
    'keep-literals': {
      description: 'Write passwords into the code that the cluster has in the clear, outside Secrets',
    },
    'dry-run': { description: 'Compare and report, but write nothing' },
    ...formatFlags(),
  },
  examples: [
    'slipway import k8s/overlays/prod --output shop.ts',
    'slipway import ../fleet/clusters/prod --output fleet.ts --cluster prod',
    'slipway import --context prod --namespace shop --output shop.ts',
  ],
  async run(call) {
    const file = call.value('output');
    const format = formatOf(call);
    checkCall(call, file);
    if (lstatSync(file, { throwIfNoEntry: false }))
      throw new SlipwayError('it exists', 'choose another --output, or delete it', file);
    const { findTarget } = require('../import/target') as typeof import('../import/target');
    const { importSource } = require('../import') as typeof import('../import');
    const target = findTarget(call.value('cluster'));
    const isDryRun = call.isSet('dry-run');
    const keepsLiterals = call.args.length > 0 || call.isSet('keep-literals');
    const source = await readSource(call, file, target);
    const outcome = await importSource(source, target, keepsLiterals, isDryRun ? undefined : file);
    const ok = outcome.differences.length + errorsIn(outcome.problems).length === 0;
    if (format === 'json') printJson({ ok, module: file, ...outcome });
    else printText(outcome, file, isDryRun);
    return ok ? 0 : 1;
  },
};

function checkCall(call: Call, file: string | undefined): asserts file is string {
  const isLive = call.value('context') !== undefined;
  const namespaces = call.values('namespace') ?? [];
  if (file === undefined || !/\.[cm]?ts$/.test(file)) throw new UsageError('--output must name a .ts file');
  if (isLive === call.args.length > 0) throw new UsageError('give either PATH or --context');
  if (isLive && namespaces.length === 0) throw new UsageError('--context needs --namespace');
  if (!isLive && (namespaces.length > 1 || call.values('release') || call.values('chart')))
    throw new UsageError('--release, --chart and a second --namespace need --context');
  if (call.values('chart')?.some((pair) => !/^[^=]+=./.test(pair))) throw new UsageError('--chart takes RELEASE=PATH');
}

async function readSource(call: Call, file: string, { props }: Target): Promise<Source> {
  const [path] = call.args;
  const namespaces = call.values('namespace') ?? [];
  if (path !== undefined) {
    const { readRepository } = require('../import/source/repository') as typeof import('../import/source/repository');
    const stem = slug(basename(file, extname(file)));
    const [namespace = 'default'] = namespaces;
    return readRepository(path, { stem, namespace, cluster: call.value('cluster'), kubeVersion: props.kubeVersion });
  }
  const { readLive } = require('../import/source/live') as typeof import('../import/source/live');
  const charts = new Map((call.values('chart') ?? []).map((pair) => pair.split(/=(.*)/s, 2) as [string, string]));
  return readLive(new Kubectl(call.value('context')), { namespaces, releases: call.values('release'), charts });
}

function printText(outcome: Outcome, file: string, isDryRun: boolean): void {
  const { differenceLines, summaryLines } = require('../import/report') as typeof import('../import/report');
  const { objects, files, credentials, parameters, notes, problems, differences } = outcome;
  printProblems(problems);
  const errors = errorsIn(problems).length;
  const sync = credentials.length > 0 ? "run 'slipway secrets sync', then " : 'run ';
  const lines = [
    `${isDryRun ? 'Would write' : 'Wrote'} ${[file, ...files].join(', ')}.`,
    ...summaryLines(outcome),
    ...(credentials.length > 0
      ? [`Secret values are in ${countOf(credentials.length, 'Credential')}, and not in the code.`]
      : []),
    ...(parameters.length > 0 ? [`Parameters: ${parameters.join(', ')}.`] : []),
    ...notes,
    differences.length > 0
      ? `The output has ${countOf(differences.length, 'difference')} from the source:`
      : `No difference from the source, in ${countOf(objects, 'object')}.`,
    ...differenceLines(differences),
    ...(errors > 0 ? [`Mend the ${countOf(errors, 'error')} above before you use the module.`] : []),
    ...(isDryRun
      ? []
      : [`Next, call its default export with the Cluster; ${sync}'slipway synth' and 'slipway take-over'.`]),
  ];
  print(lines.join('\n'));
}
