import { ApiObject, Chart, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-27';
import { Component, Credential, Manifests, Route, Unit, WebApp, Worker } from 'cdk8s-slipway';
import { Construct } from 'constructs';
import { expect, test } from 'vitest';
import { configMap } from '../support/objects';
import { errorsOf, objectsIn, only } from '../support/render';
import { newSecretCluster, renderSynced } from '../support/secrets';

function fill(scope: Construct) {
  const token = new Credential(scope, 'token');
  new WebApp(scope, 'web', { image: 'shop:1', port: 8080, expose: true, env: { TOKEN: token.value } });
  return token;
}

class Shop extends Component {
  readonly token = fill(this);
}

const namesOf = (objects: any[], wanted: string) =>
  objects.filter(({ kind }) => kind === wanted).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
const hostsOf = (objects: any[]) => objects.flatMap(({ kind, spec }) => (kind === 'Ingress' ? spec.rules[0].host : []));

test('two instances under a Cluster have their own unit, credential and host', async () => {
  const { platform, cluster } = newSecretCluster();
  expect(['eu', 'us'].map((id) => new Shop(cluster, id).token.name)).toEqual(['dev/eu-token', 'dev/us-token']);
  const objects = objectsIn(await renderSynced(platform));
  expect(namesOf(objects, 'Deployment')).toEqual(['eu/web', 'us/web']);
  expect(hostsOf(objects)).toEqual(['eu-web.example.com', 'us-web.example.com']);
});

test('two instances in one namespace put their ids in the names of objects', async () => {
  const { platform, cluster } = newSecretCluster();
  const unit = new Unit(cluster, 'shops');
  for (const id of ['eu', 'us']) new ApiObject(new Shop(unit, id), 'rates', { apiVersion: 'v1', kind: 'ConfigMap' });
  const objects = objectsIn(await renderSynced(platform));
  expect(namesOf(objects, 'Deployment')).toEqual(['shops/eu-web', 'shops/us-web']);
  expect(namesOf(objects, 'ConfigMap')).toEqual(['shops/eu-rates', 'shops/us-rates']);
});

test('units inside an instance take its id', () => {
  const { platform, cluster } = newSecretCluster();
  for (const id of ['eu', 'us']) new Worker(new Unit(new Component(cluster, id), 'jobs'), 'mail', { image: 'mail:1' });
  expect([...platform.render().keys()].filter((path) => path.includes('deployment'))).toEqual([
    'dev/eu-jobs/deployment-mail.yaml',
    'dev/us-jobs/deployment-mail.yaml',
  ]);
});

test("a Component passes a Unit's props on, and leaves its own alone", async () => {
  const { platform, cluster } = newSecretCluster();
  new Shop(cluster, 'eu', { namespace: 'retail', domain: 'example.org', labels: { team: 'a' }, own: 1 } as any);
  const objects = objectsIn(await renderSynced(platform), 'dev/eu/');
  expect(namesOf(objects, 'Deployment')).toEqual(['retail/eu-web']);
  expect(hostsOf(objects)).toEqual(['eu-web.example.org']);
  expect(objects.find(({ kind }) => kind === 'Service').metadata.labels.team).toBe('a');
});

test('where a plain Construct collides, the fix names Component', () => {
  const { platform, cluster } = newSecretCluster();
  for (const id of ['eu', 'us']) fill(new Construct(cluster, id));
  const collisions = errorsOf(platform).filter(({ rule }) => rule.startsWith('duplicate'));
  expect(collisions.map(({ rule }) => rule)).toEqual(expect.arrayContaining(['duplicate-id', 'duplicate-unit']));
  for (const { fix } of collisions) expect(fix).toContain("make 'us' a Component");
});

test("a namespace that is named inside a Component stays, though it is the Unit's", () => {
  const { platform, cluster } = newSecretCluster();
  const part = new Component(new Unit(cluster, 'shared'), 'part', { namespace: 'own' });
  new Worker(part, 'mail', { image: 'mail:1', namespace: 'shared' });
  configMap(part, 'a', {}, { namespace: 'shared' });
  configMap(part, 'b');
  const objects = objectsIn(platform.render());
  expect(namesOf(objects, 'Deployment')).toEqual(['shared/part-mail']);
  expect(namesOf(objects, 'ConfigMap')).toEqual(['shared/a', 'own/b']);
});

test("bindings and routes find cdk8s-plus objects in their Component's namespace", () => {
  const { platform, cluster } = newSecretCluster();
  const part = new Component(new Unit(cluster, 'shared'), 'part', { namespace: 'own' });
  const serviceAccount = new kplus.ServiceAccount(part, 'account');
  new kplus.Role(part, 'role').bind(serviceAccount);
  const app = new kplus.Deployment(part, 'app', { serviceAccount, containers: [{ image: 'app:1', portNumber: 80 }] });
  new Route(part, 'route', { service: app.exposeViaService() });
  const objects = objectsIn(platform.render());
  expect(only(objects, 'RoleBinding').subjects).toMatchObject([{ name: 'part-account', namespace: 'own' }]);
  expect(only(objects, 'RoleBinding').metadata.namespace).toBe('own');
  expect(namesOf(objects, 'Ingress')).toEqual(['own/part-route']);
});

test('the nearest label wins', () => {
  const { platform, cluster } = newSecretCluster();
  const labelled = (by: string) => ({ labels: { by } });
  const part = new Component(new Unit(cluster, 'a', labelled('unit')), 'part', labelled('part'));
  new Manifests(part, 'read', { objects: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } }] });
  configMap(part, 'b', {}, labelled('unit'));
  configMap(part, 'c').metadata.addLabel('by', 'call');
  configMap(new Unit(part, 'inner', labelled('inner')), 'd');
  const objects = objectsIn(platform.render());
  const labels = ['a', 'b', 'c', 'd'].map((name) => only(objects, 'ConfigMap', name).metadata.labels.by);
  expect(labels).toEqual(['part', 'unit', 'call', 'inner']);
});

