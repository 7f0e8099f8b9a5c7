import { ApiObject } from 'cdk8s';
import { Manifests, Registry, Unit, WebApp } from 'cdk8s-slipway';
import { expect, test } from 'vitest';
import { diffFiles, diffObjects } from '../diff/support';
import { policyIn } from '../real/checks/policies';
import { Project, scratchDir, writeFiles } from '../support/project';
import { newCluster } from '../support/render';
import { deployment, object, problemsOf } from './support';

const found = (problems: any[]) => problems.map(({ severity, rule }) => `${severity} ${rule}`);
const labelled = (labels: any) => object('v1', 'Namespace', 'app', { metadata: { labels } });
const ENFORCE = 'pod-security.kubernetes.io/enforce';
const onHost = deployment({}, { hostPID: true });

test("a Namespace's label wins over the Cluster's podSecurity, and kube-system is exempt from that", () => {
  expect(problemsOf([onHost], { podSecurity: 'baseline' })).toMatchObject([
    {
      rule: 'pod-security',
      cause: expect.stringMatching(/^the Pod of Deployment\/app\/web .*podSecurity sets: it has hostPID$/),
    },
  ]);
  expect(problemsOf([onHost, labelled({ [ENFORCE]: 'privileged' })], { podSecurity: 'baseline' })).toEqual([]);
  expect(found(problemsOf([onHost, labelled({ 'pod-security.kubernetes.io/warn': 'baseline' })]))).toEqual([
    'warning pod-security',
  ]);
  expect(
    problemsOf([{ ...onHost, metadata: { name: 'web', namespace: 'kube-system' } }], { podSecurity: 'baseline' }),
  ).toEqual([]);
});

test('OpenShift fills in what restricted asks for, but mends nothing that is set', () => {
  const props = { podSecurity: 'restricted', flavor: 'openshift' };
  expect(problemsOf([deployment()], props)).toEqual([]);
  expect(found(problemsOf([deployment({ securityContext: { allowPrivilegeEscalation: true } })], props))).toEqual([
    'error pod-security',
  ]);
});

test('our own workloads pass the restricted level', () => {
  const { platform, cluster } = newCluster({ podSecurity: 'restricted' });
  new WebApp(cluster, 'shop', { image: 'shop:1', port: 8080, before: { migrate: { args: ['migrate'] } } });
  new Registry(cluster, 'registry', { expose: true, garbageCollection: true });
  expect(platform.check().filter(({ rule }) => rule === 'pod-security')).toEqual([]);
});

test('where a mutating webhook of the platform may mend the pod, it is a warning', () => {
  const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
  const hook = {
    name: 'a.example.com',
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
    clientConfig: { url: 'https://a.example.com' },
    rules,
  };
  const webhooks = object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'a', { webhooks: [hook] });
  expect(found(problemsOf([deployment(), webhooks], { podSecurity: 'restricted' }))).toEqual(['warning pod-security']);
});

test("a quota counts replicas, or an autoscaler's minimum", () => {
  const quota = object('v1', 'ResourceQuota', 'team', { spec: { hard: { 'requests.memory': '1Gi' } } });
  const web = (spec = {}) => deployment({ resources: { requests: { memory: '400Mi' } } }, {}, spec);
  const scaleTargetRef = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' };
  const scaler = (minReplicas: number) =>
    object('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', {
      spec: { minReplicas, maxReplicas: 9, scaleTargetRef },
    });
  expect(problemsOf([quota, web({ replicas: 3 })])).toMatchObject([
    { cause: 'ResourceQuota/app/team allows 1Gi of requests.memory, and the objects of its namespace take 1200Mi' },
  ]);
  expect([2, 3].map((least) => found(problemsOf([quota, web(), scaler(least)])))).toEqual([
    ['warning quota-full'],
    ['error quota'],
  ]);
});

