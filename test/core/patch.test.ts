import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart, Duration, JsonPatch, Lazy, Testing } from 'cdk8s';
import { k8s } from 'cdk8s-plus-27';
import { Cluster, Component, Manifests, type Patch, Unit, WebApp } from 'cdk8s-slipway';
import { expect, test } from 'vitest';
import { runPipeline } from '#lib/synth/pipeline';
import { configMap, job, object, widgetDefinition } from '../support/objects';
import { scratchDir } from '../support/project';
import { errorsOf, newCluster, objectsIn, only } from '../support/render';

const shop = (scope: any, id = 'shop') => new WebApp(scope, id, { image: 'shop:1', port: 8080, env: { A: '1' } });
const containers = (...list: object[]) => ({ spec: { template: { spec: { containers: list } } } });
const podOf = (objects: any[], kind: string) => only(objects, kind).spec.template.spec;

test('a patch of one field of a container keeps the others', () => {
  const [plain, patched] = [newCluster(), newCluster()];
  shop(plain.cluster);
  shop(patched.cluster).patch({ kind: 'Deployment' }, containers({ name: 'shop', image: 'shop:2' }));
  const [before] = podOf(objectsIn(plain.platform.render()), 'Deployment').containers;
  expect(podOf(objectsIn(patched.platform.render()), 'Deployment').containers).toEqual([
    { ...before, image: 'shop:2' },
  ]);
});

test('an entry without its merge key is an error that names the list', () => {
  const { platform, cluster } = newCluster();
  shop(cluster).patch({ kind: 'Deployment' }, containers({ image: 'shop:2' }));
  const [{ cause, fix }] = errorsOf(platform);
  expect(cause).toBe(
    'the patch for {"kind":"Deployment"} on dev/shop fails on Deployment/shop: ' +
      'it has an entry of spec.template.spec.containers with no name',
  );
  expect(fix).toContain("$patch: 'replace'");
});

test('one call reaches the pods of apps, manifests and stock charts, and adds to their tolerations', () => {
  const projectDir = scratchDir();
  const [own, spot] = [{ operator: 'Exists' }, { key: 'spot', operator: 'Exists' }];
  const spec = { containers: [{ name: 'a', image: 'a:1' }], tolerations: [own] };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'a' }, spec };
  writeFileSync(join(projectDir, 'pod.json'), JSON.stringify(pod));
  const { platform, cluster } = newCluster({}, { projectDir });
  platform.patchPods({ spec: { tolerations: [spot] } });
  shop(cluster);
  new Manifests(cluster, 'theirs', { path: 'pod.json' });
  job(new Chart(cluster, 'stock'));
  const objects = objectsIn(platform.render());
  expect(podOf(objects, 'Deployment').tolerations).toEqual([spot]);
  expect(podOf(objects, 'Job').tolerations).toEqual([spot]);
  expect(only(objects, 'Pod')).toMatchObject({ metadata: { name: 'a' }, spec: { tolerations: [own, spot] } });
});

test('a generated Namespace is reached from above, and from inside only by its kind', () => {
  const { platform, cluster } = newCluster();
  const label = (key: string) => ({ metadata: { labels: { [key]: 'yes' } } });
  shop(cluster).patch({ kind: 'Namespace' }, label('shop')).patch({ name: 'shop' }, label('named'));
  shop(cluster, 'blog');
  cluster.patch({}, label('all'));
  const objects = objectsIn(platform.render());
  expect(only(objects, 'Namespace', 'shop').metadata.labels).toEqual({ shop: 'yes', all: 'yes' });
  expect(only(objects, 'Namespace', 'blog').metadata.labels).toEqual({ all: 'yes' });
});

test('the outer scope wins, in either order of the calls', () => {
  for (const order of ['slice', 'toReversed'] as const) {
    const { platform, cluster } = newCluster();
    const unit = new Unit(cluster, 'a');
    configMap(unit);
    for (const scope of [unit, cluster][order]()) scope.patch({ kind: 'ConfigMap' }, { data: { by: scope.name } });
    expect(only(objectsIn(platform.render()), 'ConfigMap').data).toEqual({ by: 'dev' });
  }
});

