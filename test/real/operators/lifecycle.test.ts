import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Duration } from 'cdk8s';
import { FinalizerCleanup } from 'cdk8s-slipway';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { definition } from '../../resources/definition';
import {
  apply,
  bootstrapArgo,
  deleteNamespaces,
  eventually,
  forgetArgo,
  kubectl,
  live,
  synced,
  unique,
} from '../../support/cluster';
import { must, Project, run, scratchDir } from '../../support/project';
import { newCluster, objectsIn } from '../../support/render';

const name = unique('things');
const group = `${name}.example.com`;
const [THINGS, OTHERS] = [`things.${group}`, `others.${group}`];
const [team, neighbour, argo] = ['team', 'neighbour', 'argo'].map((suffix) => `${name}-${suffix}`);
const MIRROR = process.env.TEST_MIRROR ?? '127.0.0.1:5999';
const CLEANUP = {
  resource: THINGS,
  field: 'status.phase',
  states: ['Failed', 'Completed'],
  image: `registry.k8s.io/${name}/kubectl:test`,
  shellImage: 'localhost/busybox:test',
};

/** Like the official image, the stand-in has kubectl and no shell. */
function pushKubectlImage() {
  const folder = scratchDir();
  const program = must('which', ['kubectl']).trim();
  // Unlike the official build, this one may need the system's loader.
  const libraries = run('ldd', [program, '/bin/true']).stdout.match(/(?<=\s)\/\S+(?= \()/g) ?? [];
  const files = [['/usr/local/bin/kubectl', program], ...libraries.map((path) => [path, path])];
  for (const [path, source] of files) cpSync(source, join(folder, 'root', path), { dereference: true });
  must('tar', ['-c', '-I', 'gzip -1', '-f', 'layer.tgz', '-C', 'root', '.'], { cwd: folder });
  const image = CLEANUP.image.replace('registry.k8s.io', MIRROR);
  must('crane', ['append', '--oci-empty-base', '-f', join(folder, 'layer.tgz'), '-t', image]);
  const platform = `linux/${process.arch === 'x64' ? 'amd64' : process.arch}`;
  must('crane', ['mutate', image, '--set-platform', platform, '--env', 'PATH=/usr/local/bin']);
}

function setStatus(resource: string, namespace: string, object: string, status: any) {
  kubectl([
    'patch',
    resource,
    object,
    '-n',
    namespace,
    '--subresource=status',
    '--type=merge',
    '-p',
    JSON.stringify({ status }),
  ]);
}

/** An object with a finalizer that no controller will ever remove. */
function stuck(kind: string, namespace: string, object: string, phase?: string) {
  apply([
    { apiVersion: `${group}/v1`, kind, metadata: { name: object, namespace, finalizers: ['example.com/never'] } },
  ]);
  if (phase) setStatus(`${kind}.${group}`, namespace, object, { phase });
}

const all = (): any[] => JSON.parse(kubectl(['get', `${THINGS},${OTHERS}`, '-A', '-o', 'json'])).items;

beforeAll(() => {
  apply([definition(group), definition(group, 'Namespaced', 'Other')]);
  apply([team, neighbour].map((namespace) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } })));
  kubectl(['label', 'namespace', team, 'pod-security.kubernetes.io/enforce=restricted']);
  kubectl(['wait', '--for=condition=Established', 'crd', THINGS, OTHERS]);
  pushKubectlImage();
});

afterAll(() => {
  forgetArgo(name);
  for (const { kind, metadata } of all()) {
    run('kubectl', [
      'patch',
      `${kind}.${group}`,
      metadata.name,
      '-n',
      metadata.namespace,
      '--type=merge',
      '-p',
      '{"metadata":{"finalizers":null}}',
    ]);
  }
  kubectl(['delete', 'crd', THINGS, OTHERS, '--wait=false']);
  deleteNamespaces(team, neighbour, argo);
});

