// Applies a cluster's units directly, each as soon as those before it are ready.
import { setTimeout as sleep } from 'node:timers/promises';
import { CRD } from '../../base/kinds';
import { fieldsAt, groupKindOf, type Manifest } from '../../base/manifest';
import { countOf } from '../../base/problems';
import { toYaml } from '../../base/yaml/write';
import type { Rollout, RolloutStage, RolloutUnit } from '../../synth/gitops/rollout';
import type { Kubectl } from '../kubectl';
import { printError } from '../terminal';
import { POLL_MILLISECONDS } from '../times';
import { applyObjects, UnitFailure } from './change';
import { applyLine } from './diagnose';
import { lasting, Observation } from './objects';
import { adviceLines, oneLine } from './show';
import { Surroundings } from './surroundings';

const UNITS_AT_ONCE = 8;
const DEFINITIONS = new Set(['Namespace', CRD]);

export interface ApplyOptions {
  readonly cluster: string;
  readonly kubectl: Kubectl;
  /** Replaces each unit's own time-out. */
  readonly seconds?: number;
}

export interface ApplyResult {
  readonly changed: number;
  /** The reason, by the name of each unit that is not ready. */
  readonly failures: ReadonlyMap<string, string>;
}

export async function applyRollout(rollout: Rollout, options: ApplyOptions): Promise<ApplyResult> {
  const units = await decrypted(rollout.units);
  const [ready, failures] = [new Set<string>(), new Map<string, string>()];
  const running = new Map<string, Promise<void>>();
  const waiting = new Set(units);
  let changed = 0;
  const applyUnit = async (unit: RolloutUnit): Promise<void> => {
    const deadline = Date.now() + (options.seconds ?? unit.timeoutSeconds) * 1000;
    try {
      for (const stage of unit.stages) {
        const count = await applyStage(stage, rollout.rules, deadline, options);
        changed += count;
      }
      printError(`[${ready.add(unit.name).size}/${units.length}] ${unit.name}: ready`);
    } catch (error) {
      if (!(error instanceof UnitFailure)) throw error;
      failures.set(unit.name, error.message);
      printError(`${unit.name}: failed`);
    } finally {
      running.delete(unit.name);
    }
  };
  for (;;) {
    for (const unit of waiting) {
      if (running.size >= UNITS_AT_ONCE || !unit.dependsOn.every((name) => ready.has(name))) continue;
      waiting.delete(unit);
      running.set(unit.name, applyUnit(unit));
    }
    if (running.size === 0) break;
    await Promise.race(running.values());
  }
  for (const { name, dependsOn } of waiting)
    failures.set(name, `not applied: it waits for ${dependsOn.filter((other) => !ready.has(other)).join(', ')}`);
  return { changed, failures };
}

/** All at once and first, so that a missing key stops the run before anything is applied. */
async function decrypted(units: readonly RolloutUnit[]): Promise<RolloutUnit[]> {
  const open = async (object: Manifest): Promise<Manifest> => {
    if (!fieldsAt(object, 'sops')) return object;
    const { decryptManifest } = await import('../secrets/sops.js');
    return decryptManifest(toYaml(object), `${object.kind}/${object.metadata.name}`);
  };
  const openStage = async (stage: RolloutStage): Promise<RolloutStage> => ({
    ...stage,
    objects: await Promise.all(lasting(stage.objects).map(open)),
  });
  return Promise.all(units.map(async (unit) => ({ ...unit, stages: await Promise.all(unit.stages.map(openStage)) })));
}

/** Returns how many objects were made or changed. */
async function applyStage(
  { name, objects }: RolloutStage,
  rules: Rollout['rules'],
  deadline: number,
  { cluster, kubectl }: ApplyOptions,
): Promise<number> {
  const isDefinition = (object: Manifest): boolean => DEFINITIONS.has(groupKindOf(object));
  const remake = (live: Manifest): string => `${kubectl.deletion(live)} && ${applyLine(cluster, kubectl)}`;
  let changed = 0;
  for (const batch of [objects.filter(isDefinition), objects.filter((object) => !isDefinition(object))]) {
    if (batch.length === 0) continue;
    const count = await applyObjects(kubectl, batch, deadline);
    printError(`${name}: applied ${countOf(batch.length, 'object')}, ${count} changed`);
    changed += count;
    for (let shown = ''; ; await sleep(POLL_MILLISECONDS)) {
      const observation = await Observation.of(new Surroundings(kubectl, remake), rules, batch);
      const worst = (await observation.judge(batch))[0]!;
      if (worst.state === 'ready') break;
      const reason = oneLine(`${worst.object}: ${worst.reason}`);
      const explained = [reason, ...adviceLines(worst)].join('\n');
      if (worst.state === 'failed') throw new UnitFailure(explained);
      if (Date.now() >= deadline) throw new UnitFailure(`time ran out: ${explained}`);
      if (reason !== shown) printError(`${name}: waiting for ${(shown = reason)}`);
    }
  }
  return changed;
}