const quotaOf = (hard: object) => object('v1', 'ResourceQuota', 'team', { spec: { hard } });
const rolling = (rollingUpdate: object) => deployment({}, {}, { replicas: 2, strategy: { rollingUpdate } });
const recreated = deployment({}, {}, { replicas: 2, strategy: { type: 'Recreate' } });
const once = object('batch/v1', 'Job', 'a', {
  spec: { template: deployment({}, { restartPolicy: 'Never' }).spec.template },
});

test.each([
  ['an update that starts a pod first', [rolling({})], 3],
  ['an update that stops a pod first', [rolling({ maxUnavailable: '50%' })], 2],
  ['an update that may start no more pods', [rolling({ maxSurge: 0 })], 2],
  ['a Job', [recreated, once], 3],
])('a quota needs room for %s', (_, objects, pods) => {
  const under = (count: number) => found(problemsOf([quotaOf({ pods: String(count) }), ...objects]));
  expect([under(pods), under(2)]).toEqual([[], pods > 2 ? ['warning quota-full'] : []]);
});

const jobWith = (spec: object) => ({ ...once, spec: { ...once.spec, ...spec } });
const cronJobWith = (spec: object) =>
  object('batch/v1', 'CronJob', 'a', { spec: { schedule: '@daily', jobTemplate: { spec: once.spec }, ...spec } });
const stopped = deployment({}, {}, { replicas: 0 });
const fromZero = object('keda.sh/v1alpha1', 'ScaledObject', 'web', { spec: { scaleTargetRef: { name: 'web' } } });

test.each([
  ['no replicas', [stopped], 'warning'],
  ['a suspended Job', [jobWith({ suspend: true })], 'warning'],
  ['a Job with no parallelism', [jobWith({ parallelism: 0 })], 'warning'],
  ['a suspended CronJob', [cronJobWith({ suspend: true })], 'warning'],
  ['a CronJob of suspended Jobs', [cronJobWith({ jobTemplate: jobWith({ suspend: true }) })], 'warning'],
  ['a CronJob that runs', [cronJobWith({ suspend: false })], 'error'],
  ['a scaler that starts from zero', [stopped, fromZero], 'error'],
])('a pod that would be refused is no error until it is made: %s', (_, objects, severity) => {
  const problems = problemsOf([quotaOf({ pods: '0' }), ...objects], { podSecurity: 'restricted' });
  expect(found(problems).filter((line) => /quota|pod-security/.test(line))).toEqual([
    `${severity} pod-security`,
    `${severity} quota`,
  ]);
});

test('a Deployment with no replicas still makes its ReplicaSet', () => {
  expect(found(problemsOf([quotaOf({ 'count/replicasets.apps': '0' }), stopped]))).toEqual(['error quota']);
});

test('a quota on affinity across namespaces holds only the pods that have one', () => {
  const spec = { hard: { pods: '0' }, scopes: ['CrossNamespacePodAffinity'] };
  const under = (term: object) => {
    const podAffinityTerm = { topologyKey: 'zone', ...term };
    const podAffinity = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm }] };
    return found(
      problemsOf([object('v1', 'ResourceQuota', 'team', { spec }), deployment({}, { affinity: { podAffinity } })]),
    );
  };
  expect([{}, { namespaces: ['other'] }, { namespaceSelector: {} }].map(under)).toEqual([
    [],
    ['error quota'],
    ['error quota'],
  ]);
});

test('a misspelt label of Pod Security is an error, and any other under its prefix is none', () => {
  const labelled = (name: string) =>
    object('v1', 'Namespace', 'app', {
      metadata: { labels: { [`pod-security.kubernetes.io/${name}`]: 'restricted' } },
    });
  expect(['enfroce', 'owner'].map((name) => found(problemsOf([labelled(name)])))).toEqual([
    ['error ignored-label'],
    [],
  ]);
});

