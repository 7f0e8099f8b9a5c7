// The steps that run after the patches must agree with them.
import { JsonPatch } from 'cdk8s';
import { Manifests, type Patch, Registry, StatefulApp, Unit, WebApp } from 'cdk8s-slipway';
import { describe, expect, test } from 'vitest';
import { forNginx, ingress } from '../routes/imported';
import { DIALECTS, everything, site } from '../routes/support';
import { object } from '../support/objects';
import { scratchDir, writeFiles } from '../support/project';
import { only } from '../support/render';
import { problemsOf, render } from '../workloads/support';

const shop = (scope: any, props: object = {}, id = 'shop') =>
  new WebApp(scope, id, { image: 'shop:1', port: 8080, ...props });
const errorsOf = (declare: (cluster: any) => unknown, clusterProps?: object) =>
  problemsOf(declare, clusterProps).filter(({ severity }) => severity === 'error');

test("a job's release follows the main container, whatever a patch adds or renames", () => {
  const props = { containerName: 'main', before: { migrate: { image: 'tools:1' } } };
  const releaseIn = (objects: any[]) => only(objects, 'Job').spec.template.metadata.annotations['slipway/release'];
  const patched = render((cluster) => {
    const containers = [
      { name: 'log', image: 'log:1' },
      { name: 'main', image: 'shop:2' },
    ];
    const patch = { metadata: { name: 'other' }, spec: { template: { spec: { containers } } } };
    shop(cluster, props).patch({ kind: 'Deployment' }, patch);
  });
  expect(only(patched, 'Deployment').spec.template.spec.containers[0].name).toBe('log');
  expect(releaseIn(patched)).toBe(releaseIn(render((cluster) => shop(cluster, { ...props, image: 'shop:2' }))));
});

describe('a NetworkPolicy', () => {
  const guarded = (cluster: any) => shop(cluster, { expose: true, networkPolicy: true });
  const rulesAfter = (patch: Patch) => {
    const objects = render((cluster) => guarded(cluster).patch({ kind: 'NetworkPolicy' }, patch));
    return only(objects, 'NetworkPolicy').spec.ingress;
  };
  const own = { from: [{ podSelector: { matchLabels: { 'app.kubernetes.io/name': 'shop' } } }] };
  const open = { ports: [{ port: 8080, protocol: 'TCP' }] };
  const office = { from: [{ ipBlock: { cidr: '192.0.2.0/24' } }] };

  test.each([
    ['sets none', { spec: { ingress: [] } }, []],
    ['sets its own', { spec: { ingress: [office] } }, [office]],
    ['adds one', JsonPatch.add('/spec/ingress/-', office), [own, open, office]],
    ['narrows a derived one', JsonPatch.add('/spec/ingress/1/from', office.from), [own, { ...open, ...office }]],
    ['leaves them alone', { metadata: { labels: { a: 'b' } } }, [own, open]],
  ])('has the rules of a patch that %s', (_, patch, rules) => {
    expect(rulesAfter(patch)).toEqual(rules);
  });

  test('must still select its pods', () => {
    const relabel = ({ spec }: any) => (spec.selector.matchLabels = spec.template.metadata.labels = { app: 'x' });
    const rulesWith = (patch: Patch, ofPolicy: Patch = {}) =>
      errorsOf((cluster) =>
        shop(cluster, { service: false, networkPolicy: true })
          .patch({ kind: 'Deployment' }, patch)
          .patch({ kind: 'NetworkPolicy' }, ofPolicy),
      ).map(({ rule }) => rule);
    const move = { metadata: { namespace: 'other' } };
    expect(rulesWith(relabel)).toEqual(['unguarded-pods']);
    expect(rulesWith(move)).toEqual(['unguarded-pods']);
    expect(rulesWith(relabel, JsonPatch.replace('/spec/podSelector/matchLabels', { app: 'x' }))).toEqual([]);
    expect(rulesWith(move, move)).toEqual([]);
  });

  test('admits the clients of a renamed Service', () => {
    const objects = render((cluster) => {
      shop(cluster, { networkPolicy: true }, 'db').patch({ kind: 'Service' }, { metadata: { name: 'pg' } });
      shop(cluster, { env: { DB: 'pg.db.svc' } });
    });
    expect(only(objects, 'NetworkPolicy').spec.ingress[1].from).toMatchObject(own.from);
  });

  test("opens no port for another Service in its workload's scope", () => {
    const objects = render((cluster) => {
      const spec = { type: 'LoadBalancer', ports: [{ port: 9000 }] };
      object(shop(cluster, { networkPolicy: true }), 'v1', 'Service', 'other', { spec });
      shop(cluster, {}, 'blog').patch({ kind: 'Service' }, { metadata: { labels: { a: 'b' } } });
    });
    expect(only(objects, 'NetworkPolicy').spec.ingress).toEqual([own]);
  });

  test("need not select other pods in its workload's scope", () => {
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'seed', image: 'seed:1' }] } };
    const declare = (cluster: any) => {
      object(guarded(cluster), 'batch/v1', 'Job', 'seed', { spec: { template } });
      cluster.patch({ kind: 'Service' }, { metadata: { labels: { a: 'b' } } });
    };
    expect(errorsOf(declare)).toEqual([]);
  });

  test('names the rule for its own pods among what must follow new labels', () => {
    const relabel = ({ spec }: any) => (spec.selector.matchLabels = spec.template.metadata.labels = { app: 'x' });
    const [{ fix }] = errorsOf((cluster) =>
      shop(cluster, { service: false, networkPolicy: true }).patch({ kind: 'Deployment' }, relabel),
    );
    expect(fix).toContain('spec.ingress[0].from[0]');
    expect(rulesAfter({})[0]).toEqual(own);
  });

  test('takes its name from a patch that also narrows a derived rule', () => {
    const patch = [JsonPatch.replace('/metadata/name', 'office'), JsonPatch.add('/spec/ingress/1/from', office.from)];
    const objects = render((cluster) => guarded(cluster).patch({ kind: 'NetworkPolicy' }, patch));
    expect(only(objects, 'NetworkPolicy').metadata.name).toBe('office');
  });

  test('reports a patch that fails on the finished rules', () => {
    const patch = JsonPatch.add('/spec/ingress/2/from', []);
    const [{ cause }] = errorsOf((cluster) => guarded(cluster).patch({ kind: 'NetworkPolicy' }, patch));
    expect(cause).toContain('on dev/shop fails on NetworkPolicy/shop');
  });
});

