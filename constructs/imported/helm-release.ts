import { Chart } from 'cdk8s';
import type { Construct } from 'constructs';
import { jsonOf } from '../../base/big-integers';
import { secondsOf } from '../../base/duration';
import { mapStrings, stringsIn } from '../../readers/helm/fields';
import type { Release } from '../../synth/gitops/driver';
import { GITOPS_TOOLS, gitOpsDriver, type GitOpsTool } from '../../synth/gitops/drivers';
import { DEFAULT_TIMEOUT_SECONDS } from '../../synth/gitops/plan';
import { RENDERED_IN_CLUSTER, TIMEOUT } from '../../synth/gitops/settings';
import { PROVIDED_APIS, UNIT } from '../../synth/model';
import { hasReference, jsonEscaped } from '../../synth/secrets/references';
import { attempt, report } from '../../tree/faults';
import * as is from '../../tree/props';
import { declare, declaredBy } from '../../tree/topics';
import { setTraits } from '../../tree/traits';
import { BuiltInComponent } from '../core/built-in';
import { clusterOf } from '../core/cluster';
import { inheritedProp } from '../core/inherited';
import { refuseProp } from '../core/refuse';
import { Resource } from '../core/resource';
import { COMMON_PROPS, type CommonProps } from '../core/unit';
import { RELEASE_PROPS, releaseNameOf, type ReleaseProps, valuesOf } from './values';
import { CHART_VERSION, remoteChart, REPOSITORY_URL } from './vendored';

export interface HelmReleaseProps extends CommonProps, ReleaseProps {
  /** An `https://` or `oci://` repository that the cluster can reach. */
  readonly repo: string;
  /** The chart's name in `repo`. */
  readonly chart: string;
  readonly version: string;
  /**
   * An existing Secret with which Flux reads `repo`. Argo CD finds its own by the URL.
   * @default - the repository is public
   */
  readonly repoSecret?: string;
  /**
   * The tool that installs the chart.
   * @default - the Cluster's `gitops`
   */
  readonly gitops?: Exclude<GitOpsTool, 'none'>;
}

const INSTALLERS = GITOPS_TOOLS.filter((gitops) => gitOpsDriver({ gitops }).controller);

const SHAPE: is.Shape<HelmReleaseProps> = {
  ...COMMON_PROPS,
  ...RELEASE_PROPS,
  repo: REPOSITORY_URL,
  chart: is.required(is.text),
  version: CHART_VERSION,
  repoSecret: is.objectName,
  gitops: is.oneOf(INSTALLERS),
};

/**
 * A chart that the GitOps tool installs itself: a Flux HelmRelease, or an Argo CD Application with a Helm source.
 * Its objects never pass through synth, so they are not checked, mirrored or protected one by one.
 * @example
 * new HelmRelease(cluster, 'podinfo', { repo: 'oci://ghcr.io/stefanprodan/charts', chart: 'podinfo', version: '6.7.1' });
 */
export class HelmRelease extends BuiltInComponent<HelmReleaseProps> {
  readonly releaseName: string;

  constructor(scope: Construct, id: string, props: HelmReleaseProps) {
    super(scope, id, props, SHAPE);
    const { chart, timeout, repoSecret } = this.props;
    this.releaseName = releaseNameOf(this, this.name, this.props.releaseName);
    if (timeout) declare(this, TIMEOUT, secondsOf(timeout));
    declare(this, RENDERED_IN_CLUSTER, true);
    const remote = chart && remoteChart(this, { ...this.props, chart }, props);
    const values = attempt(this, 'invalid-values', () => valuesOf(this, this.props));
    if (!remote || !values) return;
    const settings = clusterOf(this)?._settings;
    const { controller } = gitOpsDriver({ gitops: this.props.gitops ?? settings?.gitops });
    if (!controller) {
      const fix = `set gitops to '${INSTALLERS.join("' or '")}', or render the chart with a HelmChart`;
      refuseProp(this, 'no GitOps tool is there to install the chart', fix);
    }
    // Its object is applied to the hub.
    if (settings?.spoke) for (const api of gitOpsDriver(settings).apis) declare(this, PROVIDED_APIS, api);
    const sync = declaredBy(Chart.of(this), UNIT)[0]?.sync;
    const release: Release = {
      ...remote,
      name: this.name,
      namespace: this.namespace,
      releaseName: this.releaseName,
      repoSecret,
      values,
      isSecret: (value) => stringsIn(value).some(hasReference),
      secretFile: (part) => jsonOf(mapStrings(part, (text) => (hasReference(text) ? jsonEscaped(text) : text))),
      timeoutSeconds: secondsOf(timeout ?? sync?.timeout ?? settings?.sync?.timeout) ?? DEFAULT_TIMEOUT_SECONDS,
      // Uninstalling would take the release's claims and CRDs along.
      isKept: inheritedProp(this, 'protect') !== false,
      sync,
      cluster: settings ?? {},
    };
    for (const [key, manifest] of Object.entries(controller?.install(release, (fault) => report(this, fault)) ?? {})) {
      const object = new Resource(this, key, manifest);
      if (key === 'release' && controller?.uninstallsWithObject) setTraits(object, { protect: release.isKept });
    }
    if (!settings?.imageMirror) return;
    report(this, {
      rule: 'unmirrored-release',
      severity: 'warning',
      cause: 'the chart is rendered in the cluster, so imageMirror does not reach its images',
      fix: 'point them at the mirror in the values, or render the chart with a HelmChart',
    });
  }
}
