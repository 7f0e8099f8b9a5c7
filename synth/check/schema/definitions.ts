import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
// Where the schema of a custom kind comes from: a CRD in the cluster, one that the user points to, a bundle's, or ours.
import { remembering } from '../../../base/collections';
import { onFiles } from '../../../base/files';
import { type Fields, fieldsAt, groupKindOf, groupOf, listAt, type Manifest, textAt } from '../../../base/manifest';
import { isDnsSubdomain } from '../../../base/names';
import { orRefusal, SlipwayError } from '../../../base/problems';
import { parseYaml, readText } from '../../../base/yaml/read';
import type { ClusterModel, Finding, Item } from '../../model';
import { BROUGHT_CRDS } from '../settings';
import { SCHEMAS_FOLDER } from './built-in';

export interface Definition {
  /** Undefined if the CRD has none for this version. */
  readonly schema?: Fields;
  readonly discardsStatus: boolean;
  /** It is ours, which leaves some fields and defaults out. */
  readonly isShipped?: boolean;
  /** Set if the cluster's own CRD does not serve this version: those that it does. */
  readonly servedInstead?: readonly string[];
}

export class Definitions {
  /** By `Kind.group`. */
  private readonly given = new Map<string, Fields>();

  /** Of two CRDs for one kind, the later counts. */
  constructor(crds: readonly Fields[]) {
    for (const crd of crds) this.given.set(`${kindOf(crd)}.${textAt(crd, 'spec', 'group')}`, crd);
  }

  /** The CRDs of these objects, but for those that come with Slipway. */
  givenFor(manifests: readonly Manifest[]): Fields[] {
    const kinds = new Set(manifests.map(groupKindOf));
    return [...this.given].filter(([kind]) => kinds.has(kind)).map(([, crd]) => crd);
  }

  /** The kind's name in the API's paths. Without a CRD at hand, it is what most projects would choose. */
  resourceOf(manifest: Pick<Manifest, 'apiVersion' | 'kind'>): string {
    const given = textAt(this.given.get(groupKindOf(manifest)), 'spec', 'names', 'plural');
    const kind = manifest.kind.toLowerCase();
    if (given ?? kind === 'endpoints') return given ?? kind;
    return /(s|x|ch|sh)$/.test(kind) ? `${kind}es` : `${kind.replace(/(?<![aeou])y$/, 'ie')}s`;
  }

  isClusterScoped(groupKind: string): boolean {
    return textAt(this.given.get(groupKind), 'spec', 'scope') === 'Cluster';
  }

  find(manifest: Manifest): Definition | undefined {
    const own = this.given.get(groupKindOf(manifest));
    const crd = own ?? shippedFor(groupOf(manifest)).find((one) => kindOf(one) === manifest.kind);
    const served = listAt(crd, 'spec', 'versions').filter((version) => version.served !== false);
    const version = served.find(({ name }) => name === manifest.apiVersion.split('/')[1]);
    if (version) {
      const discardsStatus = fieldsAt(version, 'subresources', 'status') !== undefined || !own;
      return { schema: fieldsAt(version, 'schema', 'openAPIV3Schema'), discardsStatus, isShipped: !own };
    }
    return own && served.length > 0
      ? { discardsStatus: true, servedInstead: served.map(({ name }) => String(name)) }
      : undefined;
  }

  /** The versions in which the kind's own CRD serves the same objects. */
  versionsOf(manifest: Manifest): string[] {
    const versions = listAt(this.given.get(groupKindOf(manifest)), 'spec', 'versions');
    return versions.flatMap(({ name, served }) => (served === false ? [] : String(name)));
  }

  /** The kinds of a group that have a CRD at hand. The group may have more. */
  kindsIn(group: string): string[] {
    return [...this.given.values(), ...shippedFor(group)]
      .filter((crd) => textAt(crd, 'spec', 'group') === group)
      .map(kindOf);
  }
}

export function definitionsOf(cluster: ClusterModel, items: readonly Item[], findings: Finding[]): Definitions {
  const listed = (cluster.settings.crds ?? []).flatMap((path) => {
    const crds = orRefusal(() => readDefinitions(cluster.platform.settings.projectDir, path));
    if (!(crds instanceof SlipwayError)) return crds;
    const { reason, fix, source } = crds;
    findings.push({ at: cluster.owner, rule: 'unreadable-crds', cause: `crds: ${reason}`, fix, source });
    return [];
  });
  const brought = cluster.declared(BROUGHT_CRDS).map(({ value }) => value);
  return new Definitions([...brought, ...listed, ...items.map(({ manifest }) => manifest)].filter(isDefinition));
}

function kindOf(crd: Fields): string {
  return textAt(crd, 'spec', 'names', 'kind') ?? '';
}

function isDefinition(object: Fields): boolean {
  return object.kind === 'CustomResourceDefinition' && object.apiVersion === 'apiextensions.k8s.io/v1';
}

const shippedFor = remembering((group): readonly Fields[] => {
  const file = join(SCHEMAS_FOLDER, 'crds', `${group}.json`);
  return isDnsSubdomain(group) && existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : [];
});

/** The CRDs in a file, or in the YAML and JSON files below a folder. Other objects are passed over. */
export function readDefinitions(projectDir: string, path: string): Fields[] {
  const crds = filesAt(projectDir, path)
    .flatMap((file) => parseYaml(readText(resolve(projectDir, file), file), file))
    .flatMap(({ value }) => (Array.isArray(value) ? listAt({ value }, 'value') : [fieldsAt(value) ?? {}]))
    .flatMap((object) => [object, ...listAt(object, 'items')])
    .filter(isDefinition);
  if (crds.length > 0) return crds;
  const fix = "point to CRDs of apiextensions.k8s.io/v1, such as the output of 'kubectl get crd -o yaml'";
  throw new SlipwayError('there is no CustomResourceDefinition in it', fix, path);
}

function filesAt(projectDir: string, path: string): string[] {
  const full = resolve(projectDir, path);
  return onFiles(path, 'it cannot be read', "correct the path, which starts from the project's folder", () => {
    if (!statSync(full).isDirectory()) return [path];
    return readdirSync(full, { withFileTypes: true })
      .filter((entry) => !entry.name.startsWith('.') && (entry.isDirectory() || /\.(ya?ml|json)$/i.test(entry.name)))
      .map(({ name }) => posix.join(path, name))
      .sort()
      .flatMap((inner) => filesAt(projectDir, inner));
  });
}