test('selectors see the namespace and the labels that an object inherits', () => {
  const { platform, cluster } = newCluster();
  configMap(new Chart(cluster, 'stock'), 'a');
  configMap(new Component(new Unit(cluster, 'unit'), 'part', { namespace: 'own', labels: { team: 'x' } }), 'b');
  cluster.patch({ namespace: 'stock' }, { data: { k: 'a' } });
  cluster.patch({ namespace: 'own', labels: { team: 'x' } }, { data: { k: 'b' } });
  const objects = objectsIn(platform.render());
  for (const k of ['a', 'b']) expect(only(objects, 'ConfigMap', k).data).toEqual({ k });
});

test('$patch: delete at the top leaves the object out', () => {
  const { platform, cluster } = newCluster();
  shop(cluster).patch({ kind: 'Service' }, { $patch: 'delete' });
  expect(objectsIn(platform.render(), 'dev/shop').map(({ kind }) => kind)).not.toContain('Service');
});

test('a port that is listed for two protocols is told apart', () => {
  const chart = Testing.chart();
  const part = new Component(chart, 'dns');
  const ports = ['TCP', 'UDP'].map((protocol) => ({ port: 53, protocol }));
  object(part, 'v1', 'Service', 'dns', { spec: { ports } });
  part.patch({}, { spec: { ports: [{ ...ports[1], targetPort: 5353 }] } });
  expect(Testing.synth(chart)[0].spec.ports).toEqual([ports[0], { ...ports[1], targetPort: 5353 }]);
});

test("a Platform's patch that matches nothing is an error, unless a cluster was left out", () => {
  const { platform, cluster } = newCluster();
  shop(cluster);
  configMap(new Unit(new Cluster(platform, 'prod'), 'a'));
  platform.patch({ kind: 'Job' }, {});
  expect(runPipeline(platform, (platform as any)._settings, { mode: 'render', clusters: ['prod'] }).problems).toEqual(
    [],
  );
  expect(errorsOf(platform)).toMatchObject([{ rule: 'unmatched-patch', path: '' }]);
});

test('under a stock App, patches apply and an unmatched one fails', () => {
  const chart = new Chart(new App(), 'stock');
  const app = shop(chart).patchPods(JsonPatch.add('/spec/hostname', 'h'));
  expect(podOf(Testing.synth(chart), 'Deployment').hostname).toBe('h');
  app.patch({ kind: 'Job' }, {});
  expect(() => Testing.synth(chart)).toThrow(/matches no object/);
});

test('a value that a function puts into many objects is not shared by them', () => {
  const { platform, cluster } = newCluster({ imageMirror: 'mirror.example.com' });
  shop(cluster);
  shop(new Cluster(platform, 'prod'));
  const sidecar = { name: 'log', image: 'ghcr.io/acme/log:1' };
  platform.patchPods(({ spec }) => (spec.containers as object[]).push(sidecar));
  const imageIn = (prefix: string) => podOf(objectsIn(platform.render(), prefix), 'Deployment').containers[1].image;
  expect(imageIn('dev/')).toBe('mirror.example.com/ghcr.io/acme/log:1');
  expect(imageIn('prod/')).toBe('ghcr.io/acme/log:1');
});

test("a patch unwraps cdk8s's values, and refuses what is not data", () => {
  const spec = { size: k8s.Quantity.fromString('1Gi'), count: Lazy.any({ produce: () => 3 }) };
  const patchedBy = (patch: Patch) => {
    const part = new Component(Testing.chart(), 'part').patch({}, patch);
    return Testing.synth(object(part, 'example.com/v1', 'Widget', 'a').chart)[0].spec;
  };
  expect(patchedBy({ spec })).toEqual({ size: '1Gi', count: 3 });
  expect(patchedBy((widget) => Object.assign(widget, { spec }))).toEqual({ size: '1Gi', count: 3 });
  expect(() => patchedBy({ spec: { every: Duration.minutes(1) } })).toThrow(/Duration is not plain data/);
});

