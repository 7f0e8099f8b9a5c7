import { resolve } from 'node:path';
import { Chart, Duration } from 'cdk8s';
import type { Construct } from 'constructs';
import { labelOf } from '../../base/manifest';
import { slug } from '../../base/names';
import { displayPath } from '../../base/project';
import { type Bundle, readBundle } from '../../readers/bundles';
import { brokenBound } from '../../readers/bundles/metadata';
import type { Release } from '../../readers/bundles/model';
import { INVALID } from '../../readers/bundles/reading';
import { SHOWN_VALUES, showValues } from '../../readers/bundles/shown';
import { servedApis } from '../../readers/helm/apis';
import { lintChart } from '../../readers/helm/lint';
import { USES_HELM } from '../../readers/vendor/lock';
import { DEFAULT_KUBE_VERSION } from '../../synth/check/settings';
import { attempt, report } from '../../tree/faults';
import { inPass } from '../../tree/passes';
import { declare } from '../../tree/topics';
import { setTraits } from '../../tree/traits';
import { BuiltInComponent } from '../core/built-in';
import { clusterOf } from '../core/cluster';
import { projectDirOf } from '../core/platform';
import { refusing } from '../core/refuse';
import { Resource } from '../core/resource';
import { customApisFor } from '../imported/capabilities';
import { HelmChart } from '../imported/helm-chart';
import { requireHelm } from '../imported/helm-version';
import { vendored } from '../imported/vendored';
import { addLabellingJob, type Labelling, labellingsOf, stateLabels } from './node-labels';
import { addStage, addUnit, type Part, releaseClaimsOnDelete } from './parts';
import { type PlannedRelease, planReleases } from './plan';
import { APP_BUNDLE_PROPS, type AppBundleProps } from './props';

const KUBE_VERSION_RULE = 'bundle-kube-version';
/** Helm renders a subchart that Chart.yaml does not list, and only its linter objects. */
const UNLISTED_SUBCHART = /chart metadata is missing these dependencies/;

/**
 * A StarlingX application bundle, in the Armada or the FluxCD layout. Under a Cluster, each of its releases is a
 * unit, in the bundle's order; what depends on the bundle waits for all of them.
 * @example
 * new AppBundle(cluster, 'openstack', {
 *   path: 'bundles/stx-openstack.tgz',
 *   overrides: { mariadb: { set: ['pod.replicas.server=3'] } },
 * });
 */
export class AppBundle extends BuiltInComponent<AppBundleProps> {
  private readonly hasOwnUnits: boolean;

  constructor(scope: Construct, id: string, props: AppBundleProps) {
    super(scope, id, props, APP_BUNDLE_PROPS);
    this.hasOwnUnits = !scope.node.scopes.some((outer) => Chart.isChart(outer));
    declare(this, USES_HELM, true);
    const path = this.locate(props);
    if (path) inPass('expand', this, () => this.build(path));
  }

  private locate(given: AppBundleProps | undefined): string | undefined {
    const { path, url, sha256 } = this.props;
    const refuse = refusing(this);
    if (given?.path === undefined && given?.url === undefined)
      return refuse('path is missing', 'set it to a tarball or a folder, or set url');
    if (path && url) return refuse('both path and url are set', 'remove one');
    if (path?.includes('://')) return refuse('path is a URL', "give it as url, and run 'slipway vendor'");
    return url ? vendored(this, { url, sha256 }) : path;
  }

  private build(path: string): void {
    const { sha256, layout, charts, overrideDocuments, apply = true, lint = true, nodes } = this.props;
    const projectDir = projectDirOf(this);
    const input = {
      projectDir,
      path,
      name: displayPath(resolve(projectDir, path), projectDir),
      sha256,
      layout,
      charts,
      overrideDocuments,
    };
    const { bundle, faults = [] } = attempt(this, INVALID, () => readBundle(input)) ?? {};
    const releases = bundle && planReleases(this, bundle, this.props);
    for (const fault of faults) report(this, fault);
    if (!bundle || !releases) return;

    for (const planned of releases) this.publishValues(planned);
    const labellings = labellingsOf(this.name, bundle.metadata, nodes);
    stateLabels(this, labellings, apply && !nodes?.job);
    if (apply) this.checkKubeVersion(bundle);
    const isClean = !lint || (requireHelm(this) && releases.map((planned) => this.lint(planned)).every(Boolean));
    if (apply && isClean) this.install(bundle, releases, nodes?.job ? labellings : []);
  }

