import { createHash } from 'node:crypto';
import { Testing } from 'cdk8s';
import { OperatorCatalog } from 'cdk8s-slipway';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { BUNDLE_LIMIT, toParts } from '#lib/constructs/operators/parts';
import { scratchDir, writeFiles } from '../support/project';
import { errorsOf, newCluster, only } from '../support/render';
import { bundle, carried, catalogOf, CRD, csv, hugeDefinition, served } from './inputs';

const V1 = bundle('1.0.0', csv('1.0.0'));
const V2 = bundle('2.0.0', csv('2.0.0', { replaces: 'demo.v1.0.0' }));
const namesOf = (objects: any[], kind: string) =>
  objects.filter((object) => object.kind === kind).map(({ metadata }) => metadata.name);

describe('the objects', () => {
  test.each(['kind', 'k3s', 'eks', 'openshift', 'generic'])('need only a path on %s', (flavor) => {
    const { platform, catalog, objects } = catalogOf(V1, {}, { flavor });
    expect(platform.check()).toEqual([]);
    expect(catalog.address).toBe('catalog-server.catalog.svc:50051');
    expect(only(objects(), 'CatalogSource').spec).toMatchObject({ sourceType: 'grpc', address: catalog.address });
    const pod = only(objects(), 'Deployment').spec.template;
    expect(only(objects(), 'Service', 'catalog-server').spec).toMatchObject({
      selector: pod.metadata.labels,
      ports: [{ port: 50051 }],
    });
    expect(pod.spec.containers[0].readinessProbe.grpc).toEqual({ port: 50051 });
    expect('runAsUser' in pod.spec.securityContext).toBe(flavor !== 'openshift');
    expect(platform.render().get('dev/_bootstrap/README.md')!.includes('Operator Lifecycle Manager')).toBe(
      flavor !== 'openshift',
    );
  });

  test('put the CatalogSource after its server', () => {
    const objects = catalogOf(V1, {}, { gitops: 'flux' }).objects();
    expect(only(objects, 'Kustomization', 'catalog.after').spec).toMatchObject({
      dependsOn: [{ name: 'catalog' }],
      healthCheckExprs: [{ kind: 'CatalogSource' }],
    });
  });

  test('have valid, distinct names whatever the id, package and versions', () => {
    const name = { 'package.v1': 'p'.repeat(63) };
    const projectDir = scratchDir();
    writeFiles(projectDir, {
      ...bundle('a', csv('1.0.0-a'), name),
      ...bundle('b', csv('1.0.0+a', { replaces: 'demo.v1.0.0-a' }), name),
    });
    const { platform, cluster } = newCluster({}, { projectDir });
    const { address } = new OperatorCatalog(cluster, `3${'c'.repeat(62)}`, { path: '.' });
    expect(errorsOf(platform)).toEqual([]);
    expect(address).toMatch(/^[a-z][-a-z0-9]{0,62}\./);
    expect([...platform.render().keys()].filter((path) => path.includes('/configmap-'))).toHaveLength(3);
  });

  test('show in a stock Chart', () => {
    const path = scratchDir();
    writeFiles(path, V1);
    const chart = Testing.chart();
    new OperatorCatalog(chart, 'catalog', { path, namespace: 'olm' });
    expect(carried(served(Testing.synth(chart)))).toContainEqual(CRD);
  });
});

describe('the server', () => {
  const podOf = (files: any, props = {}) => only(catalogOf(files, props).objects(), 'Deployment').spec.template;

  test('rolls when a bundle changes', () => {
    expect(podOf(bundle('1.0.0', csv('1.0.0', { description: 'new' })))).not.toEqual(podOf(V1));
  });

  test('stays when files are renamed, reformatted or saved on Windows, or the CatalogSource changes', () => {
    const yaml = `\ufeff# saved again\n---\n${dump(CRD, { sortKeys: true })}---\n${dump(csv('1.0.0'), { sortKeys: true })}---\n`;
    const files = {
      'metadata/annotations.yaml': V1['1.0.0/metadata/annotations.yaml'].replaceAll('\n', '\r\n'),
      'manifests/all.yml': yaml.replaceAll('\n', '\r\n'),
      'manifests/README.md': 'not a manifest',
    };
    expect(podOf(files, { displayName: 'Other', priority: 5 })).toEqual(podOf(V1));
  });

  test("keeps an old bundle's ConfigMap when a new one comes", () => {
    const [before, after] = [V1, { ...V1, ...V2 }].map((files) => namesOf(catalogOf(files).objects(), 'ConfigMap'));
    expect(before.filter((name) => after.includes(name))).toEqual([expect.stringMatching(/^catalog-demo-1-0-0-/)]);
  });
});

describe('size', () => {
  test('a bundle past the limit of a ConfigMap is split, with a warning about OLM', () => {
    const crd = hugeDefinition(1_700_000);
    const { platform, objects } = catalogOf(bundle('.', csv('1.0.0'), {}, crd));
    const all = objects();
    expect(carried(served(all))).toEqual([crd, csv('1.0.0')]);
    // Small enough for the annotation of a client-side apply.
    expect(Math.max(...all.map((object) => JSON.stringify(object).length))).toBeLessThan(200_000);
    expect(platform.check()).toMatchObject([{ rule: 'large-bundle', severity: 'warning' }]);
  });

  test('a bundle past our own limit is refused by name', () => {
    const data = createHash('shake256', { outputLength: BUNDLE_LIMIT }).update('seed').digest('base64');
    const value = {
      schema: 'olm.bundle',
      package: 'demo',
      name: 'demo.v1',
      properties: [{ type: 'olm.bundle.object', value: { data } }],
    };
    const documents = [
      { value: { schema: 'olm.package', name: 'demo' }, source: 'a:1' },
      { value, source: 'a:2' },
    ];
    expect(() => toParts(documents)).toThrow(
      /a:2: the bundle demo.v1 of demo takes 16\.\d MiB compressed, and the limit is 16 MiB/,
    );
  });

  test('the bytes hold no time, and do not change with the machine', () => {
    const description = Array.from({ length: 5000 }, (_, index) => (index * index) % 977).join(' ');
    const [{ bytes, hash }] = toParts([{ value: { schema: 'olm.package', name: 'demo', description }, source: '' }]);
    expect([...bytes.subarray(4, 8)]).toEqual([0, 0, 0, 0]);
    // If an update of the compressor changes this, it rolls every user's catalog.
    expect(hash).toBe('99cea5d713');
  });
});

test("a bundle's Secret is not written in the clear unasked", () => {
  const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'token' }, stringData: { token: 'hunter2' } };
  const files = { ...V1, '1.0.0/manifests/secret.json': JSON.stringify(secret) };
  const errors = errorsOf(catalogOf(files).platform);
  expect(errors).toMatchObject([{ rule: 'plain-secret' }]);
  expect(JSON.stringify(errors)).not.toContain('hunter2');
  expect(errorsOf(catalogOf(files, { allowPlainSecrets: ['token'] }).platform)).toEqual([]);
});
