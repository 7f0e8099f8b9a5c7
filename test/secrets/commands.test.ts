import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CLI, Project, scratchDir, writeFiles } from '../support/project';
import { giveKey, newKey } from '../support/secrets';

function program(recipients: string[], token = false) {
  return `
    const platform = new s.Platform({ repo: 'https://git.example.com/ops.git', recipients: ${JSON.stringify(recipients)} });
    const cluster = new s.Cluster(platform, 'prod', { flavor: 'k3s', gitops: 'flux' });
    const stringData = { password: new s.Credential(cluster, 'password').value };
    if (${token}) stringData.token = new s.Credential(cluster, 'token', { given: true }).value;
    new cdk8s.ApiObject(new s.Unit(cluster, 'shop'), 'login', { apiVersion: 'v1', kind: 'Secret', stringData });`;
}

test('someone joins and someone leaves, by the steps of the guide', () => {
  const project = new Project();
  const [founder, newcomer] = [scratchDir(), scratchDir()].map((home) => ({ env: { XDG_CONFIG_HOME: home } }));
  const [first, second] = [founder, newcomer].map((person) => project.must(['secrets', 'keygen'], person).trim());
  project.program(program([first!])).must(['secrets', 'sync'], founder);
  const password = project.must(['secrets', 'get', 'prod/password'], founder);

  project.program(program([first!, second!]));
  expect(project.slipway(['secrets', 'sync'], newcomer)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`private key of ${first} must run 'slipway secrets sync'`),
  });
  project.must(['secrets', 'sync'], founder);
  expect(project.must(['secrets', 'get', 'prod/password'], newcomer)).toBe(password);

  project.program(program([second!]));
  expect(project.slipway(['secrets', 'sync'], newcomer).stderr).toContain("run 'slipway secrets rotate prod/password'");
  project.must(['secrets', 'rotate', '--all', '--cluster', 'prod'], newcomer);
  project.must(['synth']);
  expect(project.must(['secrets', 'get', 'prod/password'], newcomer)).not.toBe(password);
  expect(project.slipway(['secrets', 'get', 'prod/password'], founder)).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/SOPS_AGE_KEY .*SOPS_AGE_KEY_FILE .*sops\/age\/keys\.txt \(the key for age1/),
  });
});

test('keygen keeps a key that is there, and any other file', async () => {
  const project = new Project();
  const file = join(scratchDir(), 'new/keys.txt');
  const recipient = project.must(['secrets', 'keygen'], { env: { SOPS_AGE_KEY_FILE: file } });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const text = readFileSync(file, 'utf8');
  expect(project.must(['secrets', 'keygen', '--output', file])).toBe(recipient);
  expect(readFileSync(file, 'utf8')).toBe(text);

  const [folder, key] = [scratchDir(), await newKey()];
  writeFiles(folder, { other: 'notes', windows: Buffer.from(`\ufeff# mine\r\n${key.identity}\r\n`, 'utf16le') });
  expect(project.slipway(['secrets', 'keygen', '--output', join(folder, 'other')]).status).toBe(1);
  expect(project.must(['secrets', 'keygen', '--output', join(folder, 'windows')])).toBe(`${key.recipient}\n`);
});

test('set takes bytes from standard input only, get gives them back, and list shows no value', () => {
  const project = new Project();
  project.program(program([giveKey(project)], true));
  const asArgument = project.slipway(['secrets', 'set', 'prod/token', 'hunter2']);
  expect([asArgument.status, asArgument.stderr.includes('hunter2')]).toEqual([2, false]);
  expect(project.slipway(['secrets', 'set', 'prod/token'], { input: '\n' }).stderr).toContain('is empty');
  expect(project.slipway(['secrets', 'set', 'token'], { input: 'x' }).stderr).toContain('did you mean prod/token?');

  const input = Buffer.from([0, 255, 13, 10, 200, 10]);
  project.must(['secrets', 'set', 'prod/token'], { input });
  const options = { cwd: project.dir, env: { ...process.env, ...project.env } };
  expect(spawnSync(process.execPath, [CLI, 'secrets', 'get', 'prod/token'], options).stdout).toEqual(input);
  project.must(['secrets', 'set', 'prod/token', '--trim'], { input: 'hunter2\r\n' });
  expect(project.must(['secrets', 'get', 'prod/token'])).toBe('hunter2');

  expect(project.must(['secrets', 'list'], { env: { SOPS_AGE_KEY: undefined } })).toBe(
    [
      'NAME           ORIGIN     STATE   SECRETS',
      'prod/password  generated  stored  prod:shop/login',
      'prod/token     given      stored  prod:shop/login\n',
    ].join('\n'),
  );
  expect(project.slipway(['secrets', 'rotate']).status).toBe(2);
});
