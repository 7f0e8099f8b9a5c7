// The two ways back: the images of an earlier commit, or its whole program.
import { parseImage } from '../../base/image-reference';
import { labelOf, type Manifest, valueAt } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import { amountOf } from '../../base/quantity';
import { toYaml } from '../../base/yaml/write';
import type { ClusterSummary } from '../../synth/gitops/branch';
import { grownClaimsFile } from '../../synth/images/grown-claims';
import { RELEASES_FOLDER, versionText } from '../../synth/images/releases';
import type { Report } from '../diff/report';
import type { Releases } from '../images/releasing';
import { saveFile } from '../save';
import type { Plan } from './deliver';
import { Draft } from './draft';
import type { History } from './history';
import { HOTFIX, PROMOTED, stateOf } from './hotfixes';
import type { Layout } from './layout';
import { keepBranchFiles } from './promotion';
import type { Commit } from './repository';
import { keepPresentSecrets } from './secrets';

export function restoreImages(releases: Releases, history: History, target: Commit): void {
  const [then, at] = [history.images(target.id), new Date().toISOString()];
  releases.setEach(
    releases.slots.flatMap((slot) => {
      const now = parseImage(slot.use.image)!;
      const alike = (then.get(slot.object) ?? []).filter(({ name }) => name === now.name);
      const isAsThen = alike.some((old) => versionText(old) === versionText(old.digest ? now : slot.running));
      const [old] = alike;
      return old && !isAsThen
        ? { slot, version: { ...old, tag: old.tag ?? (old.digest ? undefined : 'latest') }, at }
        : [];
    }),
  );
  releases.apply();
}

export type Restored = Pick<Plan, 'draft' | 'trailers'>;

export function restoreProgram(layout: Layout, cluster: ClusterSummary, history: History, target: Commit): Restored {
  const commit = history.sourceOf(target);
  if (!commit)
    throw new SlipwayError(`${target.id.slice(0, 7)} does not name the program's commit`, 'roll back by --unit');
  const tip = layout.requireTip(cluster.branch);
  const draft = new Draft(layout, cluster.branch, commit);
  keepBranchFiles(draft);
  keepPresentSecrets(draft, tip);
  for (const other of layout.clustersOn(cluster.branch).filter((name) => name !== cluster.name))
    draft.tree.take(tip, layout.path(RELEASES_FOLDER, other));
  const sizes = Object.fromEntries(grownClaims(history, target).map(({ label, now }) => [label, now]));
  if (Object.keys(sizes).length > 0) {
    const text = `# Written by 'slipway rollback': a claim cannot shrink.\n${toYaml({ version: 1, sizes })}`;
    saveFile(draft.projectDir, grownClaimsFile(cluster.name), text);
  }
  const { promoted, hotfixes } = stateOf(layout, commit, layout.requireTip(layout.mainBranch));
  return { draft, trailers: [[PROMOTED, promoted] as const, ...hotfixes.map(({ id }) => [HOTFIX, id] as const)] };
}

function grownClaims(history: History, target: Commit): { label: string; was: unknown; now: unknown }[] {
  const sizeOf = (claim: Manifest): unknown => valueAt(claim, 'spec', 'resources', 'requests', 'storage');
  const [before, after] = [target.id, history.tip].map((commit) => {
    const claims = history.objects(commit).filter(({ kind }) => kind === 'PersistentVolumeClaim');
    return new Map(claims.map((claim) => [labelOf(claim), sizeOf(claim)]));
  });
  return [...before!].flatMap(([label, was]) =>
    amountOf(after!.get(label)) > amountOf(was) ? { label, was, now: after!.get(label) } : [],
  );
}

/** What a rollback leaves as the later release made it. */
export function irreversible(history: History, target: Commit, { restarts, changes }: Report): string[] {
  const isJob = ({ object }: { object: string }): boolean => object.startsWith('Job/');
  const jobs = [
    ...restarts.filter(isJob).map(({ object }) => `${object} ran for the later release, and runs again for this one`),
    ...changes.filter((each) => isJob(each) && each.change === 'removed').map(({ object }) => `${object} has run`),
  ];
  const claims = grownClaims(history, target);
  return [
    ...jobs.map((fact) => `${fact}; what it changed, such as a database's schema, stays`),
    ...claims.map(({ label, was, now }) => `${label} grew from ${String(was)}, and stays ${String(now)}`),
  ].map((fact) => `cannot be undone: ${fact}`);
}
