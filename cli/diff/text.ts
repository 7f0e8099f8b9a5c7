import { paint } from '../terminal';
import { ACKNOWLEDGED_FILE } from './acknowledged';
import { type Line, linesByUnit, printable, summaryOf } from './lines';
import { type Hazard, openHazards, type Report } from './report';

const COLORS = { '+': 'green', '-': 'red', '~': 'yellow', '>': 'cyan', ' ': 'dim' } as const;

export function statusOf({ blocking, acknowledged }: Hazard): 'acknowledged' | 'blocking' | 'warning' {
  return acknowledged ? 'acknowledged' : blocking ? 'blocking' : 'warning';
}

export function toText(report: Report): string {
  const { hazards, restarts, base, emptyBase } = report;
  const restartLines = restarts.map(({ cluster, object, effect, reasons }) =>
    printable(`  ${cluster}: ${object} ${effect} (${reasons.join(', ')})`),
  );
  const sections = [
    hazards.length > 0 ? [paint('bold', 'Hazards'), ...hazards.flatMap(hazardLines)] : [],
    restarts.length > 0 ? [paint('bold', 'Restarts'), ...restartLines] : [],
    ...[...linesByUnit(report)].map(([unit, lines]) => [paint('bold', unit), ...lines.map(lineOf)]),
    [
      printable(`Against ${base}${emptyBase ? ', which has no output yet' : ''}: ${summaryOf(report)}.`),
      ...(openHazards(report).length > 0
        ? [`To accept a hazard, pass --acknowledge ID, or list it in ${ACKNOWLEDGED_FILE}.`]
        : []),
    ],
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

function hazardLines(hazard: Hazard): string[] {
  const { id, cluster, subject, cause, rule, fix, steps = [], blocking } = hazard;
  const status = statusOf(hazard);
  const color = ({ blocking: 'red', warning: 'yellow', acknowledged: 'dim' } as const)[status];
  return [
    `  ${paint(color, `${status}:`)} ${printable(`${cluster}: ${subject}: ${cause} [${rule}]`)}`,
    ...[
      `fix: ${fix}`,
      ...steps.map((step, index) => `  ${index + 1}. ${step}`),
      ...(blocking ? [`id: ${id}`] : []),
    ].map((line) => `    ${printable(line)}`),
  ];
}

function lineOf({ sign, depth, text }: Line): string {
  return `${'  '.repeat(2 * depth + 1)}${paint(COLORS[sign], `${sign} ${text}`)}`;
}
