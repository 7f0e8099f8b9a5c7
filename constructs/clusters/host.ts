// The objects of one host: its NMStateConfig, its BareMetalHost and the Secret of its BMC.
import { Construct, type IConstruct } from 'constructs';
import type { Fields } from '../../base/manifest';
import { shorten, slug } from '../../base/names';
import { type HostNetwork, readHostNetwork, toHostNetwork } from '../../readers/nmstate';
import { EXISTING } from '../../synth/check/settings';
import { attempt, report } from '../../tree/faults';
import { pathOf } from '../../tree/paths';
import { ensureState, stateKey } from '../../tree/state';
import { declare } from '../../tree/topics';
import { setTraits } from '../../tree/traits';
import { clusterOf } from '../core/cluster';
import { freeId } from '../core/ids';
import { projectDirOf } from '../core/platform';
import { Resource } from '../core/resource';
import { Credential } from '../secrets/credential';
import { overlap, parseAddress } from './addresses';
import { AGENT_API, AGENT_GROUP, HOST_API, INFRA_ENV_LABEL } from './apis';
import { type AgentHost, type Bmc, MAC_ADDRESS, MANAGED_HOST_PROPS } from './host-props';
import type { Networks } from './networks';

export interface Installation {
  /** The AgentCluster. */
  readonly at: Construct;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly lateBinding: boolean;
  /** Undefined if they have faults of their own. */
  readonly networks?: Networks;
}

export function addHost(site: Installation, host: AgentHost): void {
  const { at, namespace } = site;
  const who = `the host ${host.name}`;
  const id = `host:${host.name}`;
  if (at.node.tryFindChild(id)) {
    return report(at, { rule: 'duplicate-host', cause: `two hosts have the name ${host.name}`, fix: 'rename one' });
  }
  const scope = new Construct(at, id);
  if (host.removeOnDelete) setTraits(scope, { protect: false });
  const hostname = host.hostname ?? host.name;
  claim(at, who, `host name, ${hostname}`, `hostname ${at.node.path} ${hostname}`);
  if (host.bound === false && !site.lateBinding) {
    refuse(site, host, 'is unbound, but the InfraEnv binds every host that boots it', 'set lateBinding');
  }
  const macs = host.network ? addNetwork(site, scope, host, host.network) : [];
  if (host.interfaces && !host.network) refuse(site, host, 'has interfaces, but no network', 'add it, or remove them');
  if (!macs.some(([, mac]) => mac === host.macAddress.toLowerCase())) macs.push(['', host.macAddress.toLowerCase()]);
  for (const [name, mac] of macs) claim(at, name ? `${name} of ${who}` : who, `MAC address, ${mac}`);
  if (host.bmc) {
    claim(at, who, `BMC address, ${host.bmc.address}`);
    addBareMetalHost(site, scope, host, host.bmc);
    if (host.bmc.secret) declare(at, EXISTING, { kind: 'Secret', name: host.bmc.secret, namespace });
    return;
  }
  const needless = Object.entries(host).filter(([key, value]) => key in MANAGED_HOST_PROPS && value !== undefined);
  if (needless.length === 0) return;
  const names = needless.map(([key]) => key).join(', ');
  refuse(site, host, `has no bmc, so ${names} cannot reach it`, 'add bmc, or set that on its Agent once it has booted');
}

function refuse({ at }: Installation, { name }: AgentHost, cause: string, fix: string): void {
  report(at, { rule: 'invalid-host', cause: `the host ${name} ${cause}`, fix });
}

/** Returns the MAC address of each interface. */
function addNetwork(site: Installation, scope: Construct, host: AgentHost, given: string | Fields): [string, string][] {
  const read = (): HostNetwork =>
    typeof given === 'string' ? readHostNetwork(given, projectDirOf(scope)) : toHostNetwork(given);
  const network = attempt(scope, 'invalid-host', read);
  if (!network) return [];
  const known = new Map([...network.macs, ...Object.entries(host.interfaces ?? {})]);
  if (known.size === 0 && network.ports.length === 1) known.set(network.ports[0]!, host.macAddress);
  const macs = [...known].map(([name, mac]): [string, string] => [name, mac.toLowerCase()]).sort();
  const unknown = network.ports.filter((port) => !known.has(port));
  if (unknown.length > 0 || macs.length === 0) {
    refuse(
      site,
      host,
      `has no MAC address for ${unknown.join(', ') || 'any interface'}`,
      "add it to interfaces, as { eth0: '02:00:00:80:12:14' }",
    );
  }
  const malformed = macs.filter(([, mac]) => !MAC_ADDRESS.accepts(mac));
  for (const [name, mac] of malformed) {
    refuse(site, host, `has '${mac}' for ${name}`, `set it to ${MAC_ADDRESS.expected}`);
  }
  checkAddresses(site, host, network);
  // Its schema would report the same fault again.
  if (macs.length === 0 || malformed.length > 0) return macs;
  new Resource(scope, 'network', {
    apiVersion: AGENT_API,
    kind: 'NMStateConfig',
    metadata: { name: host.name, namespace: site.namespace, labels: { [INFRA_ENV_LABEL]: site.name } },
    spec: { config: network.config, interfaces: macs.map(([name, macAddress]) => ({ name, macAddress })) },
  });
  return macs;
}

