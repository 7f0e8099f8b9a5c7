// Argo CD's annotations on single objects.
import { CRD, isBuiltInGroup } from '../../../base/kinds';
import { annotate, groupOf, type Manifest, textAt } from '../../../base/manifest';
import { containersOf, podSpecOf } from '../../../base/pods';
import { mustSucceed } from '../../readiness/waits';

export const HOOK = 'argocd.argoproj.io/hook';
export const WAVE = 'argocd.argoproj.io/sync-wave';
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
const MAY_BE_LARGE = new Set(['ConfigMap', 'Secret', CRD]);
/** Client-side apply copies an object into an annotation, and annotations end at 256 KiB. */
const LARGEST_CLIENT_SIDE = 200_000;

/** Argo CD runs and orders a hook by its own annotations. */
export function isArgoHook({ metadata }: Manifest): boolean {
  return metadata.annotations?.[HOOK] !== undefined;
}

export function annotateForArgo(manifest: Manifest, kind: string): void {
  // A Job cannot be changed, nor most of a Pod. This recreates it, and only when an update is refused.
  if ((kind === 'Job.batch' || mustSucceed(manifest)) && !isArgoHook(manifest))
    addOptions(manifest, SYNC_OPTIONS, 'Force=true');
  if (isLarge(manifest, kind)) addOptions(manifest, SYNC_OPTIONS, 'ServerSideApply=true');
}

/** Argo CD applies the custom kinds of a wave last. */
export function applyBeforePods(manifest: Manifest): void {
  if (manifest.metadata.annotations?.[WAVE] === undefined) annotate(manifest, WAVE, '-1');
}

export function protect(manifest: Manifest): void {
  addOptions(manifest, SYNC_OPTIONS, 'Prune=false', 'Delete=false');
  // Otherwise an object that left Git would keep its Application OutOfSync.
  addOptions(manifest, 'argocd.argoproj.io/compare-options', 'IgnoreExtraneous');
}

export function keeps(manifest: Manifest, from: 'prune' | 'cascade'): boolean {
  const keptByHelm = manifest.metadata.annotations?.['helm.sh/resource-policy'] === 'keep';
  return from === 'prune' ? hasOption(manifest, 'Prune=false') : hasOption(manifest, 'Delete=false') || keptByHelm;
}

export function recreates(manifest: Manifest): boolean {
  const isHook = [HOOK, 'helm.sh/hook'].some((key) => textAt(manifest.metadata, 'annotations', key));
  return isHook || hasOption(manifest, 'Force=true');
}

/** A workload is large only through its scripts and variables. */
function hasLongText(manifest: Manifest): boolean {
  const pod = podSpecOf(manifest);
  if (!pod) return false;
  let length = 0;
  for (const { command, args, env } of containersOf(pod)) {
    for (const list of [command, args, env])
      if (Array.isArray(list)) for (const entry of list) length += (entry?.value ?? entry)?.length ?? 0;
  }
  return length * 6 > LARGEST_CLIENT_SIDE;
}

function isLarge(manifest: Manifest, kind: string): boolean {
  if (!MAY_BE_LARGE.has(kind) && isBuiltInGroup(groupOf(manifest)) && !hasLongText(manifest)) return false;
  const json = JSON.stringify(manifest);
  // Go writes these three characters as six.
  return (
    json.length * 6 > LARGEST_CLIENT_SIDE && Buffer.byteLength(json.replace(/[<>&]/g, '\\u0000')) > LARGEST_CLIENT_SIDE
  );
}

function optionsOf({ metadata }: Manifest, key: string): string[] {
  return textAt(metadata, 'annotations', key)?.match(/[^,\s]+/g) ?? [];
}

function hasOption(manifest: Manifest, option: string): boolean {
  return optionsOf(manifest, SYNC_OPTIONS).includes(option);
}

/** Adds to a comma-separated annotation. An option that the object already sets keeps its value. */
function addOptions(manifest: Manifest, key: string, ...options: readonly string[]): void {
  if (textAt(manifest.metadata, 'annotations', key) === undefined) return annotate(manifest, key, options.join(','));
  const nameOf = (option: string): string | undefined => option.split('=')[0];
  const given = optionsOf(manifest, key);
  const added = options.filter((option) => !given.some((other) => nameOf(other) === nameOf(option)));
  annotate(manifest, key, [...given, ...added].join(','));
}
