import { Credential, HelmRelease } from 'cdk8s-slipway';
import { afterAll, expect, test } from 'vitest';
import { bootstrapArgo, deleteNamespaces, forgetArgo, live, objections, synced, unique } from '../../support/cluster';
import { Project } from '../../support/project';
import { objectsIn } from '../../support/render';
import { newSecretCluster, renderSynced } from '../../support/secrets';
import { chartYaml, config, job } from './charts';
import { chartRepository } from './repository';

const name = unique('charts');
const [hooks, release, flux] = ['hooks', 'release', 'flux'].map((id) => `${name}-${id}`);
afterAll(() => {
  forgetArgo(name);
  deleteNamespaces(hooks, release, flux);
});

test('under Argo CD, hooks run in order, and a HelmRelease installs with its nulls', async ({ onTestFinished }) => {
  const repository = await chartRepository();
  onTestFinished(repository.close);
  repository.publish('1.0.0', config('seen', { values: 'toJson .Values' }), 'limits: {cpu: 1, memory: 2}');
  const project = new Project();
  project.program(`
    const platform = new s.Platform({ repo: 'file://${project.dir}' });
    const cluster = new s.Cluster(platform, '${name}', { flavor: 'kind', gitops: 'argocd' });
    new s.HelmChart(cluster, '${hooks}', { chart: 'chart' });
    new s.HelmRelease(cluster, '${release}', { repo: '${repository.url}', chart: 'demo', version: '1.0.0', values: { limits: { cpu: null } } });`);
  project.write({
    'chart/Chart.yaml': chartYaml(),
    'chart/templates/all.yaml':
      job('z-first', 'helm.sh/hook: pre-install', 'sleep 2') +
      job('main', '', 'sleep 2') +
      job('a-last', 'helm.sh/hook: post-install') +
      job('wipe', 'helm.sh/hook: pre-delete'),
  });
  project.must(['synth']);
  const commit = project.commit();
  bootstrapArgo(project, name);

  await synced(hooks, commit);
  const times = ['z-first', 'main', 'a-last'].flatMap((id) => {
    const { metadata, status } = live('job', id, hooks);
    return [metadata.creationTimestamp, status.completionTime];
  });
  expect(times).toEqual([...times].sort());
  expect(live('job', 'wipe', hooks)).toBeUndefined();

  await synced(`${release}.helm`);
  expect(JSON.parse(live('configmap', 'seen', release).data.values)).toEqual({ limits: { memory: 2 } });
});

test("Flux's CRDs accept a HelmRelease", async () => {
  const { platform, cluster } = newSecretCluster({ gitops: 'flux' });
  const values = { a: 1, b: null, c: new Credential(cluster, 'password').value };
  new HelmRelease(cluster, flux, {
    repo: 'oci://example.com/charts',
    chart: 'a',
    version: '^1',
    repoSecret: 'login',
    values,
  });
  const objects = objectsIn(await renderSynced(platform), `dev/${flux}/`);
  expect(objects).toHaveLength(4);
  expect(objections(objects)).toBe('');
});
