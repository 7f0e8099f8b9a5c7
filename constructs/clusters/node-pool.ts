import type { Construct } from 'constructs';
import { textAt } from '../../base/manifest';
import * as is from '../../tree/props';
import { setTraits } from '../../tree/traits';
import { BuiltInComponent } from '../core/built-in';
import { isSound, refusing } from '../core/refuse';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { assumeController } from '../resources/assumed-apis';
import { expectNamespace } from '../resources/own-unit';
import { HYPERSHIFT, NODE_POOL_API } from './apis';

interface PlatformRow {
  /** The key of its settings, where a pool cannot do without them. */
  readonly settings?: string;
  readonly upgradeType: 'Replace' | 'InPlace';
  readonly scalesToZero?: true;
  /** Besides amd64 and ppc64le. */
  readonly arch?: string;
}

const PLATFORMS = {
  AWS: { settings: 'aws', upgradeType: 'Replace', scalesToZero: true, arch: 'arm64' },
  Azure: { settings: 'azure', upgradeType: 'Replace', scalesToZero: true, arch: 'arm64' },
  KubeVirt: { settings: 'kubevirt', upgradeType: 'Replace', arch: 's390x' },
  PowerVS: { settings: 'powervs', upgradeType: 'Replace' },
  IBMCloud: { upgradeType: 'InPlace' },
  Agent: { upgradeType: 'InPlace', arch: 'arm64' },
  None: { upgradeType: 'InPlace', arch: 'arm64' },
} as const satisfies Record<string, PlatformRow>;

export interface NodePoolProps extends CommonProps {
  /** The HostedCluster, which must be in the same namespace. It cannot be changed later. */
  readonly clusterName: string;
  readonly releaseImage: string;
  /** `spec.platform`, such as `{ type: 'Agent' }` or `{ type: 'AWS', aws: { ... } }`. */
  readonly platform: { readonly type: keyof typeof PLATFORMS; readonly [settings: string]: unknown };
  /** @default - give `autoScaling` instead */
  readonly replicas?: number;
  /** @default - give `replicas` instead */
  readonly autoScaling?: { readonly min: number; readonly max: number };
  /**
   * It cannot be changed later.
   * @default - `Replace` where HyperShift makes the machines, and `InPlace` elsewhere
   */
  readonly upgradeType?: 'Replace' | 'InPlace';
  /** @default false */
  readonly autoRepair?: boolean;
  /** @default 'amd64' */
  readonly arch?: 'amd64' | 'arm64' | 'ppc64le' | 's390x';
  /** @default - none */
  readonly nodeLabels?: Readonly<Record<string, string>>;
  /**
   * `false` lets a prune delete the pool, and with it its nodes. It is not inherited.
   * @default true
   */
  readonly protect?: boolean;
}

const SHAPE: is.Shape<NodePoolProps> = {
  ...COMMON_PROPS,
  clusterName: is.required(is.dnsLabel),
  releaseImage: is.required(is.image),
  platform: is.required(
    is.satisfying(`an object whose type is one of ${Object.keys(PLATFORMS).join(', ')}`, (platform) =>
      Object.hasOwn(PLATFORMS, textAt(platform, 'type') ?? ''),
    ),
  ),
  replicas: is.integer(0),
  autoScaling: is.objectOf({ min: is.required(is.integer(0)), max: is.required(is.integer(1)) }),
  upgradeType: is.oneOf(['Replace', 'InPlace']),
  autoRepair: is.flag,
  arch: is.oneOf(['amd64', 'arm64', 'ppc64le', 's390x']),
  nodeLabels: is.mapOf(is.anyText),
};

/**
 * The worker nodes of a HyperShift hosted cluster.
 * @example
 * new NodePool(hub, 'shop-workers', {
 *   namespace: 'clusters',
 *   clusterName: 'shop',
 *   releaseImage: 'quay.io/openshift-release-dev/ocp-release:4.18.1-multi',
 *   platform: { type: 'Agent' },
 *   autoScaling: { min: 2, max: 6 },
 * });
 */
export class NodePool extends BuiltInComponent<NodePoolProps> {
  constructor(scope: Construct, id: string, props: NodePoolProps) {
    super(scope, id, props, SHAPE);
    const { clusterName, releaseImage, platform, replicas, autoScaling, arch, protect = true } = this.props;
    const refuse = refusing(this);
    setTraits(this, { protect });
    assumeController(this, HYPERSHIFT);
    if ((props?.replicas === undefined) === (props?.autoScaling === undefined)) {
      const cause =
        props?.replicas === undefined
          ? 'neither replicas nor autoScaling is set'
          : 'both replicas and autoScaling are set';
      refuse(cause, 'set exactly one of the two');
    }
    if (autoScaling && autoScaling.min > autoScaling.max)
      refuse('autoScaling.min is above its max', 'swap or correct them');
    if (!platform || !clusterName || !releaseImage) return;
    expectNamespace(this, props, `the HostedCluster ${clusterName}`);
    const row: PlatformRow = PLATFORMS[platform.type];
    if (autoScaling?.min === 0 && !row.scalesToZero) {
      refuse(`autoScaling.min is 0, which only AWS and Azure allow, not ${platform.type}`, 'set it to 1 or more');
    }
    if (row.settings && !platform[row.settings])
      refuse(`platform.${row.settings} is missing`, 'describe the machines there');
    if ((arch === 'arm64' || arch === 's390x') && arch !== row.arch) {
      refuse(`${platform.type} has no ${arch} nodes`, 'choose another arch or platform');
    }
    // The CRD's rules would only say the same again.
    if (!isSound(this)) return;
    const { upgradeType = row.upgradeType, autoRepair, nodeLabels } = this.props;
    new Resource(this, 'pool', {
      apiVersion: NODE_POOL_API,
      kind: 'NodePool',
      metadata: { name: this.name, namespace: this.namespace },
      spec: {
        clusterName,
        release: { image: releaseImage },
        // The CRD's rule for arm64 looks for the key, not at the type.
        platform: platform.type === 'Agent' ? { agent: {}, ...platform } : platform,
        management: { upgradeType, autoRepair },
        replicas,
        autoScaling,
        arch,
        nodeLabels,
      },
    });
  }
}
