import { App, Chart, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-27';
import { Credential, CronJob, Route, StatefulApp, Unit, WebApp, Worker } from 'cdk8s-slipway';
import { expect, test } from 'vitest';
import { servicesNamedIn } from '#lib/synth/workloads/mentions';
import { objectsIn, only } from '../support/render';
import { newSecretCluster, renderSynced } from '../support/secrets';
import { image, problemsOf, render } from './support';

/** The workloads whose pods the policy lets through on every port. */
function admitted(objects: any[]) {
  const { metadata, spec } = only(objects, 'NetworkPolicy');
  const peers = spec.ingress.filter(({ ports }: any) => !ports).flatMap(({ from }: any) => from);
  const isAdmitted = (object: any) => {
    const labels = (object.spec?.jobTemplate ?? object).spec?.template?.metadata.labels;
    return (
      labels &&
      peers.some(
        ({ namespaceSelector, podSelector }: any) =>
          (namespaceSelector?.matchLabels['kubernetes.io/metadata.name'] ?? metadata.namespace) ===
            object.metadata.namespace &&
          Object.entries(podSelector?.matchLabels ?? {}).every(([key, value]) => labels[key] === value),
      )
    );
  };
  return objects
    .filter(isAdmitted)
    .map((object) => object.metadata.name)
    .sort();
}

const openPorts = (objects: any[]) => only(objects, 'NetworkPolicy').spec.ingress.filter(({ ports }: any) => ports);

test('pods that name the Service, depend on it or are listed get in; no others do', async () => {
  const { platform, cluster } = newSecretCluster();
  const listed = new Worker(cluster, 'listed', { image });
  const db = new StatefulApp(cluster, 'db', { image, port: 5432, networkPolicy: { allowFrom: [listed] } });
  const { value } = new Credential(cluster, 'password');
  new WebApp(cluster, 'by-secret', {
    image,
    env: { URL: `postgres://a:${value}@${db.serviceHost}/a` },
    before: { job: {} },
  });
  new CronJob(cluster, 'by-file', { image, schedule: '@daily', files: { '/a.ini': 'host=db-0.db-headless.db.svc' } });
  new Worker(cluster, 'by-order', { image, dependsOn: [db] });
  new Worker(cluster, 'neighbor', { image, namespace: 'db', args: ['--host=db:5432'] });
  new kplus.Deployment(new Unit(cluster, 'plus'), 'plus', { containers: [{ image, args: [db.serviceHost] }] });
  new Worker(cluster, 'stranger', { image, env: { HOST: 'db', OTHER: 'mydb.db.svc' } });
  new Worker(cluster, 'talker', { image, namespace: 'db', args: ['clean the db now'] });
  const objects = objectsIn(await renderSynced(platform));
  expect(admitted(objects)).toEqual([
    'by-file',
    'by-order',
    'by-secret',
    'by-secret-job',
    'db',
    'listed',
    'neighbor',
    'plus',
  ]);
  expect(openPorts(objects)).toEqual([]);
});

test('only the port that a route leads to is open, and only to the controller if its namespace is known', () => {
  const ports = { admin: 9000, web: { port: 8080, servicePort: 80 } };
  const routed = (networkPolicy: any) =>
    render((cluster) => {
      const unit = new Unit(cluster, 'shop');
      new WebApp(unit, 'shop', { image, ports, networkPolicy });
      new Route(unit, 'front', { service: 'shop', port: 80 });
    });
  expect(openPorts(routed(true))).toEqual([{ ports: [{ port: 8080, protocol: 'TCP' }] }]);
  expect(openPorts(routed({ ingressNamespace: 'traefik' }))).toMatchObject([
    { from: [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'traefik' } } }] },
  ]);
});

test('a listed construct with no pods is an error', () => {
  const problems = problemsOf(
    (cluster) => new WebApp(cluster, 'shop', { image, networkPolicy: { allowFrom: [new Unit(cluster, 'empty')] } }),
  );
  expect(problems).toMatchObject([{ severity: 'error', cause: expect.stringContaining('dev/empty') }]);
});

test('under a stock App, the exposed port is open and clients are listed by their labels', () => {
  const chart = new Chart(new App(), 'mine', { namespace: 'shop' });
  const client = new Worker(chart, 'client', { image, namespace: 'jobs' });
  const networkPolicy = { allowFrom: [{ namespace: 'jobs', labels: client.selector }] };
  new WebApp(chart, 'shop', { image, flavor: 'k3s', expose: { host: 'a.example.com' }, networkPolicy });
  const objects = Testing.synth(chart);
  expect(admitted(objects)).toEqual(['client', 'shop']);
  expect(openPorts(objects)).toEqual([{ ports: [{ port: 8080, protocol: 'TCP' }] }]);
});

test.each([
  ['http://api/v1', 'api.here'],
  ['api', 'api.here'],
  ['a:1,api:2', 'api.here'],
  ['redis://:pw@api', 'api.here'],
  ['api.there', 'api.there'],
  ['url: "https://api.there.svc.cluster.local."', 'api.there'],
  ['api-0.api-headless:80', 'api-headless.here'],
  ['api-0.api-headless.there', 'api-headless.there'],
])('%s names %s', (text, service) => {
  expect(servicesNamedIn(text, 'here')).toContain(service);
});