test("a quota counts what every namespace gets, and a runtime's overhead", () => {
  const runtime = object('node.k8s.io/v1', 'RuntimeClass', 'vm', {
    handler: 'vm',
    overhead: { podFixed: { cpu: '1' } },
  });
  const inVm = { ...recreated.spec.template.spec, runtimeClassName: 'vm', resources: { requests: { cpu: '1' } } };
  const cases: [string, any[]][] = [
    ['configmaps', [object('v1', 'ConfigMap', 'a')]],
    ['count/serviceaccounts', ['a', 'default'].map((name) => object('v1', 'ServiceAccount', name))],
    ['cpu', [runtime, object('v1', 'Pod', 'a', { spec: inVm })]],
  ];
  for (const [name, objects] of cases)
    expect(
      ['1', '2'].map((hard) => found(problemsOf([quotaOf({ [name]: hard }), ...objects]))),
      name,
    ).toEqual([['error quota'], []]);
});

test.each([
  ['objet.spec.a == 1', "'objet' is not declared; did you mean object?"],
  ['variables.teem == 1', "'variables.teem' is not declared; did you mean variables.team?"],
  ['params.data.a == 1', "'params' is not declared"],
  ["object.metadata.name.startswith('a')", "'startswith' is not declared; did you mean startsWith?"],
  ["object.data.all(k, v, k != r'a b' && bytes(v) != b'x y') // see below", undefined],
  [
    'object.?data.\n  size.orValue(0x1F) in [1e3, 2u] || type(variables.team) == int || sets.contains([null], [])',
    undefined,
  ],
  ["authorizer.group('').resource('pods').check('get').allowed()", undefined],
])('the names in the policy expression %j are checked', (expression, fault) => {
  const spec = { variables: [{ name: 'team', expression: '1' }] };
  const problems = problemsOf(policyIn('app', 34, [{ apiGroups: [''], resources: ['pods'] }, expression, spec]));
  expect(problems.map(({ cause }) => cause.split('.expression: ')[1])).toEqual(fault ? [fault] : []);
});

test('lowerAscii and upperAscii leave other letters alone', () => {
  const expression = "'Éa'.upperAscii().lowerAscii() == 'Éa' && 'ßa'.upperAscii() == 'ßA'";
  const policy = policyIn('app', 34, [{ apiGroups: ['apps'], resources: ['deployments'] }, expression]);
  expect(problemsOf([...policy, deployment()])).toEqual([]);
});

test("a policy's parameters must be defined, or declared to exist", () => {
  const spec = { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' } };
  const binding = { paramRef: { name: 'limits', parameterNotFoundAction: 'Deny' } };
  const objects = [
    deployment(),
    ...policyIn('app', 34, [{ apiGroups: ['apps'], resources: ['deployments'] }, 'true', spec, binding]),
  ];
  expect(found(problemsOf(objects))).toEqual(['error admission-policy']);
  expect(found(problemsOf(objects, { existing: [{ kind: 'ConfigMap', name: 'limits' }] }))).toEqual([
    'note unevaluated-rule',
  ]);
});

test('parameters are found if only a CRD of crds says that they have no namespace', () => {
  const folder = scratchDir();
  const spec = { group: 'example.com', names: { kind: 'Limits' }, scope: 'Cluster', versions: [{ name: 'v1' }] };
  const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'limits.example.com', { spec });
  writeFiles(folder, { 'crd.json': JSON.stringify(crd) });
  const policy = policyIn('other', 34, [
    { apiGroups: [''], resources: ['configmaps'] },
    'false',
    { paramKind: { apiVersion: 'example.com/v1', kind: 'Limits' } },
    { paramRef: { name: 'a', parameterNotFoundAction: 'Allow' } },
  ]);
  const objects = [
    object('example.com/v1', 'Limits', 'a'),
    object('v1', 'ConfigMap', 'a', { metadata: { namespace: 'other' } }),
  ];
  const problems = problemsOf([...policy, ...objects], { apis: ['example.com/v1'], crds: [folder] });
  expect(found(problems)).toContain('error admission-policy');
});

