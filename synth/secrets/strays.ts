// References that stand where nothing will put the value in their place.
import { type Fields, labelOf } from '../../base/manifest';
import { type Finding, findingOn, type Item, originalOf } from '../model';
import { hasReference } from './template';

const INTO_A_SECRET = 'put the value in the data of a Secret, and refer to that Secret here';

/** Sealed or not. */
export function isSecret(item: Item): boolean {
  const { kind, apiVersion } = originalOf(item);
  return kind === 'Secret' && apiVersion === 'v1';
}

export function strayIn(item: Item, fields: unknown): Finding | undefined {
  const path = pathOfReference(fields);
  if (!path) return undefined;
  const cause = `${labelOf(item.manifest)} has an unresolved reference to a secret value in ${path.join('').slice(1)}`;
  return findingOn(item, { rule: 'unresolved-reference', cause, fix: INTO_A_SECRET });
}

export function pathOfReference(value: unknown): string[] | undefined {
  if (typeof value === 'string') return hasReference(value) ? [] : undefined;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const rest = pathOfReference(value[index]);
      if (rest) return [`[${index}]`, ...rest];
    }
  } else if (typeof value === 'object') {
    for (const key in value) {
      const rest = hasReference(key) ? [] : pathOfReference((value as Fields)[key]);
      if (rest) return [`.${key}`, ...rest];
    }
  }
  return undefined;
}
