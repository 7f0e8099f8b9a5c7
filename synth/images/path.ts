// Paths to fields, as users write them: spec.steps[].image, env[name=HELPER].value, data["a.yaml"], spec.images.*
import { remembering } from '../../base/collections';
import { isFields } from '../../base/manifest';

export type Step =
  | { readonly key: string }
  /** Every value of a map. */
  | { readonly anyKey: true }
  /** The elements of a list that have this name; all of them if it is undefined. */
  | { readonly named: string | undefined };

/** A value, and where it is kept. */
export interface Place {
  readonly holder: object;
  readonly key: string | number;
  readonly value: unknown;
}

const STEP = /(?:^|(?<=.)\.)([\w-]+|\*)|\[(?:name=([^\]]+)|("(?:[^"\\\p{Cc}]|\\["\\])*"))?\]/uy;

/** Undefined if the text is not a path. */
export function parsePath(text: string): Step[] | undefined {
  const steps: Step[] = [];
  STEP.lastIndex = 0;
  while (STEP.lastIndex < text.length) {
    const match = STEP.exec(text);
    if (!match) return undefined;
    const [, word, named, quoted] = match;
    if (word) steps.push(word === '*' ? { anyKey: true } : { key: word });
    else steps.push(quoted ? { key: JSON.parse(quoted) } : { named });
  }
  return steps.length > 0 ? steps : undefined;
}

export function formatPath(steps: readonly Step[]): string {
  const format = (step: Step): string => {
    if ('named' in step) return step.named === undefined ? '[]' : `[name=${step.named}]`;
    if ('anyKey' in step) return '.*';
    return /^[\w-]+$/.test(step.key) ? `.${step.key}` : `[${JSON.stringify(step.key)}]`;
  };
  return steps.map(format).join('').replace(/^\./, '');
}

const stepsOf = remembering((path) => parsePath(path)!);

export function placesAt(root: unknown, path: string): Place[] {
  let places: Place[] = [{ holder: {}, key: '', value: root }];
  for (const step of stepsOf(path)) places = places.flatMap(({ value }) => follow(value, step));
  return places;
}

function follow(holder: unknown, step: Step): Place[] {
  if ('named' in step) {
    if (!Array.isArray(holder)) return [];
    const all = holder.map((value: unknown, key) => ({ holder, key, value }));
    return all.filter(({ value }) => step.named === undefined || (isFields(value) && value.name === step.named));
  }
  if (!isFields(holder)) return [];
  const keys = 'key' in step ? [step.key].filter((key) => Object.hasOwn(holder, key)) : Object.keys(holder);
  return keys.map((key) => ({ holder, key, value: holder[key] }));
}
