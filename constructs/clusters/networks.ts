// The networks of a cluster to be installed, and the faults that the installer would find in them much later.
import { someOf } from '../../synth/readiness/rule';
import * as is from '../../tree/props';
import { BITS, type Family, type Network, overlap, parseAddress, parseNetwork } from './addresses';

export interface PodNetwork {
  readonly cidr: string;
  /**
   * The length of the prefix that each node gets.
   * @default - 23 for IPv4, 64 for IPv6
   */
  readonly hostPrefix?: number;
}

/** For dual stack, give each list an entry of each family, in the same order. */
export interface NetworkProps {
  /**
   * The networks that the hosts are in.
   * @default - the installer finds it; dual stack needs both
   */
  readonly machineNetworks?: readonly string[];
  /** @default - 10.128.0.0/14 and fd01::/48, for the families in use */
  readonly clusterNetworks?: readonly PodNetwork[];
  /** @default - 172.30.0.0/16 and fd02::/112, for the families in use */
  readonly serviceNetworks?: readonly string[];
  /** @default - none, which does for a single node and for `userManagedNetworking` */
  readonly apiVips?: readonly string[];
  /** @default - none, which does for a single node and for `userManagedNetworking` */
  readonly ingressVips?: readonly string[];
  /**
   * Your own load balancer and DNS stand in for the VIPs.
   * @default - only on a single node
   */
  readonly userManagedNetworking?: boolean;
  /** @default - the release's default */
  readonly networkType?: 'OVNKubernetes' | 'OpenShiftSDN' | 'CiscoACI' | 'Cilium' | 'Calico' | 'None';
}

const CIDR = is.textThat("a network with no bits set after its prefix, such as '192.0.2.0/24'", (text) =>
  Boolean(parseNetwork(text)),
);
const ADDRESS = is.textThat("an IP address such as '192.0.2.5'", (text) => Boolean(parseAddress(text)));

export const NETWORK_PROPS: is.Shape<NetworkProps> = {
  machineNetworks: someOf(CIDR),
  clusterNetworks: someOf(is.objectOf<PodNetwork>({ cidr: is.required(CIDR), hostPrefix: is.integer(1, 128) })),
  serviceNetworks: someOf(CIDR),
  apiVips: someOf(ADDRESS),
  ingressVips: someOf(ADDRESS),
  userManagedNetworking: is.flag,
  networkType: is.oneOf(['OVNKubernetes', 'OpenShiftSDN', 'CiscoACI', 'Cilium', 'Calico', 'None']),
};

const DEFAULTS = {
  4: { pods: '10.128.0.0/14', hostPrefix: 23, services: '172.30.0.0/16' },
  6: { pods: 'fd01::/48', hostPrefix: 64, services: 'fd02::/112' },
} as const;

/** The installer wants 128 addresses for each node's pods, and for Services. */
const FEWEST_ADDRESS_BITS = 7;
/** It leaves room for this many nodes in any cluster but a single node. */
const FEWEST_NODES = 4;

export interface Networks {
  readonly machineNetworks: readonly Network[];
  readonly clusterNetworks: readonly (Network & { readonly hostPrefix: number })[];
  readonly serviceNetworks: readonly Network[];
  readonly apiVips: readonly Network[];
  readonly ingressVips: readonly Network[];
  /** The primary one first. */
  readonly families: readonly Family[];
  readonly userManaged: boolean;
}

/** The props must have passed their own checks. */
export function planNetworks(props: NetworkProps, nodes: number): Networks {
  const networks = (texts: readonly string[] = []): Network[] => texts.flatMap((text) => parseNetwork(text) ?? []);
  const addresses = (texts: readonly string[] = []): Network[] => texts.flatMap((text) => parseAddress(text) ?? []);
  const [machineNetworks, apiVips] = [networks(props.machineNetworks), addresses(props.apiVips)];
  const givenPods = networks(props.clusterNetworks?.map(({ cidr }) => cidr));
  const given = [machineNetworks, givenPods, networks(props.serviceNetworks), apiVips].find((list) => list.length > 0);
  const families: Family[] = given ? familiesOf(given) : [4];
  const pods: readonly PodNetwork[] =
    props.clusterNetworks ?? families.map((family) => ({ cidr: DEFAULTS[family].pods }));
  return {
    machineNetworks,
    clusterNetworks: pods.flatMap(({ cidr, hostPrefix }) =>
      networks([cidr]).map((network) => ({
        ...network,
        hostPrefix: hostPrefix ?? DEFAULTS[network.family].hostPrefix,
      })),
    ),
    serviceNetworks: networks(props.serviceNetworks ?? families.map((family) => DEFAULTS[family].services)),
    apiVips,
    ingressVips: addresses(props.ingressVips),
    families,
    userManaged: props.userManagedNetworking ?? nodes === 1,
  };
}

function familiesOf(list: readonly Network[]): Family[] {
  return [...new Set(list.map(({ family }) => family))];
}

