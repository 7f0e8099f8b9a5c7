import { hasReference } from '../../synth/secrets/references';
import * as is from '../../tree/props';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { type Credential, CREDENTIAL, unshown } from '../secrets/credential';
import { HOST, IGNITION } from './host-props';
import { NETWORK_PROPS, type NetworkProps } from './networks';
import { CONTROL_PLANE_SIZES, type TopologyProps } from './topology';

export interface InstallProxy {
  readonly httpProxy?: string;
  readonly httpsProxy?: string;
  /** Domains, addresses and networks that are reached directly. */
  readonly noProxy?: readonly string[];
}

export interface AgentClusterProps extends CommonProps, NetworkProps, TopologyProps {
  /** The cluster's names are `api.<id>.<baseDomain>` and `*.apps.<id>.<baseDomain>`. */
  readonly baseDomain: string;
  /** @default - give `imageSet` instead */
  readonly releaseImage?: string;
  /**
   * The name of an existing ClusterImageSet.
   * @default - one is made for `releaseImage`
   */
  readonly imageSet?: string;
  /**
   * A Credential that holds the Docker config, a reference such as `dockerConfig()` gives, or an existing Secret's name.
   * @default - the Credential `<id>-pull-secret`, which you give with `slipway secrets set`
   */
  readonly pullSecret?: Credential | string;
  /**
   * Opens the discovery image and the installed nodes.
   * @default - no SSH access
   */
  readonly sshPublicKey?: string;
  /**
   * For discovery and for the installed cluster.
   * @default - none
   */
  readonly proxy?: InstallProxy;
  /**
   * Ignition for the discovery image.
   * @default - none
   */
  readonly ignitionOverride?: Readonly<Record<string, unknown>>;
  /**
   * Merged into `install-config.yaml`, such as `{ fips: true }`.
   * @default - none
   */
  readonly installConfigOverrides?: Readonly<Record<string, unknown>>;
  /**
   * Discover and validate the hosts, but do not start the install.
   * @default false
   */
  readonly holdInstallation?: boolean;
  /**
   * The InfraEnv belongs to no cluster, and each host is bound, or unbound, by itself.
   * @default false
   */
  readonly lateBinding?: boolean;
  /**
   * Approve any machine that boots the ISO.
   * @default false - only hosts with a `bmc` are approved, by their MAC addresses
   */
  readonly autoApprove?: boolean;
  /**
   * Put on each Agent.
   * @default - none
   */
  readonly agentLabels?: Readonly<Record<string, string>>;
  /** @default 'x86_64' */
  readonly cpuArchitecture?: 'x86_64' | 'arm64' | 'aarch64' | 'ppc64le' | 's390x';
  /**
   * Time servers, besides those that DHCP names.
   * @default - none
   */
  readonly ntpSources?: readonly string[];
  /**
   * `false` lets a prune delete the objects, and with them the running cluster. It is not inherited.
   * @default true
   */
  readonly protect?: boolean;
}

const PROXY_URL = unshown(
  is.textThat("a URL such as 'http://proxy.example.com:3128'", (url) => /^https?:\/\/\S+$/.test(url)),
);
const PUBLIC_KEY = /^(ssh-|ecdsa-|sk-)\S+ [A-Za-z0-9+/]+=*( .*)?$/;

export const AGENT_CLUSTER_PROPS: is.Shape<AgentClusterProps> = {
  ...COMMON_PROPS,
  ...NETWORK_PROPS,
  hosts: is.listOf(HOST),
  controlPlaneCount: is.oneOf(CONTROL_PLANE_SIZES),
  workerCount: is.integer(0),
  dayTwo: is.flag,
  baseDomain: is.required(is.hostName),
  releaseImage: is.image,
  imageSet: is.objectName,
  pullSecret: unshown(
    is.either(
      CREDENTIAL,
      is.textThat(
        "a reference, or an existing Secret's name",
        (text) => hasReference(text) || is.objectName.accepts(text),
      ),
    ),
  ),
  sshPublicKey: unshown(
    is.textThat("public keys, one a line, such as 'ssh-ed25519 AAAA...'", (keys) =>
      keys
        .trim()
        .split(/\r?\n/)
        .every((key) => PUBLIC_KEY.test(key)),
    ),
  ),
  proxy: is.objectOf<InstallProxy>({
    httpProxy: PROXY_URL,
    httpsProxy: PROXY_URL,
    noProxy: is.listOf(is.textThat('one domain, address or network', (entry) => /^[^\s,]+$/.test(entry))),
  }),
  ignitionOverride: IGNITION,
  installConfigOverrides: unshown(is.fields),
  holdInstallation: is.flag,
  lateBinding: is.flag,
  autoApprove: is.flag,
  agentLabels: is.mapOf(is.anyText),
  cpuArchitecture: is.oneOf(['x86_64', 'arm64', 'aarch64', 'ppc64le', 's390x']),
  ntpSources: is.listOf(is.text),
};
