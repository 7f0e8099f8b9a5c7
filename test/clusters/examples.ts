export const RELEASE = 'quay.io/openshift-release-dev/ocp-release:4.18.1-x86_64';

/** `site` keeps the hosts of two clusters apart. */
export function host(number: number, more: any = {}, site = 0) {
  return {
    name: `node-${number}`,
    macAddress: `02:00:00:00:0${site}:a${number}`,
    role: 'master',
    bmc: { address: `redfish-virtualmedia://203.0.113.${site}${number}/redfish/v1/Systems/1`, secret: 'bmc' },
    ...more,
  };
}

export function staticNetwork(ip: string) {
  const stack = ip.includes(':') ? 'ipv6' : 'ipv4';
  const address = [{ ip, 'prefix-length': stack === 'ipv6' ? 64 : 24 }];
  return {
    interfaces: [{ name: 'eth0', type: 'ethernet', state: 'up', [stack]: { enabled: true, dhcp: false, address } }],
  };
}

const COMMON = {
  baseDomain: 'example.com',
  releaseImage: RELEASE,
  pullSecret: 'pull',
  machineNetworks: ['192.0.2.0/24'],
};

export const SINGLE: any = { ...COMMON, hosts: [host(1, { network: staticNetwork('192.0.2.11') })] };

export const THREE: any = {
  ...COMMON,
  hosts: [host(1), host(2), host(3)],
  apiVips: ['192.0.2.5'],
  ingressVips: ['192.0.2.6'],
};

export const DUAL_STACK: any = {
  ...THREE,
  machineNetworks: ['192.0.2.0/24', '2001:db8:1::/64'],
  apiVips: ['192.0.2.5', '2001:db8:1::5'],
  ingressVips: ['192.0.2.6', '2001:db8:1::6'],
};

const IGNITION = { ignition: { version: '3.1.0' } };

/** Late binding, and every other option. */
export const LATE: any = {
  ...THREE,
  lateBinding: true,
  holdInstallation: true,
  autoApprove: true,
  networkType: 'OVNKubernetes',
  sshPublicKey: 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 admin\n',
  proxy: { httpProxy: 'http://proxy.example.com:3128', noProxy: ['.example.com', '192.0.2.0/24'] },
  ignitionOverride: IGNITION,
  installConfigOverrides: { fips: true },
  agentLabels: { site: 'edge' },
  cpuArchitecture: 'x86_64',
  ntpSources: ['ntp.example.com'],
  hosts: [
    ...THREE.hosts,
    host(4, {
      role: 'worker',
      hostname: 'big.example.com',
      machineConfigPool: 'infra',
      installerArgs: ['--save-partindex', '4'],
      ignitionOverride: IGNITION,
      rootDeviceHints: { deviceName: '/dev/sda', minSizeGigabytes: 100 },
      bootMode: 'UEFISecureBoot',
      removeOnDelete: true,
    }),
    host(5, { role: 'worker', bound: false }),
  ],
};

export const POOL: any = { clusterName: 'shop', releaseImage: RELEASE, platform: { type: 'Agent' } };
export const AWS = { type: 'AWS', aws: { instanceType: 'm6i.large', subnet: { id: 'subnet-0123' } } };
