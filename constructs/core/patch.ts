import { JsonPatch } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { type ObjectSelector, type PatchCall, PATCHES } from '../../synth/patch/apply';
import { joinBatch } from '../../tree/passes';
import * as is from '../../tree/props';
import { refusing } from './refuse';

export { type ObjectSelector, type Patch, type PodPatch, selects, selectsManifest } from '../../synth/patch/apply';

export const OBJECT_SELECTOR = is.objectOf<ObjectSelector>({
  apiVersion: is.text,
  kind: is.text,
  name: is.text,
  namespace: is.text,
  labels: is.mapOf(is.anyText),
});

const JSON_PATCHES = is.listOf(is.satisfying('a JsonPatch', (op) => op instanceof JsonPatch));
const PATCH = is.required(is.either(is.callback, is.fields, JSON_PATCHES));

/** Patches the matching objects below `at` or, given no selector, its pod templates. */
export function addPatch<T extends IConstruct>(at: T, call: Pick<PatchCall, 'selector' | 'patch'>): T {
  const complain = refusing(at);
  const isGood =
    (!('selector' in call) ||
      is.verify(is.required(OBJECT_SELECTOR), call.selector, "the patch's selector", complain)) &&
    is.verify(PATCH, call.patch, 'the patch', complain);
  const { root } = at.node;
  if (isGood) joinBatch(root, PATCHES, { ...call, at, underPlatform: 'patchPods' in root });
  return at;
}
