import { writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLUSTER_SCOPED } from '#lib/base/kinds';
import { groupKindOf } from '#lib/base/manifest';
import { parseYaml, readText } from '#lib/base/yaml/read';
import { makeMistakes, type Mistake, validObjects } from '../../checks/mistakes';
import { CUSTOM_APIS, deployment, object, refusalsOf } from '../../checks/support';
import { apply, deleteNamespaces, eventually, live, sharedPath, unique } from '../../support/cluster';
import { connect } from './server';

const COUNT = Number(process.env.FUZZ_COUNT ?? 1500);
const SEED = Number(process.env.FUZZ_SEED ?? 1);
const SAMPLES = [
  'manifests/ingress-nginx-cloud.yaml',
  'manifests/metallb-native.yaml',
  'nmstate/nmstateconfig.yaml',
  'olm/bundle/opentelemetry-operator-0.27.0/manifests/opentelemetry-operator-webhook-service_v1_service.yaml',
];
const CRDS = ['gateway-api/httproutes.gateway.networking.k8s.io.yaml', 'cert-manager/certificates.cert-manager.io.yaml']
  .concat(['prometheus-operator/servicemonitors.monitoring.coreos.com.yaml', 'openshift', 'flux', 'traefik'])
  .concat(['assisted-service/nmstateconfigs.agent-install.openshift.io.yaml'])
  .map((path) => sharedPath(`crds/${path}`));
const apis = [...CUSTOM_APIS, 'agent-install.openshift.io/v1beta1'];

const namespace = unique('fuzz');
let server: Awaited<ReturnType<typeof connect>>;
let valid: any[];
let mistakes: (Mistake & { refusal?: string })[];

/** No quota, limit or policy among the objects is stored on the server, so none may judge the others. */
function judge(objects: any[], clusterProps: object) {
  const refusals = refusalsOf(objects, { apis, kubeVersion: `1.${server.release}`, ...clusterProps });
  return refusals.map((lines) =>
    lines.filter((line) => !/^\[(quota|limit-range|pod-security|admission-policy)\]/.test(line)),
  );
}

/** Older servers take any templates in a StatefulSet, and then refuse what they give. */
async function verdictOn(one: any, how: 'apply' | 'create' = 'apply') {
  const refusal = await server.refusal(one, how);
  if (refusal || one.kind !== 'StatefulSet' || server.release >= 34) return refusal;
  const { template, volumeClaimTemplates, serviceName: subdomain } = one.spec;
  const claimed = [...new Set((volumeClaimTemplates ?? []).map((claim: any) => claim?.metadata?.name))];
  const others = (template.spec?.volumes ?? []).filter((volume: any) => !claimed.includes(volume?.name));
  const volumes = [...claimed.map((name) => ({ name, emptyDir: {} })), ...others];
  const pods = { metadata: { namespace }, template: { ...template, spec: { ...template.spec, volumes, subdomain } } };
  const claims = (volumeClaimTemplates ?? []).map((claim: any) =>
    object('v1', 'PersistentVolumeClaim', 'made', { metadata: { namespace }, spec: claim?.spec }),
  );
  const made = [object('v1', 'PodTemplate', 'made', pods), ...claims];
  return (await Promise.all(made.map((each) => server.refusal(each, 'create')))).find(Boolean);
}

beforeAll(async () => {
  apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }]);
  await eventually(() => Boolean(live('serviceaccount', 'default', namespace)));
  server = await connect();
  const samples = SAMPLES.flatMap((path) => parseYaml(readText(sharedPath(`samples/${path}`)), path));
  valid = [...validObjects(), ...samples.map(({ value }) => value)];
  for (const object of valid) if (!CLUSTER_SCOPED.has(groupKindOf(object))) object.metadata.namespace = namespace;
  // Some have fields that an older server lacks.
  if (server.release < 34) valid = judge(valid, {}).flatMap((lines, index) => (lines[0] ? [] : valid[index]));
  mistakes = await Promise.all(
    makeMistakes(valid, COUNT, SEED).map(async (one) => ({ ...one, refusal: await verdictOn(one.object) })),
  );
});

afterAll(() => {
  server?.close();
  deleteNamespaces(namespace);
});

function score(title: string, clusterProps: any) {
  const ours = judge(
    mistakes.map(({ object }) => object),
    clusterProps,
  );
  const judged = mistakes.map((mistake, index) => ({ ...mistake, ours: ours[index]! }));
  const refused = judged.filter(({ refusal }) => refusal);
  const missed = refused.filter(({ ours }) => ours.length === 0).map(({ what, refusal }) => `${what} => ${refusal}`);
  const wrong = judged
    .filter(({ refusal, ours }) => !refusal && ours[0])
    .map(({ what, ours }) => `${what} => ${ours[0]}`);
  const share = 1 - missed.length / refused.length;
  console.log(
    `${title}: of ${judged.length} changes to ${valid.length} objects, the server refused ${refused.length}; ` +
      `we refused ${refused.length - missed.length} of those (${(share * 100).toFixed(1)}%), and ${wrong.length} others`,
  );
  if (process.env.FUZZ_LOG) writeFileSync(`${process.env.FUZZ_LOG}.${title}.json`, JSON.stringify({ wrong, missed }));
  return { refused: refused.length, share, wrong };
}

test('the objects that the mistakes start from are valid, to the server and to us', async () => {
  expect((await Promise.all(valid.map((object) => server.refusal(object)))).filter(Boolean)).toEqual([]);
  expect(judge(valid, { crds: CRDS }).flat()).toEqual([]);
});

test.each([
  ['upstream', { crds: CRDS }],
  ['shipped', {}],
])('with the %s CRDs, we refuse 99 in 100 of what the server refuses, and nothing else', (title, props) => {
  const { refused, share, wrong } = score(title, props);
  expect(wrong).toEqual([]);
  expect(refused).toBeGreaterThanOrEqual(500);
  expect(share).toBeGreaterThanOrEqual(0.99);
});

test('under Argo CD, which applies client-side, we refuse nothing that a plain create takes', async () => {
  const objects = mistakes.filter(({ what }) => /null$|repeated$/.test(what)).map(({ object }) => object);
  const ours = judge(objects, { crds: CRDS, gitops: 'argocd' });
  const verdicts = await Promise.all(objects.map((object) => verdictOn(object, 'create')));
  expect(ours.filter((_, index) => !verdicts[index]).flat()).toEqual([]);
  expect(verdicts.filter((verdict) => !verdict).length).toBeGreaterThan(20);
});

test.each([
  ['flux', 'apply', 7],
  ['argocd', 'create', 8],
] as const)('under %s, we and the server agree where whole numbers end', async (gitops, how, refused) => {
  const objects = [2 ** 31 - 1, 2 ** 31, 2 ** 63 - 1024, 2 ** 63].flatMap((edge) => [
    deployment({}, { terminationGracePeriodSeconds: edge }),
    deployment({ securityContext: { runAsUser: edge } }),
    deployment({}, {}, { strategy: { rollingUpdate: { maxSurge: edge } } }),
    object('monitoring.coreos.com/v1', 'ServiceMonitor', 'edge', {
      spec: { selector: {}, endpoints: [], sampleLimit: edge },
    }),
  ]);
  for (const { metadata } of objects) metadata.namespace = namespace;
  const verdicts = await Promise.all(objects.map(async (one) => Boolean(await server.refusal(one, how))));
  expect(judge(objects, { crds: CRDS, gitops }).map((found) => found.length > 0)).toEqual(verdicts);
  expect(verdicts.filter(Boolean)).toHaveLength(refused);
});
