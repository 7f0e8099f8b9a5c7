// The Armada layout: a manifest of groups, each a list of charts.
import { SlipwayError } from '../../base/problems';
import * as is from '../../tree/props';
import { type ArmadaChart, locateChart, readChart } from './armada-chart';
import { type ArmadaDocument, ArmadaDocuments } from './armada-documents';
import { type ShelvedChart, withSubcharts } from './charts';
import type { Contents, PackagedChart, Release } from './model';
import { isSet, type Located, otherSettings, type Reading } from './reading';

/** Each chart is copied into each that depends on it, so a few levels could multiply beyond any memory. */
const MAX_SUBCHARTS = 200;

const MANIFEST = { release_prefix: is.required(is.objectName), chart_groups: is.required(is.listOf(is.text)) };
const GROUP = { chart_group: is.required(is.listOf(is.text)), sequenced: is.flag };

interface Group {
  readonly name: string;
  readonly charts: readonly ArmadaChart[];
  readonly sequenced: boolean;
  readonly unsupported: readonly string[];
}

export function readArmada(
  reading: Reading,
  given: readonly Located[],
  overrides: readonly Located[],
  shelf: readonly ShelvedChart[],
): Contents | undefined {
  const documents = new ArmadaDocuments(reading, given, overrides);
  const charts = new Map(documents.all('Chart').map((document) => [document, readChart(reading, document)]));
  const chartsNamed = (names: readonly string[] = [], from: ArmadaDocument): ArmadaChart[] =>
    names.flatMap((name) => documents.find('Chart', name, from) ?? []).map((document) => charts.get(document)!);
  const subcharts = new Map([...charts.values()].map((one) => [one, chartsNamed(one.data.dependencies, one.document)]));

  const groups = new Map<ArmadaDocument, Group>();
  for (const document of documents.all('ChartGroup')) {
    const data = reading.fields<{ chart_group: string[]; sequenced: boolean }>(document, 'data.', GROUP);
    groups.set(document, {
      name: document.name,
      charts: chartsNamed(data.chart_group, document),
      sequenced: data.sequenced ?? false,
      unsupported: otherSettings(document.value, '', [...Object.keys(GROUP), 'description', 'name']),
    });
  }

  const [manifest] = documents.all('Manifest');
  if (!manifest) return undefined;
  const data = reading.fields<{ release_prefix: string; chart_groups: string[] }>(manifest, 'data.', MANIFEST);
  const wanted = (data.chart_groups ?? []).flatMap((name) => documents.find('ChartGroup', name, manifest) ?? []);

  const releases: Release[] = [];
  let earlier: readonly string[] = [];
  for (const group of wanted.map((document) => groups.get(document)!)) {
    const ids = group.charts.map((chart) => chart.data.release ?? chart.document.name);
    group.charts.forEach((chart, index) => {
      const { document } = chart;
      const { chart_name: name = '', namespace, values = {} } = chart.data;
      const hasSubchartValues = subcharts.get(chart)!.some((subchart) => isSet(subchart.data.values));
      releases.push({
        id: ids[index]!,
        names: [name, `${namespace}/${name}`, document.name, ids[index]!],
        releaseName: `${data.release_prefix}-${ids[index]}`,
        namespace,
        group: group.name,
        after: group.sequenced && index > 0 ? [ids[index - 1]!] : earlier,
        timeoutSeconds: chart.timeoutSeconds,
        hooks: chart.hooks,
        suspended: false,
        layers: [{ name: `manifest (${document.source})`, values }],
        overrides: document.overrides,
        unsupported: [
          ...chart.unsupported,
          ...group.unsupported,
          ...(hasSubchartValues ? ['dependencies[].values'] : []),
        ],
        source: document.source,
        chart: () => assembled(chart, subcharts, (each) => locateChart(reading, each, shelf)),
      });
    });
    if (ids.length > 0) earlier = ids;
  }
  const unreleased = [...charts.values()].flatMap((chart) => chart.data.chart_name ?? []);
  return { releases, objects: [], unreleased };
}

/** A chart with its dependencies as subcharts. */
function assembled(
  top: ArmadaChart,
  subcharts: ReadonlyMap<ArmadaChart, readonly ArmadaChart[]>,
  locate: (chart: ArmadaChart) => PackagedChart,
): PackagedChart {
  let count = 0;
  const assemble = (chart: ArmadaChart, trail: readonly ArmadaChart[]): PackagedChart => {
    const refuse = (cause: string): SlipwayError =>
      new SlipwayError(cause, 'remove one from dependencies: they are subcharts, not an order', top.document.source);
    const path = [...trail, chart];
    if (trail.includes(chart))
      throw refuse(`charts contain each other: ${path.map((one) => one.document.name).join(' -> ')}`);
    if (count++ > MAX_SUBCHARTS) throw refuse(`its dependencies make more than ${MAX_SUBCHARTS} subcharts`);
    const inner = subcharts.get(chart)!.map((subchart) => assemble(subchart, path));
    return withSubcharts(locate(chart), inner);
  };
  return assemble(top, []);
}
