import { cpSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { Project, scratchDir } from '../support/project';

const project = new Project();
const program = (prodVolumes: string) =>
  project.program(`
    const platform = new s.Platform({ repo: 'https://git.example.com/ops.git' });
    const cluster = (name) => new s.Cluster(platform, name, { flavor: 'k3s', gitops: 'flux' });
    new s.WebApp(cluster('dev'), 'shop', { image: 'shop:1' });
    new s.WebApp(cluster('prod'), 'shop', { image: 'shop:1', volumes: ${prodVolumes} });`);
const ID = 'prod/data-left-behind/PersistentVolumeClaim/shop/shop-data';
const checkout = scratchDir();

beforeAll(() => {
  program("{ data: { path: '/data', size: '1Gi' } }");
  project.must(['synth']);
  project.commit();
  cpSync(project.path('dist'), checkout, { recursive: true });
  program('{}');
});

test('a hazard fails the command until that one is acknowledged, and nothing is written', () => {
  const tree = project.tree();
  const failed = project.slipway(['diff', '--acknowledge', 'prod/other']);
  expect(failed).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('no hazard has the acknowledged id prod/other'),
  });
  expect(failed.stdout).toMatch(new RegExp(`^Hazards\n  blocking: .*\n.*\n    id: ${ID}\n`));
  const { hazards } = JSON.parse(project.must(['diff', '--acknowledge', ID, '--format', 'json']));
  expect(hazards).toMatchObject([{ id: ID, blocking: true, acknowledged: true }]);
  expect(project.tree()).toEqual(tree);
});

test('--cluster leaves the other clusters out on both sides', () => {
  expect(project.must(['diff', '--cluster', 'dev'])).toBe('Against HEAD: No changes.\n');
});

test("in a pull request, the block from the Markdown form acknowledges it, against a ref or another checkout's folder", () => {
  project.git('checkout', '-q', '-b', 'change');
  project.must(['synth']);
  project.commit();
  const { status, stdout } = project.slipway(['diff', 'main', '--format', 'markdown']);
  expect(status).toBe(1);
  const [, block] = /```yaml\n([^`]+)```/.exec(stdout)!;
  project.write({ 'acknowledged.yaml': block!.replace('# the reason', 'the uploads are in S3 now') });
  expect(project.must(['diff', '--base', checkout])).toContain(
    'acknowledged: prod: PersistentVolumeClaim/shop/shop-data',
  );
});
