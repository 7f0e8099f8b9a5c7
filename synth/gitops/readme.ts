import { codeBlock } from '../../base/text';
import { type ClusterModel, MANUAL_STEPS, type ManualStep } from '../model';
import type { Step } from './driver';
import { gitOpsDriver } from './drivers';
import { linesOf } from './steps';

/** Every assumption about a cluster, and every step that a person must take, in order. */
export function bootstrapReadme(cluster: ClusterModel): string {
  const tool = gitOpsDriver(cluster.settings).steps(cluster);
  const declared = new Map(cluster.declared(MANUAL_STEPS).map(({ value }) => [JSON.stringify(value), value]));
  const due = (when: ManualStep['when']): Step[] => [...declared.values()].filter((step) => step.when === when);
  const assumed = [...tool.assumed, ...due('assumed')];
  const steps = [...tool.before, ...due('before'), tool.connect, ...due('after')];
  return `${[
    `# Bootstrapping ${cluster.name}`,
    `Synth writes this file. Run its commands from the root of the repository, with \`kubectl\` aimed at ${cluster.name}.`,
    ...(assumed.length > 0 ? ['## What is assumed', ...assumed.map((step) => section(step.title, step))] : []),
    '## Steps',
    ...steps.map((step, index) => section(`${index + 1}. ${step.title}`, step)),
  ].join('\n\n')}\n`;
}

function section(heading: string, step: Step): string {
  const lines = linesOf(step);
  const block = lines.length > 0 ? [codeBlock('sh', lines.join('\n'))] : [];
  return [`### ${heading}`, step.text.trim(), ...block].join('\n\n');
}
