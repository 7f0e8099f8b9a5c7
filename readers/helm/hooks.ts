// Helm's hooks as phases of a unit, which every GitOps tool can order.
import { groupBy } from '../../base/collections';
import { MUST_SUCCEED, runsOnce, surroundsPods } from '../../base/hooks';
import { annotate, identityOf, listAt, type Manifest, textAt } from '../../base/manifest';
import { shorten, shortHash } from '../../base/names';
import { podSpecOf, podTemplateOf } from '../../base/pods';
import type { Phase, Traits } from '../../tree/traits';
import { isSecret } from './fields';
import { waitsForLateHook } from './late-hooks';

export const HOOK = 'helm.sh/hook';
const ARGO_HOOK = 'argocd.argoproj.io/hook';
const REVISION = 'slipway/chart-revision';
const PHASE_OF = new Map<string, Phase>([
  ['pre-install', 'before'],
  ['pre-upgrade', 'before'],
  ['post-install', 'after'],
  ['post-upgrade', 'after'],
]);
/** Of objects with one name, Helm leaves the one that it made last. The empty event is that of an ordinary object. */
const LAST_MADE = ['pre-install', 'pre-upgrade', '', 'post-install', 'post-upgrade'];

export interface Sourced {
  readonly manifest: Manifest;
  readonly source?: string;
}

export interface Placed {
  readonly manifest: Manifest;
  readonly traits: Traits;
  /** The events that it was a hook for. */
  readonly events: readonly string[];
}

interface Occurrence extends Placed {
  /** Helm deletes it once its event is over. */
  readonly isPassing?: boolean;
}

export interface HookOptions {
  /** As the prop of a HelmChart. */
  readonly hooks?: boolean | 'together';
  /** Objects that the chart makes anew, or restarts, for each revision of a release. */
  readonly perRevision?: ReadonlySet<Manifest>;
}

/** Empty for an object that is no hook. */
export function eventsOf(manifest: Manifest): string[] {
  const events = textAt(manifest, 'metadata', 'annotations', HOOK)?.split(',') ?? [];
  return events.map((event) => event.trim().toLowerCase()).filter(Boolean);
}

/** A hook for tests, deletion or rollback alone. Applied as an object, it would run at once. */
export function isIdleHook(manifest: Manifest): boolean {
  const events = eventsOf(manifest);
  return events.length > 0 && !events.some((event) => PHASE_OF.has(event));
}

export function isHookFor({ events }: Placed, occasion: 'install' | 'upgrade'): boolean {
  return events.some((event) => event.endsWith(occasion));
}

export function isUpgradeOnly(placed: Placed): boolean {
  return isHookFor(placed, 'upgrade') && !isHookFor(placed, 'install');
}

/** Gives each hook its phase and weight. `objects` has no idle hook. */
export function placeHooks(objects: readonly Sourced[], { hooks = true, perRevision }: HookOptions = {}): Placed[] {
  let hash: string | undefined;
  const revision = (): string =>
    (hash ??= shortHash(JSON.stringify(objects.map(({ manifest }) => (isSecret(manifest) ? 0 : manifest))), 16));
  const all = objects.flatMap(({ manifest, source }): Occurrence[] => {
    const traits = source === undefined ? {} : { source };
    if (eventsOf(manifest).length > 0) return hooks ? occurrencesOf(manifest, traits, revision) : [];
    const own = perRevision?.has(manifest) ? withRevision(structuredClone(manifest), revision()) : manifest;
    return [{ manifest: own, traits, events: [] }];
  });
  if (all.every(({ events }) => events.length === 0)) return all;
  let placed = withUniqueNames(all);
  if (hooks === true && placed.some((one) => runsOnce(one.manifest) && isUpgradeOnly(one)))
    placed = placed.map(withoutArgoHook);
  const together = hooks === 'together' ? ['before', 'after'] : waitsForLateHook(placed) ? ['after'] : [];
  return placed.map(({ manifest, traits: { phase, weight, hook, ...traits }, events }) => ({
    manifest,
    traits: phase && !together.includes(phase) ? { ...traits, phase, weight, hook } : traits,
    events,
  }));
}

/** To get through an install under Argo CD, some charts have it run all their jobs at once. Helm's order is better. */
function withoutArgoHook(placed: Placed): Placed {
  const { manifest, events } = placed;
  const { annotations = {} } = manifest.metadata;
  if (events.length === 0 && !(runsOnce(manifest) && annotations?.[ARGO_HOOK] === 'Sync')) return placed;
  const metadata = { ...manifest.metadata, annotations: without(annotations, ARGO_HOOK) };
  return { ...placed, manifest: { ...manifest, metadata } };
}

