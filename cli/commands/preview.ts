import { isDnsLabel } from '../../base/names';
import { unlessRefused } from '../../base/problems';
import { previewNames, readPreview } from '../../synth/previews/record';
import type { Reply } from '../../synth/program/protocol';
import { type Call, type Command, type CommandGroup, type Flag, repeatable, UsageError } from '../command';
import { formatFlags, formatOf, printJson } from '../format';
import { readImage } from '../images/match';
import { addPreview, readOriginals, removePreviews } from '../preview/change';
import { deliver, DRY_RUN_FLAGS, withLayout } from '../release/deliver';
import { copyPlainForms, Draft } from '../release/draft';
import { print, table } from '../terminal';
import { secondsIn } from '../times';

const CLUSTER: Flag = { description: 'The cluster that runs previews; needed if there are several', value: 'NAME' };
const LONGEST_NAME = 30;

function readName(name: string): string {
  // It is not echoed: it may come from a pull request.
  if (isDnsLabel(name) && name.length <= LONGEST_NAME) return name;
  throw new UsageError(`NAME must be at most ${LONGEST_NAME} lower-case letters, digits and inner '-', such as pr-12`);
}

const add: Command = {
  summary: "Copy units of this checkout's program into a preview, or update it, and push that to the cluster's branch.",
  args: ['NAME'],
  flags: {
    cluster: CLUSTER,
    unit: { description: 'A unit to copy; required, and may be repeated', value: 'UNIT', multiple: true },
    image: repeatable('NAME:TAG', 'An image for the copies'),
    ...DRY_RUN_FLAGS,
  },
  examples: ['slipway preview add pr-12 --cluster staging --unit shop --unit db --image shop:pr-12'],
  run(call) {
    const [name, units] = [readName(call.args[0]!), [...new Set(call.values('unit'))]];
    const images = (call.values('image') ?? []).map((word) => readImage(word, true));
    if (units.length === 0) throw new UsageError('--unit is missing');
    let originals: Reply | undefined;
    return deliver(call, call.value('cluster'), async (layout) => {
      const cluster = layout.cluster(call.value('cluster'));
      originals ??= readOriginals();
      const draft = new Draft(layout, cluster.branch);
      const { preview, notes } = await addPreview(draft, originals, { cluster: cluster.name, name, units, images });
      const lines = [...preview.hosts.map((host) => `it answers on ${host}`), ...notes];
      const details = { name, hosts: preview.hosts, units: preview.units.map((unit) => unit.name) };
      const afterPush = (): void => copyPlainForms(cluster.name, draft.projectDir, layout.projectDir);
      return { draft, subject: `Preview ${name} on ${cluster.name}`, lines, details, afterPush };
    });
  },
};

const list: Command = {
  summary: "List the previews on the cluster's branch.",
  flags: { cluster: CLUSTER, ...formatFlags() },
  examples: ['slipway preview list --cluster staging'],
  run: (call) =>
    withLayout(call.value('cluster'), (layout) => {
      const cluster = layout.cluster(call.value('cluster'));
      const { projectDir } = new Draft(layout, cluster.branch);
      const previews = previewNames(projectDir, cluster.name).map((name) => {
        const { at, units, hosts, images } = readPreview(projectDir, cluster.name, name);
        return { name, at, units: units.map((unit) => unit.name), hosts, images };
      });
      const rows = previews.map(({ name, at, hosts, images }) => [name, at, hosts.join(' '), images.join(' ')]);
      if (formatOf(call) === 'json') printJson({ cluster: cluster.name, previews });
      else print(rows.length > 0 ? table(rows) : `${cluster.name} has no previews.`);
      return 0;
    }),
};

const remove: Command = {
  summary: 'Remove previews, with their data, Namespaces and credentials, and push that.',
  args: ['[NAME...]'],
  flags: {
    cluster: CLUSTER,
    'older-than': { description: 'Remove those that were not added or updated for this long', value: 'TIME' },
    ...DRY_RUN_FLAGS,
  },
  examples: [
    'slipway preview remove pr-12 --cluster staging',
    'slipway preview remove --older-than 7d --cluster staging',
  ],
  run(call: Call) {
    const [named, seconds] = [call.args.map(readName), secondsIn(call, 'older-than')];
    if (named.length > 0 === (seconds !== undefined)) throw new UsageError('give either names, or --older-than');
    return deliver(call, call.value('cluster'), async (layout) => {
      const cluster = layout.cluster(call.value('cluster'));
      const draft = new Draft(layout, cluster.branch);
      const isOld = (name: string): boolean => {
        const at = unlessRefused(() => readPreview(draft.projectDir, cluster.name, name))?.at;
        return seconds !== undefined && at !== undefined && Date.now() - Date.parse(at) > seconds * 1000;
      };
      const removed = previewNames(draft.projectDir, cluster.name).filter(
        (name) => named.includes(name) || isOld(name),
      );
      await removePreviews(draft, cluster.name, removed);
      const lines = named.filter((name) => !removed.includes(name)).map((name) => `there is no preview ${name}`);
      const subject =
        removed.length > 0 ? `Remove the preview ${removed.join(', ')} from ${cluster.name}` : 'Synthesize';
      return { draft, subject, lines, details: { removed } };
    });
  },
};

export const preview: CommandGroup = {
  summary: "Add, list and remove a pull request's own copy of some units.",
  commands: { add: () => add, list: () => list, remove: () => remove },
};
