import { textAt } from '../../base/manifest';
import * as is from '../../tree/props';
import type { Credential } from '../secrets/credential';
import { CREDENTIAL, unshown } from '../secrets/credential';

/** The host's management controller. */
export interface Bmc {
  /** Such as `redfish-virtualmedia://192.0.2.100/redfish/v1/Systems/1`. */
  readonly address: string;
  /** @default - give `secret` instead */
  readonly username?: string;
  /** @default - the Credential `<id>-<host>-bmc-password`, which you give with `slipway secrets set` */
  readonly password?: Credential | string;
  /**
   * An existing Secret with `username` and `password`.
   * @default - one is made
   */
  readonly secret?: string;
  /**
   * Accept the controller's certificate unchecked.
   * @default false
   */
  readonly insecure?: boolean;
}

/** Settings that reach the host through its BareMetalHost, so they need a `bmc`. */
export interface ManagedHostProps {
  /** @default - the host's `name` */
  readonly hostname?: string;
  /** @default - that of its role */
  readonly machineConfigPool?: string;
  /**
   * Arguments for `coreos-installer`.
   * @default - none
   */
  readonly installerArgs?: readonly string[];
  /**
   * Ignition for the installed system.
   * @default - none
   */
  readonly ignitionOverride?: Readonly<Record<string, unknown>>;
  /**
   * Picks the disk, such as `{ deviceName: '/dev/sda' }`.
   * @default - the installer picks one
   */
  readonly rootDeviceHints?: Readonly<Record<string, string | number | boolean>>;
  /** @default 'UEFI' */
  readonly bootMode?: 'UEFI' | 'UEFISecureBoot' | 'legacy';
  /**
   * With `lateBinding`, `false` unbinds the host from the cluster.
   * @default true
   */
  readonly bound?: boolean;
  /**
   * When the host leaves the list, its node is drained and removed, and its disks are cleaned.
   * @default false - its objects stay in the hub, and the node runs on
   */
  readonly removeOnDelete?: boolean;
}

export interface AgentHost extends ManagedHostProps {
  /** Names the host's objects. */
  readonly name: string;
  /** Of the interface that it boots from. */
  readonly macAddress: string;
  /** @default - the installer decides */
  readonly role?: 'master' | 'worker';
  /** @default - none: someone boots the host from the ISO, and it has no BareMetalHost */
  readonly bmc?: Bmc;
  /**
   * An NMState document or an NMStateConfig, or the path of a file with one.
   * @default - DHCP, and no NMStateConfig
   */
  readonly network?: string | Readonly<Record<string, unknown>>;
  /**
   * MAC address by the name of each Ethernet interface in `network`.
   * @default - those in `network`; `macAddress` if there is only one interface
   */
  readonly interfaces?: Readonly<Record<string, string>>;
}

export const MAC_ADDRESS = is.textThat("a MAC address such as '02:00:00:80:12:14'", (text) =>
  /^[0-9a-f]{2}(:[0-9a-f]{2}){5}$/i.test(text),
);

/** The installer reads only version 3, and says so only when it builds the image. */
export const IGNITION = is.satisfying("an Ignition config, with an ignition.version such as '3.1.0'", (config) => {
  const version = textAt(config, 'ignition', 'version');
  return version !== undefined && /^3\.\d+\.\d+$/.test(version);
});

export const MANAGED_HOST_PROPS: is.Shape<ManagedHostProps> = {
  hostname: is.textThat(
    `${is.hostName.expected}, of at most 63 characters and not localhost`,
    (name) => is.hostName.accepts(name) && name.length <= 63 && !/^localhost\d?(\.localdomain\d?)?$/.test(name),
  ),
  machineConfigPool: is.objectName,
  installerArgs: is.listOf(is.text),
  ignitionOverride: IGNITION,
  rootDeviceHints: is.mapOf(is.either(is.text, is.flag, is.integer(0))),
  bootMode: is.oneOf(['UEFI', 'UEFISecureBoot', 'legacy']),
  bound: is.flag,
  removeOnDelete: is.flag,
};

export const HOST = is.objectOf<AgentHost>({
  ...MANAGED_HOST_PROPS,
  name: is.required(MANAGED_HOST_PROPS.hostname),
  macAddress: is.required(MAC_ADDRESS),
  role: is.oneOf(['master', 'worker']),
  bmc: is.objectOf<Bmc>({
    address: is.required(
      is.textThat(
        "an address with no user or password, such as 'redfish://192.0.2.100/redfish/v1/Systems/1'",
        (address) => /^[a-z][a-z0-9+-]*:\/\/[^\s/@]+(\/\S*)?$/.test(address),
      ),
    ),
    username: is.text,
    password: unshown(is.either(CREDENTIAL, is.text)),
    secret: is.objectName,
    insecure: is.flag,
  }),
  network: is.either(is.text, is.fields),
  interfaces: is.mapOf(MAC_ADDRESS),
});