describe('an object that a patch takes away', () => {
  const DELETE = { $patch: 'delete' };
  const danglingIn = (problems: any[]) => problems.filter(({ rule }) => rule === 'dangling-reference');
  const NAMED = /^(Middleware(TCP)?|ServersTransport|Policy|ConfigMap|\w+Config|ManagedCertificate|ClusterIssuer)$/;

  // An ALB names no object.
  test.each(DIALECTS.filter((dialect) => dialect !== 'alb'))(
    'is missed by the routes that name it, on %s',
    (dialect) => {
      const named = everything(dialect)
        .objects()
        .filter(({ kind }) => NAMED.test(kind));
      const { cluster, platform } = everything(dialect);
      for (const kind of new Set(named.map((each) => each.kind))) cluster.patch({ kind }, DELETE);
      const missed = danglingIn(platform.check()).map(({ cause }) => /names (\S+),/.exec(cause)![1]);
      const labels = named.map(({ kind, metadata }) =>
        [kind, metadata.namespace, metadata.name].filter(Boolean).join('/'),
      );
      expect([...new Set(missed)].sort()).toEqual(labels.sort());
    },
  );

  test("is missed by a chart's Ingress that it was made for", () => {
    const { unit, platform } = site('traefik');
    ingress(unit, 'chart', forNginx({ 'whitelist-source-range': '192.0.2.0/24' }));
    unit.patch({ kind: 'Middleware' }, DELETE);
    expect(danglingIn(platform.check())).toMatchObject([{ severity: 'error', path: 'dev/shop/Ingress-chart' }]);
  });

  test('may lose its reference too, or come from outside', () => {
    const errorsWith = (ofIngress: Patch, existing: object[] = []) => {
      const { route, platform } = site('traefik', { existing });
      route({ allowFrom: ['192.0.2.0/24'], tls: false })
        .patch({ kind: 'Middleware' }, { metadata: { name: 'other' } })
        .patch({ kind: 'Ingress' }, ofIngress);
      return danglingIn(platform.check()).map(({ cause }) => cause);
    };
    expect(errorsWith({})).toEqual([
      'Ingress/shop/web still names Middleware/shop/web-allow, which ' +
        'the patch for {"kind":"Middleware"} on dev/shop/web deletes, renames or moves',
    ]);
    const annotations = { 'traefik.ingress.kubernetes.io/router.middlewares': 'shop-other@kubernetescrd' };
    expect(errorsWith({ metadata: { annotations } })).toEqual([]);
    expect(errorsWith({}, [{ kind: 'Middleware', name: 'web-allow' }])).toEqual([]);
  });

  const rules = [{ resources: ['pods'], verbs: ['get'] }];
  const db = (cluster: any) => new StatefulApp(cluster, 'db', { image: 'db:1', port: 5432 });
  test.each<[string, (cluster: any) => unknown]>([
    ['Role/shop/shop', (cluster) => shop(cluster, { rules }).patch({ kind: 'Role' }, DELETE)],
    ['ServiceAccount/shop/shop', (cluster) => shop(cluster, { rules }).patch({}, { metadata: { namespace: 'x' } })],
    ['Service/db/db-headless', (cluster) => db(cluster).patch({ name: 'db-headless' }, DELETE)],
    [
      'Service/db/db',
      (cluster) =>
        shop(cluster, { env: { DB: db(cluster).patch({ kind: 'Service', name: 'db' }, DELETE).serviceUrl } }),
    ],
    [
      'Secret/shop/img-pull-secret',
      (cluster) => {
        const image = new Registry(cluster, 'img', { expose: true }).image('shop:1');
        shop(cluster, { image }).patch({ kind: 'Secret' }, DELETE);
      },
    ],
  ])('is missed: %s', (label, declare) => {
    expect(danglingIn(errorsOf(declare)).map(({ cause }) => cause)).toEqual([
      expect.stringContaining(`names ${label},`),
    ]);
  });

  test('is to be listed as existing in its own namespace alone', () => {
    const [{ fix }] = danglingIn(errorsOf((cluster) => shop(cluster, { rules }).patch({ kind: 'Role' }, DELETE)));
    expect(fix).toContain("{ kind: 'Role', name: 'shop', namespace: 'shop' }");
  });

  test('may be silenced', () => {
    const silence = { 'dangling-reference': 'an operator makes the Role' };
    expect(errorsOf((cluster) => shop(cluster, { rules, silence }).patch({ kind: 'Role' }, DELETE))).toEqual([]);
  });

  test('only warns where an imported pod has its host name, and not at all as a Namespace', () => {
    const folder = scratchDir();
    const items = [
      { kind: 'Namespace', metadata: { name: 'm' } },
      { kind: 'Service', metadata: { name: 'dex' }, spec: { ports: [{ port: 80 }] } },
      {
        kind: 'Pod',
        metadata: { name: 'ui' },
        spec: { containers: [{ name: 'ui', image: 'ui:1', args: ['--dex=http://dex.m.svc'] }] },
      },
      { apiVersion: 'example.com/v1', kind: 'Watch', metadata: { name: 'w' }, spec: { kind: 'Namespace', name: 'm' } },
    ];
    writeFiles(folder, {
      'm.yaml': items.map((item) => JSON.stringify({ apiVersion: 'v1', ...item })).join('\n---\n'),
    });
    const problems = problemsOf((cluster) =>
      new Manifests(cluster, 'm', { path: folder })
        .patch({ kind: 'Service' }, DELETE)
        .patch({ kind: 'Namespace' }, DELETE),
    );
    expect(danglingIn(problems)).toMatchObject([
      { severity: 'warning', cause: expect.stringContaining('Pod/m/ui still names Service/m/dex') },
    ]);
  });

  test('is not taken for another of its name', () => {
    const declare = (cluster: any) => shop(cluster, { rules, env: { APP: 'shop' } }).patch({ kind: 'Service' }, DELETE);
    expect(errorsOf(declare)).toEqual([]);
  });
});

