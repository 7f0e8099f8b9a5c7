import { TinyModule, TinySignal } from 'cdk8s-slipway';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { majorName, sanitize } from '#lib/constructs/tiny-systems/naming';
import { errorsOf, newCluster, objectsIn, only } from '../support/render';

const HTTP = { module: 'acme/http', version: '1.4.2' };
const SIGNAL = { node: 'a1.acme-http-1.server', port: '_control', data: { start: true } };

function tiny(clusterProps: object = {}) {
  const { platform, cluster } = newCluster({ apis: ['operator.tinysystems.io/v1alpha1'], ...clusterProps });
  return { platform, cluster, objects: () => objectsIn(platform.render()) };
}

test.each([
  ['1.4.2', 'acme-http-1', 'acme-http-v1'],
  ['v12.0.0-rc.1', 'acme-http-12', 'acme-http-v12'],
  ['1.4', 'acme-http-1-4', 'acme-http-1-4'],
  ['latest', 'acme-http-latest', 'acme-http-latest'],
])('acme/http %s was %s and is %s', (version, original, current) => {
  expect([majorName('acme/http', version, 'original'), majorName('acme/http', version, 'current')]).toEqual([
    original,
    current,
  ]);
});

test('a long name kept its first 99 characters, and now keeps its last 48', () => {
  expect([100, 101].map((length) => sanitize('a'.repeat(length), 'original').length)).toEqual([100, 99]);
  expect(sanitize(`Head//${'b'.repeat(47)}`, 'current')).toBe('b'.repeat(47));
  const valid = (text: string) => /^([a-z\d]+(-[a-z\d]+)*)?$/.test(sanitize(text, 'current'));
  fc.assert(fc.property(fc.string({ maxLength: 120, size: 'max' }), valid), { seed: 1 });
});

test('the original scheme names the module by its major version, and gives it example nodes', () => {
  const { cluster, objects } = tiny();
  const client = { component: 'client', ports: [{ port: '_settings', configuration: { retries: 2 } }] };
  const module = new TinyModule(cluster, 'http', {
    ...HTTP,
    naming: 'original',
    exampleNodes: ['HTTP_Server', client],
  });
  expect(only(objects(), 'TinyModule', 'acme-http-1').spec).toEqual({ image: 'acme/http:1.4.2' });
  const { metadata, spec } = only(objects(), 'TinyNode', '00000000.acme-http-1.http-server');
  expect(spec).toEqual({ module: 'acme-http-1', component: 'http-server' });
  expect(metadata.labels).toEqual({
    'tinysystems.io/flow-id': '',
    'tinysystems.io/module-version-major': 'acme-http-1',
    'tinysystems.io/module-version': '1.4.2',
  });
  expect(atob(only(objects(), 'TinyNode', module.exampleNodeName('client')).spec.ports[0].configuration)).toBe(
    '{"retries":2}',
  );
});

test.each([
  ['original', 'acme-http-1'],
  ['current', 'acme-http'],
] as const)('a newer version updates the %s module %s in place', (naming, name) => {
  const { cluster, objects } = tiny();
  new TinyModule(cluster, 'http', { ...HTTP, version: '1.5.0', naming });
  expect(only(objects(), 'TinyModule', name).spec.image).toBe('acme/http:1.5.0');
});

test.each<[any, RegExp]>([
  [{ naming: undefined }, /naming is missing/],
  [{ naming: 'current', exampleNodes: ['server'] }, /lists its components itself/],
  [{ exampleNodes: ['a_b', 'a.b'] }, /two example nodes/],
  [{ exampleNodes: ['server!'] }, /not valid/],
  [{ module: 'a'.repeat(70), exampleNodes: ['server'] }, /label's value/],
])('a module with %j is an error', (props, cause) => {
  const { platform, cluster } = tiny();
  new TinyModule(cluster, 'http', { ...HTTP, naming: 'original', ...props });
  expect(errorsOf(platform)).toMatchObject([{ path: 'dev/http', cause: expect.stringMatching(cause) }]);
});

test('a signal for every sync is a named Argo CD hook', () => {
  const { cluster, objects } = tiny({ gitops: 'argocd' });
  new TinySignal(cluster, 'start', { ...SIGNAL, send: 'every-sync' });
  expect(only(objects(), 'TinySignal')).toMatchObject({
    metadata: { name: 'a1.acme-http-1.server-control-start', annotations: { 'argocd.argoproj.io/hook': 'PostSync' } },
    spec: { node: SIGNAL.node, port: '_control', data: btoa('{"start":true}') },
  });
});

test('under Flux a signal is never an object, which would be sent for ever', () => {
  const hook = tiny({ gitops: 'flux' });
  new TinySignal(hook.cluster, 'start', { ...SIGNAL, send: 'every-sync' });
  expect(errorsOf(hook.platform)).toMatchObject([{ fix: "set send to 'once'" }]);

  const [first, second] = [true, false].map((start) => {
    const { cluster, objects } = tiny({ gitops: 'flux' });
    new TinySignal(cluster, 'start', { ...SIGNAL, data: { start }, send: 'once' });
    return objects();
  });
  expect(first.filter(({ kind }) => kind === 'TinySignal')).toEqual([]);
  expect(only(first, 'Role').rules).toEqual([
    { apiGroups: ['operator.tinysystems.io'], resources: ['tinysignals'], verbs: ['create'] },
  ]);
  // A changed template is what makes either tool run a Job again.
  expect(only(second, 'Job').spec.template).not.toEqual(only(first, 'Job').spec.template);
});
