// What a promotion makes of the target's branch and releases.
import { parseImage } from '../../base/image-reference';
import { textAt } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import { parseYaml } from '../../base/yaml/read';
import { inUseFile } from '../../synth/images/in-use';
import { RELEASE_SUFFIX, RELEASES_FOLDER, versionText } from '../../synth/images/releases';
import { PREVIEWS_FOLDER } from '../../synth/previews/record';
import { STORE_FOLDER } from '../../synth/secrets/store';
import type { Releases, Slot } from '../images/releasing';
import type { Draft } from './draft';
import { contains, HOTFIX, PROMOTED, replay, stateOf } from './hotfixes';
import type { Entries } from './repository';
import { newerOf } from './secrets';

export interface Advance {
  readonly lines: string[];
  readonly trailers: [string, string][];
}

/** The output, the previews and the registry's lists belong to the branch, whatever program it gets. */
export function keepBranchFiles({ layout, branch, tree, outputTree }: Draft): void {
  const [tip, clusters] = [layout.sourceTip(branch), layout.clustersOn(branch)];
  if (!tip) return;
  const previews = clusters.map((name) => layout.path(PREVIEWS_FOLDER, name));
  tree.take(tip, ...previews, ...layout.clusters.map(({ name }) => layout.path(inUseFile(name))));
  const outputs = outputTree === tree ? clusters.map((name) => layout.outputPath(name)) : ['.'];
  if (layout.output.tip(branch)) outputTree.take(layout.output.tip(branch), ...outputs);
}

/** Gives a draft of the promoted commit all that only the target's branch has. */
export function advance(draft: Draft, dropped: readonly string[]): Advance {
  const { layout, branch, base: commit } = draft;
  const { source } = layout;
  const result: Advance = { lines: [], trailers: [[PROMOTED, commit]] };
  const tip = layout.sourceTip(branch);
  if (!tip) return result;
  const { promoted, hotfixes } = stateOf(layout, tip, commit);
  if (promoted !== commit && source.isAncestor(commit, promoted))
    throw new SlipwayError(
      `${branch} has a later commit than ${commit.slice(0, 7)}`,
      "go back with 'slipway rollback'",
    );
  keepBranchFiles(draft);
  for (const hotfix of hotfixes.filter((each) => !contains(layout, commit, each))) {
    const [id, name] = [hotfix.id.slice(0, 7), `${hotfix.id.slice(0, 7)} (${hotfix.subject})`];
    const fix = `if what you promote has this hotfix in another form, pass --drop ${id}; if not, add it there first`;
    if (dropped.includes(hotfix.id)) result.trailers.push(['Dropped-Hotfix', name]);
    else if (replay(draft, hotfix, fix)) {
      result.lines.push(`kept the hotfix ${name}`);
      result.trailers.push([HOTFIX, hotfix.id]);
    }
  }
  draft.tree.put(newerOf(source, source.changed(promoted, tip, layout.path(STORE_FOLDER)), tip, commit));
  const folders = layout.clustersOn(branch).map((name) => layout.path(RELEASES_FOLDER, name));
  putLaterReleases(draft, source.changed(promoted, tip, ...folders), promoted);
  return result;
}

/** Takes release files from another commit, unless the draft has a later one. `before` is what both started from. */
export function putLaterReleases(
  { layout: { source }, tree }: Draft,
  offered: Entries,
  before: string | undefined,
): void {
  const timeOf = (entry: string, path: string): number =>
    Date.parse(textAt(parseYaml(source.read([entry])[0]!.toString(), path)[0]?.value, 'at') ?? '') || 0;
  const present = tree.write();
  const isLater = ([path, entry]: [string, string | undefined]): boolean => {
    const own = source.files(present, path).get(path);
    if (own === source.files(before, path).get(path)) return true;
    return entry !== undefined && (!own || timeOf(entry, path) >= timeOf(own, path));
  };
  tree.put(new Map([...offered].filter(([path]) => path.endsWith(RELEASE_SUFFIX)).filter(isLater)));
}

/**
 * Gives the target what the source's slots run. Without `force`, a release of the target's own that is later than the
 * source's stays: it is a hotfix or a rollback.
 */
export function copyReleases(from: Releases, slots: readonly Slot[], to: Releases, force: boolean): string[] {
  const notes = new Set<string>();
  const now = new Date().toISOString();
  const wanted = slots.flatMap((theirs) => {
    const counterparts = to.counterparts(theirs, from);
    if (counterparts.length === 0) notes.add(`${to.cluster} has no workload for ${theirs.image} of ${theirs.unit}`);
    const at = from.releaseOf(theirs)?.at;
    return counterparts.flatMap((slot) => {
      const own = to.releaseOf(slot)?.at;
      const isNews = own === undefined || (at ?? '') > own;
      if (isNews || force) return { slot, version: theirs.running, at: isNews ? at : now, from: from.cluster };
      if (versionText(slot.running) !== versionText(theirs.running))
        notes.add(
          `kept ${slot.use.source} in ${slot.unit}, which was chosen later; --unit ${slot.unit} moves it anyway`,
        );
      return [];
    });
  });
  to.setEach(wanted);
  return [...notes];
}

/** A copy follows its source when that has no release any more, and goes once the two programs agree. */
export function followSource(from: Releases, to: Releases): void {
  const copies = from.slots
    .filter(({ use }) => !use.released)
    .flatMap((theirs) => to.counterparts(theirs, from).map((slot) => ({ slot, version: theirs.running })))
    .filter(({ slot }) => to.releaseOf(slot)?.from === from.cluster);
  const written = new Set(to.changes.map(({ file }) => file));
  const agreed = copies.filter(({ slot, version }) => slot.declared === versionText(version));
  for (const { file } of agreed.map(({ slot }) => to.releaseOf(slot)!)) if (!written.has(file)) to.remove(file);
  const others = copies.filter((copy) => copy.slot.use.released && !agreed.includes(copy));
  to.setEach(others.map((copy) => ({ ...copy, at: to.releaseOf(copy.slot)!.at, from: from.cluster })));
}

/** A tag that the program got before a hotfix was released, and that only arrives now, is not the later decision. */
export function keepHotfixReleases({ layout }: Draft, to: Releases, sourceOutput: string): string[] {
  const kept = to.slots.flatMap((slot) => {
    const own = to.releaseOf(slot);
    if (slot.use.released || !own?.at || own.from) return [];
    const justBefore = new Date(Date.parse(own.at) - 1000).toISOString();
    const [then] = layout.output.log('-1', `--before=${justBefore}`, sourceOutput);
    const { tag, digest } = parseImage(slot.use.declared)!;
    const text = `${parseImage(slot.use.image)!.name}${tag ? `:${tag}` : `@${digest}`}`;
    const folder = layout.outputPath(to.cluster, slot.unit);
    const wasThere = then && layout.output.attempt(['grep', '-qwF', '-e', text, then.id, '--', folder]).ok;
    return wasThere ? { slot, version: own, at: own.at } : [];
  });
  to.setEach(kept);
  const notes = kept.map(
    ({ slot, version }) =>
      `kept ${versionText(version)} in ${slot.unit}, which was released after the program got ${slot.declared}`,
  );
  return [...new Set(notes)];
}
