import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { must, Project, readTree, ROOT } from '../support/project';
import { objectsIn } from '../support/render';

test('in another folder, time zone and locale, and with no key, main.ts gives the committed bytes', () => {
  const project = new Project();
  project.write({ 'main.js': readFileSync(join(ROOT, 'lib/main.js')) });
  for (const folder of ['secrets', 'certificates'])
    cpSync(join(ROOT, folder), project.path(folder), { recursive: true });
  project.must(['synth'], {
    env: { TZ: 'Pacific/Chatham', LC_ALL: 'tr_TR.UTF-8', LANG: 'tr_TR.UTF-8', HOME: project.dir },
  });
  expect(project.tree()).toEqual(readTree(join(ROOT, 'dist')));
});

test('every committed Secret is encrypted', () => {
  const secrets = objectsIn(readTree(join(ROOT, 'dist'))).filter(({ kind }) => kind === 'Secret');
  expect(secrets.length).toBeGreaterThan(0);
  for (const { data, stringData } of secrets) {
    for (const value of Object.values({ ...data, ...stringData })) expect(value).toMatch(/^ENC\[AES256_GCM,/);
  }
});

test('the repository holds no private key', () => {
  const key = /AGE-SECRET-KEY-1[0-9A-Z]{58}|PRIVATE KEY-----\s+[A-Za-z0-9+/]{60}/;
  const files = must('git', ['ls-files', '-z'], { cwd: ROOT }).split('\0').filter(Boolean);
  expect(files.filter((file) => key.test(readFileSync(join(ROOT, file), 'utf8')))).toEqual([]);
});

test('the bindings and schemas are those that the YAML files of imports/ give', () => {
  const { dir } = new Project();
  must(process.execPath, ['lib/scripts/imports.js', dir], { cwd: ROOT });
  const committed = readTree(join(ROOT, 'imports'));
  for (const source of ['kinds.yaml', 'limits.yaml', 'defaults.yaml', 'rules.yaml']) committed.delete(source);
  expect(readTree(join(dir, 'imports'))).toEqual(committed);
  expect(readTree(join(dir, 'schemas/crds'))).toEqual(readTree(join(ROOT, 'schemas/crds')));
});
