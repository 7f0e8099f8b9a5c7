// Hands the fields of a live object to the GitOps tool, so that it can remove what a later commit leaves out.
import { jsonOf } from '../../base/big-integers';
import { type Fields, fieldsAt, isFields, listAt, type Manifest, mergePatch, valueAt } from '../../base/manifest';
import { podSpecOf, podTemplateOf } from '../../base/pods';
import type { GitOpsDriver } from '../../synth/gitops/driver';
import { OWNER_ANNOTATION, OWNER_LABEL, withoutServerFields } from '../import/source/server-fields';

const EARLIER_MANAGER = /^(kubectl|helm$|argocd|kustomize-controller$|before-first-apply$|slipway$)/;
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
const ADOPTABLE = 'sealedsecrets.bitnami.com/managed';
/** Annotations end at 256 KiB. */
const LARGEST_LAST_APPLIED = 200_000;

function earlierEntries({ metadata }: Manifest): Fields[] {
  return listAt(metadata, 'managedFields').filter(
    ({ manager, subresource }) => !subresource && EARLIER_MANAGER.test(String(manager)),
  );
}

export function hasEarlierManager(live: Manifest, { fieldManager }: GitOpsDriver): boolean {
  return earlierEntries(live).some(({ manager }) => manager !== fieldManager);
}

/** A merge patch of the metadata alone, with no value of a Secret. `declared` may be the SealedSecret of a Secret. */
export function handOver(live: Manifest, declared: Manifest, driver: GitOpsDriver): Fields {
  const earlier = earlierEntries(live);
  const isApplied = declared.kind === live.kind;
  const all = earlier.reduce<unknown>((set, { fieldsV1 }) => mergePatch(set, fieldsV1), {}) as Fields;
  const asStored =
    live.kind === 'Secret'
      ? { ...declared, data: { ...fieldsAt(declared, 'data'), ...fieldsAt(declared, 'stringData') } }
      : declared;
  const entry = {
    manager: driver.fieldManager,
    operation: 'Apply',
    apiVersion: live.apiVersion,
    fieldsType: 'FieldsV1',
    fieldsV1: isApplied ? declaredPart(all, asStored, podSpecOf(declared)) : {},
  };
  const removing = (map: Fields | undefined, pattern: RegExp): Fields =>
    Object.fromEntries(Object.keys(map ?? {}).flatMap((key) => (pattern.test(key) ? [[key, null]] : [])));
  const annotations = removing(live.metadata.annotations, OWNER_ANNOTATION);
  if (declared.kind === 'SealedSecret' && !isApplied) annotations[ADOPTABLE] = 'true';
  const lastApplied =
    isApplied && !driver.appliesServerSide && live.kind !== 'Secret' && jsonOf(withLivePods(declared, live));
  if (lastApplied && lastApplied.length < LARGEST_LAST_APPLIED) annotations[LAST_APPLIED] = lastApplied;
  const managedFields = [...listAt(live.metadata, 'managedFields').filter((each) => !earlier.includes(each)), entry];
  const { resourceVersion, labels } = live.metadata;
  return { metadata: { resourceVersion, labels: removing(labels, OWNER_LABEL), annotations, managedFields } };
}

/**
 * The rest gets no manager, and so stays: replicas under an autoscaler, a chart's checksums, a Secret's other keys.
 * A pod is handed over whole, or a container of another name would run beside the declared one.
 */
function declaredPart(set: Fields, declared: unknown, podSpec: Fields | undefined): Fields {
  if (declared === podSpec) return set;
  const entries = Object.entries(set).flatMap(([key, inner]) => {
    if (key === '.' || key.startsWith('v:')) return [[key, inner]];
    const match = (entry: unknown): boolean =>
      isFields(entry) &&
      Object.entries(JSON.parse(key.slice(2))).every(([field, value]) => (entry[field] ?? value) === value);
    const child: unknown = key.startsWith('f:') ? valueAt(declared, key.slice(2)) : [declared].flat().find(match);
    return child === undefined ? [] : [[key, declaredPart(inner as Fields, child, podSpec)]];
  });
  return Object.fromEntries(entries);
}

/** A client-side apply removes what was last applied and is no longer declared. */
function withLivePods(declared: Manifest, live: Manifest): Manifest {
  const copy = structuredClone(declared);
  const template = podTemplateOf(copy);
  if (template) template.spec = podSpecOf(withoutServerFields(structuredClone(live)));
  return copy;
}
