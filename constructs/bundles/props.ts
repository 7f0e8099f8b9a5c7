import { isLabelKey, isLabelValue } from '../../readers/bundles/metadata';
import { LAYOUTS } from '../../readers/bundles/model';
import * as is from '../../tree/props';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import type { HelmChartProps } from '../imported/helm-chart';
import { IMPORT_PROPS } from '../imported/importer';
import { HOOK_PROPS } from '../imported/upgrade-hooks';
import { RELEASE_PROPS } from '../imported/values';
import { FILE_URL, SHA256 } from '../imported/vendored';
import { unshown } from '../secrets/credential';

/** Values for one chart. `files` come first, then `values`, then `set`. */
export interface BundleOverrides {
  /**
   * YAML files of values; a later one wins.
   * @default - none
   */
  readonly files?: readonly string[];
  /** @default - none */
  readonly values?: Readonly<Record<string, unknown>>;
  /**
   * Expressions as for `helm --set`, such as `pod.replicas.server=3`.
   * @default - none
   */
  readonly set?: readonly string[];
}

/** Props of one release's HelmChart. They win over what the bundle says. */
export type BundleChartOptions = Pick<
  HelmChartProps,
  'hooks' | 'preUpgradeNeeds' | 'timeout' | 'include' | 'exclude' | 'protect' | 'allowPlainSecrets' | 'silence'
>;

/** Which nodes get the labels that the bundle asks for, and how. */
export interface BundleNodes {
  /**
   * Label selector of the controllers.
   * @default 'node-role.kubernetes.io/control-plane'
   */
  readonly controllers?: string;
  /**
   * Label selector of the workers.
   * @default '!node-role.kubernetes.io/control-plane'
   */
  readonly workers?: string;
  /**
   * The controllers get the workers' labels too.
   * @default false
   */
  readonly allInOne?: boolean;
  /** @default - only those that the bundle asks for */
  readonly controllerLabels?: Readonly<Record<string, string>>;
  /** @default - only those that the bundle asks for */
  readonly workerLabels?: Readonly<Record<string, string>>;
  /**
   * A Job sets the labels before the first release. It is given the right to patch nodes.
   * @default - the bootstrap README lists the commands
   */
  readonly job?: boolean;
  /**
   * An image that has `kubectl` on its PATH.
   * @default - registry.k8s.io/kubectl, in the cluster's version
   */
  readonly jobImage?: string;
}

/** A chart is named by its name, by `namespace/name`, or by the name of its document or release. */
export interface AppBundleProps extends CommonProps {
  /**
   * A tarball or a folder.
   * @default - `url` is required
   */
  readonly path?: string;
  /**
   * A tarball that `slipway vendor` downloads.
   * @default - `path` is required
   */
  readonly url?: string;
  /**
   * The SHA-256 of the tarball.
   * @default - only the bundle's own checksums are verified
   */
  readonly sha256?: string;
  /** @default - `flux` if the bundle has fluxcd-manifests/, or else `armada` */
  readonly layout?: 'armada' | 'flux';
  /**
   * A folder with chart archives that the bundle does not hold.
   * @default - none
   */
  readonly charts?: string;
  /**
   * Every release goes into this namespace.
   * @default - each goes where the bundle says
   */
  readonly namespace?: string;
  /**
   * By chart, the values that the platform or the bundle's plugins would compute. They win over the bundle's.
   * @default - none
   */
  readonly systemOverrides?: Readonly<Record<string, BundleOverrides>>;
  /**
   * By chart, the values that win over all others.
   * @default - none
   */
  readonly overrides?: Readonly<Record<string, BundleOverrides>>;
  /**
   * Files of Armada documents that change those of the same name. Their values rank between the two kinds of overrides.
   * @default - none
   */
  readonly overrideDocuments?: readonly string[];
  /**
   * Charts to install, though metadata.yaml has them in `disabled_charts`.
   * @default - none
   */
  readonly enable?: readonly string[];
  /**
   * Charts to leave out.
   * @default - those of `disabled_charts`
   */
  readonly disable?: readonly string[];
  /** @default - as the bundle says */
  readonly chartOptions?: Readonly<Record<string, BundleChartOptions>>;
  /**
   * `false` keeps and checks the bundle, but installs nothing. Releases that ran are removed, and their data stays.
   * @default true
   */
  readonly apply?: boolean;
  /**
   * Run `helm lint` on each chart, with its values.
   * @default true
   */
  readonly lint?: boolean;
  /** @default - see each option */
  readonly nodes?: BundleNodes;
}

const OVERRIDES = is.mapOf(
  is.objectOf<BundleOverrides>({
    files: is.listOf(is.text),
    values: RELEASE_PROPS.values,
    set: unshown(
      is.satisfying(
        "one such as ['pod.replicas.server=3']",
        (set) => Array.isArray(set) && set.every(is.anyText.accepts),
      ),
      'is not a list of strings',
    ),
  }),
);

const LABELS = is.mapOf(is.textThat("a label's value", isLabelValue), is.textThat("a label's key", isLabelKey));
const SELECTOR = is.textThat("a label selector such as 'pool=storage'", (text) => /^[\w!][\w./=!,() -]*$/.test(text));

export const APP_BUNDLE_PROPS: is.Shape<AppBundleProps> = {
  ...COMMON_PROPS,
  path: is.text,
  url: FILE_URL,
  sha256: SHA256,
  layout: is.oneOf(LAYOUTS),
  charts: is.text,
  systemOverrides: OVERRIDES,
  overrides: OVERRIDES,
  overrideDocuments: is.listOf(is.text),
  enable: is.listOf(is.text),
  disable: is.listOf(is.text),
  chartOptions: is.mapOf(
    is.objectOf<BundleChartOptions>({
      hooks: is.oneOf([true, false, 'together']),
      ...HOOK_PROPS,
      timeout: is.duration,
      include: IMPORT_PROPS.include,
      exclude: IMPORT_PROPS.exclude,
      protect: COMMON_PROPS.protect,
      allowPlainSecrets: COMMON_PROPS.allowPlainSecrets,
      silence: COMMON_PROPS.silence,
    }),
  ),
  apply: is.flag,
  lint: is.flag,
  nodes: is.objectOf<BundleNodes>({
    controllers: SELECTOR,
    workers: SELECTOR,
    allInOne: is.flag,
    controllerLabels: LABELS,
    workerLabels: LABELS,
    job: is.flag,
    jobImage: is.text,
  }),
};
