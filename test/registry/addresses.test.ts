// Props that would leave a registry that nothing can pull from.
import { Registry, WebApp } from 'cdk8s-slipway';
import { expect, test } from 'vitest';
import { STORE_RULE } from '#lib/synth/secrets/inventory';
import { objectsIn, only } from '../support/render';
import { newSecretCluster, renderSynced } from '../support/secrets';

const auth = { preset: 'authentik', service: 'outpost', namespace: 'auth' };

test.each([
  [{ expose: { paths: ['/images'] } }, ['error: expose.paths leaves out /v2']],
  [{ expose: { paths: ['/v2/'] } }, []],
  [{ expose: { auth } }, ['warning: expose.auth guards /v2']],
  [{ expose: { auth, paths: ['/', { path: '/v2', public: true }] } }, []],
  [{ host: 'a.example.com', expose: { host: 'b.example.com' } }, ['warning: its images are named after a.example.com']],
  [{ host: 'a.example.com', expose: { host: '*.example.com' } }, []],
  [{ expose: { host: 'BAD' } }, ["error: expose.host is 'BAD'"]],
  [{ expose: true, users: ['ci', 'CI'] }, ["error: the users 'ci' and 'CI' would share"]],
  [{ expose: true, config: { storage: { gcs: { bucket: 'b' } } } }, ['error: config.storage.gcs is a second']],
  [{ expose: true, config: { storage: { gcs: { bucket: 'b' }, filesystem: null } } }, []],
])('%j gives %j, and nothing on its consumer', (props: any, starts) => {
  const { platform, cluster } = newSecretCluster();
  new WebApp(cluster, 'shop', { image: new Registry(cluster, 'registry', props).image('shop:1'), port: 8080 });
  const problems = platform.check().filter(({ rule, severity }) => rule !== STORE_RULE && severity !== 'note');
  expect(problems.map(({ severity, cause }) => `${severity}: ${cause}`)).toEqual(
    starts.map((start) => expect.stringContaining(start)),
  );
});

test('more hosts do not take the route from the host in the names of images', async () => {
  const { platform, cluster } = newSecretCluster();
  new Registry(cluster, 'registry', { host: 'a.example.com', expose: { hosts: ['b.example.com'] } });
  const { rules } = only(objectsIn(await renderSynced(platform)), 'Ingress').spec;
  expect(rules.map(({ host }: any) => host)).toEqual(['a.example.com', 'b.example.com']);
});
