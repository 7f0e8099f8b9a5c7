import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseCall } from '#lib/cli/dispatch';
import { broken, promisesOf, RECORD_FILE } from '#lib/scripts/api/record';
import { apiReference, commandReference } from '#lib/scripts/api/reference';
import { readCommands, readSurface } from '#lib/scripts/api/surface';
import { wordsAfter } from '../support/shell';

const [entries, commands] = [readSurface(), readCommands()];
const read = (file: string) => readFileSync(file, 'utf8');
const recorded = read(RECORD_FILE).trimEnd().split('\n');

test('nothing recorded is removed or narrowed', () => {
  expect(broken(recorded, promisesOf(entries, commands, true))).toEqual([]);
});

test("the record and the references are current; if not, run 'npm run api'", () => {
  expect(recorded).toEqual(promisesOf(entries, commands));
  expect(read('docs/api.md')).toBe(apiReference(entries));
  expect(read('docs/commands.md')).toBe(commandReference(commands));
});

test('a lost choice, a newly required prop and a lost flag count as breaks; a loosened prop does not', () => {
  const edited = (type: string, name: string, edit: (member: any) => any) =>
    entries.map((entry) => ({
      ...entry,
      members: entry.members.map((member) =>
        entry.name === type && member.name === name ? { ...member, ...edit(member) } : member,
      ),
    }));
  const breaks = (surface: any, calls: any = commands) =>
    broken(promisesOf(entries, commands), promisesOf(surface, calls, true));
  expect(breaks(edited('FlavorName', '', ({ forms }) => ({ forms: forms.slice(1) })))).toEqual(['FlavorName. "aks"']);
  expect(breaks(edited('PlatformProps', 'repo', () => ({ optional: false })))).toEqual(['PlatformProps needs only:']);
  expect(breaks(edited('WebAppProps', 'image', () => ({ optional: true })))).toEqual([]);
  expect(
    breaks(
      entries,
      commands.map(([name, command]) => [name, { ...command, flags: {} }]),
    ),
  ).toContain('slipway synth --cluster VALUE');
});

test.each(commands)('%s has an example, and its flags are real', (name, command) => {
  expect(command.examples.length).toBeGreaterThan(0);
  for (const example of command.examples)
    expect(() => parseCall(command, wordsAfter(name, example)), example).not.toThrow();
});
