// Copies units for a preview: into namespaces, under hosts and with secrets that are its own.
import { formatImage, parseImage } from '../../base/image-reference';
import {
  annotate,
  type Fields,
  fieldsAt,
  groupKindOf,
  isFields,
  labelOf,
  listAt,
  type Manifest,
} from '../../base/manifest';
import { isHostName, shorten, shortHash } from '../../base/names';
import { podTemplateOf } from '../../base/pods';
import { SlipwayError } from '../../base/problems';
import { CONTROLLERS } from '../../synth/gitops/drivers';
import type { Preview, UnitCopy } from '../../synth/previews/record';
import { exposedHosts } from '../../synth/routes';
import type { Recipe } from '../../synth/secrets/inventory';
import { type Template, toReference } from '../../synth/secrets/template';
import { RELEASE } from '../../synth/workloads/release';

/** Their data is another environment's, and cannot be made anew. */
const FOREIGN_SECRETS = new Set(['SealedSecret', 'ExternalSecret']);
const APPLIERS = new Set([...CONTROLLERS.map(({ applierKind }) => applierKind), 'ApplicationSet.argoproj.io']);
const NAMESPACE_KEYS = new Set(['namespace', 'kubernetes.io/metadata.name']);
const PROTECTION: Readonly<Record<string, RegExp>> = {
  'argocd.argoproj.io/sync-options': /^(Prune|Delete)=/,
  'argocd.argoproj.io/compare-options': /^IgnoreExtraneous$/,
  'kustomize.toolkit.fluxcd.io/prune': /./,
};

export interface CopyInput {
  readonly name: string;
  readonly units: readonly UnitCopy[];
  /** All of the cluster's. */
  readonly namespaces: readonly Manifest[];
  readonly recipes: readonly Recipe[];
  /** The preview's own name for a stored value. */
  readonly valueName: (name: string) => string;
  /** Other whole texts to replace, given the object that holds them: images and public certificates. */
  readonly replace: (text: string, label: string) => string;
}

export class PreviewCopy {
  readonly hosts: ReadonlyMap<string, string>;
  readonly leftOut: string[];
  private readonly namespaces: ReadonlyMap<string, string>;
  /** How objects name each other across namespaces: as hosts, and in annotations. */
  private readonly addresses: ReadonlyMap<string, string>;
  private readonly references = new Map<string, string>();

  constructor(private readonly input: CopyInput) {
    const all = input.units.flatMap(({ objects }) => objects.map(({ manifest }) => manifest));
    const objects = all.filter(({ metadata }) => metadata.namespace);
    this.leftOut = all.filter(({ kind, metadata }) => !metadata.namespace && kind !== 'Namespace').map(labelOf);
    const foreign = objects.find((each) => FOREIGN_SECRETS.has(each.kind) || each.sops !== undefined);
    if (foreign)
      throw new SlipwayError(
        `${labelOf(foreign)} holds the cluster's own secret values`,
        'make its values Credentials',
      );
    const installer = objects.find(installsElsewhere);
    if (installer)
      throw new SlipwayError(
        `${labelOf(installer)} installs into another namespace than its own, so a copy would take over the original's objects`,
        'leave its unit out, which shares it; or render the chart with a HelmChart',
      );
    this.namespaces = new Map(objects.map(({ metadata }) => [metadata.namespace!, this.named(metadata.namespace!)]));
    this.hosts = new Map(exposedHosts(objects).map(({ host }) => [host, hostFor(host, input.name)]));
    const addresses = new Map(this.hosts);
    for (const { kind, metadata } of objects) {
      const { name, namespace } = metadata;
      const own = this.namespaces.get(namespace!)!;
      this.references.set(`${namespace}/${name}`, `${own}/${name}`).set(`${namespace}-${name}@`, `${own}-${name}@`);
      if (kind === 'Service') addresses.set(`${name}.${namespace}`, `${name}.${own}`);
    }
    this.addresses = addresses;
  }

  private named(name: string): string {
    return shorten(`${this.input.name}-${name}`);
  }

  units(release: string): Preview['units'] {
    const { units } = this.input;
    const isCopied = (name: string): boolean => units.some((unit) => unit.name === name);
    const depthOf = ({ dependsOn }: UnitCopy): number =>
      1 + Math.max(0, ...units.filter(({ name }) => dependsOn.includes(name)).map(depthOf));
    const undefinedYet = new Set(this.namespaces.keys());
    return units
      .toSorted((a, b) => depthOf(a) - depthOf(b))
      .map((unit) => {
        const objects = unit.objects.filter(({ manifest }) => manifest.metadata.namespace);
        // The first unit that uses a Namespace holds it, so that it leaves with the preview.
        const namespaces = objects
          .map(({ manifest }) => manifest.metadata.namespace!)
          .filter((each) => undefinedYet.delete(each));
        return {
          name: this.named(unit.name),
          original: unit.name,
          namespace: this.namespaces.get(unit.namespace ?? '') ?? this.named(unit.name),
          dependsOn: unit.dependsOn
            .filter((name) => !name.startsWith('_'))
            .map((name) => (isCopied(name) ? this.named(name) : name)),
          objects: [
            ...namespaces.map((name) => ({ manifest: this.namespace(name), traits: {} })),
            ...objects.map((each) => ({ ...each, manifest: this.object(each.manifest, release) })),
          ],
        };
      });
  }

