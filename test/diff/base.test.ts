import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readAcknowledged } from '#lib/cli/diff/acknowledged';
import { baseInGit, baseOnDisk } from '#lib/cli/diff/base';
import { Project, scratchDir, writeFiles } from '../support/project';

const OUTPUT = {
  'dev/.slipway-files.v1': '_bootstrap/README.md\r\nshop/a.yaml\r\n../../outside.yaml\r\n',
  'dev/_bootstrap/README.md': 'é\r\n',
  'dev/shop/a.yaml': '\uFEFFa: 1\n',
  'dev/shop/foreign.yaml': '{',
  'notes/a/b.yaml': '{',
};
const OWN = new Map([
  ['dev/_bootstrap/README.md', 'é\n'],
  ['dev/shop/a.yaml', 'a: 1\n'],
]);

describe('the base', () => {
  test('is the files that synth wrote, at the ref, wherever the folder lies and though it is gone', () => {
    const project = new Project();
    const folder = project.path('deep/[out] é/dist');
    project.git('init', '-q');
    expect(baseInGit(folder, 'HEAD').files.size).toBe(0);
    const first = project.commit();
    writeFiles(folder, OUTPUT);
    project.commit();
    expect(baseOnDisk(folder).files).toEqual(OWN);
    expect(baseInGit(folder, 'HEAD').files).toEqual(OWN);
    rmSync(project.path('deep'), { recursive: true });
    expect(baseInGit(folder, 'HEAD').files).toEqual(OWN);
    expect(baseInGit(folder, 'HEAD~1')).toEqual({ files: new Map(), commit: first });
    for (const ref of ['nope', '--all', 'HEAD~1..HEAD', ''])
      expect(() => baseInGit(folder, ref)).toThrow(/knows no commit/);
  });

  test('is still read if a copy lost the record', () => {
    const folder = scratchDir();
    writeFiles(folder, Object.fromEntries(OWN));
    expect(baseOnDisk(folder).files).toEqual(OWN);
  });

  test('is an error, and not empty, outside a repository or for a missing folder', () => {
    expect(() => baseInGit(scratchDir(), 'HEAD')).toThrow(/git init/);
    expect(() => baseOnDisk(`${scratchDir()}/typo`)).toThrow(/no such folder/);
  });
});

describe('acknowledged.yaml', () => {
  const read = (text: string) => {
    const folder = scratchDir();
    writeFiles(folder, { 'acknowledged.yaml': text });
    return readAcknowledged(folder);
  };

  test.each([
    ['\uFEFF# Why\r\n---\r\nversion: 1\r\nhazards:\r\n  dev/a@1: copied\r\n', ['dev/a@1']],
    ['version: 1\nhazards:\n', []],
    ['', []],
  ])('%j is read', (text, ids) => expect(read(text)).toEqual(ids));

  test.each([
    ['hazards: {}', /no 'version: 1'/],
    ['version: 2', /newer Slipway/],
    ['version: 1\nhazards: [a]', /not a map/],
    ['version: 1\nhazard: {a: b}', /"hazard" is neither/],
    ['version: 1\nhazards:\n  a: # the reason', /"a" has no reason/],
  ])('%j is refused', (text, message) => expect(() => read(text)).toThrow(message));
});