test("no policy's message shows a Secret's value", () => {
  const validations = [{ expression: 'false', messageExpression: 'object.data.token' }];
  const policy = policyIn('app', 34, [{ apiGroups: [''], resources: ['secrets'] }, '', { validations }]);
  const problems = problemsOf([...policy, object('v1', 'Secret', 'a', { data: { token: 'aHVudGVy' } })]);
  expect([found(problems), JSON.stringify(problems).includes('aHVudGVy')]).toEqual([['error admission-policy'], false]);
});

const named = (length: number, one: any) => ({ ...one, metadata: { name: 'a'.repeat(length) } });
const statefulSet = { ...deployment({}, {}, { serviceName: 'web' }), kind: 'StatefulSet' };
const job = {
  completionMode: 'Indexed',
  completions: 11,
  template: deployment({}, { restartPolicy: 'Never' }).spec.template,
};
const prometheus = object('monitoring.coreos.com/v1', 'Prometheus', 'a', { spec: {} });
const variable = (bytes: number) => deployment({ env: [{ name: 'A', value: 'x'.repeat(bytes - 2) }] });
const fromConfigMap = (bytes: number) => [
  deployment({ envFrom: [{ configMapRef: { name: 'a' } }] }),
  object('v1', 'ConfigMap', 'a', { data: { A: 'x'.repeat(bytes - 2) } }),
];
const asUser = (runAsUser: number) =>
  deployment({ securityContext: { runAsUser } }, { securityContext: { runAsNonRoot: true } });
const large = (bytes: number) =>
  object('monitoring.coreos.com/v1', 'Prometheus', 'a', { spec: { text: 'x'.repeat(bytes) } });

test.each<[string, (size: number) => any, number, number]>([
  ['name-too-long', (length) => named(length, statefulSet), 52, 53],
  ['name-too-long', (length) => named(length, prometheus), 41, 42],
  [
    'name-too-long',
    (length) =>
      named(length, object('batch/v1', 'CronJob', 'a', { spec: { schedule: '@daily', jobTemplate: { spec: job } } })),
    51,
    52,
  ],
  [
    'name-too-long',
    (length) => deployment({}, { setHostnameAsFQDN: true, hostname: 'a'.repeat(length), subdomain: 'web' }),
    38,
    39,
  ],
  ['root-forbidden', asUser, 1, 0],
  ['too-large', variable, 131071, 131072],
  ['too-large', fromConfigMap, 131071, 131072],
  ['too-large', large, 1_500_000, 1_600_000],
])('%s starts where the cluster would fail later (%#)', (rule, make, good, bad) => {
  const errors = (size: number) => found(problemsOf([make(size)].flat())).filter((line) => line.startsWith('error'));
  expect([errors(good), errors(bad)]).toEqual([[], [`error ${rule}`]]);
});

test.each(['9000', 'true', 'null', '1.5', '2024-01-01', 'config.kubernetes.io/local-config'])(
  'the annotation %s is refused',
  (key) => {
    expect(found(problemsOf([object('v1', 'ConfigMap', 'a', { metadata: { annotations: { [key]: 'a' } } })]))).toEqual([
      'error changed-by-kustomize',
    ]);
  },
);

test('under Argo CD, a workload too large for the annotation of client-side apply is applied server-side', () => {
  const { platform, cluster } = newCluster({ gitops: 'argocd' });
  const env = Object.fromEntries(['A', 'B', 'C'].map((name) => [name, 'x'.repeat(100_000)]));
  new WebApp(cluster, 'shop', { image: 'shop:1', port: 8080, env });
  expect(platform.render().get('dev/shop/deployment-shop.yaml')).toContain('ServerSideApply=true');
});

