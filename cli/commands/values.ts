import { closest } from '../../base/names';
import { errorsIn, SlipwayError, SynthError } from '../../base/problems';
import { toYaml } from '../../base/yaml/write';
import { SHOWN_VALUES, type ShownValues } from '../../readers/bundles/shown';
import type { Published } from '../../synth/program/protocol';
import { published, runApp } from '../app';
import { CLUSTER_FLAG, type Command } from '../command';
import { formatFlags, formatOf, printJson } from '../format';
import { print, printError } from '../terminal';

/** With one of these, the values are not those that the user means. Other errors are often why one looks. */
const SPOILING_RULES = /^(invalid-(bundle|prop)|bundle-checksum|unknown-(chart|cluster)|not-vendored)$/;

export const values: Command = {
  summary: "Print the merged values of an application bundle's charts, with secrets hidden.",
  args: ['[BUNDLE]', '[CHART]'],
  flags: {
    cluster: CLUSTER_FLAG,
    layers: { description: 'Print each layer of values, lowest first, before the result' },
    ...formatFlags(),
  },
  examples: ['slipway values', 'slipway values openstack mariadb --cluster prod --layers'],
  run(call) {
    const reply = runApp({ mode: 'inspect', clusters: call.values('cluster'), topics: [SHOWN_VALUES.name] });
    const errors = errorsIn(reply.problems).filter(({ rule }) => SPOILING_RULES.test(rule));
    if (errors.length > 0) throw new SynthError(errors);
    const all = published(reply, SHOWN_VALUES);
    if (all.length === 0) {
      throw new SlipwayError('there is no AppBundle with a chart to install', 'add one, or name its cluster');
    }
    const ofBundle = narrow(all, 'bundle', call.args[0], ({ bundle }) => [bundle]);
    const chosen = narrow(ofBundle, 'enabled chart', call.args[1], ({ names }) => names);
    for (const { path, value } of chosen.filter((one) => !one.value.rendered)) {
      printError(
        `warning: ${path}: ${value.release} does not render, so all its text is hidden; 'slipway check' says why`,
      );
    }
    const withLayers = call.isSet('layers');
    if (formatOf(call) === 'json') {
      const releases = chosen.map(({ cluster, value: { bundle, release, namespace, layers, values: merged } }) => ({
        cluster,
        bundle,
        release,
        namespace,
        values: merged,
        layers: withLayers ? layers : undefined,
      }));
      printJson({ releases });
    } else {
      const documents = chosen.flatMap((one) => documentsOf(one, withLayers));
      print(documents.join('').trimEnd());
    }
    return 0;
  },
};

function narrow(
  all: readonly Published<ShownValues>[],
  noun: string,
  wanted: string | undefined,
  namesOf: (shown: ShownValues) => readonly string[],
): readonly Published<ShownValues>[] {
  const found = all.filter(({ value }) => wanted === undefined || namesOf(value).includes(wanted));
  if (found.length > 0) return found;
  const known = [...new Set(all.map(({ value }) => namesOf(value)[0]!))];
  const guess = closest(wanted ?? '', known);
  throw new SlipwayError(
    `there is no ${noun} '${wanted}'`,
    guess ? `did you mean '${guess}'?` : `name one of ${known.join(', ')}`,
  );
}

function documentsOf({ path, value }: Published<ShownValues>, withLayers: boolean): string[] {
  const titled = (title: string, body: object): string =>
    toYaml(body).replace('\n', () => `\n# ${path}/${value.release}: ${title.replace(/\p{Cc}/gu, ' ')}\n`);
  const layers = withLayers ? value.layers.map((layer) => titled(layer.name, layer.values)) : [];
  return [...layers, titled('merged values', value.values)];
}
