// What clusters on two branches must agree on: a registry's lists of images in use, and the secrets that both use.
import { parseImage } from '../../base/image-reference';
import { unlessRefused } from '../../base/problems';
import { inUseFile, inUseText, readInUse } from '../../synth/images/in-use';
import { INVENTORY } from '../../synth/secrets/inventory';
import { type Ring, RINGS, turnPath } from '../../synth/secrets/rings';
import { clusterOfValue, STORE_FOLDER, valuePath } from '../../synth/secrets/store';
import { publishedValues } from '../app';
import { saveFile } from '../save';
import { Program } from '../secrets/program';
import { Draft } from './draft';
import type { Layout } from './layout';
import type { Entries } from './repository';
import { newerOf } from './secrets';

const KEPT_PER_REPOSITORY = 10;
const SEARCHED_COMMITS = 1000;
/** A registry trusts a list for three days, and a daily job renews it. */
const RENEWAL_MILLISECONDS = 12 * 3600 * 1000;

/** The commits that a command is about to push, by branch. */
export type Pending = ReadonlyMap<string, { readonly source: string; readonly output: string }>;

/** Tells the registries on the draft's branch what the clusters run, and ran before. Whether that changed a file. */
export function listImagesInUse({ layout, branch, projectDir }: Draft, pending: Pending = new Map()): boolean {
  const hosts = retainingHosts(layout, branch);
  let changed = false;
  for (const cluster of hosts.length > 0 ? layout.clusters : []) {
    const old = unlessRefused(() => readInUse(projectDir, cluster.name));
    // A registry follows the releases on its own branch by itself, and only lacks those from before it did.
    if (old && cluster.branch === branch) continue;
    const commit = pending.get(cluster.branch)?.output ?? layout.output.tip(cluster.branch);
    const images = commit ? imagesOf(layout, commit, cluster.name, hosts) : [];
    if (old?.images.join() === images.join() && Date.now() - Date.parse(old.seenAt) < RENEWAL_MILLISECONDS) continue;
    saveFile(projectDir, inUseFile(cluster.name), inUseText({ seenAt: new Date().toISOString(), images }));
    changed = true;
  }
  return changed;
}

function retainingHosts({ clusters }: Layout, branch: string): string[] {
  return clusters.flatMap((cluster) => (cluster.branch === branch ? cluster.retainingHosts : []));
}

/** By the text of the output, so that an image in an argument or a ConfigMap counts too. */
function imagesOf(layout: Layout, commit: string, cluster: string, hosts: readonly string[]): string[] {
  const pattern = `(${hosts.map((host) => host.replace(/[.[\]]/g, '\\$&')).join('|')})/[a-zA-Z0-9._/:@-]+`;
  const folder = layout.outputPath(cluster);
  const now = layout.output.ask('grep', '-ohE', '--no-color', '-e', pattern, commit, '--', folder) ?? '';
  const options = [
    '--first-parent',
    '-m',
    '-p',
    '-U0',
    '--format=',
    '--no-color',
    '--no-ext-diff',
    `-${SEARCHED_COMMITS}`,
  ];
  const history = layout.output.git(['log', ...options, `-G${pattern}`, commit, '--', folder]);
  const found = (text: string): string[] =>
    (text.match(new RegExp(pattern, 'g')) ?? []).filter((each) => parseImage(each));
  const images = new Set(found(now));
  const counts = new Map<string, number>();
  for (const image of found(history)) {
    const { name } = parseImage(image)!;
    if (images.has(image) || counts.get(name) === KEPT_PER_REPOSITORY) continue;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    images.add(image);
  }
  return [...images].sort();
}

/** A draft for each other branch that must change along with the pending commit. */
export function draftsToShare(layout: Layout, branch: string, pending: Pending): Draft[] {
  const others = new Set(layout.clusters.map((cluster) => cluster.branch).filter((other) => other !== branch));
  const commit = pending.get(branch)!.source;
  return [...others].flatMap((other) => {
    const tip = layout.sourceTip(other);
    if (!tip) return [];
    const differing = layout.source.changed(tip, commit, layout.path(STORE_FOLDER));
    const newer = newerOf(layout.source, differing, commit, tip);
    const present = layout.source.files(tip, layout.path(STORE_FOLDER));
    const hasRotation = [...newer.keys()].some((path) => present.has(path));
    if (!hasRotation && retainingHosts(layout, other).length === 0) return [];
    const draft = new Draft(layout, other);
    const hasCarried = hasRotation && carryShared(draft, branch, newer);
    return listImagesInUse(draft, pending) || hasCarried ? draft : [];
  });
}

/** Takes from `newer` the values that clusters on both branches need, with their sealed forms. Whether there were any. */
function carryShared(draft: Draft, otherBranch: string, newer: Entries): boolean {
  const { layout } = draft;
  const isNewer = (file: string): boolean => newer.has(layout.path(file));
  const take = (files: readonly string[]): void =>
    draft.tree.put(new Map(files.filter(isNewer).map((file) => [layout.path(file), newer.get(layout.path(file))])));
  const inspect = (): { program: Program; rings: Ring[] } => {
    const reply = draft.run({ mode: 'inspect', topics: [INVENTORY.name, RINGS.name] });
    const program = new Program(draft.projectDir, publishedValues(reply, INVENTORY));
    return { program, rings: publishedValues(reply, RINGS) };
  };
  const { program, rings } = inspect();
  const isShared = (name: string): boolean => {
    const clusters = [clusterOfValue(name), ...program.usersOf(name).map(({ inventory }) => inventory.cluster)];
    return [draft.branch, otherBranch].every((each) => layout.clustersOn(each).some((one) => clusters.includes(one)));
  };
  const shared = [...program.specs.keys()].filter((name) => isShared(name) && isNewer(valuePath(name)));
  // A registry's pull logins take turns, and a new turn changes which of them its clients' Secrets are made from.
  const turned = rings.filter(({ name, values }) => values.some(isShared) && isNewer(turnPath(name)));
  take(turned.map(({ name }) => turnPath(name)));
  const present = turned.length > 0 ? inspect().program : program;
  const names = new Set([...shared, ...turned.flatMap(({ values }) => values)]);
  const files: string[] = [];
  // A sealed form holds all the values of its Secret, so those come along. The loop also sees the names that it adds.
  for (const name of names) {
    files.push(valuePath(name));
    for (const { recipe, inputs } of present.usersOf(name)) {
      if (recipe.formPath) files.push(recipe.formPath);
      for (const input of inputs) if (isNewer(valuePath(input))) names.add(input);
    }
  }
  take(files);
  return names.size > 0;
}
