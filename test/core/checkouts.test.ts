// What Git, a second writer or a full disk does to a project's files.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { asCommitted } from '#lib/base/git';
import { Project, run, runAsync, scratchDir } from '../support/project';

function withUnits(project: Project, ids: string[], platformProps = '') {
  return project.program(`
    const platform = new s.Platform({ ${platformProps} }), cluster = new s.Cluster(platform, 'dev');
    for (const id of ${JSON.stringify(ids)})
      new cdk8s.ApiObject(new s.Unit(cluster, id), 'x', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'x' } });`);
}

test('only line ends that Git has changed are changed back', () => {
  const project = new Project();
  project.write({ 'a/unix.sh': 'a\nb\n', 'a/dos.bat': 'a\r\nb\r\n' });
  project.commit();
  project.git('config', 'core.autocrlf', 'true');
  rmSync(project.path('a'), { recursive: true });
  project.git('checkout', 'a');
  project.write({ 'a/new.sh': 'a\r\n' });
  const onDisk = new Map([...project.tree('a')].map(([path, text]) => [path, Buffer.from(text)]));
  expect(onDisk.get('unix.sh')!.toString()).toBe('a\r\nb\r\n');
  const files = [...asCommitted(project.path('a'), onDisk)].map(([path, content]) => [path, content.toString()]);
  expect(Object.fromEntries(files)).toEqual({ 'unix.sh': 'a\nb\n', 'dos.bat': 'a\r\nb\r\n', 'new.sh': 'a\n' });
});

test('output that Git checked out with CRLF is up to date', () => {
  const project = withUnits(new Project(), ['a']);
  project.must(['synth']);
  project.commit();
  project.git('config', 'core.autocrlf', 'true');
  rmSync(project.path('dist'), { recursive: true });
  project.git('checkout', 'dist');
  expect(project.tree().get('dev/a/configmap-x.yaml')).toContain('\r\n');
  expect(project.must(['check'])).toContain('is up to date');
});

test('output that Git ignores is an error, unless it goes to another repository', () => {
  const repository = new Project();
  const project = withUnits(new Project(), ['logs'], "repo: 'https://git.example.com/ops.git'");
  repository.write({
    '.gitignore': 'node_modules\ndist\n',
    'ops/main.js': project.tree('.').get('main.js')!,
    'ops/cdk8s.yaml': 'app: node main.js',
  });
  repository.commit();
  const slipway = (command: string) => repository.slipway([command], { cwd: repository.path('ops') });
  const refused = {
    status: 1,
    stderr: expect.stringMatching(/\.gitignore:2.*Git ignores dist for the pattern 'dist'/),
  };
  for (const command of ['diff', 'synth', 'check']) expect(slipway(command)).toMatchObject(refused);

  repository.write({ 'ops/.gitignore': '/dist\n' });
  expect(slipway('check').status).toBe(0);
  repository.git('remote', 'add', 'origin', 'git@git.example.com:ops.git');
  expect(slipway('check').stderr).toContain('ignored-output');

  repository.write({ '.gitignore': 'node_modules\nlogs\n', 'ops/.gitignore': '' });
  expect(slipway('check').stderr).toContain("Git ignores dist/dev/logs/configmap-x.yaml for the pattern 'logs'");
  repository.write({ '.gitignore': 'node_modules\nlogs\ndist\n', 'ops/.gitignore': '!/dist/\n!/dist/**\n' });
  expect(slipway('check').status).toBe(0);
});

test('check sees the files that a merge has dropped from the record, and no file of anyone else', () => {
  const project = withUnits(new Project(), ['a', 'theirs']);
  project.must(['synth']);
  const theirs = project.tree('dist/dev/theirs');
  withUnits(project, ['a']).must(['synth']);
  project.write({ 'dist/dev/a/configmap-mine.yaml': '# mine\napiVersion: v1\nkind: ConfigMap\n' });
  for (const [path, text] of theirs) project.write({ [`dist/dev/theirs/${String(path)}`]: text });
  const { problems } = JSON.parse(project.slipway(['check', '--json']).stdout);
  expect(problems).toMatchObject(
    [...theirs.keys()].map((path) => ({ source: `dist/dev/theirs/${String(path)}`, fix: 'delete it' })),
  );
});

test.each([
  ['writeFileSync', 3, 'nothing was written', true],
  ['renameSync', 3, 'only a part of the output is new', false],
])('a disk that is full at a %s gives a true message, and no litter', (call, count, message, isUnchanged) => {
  const project = withUnits(new Project(), ['a']);
  project.must(['synth']);
  const before = project.tree();
  withUnits(project, ['b', 'c', 'd']).write({
    'full.js': `const fs = require('fs'), real = fs.${call}; let left = ${count};
      fs.${call} = (...args) => left-- > 0 ? real(...args) : require('fs').writeSync(fs.openSync('/dev/full', 'w'), 'x');`,
  });
  const { status, stderr } = run(process.execPath, ['-r', './full.js', 'main.js'], { cwd: project.dir });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/ENOSPC/)]);
  expect([stderr.includes(message), stderr.includes('nothing was written')]).toEqual([true, isUnchanged]);
  expect([...project.tree().keys()].filter((path) => path.includes('-tmp'))).toEqual([]);
  expect(JSON.stringify([...project.tree()]) === JSON.stringify([...before])).toBe(isUnchanged);
});

test.each(['synth', 'publish', 'import config.yaml --output config.ts'])(
  '%s names a folder for temporary files that cannot be used',
  (line) => {
    const TMPDIR = join(scratchDir(), 'missing');
    const project = withUnits(new Project(), ['a']);
    project.write({ 'config.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: config }\n' });
    const { stderr } = project.slipway(line.split(' '), { env: { TMPDIR } });
    expect(stderr).toMatch(/missing: the folder for temporary files cannot be used: ENOENT[^]*set TMPDIR/);
  },
);

test('synths that run at once take turns', async () => {
  const project = withUnits(new Project(), ['a', 'b', 'c']);
  // Each stays inside its write for long enough to meet the others.
  project.write({
    'slow.js': `const fs = require('fs'), rename = fs.renameSync;
      fs.renameSync = (...args) => (Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 200), rename(...args));`,
  });
  const synth = () => runAsync(process.execPath, ['-r', './slow.js', 'main.js'], { cwd: project.dir });
  expect(await Promise.all([synth(), synth(), synth()])).toMatchObject(Array(3).fill({ status: 0, stderr: '' }));
  expect(readdirSync(project.path('dist'))).toEqual(['dev']);
  expect(project.must(['check'])).toContain('is up to date');
});

test('graph draws a long chain in lines of bounded length', () => {
  const project = new Project(`
    const platform = new s.Platform(), cluster = new s.Cluster(platform, 'dev');
    for (let index = 0, last = []; index < 2000; index++) {
      last = [new s.Unit(cluster, 'u' + index, { namespace: 'default', dependsOn: last })];
      new cdk8s.ApiObject(last[0], 'x', { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'x' + index } });
    }`);
  const lines = project.must(['graph']).split('\n');
  expect(lines.filter((line) => line.includes('── '))).toHaveLength(2000);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(100);
  expect(lines.slice(20, 23).map((line) => line.trim())).toEqual(['└── u19 ...', '... u19', '└── u20']);
});