test("under a stock App, objects take their Component's namespace and labels", () => {
  const chart = Testing.chart();
  configMap(new Component(chart, 'part', { namespace: 'own', labels: { team: 'a' } }));
  expect(Testing.synth(chart)[0].metadata).toEqual({ name: 'settings', namespace: 'own', labels: { team: 'a' } });
});

test('the units inside a Component or a Unit wait for what it depends on', () => {
  const { platform, cluster } = newSecretCluster({ gitops: 'flux' });
  const dependsOn = [new Worker(cluster, 'db', { image: 'db:1' })];
  const part = new Component(cluster, 'part', { dependsOn });
  for (const unit of [new Unit(part, 'a'), new Chart(part, 'b'), new Unit(new Unit(cluster, 'c', { dependsOn }), 'd')])
    configMap(unit);
  const objects = objectsIn(platform.render(), 'dev/_gitops');
  for (const name of ['part-a', 'part-b', 'c-d'])
    expect(only(objects, 'Kustomization', name).spec.dependsOn).toContainEqual({ name: 'db' });
});

test('the units inside a Component take its sync options, below their own', () => {
  const { platform, cluster } = newSecretCluster({ gitops: 'flux' });
  const part = new Component(cluster, 'part', { sync: { prune: false, suspend: true } });
  configMap(new Chart(part, 'a'));
  configMap(new Unit(part, 'b', { sync: { suspend: false, prune: undefined } }));
  const objects = objectsIn(platform.render(), 'dev/_gitops');
  const specs = ['part-a', 'part-b'].map((name) => only(objects, 'Kustomization', name).spec);
  expect(specs.map(({ prune, suspend }) => [prune, Boolean(suspend)])).toEqual([
    [false, true],
    [false, false],
  ]);
});
