import { resolve } from 'node:path';
import type { Construct } from 'constructs';
import { secondsOf } from '../../base/duration';
import type { Fields } from '../../base/manifest';
import { orRefusal, SlipwayError } from '../../base/problems';
import { displayPath } from '../../base/project';
import { servedApis } from '../../readers/helm/apis';
import { type Chart as OpenChart, openChart } from '../../readers/helm/chart';
import { type Placed, placeHooks } from '../../readers/helm/hooks';
import { generateValues, type Plan, planChart } from '../../readers/helm/plan';
import { objectsPerRevision } from '../../readers/helm/revision';
import { withStandIns } from '../../readers/helm/stand-ins';
import { USES_HELM } from '../../readers/vendor/lock';
import { DEFAULT_KUBE_VERSION } from '../../synth/check/settings';
import { TIMEOUT } from '../../synth/gitops/settings';
import { sealWhole } from '../../synth/secrets/declarations';
import { attempt } from '../../tree/faults';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { clusterOf } from '../core/cluster';
import { inheritedProp } from '../core/inherited';
import { projectDirOf } from '../core/platform';
import { renderWithCluster } from './capabilities';
import { fillOpenFields, refuseUnsettled, warnOfKnownSecrets } from './chart-secrets';
import { keep } from './generated-values';
import { requireHelm } from './helm-version';
import { noteIdleHook } from './hooks';
import { IMPORT_PROPS, Importer, type ImportProps } from './importer';
import { warnOfUnreadValues } from './unread-values';
import { HOOK_PROPS, type HookProps, orderUpgradeHooks } from './upgrade-hooks';
import { RELEASE_PROPS, releaseNameOf, type ReleaseProps, valuesOf } from './values';
import { CHART_VERSION, remoteChart, REPOSITORY_URL, vendored } from './vendored';

export interface HelmChartProps extends ImportProps, HookProps, ReleaseProps {
  /** The path of a folder or a `.tgz`; with `repo`, the chart's name there; or the content of its files, by path. */
  readonly chart: string | ReadonlyMap<string, Uint8Array>;
  /**
   * An `https://` or `oci://` repository, from which `slipway vendor` downloads the chart.
   * @default - `chart` is a path
   */
  readonly repo?: string;
  /**
   * The version in `repo`, or a range that the lock file then pins.
   * @default - required with `repo`
   */
  readonly version?: string;
  /**
   * Install and upgrade hooks run before or after the other objects. `'together'` applies them with those, for a
   * chart whose pods wait for a post-install job. `false` leaves all hooks out.
   * @default true
   */
  readonly hooks?: boolean | 'together';
  /** @internal How messages call a chart that has no path. */
  readonly origin?: string;
}

const SHAPE: is.Shape<HelmChartProps> = {
  ...IMPORT_PROPS,
  ...HOOK_PROPS,
  ...RELEASE_PROPS,
  chart: is.required(
    is.satisfying("the path of a chart's folder or .tgz", (chart) => is.text.accepts(chart) || chart instanceof Map),
  ),
  repo: REPOSITORY_URL,
  version: CHART_VERSION,
  hooks: is.oneOf([true, false, 'together']),
  origin: is.text,
};

type Source = string | ReadonlyMap<string, Buffer>;

interface Rendered {
  readonly plan: Plan;
  readonly label: string;
  readonly references: readonly string[];
  readonly perRevision: readonly number[];
  readonly generate: () => ReturnType<typeof generateValues>;
}

/**
 * A chart rendered by the real `helm` into plain objects, the same each time.
 * @example
 * const password = new Credential(cluster, 'db-password');
 * new HelmChart(cluster, 'db', { chart: 'charts/postgresql', values: { auth: { password: password.value } } });
 */
export class HelmChart extends Importer<HelmChartProps> {
  readonly releaseName: string;
  private opened?: OpenChart;

