// What a cluster should hold: its output at the pushed commit. The program, if it runs, adds what the files do not say.
import { existsSync, readdirSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import { groupBy } from '../../base/collections';
import { isFolder, slashed } from '../../base/files';
import { askGit } from '../../base/git';
import { groupKindOf, identityOf, type Manifest } from '../../base/manifest';
import { errorsIn, orRefusal, SlipwayError } from '../../base/problems';
import type { Controller } from '../../synth/gitops/driver';
import { CONTROLLERS } from '../../synth/gitops/drivers';
import { BOOTSTRAP_UNIT, GITOPS_UNIT } from '../../synth/gitops/plan';
import { ROLLOUT, type Rollout } from '../../synth/gitops/rollout';
import { HUB_LABEL } from '../../synth/gitops/spoke';
import { RECORD_FILE } from '../../synth/output/record';
import { noSuchCluster, published, requireProjectDir, runApp } from '../app';
import { UsageError } from '../command';
import { baseInGit, baseOnDisk } from '../diff/base';
import { folderOf, isObjectFile, Snapshot, unitOfPath } from '../diff/snapshot';
import { commitOf } from '../git';
import type { Rules } from './health';
import { lasting } from './objects';
import { History, pushedCommit, tipOf } from './revision';

export interface ExpectedUnit {
  readonly name: string;
  readonly dependsOn: readonly string[];
  /** The Applications or Kustomizations that apply it. */
  readonly appliers: readonly Manifest[];
  /** Its files are read on first use. */
  objects(): Manifest[];
}

export interface Wired {
  readonly controller: Controller;
  readonly root: Manifest;
  /** The cluster in which the tool runs, if that is another. */
  readonly hub?: string;
}

export interface Expected {
  readonly cluster: string;
  /** Undefined if no GitOps tool is meant to follow the cluster. */
  readonly wired?: Wired;
  /** As the output folder has them now, which is what `slipway apply` applies. */
  onDisk(): readonly ExpectedUnit[];
  /** As the GitOps tool should have them. */
  inGit(): { readonly units: readonly ExpectedUnit[]; readonly history: History };
  readonly rules: Rules;
  /** What the reader should know about how this was worked out. */
  readonly notes: string[];
}

export function expectedOf(named: string | undefined, ref?: string): Expected {
  const notes: string[] = [];
  const { cluster, outdir, rollout } = locate(named, notes);
  const disk = new Snapshot(isFolder(outdir) ? baseOnDisk(outdir).files : new Map(), cluster);
  if (disk.files.size === 0)
    throw new SlipwayError(`there is no output for the cluster ${cluster}`, "run 'slipway synth'", outdir);
  const wired = wiringOf(disk);
  let inGit: ReturnType<Expected['inGit']> | undefined;
  const readGit = (): ReturnType<Expected['inGit']> => {
    const { url, branch } = originOf(disk, wired);
    const tip = (): string | undefined => (url && branch ? tipOf(outdir, url, branch) : undefined);
    const historyAt = (commit?: string): History => new History(outdir, cluster, commit, tip);
    const commit = ref === undefined ? pushedCommit(outdir, branch, url) : commitOf(outdir, ref);
    if (ref !== undefined && !commit) throw new SlipwayError(`Git knows no commit '${ref}'`, 'correct it, or fetch it');
    const committed = commit === undefined ? undefined : new Snapshot(baseInGit(outdir, commit).files, cluster);
    if (committed?.files.size) {
      if (ref === undefined && !isSame(committed, disk))
        notes.push(`${shown(join(outdir, cluster))} has changes that are not pushed; they are left out`);
      return { units: unitsIn(committed, wiringOf(committed), rollout), history: historyAt(commit) };
    }
    // The output is pushed to another repository, or not at all so far.
    const isSeparate = askGit(outdir, 'check-ignore', '--quiet', join(cluster, RECORD_FILE)) !== undefined;
    const newest = isSeparate ? tip() : undefined;
    if (!newest) notes.push('the commit that the cluster should be at is not known, so any counts');
    return { units: unitsIn(disk, wired, rollout), history: historyAt(newest) };
  };
  return {
    cluster,
    wired,
    onDisk: () => unitsIn(disk, wired, rollout),
    inGit: () => (inGit ??= readGit()),
    rules: rollout?.rules,
    notes,
  };
}

function locate(named: string | undefined, notes: string[]): { cluster: string; outdir: string; rollout?: Rollout } {
  const projectDir = requireProjectDir();
  const clusters = named === undefined ? undefined : [named];
  const reply = orRefusal(() => runApp({ mode: 'inspect', clusters, topics: [ROLLOUT.name] }));
  const hasRun = !(reply instanceof SlipwayError);
  const outdir = hasRun ? reply.outdir : join(projectDir, 'dist');
  const rollouts = hasRun ? published(reply, ROLLOUT) : [];
  const written = isFolder(outdir)
    ? readdirSync(outdir).filter((name) => existsSync(join(outdir, name, RECORD_FILE)))
    : [];
  if (!hasRun && written.length === 0) throw reply;
  const known = [...new Set([...(hasRun ? reply.allClusters : []), ...written])].sort();
  const cluster = named ?? (known.length === 1 ? known[0] : undefined);
  if (!cluster) throw new UsageError(`--cluster must name one of: ${known.join(', ')}`);
  if (!known.includes(cluster)) throw noSuchCluster(cluster, known);
  if (!hasRun)
    notes.push(`the program does not run, so ${shown(outdir)} is read without its readiness rules: ${reply.reason}`);
  else if (errorsIn(reply.problems).length > 0) notes.push("the program has errors; 'slipway check' shows them");
  return { cluster, outdir, rollout: rollouts.find((each) => each.cluster === cluster)?.value };
}

function wiringOf(output: Snapshot): Wired | undefined {
  for (const controller of CONTROLLERS) {
    const root = output.inFolder(BOOTSTRAP_UNIT).find(({ manifest }) => {
      const isApplier = groupKindOf(manifest) === controller.applierKind;
      return isApplier && posix.basename(controller.readApplier(manifest).path ?? '') === GITOPS_UNIT;
    });
    if (root) return { controller, root: root.manifest, hub: root.manifest.metadata.labels?.[HUB_LABEL] };
  }
  return undefined;
}

function originOf(output: Snapshot, wired: Wired | undefined): { url?: string; branch?: string } {
  if (!wired) return {};
  const { reporter } = wired.controller;
  const wanted = reporter.sourceOf?.(wired.root);
  const source = output
    .inFolder(BOOTSTRAP_UNIT)
    .find(({ manifest }) => wanted && identityOf(manifest) === identityOf(wanted));
  return reporter.originOf(wired.root, source?.manifest);
}

function unitsIn(output: Snapshot, wired: Wired | undefined, rollout: Rollout | undefined): ExpectedUnit[] {
  const folders = groupBy(new Set([...output.files.keys()].filter(isObjectFile).map(folderOf)), unitOfPath);
  const appliers = groupBy(
    output
      .inFolder(GITOPS_UNIT)
      .map(({ manifest }) => manifest)
      .filter((manifest) => groupKindOf(manifest) === wired?.controller.applierKind),
    (manifest) => unitOfPath(posix.basename(wired!.controller.readApplier(manifest).path ?? '')),
  );
  const planned = new Map(rollout?.units.map((unit) => [unit.name, unit]));
  const names = new Set([...planned.keys(), ...[...folders.keys()].sort()]);
  const isUnit = (name: string): boolean => folders.has(name) && name !== GITOPS_UNIT && name !== BOOTSTRAP_UNIT;
  return [...names].filter(isUnit).map((name) => ({
    name,
    dependsOn: planned.get(name)?.dependsOn.filter(isUnit) ?? [],
    appliers: appliers.get(name) ?? [],
    objects: () =>
      lasting(folders.get(name)!.flatMap((folder) => output.inFolder(folder).map(({ manifest }) => manifest))).filter(
        // A spoke's releases are objects of the hub, and the tool's word on their unit covers them.
        (manifest) => !wired?.hub || groupKindOf(manifest) !== wired.controller.applierKind,
      ),
  }));
}

function isSame({ files }: Snapshot, other: Snapshot): boolean {
  return files.size === other.files.size && [...files].every(([path, text]) => other.files.get(path) === text);
}

function shown(path: string): string {
  return slashed(relative('.', path)) || '.';
}
