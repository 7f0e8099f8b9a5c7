import { afterAll, expect, test } from 'vitest';
import {
  bootstrapArgo,
  deleteNamespaces,
  DOMAIN,
  eventually,
  forgetArgo,
  kubectl,
  live,
  provideVolume,
  synced,
  unique,
} from '../../support/cluster';
import { must, Project, scratchDir } from '../../support/project';
import { giveKey } from '../../support/secrets';
import { Client } from '../registry/client';
import { pushSite, Scenario } from '../registry/scenario';

const upstream = new Scenario();
const [name, app] = [unique('mirror'), unique('mirrored')];
afterAll(() => {
  forgetArgo(name);
  deleteNamespaces(name, app);
});

const POD = `apiVersion: v1
kind: Pod
metadata: { name: site }
spec:
  terminationGracePeriodSeconds: 0
  containers:
    - name: site
      image: {{ .Values.image }}
      command: [sh, -c, "cat /www/index.html; echo; sleep 3600"]
`;

test("images go from another registry into ours, and a chart's pod runs from there", async () => {
  const host = `${name}.${DOMAIN}`;
  const project = new Project();
  const recipient = giveKey(project);
  project.env.DOCKER_CONFIG = scratchDir();
  project.write({
    'site/Chart.yaml': 'apiVersion: v2\nname: site\nversion: 1.0.0\n',
    'site/values.yaml': `image: ${upstream.host}/acme/site:1\n`,
    'site/templates/pod.yaml': POD,
  });
  project.program(`
    const platform = new s.Platform({ repo: 'file://${project.dir}', recipients: ['${recipient}'] });
    const cluster = new s.Cluster(platform, '${name}', {
      flavor: 'k3s', domain: '${DOMAIN}', gitops: 'argocd', secrets: { backend: 'plain' }, imageMirror: '${host}' });
    new s.Registry(cluster, '${name}', { expose: { host: '${host}' } });
    new s.HelmChart(cluster, '${app}', { chart: 'site' });`);
  provideVolume();
  provideVolume();
  upstream.release(upstream.registry());
  project.must(['secrets', 'sync']);
  project.must(['synth']);
  const commit = project.commit();
  bootstrapArgo(project, name);

  const source = await upstream.client();
  await pushSite(`${upstream.host}/acme/site:1`, source.password, 'from the mirror');
  await synced(name, commit);
  const password = project.must(['secrets', 'get', `${name}/${name}-password`]);
  const mirror = new Client(`https://${host}`, password.trim());
  await eventually(async () => expect(await mirror.login()).toBe(200));

  for (const [registry, input] of [
    [host, password],
    [upstream.host, source.password],
  ]) {
    must('crane', ['auth', 'login', registry, '--username', 'registry', '--password-stdin'], {
      input,
      env: project.env,
    });
  }
  expect(project.must(['images', 'mirror', '--cluster', name])).toBe('1 copied, 0 already there, 0 failed\n');
  const copy = `${upstream.host}/acme/site`;
  const digest = await source.pull('acme/site', '1');
  expect(await mirror.pull(copy, '1')).toBe(digest);

  // The pod may have been failing to pull; a new one spares us its back-off.
  await eventually(() => live('pod', 'site', app) ?? false);
  kubectl(['delete', 'pod', 'site', '-n', app]);
  await eventually(() => expect(kubectl(['logs', 'site', '-n', app])).toBe('from the mirror\n'));
  const { spec, status } = live('pod', 'site', app);
  expect(spec.containers[0].image).toBe(`${host}/${copy}:1`);
  expect(status.containerStatuses[0].imageID).toBe(`${host}/${copy}@${digest}`);
});
