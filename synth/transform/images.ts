import { orRefusal, SlipwayError } from '../../base/problems';
import { ownMirrorsOf } from '../images/exemptions';
import { reportEscapes, reportUnpinned, reportUnusedPaths } from '../images/findings';
import { keepGrownClaims } from '../images/grown-claims';
import { INVENTORY } from '../images/inventory';
import { unpackedIn } from '../images/packed';
import { readLock } from '../images/records';
import { reportReleases } from '../images/release-findings';
import { readReleases } from '../images/releases';
import { ImageRewrite, type Records } from '../images/rewrite';
import { type ClusterModel, MANUAL_STEPS, type ManualStep } from '../model';

/** Applies releases, digests and the mirror to every image, whoever made the object. */
export function rewriteImages(cluster: ClusterModel): void {
  keepGrownClaims(cluster);
  const records = readRecords(cluster);
  const rewrite = new ImageRewrite(cluster, records);
  const incomplete = cluster.findings.some(({ severity = 'error' }) => severity === 'error');
  const { items } = cluster;
  const applyAll = (): void => {
    for (const item of items) rewrite.apply(item);
    for (const { server, manifests } of unpackedIn(cluster))
      for (const inner of manifests) rewrite.apply(server, inner);
  };

  // With nothing to change, the walk waits for a command that asks for the list.
  const hasWork = rewrite.exemptions || records.lock || records.releases.size > 0 || rewrite.editor.unused.size > 0;
  cluster.declare(INVENTORY, () => {
    if (!hasWork) applyAll();
    const leftAlone = items.flatMap((item) => rewrite.leftAloneIn(item));
    const { paths } = cluster.settings.imageOptions ?? {};
    return { images: rewrite.uses, leftAlone, paths, hasMirror: rewrite.exemptions !== undefined, incomplete };
  });
  if (!hasWork) return;

  applyAll();
  if (rewrite.exemptions) reportEscapes(cluster, rewrite, rewrite.exemptions);
  if (rewrite.uses.some(({ mirrored }) => mirrored)) cluster.declare(MANUAL_STEPS, fillingStep(cluster));
  if (incomplete) return;
  reportUnusedPaths(cluster, rewrite);
  reportReleases(cluster, rewrite.releases, rewrite.uses);
  if (records.lock) reportUnpinned(cluster, rewrite.uses);
}

function fillingStep(cluster: ClusterModel): ManualStep {
  const isOwn = ownMirrorsOf(cluster).length > 0;
  const pace = isOwn ? 'It runs in this cluster, so do it once the registry is ready; pods wait until then. ' : '';
  return {
    when: isOwn ? 'after' : 'before',
    title: 'Fill the image mirror',
    text: `Log in to the mirror with crane or skopeo, and copy the images. ${pace}Repeat it for each new image. A pull-through cache fills itself.`,
    commands: [['npx', 'slipway', 'images', 'mirror', '--cluster', cluster.name]],
  };
}

function readRecords(cluster: ClusterModel): Records {
  const { projectDir } = cluster.platform.settings;
  const records = orRefusal(() => ({ releases: readReleases(projectDir, cluster.name), lock: readLock(projectDir) }));
  if (!(records instanceof SlipwayError)) return records;
  const { reason: cause, fix, source } = records;
  cluster.report(cluster.owner, { rule: 'image-record', cause, fix, source });
  return { releases: new Map() };
}
