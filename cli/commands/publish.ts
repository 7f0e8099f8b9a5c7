import type { Command } from '../command';
import { tidyReleases } from '../images/tidy';
import { deliver, DRY_RUN_FLAGS } from '../release/deliver';
import { Draft } from '../release/draft';

export const publish: Command = {
  summary: 'Synthesize the newest commit of a branch and push the output, with what registries on other branches need.',
  flags: {
    branch: { description: "A cluster's own branch, after a hotfix there (default: the Platform's)", value: 'NAME' },
    cluster: { description: 'Of several Platforms, take the one with this cluster', value: 'NAME' },
    ...DRY_RUN_FLAGS,
  },
  examples: ['slipway publish', 'slipway publish --branch prod'],
  run: (call) =>
    deliver(call, call.value('cluster'), (layout) => {
      const given = call.value('branch') ?? layout.mainBranch;
      const draft = new Draft(layout, given === layout.sourceBranch(layout.mainBranch) ? layout.mainBranch : given);
      const clusters = draft.branch === layout.mainBranch ? undefined : layout.clustersOn(draft.branch);
      const { lines } = draft.inside(() => tidyReleases(clusters, true));
      return { draft, subject: 'Synthesize', lines };
    }),
};