  private get kubeVersion(): string {
    return clusterOf(this)?._settings.kubeVersion ?? DEFAULT_KUBE_VERSION;
  }

  private namespaceOf(release: Pick<Release, 'namespace'> | undefined): string | undefined {
    return this.props.namespace ?? release?.namespace ?? this.namespace;
  }

  private publishValues({ release, chart, layers, values }: PlannedRelease): void {
    const { kubeVersion } = this;
    const target = {
      name: release.releaseName,
      namespace: this.namespaceOf(release) ?? 'default',
      kubeVersion,
      values,
    };
    declare(this, SHOWN_VALUES, () =>
      showValues(this.name, release, chart, layers, { ...target, apis: servedApis(kubeVersion, customApisFor(this)) }),
    );
  }

  private checkKubeVersion({ metadata }: Bundle): void {
    const bound = clusterOf(this) && brokenBound(metadata, this.kubeVersion);
    if (!bound || this.props.silence?.[KUBE_VERSION_RULE]) return;
    report(this, {
      rule: KUBE_VERSION_RULE,
      source: metadata.source,
      cause: `the bundle supports Kubernetes ${bound}, but the cluster has ${this.kubeVersion}`,
      fix: `correct the Cluster's kubeVersion, use another bundle, or name ${KUBE_VERSION_RULE} in the bundle's silence`,
    });
  }

  private lint({ chart, values }: PlannedRelease): boolean {
    const complaints = attempt(this, 'chart-lint', () => lintChart(chart.files, chart.label, values));
    const errors = complaints?.filter((text) => !(chart.hasAddedSubcharts && UNLISTED_SUBCHART.test(text)));
    for (const text of errors ?? []) {
      const fix = 'correct the chart or its values, or set lint: false';
      report(this, { rule: 'chart-lint', source: chart.label, cause: `helm lint finds: ${text}`, fix });
    }
    return errors?.length === 0;
  }

  private install(bundle: Bundle, releases: readonly PlannedRelease[], labellings: readonly Labelling[]): void {
    const deepest = Math.max(0, ...releases.map(({ depth }) => depth));
    const setup = this.addSetup(bundle, labellings, deepest + 1);
    const scopes = new Map<Release, Construct>();
    for (const { release, after, depth, chart, values, options } of releases) {
      const scope = this.addPart({
        id: release.id,
        namespace: this.namespaceOf(release),
        after: after.length > 0 ? after.map((earlier) => scopes.get(earlier)!) : setup,
        height: deepest - depth,
        labels: release.group ? { 'slipway/group': slug(release.group) } : {},
        suspended: release.suspended,
      });
      scopes.set(release, scope);
      const helmChart = new HelmChart(scope, 'chart', {
        chart: chart.files,
        origin: chart.label,
        releaseName: release.releaseName,
        namespace: this.namespaceOf(release),
        hooks: release.hooks,
        timeout: this.props.sync?.timeout ?? Duration.seconds(release.timeoutSeconds),
        values,
        ...options,
      });
      if ((options.protect ?? this.props.protect) === false) releaseClaimsOnDelete(helmChart);
    }
  }

  /** What must be there before the first release, if anything. */
  private addSetup({ objects, releases }: Bundle, labellings: readonly Labelling[], height: number): Construct[] {
    const wanted = objects.filter(({ manifest }) => !(this.props.namespace && manifest.kind === 'Namespace'));
    if (wanted.length === 0 && labellings.length === 0) return [];
    const namespace = this.namespaceOf(releases[0]);
    const id = releases.some((release) => slug(release.id) === 'setup') ? 'bundle-setup' : 'setup';
    const scope = this.addPart({ id, namespace, after: [], height, labels: {} });
    wanted.forEach(({ manifest, source }, index) => {
      const home = manifest.metadata.namespace && this.namespaceOf(manifest.metadata);
      const placed = { ...manifest, metadata: { ...manifest.metadata, namespace: home } };
      const object = new Resource(scope, `${labelOf(manifest).replaceAll('/', ':')}:${index}`, placed);
      setTraits(object, { imported: true, source });
    });
    if (labellings.length > 0) addLabellingJob(scope, this.name, namespace, labellings, this.props.nodes?.jobImage);
    return [scope];
  }

  private addPart(part: Part): Construct {
    if (!this.hasOwnUnits) return addStage(this, part);
    return addUnit(this, { ...part, labels: { 'slipway/bundle': this.name, ...part.labels } }, this.props.sync);
  }
}
