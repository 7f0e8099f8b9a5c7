// One armada/Chart/v1 document.
import { posix } from 'node:path';
import { type Fields, fieldsAt, valueAt } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import * as is from '../../tree/props';
import { filesUnder } from '../archive';
import type { ArmadaDocument } from './armada-documents';
import { CHART_FILE, describeChart, missingChart, type ShelvedChart } from './charts';
import type { PackagedChart } from './model';
import { isSet, otherSettings, type Reading } from './reading';

const DEFAULT_TIMEOUT_SECONDS = 900;

interface ChartData {
  chart_name: string;
  release: string;
  namespace: string;
  values: Fields;
  source: Fields;
  dependencies: string[];
  timeout: number;
  wait: Fields;
  install: Fields;
  upgrade: Fields;
  test: Fields | boolean;
}

const SHAPE: is.Shape<ChartData> = {
  chart_name: is.required(is.text),
  release: is.required(is.objectName),
  namespace: is.required(is.dnsLabel),
  values: is.fields,
  source: is.required(is.fields),
  dependencies: is.listOf(is.text),
  timeout: is.integer(1),
  wait: is.fields,
  install: is.fields,
  upgrade: is.fields,
  test: is.either(is.fields, is.flag),
};

interface Source {
  type: string;
  location: string;
  subpath: string;
}

const SOURCE: is.Shape<Source> = {
  type: is.required(is.oneOf(['tar', 'git', 'local'])),
  location: is.required(is.text),
  subpath: is.anyText,
};

export interface ArmadaChart {
  readonly document: ArmadaDocument;
  readonly data: Partial<ChartData>;
  readonly origin: Partial<Source>;
  readonly timeoutSeconds: number;
  readonly hooks: boolean;
  readonly unsupported: readonly string[];
}

export function readChart(reading: Reading, document: ArmadaDocument): ArmadaChart {
  const data = reading.fields<ChartData>(document, 'data.', SHAPE);
  const part = <T>(key: keyof ChartData, shape: is.Shape<T>): Partial<T> =>
    data[key] ? reading.fields({ value: data[key], source: document.source }, `data.${key}.`, shape) : {};
  const skipsHooks = (key: 'install' | 'upgrade'): boolean =>
    part<{ no_hooks: boolean }>(key, { no_hooks: is.flag }).no_hooks === true;
  const [onInstall, onUpgrade] = [skipsHooks('install'), skipsHooks('upgrade')];
  const { timeout = data.timeout } = part<{ timeout: number }>('wait', { timeout: is.integer(1) });
  const test = fieldsAt(data, 'test');
  const unsupported = [
    ...otherSettings(document.value, '', Object.keys(SHAPE)),
    ...otherSettings(data.wait, 'wait.', ['timeout']),
    // These two ask for something by being empty: not to wait.
    ...(Array.isArray(data.wait?.resources) ? ['wait.resources'] : []),
    ...(valueAt(data.wait, 'native', 'enabled') === false ? ['wait.native'] : []),
    ...otherSettings(data.install, 'install.', ['no_hooks']),
    ...otherSettings(data.upgrade, 'upgrade.', ['no_hooks']),
    ...(onInstall === onUpgrade ? [] : [`${onInstall ? 'install' : 'upgrade'}.no_hooks`]),
    ...(test?.enabled !== false && isSet(data.test) ? ['test'] : []),
    ...(fieldsAt(document.value, 'protected') ? ['protected'] : []),
  ];
  return {
    document,
    data,
    origin: part<Source>('source', SOURCE),
    timeoutSeconds: timeout ?? DEFAULT_TIMEOUT_SECONDS,
    hooks: !(onInstall && onUpgrade),
    unsupported: [...new Set(unsupported)],
  };
}

/** The source's address is only ever a hint at which of the bundle's charts is meant. */
export function locateChart(reading: Reading, chart: ArmadaChart, shelf: readonly ShelvedChart[]): PackagedChart {
  const { type, location = '', subpath = '' } = chart.origin;
  const { source } = chart.document;
  const folder = posix.join(location, subpath).replace(/\/$/, '');
  if (type === 'local' && reading.files.has(`${folder}/${CHART_FILE}`)) {
    return describeChart(filesUnder(reading.files, folder), reading.labelOf(folder));
  }
  const file = type === 'tar' ? posix.basename(location.replace(/[?#].*/s, '').replace(/%2B/gi, '+')) : undefined;
  const exact = shelf.find((candidate) => candidate.file === file);
  if (exact) return exact;

  const names = [posix.basename(subpath), chart.data.chart_name];
  const alike = names.map((name) => shelf.filter((one) => one.name === name)).find((all) => all.length > 0) ?? [];
  const [found] = alike;
  if (!found) throw missingChart(file ?? `'${chart.data.chart_name}'`, shelf, source);
  if (alike.length > 1) {
    const cause = `its source names none of ${alike.map((one) => one.file).join(', ')}`;
    throw new SlipwayError(cause, 'end source.location with the name of one, or remove the others', source);
  }
  if (file && !file.includes(`${found.name}-${found.version}.`)) {
    const cause = `its source names ${file}, but the bundle has ${found.name} ${found.version}, which is used`;
    reading.warn(source, cause, 'add that archive, or correct source.location', 'bundle-chart-version');
  }
  return found;
}
