// Every policy and limit here holds in this test's own namespaces alone.
import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLUSTER_SCOPED } from '#lib/base/kinds';
import { groupKindOf } from '#lib/base/manifest';
import { podTemplateOf } from '#lib/base/pods';
import { toYaml } from '#lib/base/yaml/write';
import { compare } from '#lib/cli/diff/compare';
import { storedFormOf } from '#lib/synth/check/admission/stored';
import { Surroundings } from '#lib/synth/check/admission/surroundings';
import { UNKNOWN } from '#lib/synth/check/cel/outcome';
import { Definitions, readDefinitions } from '#lib/synth/check/schema/definitions';
import { FAILING, SUBJECT, TRUE } from '../../checks/expressions';
import { makeMistakes, validObjects } from '../../checks/mistakes';
import { seeded } from '../../checks/seeded';
import { CUSTOM_APIS, deployment, object, problemsOf, refusalsOf } from '../../checks/support';
import { deleteNamespaces, eventually, kubectl, sharedPath, unique } from '../../support/cluster';
import { claimFor, limitsFor, podForResources, podForSecurity, podOf, workloadOf } from './pods';
import { PARAMS, POLICIES, policyIn, UPDATE_POLICIES, WITH_PARAMS } from './policies';
import { expectAgreement, SCALE, SEED } from './score';
import { connect } from './server';

const stem = unique('admit');
const ROUTE_CRD = sharedPath('crds/gateway-api/httproutes.gateway.networking.k8s.io.yaml');
/** Those of the other custom samples, whose patterns and bounds our own schemas leave out. */
const OTHER_CRDS = ['prometheus-operator/servicemonitors.monitoring.coreos.com', 'traefik/ingressroutes.traefik.io']
  .concat(['cert-manager/certificates.cert-manager.io', 'flux/kustomizations.kustomize.toolkit.fluxcd.io'])
  .concat(['openshift/routes.route.openshift.io'])
  .map((name) => sharedPath(`crds/${name}.yaml`));
const [namespaces, policies]: string[][] = [[], []];
let server: Awaited<ReturnType<typeof connect>>;
let props: any;

beforeAll(async () => {
  server = await connect();
  const apis = [...CUSTOM_APIS, 'admissionregistration.k8s.io/v1beta1'];
  props = { kubeVersion: `1.${server.release}`, apis, crds: [ROUTE_CRD, ...OTHER_CRDS] };
});

afterAll(() => {
  server?.close();
  const kinds = 'validatingadmissionpolicybindings,validatingadmissionpolicies';
  if (policies!.length > 0) kubectl(['delete', kinds, ...policies!, '--wait=false', '--ignore-not-found']);
  deleteNamespaces(...namespaces!);
});

const inside = (namespace: string, one: any) => ({ ...one, metadata: { ...one.metadata, namespace } });
const times = <T>(count: number, make: () => T) => Array.from({ length: Math.ceil(count * SCALE) }, make);

/** A Namespace, with the accounts that the test's pods name. */
async function newNamespace(labels = {}) {
  const name = `${stem}-${namespaces!.length}`;
  namespaces!.push(name);
  const made = object('v1', 'Namespace', name, { metadata: { labels } });
  await server.store(made);
  await server.store(inside(name, object('v1', 'ServiceAccount', 'default')));
  return { name, made };
}

/** Stores policies, and waits until they and their parameters are in force. The server takes changes up in their order. */
async function enforce(objects: any[]) {
  const { name } = await newNamespace();
  const paramRef = { name: 'params', parameterNotFoundAction: 'Deny' };
  const last = policyIn(name, server.release, [
    { apiGroups: [''], resources: ['configmaps'] },
    'false',
    WITH_PARAMS,
    { paramRef },
  ]);
  policies!.push(name, ...new Set<string>(objects.map(({ metadata }) => metadata.name)));
  await server.store(...objects);
  await server.store(inside(name, PARAMS), ...last);
  await eventually(async () => /failed expression/.test((await server.refusal(inside(name, SUBJECT))) ?? ''));
}

/** Each pair is what we are given, and what the server must take for that to run. */
async function judge(surroundings: any[], pairs: [any, any[]][]) {
  const verdicts = await Promise.all(pairs.map(([, sent]) => Promise.all(sent.map((one) => server.refusal(one)))));
  const ours = refusalsOf([...pairs.map(([given]) => given), ...surroundings], props);
  expect(
    ours
      .slice(pairs.length)
      .flat()
      .filter((line) => !line.includes('objects of its namespace take')),
  ).toEqual([]);
  return pairs.map(([given], index) => ({ object: given, theirs: verdicts[index]!.find(Boolean), ours: ours[index]! }));
}

