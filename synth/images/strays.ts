// Values that look like images, in fields that are not known to hold one.
import { CRD } from '../../base/kinds';
import { groupKindOf, isFields, type Manifest } from '../../base/manifest';
import { CHART_PATHS } from './known';
import { formatPath, placesAt, type Step } from './path';
import { imageFromParts, type Seen } from './slots';
import { imagesInText } from './text';

export interface Stray {
  readonly path: string;
  readonly value: string;
}

/** A Secret's values must not be shown, and a CRD only describes. */
const UNREAD_KINDS = new Set(['Secret', 'SealedSecret.bitnami.com', CRD]);
const UNREAD_KEYS = new Set([
  'labels',
  'matchLabels',
  'binaryData',
  'kubectl.kubernetes.io/last-applied-configuration',
]);

export function straysIn(manifest: Manifest, seen: Seen): Stray[] {
  if (UNREAD_KINDS.has(groupKindOf(manifest))) return [];
  const strays: Stray[] = [];
  const trail: Step[] = [];
  const add = (value: string): void => void strays.push({ path: formatPath(trail), value });

  /** `name` is the nearest key, variable or flag that tells what the value is. */
  const visit = (value: unknown, name: string): void => {
    if (typeof value === 'string') return imagesInText(value, name).forEach(add);
    if (typeof value !== 'object' || value === null) return;
    const known = seen.get(value);
    if (Array.isArray(value)) {
      value.forEach((element: unknown, index) => {
        if (known?.has(index)) return;
        const flag: unknown = value[index - 1];
        const named = isFields(element) && typeof element.name === 'string' ? element.name : undefined;
        trail.push({ named: named && !named.includes(']') ? named : undefined });
        visit(element, typeof flag === 'string' && /^--?[\w-]+$/.test(flag) ? flag : name);
        trail.pop();
      });
    } else if (isFields(value)) {
      const spread = /image/i.test(name) ? imageFromParts(value, 'repository') : undefined;
      if (spread) return known?.has('repository') ? undefined : add(spread);
      for (const key in value) {
        const field = value[key];
        if (isNoImage(field, key) || known?.has(key) || UNREAD_KEYS.has(key)) continue;
        trail.push({ key });
        const beside = key === 'image' ? imageFromParts(value, key) : undefined;
        const isVersioned = typeof field === 'string' && field.includes(':');
        if (beside) add(beside);
        else if (key === 'value' && typeof value.name === 'string') visit(field, value.name);
        // The keys of `images` and of `images.tags` say what each image is for.
        else visit(field, /images$/i.test(name) && (key === 'tags' || isVersioned) ? name : key);
        trail.pop();
      }
    }
  };
  visit(manifest, '');
  return strays;
}

/** Whether a field is plainly no image. Most are, and this spares them every pattern. */
function isNoImage(field: unknown, key: string): boolean {
  if (typeof field !== 'string') return typeof field !== 'object';
  if (key === 'apiVersion') return true;
  return key !== 'value' && !field.includes(':') && !field.includes('/') && !key.toLowerCase().includes('image');
}

/** The chart that the object has the cluster render, if any. */
export function remoteChartOf(manifest: Manifest): string | undefined {
  const groupKind = groupKindOf(manifest);
  if (!Object.hasOwn(CHART_PATHS, groupKind)) return undefined;
  const values = CHART_PATHS[groupKind]!.flatMap((path) => placesAt(manifest, path));
  return values.map(({ value }) => value).find((value) => typeof value === 'string');
}
