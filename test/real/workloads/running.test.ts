import { Duration } from 'cdk8s';
import { CronJob, Job, StatefulApp, Unit, WebApp } from 'cdk8s-slipway';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { apply, deleteNamespaces, eventually, kubectl, live, provideVolume, unique } from '../../support/cluster';
import { run } from '../../support/project';
import { newCluster, objectsIn } from '../../support/render';

const namespace = unique('running');
const image = 'localhost/busybox:test';
const base = { image, gracePeriod: Duration.seconds(0), resources: { requests: { cpu: '1m' } } };
const serve = (port: number, folder = '/tmp') => ['httpd', '-f', '-p', String(port), '-h', folder];

function render(describeUnit: (unit: Unit) => unknown) {
  const { platform, cluster } = newCluster({ flavor: 'kind' });
  describeUnit(new Unit(cluster, namespace));
  return objectsIn(platform.render(), `dev/${namespace}`);
}

const ready = (kind: string, name: string) => eventually(() => live(kind, name, namespace).status.readyReplicas === 1);
const succeeded = (name: string) => eventually(() => live('job', name, namespace).status.succeeded === 1);
const exec = (target: string, ...command: string[]) => kubectl(['exec', '-n', namespace, target, '--', ...command]);

beforeAll(() => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } }]);
});
afterAll(() => deleteNamespaces(namespace));

describe.concurrent('where restricted is enforced', () => {
  test('an image that runs as root, writes to /tmp and listens on port 80 gets ready', async () => {
    const command = ['sh', '-c', 'id -u > /tmp/index.html; exec httpd -f -p 80 -h /tmp'];
    apply(render((unit) => new WebApp(unit, 'plain', { image, port: 80, command })));
    await ready('deployment', 'plain');
    await eventually(() =>
      expect(exec('deploy/plain', 'wget', '-qO-', `http://plain.${namespace}.svc`)).toBe('1000\n'),
    );
  });

  test('text in env, arguments and files arrives as written, and parts are joined', async () => {
    const odd = ['$(FIRST)', '$$(FIRST)', '$$', 'a$', '$$$', '$(', '${FIRST} $FIRST', 'é "q"\n#'];
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'made', namespace },
      stringData: { pw: '$(FIRST)' },
    };
    const objects = render(
      (unit) =>
        new Job(unit, 'text', {
          ...base,
          command: ['/bin/show'],
          args: odd,
          env: {
            FIRST: 'expanded',
            URL: ['db://$', { secret: 'made', key: 'pw', madeBy: unit }, '@', { env: 'LAST' }],
            ...Object.fromEntries(odd.map((text, index) => [`V${index}`, text])),
            LAST: 'host',
          },
          files: {
            '/bin/show': `#!/bin/sh\nprintf '%s|' "$@" ${odd.map((_, index) => `"$V${index}"`).join(' ')} "$URL"`,
          },
          sidecars: { server: { command: serve(8080), ports: { http: 8080 } } },
        }),
    );
    apply([secret, ...objects]);
    await succeeded('text');
    const logs = kubectl(['logs', '-n', namespace, 'job/text', '-c', 'text']);
    expect(logs.split('|')).toEqual([...odd, ...odd, 'db://$$(FIRST)@host', '']);
  });

  test('a stateful app keeps its data when its pod is replaced, and a cron job reaches it by name', async () => {
    provideVolume();
    apply(
      render((unit) => {
        new StatefulApp(unit, 'store', {
          ...base,
          port: 8080,
          command: serve(8080, '/data'),
          volumes: { data: { path: '/data', size: '1Mi' } },
          initContainers: { count: { command: ['sh', '-c', 'echo start >> /data/index.html'] } },
        });
        const command = ['wget', '-qO-', `http://store-0.store-headless.${namespace}.svc.cluster.local:8080`];
        new CronJob(unit, 'read', { ...base, schedule: '@yearly', command });
      }),
    );
    await ready('statefulset', 'store');
    kubectl(['delete', 'pod', 'store-0', '-n', namespace, '--wait=false']);
    await eventually(() => expect(exec('store-0', 'cat', '/data/index.html')).toBe('start\nstart\n'));
    await ready('statefulset', 'store');
    kubectl(['create', 'job', 'read-now', '--from=cronjob/read', '-n', namespace]);
    await succeeded('read-now');
    expect(kubectl(['logs', '-n', namespace, '-l', 'job-name=read-now'])).toContain('start\nstart\n');
  });

  test('rules grant what they name, and no more', async () => {
    const rules = [{ resources: ['configmaps'], verbs: ['list'] }];
    apply(render((unit) => new WebApp(unit, 'granted', { ...base, replicas: 0, rules })));
    const may = (resource: string) =>
      run('kubectl', [
        'auth',
        'can-i',
        'list',
        resource,
        '-n',
        namespace,
        `--as=system:serviceaccount:${namespace}:granted`,
      ]).stdout;
    await eventually(() => may('configmaps') === 'yes\n');
    expect(may('secrets')).toBe('no\n');
  });

  test.each([
    ['server', ['--server-side']],
    ['client', []],
  ])('a live Deployment gains and loses a claim under %s-side apply', (name, flags) => {
    const release = (volumes?: any) => {
      const objects = render((unit) => new WebApp(unit, name, { ...base, replicas: 0, volumes }));
      kubectl(['apply', ...flags, '-f', '-'], JSON.stringify(objects.find(({ kind }) => kind === 'Deployment')));
      return live('deployment', name, namespace).spec.strategy;
    };
    expect(release().type).toBe('RollingUpdate');
    expect(release({ data: { path: '/data', size: '1Mi' } })).toEqual({ type: 'Recreate' });
    expect(release().type).toBe('RollingUpdate');
  });
});
