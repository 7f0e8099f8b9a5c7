import type { CommandGroup } from '../command';

/** Each command is loaded only when it runs. */
export const slipway: CommandGroup = {
  summary: 'Generate GitOps manifests from the TypeScript description of your clusters.',
  commands: {
    init: () => require('./init').init,
    synth: () => require('./synth').synth,
    check: () => require('./check').check,
    diff: () => require('./diff').diff,
    secrets: () => require('./secrets').secrets,
    vendor: () => require('./vendor').vendor,
    values: () => require('./values').values,
    images: () => require('./images').images,
    graph: () => require('./graph').graph,
    status: () => require('./status').status,
    apply: () => require('./apply').apply,
  },
};
