import type { Command, CommandGroup } from './command';
import { table } from './terminal';

export function helpFor(entry: Command | CommandGroup, name: string): string {
  return ('commands' in entry ? groupHelp(entry, name) : commandHelp(entry, name)).join('\n\n');
}

function groupHelp({ summary, commands }: CommandGroup, name: string): string[] {
  const rows = Object.entries(commands).map(([word, load]) => [`  ${word}`, load().summary]);
  return [
    summary,
    `Usage: ${name} COMMAND`,
    `Commands:\n${table(rows)}`,
    `Example:\n  ${name} ${Object.keys(commands)[0]} --help`,
  ];
}

function commandHelp({ summary, args = [], flags = {}, examples }: Command, name: string): string[] {
  const rows = Object.entries(flags).map(([flag, { description, value, choices }]) => [
    `  --${flag}${value ? ` ${value}` : ''}`,
    choices ? `${description}: ${choices.join(', ')}` : description,
  ]);
  return [
    summary,
    `Usage: ${[name, ...args, '[flags]'].join(' ')}`,
    `Flags:\n${table([...rows, ['  --help', 'Show this help']])}`,
    `Example${examples.length > 1 ? 's' : ''}:\n${examples.map((example) => `  ${example}`).join('\n')}`,
  ];
}
