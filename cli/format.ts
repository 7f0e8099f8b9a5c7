// Every command that can print JSON takes the same flags for it, and gives the report a version.
import { type Call, type Flag, UsageError } from './command';
import { print } from './terminal';

const JSON_VERSION = 1;

export function formatFlags(formats: readonly string[] = ['text', 'json']): Record<string, Flag> {
  return {
    format: { description: 'What to print (default: text)', value: 'FORMAT', choices: formats },
    json: { description: 'The same as --format json' },
  };
}

export function formatOf(call: Call): string {
  const format = call.value('format');
  if (!call.isSet('json')) return format ?? 'text';
  if (format !== undefined && format !== 'json') throw new UsageError(`--json contradicts --format ${format}`);
  return 'json';
}

export function printJson(report: object): void {
  print(JSON.stringify({ version: JSON_VERSION, ...report }, undefined, 2));
}
