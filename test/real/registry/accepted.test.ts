import { Credential, Registry } from 'cdk8s-slipway';
import { afterAll, expect, test } from 'vitest';
import { apply, deleteNamespaces, kubectl, objections, unique } from '../../support/cluster';
import { objectsIn } from '../../support/render';
import { newSecretCluster, renderSynced } from '../../support/secrets';

const namespace = unique('reg');
afterAll(() => deleteNamespaces(namespace));

test.each(['k3s', 'openshift'])('the API server takes each kind of registry on %s, as restricted', async (flavor) => {
  const { platform, cluster } = newSecretCluster({ flavor, apis: ['monitoring.coreos.com/v1'] });
  const key = new Credential(cluster, 'key');
  const s3 = { bucket: 'images', accessKey: 'id', secretKey: key };
  new Registry(cluster, 'r'.repeat(63), {
    namespace,
    expose: true,
    replicas: 2,
    s3,
    garbageCollection: true,
    metrics: true,
  });
  new Registry(cluster, 'shared', { namespace, replicas: 2, accessMode: 'ReadWriteMany', users: ['ci'] });
  new Registry(cluster, 'cache', { namespace, cache: { upstream: 'https://ghcr.io', username: 'me', password: key } });
  new Registry(cluster, 'ghcr', { namespace, mode: 'external', host: 'ghcr.io', username: 'me', password: key });
  const objects = objectsIn(await renderSynced(platform)).filter(({ kind }) => kind !== 'Namespace');
  apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }]);
  kubectl(['label', 'namespace', namespace, '--overwrite', 'pod-security.kubernetes.io/warn=restricted']);
  expect(objections(objects)).toBe('');
});