test('we agree with the server on Pod Security', async () => {
  const random = seeded(SEED);
  const levels = [['privileged'], ['baseline'], ['restricted'], ['baseline', 'v1.26'], ['restricted', 'v1.21']];
  const places = [];
  for (const [level, version = 'latest'] of levels) {
    places.push(
      await newNamespace({
        'pod-security.kubernetes.io/enforce': level,
        'pod-security.kubernetes.io/enforce-version': version,
      }),
    );
  }
  const pods = places.flatMap(({ name }, index) =>
    times(index ? 200 : 50, () => podForSecurity(name, random, server.release)),
  );
  const pairs = pods.map((pod): [any, any[]] => [workloadOf(pod, random), [pod]]);
  expectAgreement(
    'pod-security',
    await judge(
      places.map(({ made }) => made),
      pairs,
    ),
  );
});

test('we agree with the server on LimitRanges and ResourceQuotas', async () => {
  const random = seeded(SEED);
  const [surroundings, pairs]: any[][] = [[], []];
  for (let count = 0; count < 12; count++) {
    const { name } = await newNamespace();
    const limits = limitsFor(name, random);
    await server.store(...limits);
    surroundings!.push(...limits);
    pairs!.push(...times(35, () => podForResources(name, random)).map((pod) => [workloadOf(pod, random), [pod]]));
    pairs!.push(...times(5, () => claimFor(name, random)).map((claim) => [claim, [claim]]));
  }
  const quotas = surroundings!.filter(({ kind }) => kind === 'ResourceQuota');
  await eventually(async () =>
    (await Promise.all(quotas.map((one) => server.send(one, 'apply')))).every(({ status }: any) => status.used),
  );
  expectAgreement('limits', await judge(surroundings!, pairs!));
});

test('a quota is full after as many pods as we count', async () => {
  const { name } = await newNamespace();
  const quota = inside(name, object('v1', 'ResourceQuota', 'quota', { spec: { hard: { 'requests.cpu': '1' } } }));
  await server.store(quota);
  await eventually(async () => Boolean(((await server.send(quota, 'apply')) as any).status.used));
  const resources = { limits: { cpu: '150m' } };
  const spec = {
    initContainers: [{ name: 'sidecar', image: 'a:1', restartPolicy: 'Always', resources }],
    schedulingGates: [{ name: 'never' }],
  };
  const workload = (replicas: number) => inside(name, deployment({ resources }, spec, { replicas }));
  const pod = (index: number) => ({
    ...podOf(name, workload(1).spec.template.spec),
    metadata: { namespace: name, name: `p${index}` },
  });
  let fitting = 0;
  while (fitting < 10 && !(await server.refusal(pod(fitting), 'store'))) fitting++;
  const errors = (replicas: number) => problemsOf([quota, workload(replicas)]).map(({ rule }) => rule);
  expect([fitting, errors(fitting), errors(fitting + 1)]).toEqual([3, ['quota-full'], ['quota']]);
});

const isNamespaced = (one: any) => !CLUSTER_SCOPED.has(groupKindOf(one));

/** The valid objects that this release takes, with no account or class that the namespace would need. */
async function samplesIn(namespace: string) {
  const samples = validObjects()
    .filter(isNamespaced)
    .map((one) => inside(namespace, one));
  for (const spec of samples.flatMap((one) => (podTemplateOf(one)?.spec as any) ?? [])) {
    for (const field of ['serviceAccountName', 'priorityClassName', 'runtimeClassName']) delete spec[field];
  }
  const verdicts = await Promise.all(samples.map((one) => server.refusal(one)));
  return samples.filter((_, index) => !verdicts[index]);
}

/** What the controllers would send for a workload. */
function sentFor(one: any): any[] {
  const template: any = podTemplateOf(one);
  if (!template?.spec || one.kind === 'Pod') return [one];
  const { namespace } = one.metadata;
  const named = (apiVersion: string, kind: string, { metadata, spec }: any, labels = {}) =>
    object(apiVersion, kind, 'made', { metadata: { namespace, labels: { ...metadata?.labels, ...labels } }, spec });
  const claims = one.spec.volumeClaimTemplates ?? [];
  const others = (template.spec.volumes ?? []).filter(
    ({ name }: any) => !claims.some(({ metadata }: any) => metadata.name === name),
  );
  const volumes = [
    ...[...new Set(claims.map(({ metadata }: any) => metadata.name))].map((name) => ({
      name,
      persistentVolumeClaim: { claimName: 'a' },
    })),
    ...others,
  ];
  const ephemeral = others.flatMap((volume: any) => volume.ephemeral?.volumeClaimTemplate ?? []);
  return [
    one,
    named('v1', 'Pod', { ...template, spec: { ...template.spec, volumes } }),
    ...claims.map((claim: any) => named('v1', 'PersistentVolumeClaim', claim, one.spec.selector.matchLabels)),
    ...ephemeral.map((claim: any) => named('v1', 'PersistentVolumeClaim', claim)),
    ...(one.kind === 'CronJob' ? [named('batch/v1', 'Job', one.spec.jobTemplate)] : []),
  ];
}