function checkAddresses(site: Installation, host: AgentHost, { staticAddresses, dynamic }: HostNetwork): void {
  const { machineNetworks = [], apiVips = [], ingressVips = [], families = [] } = site.networks ?? {};
  const addresses = staticAddresses.flatMap((text) => {
    const address = parseAddress(text);
    if (!address) refuse(site, host, `has the address '${text}'`, 'write an IP address, and its prefix-length apart');
    return address ?? [];
  });
  for (const address of addresses) {
    // Hosts may well repeat an address on a link of their own.
    if (machineNetworks.length > 0 && !machineNetworks.some((network) => overlap(network, address))) continue;
    claim(
      site.at,
      `the host ${host.name}`,
      `address, ${address.text}`,
      `address ${site.at.node.path} ${address.first}`,
    );
    if ([...apiVips, ...ingressVips].some((vip) => overlap(vip, address))) {
      refuse(site, host, `has the address ${address.text}, which is a VIP`, 'give the VIP an address of its own');
    }
  }
  if (dynamic || addresses.length === 0 || host.bound === false) return;
  for (const family of families) {
    const wanted = machineNetworks.filter((network) => network.family === family);
    if (wanted.length === 0 || wanted.some((network) => addresses.some((address) => overlap(network, address))))
      continue;
    const cause = `has no address in the machine network ${wanted.map(({ text }) => text).join(', ')}`;
    refuse(site, host, cause, 'correct its network, or add its subnet to machineNetworks');
  }
}

function addBareMetalHost(site: Installation, scope: Construct, host: AgentHost, bmc: Bmc): void {
  const binding = host.bound === false ? '' : `${site.namespace}/${site.name}`;
  const settings = Object.entries({
    hostname: host.hostname ?? host.name,
    role: host.role,
    'machine-config-pool': host.machineConfigPool,
    'installer-args': host.installerArgs && JSON.stringify(host.installerArgs),
    'ignition-config-overrides': host.ignitionOverride && JSON.stringify(host.ignitionOverride),
    // Only an empty value unbinds; with none, the host stays as it is.
    'cluster-reference': site.lateBinding ? binding : undefined,
    'remove-agent-and-node-on-delete': host.removeOnDelete ? 'true' : undefined,
  }).flatMap(([key, value]) => (value === undefined ? [] : [[`bmac.${AGENT_GROUP}/${key}`, value]]));
  new Resource(scope, 'host', {
    apiVersion: HOST_API,
    kind: 'BareMetalHost',
    metadata: {
      name: host.name,
      namespace: site.namespace,
      labels: { [INFRA_ENV_LABEL]: site.name },
      annotations: Object.fromEntries(settings),
    },
    spec: {
      online: true,
      bootMACAddress: host.macAddress.toLowerCase(),
      bootMode: host.bootMode,
      automatedCleaningMode: 'disabled',
      rootDeviceHints: host.rootDeviceHints,
      bmc: {
        address: bmc.address,
        credentialsName: bmcSecret(site, scope, host, bmc),
        disableCertificateVerification: bmc.insecure || undefined,
      },
    },
  });
}

function bmcSecret(site: Installation, scope: Construct, host: AgentHost, { username, password, secret }: Bmc): string {
  if (secret && (username ?? password)) refuse(site, host, 'has both bmc.secret and a login', 'remove one of the two');
  if (secret) return secret;
  if (!username) refuse(site, host, 'has no bmc.username', 'set it, or name an existing Secret in bmc.secret');
  const name = shorten(`${host.name}-bmc`, 253);
  const id = freeId(scope, slug(`${site.name}-${host.name}-bmc-password`));
  new Resource(scope, 'login', {
    apiVersion: 'v1',
    kind: 'Secret',
    // The bare metal operator sees only Secrets with this label.
    metadata: { name, namespace: site.namespace, labels: { 'environment.metal3.io': 'baremetal' } },
    type: 'Opaque',
    stringData: { username, password: String(password ?? new Credential(scope, id, { given: true })) },
  });
  return name;
}

interface Holder {
  readonly at: IConstruct;
  readonly who: string;
}

const HOLDERS = stateKey<Map<string, Holder>>('host-claims');

/**
 * Takes a name or an address that only one host may have, among all that a hub installs.
 * `what` is how messages call it. `key` is equal for two claims on the same thing.
 */
function claim(at: IConstruct, who: string, what: string, key = what): void {
  const hub = clusterOf(at) ?? at;
  const holders = ensureState(hub, HOLDERS, () => new Map<string, Holder>());
  const rival = holders.get(key);
  if (!rival) return void holders.set(key, { at, who });
  const other = rival.at === at ? rival.who : `${rival.who} of ${pathOf(rival.at)}`;
  report(at, {
    rule: 'duplicate-host',
    cause: `${who} and ${other} have the same ${what}`,
    fix: 'change one of the two',
  });
}
