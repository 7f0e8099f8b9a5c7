// Applies users' patches. Inner scopes go first, so that an outer one has the last word, as an overlay does.
import { isDeepStrictEqual } from 'node:util';
import { type ApiObject, Chart, JsonPatch } from 'cdk8s';
import type { IConstruct } from 'constructs';
import { ensure } from '../../base/collections';
import { clusterScopedKindsOf, CRD } from '../../base/kinds';
import {
  type Fields,
  groupKindOf,
  isFields,
  labelOf,
  listAt,
  type Manifest,
  textAt,
  valueAt,
} from '../../base/manifest';
import { slug } from '../../base/names';
import { podTemplateOf, podTemplatePath } from '../../base/pods';
import { type Fault, messageOf, orRefusal, SlipwayError } from '../../base/problems';
import { renderMetadata } from '../../tree/cdk8s-internals';
import { faultsOf, report } from '../../tree/faults';
import { inheritFromInstances, INSTANCE, instancesAround, namingId, uniqueName } from '../../tree/instances';
import { objectIndex, objectsBelow, peek } from '../../tree/objects';
import type { Batch } from '../../tree/passes';
import { pathOf } from '../../tree/paths';
import { plainCopy } from '../../tree/plain-data';
import { ensureState, getState, stateKey } from '../../tree/state';
import { declaredBy } from '../../tree/topics';
import { traitsOf } from '../../tree/traits';
import { CLUSTER, type ClusterModel, type Finding, type Item, type PlatformModel } from '../model';
import { type MergeSchema, mergeSchemaOf, POD_TEMPLATE, strategicMerge } from './merge';
import { LABELLED, labelsAheadOfPatches } from './namespace-labels';

/** Picks the objects that match every given field. */
export interface ObjectSelector {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly name?: string;
  readonly namespace?: string;
  readonly labels?: Readonly<Record<string, string>>;
}

/** A strategic merge patch, JSON patches, or a function that edits the object in place. */
export type Patch = Readonly<Record<string, unknown>> | JsonPatch | readonly JsonPatch[] | ((object: Manifest) => void);

/** The same for a pod template, such as `{ spec: { tolerations } }`. */
export type PodPatch =
  | Readonly<Record<string, unknown>>
  | JsonPatch
  | readonly JsonPatch[]
  | ((template: { metadata?: Record<string, unknown>; spec: Record<string, unknown> }) => void);

export interface PatchCall {
  readonly at: IConstruct;
  /** Undefined for a patch of every pod template. */
  readonly selector?: ObjectSelector;
  readonly patch: Patch | PodPatch;
  /** Under a Platform, it may yet match an object that synthesis makes. */
  readonly underPlatform: boolean;
  matched?: boolean;
}

export interface Removed {
  readonly manifest: Manifest;
  /** Such as `the patch for {"kind":"Role"} on dev/shop`. */
  readonly by: string;
}

const CALLS = stateKey<PatchCall[]>('patch-calls');
const PATCHED = stateKey<{ readonly render: () => Manifest; readonly calls: PatchCall[] }>('patched');
/** Set on an object that a step completes by `completeBeforePatches`. */
export const UNFINISHED = stateKey<true>('unfinished');
/** On a Cluster: the objects that a patch deleted, renamed or moved, as they were before, by their labels. */
export const REMOVED = stateKey<Map<string, Removed>>('removed-by-patch');
const CLUSTER_SCOPED_KINDS = stateKey<Set<string>>('cluster-scoped-kinds');

export function selectsManifest(
  { apiVersion, kind, name, namespace, labels = {} }: ObjectSelector,
  { metadata, ...object }: Manifest,
): boolean {
  return (
    (apiVersion === undefined || apiVersion === object.apiVersion) &&
    (kind === undefined || kind === object.kind) &&
    (name === undefined || name === metadata.name) &&
    (namespace === undefined || namespace === metadata.namespace) &&
    Object.entries(labels).every(([key, value]) => metadata.labels?.[key] === value)
  );
}

