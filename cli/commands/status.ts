import { setTimeout as sleep } from 'node:timers/promises';
import { requireProjectDir } from '../app';
import { type Command, ONE_CLUSTER_FLAG } from '../command';
import { formatFlags, formatOf, printJson } from '../format';
import { contextsOf, prepare, requireUnits } from '../live/ready';
import { depthOf, listing, oneLine, readyCount, summaryOf } from '../live/show';
import { type ClusterState, type Look, stateOf } from '../live/units';
import { expiryProblems } from '../secrets/expiry';
import { print, printError, printProblems } from '../terminal';
import { POLL_MILLISECONDS, timeoutOf } from '../times';

const DEFAULT_TIMEOUT_SECONDS = 600;

export const status: Command = {
  summary: 'Show whether each unit is ready at the pushed commit, and if not, why. Exit 0 only if all are.',
  args: ['[UNIT]'],
  flags: {
    cluster: ONE_CLUSTER_FLAG,
    context: { description: 'The kube context of that cluster (default: the current one)', value: 'NAME' },
    'hub-context': {
      description: 'That of the cluster in which its GitOps tool runs, if that is another',
      value: 'NAME',
    },
    commit: { description: 'The commit to judge (default: the one that was last pushed)', value: 'REF' },
    watch: { description: 'Go on until all is ready, something fails or time runs out' },
    timeout: { description: 'How long to watch (default: 10m)', value: 'TIME' },
    ...formatFlags(),
  },
  examples: [
    'slipway status --cluster prod',
    'slipway status shop --cluster prod',
    'slipway status --cluster prod --context prod-admin --watch --timeout 15m',
  ],
  async run(call) {
    const format = formatOf(call);
    const seconds = timeoutOf(call) ?? DEFAULT_TIMEOUT_SECONDS;
    const inDepth = call.args.length > 0;
    const query = { ...contextsOf(call), cluster: call.value('cluster'), commit: call.value('commit') };
    const look = { ...(await prepare({ ...query, units: inDepth ? call.args : undefined })), inDepth };
    const { cluster, notes } = look.expected;
    const first = await stateOf(look);
    requireUnits(look, first);
    for (const note of notes) printError(`note: ${note}`);
    printProblems(expiryProblems(requireProjectDir(), [cluster]));
    const state = call.isSet('watch') ? await watch(look, first, seconds) : first;
    if (state.newerCommit)
      printError("note: the cluster is at a newer commit than this checkout knows of; 'git pull' brings it");
    const [ready, total] = [readyCount(state), state.units.length];
    const lines = inDepth ? state.units.flatMap(depthOf) : listing(state.units);
    if (format === 'json') printJson({ cluster, ready, total, ...state });
    else print([...lines, summaryOf(cluster, state)].join('\n'));
    return ready === total ? 0 : 1;
  },
};

/** Prints each change as it happens, and returns the last state. */
async function watch(look: Look, first: ClusterState, seconds: number): Promise<ClusterState> {
  const deadline = Date.now() + seconds * 1000;
  const shown = new Map<string, string>();
  // The tools' caches lag a little, so a failure counts when it is seen twice in a row.
  for (let [state, failing] = [first, false]; ; state = await stateOf(look)) {
    const ready = readyCount(state);
    for (const { name, state: word, reason } of state.units) {
      const line = `${name}: ${word}${reason ? `: ${oneLine(reason)}` : ''}`;
      if (shown.get(name) !== line) printError(`[${ready}/${state.units.length}] ${line}`);
      shown.set(name, line);
    }
    // The commit may mend one unit by a change to another.
    const fails = state.units.some((unit) => unit.state === 'failed') && !state.units.some((unit) => unit.behind);
    if (ready === state.units.length || (fails && failing)) return state;
    failing = fails;
    if (Date.now() >= deadline) {
      printError(`time ran out after ${seconds} s`);
      return state;
    }
    await sleep(POLL_MILLISECONDS);
  }
}
