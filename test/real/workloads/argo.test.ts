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

/** Two images that both have BusyBox. */
const [OLD, NEW] = ['localhost/busybox:test', 'localhost/registry:test'];

/** One WebApp under Argo CD. Its name is also that of its cluster and its namespace. */
function scenario() {
  const name = unique('release');
  const project = new Project();
  afterAll(() => {
    forgetArgo(name);
    deleteNamespaces(name);
  });
  const release = async (props: object) => {
    project.program(`
      const platform = new s.Platform({ repo: 'file://${project.dir}' });
      const cluster = new s.Cluster(platform, '${name}', { flavor: 'kind', gitops: 'argocd' });
      new s.WebApp(cluster, '${name}', {
        command: ['httpd', '-f', '-p', '8080', '-h', '/www'],
        gracePeriod: cdk8s.Duration.seconds(1),
        resources: { requests: { cpu: '1m' } },
        ...${JSON.stringify(props)},
      });`);
    project.must(['synth']);
    const commit = project.commit();
    bootstrapArgo(project, name);
    await synced(name, commit);
  };
  const list = (kind: string) =>
    JSON.parse(kubectl(['get', kind, '-n', name, '-l', `app.kubernetes.io/name=${name}`, '-o', 'json'])).items;
  const exec = (...command: string[]) => kubectl(['exec', '-n', name, `deploy/${name}`, '--', ...command]);
  return { name, release, list, exec };
}

describe.concurrent('under Argo CD', () => {
  const migrated = scenario();
  test('a migration ends before the new pods start, and runs again when the image changes', async () => {
    const { name, release, list } = migrated;
    const props = {
      files: { '/www/index.html': 'shop' },
      before: { migrate: { command: ['sh', '-c', 'sleep 4; cat /www/index.html'] } },
      after: {
        smoke: { image: OLD, command: ['wget', '-qO-', `http://${name}.${name}.svc.cluster.local:8080`], retries: 5 },
      },
    };
    const uids = new Set();
    for (const image of [OLD, NEW]) {
      await release({ ...props, image });
      const [migrate, smoke] = ['migrate', 'smoke'].map((job) => live('job', `${name}-${job}`, name));
      const pod = list('pods').find(({ spec }: any) => spec.containers[0].image === image);
      const readyAt = pod.status.conditions.find(({ type }: any) => type === 'Ready').lastTransitionTime;
      expect(migrate.spec.template.spec.containers[0].image).toBe(image);
      expect(Date.parse(migrate.status.completionTime)).toBeLessThanOrEqual(Date.parse(pod.metadata.creationTimestamp));
      expect(Date.parse(readyAt)).toBeLessThanOrEqual(Date.parse(smoke.metadata.creationTimestamp));
      expect(smoke.status.succeeded).toBe(1);
      uids.add(migrate.metadata.uid).add(smoke.metadata.uid);
    }
    expect(uids.size).toBe(4);
  });

  const configured = scenario();
  test('a changed file rolls the pods once, and a change beside the pods does not', async () => {
    const { release, list, exec } = configured;
    await release({ image: OLD, files: { '/www/index.html': 'one' } });
    await release({ image: OLD, files: { '/www/index.html': 'two' } });
    await eventually(() => list('pods').length === 1);
    expect(exec('cat', '/www/index.html')).toBe('two');
    const [{ metadata }] = list('pods');
    await release({ image: OLD, files: { '/www/index.html': 'two' }, service: { annotations: { team: 'shop' } } });
    expect(list('replicasets')).toHaveLength(2);
    expect(list('pods').map((pod: any) => pod.metadata.uid)).toEqual([metadata.uid]);
  });

  const stored = scenario();
  test('a live app gains a ReadWriteOnce claim, and then updates though two of its pods cannot run at once', async () => {
    const { name, release, list, exec } = stored;
    provideVolume();
    // One node lets two pods mount the claim. This rule stands in for the second node that would not.
    const apart = {
      topologyKey: 'kubernetes.io/hostname',
      labelSelector: { matchLabels: { 'app.kubernetes.io/name': name } },
    };
    const props = {
      volumes: { data: { path: '/www', size: '1Mi' } },
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
    };
    await release({ image: OLD, volumes: { data: { path: '/www' } } });
    await release({ image: OLD, ...props });
    exec('sh', '-c', 'echo kept > /www/index.html');
    await release({ image: NEW, ...props });
    expect(list('pods').map(({ spec }: any) => spec.containers[0].image)).toEqual([NEW]);
    expect(exec('cat', '/www/index.html')).toBe('kept\n');
  });
});
