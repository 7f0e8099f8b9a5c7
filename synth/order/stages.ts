// Splits a unit into stages. Each object stays as late as its phase has it, unless another needs it sooner.
import { groupBy } from '../../base/collections';
import { cyclesOf } from '../../base/graph';
import { runsOnce } from '../../base/hooks';
import { labelOf } from '../../base/manifest';
import { type ClusterModel, type Item, originalOf, type Stage, type UnitModel } from '../model';
import { type Link, linksByUser, runs } from './links';
import type { Needs } from './need';
import { isCustom } from './references';
import { type Slot, slotsOf, turnsOf } from './slots';

/** Slot number `n` has the position `n * STEPS`. The positions just below are stages that are added before it. */
const STEPS = 2 ** 24;
const MOST_NAMED = 10;
const FIRST = '.prerequisites';

/** `links` are those inside the unit. */
export function stagesOf(cluster: ClusterModel, unit: UnitModel, needs: Needs, links: readonly Link[]): Stage[] {
  const { items } = unit;
  const isPlain = (item: Item): boolean =>
    (item.traits.phase ?? 'main') === 'main' && !needs.get(item)?.some(({ isEarlier }) => isEarlier);
  if (links.length === 0 && items.every(isPlain)) return [{ suffix: '', owner: '', items }];
  const startsEarly = items.some(({ traits }) => traits.phase === 'before' || traits.phase === 'prerequisites');
  let layout = new Layout(slotsOf(items, needs, startsEarly), needs, links);
  if (!startsEarly && layout.beforeMain().some(runs)) layout = new Layout(slotsOf(items, needs, true), needs, links);
  if (!layout.isEndless) return layout.stages();
  const cycle = layout.cycle();
  const labels = cycle.slice(0, MOST_NAMED).map((item) => labelOf(originalOf(item)));
  cluster.reportOn(cycle[0]!, {
    rule: 'dependency-cycle',
    cause: `objects wait for each other: ${labels.join(', ')}${cycle.length > MOST_NAMED ? ', ...' : ''}`,
    fix: 'remove one dependsOn or reference among them. A job waits until all that its construct depends on is ready',
  });
  return [{ suffix: '', owner: '', items }];
}

class Layout {
  /** Some objects would have to move ahead for ever. */
  isEndless = false;
  private readonly homes = new Map<Item, Slot>();
  private readonly positions = new Map<Item, number>();
  private readonly unsettled: Set<Item>;

  constructor(
    private readonly slots: readonly Slot[],
    private readonly needs: Needs,
    private readonly links: readonly Link[],
  ) {
    slots.forEach((slot, index) => {
      turnsOf(slot).forEach((turn, step, { length }) => {
        for (const item of turn) {
          this.homes.set(item, slot);
          this.positions.set(item, index * STEPS - (length - 1 - step));
        }
      });
    });
    this.unsettled = new Set(this.homes.keys());
    while (this.unsettled.size > 0 && !this.isEndless) {
      // The loop also visits what `pull` adds.
      for (const item of this.unsettled) this.followNeeds(item);
      for (const link of links) this.followLink(link);
    }
  }

  /** A slot keeps its name, and its place as an owner, even if all its objects have moved ahead. */
  stages(): Stage[] {
    const atPosition = groupBy(this.homes.keys(), (item) => this.positions.get(item)!);
    const positions = new Set([...atPosition.keys(), ...this.slots.map((_, index) => index * STEPS)]);
    const owners = this.slots.map(({ suffix }) => suffix);
    const counts = new Map<string, number>();
    const guessed = this.onlyGuessed();
    const stage = (suffix: string, owner: string, items: readonly Item[]): Stage => {
      const unawaited = items.filter((item) => guessed.has(item) && this.hasMoved(item));
      return { suffix, owner, items, ...(unawaited.length > 0 && { unawaited }) };
    };
    return [...positions]
      .sort((a, b) => a - b)
      .flatMap((position, index) => {
        const items = atPosition.get(position) ?? [];
        const slot = this.slots[position / STEPS];
        if (slot) return stage(slot.suffix, slot.owner, items);
        const byOwner = [...groupBy(items, (item) => this.ownerOf(item))];
        byOwner.sort(([a], [b]) => owners.indexOf(a) - owners.indexOf(b));
        return byOwner.map(([owner, own]) => {
          if (index === 0 && byOwner.length === 1 && !owner && !owners.includes(FIRST)) return stage(FIRST, owner, own);
          const count = counts.set(owner, (counts.get(owner) ?? 0) + 1).get(owner)!;
          return stage(owner ? `${owner}.step-${count}` : count === 1 ? '.needs' : `.needs-${count}`, owner, own);
        });
      });
  }

