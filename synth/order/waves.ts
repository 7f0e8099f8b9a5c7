// Argo CD's own means of order, hooks and waves, on the objects that users bring.
import { MUST_SUCCEED, surroundsPods } from '../../base/hooks';
import { annotate, labelOf, type Manifest } from '../../base/manifest';
import { podSpecOf } from '../../base/pods';
import { HOOK, isArgoHook, WAVE } from '../gitops/argocd/objects';
import { gitOpsDriver } from '../gitops/drivers';
import { type ClusterModel, type Item, originalOf, type UnitModel } from '../model';
import { awaitsFirstPod } from '../readiness/waits';
import type { Needs } from './need';
import { isCustom, startsPods } from './references';

const SYNC_PHASES = new Map([
  ['PreSync', -1],
  ['Sync', 0],
  ['PostSync', 1],
]);
const IGNORE_HEALTH = 'argocd.argoproj.io/ignore-healthcheck';

/** For a tool that knows nothing of Argo CD's hooks, and would apply each at once, whatever it is for. */
export function replaceArgoHooks(cluster: ClusterModel): void {
  if (gitOpsDriver(cluster.settings).runsHooks) return;
  for (const unit of cluster.units) {
    if (!unit.items.some(({ manifest }) => isArgoHook(manifest))) continue;
    unit.items = unit.items.filter((item) => {
      const types = typesOf(item.manifest);
      // A later step refuses delete hooks.
      if (types.length === 0 || types.some((type) => type.endsWith('Delete'))) return true;
      if (syncPhaseOf(item.manifest) !== undefined) return turnIntoPhase(item);
      const cause = `${labelOf(item.manifest)} is left out: it is an Argo CD hook for ${types.join(' and ')}, and here it would be applied at once`;
      const fix = 'drop it with exclude, or remove the annotation if it is to be applied';
      cluster.reportOn(item, { rule: 'skipped-hook', severity: 'note', cause, fix });
      return false;
    });
  }
}

/** Argo CD runs a PreSync hook before all else, its account included. Phases can follow needs, so they take over. */
export function replaceBlockedHooks({ items }: UnitModel, needs: Needs): void {
  const hooks = items.filter(({ manifest }) => syncPhaseOf(manifest));
  if (hooks.length === 0) return;
  const turnOf = ({ manifest }: Item): number =>
    syncPhaseOf(manifest) ? syncPhaseOf(manifest)! * 2 ** 32 + waveOf(manifest) : 0;
  const isBlocked = (user: Item): boolean =>
    needs.get(user)?.some(({ provider }) => provider.unit === user.unit && turnOf(provider) > turnOf(user)) === true;
  if (items.some(isBlocked)) hooks.forEach(turnIntoPhase);
}

function typesOf({ metadata }: Manifest): string[] {
  return String(metadata.annotations?.[HOOK] ?? '').match(/\w+/g) ?? [];
}

function syncPhaseOf(manifest: Manifest): number | undefined {
  if (!isArgoHook(manifest)) return undefined;
  const types = typesOf(manifest);
  return [...SYNC_PHASES].find(([type]) => types.includes(type))?.[1];
}

function waveOf({ metadata }: Manifest): number {
  const wave = metadata.annotations?.[WAVE];
  return wave && /^[-+]?\d+$/.test(wave) ? Number(wave) : 0;
}

function turnIntoPhase(item: Item): true {
  const { manifest, traits } = item;
  const syncPhase = syncPhaseOf(manifest);
  if (syncPhase && !traits.phase && !surroundsPods(originalOf(item)))
    item.traits = { ...traits, phase: syncPhase < 0 ? 'before' : 'after', weight: waveOf(manifest) };
  const kept = Object.entries(manifest.metadata.annotations!).filter(([key]) => !key.startsWith(HOOK));
  manifest.metadata.annotations = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  if (manifest.kind === 'Pod') annotate(manifest, MUST_SUCCEED, 'true');
  return true;
}

/** Call once the unit has its stages. Objects of the main one may have waves of their own, which it waits for. */
export function alignWaves(unit: UnitModel, needs: Needs): void {
  const main = unit.stages.find(({ suffix }) => suffix === '')!.items;
  if (main.some(({ manifest }) => waveOf(manifest) !== 0)) {
    const members = new Set(main.filter(({ manifest }) => !syncPhaseOf(manifest)));
    const unsettled = new Set(members);
    for (const user of unsettled) {
      unsettled.delete(user);
      for (const { provider } of needs.get(user) ?? []) {
        if (!members.has(provider) || waveOf(provider.manifest) <= waveOf(user.manifest)) continue;
        annotate(provider.manifest, WAVE, String(waveOf(user.manifest)));
        unsettled.add(provider);
      }
    }
  }
  for (const claim of unit.items) if (claim.manifest.kind === 'PersistentVolumeClaim') placeClaim(unit, claim, needs);
}

/** A sync waits for each wave but its last, whatever an annotation says. So a claim goes with its first pod, or last. */
function placeClaim(unit: UnitModel, claim: Item, needs: Needs): void {
  const isUnused = awaitsFirstPod(claim.manifest);
  if (isUnused) annotate(claim.manifest, IGNORE_HEALTH, 'true');
  const hasOwnWaves = unit.items.some(({ manifest }) => waveOf(manifest) !== 0);
  if (!hasOwnWaves && (!isUnused || unit.stages.length === 1)) return;
  const inOrder = unit.stages.flatMap(({ items }) => items.toSorted((a, b) => waveOf(a.manifest) - waveOf(b.manifest)));
  const users = inOrder.filter((item) => needs.get(item)?.some(({ provider }) => provider === claim));
  const first = users.find(({ manifest }) => startsPods(manifest) || !podSpecOf(manifest));
  // An operator's pod may use it without a reference that shows.
  const mayBeUsed = users.length === 0 && unit.items.some((item) => isCustom(originalOf(item)));
  const partner =
    first ?? (isUnused && !mayBeUsed ? inOrder.findLast(({ manifest }) => !isArgoHook(manifest)) : undefined);
  if (!partner || partner === claim || isArgoHook(partner.manifest)) return;
  if (waveOf(partner.manifest) !== waveOf(claim.manifest))
    annotate(claim.manifest, WAVE, String(waveOf(partner.manifest)));
  unit.stages = unit.stages.map((stage) => {
    const others = stage.items.filter((item) => item !== claim);
    return { ...stage, items: others.includes(partner) ? [...others, claim] : others };
  });
}
