import { Chart, Testing } from 'cdk8s';
import { ModulePorts, WebApp } from 'cdk8s-slipway';
import { expect, test } from 'vitest';
import { exposedHosts } from '#lib/synth/routes/index';
import { CONTROLLERS, modulePods } from '../routes/support';
import { errorsOf, newCluster, objectsIn, only } from '../support/render';

function module(props: object = {}, clusterProps: object = {}) {
  const { platform, cluster } = newCluster(clusterProps);
  modulePods(cluster, 'http', 'team');
  const ports = new ModulePorts(cluster, 'http', { namespace: 'team', hostSuffix: '.example.com', ...props });
  return { platform, cluster, ports, objects: () => objectsIn(platform.render(), 'dev/http/') };
}

test('api, team, .example.com and 8080 give port8080, api-team.example.com and its Secret', () => {
  const { ports, objects } = module();
  expect(ports.exposePort({ port: 8080, autoHostName: 'api' })).toEqual(['api-team.example.com']);
  const labels = { 'app.kubernetes.io/instance': 'http', 'app.kubernetes.io/name': 'tinysystems-operator' };
  expect(only(objects(), 'Service')).toMatchObject({
    metadata: { name: 'http-manager-service', labels: { ...labels, 'app.kubernetes.io/component': 'manager' } },
    spec: { ports: [{ name: 'port8080', port: 8080, targetPort: 8080 }] },
  });
  const backend = { service: { name: 'http-manager-service', port: { number: 8080 } } };
  expect(only(objects(), 'Ingress')).toMatchObject({
    metadata: {
      name: 'http-manager-ingress',
      labels,
      annotations: { 'tinysystems.io/ingress-hostname-suffix': '.example.com' },
    },
    spec: {
      rules: [{ host: 'api-team.example.com', http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }],
      tls: [{ hosts: ['api-team.example.com'], secretName: 'api-team.example.com-tls' }],
    },
  });
});

test.each([
  [{}, ['own.example.org', 'api-team.example.com']],
  [{ hostSuffix: 'x.example.com' }, ['own.example.org', 'api-teamx.example.com']],
  [{ naming: 'current', hostSuffix: 'dev.example.com' }, ['own.example.org', 'api-dev.example.com']],
  [{ hostSuffix: undefined }, ['own.example.org']],
])('with %j the hosts are %j', (props, hosts) => {
  expect(module(props).ports.exposePort({ port: 80, hosts: ['own.example.org'], autoHostName: 'api' })).toEqual(hosts);
});

test('a second call changes nothing, and neither does the order of calls', () => {
  const [once, twice] = [
    [81, 82],
    [82, 81, 82],
  ].map((numbers) => {
    const { platform, ports } = module();
    for (const port of numbers) ports.exposePort({ port, autoHostName: `p${port}` });
    return platform.render();
  });
  expect(twice).toEqual(once);
});

test("closing a port leaves the others' rules and TLS entries, and closing the last leaves no object", () => {
  const { ports, objects } = module();
  for (const port of [81, 82, 83]) ports.exposePort({ port, autoHostName: `p${port}` });
  const before = only(objects(), 'Ingress').spec;
  ports.closePort(82);
  const after = only(objects(), 'Ingress').spec;
  expect(after.tls).toEqual([before.tls[0], before.tls[2]]);
  expect(after.rules).toEqual([before.rules[0], before.rules[2]]);
  expect(only(objects(), 'Service').spec.ports.map(({ port }: any) => port)).toEqual([81, 83]);
  ports.closePort(81);
  ports.closePort(83);
  expect(objects()).toEqual([]);
});

test.each<[any, RegExp]>([
  [{ port: 81 }, /port 81 has no host/],
  [{ port: 70000, autoHostName: 'a' }, /port is 70000/],
  [{ port: 81, autoHostName: 'a'.repeat(60) }, /automatic host of port 81/],
  [{ port: 81, hosts: ['Bad_Host'] }, /hosts\[0\]/],
  [{ port: 81, hosts: ['free.example.com', 'api-team.example.com'] }, /both port 80 and port 81/],
  [undefined, /options is missing/],
])('%j is an error, and opens nothing', (options, cause) => {
  const { platform, ports } = module();
  ports.exposePort({ port: 80, autoHostName: 'api' });
  expect(ports.exposePort(options)).toEqual([]);
  expect(errorsOf(platform)).toMatchObject([{ path: 'dev/http', cause: expect.stringMatching(cause) }]);
});

test("another route's host is not taken over", () => {
  const { platform, cluster, ports } = module();
  new WebApp(cluster, 'shop', { image: 'ghcr.io/acme/shop:1', port: 8080, expose: true });
  ports.exposePort({ port: 80, hosts: ['shop.example.com'] });
  expect(errorsOf(platform)).toMatchObject([{ rule: 'route-conflict' }]);
});

test("a wildcard gets a valid Secret name, and the Cluster's issuer fills each Secret", () => {
  const { ports, objects } = module({}, { tls: { issuer: 'letsencrypt' }, apis: ['cert-manager.io/v1'] });
  ports.exposePort({ port: 80, hosts: ['*.example.com', 'wildcard.example.com'] });
  const { tls } = only(objects(), 'Ingress').spec;
  expect(tls).toHaveLength(2);
  for (const { hosts, secretName } of tls) {
    expect(secretName).toMatch(/^[a-z\d.-]+-tls$/);
    expect(only(objects(), 'Certificate', secretName).spec).toMatchObject({ secretName, dnsNames: hosts });
  }
});

test.each(CONTROLLERS)('ports are routed on %s, under a stock App', (ingress) => {
  const chart = new Chart(Testing.app(), 'team', { namespace: 'team' });
  const ports = new ModulePorts(chart, 'http', { ingress, hostSuffix: '.example.com' } as any);
  const hosts = [81, 82].flatMap((port) => ports.exposePort({ port, autoHostName: `p${port}` }));
  expect(exposedHosts(Testing.synth(chart)).map(({ host }) => host)).toEqual(hosts);
});

test.each([
  [undefined, []],
  ['other', ['service-selects-nothing']],
])('with the pods of the release %s in the program, the errors are %j', (release, rules) => {
  const { platform, cluster } = newCluster();
  if (release) modulePods(cluster, release, 'team');
  new ModulePorts(cluster, 'http', { namespace: 'team' }).exposePort({ port: 8080, hosts: ['a.example.com'] });
  expect(errorsOf(platform).map(({ rule }) => rule)).toEqual(rules);
  if (!release) expect(platform.render().get('dev/_bootstrap/README.md')).toContain('The release `http` runs');
});

test('closing something that is no port number is an error', () => {
  const { platform, cluster } = newCluster();
  new ModulePorts(cluster, 'http').closePort('8080' as any);
  expect(errorsOf(platform)).toMatchObject([{ cause: "closePort's port is '8080'" }]);
});
