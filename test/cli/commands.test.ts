import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { must, Project, ROOT, run } from '../support/project';

const program = (value = '1', more = '') => `
  const platform = new s.Platform();
  for (const name of ['dev', 'prod']) {
    const cluster = new s.Cluster(platform, name);
    const unit = (id, ...dependsOn) => {
      const made = new s.Unit(cluster, id, { dependsOn, namespace: 'default' });
      new cdk8s.ApiObject(made, id, { apiVersion: 'v1', kind: 'ConfigMap', data: { value: id === 'db' ? '${value}' : '' } });
      return made;
    };
    unit('end', unit('db'), unit('cache'));
    ${more}
  }
  console.log('chatter');`;

describe('slipway synth', () => {
  test('lists what it added, changed and removed, from any folder of the project', () => {
    const project = new Project(program('1', "unit('old');"));
    project.must(['synth']);
    project.program(program('2', "unit('new');"));
    mkdirSync(project.path('docs'));
    const lines = project.must(['synth', '--cluster', 'dev'], { cwd: project.path('docs') }).split('\n');
    expect(lines).toEqual(
      expect.arrayContaining([
        '+ ../dist/dev/new/configmap-new.yaml',
        '~ ../dist/dev/db/configmap-db.yaml',
        '- ../dist/dev/old/configmap-old.yaml',
        '2 added, 2 changed, 2 removed',
      ]),
    );
    expect(project.tree().has('prod/old/configmap-old.yaml')).toBe(true);
  });

  test('gives the same files as node and as cdk8s synth, which keeps foreign ones', () => {
    const project = new Project(program());
    project.must(['synth']);
    const expected = project.tree();
    rmSync(project.path('dist'), { recursive: true });
    must(process.execPath, ['main.js'], { cwd: project.dir });
    expect(project.tree()).toEqual(expected);

    rmSync(project.path('dist/dev'), { recursive: true });
    project.write({ 'dist/keep.txt': 'mine' });
    const cdk8s = join(ROOT, 'node_modules/cdk8s-cli/bin/cdk8s');
    const listing = must(process.execPath, [cdk8s, 'synth'], {
      cwd: project.dir,
      env: { CDK8S_CHECK_UPGRADE: 'false' },
    });
    expect(listing).toContain('dev/db/configmap-db.yaml');
    expect(project.tree()).toEqual(expected.set('keep.txt', 'mine'));
  });

  test('bad input exits 1 with no stack trace, and writes nothing, under node too', () => {
    const project = new Project("const platform = new s.Platform(); new s.Cluster(platform, 'dev', { flavor: 'x' });");
    for (const { status, stderr } of [
      project.slipway(['synth']),
      run(process.execPath, ['main.js'], { cwd: project.dir }),
    ]) {
      expect(status).toBe(1);
      expect(stderr).toMatch(
        /^error: dev.*: flavor is 'x' \[invalid-prop\]\n {2}fix: .*\n1 error; nothing was written.\n$/,
      );
    }
    expect(project.tree().size).toBe(0);
  });

  test.each([
    ['app: node -e 0', 'did not synthesize a Platform'],
    ['app: node -e "process.exit(3)"', 'ended with exit code 3'],
    ['language: typescript', 'names no app'],
    ['app: [', 'bad YAML'],
  ])('a cdk8s.yaml with %s is explained', (config, cause) => {
    const project = new Project();
    project.write({ 'cdk8s.yaml': `\ufeff# mine\r\n${config}\r\n` });
    expect(project.slipway(['synth'])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(`${cause}.*\n  fix: `),
    });
  });
});

test('slipway graph draws a tree, or Mermaid', () => {
  const project = new Project(program());
  expect(project.must(['graph', '--cluster', 'dev'])).toBe('dev\n├── cache\n└── db\n    └── end  (also after cache)\n');
  expect(project.must(['graph', '--format', 'mermaid'])).toContain(
    '  subgraph c1["prod"]\n    c1u0["cache"]\n    c1u1["db"]\n    c1u2["end"]\n    c1u0 --> c1u2\n    c1u1 --> c1u2\n  end\n',
  );
});

test.each([
  [['snyth'], "did you mean 'synth'"],
  [['synth', '--nope'], "Unknown option '--nope'"],
  [['synth', 'extra'], 'too many arguments'],
  [['graph', '--format', 'png'], 'must be one of tree, mermaid'],
  [['apply', '--cluster', 'dev'], 'both --cluster and --context'],
  [['status', '--timeout', 'soon'], '--timeout must be a time'],
])('the wrong call %j exits 2', (args, cause) => {
  expect(new Project().slipway(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});

test('slipway apply refuses stale output before it looks at any cluster', () => {
  const result = new Project(program()).slipway(['apply', '--cluster', 'dev', '--context', 'none']);
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("run 'slipway synth' first") });
});