test.each(['generated', 'declared'])(
  'a patch selects by, and removes, the namespaceLabels of a %s Namespace',
  (how) => {
    const objects = render((cluster) => {
      if (how === 'declared') object(new Unit(cluster, 'base'), 'v1', 'Namespace', 'shop');
      shop(cluster, { namespaceLabels: { tier: 'prod', old: 'yes' } });
      shop(cluster, {}, 'blog');
      cluster.patch({ labels: { tier: 'prod' } }, { metadata: { labels: { audit: 'yes', old: null } } });
    });
    expect(only(objects, 'Namespace', 'shop').metadata.labels).toEqual({ tier: 'prod', audit: 'yes' });
    expect(only(objects, 'Namespace', 'blog').metadata.labels).toBeUndefined();
  },
);

test('a Namespace in place of one that a patch deletes gets the namespaceLabels', () => {
  const objects = render((cluster) => {
    const unit = new Unit(cluster, 'shop', { namespaceLabels: { tier: 'prod' } });
    object(unit, 'v1', 'Namespace', 'shop');
    shop(unit);
    unit.patch({ kind: 'Namespace' }, { $patch: 'delete' });
    object(new Unit(cluster, 'base'), 'v1', 'Namespace', 'shop');
  });
  expect(only(objects, 'Namespace').metadata.labels).toEqual({ tier: 'prod' });
});

