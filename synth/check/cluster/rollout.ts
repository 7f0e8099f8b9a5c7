// Walks the stages as the cluster's tool would, and finds what keeps a first rollout from finishing.
import { cyclesOf } from '../../../base/graph';
import { textAt, valueAt } from '../../../base/manifest';
import { gitOpsDriver } from '../../gitops/drivers';
import { inRolloutOrder } from '../../gitops/plan';
import { type ClusterModel, type Item, originalOf, type Stage, type UnitModel } from '../../model';
import { blocks, type Need } from '../../order/need';
import { needsOf } from '../../order/needs';
import { startsPods } from '../../order/references';
import { awaitsFirstPod, mustSucceed } from '../../readiness/waits';
import type { Inventory } from './inventory';

export function checkRollout(inventory: Inventory): void {
  const awaited = new Set(inventory.cluster.units.flatMap(({ dependsOn }) => [...dependsOn]));
  checkCycles(inventory, awaited);
  checkNeverReady(inventory, awaited);
}

/** Only a need of one unit for another can be out of order: inside a unit, the stages follow the needs. */
function checkCycles(inventory: Inventory, awaited: ReadonlySet<UnitModel>): void {
  const { cluster } = inventory;
  const unordered = [...needsOf(cluster)].flatMap(([user, needs]) =>
    needs.flatMap((need) => {
      const { unit } = need.provider;
      return unit !== user.unit && !user.unit.dependsOn.has(unit) && blocks(user, need) ? { user, need } : [];
    }),
  );
  if (unordered.length === 0) return;
  const rollout = new Rollout(cluster, awaited);
  const cycles = cyclesOf<Event>(
    unordered.map(({ user }) => user),
    (event) => rollout.before(event),
  );
  const reported = new Set<string>();
  for (const { user, need } of unordered) {
    const { provider } = need;
    const isInCycle = (event: Event): boolean => cycles.get(event) === cycles.get(rollout.stageOf(provider));
    if (!isInCycle(rollout.heldBy(user, need))) continue;
    const { kind, metadata } = originalOf(provider);
    const needed = need.label ?? `the ${kind} '${metadata.name}'`;
    if (reported.has(user.owner.node.path + needed)) continue;
    reported.add(user.owner.node.path + needed);
    const { reason, blocker } = rollout.explain(user.unit, provider.unit, isInCycle);
    const turn = blocker ? `make ${blocker.name} depend on ${provider.unit.name}, not the reverse, or ` : '';
    inventory.doubt(user, {
      rule: 'deadlock',
      cause: `cannot start without ${needed}, which is never applied: ${reason}`,
      fix: `${turn}move the ${kind} to ${user.unit.name}`,
      mild: need.certainty !== 'certain',
      isProven: need.certainty === 'certain',
    });
  }
}

/** An object is ready, a stage is applied, all that a stage waits for is ready, or Argo CD's root begins a wave. */
type Event = Item | Stage | { readonly done: Stage } | number;

class Rollout {
  private readonly stages = new Map<Item, Stage>();
  private readonly ends = new Map<Stage, { readonly done: Stage }>();
  private readonly gates = new Map<Stage, Event[]>();
  private readonly waves: Event[][] = [];
  private readonly needs;
  private readonly driver;

  constructor(cluster: ClusterModel, awaited: ReadonlySet<UnitModel>) {
    this.needs = needsOf(cluster);
    this.driver = gitOpsDriver(cluster.settings);
    for (const stage of cluster.units.flatMap(({ stages }) => stages)) {
      this.ends.set(stage, { done: stage });
      for (const item of stage.items) this.stages.set(item, stage);
    }
    const endOf = ({ stages }: UnitModel): Event => this.ends.get(stages.at(-1)!)!;
    for (const unit of cluster.units) {
      const first = this.driver.hasWaves ? [unit.depth] : [...unit.dependsOn].map(endOf);
      unit.stages.forEach((stage, index) =>
        this.gates.set(stage, index === 0 ? first : [this.ends.get(unit.stages[index - 1]!)!]),
      );
      if (awaited.has(unit)) (this.waves[unit.depth] ??= []).push(endOf(unit));
    }
  }

  stageOf(item: Item): Stage {
    return this.stages.get(item)!;
  }

  /** Flux applies nothing of a stage if the API server refuses one object in the dry run. */
  heldBy(user: Item, need: Need): Event {
    return need.isEarlier && this.driver.appliesStagesApart ? this.stageOf(user) : user;
  }

