// Finds the fields of an object that hold images, and changes them.
import { formatImage, parseImage } from '../../base/image-reference';
import { type Fields, fieldsAt, groupKindOf, isFields, listAt, type Manifest, textAt } from '../../base/manifest';
import { containersOf, podSpecOf } from '../../base/pods';
import { KNOWN_PATHS } from './known';
import { type Place, placesAt } from './path';
import type { ImagePath } from './settings';
import { replaceImagesInText } from './text';

/** Returns what to put in place of an image. `isLocal` tells that the node must never pull it. */
export type Edit = (image: string, isLocal: boolean) => string;

/** The fields that were seen, by the map or list that holds them. */
export type Seen = Map<object, Set<string | number>>;

/** Istio's injector replaces exactly this text. */
const INJECTED = 'auto';
const TAG_KEYS = ['tag', 'imageTag'];

/** Edits the images of pods, of known custom resources, and at the user's paths; each field once. */
export class ImageEditor {
  readonly seen: Seen = new Map();
  /** The user's paths that have led to no image so far. */
  readonly unused: Set<ImagePath>;

  constructor(private readonly paths: readonly ImagePath[]) {
    this.unused = new Set(paths);
  }

  edit(manifest: Manifest, edit: Edit): void {
    const podSpec = podSpecOf(manifest);
    for (const spec of podSpec ? [podSpec] : operatorPodsOf(manifest)) this.editPod(spec, edit);
    const groupKind = groupKindOf(manifest);
    for (const path of Object.hasOwn(KNOWN_PATHS, groupKind) ? KNOWN_PATHS[groupKind]! : []) {
      for (const place of placesAt(manifest, path)) this.editWhole(place, edit);
    }
    for (const given of this.paths) {
      if (given.kind !== manifest.kind && given.kind !== groupKind) continue;
      if (given.name !== undefined && given.name !== manifest.metadata.name) continue;
      for (const place of placesAt(manifest, given.path)) if (this.editAny(place, edit)) this.unused.delete(given);
    }
  }

  private editPod(podSpec: Fields, edit: Edit): void {
    for (const container of [...containersOf(podSpec), ...listAt(podSpec, 'ephemeralContainers')]) {
      this.editWhole(placeOf(container, 'image'), edit, container.imagePullPolicy === 'Never');
      // By this convention, operators are told the images of the pods that they start.
      for (const variable of listAt(container, 'env')) {
        if (textAt(variable, 'name')?.startsWith('RELATED_IMAGE')) this.editWhole(placeOf(variable, 'value'), edit);
      }
    }
    for (const volume of listAt(podSpec, 'volumes')) {
      const source = fieldsAt(volume, 'image');
      if (source) this.editWhole(placeOf(source, 'reference'), edit, source.pullPolicy === 'Never');
    }
  }

  private editWhole(place: Place, edit: Edit, isLocal = false): void {
    const { value } = place;
    if (typeof value !== 'string' || value.trim() === '' || !this.claim(place) || value === INJECTED) return;
    Reflect.set(place.holder, place.key, edit(value, isLocal));
  }

  /** Whether the place holds an image in any of the forms that charts and configuration files use. */
  private editAny(place: Place, edit: Edit): boolean {
    const { holder, key, value } = place;
    if (this.seen.get(holder)?.has(key)) return true;
    const image = typeof value === 'string' ? parseImage(value) : undefined;
    const parts = isFields(value) ? value : isFields(holder) && !image?.tag && !image?.digest ? holder : undefined;
    const nameKey = isFields(value) ? 'repository' : String(key);
    if (parts && this.editParts(parts, nameKey, edit)) return true;
    // With an empty tag, a chart picks one that we cannot know, and so could neither copy nor pin.
    const lacksTag = parts !== undefined && (nameKey === 'repository' || TAG_KEYS.some((name) => name in parts));
    if (typeof value !== 'string' || (image && lacksTag)) return false;
    // In a list, such as the arguments of a command, a bare word is no image.
    if (image && (typeof key === 'string' || /[a-z][:/]/.test(value))) {
      this.editWhole(place, edit);
      return true;
    }
    let found = false;
    const text = replaceImagesInText(value, (inner) => {
      found = true;
      return edit(inner, false);
    });
    return found && this.claim(place) && Reflect.set(holder, key, text);
  }

  /** An image that is spread over `registry`, a name, `tag` and `digest`. */
  private editParts(parts: Fields, nameKey: string, edit: Edit): boolean {
    const image = imageFromParts(parts, nameKey);
    if (image === undefined) return false;
    if (!this.claim(placeOf(parts, nameKey))) return true;
    const [before, after] = [parseImage(image)!, parseImage(edit(image, false))!];
    if (after.name !== before.name) {
      const hasRegistry = 'registry' in parts && nameKey === 'repository';
      if (hasRegistry) parts.registry = after.host;
      parts[nameKey] = hasRegistry ? after.repository : after.name;
    }
    if (after.tag === before.tag && after.digest === before.digest) return true;
    // Charts that have no field for a digest append the tag to the name, which serves as well.
    const hasDigest = 'digest' in parts;
    if (hasDigest) parts.digest = after.digest ?? '';
    const tagKey = TAG_KEYS.find((key) => key in parts) ?? 'tag';
    parts[tagKey] = (after.tag ?? 'latest') + (after.digest && !hasDigest ? `@${after.digest}` : '');
    return true;
  }

  private claim({ holder, key }: Place): boolean {
    const keys = this.seen.get(holder) ?? new Set();
    if (keys.has(key)) return false;
    this.seen.set(holder, keys.add(key));
    return true;
  }
}

/** The pods that OLM starts for a ClusterServiceVersion. */
export function operatorPodsOf({ kind, spec }: Manifest): Fields[] {
  const deployments = kind === 'ClusterServiceVersion' ? listAt(spec, 'install', 'spec', 'deployments') : [];
  return deployments.map((deployment) => fieldsAt(deployment, 'spec', 'template', 'spec') ?? {});
}

/** The image that a name makes with the `tag` beside it; undefined if there is no tag or digest. */
export function imageFromParts(parts: Fields, nameKey: string): string | undefined {
  const registry = nameKey === 'repository' ? textAt(parts, 'registry') : undefined;
  const name = textAt(parts, nameKey);
  const given = TAG_KEYS.map((key) => parts[key]).find((tag) => typeof tag === 'string' || typeof tag === 'number');
  const [tag, digest] = [given === undefined ? '' : String(given), textAt(parts, 'digest')];
  if (!name || !(tag || digest)) return undefined;
  const image = formatImage({ name: registry ? `${registry}/${name}` : name, tag, digest });
  return parseImage(image) && image;
}

function placeOf(holder: Fields, key: string): Place {
  return { holder, key, value: holder[key] };
}