function without(annotations: Record<string, string>, prefix: string): Record<string, string> {
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => !key.startsWith(prefix)));
}

function occurrencesOf(manifest: Manifest, traits: Traits, revision: () => string): Occurrence[] {
  const { annotations = {} } = manifest.metadata;
  const weight = Number(/^[-+]?\d+$/.exec(annotations[`${HOOK}-weight`] ?? '') ?? 0);
  const isPassing = /hook-succeeded/i.test(annotations[`${HOOK}-delete-policy`] ?? '');
  // Argo CD would read these as hooks of its own, and Flux as nothing at all.
  const kept = without(annotations, HOOK);
  const byPhase = groupBy(eventsOf(manifest), (event) => PHASE_OF.get(event));
  return (['before', 'after'] as const).flatMap((phase) => {
    const events = byPhase.get(phase);
    if (!events) return [];
    const copy = structuredClone({ ...manifest, metadata: { ...manifest.metadata, annotations: kept } });
    if (runsOnce(copy) && events.some((event) => event.endsWith('-upgrade'))) withRevision(copy, revision());
    if (copy.kind === 'Pod' && runsOnce(copy)) annotate(recreatedOnChange(copy), MUST_SUCCEED, 'true');
    return { manifest: copy, traits: { ...traits, phase, weight, hook: true }, events, isPassing };
  });
}

/** Helm deletes and makes a hook again, so a chart may use one name for several objects. */
function withUniqueNames(all: readonly Occurrence[]): Placed[] {
  const taken = new Set(all.map(({ manifest }) => identityOf(manifest)));
  return [...groupBy(all, ({ manifest }) => identityOf(manifest)).values()].flatMap((namesakes) => {
    // Two ordinary ones are a fault, which a later check reports.
    if (namesakes.length === 1 || namesakes.filter(({ events }) => events.length === 0).length > 1) return namesakes;
    if (!runsOnce(namesakes[0]!.manifest)) return lastingOf(namesakes);
    for (const { manifest, traits } of namesakes.slice(1)) {
      while (taken.has(identityOf(manifest)))
        manifest.metadata.name = shorten(`${manifest.metadata.name}-${traits.phase ?? 'main'}`);
      taken.add(identityOf(manifest));
    }
    return namesakes;
  });
}

/** The copy that Helm would leave. It is made once: before its first use, or else when Helm would make it. */
function lastingOf(namesakes: readonly Occurrence[]): Placed {
  const rankOf = ({ events, isPassing }: Occurrence): number =>
    (isPassing ? 0 : LAST_MADE.length) +
    LAST_MADE.findLastIndex((event) => (event ? events.includes(event) : events.length === 0));
  const byWeight = namesakes.toSorted((a, b) => (a.traits.weight ?? 0) - (b.traits.weight ?? 0));
  const lasting = byWeight.toSorted((a, b) => rankOf(a) - rankOf(b)).at(-1)!;
  const ordinary = surroundsPods(lasting.manifest) ? namesakes.find(({ events }) => events.length === 0) : undefined;
  const { phase, weight, hook } = (byWeight.find(({ traits }) => traits.phase === 'before') ?? ordinary ?? lasting)
    .traits;
  return { ...lasting, traits: { ...lasting.traits, phase, weight, hook } };
}

/** Makes its pods new ones whenever the chart's objects change. A Pod would take a new annotation and not run again. */
function withRevision(manifest: Manifest, revision: string): Manifest {
  const template = podTemplateOf(manifest);
  const [container] = listAt(podSpecOf(manifest), 'containers');
  if (template && template !== manifest) annotate(template, REVISION, revision);
  if (template !== manifest || !container) return manifest;
  container.env = [...listAt(container, 'env'), { name: 'SLIPWAY_CHART_REVISION', value: revision }];
  return recreatedOnChange(manifest);
}

/** Most of a Pod cannot be changed. A later step does the same for every Job. */
function recreatedOnChange(pod: Manifest): Manifest {
  const options = 'argocd.argoproj.io/sync-options';
  const given = textAt(pod.metadata, 'annotations', options)?.split(',') ?? [];
  annotate(pod, options, [...new Set([...given, 'Force=true'])].join(','));
  annotate(pod, 'kustomize.toolkit.fluxcd.io/force', 'enabled');
  return pod;
}
