// The releases that a cluster or one of its units has had, read from the history of its output.
import { formatImage, type ImageReference, parseImage } from '../../base/image-reference';
import { labelOf, type Manifest } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import type { ClusterSummary } from '../../synth/gitops/branch';
import { inUseFile } from '../../synth/images/in-use';
import type { ImagePath } from '../../synth/images/settings';
import { ImageEditor } from '../../synth/images/slots';
import { PREVIEWS_FOLDER } from '../../synth/previews/record';
import { STORE_FOLDER } from '../../synth/secrets/store';
import { isObjectFile, manifestsIn, unitOfPath } from '../diff/snapshot';
import { PROMOTED } from './hotfixes';
import { type Layout, SOURCE_COMMIT } from './layout';
import type { Commit } from './repository';

export const ROLLED_BACK_TO = 'Rolled-Back-To';
export const ROLLED_BACK_UNIT = 'Rolled-Back-Unit';
const SEARCHED_COMMITS = 500;

export interface Scope {
  readonly cluster: ClusterSummary;
  readonly unit?: string;
  /** The units whose images make a release. Undefined if the whole program does. */
  readonly units?: ReadonlySet<string>;
  readonly paths: readonly ImagePath[];
}

export class History {
  readonly tip: string;
  private readonly parsed = new Map<string, Manifest[]>();

  constructor(
    private readonly layout: Layout,
    private readonly scope: Scope,
  ) {
    const tip = layout.output.tip(scope.cluster.branch);
    if (!tip) throw new SlipwayError(`the branch ${scope.cluster.branch} has no output yet`, "run 'slipway publish'");
    this.tip = tip;
  }

  /** The commit that began each release, newest first. A rotation or a preview begins none. */
  *releases(): Generator<Commit> {
    const { cluster, unit } = this.scope;
    const folders = unit ? [unit, `${unit}.*`] : [''];
    const paths = folders.map((folder) => `:(glob)${this.layout.outputPath(cluster.name, folder, '**')}`);
    // Until the first promotion made the branch, the cluster ran none of the output that the history holds for it.
    const first = this.layout.output.log(`--grep=^${PROMOTED}: `, '--no-merges', this.tip).find(isFirstPromotion);
    const range = first ? `${first.id}..${this.tip}` : this.tip;
    const log = this.layout.output.log(`-${SEARCHED_COMMITS}`, range, '--', ...paths);
    const commits = first ? [...log, first] : log;
    for (const [index, commit] of commits.entries()) {
      const earlier = commits[index + 1];
      if (!earlier || !this.isSame(commit, earlier)) yield commit;
    }
  }

  /** The one before the present one. After a rollback, that is the one before its target, not the one that it undid. */
  previous(): Commit | undefined {
    let [present, target]: [Commit?, string?] = [];
    for (const commit of this.releases()) {
      if (present && !target && !this.isSame(commit, present)) return commit;
      if (target && !this.layout.output.isAncestor(commit.id, target)) continue;
      present ??= commit;
      const [unit = this.scope.unit] = commit.trailer(ROLLED_BACK_UNIT);
      [target] = unit === this.scope.unit ? commit.trailer(ROLLED_BACK_TO) : [];
    }
    return undefined;
  }

  /** By a unit's image tag, or by commit. A tag wins, since an image is often tagged with the commit that built it. */
  named(name: string): Commit | undefined {
    const hasTag = ({ id }: Commit): boolean => [...this.images(id).values()].flat().some(({ tag }) => tag === name);
    for (const release of this.scope.unit ? this.releases() : []) if (hasTag(release)) return release;
    const id = this.layout.output.resolve(name);
    // A commit that a promotion merged is not one that the cluster ran.
    return id ? this.layout.output.log(this.tip, '--not', `${id}^@`).find((commit) => commit.id === id) : undefined;
  }

  /** The program's commit that an output's came from. */
  sourceOf({ id, trailer }: Commit): string | undefined {
    return this.layout.output === this.layout.source ? id : trailer(SOURCE_COMMIT)[0];
  }

  private isSame(a: Commit, b: Commit): boolean {
    if (this.scope.units) return this.imageList(a.id).join() === this.imageList(b.id).join();
    const { layout } = this;
    const ignored = [
      STORE_FOLDER,
      PREVIEWS_FOLDER,
      layout.outdir,
      ...layout.clusters.map(({ name }) => inUseFile(name)),
    ];
    const exclusions = ignored.map((path) => `:(exclude,literal)${layout.path(path)}`);
    const [one, other] = [this.sourceOf(a), this.sourceOf(b)];
    return Boolean(one && other && layout.source.attempt(['diff', '--quiet', one, other, '--', '.', ...exclusions]).ok);
  }

  objects(commit: string): Manifest[] {
    const folder = `${this.layout.outputPath(this.scope.cluster.name)}/`;
    const files = [...this.layout.output.files(commit, folder)]
      .map(([path, entry]) => [path.slice(folder.length), entry] as const)
      .filter(([path]) => isObjectFile(path) && (this.scope.units?.has(unitOfPath(path)) ?? true));
    const unread = files.filter(([, entry]) => !this.parsed.has(entry));
    this.layout.output.read(unread.map(([, entry]) => entry)).forEach((content, index) => {
      const [path, entry] = unread[index]!;
      this.parsed.set(entry, manifestsIn(content.toString(), `${commit.slice(0, 7)}:${folder}${path}`));
    });
    return files.flatMap(([, entry]) => this.parsed.get(entry)!);
  }

  /** By the label of the object. */
  images(commit: string): Map<string, ImageReference[]> {
    const editor = new ImageEditor(this.scope.paths);
    const imagesOf = (manifest: Manifest): ImageReference[] => {
      const found: string[] = [];
      editor.edit(manifest, (image) => (found.push(image), image));
      return found.flatMap((image) => parseImage(image) ?? []);
    };
    return new Map(this.objects(commit).map((manifest) => [labelOf(manifest), imagesOf(manifest)]));
  }

  /** `label image` for each, sorted. */
  imageList(commit: string): string[] {
    const pairs = [...this.images(commit)].flatMap(([label, images]) =>
      images.map((image) => `${label} ${formatImage(image)}`),
    );
    return pairs.sort();
  }
}

function isFirstPromotion({ parents, trailer }: Commit): boolean {
  return parents[0] === trailer(PROMOTED)[0];
}
