// What cannot travel from a file in Git to etcd unchanged. Both GitOps tools read the folders with Kustomize.
import { isBuiltInGroup } from '../../base/kinds';
import { groupOf, isFields, labelOf, type Manifest } from '../../base/manifest';
import type { Fault } from '../../base/problems';

/** etcd's default limit on a request. */
const LARGEST_OBJECT = 1.5 * 1024 * 1024;
/** Kustomize writes the keys of annotations without their quotes, and then fails on those that are no strings. */
const NOT_A_STRING =
  /^(true|True|TRUE|false|False|FALSE|null|Null|NULL|\d{4}-\d\d?-\d\d?|(?=\d)(0_*[xX][\da-fA-F_]+|0_*[bB][01_]+|0_*[oO][0-7_]+|[\d_]+(\.[\d_]*)?([eE]_*-?[\d_]+)?))$/;
/** Kustomize keeps its own notes in these, and removes them. */
const KUSTOMIZE_NOTE =
  /^(internal\.config\.kubernetes\.io\/|config\.k8s\.io\/id$|(alpha\.)?config\.kubernetes\.io\/(index|path|origin|transformations)$)/;
const LOCAL_CONFIG = 'config.kubernetes.io/local-config';

/** Without the annotations that Kustomize would remove, or turn from null into 'null'. */
export function tidyAnnotations(manifest: Manifest): Manifest {
  if (!manifest.metadata.annotations) return manifest;
  const entries = Object.entries(manifest.metadata.annotations);
  const kept = entries.filter(([key, value]) => value !== null && !KUSTOMIZE_NOTE.test(key));
  if (kept.length === entries.length) return manifest;
  return {
    ...manifest,
    metadata: { ...manifest.metadata, annotations: kept.length > 0 ? Object.fromEntries(kept) : undefined },
  };
}

/** `text` is the object as it is written. Each look at it spares most objects a closer one. */
export function checkWritten(manifest: Manifest, text: string): Fault[] {
  const faults: Fault[] = [];
  const refuse = (rule: string, cause: string, fix: string): void =>
    void faults.push({ rule, cause: `${labelOf(manifest)} ${cause}`, fix });
  const control = text.includes('\\u') && textsIn(manifest).map(controlIn).find(Boolean);
  if (control) {
    const code = control.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    const fix = 'remove it, or put the text in binaryData as base64';
    refuse('control-character', `holds the control character U+${code}, which Kustomize cannot pass on`, fix);
  }
  if (text.includes('"<<":') && hasKey(manifest, '<<')) {
    refuse('changed-by-kustomize', "has the key '<<', which Kustomize takes for a merge", 'rename the key');
  }
  if (manifest.kind.endsWith('List') && manifest.items !== undefined) {
    refuse('changed-by-kustomize', 'has items, which Kustomize takes for objects', 'declare each item as an object');
  }
  const { annotations } = manifest.metadata;
  for (const key in annotations) {
    if (NOT_A_STRING.test(key)) {
      const cause = `has the annotation '${key}', and Kustomize fails on a key that looks like no string`;
      refuse('changed-by-kustomize', cause, `give it a prefix, as in 'example.com/${key}'`);
    } else if (key === LOCAL_CONFIG && annotations[key] !== 'false') {
      const cause = `has the annotation ${key}, for which Kustomize leaves the object out`;
      refuse('changed-by-kustomize', cause, 'remove the annotation, or the object');
    }
  }
  const size = text.length * 3 > LARGEST_OBJECT ? storedSizeOf(manifest) : 0;
  if (size > LARGEST_OBJECT) {
    refuse(
      'too-large',
      `holds ${size} bytes, and etcd takes at most 1.5 MiB`,
      'split it, or move the content to a volume',
    );
  }
  return faults;
}

/** Kustomize writes a last line that ends in a Unicode line break with no '\n', so the next object would run into it. */
function controlIn(text: string): string | undefined {
  const unended = text.includes('\n') ? /[\u2028\u2029]$/.exec(text) : undefined;
  return (/[\u007f-\u009f\ufffe\uffff]|\p{Cs}/u.exec(text) ?? unended)?.[0];
}

/** Kubernetes' own kinds are stored without their field names. Their data has a lower limit of its own. */
function storedSizeOf(manifest: Manifest): number {
  const isJson = !isBuiltInGroup(groupOf(manifest)) || manifest.kind === 'CustomResourceDefinition';
  return Buffer.byteLength(
    isJson ? JSON.stringify(manifest) : textsIn([manifest.metadata, manifest.spec], false).join(''),
  );
}

function textsIn(value: unknown, withKeys = true): string[] {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? [value] : [];
  return Object.entries(value).flatMap(([key, field]) => [withKeys ? key : '', ...textsIn(field, withKeys)]);
}

function hasKey(value: unknown, key: string): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (isFields(value) && Object.hasOwn(value, key)) || Object.values(value).some((field) => hasKey(field, key));
}