export function selects(selector: ObjectSelector, object: ApiObject, head = headOf): boolean {
  return (selector.kind ?? object.kind) === object.kind && selectsManifest(selector, head(object));
}

/** With the namespace and the labels that the object will get from its scopes, and no patch. */
function headOf(object: ApiObject): Manifest {
  const { apiVersion, kind, chart } = object;
  inheritFromInstances(object);
  const metadata = renderMetadata(object);
  metadata.namespace ??= slug(
    instancesAround(chart).length > 0
      ? uniqueName(chart, chart.node.id)
      : chart.node.scopes.flatMap((scope) => (Chart.isChart(scope) ? namingId(scope) : [])).join('-'),
  );
  return { apiVersion, kind, metadata };
}

function clusterAround({ node }: IConstruct): IConstruct {
  return node.scopes.find((scope) => declaredBy(scope, CLUSTER).length > 0) ?? node.root;
}

/** An object of such a kind has its Chart's namespace until a later step takes it away. */
function isClusterScoped(object: ApiObject): boolean {
  const { scopes } = object.node;
  const stated = scopes.map((scope) => traitsOf(scope).clusterScoped).findLast((each) => each !== undefined);
  const cluster = clusterAround(object);
  const kinds = ensureState(cluster, CLUSTER_SCOPED_KINDS, () => {
    const crds = objectIndex(cluster).ofKind(CRD);
    const manifests = crds.flatMap((crd) => peek(crd) ?? []);
    return clusterScopedKindsOf(manifests, declaredBy(cluster, CLUSTER)[0]?.clusterScopedKinds);
  });
  return stated ?? kinds.has(groupKindOf(object));
}

function reaches({ selector }: PatchCall, object: ApiObject, head = headOf): boolean {
  if (!selector) return podTemplatePath(object) !== undefined;
  return selects(selector, object, head) && !(selector.namespace && isClusterScoped(object));
}

export const PATCHES: Batch<PatchCall> = {
  name: 'patches',
  pass: 'patch',
  run: (members, root) => {
    const heads = new Map<ApiObject, Manifest>();
    const head = (object: ApiObject): Manifest => ensure(heads, object, () => headOf(object));
    for (const call of members.toSorted((a, b) => b.at.node.scopes.length - a.at.node.scopes.length)) {
      ensureState(root, CALLS, () => []).push(call);
      if (call.underPlatform) objectIndex(call.at).ofKind('Namespace').forEach(giveNamespaceLabels);
      for (const object of objectIndex(call.at).all) {
        if (!reaches(call, object, head)) continue;
        call.matched = true;
        if (deletes(call)) remove(object, call);
        else attach(object, call);
      }
      const fault = !call.underPlatform && unmatched(call);
      if (fault) report(call.at, fault);
    }
  },
};

function giveNamespaceLabels(namespace: ApiObject): void {
  if (getState(namespace, LABELLED)) return;
  const { metadata, name } = namespace;
  for (const [key, value] of Object.entries(labelsAheadOfPatches(clusterAround(namespace), namespace, name)))
    if (metadata.getLabel(key) === undefined) metadata.addLabel(key, value);
}

function attach(object: ApiObject, call: PatchCall): void {
  const render = object.toJson.bind(object);
  ensureState(object, PATCHED, () => ({ render, calls: [] })).calls.push(call);
  object.toJson = () => {
    const manifest: Manifest = render();
    const place = placeOf(manifest);
    const result = orRefusal(() => patched(manifest, call));
    // The patch may name a part that is still to come.
    if (result instanceof SlipwayError && getState(object, UNFINISHED)) return render();
    if (result instanceof SlipwayError) throw result;
    if (placeOf(result) !== place) noteRemoval(object, call);
    return result;
  };
}

function placeOf(manifest: unknown): string {
  return `${textAt(manifest, 'metadata', 'namespace')}/${textAt(manifest, 'metadata', 'name')}`;
}

function noteRemoval(object: ApiObject, call: PatchCall): void {
  const manifest = headOf(object);
  if (isClusterScoped(object)) delete manifest.metadata.namespace;
  addRemoved(clusterAround(object), manifest, call);
}

