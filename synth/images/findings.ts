// What users must hear about: images that escape, and records or paths that apply to nothing.
import { parseImage } from '../../base/image-reference';
import { labelOf } from '../../base/manifest';
import { countOf } from '../../base/problems';
import type { ClusterModel } from '../model';
import type { Exemptions } from './exemptions';
import { type ImageUse, LEFT_ALONE } from './inventory';
import { nameInMirror } from './mirror';
import { LOCK_FILE } from './records';
import type { ImageRewrite } from './rewrite';
import { remoteChartOf } from './strays';

export function reportEscapes(cluster: ClusterModel, rewrite: ImageRewrite, exemptions: Exemptions): void {
  const escapes = (value: string): boolean => {
    const image = parseImage(value);
    return !image || (!exemptions.ofImage(image) && nameInMirror(image, cluster.settings) !== undefined);
  };
  for (const item of cluster.items) {
    if (exemptions.ofObject(item)) continue;
    const warn = (cause: string, fix: string): void =>
      cluster.reportOn(item, { rule: LEFT_ALONE, severity: 'warning', cause, fix });
    for (const { object, kind, path, value } of rewrite.leftAloneIn(item).filter((stray) => escapes(stray.value))) {
      warn(
        `${object} has '${value}' at ${path}, which looks like an image and is not mirrored`,
        `add { kind: '${kind}', path: '${path}' } to the Cluster's imageOptions.paths, or its name to imageOptions.exempt.images`,
      );
    }
    const chart = remoteChartOf(item.manifest);
    if (chart === undefined) continue;
    warn(
      `${labelOf(item.manifest)} has the chart '${chart}' rendered in the cluster, so its default images are not mirrored`,
      `render it with HelmChart; or give all its images as values, add their paths to imageOptions.paths and silence ${LEFT_ALONE}`,
    );
  }
  for (const { item, image } of rewrite.invalid) {
    const isTooLong = parseImage(image) !== undefined;
    const flaw = isTooLong ? 'its name in the mirror would be over 255 characters' : 'it is not a valid reference';
    cluster.reportOn(item, {
      rule: LEFT_ALONE,
      severity: isTooLong ? 'error' : 'warning',
      cause: `an image of ${labelOf(item.manifest)} is not mirrored: ${flaw}`,
      fix: isTooLong ? 'give it a shorter place with imageOptions.mirrors' : 'write it as [host/]name[:tag][@digest]',
    });
  }
}

export function reportUnusedPaths(cluster: ClusterModel, { editor }: ImageRewrite): void {
  for (const { kind, name, path } of editor.unused) {
    cluster.report(cluster.owner, {
      rule: 'unused-image-path',
      severity: 'warning',
      cause: `imageOptions.paths has ${path}, where no ${kind}${name ? ` named ${name}` : ''} has an image`,
      fix: "correct or remove it, as 'slipway images list' shows; if the image's tag is empty, give one",
    });
  }
}

export function reportUnpinned(cluster: ClusterModel, uses: readonly ImageUse[]): void {
  const loose = [
    ...new Set(uses.filter(({ local, source }) => !local && !source.includes('@')).map((use) => use.source)),
  ];
  if (loose.length === 0) return;
  const names = loose.sort().slice(0, 5).join(', ') + (loose.length > 5 ? ', ...' : '');
  cluster.report(cluster.owner, {
    rule: 'image-not-pinned',
    severity: 'note',
    source: LOCK_FILE,
    cause: `it lacks a digest for ${countOf(loose.length, 'image')}: ${names}`,
    fix: "run 'slipway images pin'",
  });
}
