import { parseImage } from '../../base/image-reference';
import { compareText } from '../../base/names';
import { countOf, SlipwayError } from '../../base/problems';
import { firstFew } from '../../base/text';
import { INVENTORY } from '../../synth/images/inventory';
import { CLUSTER } from '../../synth/model';
import { published, publishedValues, requireSuccess, runApp } from '../app';
import { CLUSTER_FLAG, type Command, repeatable, UsageError } from '../command';
import { BASE_FLAG, type Files, readBase, requireFolder } from '../diff/base';
import { formatFlags, formatOf, printJson } from '../format';
import { CLIENT_FLAGS, Missing, RegistryClient } from '../images/client';
import { type Introduced, introducedIn } from '../images/introduced';
import { print } from '../terminal';

interface Verdict extends Introduced {
  readonly state: 'found' | 'missing' | 'wrong-platform' | 'unverified' | 'skipped';
  readonly cause?: string;
  readonly fix?: string;
}

export const verify: Command = {
  summary:
    'Check that each image that is new since a Git ref (default HEAD) is where the cluster pulls it, for its nodes.',
  args: ['[REF]'],
  flags: {
    ...formatFlags(),
    cluster: CLUSTER_FLAG,
    base: BASE_FLAG,
    all: { description: 'Check every image, new or not' },
    skip: repeatable('HOST', 'Leave out the images on this host'),
    ...CLIENT_FLAGS,
  },
  examples: ['slipway images verify origin/main', 'slipway images verify --all --cluster prod --json'],
  async run(call) {
    const [format, [ref], folder] = [formatOf(call), call.args, call.value('base')];
    if (call.isSet('all') && (ref ?? folder) !== undefined) throw new UsageError('--all takes no REF or --base');
    if (folder !== undefined) requireFolder(folder);
    const reply = requireSuccess(
      runApp({ mode: 'render', clusters: call.values('cluster'), topics: [INVENTORY.name, CLUSTER.name] }),
    );
    const before: Files = call.isSet('all') ? new Map() : readBase(reply.outdir, folder, ref).files;
    const after = new Map(Object.entries(reply.files ?? {}));
    const nodes = new Map(publishedValues(reply, CLUSTER).map((each) => [each.name, each.imageOptions?.architectures]));
    const architecturesOf = (name: string): readonly string[] =>
      nodes.get(name)?.length ? nodes.get(name)! : ['amd64'];
    const images = published(reply, INVENTORY)
      .flatMap(({ cluster, value }) => introducedIn(cluster, value, architecturesOf(cluster), before, after))
      .sort((a, b) => compareText(a.cluster, b.cluster) || compareText(a.image, b.image));

    const verdicts = new Map(images.map((image): [Introduced, Verdict] => [image, { ...image, state: 'skipped' }]));
    const asked = images.filter(({ image }) => !call.values('skip')?.includes(parseImage(image)!.host));
    // A change with no new image needs no tool.
    const client = asked.length > 0 ? new RegistryClient(call) : undefined;
    await client?.each(
      asked,
      ({ image }) => image,
      async (image) => verdicts.set(image, await judge(client, image)).get(image)!.state,
    );

    const all = [...verdicts.values()];
    const failed = all.filter(({ cause }) => cause !== undefined);
    if (format === 'json') printJson({ images: all });
    else print([...failed.map(describe), summaryOf(all.length, asked.length, failed.length)].join('\n'));
    return failed.length > 0 ? 1 : 0;
  },
};

async function judge(client: RegistryClient, wanted: Introduced): Promise<Verdict> {
  const { cluster, image, mirrored, platforms } = wanted;
  try {
    const lacking = await client.platformsLacking(parseImage(image)!, platforms);
    if (lacking.length === 0) return { ...wanted, state: 'found' };
    const fix = `build it for ${lacking.join(' and ')}, keep the pod off such nodes with nodeSelector, or correct the Cluster's imageOptions.architectures`;
    return { ...wanted, state: 'wrong-platform', cause: `it is not there for ${lacking.join(', ')}`, fix };
  } catch (error) {
    if (!(error instanceof SlipwayError)) throw error;
    if (!(error instanceof Missing)) return { ...wanted, state: 'unverified', cause: error.reason, fix: error.fix };
    const fix = mirrored ? `correct its name or tag, or run 'slipway images mirror --cluster ${cluster}'` : error.fix;
    return { ...wanted, state: 'missing', cause: 'the registry does not have it', fix };
  }
}

function describe({ cluster, image, objects, cause, fix }: Verdict): string {
  return `error: ${cluster}: ${firstFew(objects, 3)} would pull ${image}: ${cause}\n  fix: ${fix}`;
}

function summaryOf(all: number, asked: number, failed: number): string {
  if (all === 0) return 'There is no new image.';
  return `${countOf(all, 'image')}: ${asked - failed} found, ${failed} failed, ${all - asked} skipped`;
}
