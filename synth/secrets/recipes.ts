// Finds the Secrets that must be sealed, and the references and literal data that must not be written.
import type { IConstruct } from 'constructs';
import { fieldsAt, isFields, labelOf, type Manifest } from '../../base/manifest';
import { compareText } from '../../base/names';
import { SlipwayError } from '../../base/problems';
import { type ClusterModel, FILES, type Item, MANUAL_STEPS } from '../model';
import { SEALED_WHOLE } from './declarations';
import { DEFAULT_BACKEND, driverOf } from './drivers';
import { formPath } from './forms';
import { forSecret, type Recipe } from './inventory';
import { isSecret, pathOfReference, strayIn } from './strays';
import { hasReference, parseBytes, parseText, partsOf, type Template } from './template';

const SECRET_KEY = /^(?!\.$|\.\.)[-._a-zA-Z0-9]{1,253}$/;
const DATA_FIELDS = ['data', 'stringData'] as const;

export interface FoundRecipe {
  readonly item: Item;
  readonly recipe: Recipe;
  /** Its literal data is not to be written either. */
  readonly whole: boolean;
}

export function findRecipes(cluster: ClusterModel): FoundRecipe[] {
  const sealedWhole = new Set<IConstruct>(cluster.declared(SEALED_WHOLE).map(({ owner }) => owner));
  const backend = cluster.settings.secrets ?? DEFAULT_BACKEND;
  const { sealing } = driverOf(backend);
  const found: FoundRecipe[] = [];
  for (const item of cluster.items.filter(isSecret)) {
    const { manifest } = item;
    const isOpen = manifest.sops === undefined;
    const stray = strayIn(item, isOpen ? { ...manifest, data: undefined, stringData: undefined } : manifest);
    if (stray) cluster.findings.push(stray);
    if (!isOpen) reportUnencrypted(cluster, item);
    if (!isOpen) continue;
    const whole = sealedWhole.size > 0 && item.owner.node.scopes.some((scope) => sealedWhole.has(scope));
    const entries = forSecret(cluster, item, 'invalid-secret', () => entriesOf(manifest));
    if (!entries || !needsSealing(cluster, item, entries, whole)) continue;
    if (manifest.immutable === true) warnImmutable(cluster, item);
    const binding = sealing?.binding?.(item, backend) ?? '';
    const recipe = { label: labelOf(manifest), name: manifest.metadata.name, binding, entries };
    const path = sealing && formPath(cluster.name, recipe, sealing.inClear);
    found.push({ item, whole, recipe: { ...recipe, formPath: path } });
  }
  for (const { value, owner } of [...cluster.declared(FILES), ...cluster.declared(MANUAL_STEPS)]) {
    if (!pathOfReference(value)) continue;
    const cause = `${'path' in value ? value.path : 'a manual step'} would hold an unresolved reference to a secret value`;
    cluster.report(owner, { rule: 'unresolved-reference', cause, fix: 'use the reference only in a Secret' });
  }
  return found;
}

function needsSealing(cluster: ClusterModel, item: Item, entries: Recipe['entries'], whole: boolean): boolean {
  const isLiteral = (template: Template): boolean =>
    template.every((part) => typeof part === 'string' || 'bytes' in part);
  if (!entries.every(([, template]) => isLiteral(template))) return true;
  if (mayBePlain(item) || entries.every(([, { length }]) => length === 0)) return false;
  if (whole) return !driverOf(cluster.settings.secrets).sealing?.inClear;
  const fix = "use a Credential's value in it; or, if it holds nothing secret";
  reportPlain(cluster, item, 'has only literal data, and would be written in the clear', fix);
  return false;
}

function mayBePlain({ manifest, traits: { allowPlainSecrets } }: Item): boolean {
  return allowPlainSecrets === true || (allowPlainSecrets?.includes(manifest.metadata.name) ?? false);
}

/** A Secret that someone else encrypted with SOPS may have had a key added by hand. */
function reportUnencrypted(cluster: ClusterModel, item: Item): void {
  const { manifest } = item;
  const clear = DATA_FIELDS.flatMap((field) =>
    Object.entries(fieldsAt(manifest, field) ?? {})
      .filter(([, value]) => (typeof value === 'string' ? !/^$|^ENC\[/.test(value) : value != null))
      .map(([key]) => `${field}.${key}`),
  );
  if (clear.length === 0 || mayBePlain(item)) return;
  const fix = 'encrypt the file again with sops; or, if that is no secret';
  reportPlain(cluster, item, `is a SOPS file, but has ${clear.join(', ')} in the clear`, fix);
}

function reportPlain(cluster: ClusterModel, item: Item, flaw: string, remedy: string): void {
  const cause = `${labelOf(item.manifest)} ${flaw}`;
  const fix = `${remedy}, set allowPlainSecrets: ['${item.manifest.metadata.name}']`;
  cluster.reportOn(item, { rule: 'plain-secret', cause, fix });
}

function warnImmutable(cluster: ClusterModel, item: Item): void {
  const cause = `${labelOf(item.manifest)} is immutable, so a rotated value would never reach the cluster`;
  const fix = 'remove immutable, or rename the Secret whenever a value in it changes';
  cluster.reportOn(item, { rule: 'immutable-secret', severity: 'warning', cause, fix });
}

/** As in Kubernetes, `stringData` wins over `data`. */
function entriesOf(secret: Manifest): Recipe['entries'] {
  const entries = new Map<string, Template>();
  for (const field of DATA_FIELDS) {
    if (secret[field] != null && !isFields(secret[field])) {
      throw new SlipwayError(`${field} is not a map`, 'give it keys with text values');
    }
    for (const [key, value] of Object.entries(fieldsAt(secret, field) ?? {})) {
      if (hasReference(key)) throw new SlipwayError(`a key of ${field} is a reference`, 'use references as values');
      try {
        entries.set(key, templateOf(field, key, value ?? ''));
      } catch (error) {
        throw error instanceof SlipwayError ? new SlipwayError(`${field}.${key}: ${error.reason}`, error.fix) : error;
      }
    }
  }
  return [...entries].sort(([a], [b]) => compareText(a, b));
}

function templateOf(field: (typeof DATA_FIELDS)[number], key: string, value: unknown): Template {
  if (!SECRET_KEY.test(key)) throw new SlipwayError('the key is not valid', "use letters, digits, '-', '_' and '.'");
  if (typeof value !== 'string') {
    const fix = typeof value === 'object' ? "give it text, such as a Credential's .value" : 'put it in quotes';
    throw new SlipwayError('the value is not a string', fix);
  }
  const template = field === 'stringData' ? parseText(value) : parseBytes(decodeData(value));
  for (const part of partsOf(template)) {
    if (typeof part === 'object' && 'cause' in part) throw new SlipwayError(part.cause, part.fix);
  }
  return template;
}

function decodeData(value: string): Buffer {
  const text = value.replace(/[\r\n]/g, '');
  // A bare reference is letters and digits, and so may pass for base64.
  if (text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text)) {
    const bytes = Buffer.from(text, 'base64');
    if (!hasReference(text) || hasReference(bytes.toString('latin1'))) return bytes;
  }
  throw new SlipwayError('the value is not in base64', 'move it to stringData, or encode it');
}
