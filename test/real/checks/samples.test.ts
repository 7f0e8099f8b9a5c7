import { Manifests } from 'cdk8s-slipway';
import { expect, test } from 'vitest';
import { compactSchemas } from '#lib/scripts/kubernetes-schemas';
import { catalogOf, storedIndex } from '#lib/synth/check/schema/built-in';
import { readDefinitions } from '#lib/synth/check/schema/definitions';
import { REFUSED } from '../../checks/refused';
import { refusalsOf } from '../../checks/support';
import { kubectl, sharedPath } from '../../support/cluster';
import { errorsOf, newCluster } from '../../support/render';
import { CORNER_CASES } from './corner-cases';
import { connect } from './server';

test.each(['ingress-nginx-cloud.yaml', 'metallb-native.yaml'])('%s raises no error', (name) => {
  const { platform, cluster } = newCluster({ allowPlainSecrets: true });
  new Manifests(cluster, 'sample', { path: sharedPath(`samples/manifests/${name}`) });
  expect(errorsOf(platform)).toEqual([]);
});

test('upstream CRDs raise no error', () => {
  const crds = readDefinitions('/', sharedPath('crds'));
  expect(crds.length).toBeGreaterThan(50);
  expect(refusalsOf(crds).flat()).toEqual([]);
});

test('we agree with the server on the examples of the unit tests, and on corner cases', async () => {
  const server = await connect();
  try {
    const objects = [...REFUSED.map(([, , object]) => object), ...CORNER_CASES].map((object) => ({
      ...object,
      // The server sees each object alone, but synth would hold the others to a quota beside them.
      metadata: { ...object.metadata, namespace: object.kind === 'ResourceQuota' ? 'kube-public' : 'default' },
    }));
    const theirs = await Promise.all(objects.map((object) => server.refusal(object)));
    const disputed = refusalsOf(objects).flatMap(([ours], index) =>
      Boolean(ours) === Boolean(theirs[index]) ? [] : `we: ${ours}; the server: ${theirs[index]}`,
    );
    expect(disputed).toEqual([]);
  } finally {
    server.close();
  }
});

test("the committed schemas have the fields that the generator finds in the server's OpenAPI", () => {
  const files = compactSchemas([JSON.parse(kubectl(['get', '--raw', '/openapi/v2']))]);
  const { releases, kinds } = JSON.parse(files.get('index.json')!);
  const catalog = catalogOf(releases[0]);
  expect(catalog.namesIn(storedIndex().kinds)).toEqual(Object.keys(kinds));
  files.delete('index.json');
  for (const [file, text] of files) {
    for (const [type, fields] of Object.entries<object>(JSON.parse(text))) {
      const name = file.replace(/json$/, type);
      expect(catalog.namesIn(catalog.struct(name).stored), name).toEqual(Object.keys(fields));
    }
  }
});