describe.concurrent('a custom resource', () => {
  test('that is stuck is removed by the clean-up, with its own account, and no other is touched', async () => {
    stuck('Thing', team, 'failed', 'Failed');
    stuck('Thing', team, 'terminating', 'Completed');
    kubectl(['delete', THINGS, 'terminating', '-n', team, '--wait=false']);
    stuck('Thing', team, 'running', 'InProgress');
    stuck('Thing', team, 'new');
    stuck('Thing', neighbour, 'failed', 'Failed');
    stuck('Other', team, 'failed', 'Failed');
    const ours = () => all().filter(({ metadata }) => metadata.namespace !== argo);
    const isSpared = ({ kind, metadata }: any) =>
      kind !== 'Thing' || metadata.namespace !== team || ['running', 'new'].includes(metadata.name);
    const spared = ours().filter(isSpared);
    expect(spared).toHaveLength(4);

    const { platform, cluster } = newCluster();
    new FinalizerCleanup(cluster, 'stuck', { ...CLEANUP, namespace: team, grace: Duration.seconds(1) });
    apply(objectsIn(platform.render(), 'dev/stuck/'));
    await eventually(() => live('job', 'stuck-cleanup', team).status.succeeded === 1);
    expect(ours()).toEqual(spared);

    const may = (verb: string, resource: string, namespace: string) =>
      run('kubectl', [
        'auth',
        'can-i',
        verb,
        resource,
        '-n',
        namespace,
        '--as',
        `system:serviceaccount:${team}:stuck-cleanup`,
      ]).stdout.trim();
    const rights = [
      may('patch', THINGS, team),
      may('create', THINGS, team),
      may('patch', THINGS, neighbour),
      may('patch', OTHERS, team),
      may('get', 'secrets', team),
    ];
    expect(rights).toEqual(['yes', 'no', 'no', 'no', 'no']);
  });

  test('holds back its dependents under Argo CD until it is ready, and goes before what it depends on', async () => {
    const project = new Project();
    const release = (body: string) => {
      project.program(`
        const platform = new s.Platform({ repo: 'file://${project.dir}' });
        const cluster = new s.Cluster(platform, '${name}', { flavor: 'kind', gitops: 'argocd', apis: ['${group}/v1'] });
        const namespace = '${argo}';
        const config = (id, dependsOn) =>
          new s.CustomResource(cluster, '${name}-' + id, { namespace, dependsOn, manifest: { apiVersion: 'v1', kind: 'ConfigMap' } });
        config('keep');
        ${body}`);
      project.must(['synth']);
      project.commit();
      bootstrapArgo(project, name);
    };
    const app = (id: string) => live('application', `${name}-${id}`, 'argocd');
    release(`
      const unit = new s.Unit(cluster, '${name}-db', { namespace, dependsOn: [config('controller')] });
      new s.CustomResource(unit, 'db', {
        manifest: { apiVersion: '${group}/v1', kind: 'Thing', metadata: { finalizers: ['example.com/never'] } },
        readiness: { ready: { condition: 'Ready' }, observedGeneration: true },
      });
      config('app', [unit]);`);

    const ready = { conditions: [{ type: 'Ready', status: 'True' }] };
    await eventually(
      () => app('db')?.status?.sync?.status === 'Synced' && app('db').status.health.status === 'Progressing',
    );
    setStatus(THINGS, argo, 'db', { ...ready, observedGeneration: 0 });
    await sleep(10_000);
    expect(app('app')).toBeUndefined();
    setStatus(THINGS, argo, 'db', { ...ready, observedGeneration: 1 });
    await synced(`${name}-app`);

    release('');
    const controller = () => live('configmap', `${name}-controller`, argo);
    await eventually(() => Boolean(live(THINGS, 'db', argo).metadata.deletionTimestamp));
    await sleep(6000);
    expect(controller()).toBeDefined();
    kubectl(['patch', THINGS, 'db', '-n', argo, '--type=merge', '-p', '{"metadata":{"finalizers":null}}']);
    await eventually(() => !controller());
  });
});
