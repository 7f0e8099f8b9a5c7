// What the user's program says about secrets.
import { addTo } from '../../base/collections';
import { closest } from '../../base/names';
import { SlipwayError, SynthError } from '../../base/problems';
import type { Reply } from '../../synth/program/protocol';
import type { ValueSpec } from '../../synth/secrets/declarations';
import { ALL_GROUPS, type FreshGroup, MISSING_GROUPS } from '../../synth/secrets/groups';
import { INVENTORY, type Inventory, type Recipe, STORE_RULE } from '../../synth/secrets/inventory';
import { OBJECTS } from '../../synth/secrets/objects';
import { clusterOfValue, Store } from '../../synth/secrets/store';
import { valuesOf } from '../../synth/secrets/template';
import { noSuchCluster, publishedValues, requireSuccess, runApp } from '../app';
import { derivedReferences } from './derived';

/** A recipe, and the cluster that it is sealed for. */
export interface Wanted {
  readonly inventory: Inventory;
  readonly recipe: Recipe;
  /** The names of the values in it. */
  readonly inputs: readonly string[];
}

export class Program {
  readonly store: Store;
  readonly specs: ReadonlyMap<string, ValueSpec>;
  readonly wanted: readonly Wanted[];
  private readonly users = new Map<string, Wanted[]>();

  constructor(
    projectDir: string,
    readonly inventories: readonly Inventory[],
    private freshGroups: readonly FreshGroup[] = [],
    readonly warnings: Reply['problems'] = [],
    /** Runs the program again, to generate every group. */
    private readonly generateAll: () => readonly FreshGroup[] = () => [],
  ) {
    this.store = new Store(projectDir);
    this.specs = new Map(inventories.flatMap(({ values }) => values.map((spec) => [spec.name, spec])));
    this.wanted = inventories.flatMap((inventory) =>
      inventory.recipes.map((recipe) => {
        const parts = recipe.entries.flatMap(([, template]) => valuesOf(template));
        return { inventory, recipe, inputs: [...new Set(parts.map(({ value }) => value))] };
      }),
    );
    for (const wanted of this.wanted) for (const name of wanted.inputs) addTo(this.users, name, wanted);
  }

  /** Runs the program. Any error but a store that is out of date stops here: the inventory could be incomplete. */
  static run(purpose: 'read' | 'change' = 'change'): Program {
    const topics = purpose === 'read' ? [INVENTORY] : [INVENTORY, MISSING_GROUPS, OBJECTS];
    const inspect = (names: string[]): Reply =>
      requireSuccess(runApp({ mode: 'inspect', topics: names }), (rule) => rule === STORE_RULE);
    const reply = inspect(topics.map(({ name }) => name));
    const derived = derivedReferences([reply]);
    if (derived.length > 0) throw new SynthError(derived);
    return new Program(
      reply.settings.projectDir,
      publishedValues(reply, INVENTORY),
      publishedValues(reply, MISSING_GROUPS),
      reply.problems.filter(({ rule }) => rule === 'awaiting-certificate'),
      () => publishedValues(inspect([ALL_GROUPS.name]), ALL_GROUPS),
    );
  }

  /** New content for a group. Those that are linked get theirs from one render. */
  freshGroup({ name, linkedTo = [] }: ValueSpec): FreshGroup | undefined {
    const find = (wanted: string): FreshGroup | undefined =>
      this.freshGroups.find((group) => group.name === wanted && (group.fields ?? group.failure));
    if (![name, ...linkedTo].every(find)) this.freshGroups = this.generateAll();
    return find(name);
  }

  /** Undefined for a value whose cluster has left the program. */
  inventoryOf(valueName: string): Inventory | undefined {
    return this.inventories.find(({ cluster }) => cluster === clusterOfValue(valueName));
  }

  usersOf(name: string): readonly Wanted[] {
    return this.users.get(name) ?? [];
  }

  requireSpec(name: string): ValueSpec {
    const spec = this.specs.get(name);
    if (spec) return spec;
    throw unknownName(`the program has no credential ${name}`, name, [...this.specs.keys()]);
  }

  /** The named clusters, or all. */
  select(clusters: readonly string[] | undefined): Inventory[] {
    const known = this.inventories.map(({ cluster }) => cluster);
    const unknown = clusters?.find((name) => !known.includes(name));
    if (unknown !== undefined) throw noSuchCluster(unknown, known);
    return this.inventories.filter(({ cluster }) => !clusters || clusters.includes(cluster));
  }
}

export function unknownName(cause: string, name: string, known: readonly string[]): SlipwayError {
  const guess = known.find((other) => other.endsWith(`/${name}`)) ?? closest(name, known);
  return new SlipwayError(cause, guess ? `did you mean ${guess}?` : "see the names with 'slipway secrets list'");
}
