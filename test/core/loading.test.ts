// Programs load the bundle, while most tests load the modules one by one.
import * as modules from 'cdk8s-slipway';
import { expect, test } from 'vitest';
import { must, Project, run } from '../support/project';

function outputOf(file: string, program: string) {
  const project = new Project();
  project.write({ [file]: program });
  return JSON.parse(must(process.execPath, [file], { cwd: project.dir }));
}

test.each([
  ['main.cjs', "const s = require('cdk8s-slipway');"],
  ['main.mjs', "import * as s from 'cdk8s-slipway';"],
])('%s gets every export', (file, load) => {
  const defined = (all: object) =>
    Object.entries(all)
      .flatMap(([name, value]) =>
        /^(default|__esModule|module\.exports)$/.test(name) ? [] : `${name} ${typeof value}`,
      )
      .sort();
  const found = outputOf(file, `${load} console.log(JSON.stringify((${String(defined)})(s)));`);
  expect(found).toContain('Registry function');
  expect(found).toEqual(defined(modules));
});

test('a subject is read when one of its exports is first used', () => {
  const program = `
    const s = require('cdk8s-slipway');
    const isRead = () => Object.keys(require.cache).some((file) => /bundle.registry\\.js$/.test(file));
    new s.Cluster(new s.Platform(), 'dev');
    console.log(JSON.stringify([isRead(), s.Registry.name, isRead()]));`;
  expect(outputOf('main.cjs', program)).toEqual([false, 'Registry', true]);
});

test('V8 knows the flags that a program of many units sets, and gets its defaults back', () => {
  const project = new Project(`
    const { cachedDataVersionTag: flags } = require('node:v8');
    const platform = new s.Platform();
    const cluster = new s.Cluster(platform, 'dev', { gitops: 'none' });
    const before = flags();
    for (let index = 0; index < 3000; index++) new s.Unit(cluster, 'app-' + index);
    const during = flags();
    setImmediate(() => console.log(during === before, flags() === before));`);
  expect(run(process.execPath, ['main.js'], { cwd: project.dir })).toEqual({
    status: 0,
    stdout: 'false true\n',
    stderr: '',
  });
  expect(must(process.execPath, ['--jitless', 'main.js'], { cwd: project.dir })).toBe('true true\n');
});