  /** What must have happened first. */
  before(event: Event): Event[] {
    if (typeof event === 'number') return event === 0 ? [] : [event - 1, ...(this.waves[event - 1] ?? [])];
    if ('done' in event) return [event.done, ...awaitedIn(event.done)];
    if ('manifest' in event) return [this.stageOf(event), ...this.needsOf(event).map(({ provider }) => provider)];
    const refused = event.items.flatMap((item) =>
      this.needsOf(item).filter((need) => this.heldBy(item, need) === event),
    );
    return [...this.gates.get(event)!, ...refused.map(({ provider }) => this.stageOf(provider))];
  }

  /** Why the provider's unit does not get that far, and the unit that it depends on which holds it back. */
  explain(
    user: UnitModel,
    provider: UnitModel,
    isInCycle: (event: Event) => boolean,
  ): { reason: string; blocker?: UnitModel } {
    const earlier = new Set(provider.dependsOn);
    // The loop also visits what it adds.
    for (const unit of earlier) for (const next of unit.dependsOn) earlier.add(next);
    const start = `the unit ${provider.name}`;
    if (earlier.has(user)) return { reason: `${start} waits for ${user.name}`, blocker: user };
    const [blocker] = inRolloutOrder([...earlier].filter(({ stages }) => isInCycle(this.ends.get(stages.at(-1)!)!)));
    if (blocker)
      return { reason: `${start} waits for ${blocker.name}, which is never ready without ${user.name}`, blocker };
    return this.driver.hasWaves && provider.depth > user.depth
      ? { reason: `${start} is in a later ${this.driver.title} wave than ${user.name}` }
      : { reason: `${start} first needs something that ${user.name} holds back` };
  }

  private needsOf(item: Item): Need[] {
    return (this.needs.get(item) ?? []).filter((need) => blocks(item, need));
  }
}

function awaitedIn({ items, unawaited }: Stage): Item[] {
  return items.filter((item) => !awaitsFirstPod(item.manifest) && !unawaited?.includes(item));
}

function checkNeverReady(inventory: Inventory, awaited: ReadonlySet<UnitModel>): void {
  const { hasWaves = false } = gitOpsDriver(inventory.cluster.settings);
  for (const unit of inventory.cluster.units) {
    for (const stage of unit.stages) {
      const isLast = stage === unit.stages.at(-1);
      for (const item of isLast && !awaited.has(unit) ? [] : stage.items) {
        // Argo CD's waves wait for what is suspended, and the rule between its units does not.
        const fault = neverReady(item, hasWaves ? (isLast ? 'none' : 'all') : 'paused');
        if (!fault) continue;
        const follower = isLast ? `the units that depend on ${unit.name}` : 'the phases after it';
        const cause = `${fault.cause}, so it never becomes ready, and ${follower} never start`;
        inventory.doubt(item, { ...fault, rule: 'never-ready', cause, isProven: !fault.mild });
      }
    }
  }
}

/** `waitsFor` says which suspended objects the tool waits for. To Flux, a suspended Job is ready. */
function neverReady(
  { manifest }: Item,
  waitsFor: 'all' | 'paused' | 'none',
): { cause: string; fix: string; mild?: boolean } | undefined {
  const { kind, spec } = manifest;
  if (kind === 'Pod' && mustSucceed(manifest) && (textAt(spec, 'restartPolicy') ?? 'Always') === 'Always')
    return { cause: 'is a hook, which must end, but its restartPolicy is Always', fix: 'set it to Never or OnFailure' };
  if (kind === 'Deployment' && waitsFor !== 'none' && valueAt(spec, 'paused') === true && startsPods(manifest))
    return { cause: 'is paused', fix: 'remove paused; to hold a release back, set sync: { automatic: false }' };
  if (kind !== 'Job') return undefined;
  if (valueAt(spec, 'suspend') === true) {
    const fix = 'unless a queue resumes it, remove suspend, or give the Job a unit of its own';
    return waitsFor === 'all' ? { cause: 'is suspended', fix, mild: true } : undefined;
  }
  return valueAt(spec, 'parallelism') === 0 && valueAt(spec, 'completions') !== 0
    ? { cause: 'has a parallelism of 0', fix: 'raise it, or remove the Job' }
    : undefined;
}
