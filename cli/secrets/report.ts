import { print, printError } from '../terminal';
import type { Report } from './update';

export function printReport({ lines, notes }: Report): number {
  print(lines.length > 0 ? lines.join('\n') : 'The secret store is up to date.');
  for (const note of notes) printError(note);
  return 0;
}
