// A chart shaped like Kong's: a database, an install's job that makes the schema, and jobs for upgrades alone.
import { afterAll, expect, test } from 'vitest';
import { bootstrapArgo, deleteNamespaces, forgetArgo, kubectl, synced, unique } from '../../support/cluster';
import { Project } from '../../support/project';
import { chartYaml } from '../imported/charts';
import { BUSYBOX } from './cases';

const name = unique('upgrade-hooks');
const unit = `${name}-chart`;
afterAll(() => {
  forgetArgo(name);
  deleteNamespaces(unit);
});

const pod = (image: string, script: string, more: object = {}) => ({
  terminationGracePeriodSeconds: 0,
  containers: [{ name: 'main', image, command: ['sh', '-c', script], ...more }],
});
const workload = (kind: string, id: string, spec: object) => ({
  apiVersion: 'apps/v1',
  kind,
  metadata: { name: id },
  spec: { selector: { matchLabels: { app: id } }, template: { metadata: { labels: { app: id } }, spec } },
});
/** Waits for the database, which logs the request. */
const writes = (entry: string) =>
  `until wget -qO- 'http://db:8080/cgi-bin/add?${entry}={{ .Values.tag }}'; do sleep 1; done`;
const job = (id: string, hook?: string) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: `${id}-migrations`, annotations: { 'helm.sh/hook': hook, 'argocd.argoproj.io/hook': 'Sync' } },
  spec: { template: { spec: { ...pod(BUSYBOX, writes(id)), restartPolicy: 'OnFailure' } } },
});

const database =
  'mkdir -p /tmp/cgi-bin; cd /tmp; printf "#!/bin/sh\\necho \\$QUERY_STRING >>/tmp/log; echo; echo" >cgi-bin/add; chmod +x cgi-bin/add; httpd -f -p 8080';
const OBJECTS = [
  workload('StatefulSet', 'db', pod('localhost/nginx:test', database)),
  {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'db' },
    spec: { selector: { app: 'db' }, ports: [{ port: 8080 }] },
  },
  workload(
    'Deployment',
    'app',
    pod(BUSYBOX, `${writes('app')}; httpd -f -p 8080`, {
      readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
    }),
  ),
  job('init'),
  job('up', 'pre-upgrade'),
  job('finish', 'post-upgrade'),
];

test('under Argo CD the first install ends, and an upgrade runs its hooks around the new pods', async () => {
  const project = new Project();
  project.write({
    'chart/Chart.yaml': chartYaml(),
    'chart/templates/all.yaml': OBJECTS.map((object) => `---\n${JSON.stringify(object)}\n`).join(''),
  });
  for (const tag of ['1', '2']) {
    project.program(`
      const platform = new s.Platform({ repo: 'file://${project.dir}' });
      const cluster = new s.Cluster(platform, '${name}', { flavor: 'kind', gitops: 'argocd' });
      new s.HelmChart(cluster, '${unit}', { chart: 'chart', values: { tag: '${tag}' } });`);
    project.must(['synth']);
    const commit = project.commit();
    bootstrapArgo(project, name);
    await synced(unit, commit);
  }

  const log = kubectl(['exec', 'db-0', '-n', unit, '--', 'cat', '/tmp/log']).match(/\S+/g);
  expect([...new Set(log)].join(' ')).toBe('init=1 up=1 app=1 finish=1 init=2 up=2 app=2 finish=2');
});