export function checkNetworks(networks: Networks, props: NetworkProps, nodes: number, complain: is.Complain): void {
  checkFamilies(networks, complain);
  if (props.networkType === 'OpenShiftSDN' && networks.families.includes(6)) {
    complain('OpenShiftSDN has no IPv6', "set networkType to 'OVNKubernetes'");
  }
  const all = (['machineNetworks', 'clusterNetworks', 'serviceNetworks'] as const).flatMap((prop) =>
    networks[prop].map((network) => ({
      network,
      label: `${network.text} (${props[prop] ? '' : 'the default of '}${prop})`,
    })),
  );
  all.forEach((a, index) => {
    for (const b of all.slice(index + 1)) {
      if (overlap(a.network, b.network)) complain(`${a.label} and ${b.label} overlap`, 'choose another range for one');
    }
  });
  checkSizes(networks, nodes, complain);
  checkVips(networks, nodes, complain);
}

function checkFamilies(networks: Networks, complain: is.Complain): void {
  const inWords = (some: readonly Family[]): string => some.map((family) => `IPv${family}`).join(' then ');
  const wanted = inWords(networks.families);
  if (networks.families.length > 1 && networks.machineNetworks.length === 0) {
    complain('machineNetworks is missing, which dual stack needs', `list the hosts' networks, ${wanted}`);
  }
  for (const prop of ['clusterNetworks', 'serviceNetworks', 'apiVips', 'ingressVips'] as const) {
    const list = networks[prop];
    const found = inWords(familiesOf(list));
    // A dual-stack cluster may have VIPs of its primary family alone.
    const fits = found === wanted || (prop.endsWith('Vips') && wanted.startsWith(found));
    if (!fits) {
      complain(`${prop} is ${found}, but the cluster is ${wanted}`, 'give every list the same families, in one order');
    } else if (prop !== 'clusterNetworks' && list.length > familiesOf(list).length) {
      complain(`${prop} has two entries of one family`, 'keep one for each family');
    }
  }
  const { apiVips, ingressVips } = networks;
  if (apiVips.length > 0 && ingressVips.length > 0 && apiVips.length !== ingressVips.length) {
    complain('apiVips and ingressVips differ in length', 'give both an address of each family');
  }
}

function checkSizes({ clusterNetworks, serviceNetworks }: Networks, nodes: number, complain: is.Complain): void {
  for (const { text, family, prefix, hostPrefix } of clusterNetworks) {
    const longest = BITS[family] - FEWEST_ADDRESS_BITS;
    const [room, needed] = [2 ** (hostPrefix - prefix), nodes === 1 ? 1 : Math.max(nodes, FEWEST_NODES)];
    const stated = `the hostPrefix of ${text} is ${hostPrefix}`;
    if (family === 6 && hostPrefix !== 64) {
      complain(stated, 'set it to 64, the only one for IPv6');
    } else if (hostPrefix > longest || hostPrefix < prefix) {
      complain(stated, `set it to at least the network's prefix, and at most ${longest}`);
    } else if (room < needed) {
      const cause = `${text} has room for ${room} nodes at /${hostPrefix} each, and must have for ${needed}`;
      complain(cause, 'widen it, or raise hostPrefix');
    }
  }
  for (const { text, family, prefix } of serviceNetworks) {
    if (prefix > BITS[family] - FEWEST_ADDRESS_BITS)
      complain(`the service network ${text} has under 128 addresses`, 'widen it');
  }
}

function checkVips(networks: Networks, nodes: number, complain: is.Complain): void {
  const { apiVips, ingressVips, machineNetworks, userManaged } = networks;
  const vips = [...apiVips, ...ingressVips];
  if (nodes === 1 && (vips.length > 0 || !userManaged)) {
    return complain(
      'a single node has no VIPs: the API and the routes use its own address',
      'remove apiVips, ingressVips and userManagedNetworking',
    );
  }
  if (userManaged && vips.length > 0)
    return complain('userManagedNetworking takes no VIPs', 'remove the one or the other');
  if (!userManaged && (apiVips.length === 0 || ingressVips.length === 0)) {
    const fix = 'give each a free address in the machine network, or set userManagedNetworking';
    return complain(`a cluster of ${nodes} nodes needs apiVips and ingressVips`, fix);
  }
  const inner = [...networks.clusterNetworks, ...networks.serviceNetworks];
  for (const vip of vips) {
    const home = machineNetworks.find((network) => overlap(network, vip));
    const rival = inner.find((network) => overlap(network, vip));
    const fix = 'choose a free address in the machine network';
    if (!home && machineNetworks.length > 0) {
      complain(
        `the VIP ${vip.text} is outside the machine network ${machineNetworks.map(({ text }) => text).join(', ')}`,
        fix,
      );
    } else if (home && (vip.first === home.first || (vip.family === 4 && vip.first === home.last))) {
      complain(`the VIP ${vip.text} is the network or broadcast address of ${home.text}`, fix);
    } else if (!home && rival) {
      complain(
        `the VIP ${vip.text} lies in ${rival.text}, which is for pods or Services`,
        'choose another range for those',
      );
    }
  }
  const shared = apiVips.find((vip) => ingressVips.some((other) => overlap(vip, other)));
  if (shared) complain(`${shared.text} is both the API's and the ingress VIP`, 'give each its own address');
}
