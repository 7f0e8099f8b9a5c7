import { jsonOf } from '../../base/big-integers';
import { CHARTS_IN_USE } from '../../readers/helm/reads';
import { UPDATE_CONTEXT } from '../../synth/check/settings';
import { published, requireSuccess, runApp } from '../app';
import { CLUSTER_FLAG, type Command, repeatable } from '../command';
import { ACKNOWLEDGED_FILE, readAcknowledged } from '../diff/acknowledged';
import { BASE_FLAG, readBase, requireFolder } from '../diff/base';
import { compare } from '../diff/compare';
import { valueHazards } from '../diff/hazards/values';
import { printable } from '../diff/lines';
import { toMarkdown } from '../diff/markdown';
import { openHazards, type Report } from '../diff/report';
import { toText } from '../diff/text';
import { formatFlags, formatOf } from '../format';
import { ignoredOutput } from '../ignored';
import { print, printError, printProblems } from '../terminal';

const FORMATS: Readonly<Record<string, (report: Report) => string>> = {
  text: toText,
  json: (report) => jsonOf(report, 2),
  markdown: toMarkdown,
};

export const diff: Command = {
  summary: 'Compare what synth would write with the output at a Git ref (default HEAD), hazards first.',
  args: ['[REF]'],
  flags: {
    ...formatFlags(Object.keys(FORMATS)),
    cluster: CLUSTER_FLAG,
    base: BASE_FLAG,
    acknowledge: repeatable('ID', `Accept this hazard, as ${ACKNOWLEDGED_FILE} does`),
  },
  examples: [
    'slipway diff',
    'slipway diff origin/main --format markdown',
    'slipway diff --base ../manifests/dist --cluster prod',
    'slipway diff --acknowledge prod/data-left-behind/Namespace/blog',
  ],
  run(call) {
    const [ref] = call.args;
    const folder = call.value('base');
    const clusters = call.values('cluster');
    if (folder !== undefined) requireFolder(folder);
    const reply = requireSuccess(
      runApp({ mode: 'render', clusters, topics: [UPDATE_CONTEXT.name, CHARTS_IN_USE.name] }),
    );
    const { problems, files = {}, outdir, settings } = reply;
    if (folder === undefined) requireSuccess({ ...reply, problems: ignoredOutput(reply) });
    printProblems(problems);
    const base = readBase(outdir, folder, ref);
    const name = folder !== undefined && ref !== undefined ? `${folder} at ${ref}` : (folder ?? ref ?? 'HEAD');
    const listed = readAcknowledged(settings.projectDir).filter((id) => clusters?.includes(id.split('/')[0]!) ?? true);
    const acknowledged = new Set([...listed, ...(call.values('acknowledge') ?? [])]);
    const contexts = new Map(published(reply, UPDATE_CONTEXT).map(({ cluster, value }) => [cluster, value]));
    // With --base, the commit is one of the output's repository.
    const program = (folder === undefined && base.commit) || 'HEAD';
    const further = published(reply, CHARTS_IN_USE).flatMap((chart) =>
      valueHazards(chart, program).map((one) => [chart.cluster, one] as const),
    );
    const report = compare(base, new Map(Object.entries(files)), { name, clusters, acknowledged, contexts, further });
    print(FORMATS[formatOf(call)]!(report));
    const found = new Set(report.hazards.map(({ id }) => id));
    for (const id of acknowledged) {
      if (!found.has(id))
        printError(
          `note: no hazard has the acknowledged id ${printable(id)}\n  fix: correct it, or remove it once merged`,
        );
    }
    return openHazards(report).length > 0 ? 1 : 0;
  },
};
