import { requireSuccess, runPlatforms } from '../app';
import { changeLines, changeSummary } from '../changes';
import { CLUSTER_FLAG, type Command } from '../command';
import { ignoredOutput } from '../ignored';
import { print, printProblems } from '../terminal';

export const synth: Command = {
  summary: 'Write the manifests, and list the files that were added, changed and removed.',
  flags: { cluster: CLUSTER_FLAG },
  examples: ['slipway synth', 'slipway synth --cluster prod'],
  run(call) {
    const replies = runPlatforms({ mode: 'write', clusters: call.values('cluster') });
    for (const { changes, outdir, clusters, allClusters } of replies) {
      const isLeftOut = clusters.length === 0 && allClusters.length > 0;
      if (changes && !isLeftOut) print([...changeLines(changes, outdir), changeSummary(changes)].join('\n'));
    }
    const { problems } = requireSuccess({ ...replies[0]!, problems: replies.flatMap((reply) => reply.problems) });
    const ignored = replies.flatMap(ignoredOutput);
    printProblems([...problems, ...ignored]);
    return ignored.length > 0 ? 1 : 0;
  },
};
