// States as text. Reasons and logs come from the cluster, so they must not steer a terminal.
import { countOf } from '../../base/problems';
import { printable } from '../diff/lines';
import { paint } from '../terminal';
import type { Diagnosis } from './surroundings';
import type { ClusterState, UnitState } from './units';

const COLORS = { ready: 'green', progressing: 'yellow', removing: 'yellow', blocked: 'dim', failed: 'red' } as const;

export function readyCount({ units }: ClusterState): number {
  return units.filter(({ state }) => state === 'ready').length;
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ').trim());
}

/** The log and the fix, to go below the reason. */
export function adviceLines({ log = [], fix }: Pick<Diagnosis, 'log' | 'fix'>): string[] {
  const logged = log.map((line) => `    | ${printable(line.replaceAll('\t', '  '))}`);
  return [...logged, ...(fix ? [`    fix: ${printable(fix)}`] : [])];
}

export function listing(rows: readonly Omit<UnitState, 'objects'>[]): string[] {
  const width = rows.reduce((widest, { name }) => Math.max(widest, name.length), 0);
  return rows.flatMap((row) => {
    const words = `${row.state.padEnd('progressing'.length)}  ${oneLine(row.reason)}`.trimEnd();
    return [`${printable(row.name).padEnd(width)}  ${paint(COLORS[row.state], words)}`, ...adviceLines(row)];
  });
}

export function depthOf({ objects = [], ...unit }: UnitState): string[] {
  const isRepeated = objects.some(({ fix, log }) => fix === unit.fix && log === unit.log);
  const reason = unit.since ? `since ${unit.since}` : unit.reason;
  const head = listing([isRepeated ? { name: unit.name, state: unit.state, reason } : { ...unit, reason }]);
  const rows = listing(objects.map(({ object, ...rest }) => ({ name: object, ...rest })));
  return [...head, ...rows.map((row) => `  ${row}`)];
}

export function summaryOf(cluster: string, state: ClusterState): string {
  const [ready, total] = [readyCount(state), state.units.length];
  const percent = total === 0 ? 100 : Math.floor((100 * ready) / total);
  const commit = state.newerCommit ?? state.commit;
  const share = `${ready} of ${countOf(total, 'unit')} ready (${percent}%), according to ${state.source}`;
  return `${cluster}: ${share}${commit ? `, at ${commit.slice(0, 7)}` : ''}`;
}