test.each([
  ['returns a new object', (service: any) => ({ ...service, spec: {} })],
  ['is async', async () => {}],
])('a function that %s is an error', (cause, patch) => {
  const { platform, cluster } = newCluster();
  shop(cluster).patch({ kind: 'Service' }, patch as Patch);
  expect(errorsOf(platform)[0]!.cause).toContain(`the function ${cause}`);
});

test('a patch that fails is named, under a stock App too', () => {
  const { platform, cluster } = newCluster();
  job(new Unit(cluster, 'a'));
  const patch = JsonPatch.add('/spec/no/such', 1);
  platform.patchPods(patch);
  expect(errorsOf(platform)[0]!.cause).toMatch(/^patchPods on the Platform fails on Job\/task: /);
  const chart = new Chart(new App(), 'stock');
  shop(chart).patchPods(patch);
  expect(() => Testing.synth(chart)).toThrow('patchPods on stock/shop fails on Deployment/shop');
});

test.each([null, { $patch: 'replace' }, { name: 'other' }])('a generated Namespace keeps its name: %j', (metadata) => {
  const { platform, cluster } = newCluster();
  shop(cluster).patch({ kind: 'Namespace' }, { metadata });
  expect(errorsOf(platform)).toMatchObject([{ path: 'dev/shop', fix: 'leave metadata.name as it is' }]);
});

test("kubectl's other directives are not written as fields", () => {
  const { platform, cluster } = newCluster({ apis: ['example.com/v1'] });
  object(new Unit(cluster, 'a'), 'example.com/v1', 'Widget', 'a');
  cluster.patch({ kind: 'Widget' }, { spec: { $retainKeys: ['a'] } });
  expect(errorsOf(platform)[0]!.cause).toContain('$retainKeys, which is not supported');
});

test('deleting an object does not lose those in its scope', () => {
  const { platform, cluster } = newCluster();
  configMap(configMap(new Unit(cluster, 'a'), 'outer'), 'inner');
  cluster.patch({ name: 'outer' }, { $patch: 'delete' });
  expect(errorsOf(platform)).toMatchObject([{ fix: 'give the inner object another scope' }]);
});

test('a patch of a Component that holds nothing is an error', () => {
  const { platform, cluster } = newCluster();
  new Component(cluster, 'empty').patch({ kind: 'Deployment' }, {});
  expect(errorsOf(platform)).toMatchObject([{ rule: 'unmatched-patch', path: 'dev/empty' }]);
});

test('a namespace selects what ends up in it, and nothing cluster-scoped', () => {
  const { platform, cluster } = newCluster();
  const inner = new Chart(new Chart(cluster, 'a'), 'b');
  configMap(inner);
  object(inner, 'rbac.authorization.k8s.io/v1', 'ClusterRole', 'reader');
  widgetDefinition(inner, 'Cluster');
  object(inner, 'example.com/v1', 'Widget', 'one');
  platform.patch({ namespace: 'a-b' }, { metadata: { labels: { hit: 'yes' } } });
  const hit = objectsIn(platform.render()).filter(({ metadata }) => metadata.labels?.hit);
  expect(hit.map(({ kind }) => kind)).toEqual(['ConfigMap']);
});

test('a patch cannot put several replicas on a claim that only one node can use', () => {
  const rulesWith = (accessMode: string) => {
    const { platform, cluster } = newCluster();
    new WebApp(cluster, 'wiki', { image: 'wiki:1', volumes: { pages: { path: '/data', size: '1Gi' } } });
    cluster.patch({ kind: 'Deployment' }, { spec: { replicas: 3 } });
    cluster.patch({ kind: 'PersistentVolumeClaim' }, { spec: { accessModes: [accessMode] } });
    return errorsOf(platform).map(({ rule }) => rule);
  };
  expect(rulesWith('ReadWriteOnce')).toEqual(['shared-exclusive-claim']);
  expect(rulesWith('ReadWriteMany')).toEqual([]);
});

test("a patch removes a Component's label", () => {
  const { platform, cluster } = newCluster();
  const part = new Component(cluster, 'part', { labels: { team: 'x', tier: 'y' } });
  configMap(part);
  part.patch({}, { metadata: { labels: { team: null } } });
  expect(only(objectsIn(platform.render()), 'ConfigMap').metadata.labels).toEqual({ tier: 'y' });
});
