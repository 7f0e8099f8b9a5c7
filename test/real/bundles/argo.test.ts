import { AppBundle } from 'cdk8s-slipway';
import { afterAll, describe, expect, test } from 'vitest';
import { armadaBundle, chart, tgzOf, withChecksums } from '../../bundles/support';
import {
  apply,
  bootstrapArgo,
  deleteNamespaces,
  eventually,
  forgetArgo,
  kubectl,
  live,
  objections,
  provideVolume,
  synced,
  unique,
} from '../../support/cluster';
import { Project, run, scratchDir, writeFiles } from '../../support/project';
import { newCluster, objectsIn, only } from '../../support/render';

const CONTAINERS = 'containers: [{name: main, image: "localhost/busybox:test", command: [sleep, "2"]}]';
const JOB = `apiVersion: batch/v1
kind: Job
metadata: { name: {{ .Chart.Name }} }
spec: { template: { spec: { restartPolicy: Never, ${CONTAINERS} } } }
`;
const CLAIM_SPEC = '{ accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Mi } } }';
const CLAIM = `apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: { name: {{ .Chart.Name }} }\nspec: ${CLAIM_SPEC}\n`;
const STATEFUL_SET = `apiVersion: apps/v1
kind: StatefulSet
metadata: { name: web }
spec:
  serviceName: web
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { terminationGracePeriodSeconds: 0, ${CONTAINERS.replace('"2"', '"3600"')} }
  volumeClaimTemplates: [{ metadata: { name: data }, spec: ${CLAIM_SPEC} }]
`;

describe.concurrent('on a real cluster', () => {
  const [name, labelled] = [unique('bundle'), unique('labels')];
  afterAll(() => {
    forgetArgo(name);
    deleteNamespaces(name, labelled);
    run('kubectl', ['label', 'nodes', '--all', `${labelled}-`]);
    run('kubectl', ['delete', 'clusterrole,clusterrolebinding', `${labelled}-app-label-nodes`]);
  });

  test('a tarball with two groups installs in order under Argo CD, and removal keeps data unless told otherwise', async () => {
    const project = new Project();
    const job = { 'templates/job.yaml': JOB };
    const files = {
      ...armadaBundle(),
      ...chart('db', { ...job, 'templates/claim.yaml': CLAIM }),
      ...chart('cache', job),
      ...chart('api', job),
      ...chart('web', { 'templates/set.yaml': STATEFUL_SET, 'templates/claim.yaml': CLAIM }),
    };
    project.write({ 'shop.tgz': tgzOf(withChecksums(files), './') });
    const release = (isApplied: boolean) => {
      project.program(`
        const platform = new s.Platform({ repo: 'file://${project.dir}' });
        const cluster = new s.Cluster(platform, '${name}', { flavor: 'kind', gitops: 'argocd' });
        new s.AppBundle(cluster, '${name}', {
          path: 'shop.tgz', namespace: '${name}', apply: ${isApplied}, chartOptions: { web: { protect: false } } });`);
      project.must(['synth']);
      return project.commit();
    };
    for (let claims = 0; claims < 3; claims++) provideVolume();
    const commit = release(true);
    bootstrapArgo(project, name);
    await synced(`${name}-api`, commit);
    await synced(`${name}-web`, commit);

    const started = (kind: string, id: string) => Date.parse(live(kind, id, name).metadata.creationTimestamp);
    const finished = (id: string) => Date.parse(live('job', id, name).status.completionTime);
    expect(started('job', 'cache')).toBeGreaterThanOrEqual(finished('db'));
    expect(started('job', 'api')).toBeGreaterThanOrEqual(finished('cache'));
    expect(started('statefulset', 'web')).toBeGreaterThanOrEqual(finished('cache'));
    const left = () => kubectl(['get', 'job,statefulset,pvc', '-n', name, '-o', 'name']).trim().split('\n');
    expect(left()).toContain('persistentvolumeclaim/data-web-0');

    release(false);
    await eventually(
      () => !kubectl(['get', 'application', '-n', 'argocd', '-l', `slipway/bundle=${name}`, '-o', 'name']),
    );
    await eventually(() => expect(left()).toEqual(['persistentvolumeclaim/db']));
    expect(live('pvc', 'db', name).metadata).not.toHaveProperty('deletionTimestamp');
  });

  test("the labelling Job is accepted, and its command labels a node with the Job's own rights", () => {
    const projectDir = scratchDir();
    writeFiles(projectDir, { ...armadaBundle(), 'metadata.yaml': `labels: {worker: ${labelled}=enabled}` });
    const { platform, cluster } = newCluster({ gitops: 'flux' }, { projectDir });
    const nodes = { job: true, workers: 'kubernetes.io/os=linux' };
    new AppBundle(cluster, 'app', { path: '.', namespace: labelled, disable: ['cache', 'api', 'web'], nodes });
    const files = platform.render();
    expect(only(objectsIn(files), 'Kustomization', 'app-db').spec.dependsOn).toContainEqual({ name: 'app-setup' });
    const setup = objectsIn(files, 'dev/app-setup/');
    expect(objections(setup)).toBe('');

    apply(setup.filter(({ kind }) => kind !== 'Job'));
    const { serviceAccountName, containers } = only(setup, 'Job').spec.template.spec;
    kubectl([`--as=system:serviceaccount:${labelled}:${serviceAccountName}`, ...containers[0].command.slice(1)]);
    expect(kubectl(['get', 'nodes', '-l', `${labelled}=enabled`, '-o', 'name'])).toMatch(/^node\//);
  });
});
