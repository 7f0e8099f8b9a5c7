// The FluxCD layout: a kustomization of HelmReleases, with their values in generated Secrets.
import { type Fields, fieldsAt, groupOf, textAt } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import * as is from '../../tree/props';
import { missingChart, type ShelvedChart } from './charts';
import { layersOf } from './flux-values';
import { build, type BundleObject, kustomizationIn } from './kustomization';
import type { Contents, PackagedChart, Release } from './model';
import { otherSettings, type Reading } from './reading';

export const FLUX_FOLDER = 'fluxcd-manifests';
const DEFAULT_TIMEOUT = '5m';
const SECONDS: Readonly<Record<string, number>> = { h: 3600, m: 60, s: 1, ms: 0.001 };
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|[hms])/g;

interface Spec {
  chart: Fields;
  releaseName: string;
  targetNamespace: string;
  timeout: string;
  suspend: boolean;
  dependsOn: Fields[];
  values: Fields;
  valuesFrom: Fields[];
  install: Fields;
  upgrade: Fields;
}

const SHAPE: is.Shape<Spec> = {
  chart: is.required(is.fields),
  releaseName: is.objectName,
  targetNamespace: is.dnsLabel,
  timeout: is.textThat(
    "a duration such as '30m'",
    (text) => text.replace(DURATION_PART, '') === '' && secondsIn(text) > 0,
  ),
  suspend: is.flag,
  dependsOn: is.listOf(is.fields),
  values: is.fields,
  valuesFrom: is.listOf(is.fields),
  install: is.fields,
  upgrade: is.fields,
};

interface ChartSpec {
  chart: string;
  version: string | number;
  sourceRef: Fields;
}

const NUMBER = is.satisfying('a number', (given) => typeof given === 'number');
const CHART_SPEC: is.Shape<ChartSpec> = {
  chart: is.required(is.text),
  version: is.either(is.text, NUMBER),
  sourceRef: is.required(is.fields),
};

function secondsIn(duration: string): number {
  const parts = [...duration.matchAll(DURATION_PART)];
  return Math.ceil(parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * SECONDS[unit!]!, 0));
}

export function readFlux(reading: Reading, shelf: readonly ShelvedChart[]): Contents | undefined {
  for (const folder of [FLUX_FOLDER, `${FLUX_FOLDER}/base`]) {
    if (kustomizationIn(reading, folder)) continue;
    return reading.error(reading.name, `it has no ${folder}/kustomization.yaml`, 'add it: the FluxCD layout needs it');
  }
  const objects = build(reading, FLUX_FOLDER);
  const helmReleases = objects.filter(({ manifest }) => manifest.kind === 'HelmRelease' && isFlux(manifest));
  const reader = new ReleaseReader(reading, objects, helmReleases, shelf);
  const releases = helmReleases.map((object) => reader.read(object));
  // The charts are rendered here, so Flux's sources, with their platform-internal addresses, are not needed.
  const others = objects.filter(
    (object) => !isFlux(object.manifest) && !reader.consumed.has(object) && !isNeedless(object),
  );
  return { releases, objects: others, unreleased: [] };
}

function isFlux(manifest: BundleObject['manifest']): boolean {
  return /^(helm|source)\.toolkit\.fluxcd\.io$/.test(groupOf(manifest));
}

/** A Namespace that says no more than its name is made anyway, and the system's own are not a bundle's to manage. */
function isNeedless({ manifest: { kind, metadata } }: BundleObject): boolean {
  return (
    kind === 'Namespace' && (/^(kube-|default$)/.test(metadata.name) || !(metadata.labels ?? metadata.annotations))
  );
}

class ReleaseReader {
  /** The Secrets and ConfigMaps that hold values. */
  readonly consumed = new Set<BundleObject>();

  constructor(
    private readonly reading: Reading,
    private readonly objects: readonly BundleObject[],
    private readonly helmReleases: readonly BundleObject[],
    private readonly shelf: readonly ShelvedChart[],
  ) {}

