// Works out which release files to write and to remove. Nothing here touches the disk before `apply`.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../base/collections';
import { formatImage, type ImageReference, parseImage } from '../../base/image-reference';
import { SlipwayError } from '../../base/problems';
import type { ImageUse, ImageUser } from '../../synth/images/inventory';
import {
  readReleases,
  type Release,
  releaseFile,
  releaseText,
  type StoredRelease,
  targetKey,
  type Version,
  versionText,
} from '../../synth/images/releases';
import { saveFile } from '../save';
import { counterpartOf, findImage, nameOf } from './match';

/** One image of one object. */
export interface Slot extends ImageUser {
  /** `host/repository`, before any mirror. */
  readonly image: string;
  readonly declared: string;
  /** A digest from the lock is left out, so that `pin --update` can still move it. */
  readonly running: Version;
  readonly use: ImageUse;
}

export interface Target {
  readonly units?: readonly string[];
  readonly workload?: string;
}

export interface ReleaseChange {
  readonly cluster: string;
  readonly unit: string;
  readonly workload?: string;
  /** With its new tag. */
  readonly image: string;
  readonly was: readonly string[];
  readonly file: string;
  /** False if it is released already. */
  readonly changed: boolean;
}

export class Releases {
  readonly slots: readonly Slot[];
  readonly stored: ReadonlyMap<string, StoredRelease>;
  readonly changes: ReleaseChange[] = [];
  /** Undefined removes the file. */
  private readonly edits = new Map<string, string | undefined>();

  constructor(
    private readonly projectDir: string,
    readonly cluster: string,
    private readonly uses: readonly ImageUse[],
  ) {
    this.stored = readReleases(projectDir, cluster);
    this.slots = uses.flatMap((use) => {
      const { tag, digest } = parseImage(use.source)!;
      const running = { tag: tag ?? (digest ? undefined : 'latest'), digest: use.pinned ? undefined : digest };
      const common = { image: nameOf(use), declared: versionText(parseImage(use.declared)!), running, use };
      return use.users.filter(({ preview }) => !preview).map((user) => ({ ...user, ...common }));
    });
  }

  /** All that a name and a target fit. */
  matching(wanted: ImageReference, target: Target): Slot[] {
    const { units, workload } = target;
    const where = [workload && `the workload ${workload}`, units && `the unit ${units.join(', ')}`].filter(Boolean);
    const inTarget = this.slots.filter((slot) => isInTarget(slot, target));
    const lacking = units?.find((unit) => !inTarget.some((slot) => slot.unit === unit));
    if (where.length > 0 && (inTarget.length === 0 || lacking)) {
      const near = this.slots.filter((slot) => units?.includes(slot.unit));
      const cause = `the cluster ${this.cluster} has no image in ${where.join(' of ')}`;
      throw new SlipwayError(cause, `choose one of:${choices(near.length > 0 ? near : this.slots)}`);
    }
    const image = findImage(wanted, [...new Set(inTarget.map(({ use }) => use))], this.cluster);
    return inTarget.filter((slot) => slot.image === image);
  }

  /** As `matching`, but an error unless they are plainly one app. */
  choose(wanted: ImageReference, target: Target): Slot[] {
    const slots = this.matching(wanted, target);
    const doubt = target.workload ? undefined : doubtAbout(slots, target.units !== undefined);
    if (!doubt) return slots;
    const cause = `in the cluster ${this.cluster}, '${wanted.name}' fits ${doubt}`;
    throw new SlipwayError(cause, `say which is meant:${choices(slots)}`);
  }

  /** Gives the slots, which share an image, a version. One file serves a unit if all its users of the image move. */
  set(slots: readonly Slot[], version: Version, origin: Pick<Release, 'at' | 'from'>): void {
    for (const [unit, members] of groupBy(slots, (slot) => slot.unit)) {
      const { image } = members[0]!;
      const isWhole = this.slots.every((slot) => slot.unit !== unit || slot.image !== image || members.includes(slot));
      for (const [workload, group] of groupBy(members, (slot) => (isWhole ? undefined : slot.workload))) {
        const replaces = [...new Set(group.map(({ declared }) => declared))].sort();
        this.record({ ...origin, unit, workload, image, tag: version.tag, digest: version.digest, replaces }, group);
      }
      // A narrower release would hide the new one.
      for (const old of isWhole ? this.stored.values() : [])
        if (old.unit === unit && old.image === image && old.workload) this.remove(old.file);
    }
  }

  private record(release: Release & { unit: string }, slots: readonly Slot[]): void {
    const old = this.stored.get(targetKey(release));
    const file = old?.file ?? releaseFile(this.cluster, release);
    const image = formatImage({ ...release, name: release.image });
    const other = this.changes.find((change) => change.file === file);
    if (other && other.image !== image)
      throw new SlipwayError(`both ${other.image} and ${image} would be released`, 'set one, as NAME:TAG');
    if (other) return;
    const was = [...new Set(slots.map(({ running }) => versionText(running)))];
    const changed = slots.some(({ use }) => use.release !== file) || was.join() !== versionText(release);
    // A promoted release takes its source's time even if the tag is the same.
    if (changed || (release.from && old?.at !== release.at)) this.edits.set(file, releaseText(release));
    this.changes.push({
      cluster: this.cluster,
      unit: release.unit,
      workload: release.workload,
      image,
      was,
      file,
      changed,
    });
  }

