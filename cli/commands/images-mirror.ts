import { fullImage } from '../../base/image-reference';
import { SlipwayError } from '../../base/problems';
import { CLUSTER_FLAG, type Command } from '../command';
import { CLIENT_FLAGS, RegistryClient } from '../images/client';
import { type Copy, planCopies } from '../images/copies';
import { surveyImages } from '../images/survey';
import { print, printError, printProblems } from '../terminal';

export const mirror: Command = {
  summary: "Copy the images that are not there yet into each cluster's imageMirror, with all architectures.",
  flags: {
    cluster: CLUSTER_FLAG,
    update: { description: 'Also copy the tags that have moved at their source' },
    'dry-run': { description: 'Print each source and its target, and contact no registry' },
    ...CLIENT_FLAGS,
  },
  examples: ['slipway images mirror --cluster prod', 'slipway images mirror --dry-run'],
  async run(call) {
    const client = call.isSet('dry-run') ? undefined : new RegistryClient(call);
    const { inventories, escapes } = surveyImages(call.values('cluster'));
    const mirrored = [...inventories.values()].filter(({ hasMirror }) => hasMirror);
    if (mirrored.length === 0) {
      throw new SlipwayError('none of these clusters has a mirror', "set imageMirror in the Cluster's props");
    }
    printProblems(escapes);
    const copies = planCopies(mirrored.flatMap(({ images }) => images));
    if (!client) {
      for (const { source, target } of copies) print(`${fullImage(source)} ${fullImage(target)}`);
      return 0;
    }

    let copied = 0;
    const failed = await client.each(
      copies,
      ({ source }) => fullImage(source),
      async (copy) => {
        if (await isThere(client, copy, call.isSet('update'))) return 'already there';
        printError(`copying ${fullImage(copy.source)}`);
        await client.copy(copy.source, copy.destination);
        copied++;
        return `copied to ${fullImage(copy.target)}`;
      },
    );
    print(`${copied} copied, ${copies.length - copied - failed} already there, ${failed} failed`);
    return failed > 0 ? 1 : 0;
  },
};

/** Without `update` the source is not asked, so a filled mirror can be confirmed from inside an air gap. */
async function isThere(client: RegistryClient, { source, target }: Copy, update: boolean): Promise<boolean> {
  const digest = await client.digestIfThere(target);
  if (digest === undefined) return false;
  return !update || source.digest !== undefined || digest === (await client.digestOf(source));
}
