// Installs the package as users do, so this suite needs the package registry.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { must, readTree, ROOT, scratchDir, writeFiles } from '../support/project';

const packed = scratchDir();
let tarball: { filename: string; files: { path: string }[] };

beforeAll(() => {
  const listing = must('npm', ['pack', '--json', '--ignore-scripts', '--pack-destination', packed], { cwd: ROOT });
  [tarball] = Object.values<any>(JSON.parse(listing));
});

/** The README's first steps, in an empty folder. */
function adopt(spec: string) {
  const [cwd, env] = [
    scratchDir(),
    { XDG_CONFIG_HOME: scratchDir(), SOPS_AGE_KEY: undefined, SOPS_AGE_KEY_FILE: undefined },
  ];
  const inProject = (program: string, ...args: string[]) => must(program, args, { cwd, env });
  const install = (...specs: string[]) =>
    inProject('npm', 'install', '--prefix', '.', '--no-audit', '--no-fund', '--prefer-offline', ...specs);
  install(spec);
  for (const command of [['init', '--flavor', 'k3s'], ['secrets', 'sync'], ['synth'], ['check']])
    inProject('npx', '--no', 'slipway', ...command);
  expect(readFileSync(join(cwd, 'dist/dev/hello/deployment-hello.yaml'), 'utf8')).toContain('img.example.com/hello:1');
  return { cwd, inProject, install };
}

test('the tarball holds only what users need', () => {
  const wanted =
    /^(LICENSE|README\.md|package\.json|lib\/(base|bundle|cli|constructs|imports|readers|synth|tree)\/.*\.(js|d\.ts)|schemas\/.*\.json|templates\/.*)$/;
  const paths = tarball.files.map(({ path }) => path);
  expect(paths.filter((path) => !wanted.test(path))).toEqual([]);
  expect(paths).toContain('LICENSE');
});

test('from the tarball it runs init and synth, loads from CommonJS and ESM, and compiles on TypeScript 5.9', () => {
  const { cwd, inProject, install } = adopt(join(packed, tarball.filename));
  const bindings = 'cdk8s-slipway/imports/cert-manager.io';
  const imports = `import { Platform, Registry } from 'cdk8s-slipway'; import { Certificate } from '${bindings}';`;
  const print = 'console.log(new Platform().outdir, Registry.name, Certificate.GVK.kind);';
  writeFiles(cwd, { 'esm.mjs': imports + print, 'typed.ts': imports + print });
  expect(inProject('node', 'esm.mjs')).toBe('dist Registry Certificate\n');

  install('typescript@5.9', '@types/node@20');
  expect(inProject('npx', '--no', '--', 'tsc', '--version')).toContain('5.9');
  // Stock cdk8s projects resolve modules the old way, without `exports`.
  for (const module of ['node16', 'commonjs'])
    inProject(
      'npx',
      '--no',
      '--',
      'tsc',
      '--strict',
      '--target',
      'es2020',
      '--module',
      module,
      '--types',
      'node',
      'typed.ts',
    );
  expect(inProject('node', 'typed.js')).toBe('dist Registry Certificate\n');
});

test('a packed library of Components works, although it brings its own copy of the package', () => {
  const { cwd, inProject, install } = adopt(join(packed, tarball.filename));
  const library = scratchDir();
  writeFiles(library, {
    'package.json': JSON.stringify({ name: 'team-parts', version: '1.0.0', main: 'index.js' }),
    'index.js': `const { Component, Credential, WebApp } = require('cdk8s-slipway');
      exports.Component = Component;
      exports.Shop = class extends Component {
        constructor(scope, id) {
          super(scope, id);
          const env = { TOKEN: new Credential(this, 'token').value };
          new WebApp(this, 'web', { image: 'shop:1', port: 8080, expose: true, env, before: { migrate: {} } });
        }
      };`,
  });
  must('npm', ['pack', '--pack-destination', packed], { cwd: library });
  install(join(packed, 'team-parts-1.0.0.tgz'));
  const modules = join(cwd, 'node_modules');
  cpSync(join(modules, 'cdk8s-slipway'), join(modules, 'team-parts/node_modules/cdk8s-slipway'), { recursive: true });
  const [recipient] = /age1\w+/.exec(readFileSync(join(cwd, 'main.ts'), 'utf8'))!;
  writeFiles(cwd, {
    'cdk8s.yaml': 'app: node two.js',
    'two.js': `const { Cluster, Component, Platform } = require('cdk8s-slipway'), parts = require('team-parts');
      if (parts.Component === Component) throw new Error('there is only one copy');
      const platform = new Platform({ repo: 'https://git.example.com/ops.git', recipients: ['${recipient}'] });
      const cluster = new Cluster(platform, 'prod', { flavor: 'openshift', domain: 'example.com', gitops: 'flux' });
      for (const id of ['eu', 'us']) new parts.Shop(cluster, id);
      platform.synth();`,
  });
  for (const stored of ['secrets', 'dist']) rmSync(join(cwd, stored), { recursive: true });
  for (const command of [['secrets', 'sync'], ['synth']]) inProject('npx', '--no', 'slipway', ...command);
  expect([...readTree(join(cwd, 'dist/prod')).keys()]).toEqual(
    expect.arrayContaining(['eu/route-web.yaml', 'us/route-web.yaml', 'eu.before/job-web-migrate.yaml']),
  );
});

test('from a Git URL it runs init and synth', () => {
  adopt(`git+file://${ROOT}#${must('git', ['rev-parse', 'HEAD'], { cwd: ROOT }).trim()}`);
});
