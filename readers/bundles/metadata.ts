// metadata.yaml, which both layouts may have.
import { type Fields, isFields } from '../../base/manifest';
import { isDnsSubdomain } from '../../base/names';
import * as is from '../../tree/props';
import { isSet, type Located, type Reading } from './reading';

export const METADATA_FILE = 'metadata.yaml';
const NODE_ROLES = ['controller', 'worker'] as const;
export type NodeRole = (typeof NODE_ROLES)[number];
export type NodeLabels = Readonly<Record<NodeRole, Readonly<Record<string, string>>>>;

export interface BundleMetadata {
  readonly appName?: string;
  readonly nodeLabels: NodeLabels;
  readonly disabledCharts: readonly string[];
  readonly minKubeVersion?: string;
  readonly maxKubeVersion?: string;
  readonly source: string;
}

const LABEL_NAME = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf('/');
  return LABEL_NAME.test(key.slice(slash + 1)) && (slash < 0 || isDnsSubdomain(key.slice(0, slash)));
}

export function isLabelValue(value: string): boolean {
  return value === '' || LABEL_NAME.test(value);
}

const KUBE_VERSION = is.satisfying(
  "a version such as '1.32' or '1.32.2'",
  (value) => (typeof value === 'string' || typeof value === 'number') && /^v?\d+\.\d+(\.\d+)?$/.test(String(value)),
);

const SHAPE = {
  app_name: is.text,
  labels: is.fields,
  disabled_charts: is.listOf(is.text),
  supported_k8s_version: is.fields,
  dependent_apps: is.listOf(is.anything),
};

/** Settings that tell the platform when to act by itself, with what to do in their place. */
const PLATFORM_SETTINGS: Readonly<Record<string, string>> = {
  behavior: 'the GitOps tool applies every commit; use the apply prop to say whether the bundle is installed',
  upgrades: 'to upgrade, commit the new bundle and its output',
};

export function readMetadata(reading: Reading, documents: readonly Located[]): BundleMetadata {
  const document = documents[0] ?? { value: {}, source: reading.labelOf(METADATA_FILE) };
  const { value, source } = document;
  if (documents.length > 1 || !isFields(value)) reading.error(source, 'it is not one YAML map', 'correct the file');
  const given = reading.fields<{
    app_name: string;
    labels: Fields;
    disabled_charts: string[];
    supported_k8s_version: Fields;
    dependent_apps: unknown[];
  }>(document, '', SHAPE);
  for (const [key, fix] of Object.entries(PLATFORM_SETTINGS)) {
    if (isFields(value) && isSet(value[key])) reading.warn(source, `${key} has no equivalent`, fix);
  }
  const needed = (given.dependent_apps ?? []).flat().filter((app) => isFields(app) && app.action !== 'ignore');
  if (needed.length > 0) {
    const names = needed.map((app) => (isFields(app) ? String(app.name) : '')).join(', ');
    const fix = 'add each to the cluster, and name it in dependsOn';
    reading.warn(source, `dependent_apps has no equivalent: ${names}`, fix);
  }
  const { minimum, maximum } = reading.fields<Record<'minimum' | 'maximum', string | number>>(
    { value: given.supported_k8s_version, source },
    'supported_k8s_version.',
    { minimum: KUBE_VERSION, maximum: KUBE_VERSION },
  );
  return {
    appName: given.app_name,
    nodeLabels: readLabels(reading, { value: given.labels ?? {}, source }),
    disabledCharts: given.disabled_charts ?? [],
    minKubeVersion: versionText(minimum),
    maxKubeVersion: versionText(maximum),
    source,
  };
}

/** Without quotes, YAML reads 1.30 as the number 1.3. */
function versionText(version: string | number | undefined): string | undefined {
  return typeof version === 'number' ? version.toFixed(2) : version?.replace(/^v/, '');
}

function readLabels(reading: Reading, { value, source }: Located<Fields>): NodeLabels {
  const labels: Record<NodeRole, Record<string, string>> = { controller: {}, worker: {} };
  for (const [key, given] of Object.entries(value)) {
    // The original's own comment calls workers `compute`.
    const role = NODE_ROLES.find((name) => name === (key === 'compute' ? 'worker' : key));
    const texts: unknown[] = [given ?? []].flat();
    if (!role || !texts.every((text) => typeof text === 'string')) {
      reading.error(source, `labels.${key} is not understood`, "give controller and worker, each as 'key=value, ...'");
      continue;
    }
    for (const pair of texts.join(',').match(/[^\s,]+/g) ?? []) {
      const [name = '', text, ...rest] = pair.split('=');
      if (text !== undefined && rest.length === 0 && isLabelKey(name) && isLabelValue(text)) labels[role][name] = text;
      else reading.error(source, `labels.${key} has '${pair}', which is not a label`, 'write it as key=value');
    }
  }
  return labels;
}

/** The bound that a version of Kubernetes breaks, if any. Only the parts that both state are compared. */
export function brokenBound({ minKubeVersion, maxKubeVersion }: BundleMetadata, version: string): string | undefined {
  const compare = (bound: string): number => {
    const [ours, theirs] = [version.split('.', 3), bound.split('.')];
    const differences = theirs.slice(0, ours.length).map((part, index) => parseInt(ours[index]!) - Number(part));
    return differences.find((difference) => difference !== 0) ?? 0;
  };
  if (minKubeVersion && compare(minKubeVersion) < 0) return `at least ${minKubeVersion}`;
  return maxKubeVersion && compare(maxKubeVersion) > 0 ? `at most ${maxKubeVersion}` : undefined;
}