  /** The slots here that stand for one of another cluster. */
  counterparts(slot: Slot, source: Releases): Slot[] {
    const image = counterpartOf(slot.image, source.uses, this.uses, this.cluster);
    const all = this.slots.filter((own) => own.image === image);
    const isInSource = (own: Slot, key: 'unit' | 'workload'): boolean =>
      source.slots.some((theirs) => theirs.unit === own.unit && theirs[key] === own[key]);
    const inUnit = all.filter(({ unit }) => unit === slot.unit);
    const same = inUnit.filter(({ workload }) => workload === slot.workload);
    if (same.length > 0) return same;
    // Under other names, only a workload that the source lacks can be meant, and only if no other fits as well.
    const [candidates, key] = inUnit.length > 0 ? [inUnit, 'workload' as const] : [all, 'unit' as const];
    const unmatched = candidates.filter((own) => !isInSource(own, key));
    return doubtAbout(unmatched, inUnit.length > 0) ? [] : unmatched;
  }

  /** The narrowest release on record for a slot, whether or not the program has overruled it. */
  releaseOf({ unit, workload, image, use }: Slot): StoredRelease | undefined {
    const named = [{ unit, workload }, { unit }].map((place) => this.stored.get(targetKey({ ...place, image })));
    return named.find(Boolean) ?? [...this.stored.values()].find(({ file }) => file === use.release);
  }

  /** Sets many versions at once, so that a unit whose workloads get the same one keeps a single file. */
  setEach(wanted: readonly { slot: Slot; version: Version; at?: string; from?: string }[]): void {
    const groups = groupBy(wanted, ({ slot, version }) => `${slot.unit} ${slot.image} ${versionText(version)}`);
    for (const group of groups.values()) {
      const { version, at, from } = group[0]!;
      this.set([...new Set(group.map(({ slot }) => slot))], version, { at, from });
    }
  }

  /** Rewrites cluster-wide releases and those of moved apps, and removes those that the program has overruled. */
  tidy(overruled: readonly string[]): void {
    const byFile = groupBy(this.slots, ({ use }) => use.release);
    for (const release of this.stored.values()) {
      const slots = byFile.get(release.file) ?? [];
      const isInPlace = ({ unit, workload }: Slot): boolean =>
        unit === release.unit && (release.workload ?? workload) === workload;
      if (slots.length === 0 ? !overruled.includes(release.file) : slots.every(isInPlace)) continue;
      if (!slots.some(isInPlace)) this.remove(release.file);
      this.set(slots, release, { at: release.at, from: release.from });
    }
  }

  remove(file: string): void {
    this.edits.set(file, undefined);
  }

  get removed(): string[] {
    return [...this.edits].flatMap(([file, text]) => (text === undefined ? file : []));
  }

  apply(): void {
    for (const [file, text] of this.edits) if (text !== undefined) saveFile(this.projectDir, file, text);
    for (const file of this.removed) rmSync(join(this.projectDir, file), { force: true });
  }
}

export function isInTarget(slot: Slot, { units, workload = slot.workload }: Target): boolean {
  return (units?.includes(slot.unit) ?? true) && workload === slot.workload;
}

function doubtAbout(slots: readonly Slot[], hasUnit: boolean): string | undefined {
  const groups = hasUnit ? [...groupBy(slots, ({ unit }) => unit).values()] : [slots];
  const differ = (read: (slot: Slot) => string): boolean =>
    groups.some((group) => new Set(group.map(read)).size > 1 && new Set(group.map(placeOf)).size > 1);
  if (differ(({ declared }) => declared)) return 'workloads that declare different tags';
  if (hasUnit) return undefined;
  if (differ(({ running }) => versionText(running))) return 'workloads that were released apart';
  return slots.some(({ imported }) => imported) ? 'a workload of a chart or of manifests' : undefined;
}

function placeOf({ unit, workload }: Slot): string {
  return `--unit ${unit} --workload ${workload}`;
}

function choices(slots: readonly Slot[]): string {
  const lines = [...new Set(slots.map((slot) => `\n    ${placeOf(slot)}  (${slot.use.source})`))].sort();
  return lines.slice(0, 30).join('') + (lines.length > 30 ? "\n    and more, which 'slipway images list' shows" : '');
}

export function changeLine({ cluster, unit, workload, image, was, changed }: ReleaseChange): string {
  const place = [cluster, unit, workload ?? []].flat().join('/');
  return `${place}: ${image}${changed ? `, was ${was.join(' and ')}` : ' is released already'}`;
}
