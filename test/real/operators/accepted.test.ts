import { readdirSync } from 'node:fs';
import { AgentCluster, NodePool, OperatorCatalog, OperatorSubscription } from 'cdk8s-slipway';
import { afterAll, expect, test } from 'vitest';
import { AWS, DUAL_STACK, host, LATE, POOL, SINGLE, THREE } from '../../clusters/examples';
import { apply, deleteNamespaces, objections, sharedPath, unique } from '../../support/cluster';
import { objectsIn } from '../../support/render';
import { newSecretCluster, renderSynced } from '../../support/secrets';

const namespace = unique('accepted');
const labels = { 'pod-security.kubernetes.io/warn': 'restricted' };
apply([{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } }]);
afterAll(() => deleteNamespaces(namespace));

/** The kinds that `build` gives, once the API server has taken them all without a warning. */
async function accepted(build: (cluster: any) => void, given = {}) {
  const { platform, cluster } = newSecretCluster();
  build(cluster);
  const objects = objectsIn(await renderSynced(platform, given)).filter(({ kind }) => kind !== 'Namespace');
  expect(objections(objects)).toBe('');
  return objects.map(({ kind }) => kind);
}

const nmstate = (name: string) => sharedPath(`samples/nmstate/${name}`);
const bond = {
  network: nmstate('bond_linuxbridge_vlan_up.yml'),
  interfaces: { eth1: host(2).macAddress, eth2: '02:00:00:00:00:ff' },
};
const login = { bmc: { address: 'ipmi://203.0.113.1', username: 'admin', insecure: true } };

test.each([
  [
    'single-node',
    { ...SINGLE, machineNetworks: ['192.168.126.0/24'], hosts: [host(1, { network: nmstate('nmstateconfig.yaml') })] },
  ],
  ['three-node', THREE],
  [
    'dual-stack',
    { ...DUAL_STACK, hosts: [host(1, { network: nmstate('dns_edit_eth1.yml') }), host(2, bond), host(3)] },
  ],
  ['late-binding', LATE],
])('a %s cluster', async (_, props) => {
  const hosts = props.hosts.with(0, { ...props.hosts[0], ...login });
  const kinds = await accepted(
    (cluster) => new AgentCluster(cluster, 'edge', { ...props, hosts, namespace, pullSecret: undefined }),
    {
      'dev/edge-pull-secret': '{"auths":{}}',
      'dev/edge-node-1-bmc-password': 'password',
    },
  );
  expect(kinds).toEqual(
    expect.arrayContaining([
      'ClusterDeployment',
      'AgentClusterInstall',
      'ClusterImageSet',
      'InfraEnv',
      'BareMetalHost',
      'Secret',
    ]),
  );
});

test('node pools', async () => {
  const pools = [
    { replicas: 0 },
    { arch: 'arm64', autoScaling: { min: 1, max: 3 }, autoRepair: true, nodeLabels: { tier: 'web' } },
    { platform: AWS, autoScaling: { min: 0, max: 3 } },
    { platform: { type: 'None' }, replicas: 2, upgradeType: 'Replace' },
  ];
  const kinds = await accepted((cluster) =>
    pools.map((props, index) => new NodePool(cluster, `pool-${index}`, { ...POOL, ...props, namespace })),
  );
  expect(kinds).toEqual(pools.map(() => 'NodePool'));
});

const samples = readdirSync(sharedPath('samples/olm')).flatMap((format) =>
  readdirSync(sharedPath(`samples/olm/${format}`)).map((name) => `${format}/${name}`),
);

test.each(samples)('the catalog of %s, and a Subscription to it', async (sample) => {
  const kinds = await accepted((cluster) => {
    const catalog = new OperatorCatalog(cluster, 'catalog', { path: sharedPath(`samples/olm/${sample}`), namespace });
    new OperatorSubscription(cluster, 'operator', {
      catalog,
      package: sample.endsWith('upgrade-graph') ? 'foo' : undefined,
    });
  });
  expect(kinds).toEqual(
    expect.arrayContaining(['ConfigMap', 'Deployment', 'Service', 'CatalogSource', 'OperatorGroup', 'Subscription']),
  );
});
