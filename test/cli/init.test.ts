import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Project, ROOT, run } from '../support/project';

function emptyFolder() {
  const project = new Project();
  for (const file of ['cdk8s.yaml', '.gitignore']) rmSync(project.path(file));
  symlinkSync(join(ROOT, 'node_modules/typescript'), project.path('node_modules/typescript'));
  return project;
}

function filesOf(project: Project) {
  project.commit();
  return project.git('ls-files').trim().split('\n');
}

test('init makes a project that synthesizes, with a snapshot test that sees a change, and the key outside it', () => {
  const project = emptyFolder();
  expect(project.must(['init', '--flavor', 'generic', '--repo', "https://git.example.com/o'ps.git"])).toContain(
    project.env.XDG_CONFIG_HOME,
  );
  project.must(['secrets', 'sync']);
  expect(project.must(['synth'])).toContain('+ dist/dev/hello/deployment-hello.yaml');
  expect(project.must(['secrets', 'get', 'dev/registry-password'])).toMatch(/^\w{20,}/);

  const snapshot = () =>
    run(process.execPath, ['test/snapshot.test.mjs'], { cwd: project.dir, env: { CI: undefined } }).status;
  expect([snapshot(), snapshot()]).toEqual([0, 0]);
  project.write({ 'test/snapshot.txt': 'other' });
  expect(snapshot()).toBe(1);
  expect(filesOf(project)).toContain('.github/workflows/slipway.yml');
  expect(run('git', ['grep', '-q', 'AGE-SECRET-KEY'], { cwd: project.dir }).status).toBe(1);

  expect(project.must(['init'])).not.toContain('+ ');
  expect(project.git('status', '--porcelain')).toBe('');
});

test('in a cdk8s project, init adds only what is missing and says what to edit', () => {
  const project = emptyFolder();
  project.write({
    'cdk8s.yaml': 'app: npx ts-node main.ts\n',
    'main.ts': '// mine',
    'package.json': '{}',
    '.gitignore': 'dist/\nnode_modules\n',
  });
  const before = filesOf(project);
  const output = project.must(['init', '--ci', 'gitlab']);
  expect(output).toMatch(/output: .stage[^]*remove dist/);
  expect(project.git('diff')).toBe('');
  expect(filesOf(project).filter((file) => !before.includes(file))).toEqual([
    '.gitattributes',
    '.gitlab-ci.yml',
    'ci/gitops.sh',
    'platform.ts',
  ]);
});

test('below the root of a repository, the output is found there', () => {
  const project = emptyFolder();
  project.write({ 'ops/README.md': '' });
  project.commit();
  expect(project.must(['init'], { cwd: project.path('ops') })).toContain('this one is in ops/');
  expect(project.tree('ops').get('main.ts')).toContain("repoPath: 'ops/dist',");
});

test('a Slipway project in JavaScript gets no second program', () => {
  expect(new Project('const platform = new s.Platform();').must(['init'])).not.toContain('platform');
});

test.each([
  [['--gitops', 'argocd'], "--secrets must be one of 'sealed'"],
  [['--gitops', 'argocd', '--secrets', 'sops'], "--secrets must be one of 'sealed'"],
  [['--domain', 'https://example.com'], '--domain must be a lower-case host name'],
])('init %j is a wrong call, and writes nothing', (flags, cause) => {
  const project = emptyFolder();
  expect(project.slipway(['init', ...flags])).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect([readdirSync(project.dir), readdirSync(project.env.XDG_CONFIG_HOME!)]).toEqual([['node_modules'], []]);
});