function addRemoved(cluster: IConstruct, manifest: Manifest, call: PatchCall): void {
  ensureState(cluster, REMOVED, () => new Map()).set(labelOf(manifest), { manifest, by: nameOf(call) });
}

export function hasPatches({ platform }: ClusterModel): boolean {
  return getState(platform.owner, CALLS) !== undefined;
}

/** The object as its construct made it. Undefined if no patch reached it. */
export function unpatchedOf({ owner }: Item): Manifest | undefined {
  return getState(owner, PATCHED)?.render();
}

/** Completes an object as its construct made it, and then gives its patches the last word. */
export function completeBeforePatches(cluster: ClusterModel, item: Item, complete: (manifest: Manifest) => void): void {
  const { render, calls } = getState(item.owner, PATCHED) ?? {};
  const completed = render?.() ?? item.manifest;
  complete(completed);
  if (!calls) return;
  const result = orRefusal(() => calls.reduce(patched, completed));
  if (result instanceof SlipwayError)
    return cluster.reportOn(item, { rule: 'unserializable', cause: result.reason, fix: result.fix });
  // The name may come from a patch that failed on the unfinished object.
  const name = textAt(result, 'metadata', 'name') ?? item.manifest.metadata.name;
  const { namespace } = item.manifest.metadata;
  item.manifest = { ...result, metadata: { ...result.metadata, name, namespace } };
}

function remove(object: ApiObject, call: PatchCall): void {
  noteRemoval(object, call);
  const inner = objectsBelow(object).find((each) => !reaches(call, each));
  if (!inner) return void object.node.scope?.node.tryRemoveChild(object.node.id);
  const cause = `its patch deletes ${pathOf(object)}, and would take ${pathOf(inner)} with it`;
  report(call.at, { rule: 'invalid-prop', cause, fix: 'give the inner object another scope' });
}

/** For an object that synthesis makes for `users`. A unit's or a Component's patch reaches it only by its kind. */
export function patchGenerated(cluster: ClusterModel, item: Item, users: readonly IConstruct[]): void {
  const unpatched = item.manifest;
  for (const call of getState(cluster.platform.owner, CALLS) ?? []) {
    if (!call.selector || !selectsManifest(call.selector, unpatched)) continue;
    const holds = ({ node }: IConstruct): boolean => node.scopes.includes(call.at);
    if (!holds(cluster.owner) && !(call.selector.kind && users.some(holds))) continue;
    call.matched = true;
    const refuse = (cause: string, fix: string): void =>
      cluster.report(call.at, { rule: 'unserializable', cause, fix });
    const result = deletes(call) ? undefined : orRefusal(() => patched(structuredClone(item.manifest), call));
    if (!result || placeOf(result) !== placeOf(unpatched)) addRemoved(cluster.owner, unpatched, call);
    if (!result) item.unit.items = item.unit.items.filter((other) => other !== item);
    else if (result instanceof SlipwayError) refuse(result.reason, result.fix);
    else if (textAt(result, 'metadata', 'name') === unpatched.metadata.name) item.manifest = result;
    else
      refuse(`its patch changes the name of ${labelOf(unpatched)}, which others use`, 'leave metadata.name as it is');
  }
}

/** A patch that may be meant for a cluster which was left out is not judged. */
export function unmatchedPatches({ owner, clusters, allClusters }: PlatformModel): Finding[] {
  const leftOut = allClusters.filter((cluster) => !clusters.includes(cluster)).map((cluster) => cluster.owner);
  return (getState(owner, CALLS) ?? []).flatMap(({ at, ...call }) => {
    const isLeftOut = leftOut.some((each) => at.node.scopes.includes(each) || each.node.scopes.includes(at));
    const fault = !isLeftOut && unmatched({ at, ...call });
    return fault ? { ...fault, at } : [];
  });
}

