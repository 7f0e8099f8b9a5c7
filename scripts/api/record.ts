// The public surface as promises, one a line. A release may add lines, and must keep every old one true.
import type { Command } from '../../cli/command';
import type { Entry } from './surface';

export const RECORD_FILE = 'api.txt';
const NEEDS = ' needs only: ';

/** With `inherited`, it also has the members that an exported base already records. */
export function promisesOf(
  entries: readonly Entry[],
  commands: readonly [string, Command][],
  inherited = false,
): string[] {
  const lines = entries.flatMap(({ name, sort, exported, members, bases }) => [
    ...(exported ? [`${name} is exported`] : []),
    ...bases.map((base) => `${name} has all of ${base}`),
    ...(sort === 'interface'
      ? [
          name +
            NEEDS +
            members
              .filter(({ optional }) => !optional)
              .map((member) => member.name)
              .sort()
              .join(' '),
        ]
      : []),
    ...members
      .filter((member) => inherited || !member.inherited)
      .flatMap((member) => member.forms.map((form) => `${name}.${member.name} ${form}`)),
  ]);
  for (const [name, { args = [], flags = {} }] of commands) {
    lines.push(name + NEEDS + args.flatMap((arg, index) => (arg.startsWith('[') ? [] : [`#${index + 1}`])).join(' '));
    lines.push(...args.map((arg, index) => `${name} #${index + 1}${arg.includes('...') ? '...' : ''}`));
    for (const [flag, { value, choices, multiple }] of Object.entries(flags)) {
      lines.push(...(choices ?? [value ? 'VALUE' : '']).map((choice) => `${name} --${flag} ${choice}`));
      if (multiple) lines.push(`${name} --${flag} repeats`);
    }
  }
  return [...new Set(lines.map((line) => line.trimEnd()))].sort();
}

/** The recorded promises that today's surface does not keep. */
export function broken(recorded: readonly string[], current: readonly string[]): string[] {
  const needsIn = (line: string): [string, string[] | undefined] => {
    const [subject = '', needs] = `${line} `.split(NEEDS);
    return [subject, needs?.split(' ').filter(Boolean)];
  };
  const kept = new Set(current);
  const needed = new Map(current.map(needsIn));
  return recorded.filter((line) => {
    const [subject, before] = needsIn(line);
    if (before) return !needed.get(subject)?.every((name) => before.includes(name));
    const call = /^(.* called with )(\d+)$/.exec(line);
    // A call with so many arguments still works if no more than those are required.
    if (call)
      return !Array.from({ length: Number(call[2]) + 1 }, (_, count) => call[1]! + count).some((one) => kept.has(one));
    return !kept.has(line);
  });
}