test('whole numbers keep all 64 bits, from a manifest or as a bigint, and in diff', () => {
  const render = (digits: string) => {
    const { platform, cluster } = newCluster({ apis: ['monitoring.coreos.com/v1'] });
    const path = scratchDir();
    const head = 'apiVersion: monitoring.coreos.com/v1\nkind: ServiceMonitor\nmetadata: { name: a }\n';
    writeFiles(path, {
      'a.yaml': `${head}spec: { selector: { matchLabels: { ${digits}: a } }, endpoints: [], sampleLimit: ${digits} }`,
    });
    new Manifests(cluster, 'read', { path }).patch({ kind: 'ServiceMonitor' }, { spec: { jobLabel: 'a' } });
    new ApiObject(new Unit(cluster, 'typed'), 'web', deployment({}, { terminationGracePeriodSeconds: BigInt(digits) }));
    return platform.render();
  };
  const [before, after] = [render('9007199254740993'), render('9223372036854775807')];
  expect(
    [...after.values()]
      .join('')
      .match(/.*9223372036854775807.*/g)!
      .map((line) => line.trim()),
  ).toEqual([
    'sampleLimit: 9223372036854775807',
    '"9223372036854775807": a',
    'terminationGracePeriodSeconds: 9223372036854775807',
  ]);
  expect(diffFiles(before, render('9007199254740992')).changes).toHaveLength(2);
  expect(() => render('9223372036854775808')).toThrow(/64 bits/);
});

test('diff blocks the change of an immutable field, by a CRD of crds or by ours', () => {
  const immutable = {
    type: 'string',
    'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'it is immutable' }],
  };
  const tags = {
    type: 'array',
    items: { type: 'string' },
    'x-kubernetes-list-type': 'set',
    'x-kubernetes-validations': [{ rule: 'self == oldSelf' }],
  };
  const schema = {
    openAPIV3Schema: {
      type: 'object',
      properties: { spec: { type: 'object', properties: { zone: immutable, tags } } },
    },
  };
  const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'disks.example.com', {
    spec: { group: 'example.com', names: { kind: 'Disk', plural: 'disks' }, versions: [{ name: 'v1', schema }] },
  });
  const project = new Project();
  const describe = (spec: any) =>
    project.program(`const platform = new s.Platform();
      const cluster = new s.Cluster(platform, 'dev', { apis: ['example.com/v1'], crds: ['crd.json'] });
      new cdk8s.ApiObject(new s.Unit(cluster, 'app'), 'a', ${JSON.stringify(object('example.com/v1', 'Disk', 'a', { spec }))});`);
  project.write({ 'crd.json': JSON.stringify(crd) });
  describe({ zone: 'a', tags: ['x', 'y'] }).must(['synth']);
  project.commit();
  const { status, stdout } = describe({ zone: 'b', tags: ['y', 'x'] }).slipway(['diff', '--json']);
  expect([status, JSON.parse(stdout).hazards]).toMatchObject([
    1,
    [{ rule: 'change-refused', cause: expect.stringMatching(/spec\.zone .*it is immutable$/) }],
  ]);

  const pool = (clusterName: string) =>
    object('hypershift.openshift.io/v1beta1', 'NodePool', 'a', { spec: { clusterName } });
  expect(diffObjects([pool('a')], [pool('b')]).hazards).toMatchObject([{ rule: 'change-refused' }]);
});

test('a program whose objects meet no rule does not load the CEL library', () => {
  const project = new Project(`const platform = new s.Platform({ repo: 'https://git.example.com/ops.git' });
    const cluster = new s.Cluster(platform, 'dev', { flavor: 'openshift', domain: 'example.com', gitops: 'flux', ingress: process.env.INGRESS });
    new s.WebApp(cluster, 'shop', { image: 'shop:1', port: 8080, expose: true });
    process.on('exit', () => console.error('loaded:', Object.keys(require.cache).some((path) => path.includes('cel-js'))));`);
  const loads = (INGRESS: string) => /loaded: (\w+)/.exec(project.slipway(['synth'], { env: { INGRESS } }).stderr)?.[1];
  expect([loads('openshift'), loads('gateway')]).toEqual(['false', 'true']);
});
