// Helm's record of a release, which holds its chart, its values and what they rendered to.
import { resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { type Fields, fieldsAt, listAt, type Manifest, textAt } from '../../../base/manifest';
import { SlipwayError } from '../../../base/problems';
import { toYaml } from '../../../base/yaml/write';
import { openChart } from '../../../readers/helm/chart';
import { parseObjects } from '../../../readers/manifests';
import type { Release } from '../model';
import type { LiveOptions } from './live';

export const RELEASE_RECORD = 'helm.sh/release.v1';
const LARGEST_RECORD = 2 ** 28;

/** The deployed releases among a namespace's objects. One that is left out has its objects imported one by one. */
export function releasesIn(
  objects: readonly Manifest[],
  options: Omit<LiveOptions, 'namespaces'>,
  notes: string[],
): Release[] {
  const secrets = new Map(objects.filter(({ kind }) => kind === 'Secret').map((each) => [each.metadata.name, each]));
  const ofFlux = new Set(
    objects.flatMap(({ metadata }) =>
      metadata.labels?.['helm.toolkit.fluxcd.io/name']
        ? (metadata.annotations?.['meta.helm.sh/release-name'] ?? [])
        : [],
    ),
  );
  return [...secrets.values()].flatMap((secret) => {
    const { name = '', status, owner } = secret.metadata.labels ?? {};
    if (secret.type !== RELEASE_RECORD || owner !== 'helm' || status !== 'deployed' || ofFlux.has(name)) return [];
    if (options.releases?.includes(name) === false) return [];
    const record = recordIn(secret);
    const path = options.charts.get(name);
    const files = path ? openChart(resolve(path), path).files : chartFiles(fieldsAt(record, 'chart') ?? {});
    const manifest = textAt(record, 'manifest') ?? '';
    const needsOthers = listAt(record, 'chart', 'metadata', 'dependencies').length > 0;
    if (!path && (needsOthers || /^# Source: [^/]+\/charts\//m.test(manifest))) {
      notes.push(
        `The release ${name} is imported as plain objects: Helm keeps no subcharts. For a HelmChart, pass --chart ${name}=PATH.`,
      );
      return [];
    }
    const hooks = listAt(record, 'hooks').filter(
      ({ kind, events }) => kind === 'Job' && /install|upgrade/.test(String(events)),
    );
    for (const hook of hooks)
      notes.push(
        `The hook Job/${String(hook.name)} of ${name} runs once more at the first sync, unless you exclude it.`,
      );
    return {
      name,
      namespace: String(secret.metadata.namespace),
      chartName: textAt(record, 'chart', 'metadata', 'name') ?? name,
      files,
      values: fieldsAt(record, 'config') ?? {},
      objects: releaseObjects(secret).map((object) => withLiveData(object, secrets)),
      isLive: true,
    };
  });
}

/** What a record says that Helm applied, without its hooks. */
export function releaseObjects(secret: Manifest): Manifest[] {
  return parseObjects(textAt(recordIn(secret), 'manifest') ?? '', secret.metadata.name).map(({ manifest }) => manifest);
}

function recordIn(secret: Manifest): Fields {
  try {
    const packed = Buffer.from(Buffer.from(textAt(secret, 'data', 'release') ?? '', 'base64').toString(), 'base64');
    return JSON.parse(gunzipSync(packed, { maxOutputLength: LARGEST_RECORD }).toString());
  } catch {
    throw new SlipwayError(
      `Helm's record ${secret.metadata.name} is damaged`,
      'run helm upgrade once, or choose others with --release',
    );
  }
}

function chartFiles(chart: Fields): Map<string, Buffer> {
  const files = new Map([
    ['Chart.yaml', Buffer.from(toYaml(fieldsAt(chart, 'metadata') ?? {}))],
    ['values.yaml', Buffer.from(toYaml(fieldsAt(chart, 'values') ?? {}))],
  ]);
  const schema = textAt(chart, 'schema');
  if (schema) files.set('values.schema.json', Buffer.from(schema, 'base64'));
  for (const { name, data } of [...listAt(chart, 'templates'), ...listAt(chart, 'files')]) {
    const steps = String(name).split(/[\\/]/);
    if (steps.includes('') || steps.includes('..'))
      throw new SlipwayError(
        `its chart has a file outside its folder, ${JSON.stringify(name)}`,
        'pass the chart with --chart',
      );
    files.set(String(name), Buffer.from(typeof data === 'string' ? data : '', 'base64'));
  }
  return files;
}

/** Someone may have changed a password since. Keys that the chart did not render stay the cluster's. */
function withLiveData(object: Manifest, secrets: ReadonlyMap<string, Manifest>): Manifest {
  const live = object.kind === 'Secret' ? fieldsAt(secrets.get(object.metadata.name), 'data') : undefined;
  if (!live) return object;
  const { stringData: _, ...rest } = object;
  const rendered = Object.entries({ ...fieldsAt(object, 'data'), ...fieldsAt(object, 'stringData') });
  return { ...rest, data: Object.fromEntries(rendered.map(([key, value]) => [key, value ? (live[key] ?? '') : ''])) };
}