function unmatched({ at, selector, matched }: PatchCall): Fault | undefined {
  if (matched || (!selector && !at.node.scopes.some((scope) => Chart.isChart(scope)))) return undefined;
  const names = objectsBelow(at).map(({ kind, name }) => `${kind}/${name}`);
  // Input that could not be read is the fault then, and a bundle that is not applied has no objects.
  const isFaulty = (inner: IConstruct): boolean =>
    faultsOf(inner).some(({ severity = 'error' }) => severity === 'error');
  const isBuiltIn = 'namespace' in at && !Chart.isChart(at) && !getState(at, INSTANCE);
  if ((names.length === 0 && isBuiltIn) || at.node.findAll().slice(1).some(isFaulty)) return undefined;
  const choices = `${names.slice(0, 20).join(', ')}${names.length > 20 ? ', ...' : ''}`;
  return {
    rule: 'unmatched-patch',
    cause: `the patch for ${selector ? JSON.stringify(selector) : 'pods'} matches no object`,
    fix: `remove it, or ${choices ? `select one of ${choices}` : 'call it on a construct that holds objects'}`,
  };
}

function deletes({ selector, patch }: PatchCall): boolean {
  return selector !== undefined && valueAt(patch, '$patch') === 'delete';
}

/** The object's owner reports a failure, so the message says whose patch it was. */
function patched(manifest: Manifest, call: PatchCall): Manifest {
  const label = `${manifest.kind}/${textAt(manifest, 'metadata', 'name')}`;
  try {
    return changed(manifest, call);
  } catch (error) {
    // The lines after the first may quote the object, which could be a Secret.
    const { reason, fix } =
      error instanceof SlipwayError
        ? error
        : {
            reason: messageOf(error).split('\n')[0],
            fix: 'pass plain data, use only paths that exist, or select fewer objects',
          };
    throw new SlipwayError(`${nameOf(call)} fails on ${label}: ${reason}`, fix);
  }
}

function nameOf({ selector, at }: PatchCall): string {
  return `${selector ? `the patch for ${JSON.stringify(selector)}` : 'patchPods'} on ${pathOf(at) || 'the Platform'}`;
}

function changed(manifest: Manifest, { selector, patch }: PatchCall): Manifest {
  if (selector) return applied(manifest, patch, mergeSchemaOf(manifest));
  const template = podTemplateOf(manifest);
  if (!template) return manifest;
  const result = { ...applied(template, keepingTolerations(template, patch), POD_TEMPLATE) };
  for (const key in template) delete template[key];
  Object.assign(template, result);
  return manifest;
}

function applied<T extends object>(target: T, patch: Patch | PodPatch, schema: MergeSchema | undefined): T {
  if (typeof patch === 'function') return edited(target, patch as (object: T) => unknown);
  if (isFields(patch) && !(patch instanceof JsonPatch)) return strategicMerge(target, plainCopy(patch), schema) as T;
  return JsonPatch.apply(target, ...([patch].flat() as JsonPatch[]));
}

function edited<T extends object>(target: T, edit: (object: T) => unknown): T {
  const draft = plainCopy(target);
  const returned = edit(draft);
  if (returned instanceof Promise) throw new SlipwayError('the function is async', 'await before you call patch');
  // An arrow may also return a part that it has just set or removed.
  const isNew = isFields(returned) && returned !== draft && Object.keys(returned).some((key) => key in target);
  if (isNew && isDeepStrictEqual(draft, target))
    throw new SlipwayError('the function returns a new object', 'edit its argument in place');
  // It may have put one value into many objects, and later steps change each in place.
  return plainCopy(draft);
}

/** Tolerations have no merge key, and one for every pod must not cost a DaemonSet those that it needs. */
function keepingTolerations(template: Fields, patch: Patch | PodPatch): Patch | PodPatch {
  const added = listAt(patch, 'spec', 'tolerations');
  if (added.length === 0 || added.some(({ $patch }) => $patch)) return patch;
  const own = listAt(template, 'spec', 'tolerations').filter((a) => !added.some((b) => isDeepStrictEqual(a, b)));
  return { ...(patch as Fields), spec: { ...(valueAt(patch, 'spec') as Fields), tolerations: [...own, ...added] } };
}
