import { labelOf } from '../../base/manifest';
import { countOf, SlipwayError } from '../../base/problems';
import { gitOpsDriver } from '../../synth/gitops/drivers';
import { ROLLOUT } from '../../synth/gitops/rollout';
import { CLUSTER } from '../../synth/model';
import { published, requireSuccess, runApp } from '../app';
import { clusterAndContext, type Command, repeatable } from '../command';
import { formatFlags, formatOf, printJson } from '../format';
import { Kubectl } from '../kubectl';
import { takeOver } from '../take-over/perform';
import { type Plan, planTakeOver } from '../take-over/plan';
import { askYes, print } from '../terminal';

export const takeOverCommand: Command = {
  summary:
    'Show how live objects pass from Helm, kubectl, an Application or a Kustomization to the output; then do it.',
  flags: {
    cluster: { description: 'The cluster whose output takes over (required)', value: 'NAME' },
    context: { description: 'The kube context of the live objects (required)', value: 'NAME' },
    unit: repeatable('NAME', 'Take over this unit alone'),
    yes: { description: 'Change the cluster without asking' },
    'allow-restart': { description: 'Go on although the first sync would restart pods' },
    ...formatFlags(),
  },
  examples: [
    'slipway take-over --cluster prod --context prod',
    'slipway take-over --cluster prod --context prod --unit shop --yes',
  ],
  async run(call) {
    const [cluster, context] = clusterAndContext(call);
    const isJson = formatOf(call) === 'json';
    const reply = requireSuccess(
      runApp({ mode: 'compare', clusters: [cluster], topics: [ROLLOUT.name, CLUSTER.name] }),
    );
    const { units } = published(reply, ROLLOUT)[0]!.value;
    const names = units.map(({ name }) => name).filter((name) => !name.startsWith('_'));
    const chosen = call.values('unit') ?? names;
    const unknown = chosen.find((name) => !names.includes(name));
    if (unknown !== undefined)
      throw new SlipwayError(`${cluster} has no unit '${unknown}'`, `name one of ${names.join(', ')}`);
    const driver = gitOpsDriver(published(reply, CLUSTER)[0]!.value);
    const kubectl = new Kubectl(context);
    await kubectl.requireReachable();
    const plan = await planTakeOver(kubectl, driver, units, chosen);
    const { objects, owners, orphans, restarts } = plan;
    const isBlocked = restarts.length > 0 && !call.isSet('allow-restart');
    const hasWork = objects.length + owners.length > 0;
    if (!isJson) print(hasWork ? describe(plan, driver.fieldManager).join('\n') : 'Nothing to take over.');
    const question = `Change the cluster ${context}? [y/N] `;
    const goesOn = hasWork && !isBlocked && (call.isSet('yes') || (!isJson && (await askYes(question))));
    if (goesOn) await takeOver(kubectl, driver, plan);
    if (isJson)
      printJson({
        ok: !isBlocked,
        done: goesOn,
        objects: objects.map(labelOf),
        owners: owners.map(({ label }) => label),
        orphans,
        restarts,
      });
    if (isBlocked)
      throw new SlipwayError(
        'the first sync would restart pods, so nothing was changed',
        'make the program match them, or pass --allow-restart',
      );
    if (!isJson && hasWork)
      print(goesOn ? 'Done. Commit and push the output now.' : 'Nothing was changed. To do this, pass --yes.');
    return 0;
  },
};

function describe({ objects, owners, orphans, restarts }: Plan, manager: string): string[] {
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];
  return [
    ...section(
      `The fields of ${countOf(objects.length, 'object')} go to ${manager}. Only their metadata changes:`,
      objects.map(labelOf),
    ),
    ...section(
      'These are retired, with no prune:',
      owners.filter(({ remove }) => remove).map(({ label }) => label),
    ),
    ...section(
      'These are stopped. Take them out of their old repository, then run this again:',
      owners.filter(({ remove }) => !remove).map(({ label }) => label),
    ),
    ...section('These are not in the output. They keep running, with no owner:', orphans),
    ...section(
      'The first sync would restart the pods of:',
      restarts.map(({ object, fields }) => `${object}: ${fields.join(', ')}`),
    ),
  ];
}
