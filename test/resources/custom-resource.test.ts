import { JsonPatch, Testing } from 'cdk8s';
import { CustomResource, FinalizerCleanup, readyWhen } from 'cdk8s-slipway';
import { describe, expect, test } from 'vitest';
import { scratchDir, writeFiles } from '../support/project';
import { errorsOf, newCluster, objectsIn, only } from '../support/render';
import { definition } from './definition';

const THING = { apiVersion: 'example.com/v1', kind: 'Thing' };
const apis = [THING.apiVersion];

describe('CustomResource', () => {
  test('is named by its id, and takes patches', () => {
    const { platform, cluster } = newCluster({ apis });
    new CustomResource(cluster, 'one', { manifest: { ...THING, spec: { size: 1, tags: ['a'], none: null } } })
      .patch({}, { spec: { size: 2 } })
      .patch({}, JsonPatch.add('/spec/tags/-', 'b'));
    expect(only(objectsIn(platform.render()), 'Thing')).toEqual({
      ...THING,
      metadata: { name: 'one', namespace: 'one' },
      spec: { size: 2, tags: ['a', 'b'], none: null },
    });
  });

  test('comes after its CRD, in the scope that the CRD gives', () => {
    const { platform, cluster } = newCluster({ gitops: 'flux' });
    new CustomResource(cluster, 'one', { manifest: THING, readiness: { ready: { condition: 'Ready' } } });
    new CustomResource(cluster, 'definition', { manifest: definition('example.com', 'Cluster') });
    const objects = objectsIn(platform.render());
    expect(only(objects, 'Thing').metadata).toEqual({ name: 'one' });
    expect(only(objects, 'Kustomization', 'one').spec).toMatchObject({
      dependsOn: [{ name: 'definition' }],
      healthCheckExprs: [THING],
    });
  });

  test('is an error without its API, unless it is optional', () => {
    const { platform, cluster } = newCluster();
    new CustomResource(cluster, 'needed', { manifest: THING });
    new CustomResource(cluster, 'extra', {
      manifest: THING,
      optional: true,
      readiness: { ready: { condition: 'Ready' } },
    });
    expect(errorsOf(platform)).toMatchObject([{ rule: 'missing-api', path: expect.stringContaining('dev/needed') }]);
  });

  test('is read from a file, without what a server wrote', () => {
    const projectDir = scratchDir();
    const text = (name: string) =>
      `---\napiVersion: example.com/v1\nkind: Thing\nmetadata: {name: ${name}, uid: u}\nspec: {mode: 0775}\nstatus: {ok: true}\n`;
    writeFiles(projectDir, { 'things.yaml': text('a') + text('b') });
    const { platform, cluster } = newCluster({ apis }, { projectDir });
    new CustomResource(cluster, 'one', { path: 'things.yaml', include: [{ name: 'b' }], clusterScoped: true });
    expect(only(objectsIn(platform.render()), 'Thing')).toEqual({
      ...THING,
      metadata: { name: 'b' },
      spec: { mode: 509 },
    });
    new CustomResource(cluster, 'both', { path: 'things.yaml' });
    expect(errorsOf(platform)).toMatchObject([{ path: 'dev/both', cause: "'things.yaml' gives 2 objects" }]);
  });

  test.each([
    [{}, 'neither manifest nor path is set'],
    [{ manifest: { kind: 'Thing' } }, 'manifest.apiVersion is missing'],
    [{ manifest: { ...THING, metadata: { labels: { a: 1 } } } }, 'manifest.metadata.labels.a is 1'],
    [{ path: 'absent.yaml' }, "there is no file or folder 'absent.yaml'"],
  ])('refuses %j', (props, cause) => {
    const { platform, cluster } = newCluster({ apis });
    new CustomResource(cluster, 'one', props as any);
    expect(errorsOf(platform)).toMatchObject([{ path: 'dev/one', cause }]);
  });

  test('shows in a stock Chart', () => {
    const chart = Testing.chart();
    new CustomResource(chart, 'one', { manifest: THING, readiness: { ready: 'exists' } });
    expect(Testing.synth(chart)).toEqual([{ ...THING, metadata: { name: 'one' } }]);
  });
});

describe('FinalizerCleanup', () => {
  const props = { namespace: 'team', resource: 'things.example.com', field: 'status.phase', states: ['Failed'] };

  test('has rights to one kind in one namespace, and to nothing else', () => {
    const { platform, cluster } = newCluster();
    new FinalizerCleanup(cluster, 'stuck', props);
    const objects = objectsIn(platform.render(), 'dev/stuck/');
    expect(objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace}`).sort()).toEqual(
      ['Job', 'Role', 'RoleBinding', 'ServiceAccount'].map((kind) => `${kind} team`),
    );
    expect(only(objects, 'Role').rules).toEqual([
      { apiGroups: ['example.com'], resources: ['things'], verbs: ['get', 'list', 'patch', 'delete'] },
    ]);
    expect(platform.check()).toEqual([]);
  });

  test.each([
    { resource: 'persistentvolumeclaims' },
    { resource: 'ingresses.networking.k8s.io' },
    { resource: '*.example.com' },
    { states: [] },
    { states: ['a")]}'] },
    { field: 'status.a==1' },
  ])('refuses %j', (change) => {
    const { platform, cluster } = newCluster();
    new FinalizerCleanup(cluster, 'stuck', { ...props, ...change });
    expect(errorsOf(platform)).toMatchObject([
      { rule: 'invalid-prop', cause: expect.stringContaining(Object.keys(change)[0]) },
    ]);
  });
});

test('a clean-up warns of a namespace that only its id names', () => {
  const { platform, cluster } = newCluster();
  new FinalizerCleanup(cluster, 'stuck', { resource: 'things.example.com', field: 'status.phase', states: ['Failed'] });
  expect(platform.check()).toMatchObject([{ rule: 'assumed-namespace', severity: 'warning' }]);
});

test('readyWhen says what it takes', () => {
  expect(() => readyWhen(undefined as any, { ready: 'exists' })).toThrow('is not a construct');
  const { platform, cluster } = newCluster({ apis });
  readyWhen(new CustomResource(cluster, 'one', { manifest: THING }), { ready: 'exists' });
  expect(errorsOf(platform)).toMatchObject([{ fix: expect.stringContaining('readiness prop') }]);
});