test('a patch that moves every object gives a generated Namespace no namespace', () => {
  const objects = render((cluster) => shop(cluster.patch({}, { metadata: { namespace: 'all' } })));
  expect(only(objects, 'Namespace', 'all').metadata.namespace).toBeUndefined();
});

describe('a claim that only one node can use', () => {
  const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const rulesOf = (declare: (cluster: any) => unknown) => errorsOf(declare).map(({ rule }) => rule);
  const volume = (more: object = {}) => ({ volumes: { data: { path: '/data', size: '1Gi', ...more } } });

  test.each([
    [{ replicas: 2 }, ['shared-exclusive-claim']],
    [{ autoscale: { max: 2 } }, ['shared-exclusive-claim']],
    [{}, ['rolling-exclusive-claim']],
    [{ updateStrategy: 'Recreate' }, []],
    [{ silence: { 'rolling-exclusive-claim': 'one node' } }, []],
  ])('is judged when a patch adds it to %j', (props, rules) => {
    const declare = (cluster: any) => {
      const unit = new Unit(cluster, 'a');
      object(unit, 'v1', 'PersistentVolumeClaim', 'data', { spec });
      const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
      shop(unit, props).patchPods({ spec: { volumes } });
    };
    expect(rulesOf(declare)).toEqual(rules);
  });

  test('is judged when a patch makes it so', () => {
    const props = { replicas: 2, ...volume({ accessMode: 'ReadWriteMany' }) };
    const declare = (cluster: any) => shop(cluster, props).patch({ kind: 'PersistentVolumeClaim' }, { spec });
    expect(rulesOf(declare)).toEqual(['shared-exclusive-claim']);
  });

  test.each([
    ['an empty folder', { persistentVolumeClaim: null, emptyDir: {} }, []],
    ['a shared claim', { persistentVolumeClaim: { claimName: 'many' } }, []],
    ['another such claim', { persistentVolumeClaim: { claimName: 'once' } }, ['shared-exclusive-claim']],
  ])('gives way to %s that a patch puts in its place', (_, source, rules) => {
    const declare = (cluster: any) => {
      const unit = new Unit(cluster, 'a');
      object(unit, 'v1', 'PersistentVolumeClaim', 'once', { spec });
      object(unit, 'v1', 'PersistentVolumeClaim', 'many', { spec: { ...spec, accessModes: ['ReadWriteMany'] } });
      shop(unit, volume())
        .patchPods({ spec: { volumes: [{ name: 'data', ...source }] } })
        .patch({ kind: 'Deployment' }, { spec: { replicas: 3 } });
    };
    expect(rulesOf(declare)).toEqual(rules);
  });

  test('may be given as a construct, and shared by a patch', () => {
    const declare = (cluster: any) => {
      const unit = new Unit(cluster, 'a');
      const claim = object(unit, 'v1', 'PersistentVolumeClaim', 'data', { spec });
      shop(unit, { volumes: { data: { path: '/data', claim } } });
      cluster.patch({ kind: 'PersistentVolumeClaim' }, { spec: { accessModes: ['ReadWriteMany'] } });
      cluster.patch({ kind: 'Deployment' }, { spec: { replicas: 3 } });
    };
    expect(rulesOf(declare)).toEqual([]);
  });

  test('may serve the replicas of a patch where the rule is silenced', () => {
    const props = { ...volume(), silence: { 'shared-exclusive-claim': 'one node' } };
    const declare = (cluster: any) => shop(cluster, props).patch({ kind: 'Deployment' }, { spec: { replicas: 2 } });
    expect(rulesOf(declare)).toEqual([]);
  });

  test("is judged by the autoscaler's patched maximum", () => {
    const rulesWith = (max: number, maxReplicas: number) =>
      rulesOf((cluster) =>
        shop(cluster, { autoscale: { max }, ...volume() }).patch(
          { kind: 'HorizontalPodAutoscaler' },
          { spec: { maxReplicas } },
        ),
      );
    expect([rulesWith(1, 3), rulesWith(3, 1)]).toEqual([['shared-exclusive-claim'], []]);
  });
});

test('Argo CD applies the replicas that a patch sets in place of an autoscaler', () => {
  const declare = (cluster: any) =>
    shop(cluster, { autoscale: { max: 3 } })
      .patch({ kind: 'HorizontalPodAutoscaler' }, { $patch: 'delete' })
      .patch({ kind: 'Deployment' }, { spec: { replicas: 5 } });
  expect(only(render(declare, { gitops: 'argocd' }), 'Application', 'shop').spec.ignoreDifferences).toBeUndefined();
});