  constructor(scope: Construct, id: string, props: HelmChartProps) {
    super(scope, id, props, SHAPE);
    this.releaseName = releaseNameOf(this, this.name, this.props.releaseName);
    if (this.props.timeout) declare(this, TIMEOUT, secondsOf(this.props.timeout));
    declare(this, USES_HELM, true);
    sealWhole(this);
    const source = this.locate(props);
    const values = attempt(this, 'invalid-values', () => valuesOf(this, this.props));
    if (!source || !values) {
      this.adopt(undefined);
      return;
    }
    let outcome: Rendered | SlipwayError | undefined;
    renderWithCluster({
      at: this,
      tryWith: (apis) => {
        outcome = requireHelm(this) ? orRefusal(() => this.render(source, values, apis)) : undefined;
        if (!outcome || outcome instanceof SlipwayError) return [];
        return outcome.plan.objects.map(({ manifest }) => manifest).filter((manifest) => this.keeps(manifest));
      },
      finish: () => {
        // Also if Helm failed, which a misspelt value may explain.
        if (this.opened) attempt(this, 'helm-render', () => warnOfUnreadValues(this, this.opened!, values));
        const finish = (): true | undefined => {
          if (outcome instanceof SlipwayError) throw outcome;
          return outcome && this.adoptRendered(outcome, values);
        };
        if (!attempt(this, 'helm-render', finish)) this.adopt(undefined);
      },
    });
  }

  private locate(given: HelmChartProps | undefined): Source | undefined {
    const { chart } = this.props;
    if (!chart) return undefined;
    if (typeof chart !== 'string') return new Map([...chart].map(([path, content]) => [path, Buffer.from(content)]));
    const isRemote = given?.repo !== undefined || given?.version !== undefined || chart.includes('://');
    if (!isRemote) return resolve(projectDirOf(this), chart);
    const remote = remoteChart(this, { ...this.props, chart }, given);
    return remote && vendored(this, remote);
  }

  private render(source: Source, given: Fields, apis: ReadonlySet<string>): Rendered {
    const label =
      this.props.origin ?? (typeof source === 'string' ? displayPath(source, projectDirOf(this)) : this.name);
    const chart = (this.opened ??= openChart(source, label));
    const { values, references } = withStandIns(given);
    const kubeVersion = clusterOf(this)?._settings.kubeVersion ?? DEFAULT_KUBE_VERSION;
    const { releaseName: name, namespace = 'default' } = this;
    const release = {
      name,
      namespace,
      // Charts read the patch number too.
      kubeVersion: /^\d+\.\d+$/.test(kubeVersion) ? `${kubeVersion}.0` : kubeVersion,
      apis: servedApis(kubeVersion, apis),
      values,
    };
    const plan = planChart(chart, release, references.length);
    const perRevision = objectsPerRevision(chart, release);
    return {
      plan,
      label,
      references,
      perRevision,
      generate: () => generateValues(chart, release, references.length, plan),
    };
  }

  private adoptRendered(rendered: Rendered, given: Fields): true {
    const { plan, label, references, generate } = rendered;
    // Helm's own name for a release, so that moving the construct keeps what the chart generated.
    const storedAs = `${this.namespace ?? 'default'}/${this.releaseName}`;
    fillOpenFields(plan, references, keep(this, storedAs, plan, generate));
    const adopted = this.adopt(this.place(rendered));
    orderUpgradeHooks(this, adopted, this.props);
    refuseUnsettled(this, plan, new Map([...adopted].map(([resource, { traits }]) => [resource, traits.source])));
    for (const [resource, { traits }] of adopted) warnOfKnownSecrets(resource, given, traits.source);
    for (const { source, kind, events } of this.props.hooks === false ? [] : plan.idleHooks)
      if (kind === 'Job' || kind === 'Pod') noteIdleHook(this, kind, events, `${label}/${source}`);
    return true;
  }

  private place({ plan: { objects }, label, perRevision }: Rendered): Placed[] {
    const options = {
      hooks: this.props.hooks,
      perRevision: new Set(perRevision.map((index) => objects[index]!.manifest)),
    };
    return placeHooks(objects, options).map(({ manifest, traits, events }) => {
      const isKept = manifest.metadata.annotations?.['helm.sh/resource-policy'] === 'keep';
      const protection = isKept && inheritedProp(this, 'protect') === undefined && { protect: true };
      return { manifest, traits: { ...traits, source: `${label}/${traits.source}`, ...protection }, events };
    });
  }
}