  private namespace(name: string): Manifest {
    const { labels } = this.input.namespaces.find(({ metadata }) => metadata.name === name)?.metadata ?? {};
    const metadata = { name: this.named(name), labels: { ...labels, 'slipway/preview': this.input.name } };
    return this.rewritten({ apiVersion: 'v1', kind: 'Namespace', metadata }, '') as Manifest;
  }

  private object(original: Manifest, release: string): Manifest {
    const label = labelOf(original);
    const manifest = this.rewritten(original, label) as Manifest;
    manifest.metadata.name = original.metadata.name;
    const annotations = manifest.metadata.annotations ?? {};
    for (const [key, text] of Object.entries(annotations)) {
      const options = text.split(',');
      const kept = options.filter((option) => !PROTECTION[key]?.test(option)).join(',');
      annotations[key] = kept.replace(/[a-z0-9.-]+(\/[a-z0-9.-]+|@)/g, (found) => this.references.get(found) ?? found);
      if (kept === '' && text !== '') delete annotations[key];
    }
    const recipe = this.input.recipes.find((each) => each.label === label);
    if (recipe) {
      delete manifest.data;
      const entries = recipe.entries.map(([key, template]) => [key, toReference(this.template(template, label))]);
      manifest.stringData = Object.fromEntries(entries);
    }
    // What ties a claim or a Service to the original's volume, data or address.
    const spec = fieldsAt(manifest, 'spec') ?? {};
    if (manifest.kind === 'PersistentVolumeClaim')
      for (const key of ['volumeName', 'selector', 'dataSource', 'dataSourceRef']) delete spec[key];
    if (manifest.kind === 'Service') {
      for (const key of ['loadBalancerIP', 'externalIPs', 'healthCheckNodePort', 'clusterIPs']) delete spec[key];
      if (spec.clusterIP !== 'None') delete spec.clusterIP;
      for (const port of listAt(spec, 'ports')) delete port.nodePort;
    }
    const pod = podTemplateOf(manifest);
    if (pod && fieldsAt(pod, 'metadata', 'annotations')?.[RELEASE]) annotate(pod, RELEASE, shortHash(release));
    return manifest;
  }

  private template(template: Template, label: string): Template {
    return template.map((part) => {
      if (typeof part === 'string') return this.text(part, label);
      if ('of' in part) return { ...part, of: this.template(part.of, label) };
      return 'value' in part ? { ...part, value: this.input.valueName(part.value) } : part;
    });
  }

  private rewritten(value: unknown, label: string, key = ''): unknown {
    if (typeof value === 'string')
      return (NAMESPACE_KEYS.has(key) && this.namespaces.get(value)) || this.text(value, label);
    if (Array.isArray(value)) return value.map((entry) => this.rewritten(entry, label));
    if (!isFields(value)) return value;
    const entries = Object.entries(value).map(([name, inner]) => [name, this.rewritten(inner, label, name)]);
    return Object.fromEntries(entries) as Fields;
  }

  private text(text: string, label: string): string {
    const replaced = this.input.replace(text, label);
    if (replaced !== text || !text.includes('.')) return replaced;
    return text.replace(/[\w*.-]+/g, (word) => {
      const host = this.hosts.get(word);
      if (host) return host;
      // A Service is `[pod.]name.namespace[.svc[.domain]]`.
      const [, pod = '', service = '', rest = ''] = /^([\w-]+\.)??([\w-]+\.[\w-]+)(\.svc(?:\..*)?)?$/.exec(word) ?? [];
      return this.addresses.has(service) && !this.hosts.has(service) ? pod + this.addresses.get(service) + rest : word;
    });
  }
}

function installsElsewhere(manifest: Manifest): boolean {
  if (APPLIERS.has(groupKindOf(manifest))) return true;
  const spec = manifest.kind === 'HelmRelease' ? fieldsAt(manifest, 'spec') : undefined;
  return ['targetNamespace', 'storageNamespace', 'kubeConfig'].some((key) => spec?.[key] !== undefined);
}

/** It keeps the depth of the name, so a wildcard record and certificate for the original cover it too. */
function hostFor(host: string, preview: string): string {
  const [first = '', ...rest] = host.split('.');
  if (first === '*' && rest.length > 0) return ['*', preview, ...rest].join('.');
  if (!isHostName(host)) throw new SlipwayError('a route of these units answers on every host', 'give it a host');
  return rest.length < 2 ? `${preview}.${host}` : [shorten(`${first}-${preview}`), ...rest].join('.');
}

/** An image under its own name, with another tag. */
export function retagged(image: string, { tag, digest }: { tag?: string; digest?: string }): string {
  return formatImage({ name: parseImage(image)!.name, tag, digest });
}
