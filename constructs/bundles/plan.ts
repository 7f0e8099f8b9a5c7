// Joins a bundle with the props: which releases there are, with which chart and values.
import { resolve } from 'node:path';
import type { IConstruct } from 'constructs';
import type { Fields } from '../../base/manifest';
import { readText } from '../../base/yaml/read';
import type { Bundle } from '../../readers/bundles';
import { ignoredSettings } from '../../readers/bundles/ignored';
import type { Layer, PackagedChart, Release } from '../../readers/bundles/model';
import { INVALID } from '../../readers/bundles/reading';
import { inOrder, type Ordered, releasesNamed } from '../../readers/bundles/selection';
import { defaultsOf, mergeLayers } from '../../readers/bundles/values';
import { parseValues } from '../../readers/helm/values';
import { attempt, report } from '../../tree/faults';
import { projectDirOf } from '../core/platform';
import { refuseProp } from '../core/refuse';
import type { AppBundleProps, BundleChartOptions, BundleOverrides } from './props';

type ByChart<T> = Readonly<Record<string, T | undefined>>;

export interface PlannedRelease extends Ordered {
  readonly chart: PackagedChart;
  /** All but the chart's defaults, lowest first. */
  readonly layers: readonly Layer[];
  readonly values: Fields;
  readonly options: BundleChartOptions;
}

/** Undefined if there is a fault, which is reported. */
export function planReleases(at: IConstruct, bundle: Bundle, props: AppBundleProps): PlannedRelease[] | undefined {
  const named = (name: string, where: string): Release[] =>
    attempt(at, 'unknown-chart', () => releasesNamed(name, where, bundle)) ?? [];
  /** The entries of a prop by release. One for a whole chart comes before one for a single release of it. */
  const entriesOf = <T>(prop: string, given: ByChart<T> = {}): ((release: Release) => [string, T][]) => {
    const all = Object.entries(given)
      .map(([name, value]) => ({ name, value, releases: named(name, prop) }))
      .sort((a, b) => b.releases.length - a.releases.length);
    return (release) =>
      all.flatMap(({ name, value, releases }) =>
        value && releases.includes(release) ? [[`${prop}.${name}`, value]] : [],
      );
  };
  const [system, user] = [entriesOf('systemOverrides', props.systemOverrides), entriesOf('overrides', props.overrides)];
  const options = entriesOf('chartOptions', props.chartOptions);

  const disabled = disabledIn(at, bundle, props, named);
  const ordered = attempt(at, INVALID, () => inOrder(bundle.releases, disabled)) ?? [];
  for (const fault of ignoredSettings(ordered.map(({ release }) => release))) report(at, fault);
  const planned = ordered.flatMap((entry) => {
    const plan = (): PlannedRelease => {
      const { release } = entry;
      const chart = release.chart();
      defaultsOf(chart);
      const layers = [
        ...release.layers,
        ...layersOf(at, system(release)),
        ...release.overrides,
        ...layersOf(at, user(release)),
      ];
      const chosen = Object.assign({}, ...options(release).map(([, value]) => value));
      return { ...entry, chart, layers, values: mergeLayers(layers), options: chosen };
    };
    return attempt(at, INVALID, plan) ?? [];
  });
  return planned.length === bundle.releases.length - disabled.size ? planned : undefined;
}

function disabledIn(
  at: IConstruct,
  { releases, metadata }: Bundle,
  { enable = [], disable = [] }: AppBundleProps,
  named: (name: string, where: string) => Release[],
): Set<Release> {
  const wanted = enable.flatMap((name) => named(name, 'enable'));
  const unwanted = disable.flatMap((name) => named(name, 'disable'));
  for (const { id } of wanted.filter((release) => unwanted.includes(release))) {
    refuseProp(at, `'${id}' is in both enable and disable`, 'remove it from one');
  }
  const byDefault = releases.filter(
    (release) =>
      metadata.disabledCharts.some((name) => release.names.includes(name)) &&
      ![...wanted, ...unwanted].includes(release),
  );
  if (byDefault.length > 0) {
    report(at, {
      rule: 'bundle-chart-disabled',
      severity: 'note',
      source: metadata.source,
      cause: `disabled_charts leaves out ${byDefault.map(({ names }) => names[0]).join(', ')}`,
      fix: 'name each in enable to install it, or in disable to confirm',
    });
  }
  return new Set([...byDefault, ...unwanted]);
}

function layersOf(at: IConstruct, entries: readonly [string, BundleOverrides][]): Layer[] {
  return entries.flatMap(([name, { files = [], values, set }]) => [
    ...files.map((file) => ({
      name: `${name}.files (${file})`,
      values: parseValues(readText(resolve(projectDirOf(at), file), file), file),
    })),
    ...(values ? [{ name: `${name}.values`, values }] : []),
    ...(set ? [{ name: `${name}.set`, values: set }] : []),
  ]);
}
