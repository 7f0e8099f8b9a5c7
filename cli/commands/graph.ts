import { groupBy } from '../../base/collections';
import { ROLLOUT, type RolloutUnit } from '../../synth/gitops/rollout';
import type { Published } from '../../synth/program/protocol';
import { published, requireSuccess, runApp } from '../app';
import { CLUSTER_FLAG, type Command } from '../command';
import { paint, print } from '../terminal';

type Graph = Published<{ readonly units: readonly RolloutUnit[] }>;

/** A longer chain goes on at the left margin. */
const DEEPEST_LEVEL = 20;

export const graph: Command = {
  summary: 'Draw the units and their order.',
  flags: { cluster: CLUSTER_FLAG, format: { description: 'Output', value: 'FORMAT', choices: ['tree', 'mermaid'] } },
  examples: ['slipway graph', 'slipway graph --cluster prod --format mermaid'],
  run(call) {
    const reply = runApp({ mode: 'inspect', clusters: call.values('cluster'), topics: [ROLLOUT.name] });
    const graphs = published(requireSuccess(reply), ROLLOUT);
    print(call.value('format') === 'mermaid' ? mermaid(graphs) : graphs.map(tree).join('\n\n'));
    return 0;
  },
};

/** Each unit stands once, under the last unit that it waits for. */
function tree({ cluster, value: { units } }: Graph): string {
  const position = new Map(units.map(({ name }, index) => [name, index]));
  const followers = groupBy(
    units,
    ({ dependsOn }) => dependsOn.toSorted((a, b) => position.get(b)! - position.get(a)!)[0],
  );
  const lines = [paint('bold', cluster)];
  const later: (string | undefined)[] = [undefined];
  const draw = (parent: string | undefined, indent: string, depth: number): void =>
    followers.get(parent)?.forEach((unit, index, all) => {
      const [branch, stem] = index === all.length - 1 ? ['└── ', '    '] : ['├── ', '│   '];
      const isCut = depth === DEEPEST_LEVEL && followers.has(unit.name);
      lines.push(indent + branch + unit.name + remarks(unit, parent) + (isCut ? ' ...' : ''));
      if (isCut) later.push(unit.name);
      else draw(unit.name, indent + stem, depth + 1);
    });
  // The loop also visits what `draw` adds.
  for (const parent of later) {
    if (parent !== undefined) lines.push(`... ${parent}`);
    draw(parent, '', 1);
  }
  return lines.join('\n');
}

function remarks({ name, dependsOn, stages }: RolloutUnit, parent?: string): string {
  const others = dependsOn.filter((other) => other !== parent);
  const phases = stages.map((stage) => stage.name.slice(name.length + 1) || 'main');
  const notes = [
    ...(others.length > 0 ? [`also after ${others.join(', ')}`] : []),
    ...(phases.length > 1 ? [phases.join(' > ')] : []),
  ];
  return notes.length > 0 ? paint('dim', `  (${notes.join('; ')})`) : '';
}

/** Nodes are numbered, since a name such as `end` is a keyword in Mermaid. */
function mermaid(graphs: readonly Graph[]): string {
  const lines = graphs.flatMap(({ cluster, value: { units } }, number) => {
    const ids = new Map(units.map(({ name }, index) => [name, `c${number}u${index}`]));
    return [
      `  subgraph c${number}["${cluster}"]`,
      ...units.map(({ name }) => `    ${ids.get(name)}["${name}"]`),
      ...units.flatMap(({ name, dependsOn }) =>
        dependsOn.map((earlier) => `    ${ids.get(earlier)} --> ${ids.get(name)}`),
      ),
      '  end',
    ];
  });
  return ['flowchart LR', ...lines].join('\n');
}
