import { afterAll, expect, test } from 'vitest';
import { apply, bootstrapArgo, deleteNamespaces, forgetArgo, kubectl, unique } from '../../support/cluster';
import { Project } from '../../support/project';
import { objectsIn } from '../../support/render';

const [name, fluxed] = [unique('status'), unique('fluxed')];
afterAll(() => {
  forgetArgo(name);
  deleteNamespaces(`${name}-api`, `${name}-web`, fluxed);
});

function projectOf(cluster: string, props: string, repo?: string) {
  const project = new Project();
  const release = (webImage: string) => {
    project.program(`
      const platform = new s.Platform({ repo: '${repo ?? `file://${project.dir}`}' });
      const cluster = new s.Cluster(platform, '${cluster}', { flavor: 'kind', ${props} });
      const app = (id, image, dependsOn) =>
        new s.WebApp(cluster, '${cluster}-' + id, { image, dependsOn, port: 8080, command: ['httpd', '-f', '-p', '8080'] });
      app('web', '${webImage}', [app('api', 'localhost/busybox:test')]);`);
    project.must(['synth']);
    project.commit();
  };
  return { project, release };
}

test('status --watch follows an Argo CD rollout, and names the unit and the reason when an image is missing', async () => {
  const { project, release } = projectOf(name, "gitops: 'argocd'");
  release('localhost/busybox:test');
  // The rollout starts once the watch has shown its first state.
  const followed = await project.slipwayAsync(['status', '--watch', '--timeout', '10m'], {
    onFirstProgress: () => bootstrapArgo(project, name),
  });
  expect(followed, followed.stderr).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('3 of 3 units ready (100%), according to Argo CD'),
  });
  expect(followed.stderr).toMatch(/-web: blocked: waits for .*-api/);

  release('localhost/absent:1');
  const broken = project.slipway(['status', '--watch', '--timeout', '10m']);
  expect(broken.status).toBe(1);
  expect(broken.stdout).toMatch(
    /-web +failed +Deployment\/.*localhost\/absent:1 cannot be pulled[^]*2 of 3 units ready \(66%\)/,
  );
});

test("status reads Flux's conditions, set here by the test, and --watch ends when time runs out", () => {
  const { project, release } = projectOf(
    fluxed,
    `gitops: 'flux', gitopsOptions: { namespace: '${fluxed}' }`,
    'https://git.example.com/ops.git',
  );
  release('localhost/busybox:test');
  apply([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: fluxed } },
    ...objectsIn(project.tree(), `${fluxed}/_gitops/`),
  ]);
  const report = (kustomization: string, status: string, reason: string) => {
    const conditions = [
      { type: 'Ready', status, reason, message: `because of ${reason}`, lastTransitionTime: '2026-01-01T00:00:00Z' },
    ];
    const patch = JSON.stringify({ status: { observedGeneration: 1, conditions } });
    kubectl([
      'patch',
      'kustomization',
      kustomization,
      '-n',
      fluxed,
      '--subresource',
      'status',
      '--type',
      'merge',
      '-p',
      patch,
    ]);
  };
  report(`${fluxed}.namespaces`, 'True', 'ReconciliationSucceeded');
  expect(project.slipway(['status', '--watch', '--timeout', '1s'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('time ran out'),
  });
  report(`${fluxed}-api`, 'False', 'BuildFailed');
  expect(JSON.parse(project.slipway(['status', '--format', 'json']).stdout)).toMatchObject({
    source: 'Flux',
    units: [{ state: 'ready' }, { state: 'failed', reason: 'because of BuildFailed' }, { state: 'blocked' }],
  });
});
