// The checkout that Kustomizations and Applications point into.
import { existsSync, readdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { addTo } from '../../../base/collections';
import { inTempFolder, isFolder, slashed } from '../../../base/files';
import type { Fields, Manifest } from '../../../base/manifest';
import { SlipwayError } from '../../../base/problems';
import { buildKustomization, kustomizationIn } from '../../../readers/manifests/kustomize';
import type { Release, Variables } from '../model';

export interface Built {
  readonly objects: Manifest[];
  readonly releases: Release[];
  readonly namespace?: string;
  readonly isExplicit?: boolean;
}

/** What an Application or Kustomization applies is not ours to read. It goes on as it is. */
export class Foreign extends SlipwayError {
  constructor(cause: string) {
    super(cause, 'import it from the cluster, with --context');
  }
}

/** A kind whose objects tell a GitOps tool what to apply. */
export interface Applier {
  /** Throws a Foreign if what it applies is not in the checkout. */
  readonly build: (object: Manifest, checkout: Checkout) => Built;
  /** The objects of its own kind that it waits for. `siblings` are applied with it. */
  readonly comesAfter: (object: Manifest, siblings: readonly Manifest[]) => Manifest[];
}

export class Checkout {
  readonly variables: Variables = new Map();
  private readonly known = new Map<string, Manifest[]>();
  private root?: string;

  constructor(
    private readonly start: string,
    readonly kubeVersion: string,
  ) {}

  learn(objects: readonly Manifest[], fallback: string): void {
    for (const object of objects) addTo(this.known, `${object.kind}/${object.metadata.namespace ?? fallback}`, object);
  }

  /** Those that were read so far. */
  objects(kind: string, namespace: string | undefined): readonly Manifest[] {
    return this.known.get(`${kind}/${namespace}`) ?? [];
  }

  /** The repository's root is the nearest folder, from where the import began up to Git's root, that has the path. */
  locate(path: string): string {
    const inside = join('/', path);
    for (let folder = this.root ?? this.start; ; folder = dirname(folder)) {
      const isGitRoot = existsSync(join(folder, '.git'));
      const isRoot = folder === this.root || isGitRoot || dirname(folder) === folder;
      // Any folder has the path '.'.
      if (
        dirname(folder) !== folder &&
        existsSync(join(folder, inside)) &&
        (isRoot || resolve(inside) !== resolve('/'))
      )
        return join((this.root = folder), inside);
      if (isRoot) throw new Foreign(`the path '${path}' is not in this checkout`);
    }
  }
}

/** Builds a folder with further settings of a kustomization, as the GitOps tools do. */
export function buildWith(folder: string, { components, ...settings }: Fields): Manifest[] {
  return inTempFolder((scratch) => {
    const from = (path: string): string =>
      slashed(relative(realpathSync(scratch), resolve(realpathSync(folder), path)));
    const file = join(scratch, 'kustomization.yaml');
    const resources = resourcesIn(folder).map(from);
    if (resources.length === 0) return [];
    const own = Array.isArray(components) ? components.map((path) => from(String(path))) : undefined;
    writeFileSync(file, JSON.stringify({ ...settings, resources, components: own }));
    return buildKustomization(file, process.cwd(), ['--load-restrictor', 'LoadRestrictionsNone']).map(
      ({ manifest }) => manifest,
    );
  });
}

function resourcesIn(folder: string): string[] {
  if (kustomizationIn(folder)) return [realpathSync(folder)];
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.'))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return resourcesIn(path);
      return /\.ya?ml$/.test(path) && !isFolder(path) ? realpathSync(path) : [];
    });
}
