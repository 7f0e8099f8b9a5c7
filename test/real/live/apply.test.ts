import { afterAll, expect, test } from 'vitest';
import { deleteNamespaces, kubectl, live, provideVolume, unique } from '../../support/cluster';
import { Project } from '../../support/project';
import { giveKey } from '../../support/secrets';

const name = unique('apply');
const context = kubectl(['config', 'current-context']).trim();
const target = ['--cluster', name, '--context', context];
afterAll(() => deleteNamespaces(`${name}-registry`, `${name}-shop`));

test('apply brings up a registry and an app from SOPS files, changes nothing the second time, and deletes nothing', () => {
  const project = new Project();
  const recipient = giveKey(project);
  const synth = (more: string) => {
    project.program(`
      const platform = new s.Platform({ repo: 'https://git.example.com/ops.git', recipients: ['${recipient}'] });
      const cluster = new s.Cluster(platform, '${name}', { flavor: 'k3s', domain: 'cluster.test', gitops: 'flux' });
      const registry = new s.Registry(cluster, '${name}-registry', { expose: { host: '${name}.cluster.test' } });
      const app = (id, props) => new s.WebApp(cluster, '${name}-' + id, {
        image: 'localhost/busybox:test', port: 8080, command: ['httpd', '-f', '-p', '8080'], ...props });
      ${more}`);
    project.must(['secrets', 'sync']);
    project.must(['synth']);
  };
  synth(`app('shop', { dependsOn: [registry], env: { TOKEN: new s.Credential(cluster, 'token').value } });`);
  provideVolume();

  const keyless = project.slipway(['apply', ...target], { env: { SOPS_AGE_KEY: undefined } });
  expect(keyless).toMatchObject({ status: 1, stderr: expect.stringContaining('SOPS_AGE_KEY_FILE') });
  expect(live('namespace', `${name}-shop`)).toBeUndefined();
  expect(project.slipway(['status', ...target])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('0 of 3 units ready'),
  });

  const first = project.slipway(['apply', ...target]);
  expect(first, first.stderr).toMatchObject({ status: 0, stdout: expect.stringContaining('3 of 3 units ready') });
  expect(first.stderr).toMatch(/-registry: ready[^]*-shop: applied/);
  const token = kubectl([
    'exec',
    '-n',
    `${name}-shop`,
    `deployment/${name}-shop`,
    '--',
    'sh',
    '-c',
    'echo $TOKEN',
  ]).trim();
  expect(token).toBe(project.must(['secrets', 'get', `${name}/token`]).trim());
  expect(first.stdout + first.stderr).not.toContain(token);

  const versions = () =>
    kubectl([
      'get',
      'statefulset,service,secret,configmap,pvc',
      '-n',
      `${name}-registry`,
      '-o',
      'jsonpath={.items[*].metadata.resourceVersion}',
    ]);
  const before = versions();
  expect(project.must(['apply', ...target])).toContain('3 of 3 units ready, 0 objects changed');
  expect(versions()).toBe(before);
  expect(JSON.parse(project.must(['status', ...target, '--format', 'json']))).toMatchObject({
    ready: 3,
    total: 3,
    source: 'the objects',
  });

  synth(`app('later', { namespace: '${name}-shop', dependsOn: [app('shop', { image: 'localhost/absent:1' })] });`);
  const broken = project.slipway(['apply', ...target]);
  expect(broken.status).toBe(1);
  expect(broken.stderr).toMatch(/error: .*-shop: .*localhost\/absent:1 cannot be pulled[^]*-later: not applied/);
  expect(kubectl(['get', 'secret', '-n', `${name}-shop`, '-o', 'name'])).not.toBe('');
});