  read(object: BundleObject): Release {
    const { manifest, source } = object;
    const { name, namespace: home } = manifest.metadata;
    const given = fieldsAt(manifest, 'spec');
    const spec = this.reading.fields<Spec>({ value: given, source }, 'spec.', SHAPE);
    const wanted = spec.chart ? this.chartOf(object, spec.chart.spec) : {};
    const namespace = spec.targetNamespace ?? home;
    const [onInstall, onUpgrade] = [spec.install?.disableHooks === true, spec.upgrade?.disableHooks === true];
    const consume = (kind: string, holder: string): BundleObject | undefined => {
      const found = this.find(kind, holder, home);
      if (found) this.consumed.add(found);
      return found;
    };
    return {
      id: this.idOf(object),
      names: [name, `${namespace}/${name}`, this.idOf(object), ...(wanted.chart ? [wanted.chart] : [])],
      releaseName: spec.releaseName ?? (spec.targetNamespace ? `${spec.targetNamespace}-${name}` : name),
      namespace,
      group: textAt(manifest, 'metadata', 'labels', 'chart_group'),
      after: (spec.dependsOn ?? []).flatMap((entry) => this.dependency(object, entry) ?? []),
      timeoutSeconds: secondsIn(spec.timeout ?? DEFAULT_TIMEOUT),
      hooks: !(onInstall && onUpgrade),
      suspended: spec.suspend ?? false,
      layers: layersOf(this.reading, source, spec, consume),
      overrides: [],
      unsupported: [
        ...otherSettings(given, '', [...Object.keys(SHAPE), 'interval', 'storageNamespace', 'maxHistory']),
        ...otherSettings(fieldsAt(spec.chart, 'spec'), 'chart.spec.', ['chart', 'version', 'sourceRef', 'interval']),
        ...otherSettings(spec.install, 'install.', ['disableHooks', 'createNamespace']),
        ...otherSettings(spec.upgrade, 'upgrade.', ['disableHooks']),
        ...(onInstall === onUpgrade ? [] : [`${onInstall ? 'install' : 'upgrade'}.disableHooks`]),
      ],
      source,
      chart: () => chartFor(wanted.chart ?? name, String(wanted.version ?? '*'), this.shelf, source),
    };
  }

  private chartOf({ manifest, source }: BundleObject, value: unknown): Partial<ChartSpec> {
    const wanted = this.reading.fields({ value, source }, 'spec.chart.spec.', CHART_SPEC);
    const [kind = '', name = '', namespace] = ['kind', 'name', 'namespace'].map((key) => textAt(wanted.sourceRef, key));
    const home = manifest.metadata.namespace;
    // A source in another namespace may be the platform's own.
    if (wanted.sourceRef && (namespace ?? home) === home && !this.find(kind, name, home)) {
      const cause = `its chart comes from the ${kind} '${name}', which the bundle does not have`;
      this.reading.error(source, cause, `correct sourceRef, or add it to ${FLUX_FOLDER}/base`);
    }
    return wanted;
  }

  private dependency({ manifest, source }: BundleObject, entry: Fields): string | undefined {
    const [name = '', home] = [textAt(entry, 'name'), manifest.metadata.namespace];
    const namespace = textAt(entry, 'namespace') ?? home;
    const found = this.find('HelmRelease', name, namespace);
    if (found && this.helmReleases.includes(found)) return this.idOf(found);
    const cause = `it depends on the HelmRelease '${name}', which the bundle does not have`;
    if (namespace === home) return this.reading.error(source, cause, 'correct or remove the name');
    return this.reading.warn(source, cause, "add it to the cluster, and to the bundle's dependsOn");
  }

  private idOf({ manifest: { metadata } }: BundleObject): string {
    const first = this.helmReleases.find((other) => other.manifest.metadata.name === metadata.name);
    return first?.manifest.metadata === metadata ? metadata.name : `${metadata.namespace}-${metadata.name}`;
  }

  private find(kind: string, name: string, namespace: string | undefined): BundleObject | undefined {
    return this.objects.find(
      ({ manifest }) =>
        manifest.kind === kind &&
        manifest.metadata.name === name &&
        (manifest.metadata.namespace ?? namespace) === namespace,
    );
  }
}

function chartFor(name: string, range: string, shelf: readonly ShelvedChart[], source: string): PackagedChart {
  const { maxSatisfying, validRange } = require('semver') as typeof import('semver');
  const alike = shelf.filter((chart) => chart.name === name);
  const versions = alike.map(({ version }) => version);
  // A bundle's build fills in placeholders such as REPLACE_HELM_CHART_VERSION; its source has them still.
  const isOpen = range === '*' || (validRange(range) === null && /^[^\d]/.test(range));
  const best = versions.includes(range) ? range : maxSatisfying(versions, range);
  const found = isOpen && alike.length === 1 ? alike[0] : alike.find(({ version }) => version === best);
  if (found) return found;
  if (!isOpen || alike.length === 0)
    throw missingChart(isOpen ? `'${name}'` : `'${name}' ${range}`, alike.length > 0 ? alike : shelf, source);
  throw new SlipwayError(
    `the version '${range}' does not choose among ${name} ${versions.join(', ')}`,
    'name one',
    source,
  );
}