  /** The objects that are the cause of `isEndless`. What they need has moved as far, but leads nowhere. */
  cycle(): Item[] {
    const byUser = linksByUser(this.links);
    const cycles = cyclesOf<Item | Link>(this.homes.keys(), (node) =>
      'users' in node
        ? node.providers
        : [...(byUser.get(node) ?? []), ...(this.needs.get(node) ?? []).map(({ provider }) => provider)],
    );
    const furthest = [...this.homes.keys()].sort((a, b) => this.stepsAhead(b) - this.stepsAhead(a));
    const members = groupBy(this.homes.keys(), (item) => cycles.get(item));
    return furthest.map((item) => members.get(cycles.get(item))!).find(({ length }) => length > 1) ?? furthest;
  }

  beforeMain(): Item[] {
    const main = this.slots.findIndex(({ phase }) => phase === 'main') * STEPS;
    return [...this.positions].flatMap(([item, position]) => (position < main ? item : []));
  }

  private followNeeds(user: Item): void {
    this.unsettled.delete(user);
    for (const { provider, isEarlier, certainty } of this.needs.get(user) ?? []) {
      const home = this.homes.get(provider);
      if (!home || (certainty === 'possible' && home.phase === 'after' && this.homes.get(user)!.phase !== 'after'))
        continue;
      // A stage has one owner.
      this.pull(provider, this.positions.get(user)! - Number(isEarlier || home.owner !== this.ownerOf(user)));
    }
  }

  /** The providers keep their order among themselves, so a database still comes after its own early job. */
  private followLink({ users, providers }: Link): void {
    const levels = [...groupBy(providers, (item) => this.positions.get(item)!)].sort(([a], [b]) => b - a);
    const last = levels[0]![1];
    const takesTime = providers.some(runs);
    const lastOwners = new Set(last.map((item) => this.ownerOf(item)));
    let limit = Infinity;
    for (const user of users) {
      // A Deployment keeps trying. A job may use up its tries, and a webhook may refuse a custom resource.
      const mustWait = takesTime && (runsOnce(user.manifest) || isCustom(user.manifest));
      const isApart = lastOwners.size > 1 || !lastOwners.has(this.ownerOf(user));
      limit = Math.min(limit, this.positions.get(user)! - Number(mustWait || isApart));
    }
    for (const [, level] of levels) {
      for (const item of level) this.pull(item, limit);
      limit = level.reduce((lowest, item) => Math.min(lowest, this.positions.get(item)!), limit) - 1;
    }
  }

  private pull(item: Item, limit: number): void {
    if (this.positions.get(item)! <= limit || this.isEndless) return;
    const slot = this.slots[limit / STEPS];
    this.positions.set(item, slot && slot.owner !== this.ownerOf(item) ? limit - 1 : limit);
    this.unsettled.add(item);
    // No chain without a cycle is longer than that.
    this.isEndless = this.stepsAhead(item) > 2 * this.homes.size;
  }

  /** The providers that nothing has to wait for. */
  private onlyGuessed(): Set<Item> {
    const needs = [...this.homes.keys()].flatMap((item) => this.needs.get(item) ?? []);
    const guessed = new Set(needs.filter(({ isUnawaited }) => isUnawaited).map(({ provider }) => provider));
    for (const { provider, isUnawaited } of needs) if (!isUnawaited) guessed.delete(provider);
    for (const { providers } of this.links) for (const provider of providers) guessed.delete(provider);
    return guessed;
  }

  private stepsAhead(item: Item): number {
    const position = this.positions.get(item)!;
    return Math.ceil(position / STEPS) * STEPS - position;
  }

  private hasMoved(item: Item): boolean {
    return this.slots[this.positions.get(item)! / STEPS] !== this.homes.get(item);
  }

  private ownerOf(item: Item): string {
    return this.homes.get(item)!.owner;
  }
}
