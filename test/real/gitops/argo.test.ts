import { afterAll, describe, expect, test } from 'vitest';
import {
  bootstrapArgo,
  deleteNamespaces,
  eventually,
  forgetArgo,
  kubectl,
  live,
  provideVolume,
  synced,
  unique,
} from '../../support/cluster';
import { Project } from '../../support/project';

const PRELUDE = `
const object = (scope, apiVersion, kind, name, rest) => new cdk8s.ApiObject(scope, kind + name, { apiVersion, kind, metadata: { name }, ...rest });
const config = (scope, name, data = {}) => object(scope, 'v1', 'ConfigMap', name, { data });
const job = (scope, name, script) => object(scope, 'batch/v1', 'Job', name, { spec: { backoffLimit: 0, template: { spec: {
  restartPolicy: 'Never', terminationGracePeriodSeconds: 0,
  containers: [{ name: 'main', image: 'localhost/busybox:test', command: ['sh', '-c', script] }] } } } });
`;

/** A cluster under Argo CD. In the program, `unit(id)` makes a Unit whose name no other test has. */
function scenario() {
  const name = unique('argo');
  const project = new Project();
  const named = (id: string) => `${name}-${id}`;
  const used = new Set<string>();
  afterAll(() => {
    forgetArgo(name);
    deleteNamespaces(...[...used].map(named));
  });
  const release = (body: string) => {
    for (const [, id] of body.matchAll(/unit\('(\w+)'/g)) used.add(id);
    project.program(`${PRELUDE}
      const platform = new s.Platform({ repo: 'file://${project.dir}' });
      const cluster = new s.Cluster(platform, '${name}', { flavor: 'kind', gitops: 'argocd' });
      const unit = (id, props) => new s.Unit(cluster, '${name}-' + id, props);
      ${body}`);
    project.must(['synth']);
    const commit = project.commit();
    bootstrapArgo(project, name);
    return commit;
  };
  const app = (id: string) => live('application', named(id), 'argocd');
  return { name, named, release, app };
}

describe.concurrent('under Argo CD', () => {
  const ordered = scenario();
  test('a unit waits for a failed dependency until its fix is healthy', async () => {
    const { named, release, app } = ordered;
    const units = (script: string) =>
      `const db = unit('db'); job(db, 'setup', '${script}'); config(unit('app', { dependsOn: [db] }), 'c');`;
    release(units('exit 1'));
    await eventually(() => app('db')?.status?.health?.status === 'Degraded');
    const reconciled = () => live('application', `${ordered.name}.root`, 'argocd').status.reconciledAt;
    for (let rounds = 0, last = reconciled(); rounds < 3; rounds++, last = reconciled())
      await eventually(() => reconciled() !== last);
    expect(app('app')).toBeUndefined();

    await synced(named('app'), release(units('sleep 5')));
    const finished = live('job', 'setup', named('db')).status.completionTime;
    expect(app('app').metadata.creationTimestamp >= finished).toBe(true);
    expect(live('configmap', 'argocd-cm', 'argocd').metadata.labels).toEqual({ 'app.kubernetes.io/part-of': 'argocd' });
  });

  const stuck = scenario();
  test('a unit that never gets ready holds back no unrelated unit, and can be removed', async () => {
    const { named, release, app } = stuck;
    const rest = `const base = unit('base'); config(base, 'c'); config(unit('top', { dependsOn: [base] }), 'c'); job(unit('leaf'), 'j', 'sleep 9999');`;
    await synced(named('top'), release(rest));

    release(
      `${rest} const gate = unit('gate'); job(gate, 'j', 'sleep 9999'); config(unit('held', { dependsOn: [gate] }), 'c');`,
    );
    await eventually(() => Boolean(live('job', 'j', named('gate'))));
    expect(app('held')).toBeUndefined();
    const removal = release(`${rest} config(unit('held'), 'c');`);
    // As a webhook would. Without a refresh, Argo CD overlooks a missing folder for three minutes.
    kubectl(['annotate', 'application', named('gate'), '-n', 'argocd', 'argocd.argoproj.io/refresh=normal']);
    await synced(named('held'), removal);
    await eventually(() => !app('gate'));
  });

  const timed = scenario();
  test('dependents wait no longer than the time-out', async () => {
    const { named, release, app } = timed;
    const slow = `const slow = unit('slow', { sync: { timeout: cdk8s.Duration.seconds(20) } }); job(slow, 'j', 'sleep 9999');`;
    await synced(named('next'), release(`${slow} config(unit('next', { dependsOn: [slow] }), 'c');`));
    const born = (id: string) => Date.parse(app(id).metadata.creationTimestamp);
    expect(born('next') - born('slow')).toBeGreaterThanOrEqual(20_000);
  });

  const phased = scenario();
  test('a failed early job holds the main phase, and only a changed Job is recreated', async () => {
    const { named, release, app } = phased;
    const program = (script: string, version: string) =>
      `const u = unit('shop'); job(u.phase('before'), 'migrate', '${script}'); job(u, 'other', 'true'); 
       object(u, 'v1', 'Service', 'main', { spec: { type: 'ExternalName', externalName: '${version}.example.com' } });`;
    const namespace = named('shop');
    const uids = () => ['migrate', 'other'].map((name) => live('job', name, namespace).metadata.uid);
    release(program('exit 1', 'one'));
    await eventually(() => app('shop')?.status?.operationState?.retryCount >= 2);
    expect(live('service', 'main', namespace)).toBeUndefined();

    await synced(namespace, release(program('true', 'one')));
    const [migrate, other] = uids();
    await synced(namespace, release(program('true', 'two')));
    expect(uids()).toEqual([migrate, other]);
    await synced(namespace, release(program('echo new', 'two')));
    expect(uids()).toEqual([expect.not.stringMatching(migrate), other]);
  });

  const kept = scenario();
  test('data survives its removal from Git and the deletion of its Application; large and odd text arrives', async () => {
    const { name, named, release, app } = kept;
    const namespace = named('data');
    const claim = (id: string) =>
      `object(u, 'v1', 'PersistentVolumeClaim', '${id}', { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } } });`;
    const unit = `const u = unit('data', { sync: { ignore: [{ kind: 'ConfigMap', name: 'c', paths: ['/data/drifts'] }] } });
      config(u, 'c', { text: '\${KEY}', drifts: 'a', heals: 'a' }); config(u, 'big', { text: 'x'.repeat(300000) }); ${claim('second')}`;
    provideVolume();
    provideVolume();
    await synced(namespace, release(unit + claim('first')));
    expect(live('configmap', 'big', namespace).data.text).toHaveLength(300_000);

    kubectl(['patch', 'configmap', 'c', '-n', namespace, '-p', '{"data":{"drifts":"b","heals":"b"}}']);
    await eventually(() =>
      expect(live('configmap', 'c', namespace).data).toEqual({ text: '${KEY}', drifts: 'b', heals: 'a' }),
    );
    await synced(namespace, release(unit));

    await synced(`${name}.root`, release(''));
    await eventually(() => !app('data') && !live('configmap', 'c', namespace));
    for (const id of ['first', 'second']) expect(live('pvc', id, namespace).metadata.deletionTimestamp).toBeUndefined();
    expect(live('namespace', namespace).status.phase).toBe('Active');
  });
});
