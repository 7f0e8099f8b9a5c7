// One cluster's output on one side of a diff. Files are parsed only when something asks for them.
import { ensure, groupBy } from '../../base/collections';
import { groupKindOf, identityOf, listAt, type Manifest, textAt } from '../../base/manifest';
import { parseYaml } from '../../base/yaml/read';
import { MOVED_AWAY_FILE } from '../../synth/gitops/moves';
import { KUSTOMIZATION_FILE } from '../../synth/output/serialize';
import type { Files } from './base';

/** An object, and the folder that holds it: a unit, or under Flux one phase of a unit. */
export interface Placed {
  readonly manifest: Manifest;
  readonly folder: string;
}

/** An object that differs between the two sides. At least one of the two is there. */
export interface Pair {
  readonly before?: Placed;
  readonly after?: Placed;
}

const BASE = /^ *- "?\.\.\/([\w.-]+)/m;

export function isObjectFile(path: string): boolean {
  return /^(?!_nodes\/)[^/]+\/[^/]+\.yaml$/.test(path) && !path.endsWith(`/${KUSTOMIZATION_FILE}`);
}

export function folderOf(path: string): string {
  return path.slice(0, path.indexOf('/'));
}

/** The unit that a file or a folder of a cluster belongs to. A phase's folder is the unit's name, a dot and more. */
export function unitOfPath(path: string): string {
  return path.split(/[./]/)[0]!;
}

export function manifestsIn(text: string, name: string): Manifest[] {
  return parseYaml(text, name).flatMap(({ value }) => (isManifest(value) ? [value] : []));
}

export class Snapshot {
  /** By path inside the cluster's folder. */
  readonly files = new Map<string, string>();
  /** Goes in front of a path in messages. */
  private readonly origin: string;
  private readonly parsed = new Map<string, Placed[]>();
  private pathsByFolder?: Map<string, string[]>;
  private readonly byKind = new Map<string, Placed[]>();
  private readonly spared = new Map<string, Set<string>>();
  private listers?: Map<string, string>;

  /** `output` holds the folders of all clusters. `side` is how messages call it. */
  constructor(output: Files, cluster: string, side = '') {
    const folder = `${cluster}/`;
    this.origin = side + folder;
    for (const [path, text] of output) if (path.startsWith(folder)) this.files.set(path.slice(folder.length), text);
  }

  objectsIn(path: string): Placed[] {
    return ensure(this.parsed, path, () => {
      const manifests = isObjectFile(path) ? manifestsIn(this.files.get(path) ?? '', this.origin + path) : [];
      return manifests.map((manifest) => ({ manifest, folder: folderOf(path) }));
    });
  }

  /** `wanted` is asked about each file's kind, in lower case, which starts its name. */
  objectsWhere(wanted: (kind: string) => boolean): Placed[] {
    const paths = [...this.files.keys()].filter((path) =>
      wanted(path.slice(path.indexOf('/') + 1, path.indexOf('-', path.indexOf('/')))),
    );
    return paths.flatMap((path) => this.objectsIn(path));
  }

  inFolder(folder: string): Placed[] {
    this.pathsByFolder ??= groupBy(this.files.keys(), folderOf);
    return (this.pathsByFolder.get(folder) ?? []).flatMap((path) => this.objectsIn(path));
  }

  /** A folder, and those that list it as a base. The last one's applier is the one that prunes its objects. */
  buildersOf(folder: string): string[] {
    if (!this.listers) {
      this.listers = new Map();
      for (const [path, text] of this.files) {
        const base = path.endsWith(`/${KUSTOMIZATION_FILE}`) && BASE.exec(text)?.[1];
        if (base) this.listers.set(base, folderOf(path));
      }
    }
    const builders = new Set([folder]);
    for (const builder of builders) builders.add(this.listers.get(builder) ?? builder);
    return [...builders];
  }

  /** Whether a folder lists the object as one that has moved away, so that its applier leaves it alone. */
  spares(folder: string, manifest: Manifest): boolean {
    const identities = ensure(this.spared, folder, () => {
      const path = `${folder}/${MOVED_AWAY_FILE}`;
      const [list] = parseYaml(this.files.get(path) ?? '', this.origin + path);
      return new Set(listAt(list?.value, 'items').filter(isManifest).map(identityOf));
    });
    return identities.has(identityOf(manifest));
  }

  manifestsOfKind(groupKind: string): Manifest[] {
    return this.ofKind(groupKind).map(({ manifest }) => manifest);
  }

  ofKind(groupKind: string): Placed[] {
    return ensure(this.byKind, groupKind, () => {
      const stem = groupKind.split('.')[0]!.toLowerCase();
      return this.objectsWhere((kind) => kind === stem).filter(({ manifest }) => groupKindOf(manifest) === groupKind);
    });
  }
}

function isManifest(value: unknown): value is Manifest {
  return Boolean(textAt(value, 'apiVersion') && textAt(value, 'kind') && textAt(value, 'metadata', 'name'));
}

/** Matches the objects of the files that differ by their identity, wherever they lie. */
export function pairsOf(before: Snapshot, after: Snapshot): Pair[] {
  const pairs = new Map<string, Pair>();
  for (const [side, own, other] of [
    ['before', before, after],
    ['after', after, before],
  ] as const) {
    for (const [path, text] of own.files) {
      if (other.files.get(path) === text) continue;
      for (const placed of own.objectsIn(path)) {
        const identity = identityOf(placed.manifest);
        pairs.set(identity, { ...pairs.get(identity), [side]: placed });
      }
    }
  }
  return [...pairs.keys()].sort().map((identity) => pairs.get(identity)!);
}
