import { Size } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import { type Fields, textAt, valueAt } from '../../base/manifest';
import { amountOf } from '../../base/quantity';
import { peek } from '../../tree/objects';
import * as is from '../../tree/props';
import { refusing } from '../core/refuse';
import { storageClassOf } from '../core/storage';
import {
  apiObjectOf,
  isPlusPart,
  type ObjectRef,
  objectRef,
  type PlusPart,
  renderPlus,
  use,
  type User,
  useSecret,
} from './objects';
import { quantityOf, SIZE } from './resources';

const ACCESS_MODES = ['ReadWriteOnce', 'ReadWriteOncePod', 'ReadWriteMany', 'ReadOnlyMany'] as const;
export type AccessMode = (typeof ACCESS_MODES)[number];

/** Give at most one of `size`, `claim`, `configMap`, `secret` and `source`. With none, it is an empty folder. */
export interface Volume {
  /**
   * Where the main container sees it.
   * @default - only containers that name it in `mounts` see it
   */
  readonly path?: string;
  /** Make a claim of this size, named `<id>-<volume>`. It outlives the workload. */
  readonly size?: string | Size;
  /** Another name for that claim. */
  readonly claimName?: string;
  /** @default - the enclosing `storageClass` */
  readonly storageClass?: string;
  /**
   * Of the claim that is made or named.
   * @default - that of a claim given as a construct, or else `ReadWriteOnce`
   */
  readonly accessMode?: AccessMode;
  /** A claim that is made elsewhere. */
  readonly claim?: ObjectRef;
  readonly configMap?: ObjectRef;
  readonly secret?: ObjectRef;
  /** What makes that Secret in the cluster, such as a Certificate. The workload comes after it. */
  readonly madeBy?: IConstruct;
  /** A cdk8s-plus `Volume`, or a source as Kubernetes spells it, such as `{ csi: { driver } }`. */
  readonly source?: PlusPart | Readonly<Record<string, unknown>>;
  /** @default - the whole volume */
  readonly subPath?: string;
  /** @default false */
  readonly readOnly?: boolean;
}

export const ABSOLUTE_PATH = is.textThat("an absolute path with no '.' or '..' and no '/' at its end", (path) =>
  /^(\/(?!\.\.?(\/|$))[^/\0]+)+$/.test(path),
);

export const VOLUMES = is.mapOf(
  is.objectOf<Volume>({
    path: ABSOLUTE_PATH,
    claimName: is.objectName,
    size: is.either(
      is.textThat("a size with a unit, such as '20Gi'", (size) => /^\d.*[^\dnum\s]$/.test(size) && amountOf(size) > 0),
      SIZE,
    ),
    storageClass: is.objectName,
    accessMode: is.oneOf(ACCESS_MODES),
    claim: objectRef('PersistentVolumeClaim'),
    configMap: objectRef('ConfigMap'),
    secret: objectRef('Secret'),
    madeBy: is.construct,
    source: is.fields,
    subPath: is.text,
    readOnly: is.flag,
  }),
  is.dnsLabel,
);

export interface Mount {
  readonly name: string;
  readonly mountPath: string;
  readonly [field: string]: unknown;
}

export type Mounts = Readonly<Record<string, string>> | readonly Mount[];

export const MOUNTS = is.either(
  is.listOf(
    is.satisfying('an object with name and mountPath', (mount) =>
      Boolean(textAt(mount, 'name') && textAt(mount, 'mountPath')),
    ),
  ),
  is.mapOf(ABSOLUTE_PATH),
);

export function mountsOf(mounts: Mounts | undefined): readonly Mount[] {
  if (!mounts || Array.isArray(mounts)) return mounts ?? [];
  return Object.entries(mounts).flatMap(([name, mountPath]) => (mountPath ? { name, mountPath } : []));
}

const SOURCES = ['size', 'claim', 'configMap', 'secret', 'source'] as const;

export function checkVolume(scope: Construct, name: string, volume: Volume): void {
  const given = SOURCES.filter((key) => volume[key] !== undefined);
  const complain = refusing(scope);
  if (given.length > 1) complain(`volumes.${name} has ${given.join(' and ')}`, 'keep one of them');
  // An empty folder in place of the claim that was meant would lose its data with the first restart.
  if (given.length === 0 && (volume.storageClass ?? volume.accessMode ?? volume.claimName)) {
    complain(`volumes.${name} has a claim's settings, but no size`, 'set size, or name a claim');
  }
}

/** The `spec` of the claim for a volume that has a size. */
export function claimSpecOf(
  scope: Construct,
  { size, storageClass, accessMode = 'ReadWriteOnce' }: Volume,
  isBare = false,
): Fields {
  const storage = size instanceof Size ? quantityOf(size) : size;
  return {
    accessModes: [accessMode],
    storageClassName: isBare ? storageClass : storageClassOf(scope, storageClass),
    resources: { requests: { storage } },
  };
}

/** The source of a volume that has no size. */
export function sourceOf(scope: User, { claim, configMap, secret, madeBy, source }: Volume): Fields {
  // No order follows from a claim, since it may bind only once its pod is there.
  if (claim) return { persistentVolumeClaim: { claimName: typeof claim === 'string' ? claim : claim.name } };
  if (configMap) return { configMap: { name: use(scope, configMap) } };
  if (secret) return { secret: { secretName: useSecret(scope, { secret, madeBy }) } };
  return isPlusPart(source) ? renderPlus('Volume', source) : (source ?? { emptyDir: {} });
}

/** Whether pods on several nodes can use the volume's claim at once. */
export function isShareable({ accessMode, claim }: Volume): boolean {
  const object = typeof claim === 'object' ? apiObjectOf(claim) : undefined;
  const modes = accessMode ? [accessMode] : valueAt(object && peek(object), 'spec', 'accessModes');
  return Array.isArray(modes) && modes.some((mode) => mode === 'ReadWriteMany' || mode === 'ReadOnlyMany');
}