test('we agree with the server on admission policies', async () => {
  const samples = (await samplesIn((await newNamespace()).name)).filter(({ kind }) => !/Quota|LimitRange/.test(kind));
  const changed = makeMistakes(samples, 900 * SCALE, SEED).map((one) => one.object);
  // Only changes that leave the object valid, so that the policy decides.
  const refusals = refusalsOf(changed, props);
  const valid = [...samples, ...changed.filter((_, index) => refusals[index]!.length === 0)];
  const definitions = new Definitions([]);
  const { pick } = seeded(SEED);
  const [surroundings, stored, pairs]: any[][] = [[], [], []];
  for (const row of POLICIES) {
    const { name, made } = await newNamespace({ domain: 'example.com' });
    const params = inside(name, PARAMS);
    await server.store(params);
    stored!.push(...policyIn(name, server.release, row));
    surroundings!.push(made, params);
    const isCovered = (one: any) =>
      ['*', definitions.resourceOf(one)].some((resource) => row[0].resources.includes(resource));
    const covered = valid.filter((one) => sentFor(one).some(isCovered));
    pairs!.push(...times(25, () => inside(name, pick(covered))).map((one) => [one, sentFor(one)]));
  }
  await enforce(stored!);
  expectAgreement('policies', await judge([...surroundings!, ...stored!], pairs!));
});

test('a policy sees an object as the server stores it', async () => {
  const samples = await samplesIn((await newNamespace()).name);
  const around = new Surroundings(
    () => [],
    new Definitions(readDefinitions('/', ROUTE_CRD)),
    server.release,
    () => false,
  );
  const differences = (ours: any, theirs: any, path: string): string[] => {
    if (ours === UNKNOWN || /\.(creationTimestamp|status)$/.test(path) || theirs?.startsWith?.('kube-api-access-'))
      return [];
    if (!(ours instanceof Map) && !Array.isArray(ours))
      return String(ours ?? null) === String(theirs ?? null) ? [] : [`${path}: ${ours}, not ${JSON.stringify(theirs)}`];
    const fields = ours instanceof Map ? ours : new Map(Object.entries(ours));
    const keys = new Set([...fields.keys(), ...Object.keys(theirs ?? {})]);
    return [...keys].flatMap((key) => differences(fields.get(key), theirs?.[key], `${path}.${key}`));
  };
  const found = samples.map(async (one) =>
    differences(storedFormOf(one, around), await server.send(one, 'create'), one.kind),
  );
  expect((await Promise.all(found)).flat()).toEqual([]);
});

test("the server's CEL gives what ours does", async () => {
  const { name } = await newNamespace();
  const holding = Object.entries(TRUE).flatMap(([since, list]) => (Number(since) <= server.release ? list : []));
  const all = [...holding, ...FAILING];
  const validations = all.map((expression, index) => ({
    expression: `object.data.at != '${index}' ? true : (${expression}\n)`,
  }));
  await enforce(
    policyIn(name, server.release, [
      { apiGroups: [''], resources: ['configmaps'] },
      '',
      { validations, matchConditions: [{ name: 'ours', expression: "request.name == 'a'" }] },
    ]),
  );
  const verdicts = await Promise.all(
    all.map((_, index) => server.refusal({ ...inside(name, SUBJECT), data: { at: `${index}` } })),
  );
  expect(verdicts.slice(0, holding.length).filter(Boolean)).toEqual([]);
  expect(verdicts.slice(holding.length)).toEqual(FAILING.map(() => expect.stringContaining('resulted in error')));
});

test('diff agrees with the server on policies for updates', async () => {
  const { pick } = seeded(SEED);
  const places = [];
  for (const [rule, expression, make] of UPDATE_POLICIES) {
    const { name, made } = await newNamespace();
    const policy = policyIn(name, server.release, [{ ...rule, operations: ['UPDATE'] }, expression]);
    const named = (index: number) => {
      const one = make(pick);
      return { ...one, metadata: { ...one.metadata, name: `a${index}`, namespace: name } };
    };
    const stored = [0, 1, 2, 3].map(named);
    await server.store(...stored);
    const updates = times(40, () => pick([0, 1, 2, 3])).map((index) => [stored[index], named(index)]);
    places.push({ made, policy, updates: updates.filter(([before, after]) => !isDeepStrictEqual(before, after)) });
  }
  await enforce(places.flatMap(({ policy }) => policy));
  const contexts = new Map([['dev', { release: server.release, crds: [] }]]);
  const judged = places.flatMap(({ made, policy, updates }) =>
    updates.map(async ([before, after]) => {
      const filesOf = (last: any) =>
        new Map([made, ...policy, last].map((one) => [`dev/app/${one.kind.toLowerCase()}-a.yaml`, toYaml(one)]));
      const { hazards } = compare({ files: filesOf(before) }, filesOf(after), { name: 'HEAD', contexts });
      const ours = hazards.flatMap(({ rule, cause }) => (rule === 'change-refused' ? cause : []));
      return { object: [before, after], theirs: await server.refusal(after), ours };
    }),
  );
  expectAgreement('policy-updates', await Promise.all(judged));
});
