import { countOf, SlipwayError } from '../../base/problems';
import { ROLLOUT } from '../../synth/gitops/rollout';
import { published, requireSuccess, runApp } from '../app';
import { changeSummary, isUnchanged } from '../changes';
import { clusterAndContext, type Command } from '../command';
import { Kubectl } from '../kubectl';
import { applyRollout } from '../live/rollout';
import { print, printError } from '../terminal';
import { timeoutOf } from '../times';

export const apply: Command = {
  summary: "Apply a cluster's output directly, in order, and wait until it is ready. Only Jobs are replaced.",
  flags: {
    cluster: { description: 'The cluster whose output is applied (required)', value: 'NAME' },
    context: { description: 'The kube context of that cluster (required)', value: 'NAME' },
    timeout: { description: "How long each unit may take (default: the unit's own time-out)", value: 'TIME' },
  },
  examples: ['slipway apply --cluster dev --context kind-dev'],
  async run(call) {
    const [cluster, context] = clusterAndContext(call);
    const seconds = timeoutOf(call);
    const reply = requireSuccess(runApp({ mode: 'compare', clusters: [cluster], topics: [ROLLOUT.name] }));
    // The program's objects are applied below; this makes sure that they are the ones in the files.
    if (reply.changes && !isUnchanged(reply.changes)) {
      throw new SlipwayError(
        `the output of ${cluster} is stale (${changeSummary(reply.changes)})`,
        "run 'slipway synth' first",
      );
    }
    const rollout = published(reply, ROLLOUT)[0]!.value;
    const kubectl = new Kubectl(context);
    await kubectl.requireReachable();
    const { changed, failures } = await applyRollout(rollout, { cluster, kubectl, seconds });
    for (const [unit, reason] of failures) printError(`error: ${cluster}/${unit}: ${reason}`);
    if (failures.size > 0) printError('  fix: mend the cause, then apply again; what is ready stays as it is');
    const total = rollout.units.length;
    print(
      `${cluster}: ${total - failures.size} of ${countOf(total, 'unit')} ready, ${countOf(changed, 'object')} changed`,
    );
    return failures.size > 0 ? 1 : 0;
  },
};
