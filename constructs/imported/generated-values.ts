// Ties the values that a chart generates to the secret store.
import type { IConstruct } from 'constructs';
import { shortHash, slug } from '../../base/names';
import { SlipwayError } from '../../base/problems';
import type { GeneratedValue, Plan } from '../../readers/helm/plan';
import { declareGroup } from '../../synth/secrets/groups';
import { GROUP_SUFFIX, Store, STORE_FOLDER } from '../../synth/secrets/store';
import { clusterOf } from '../core/cluster';
import { projectDirOf } from '../core/platform';

export interface Kept {
  readonly reference: string;
  /** Of a public value, once it is stored. */
  readonly text?: string;
}

/** What stands for each of `plan.generated`. `release` is unique in the cluster, and `generate` renders the chart afresh. */
export function keep(chart: IConstruct, release: string, plan: Plan, generate: () => readonly Buffer[]): Kept[] {
  if (plan.generated.length === 0) return [];
  const cluster = clusterOf(chart)?.name;
  if (!cluster) {
    throw new SlipwayError(
      `the chart generates ${plan.generated[0]!.names[0]} anew in each render, and only a Cluster has a store to keep it in`,
      "put it under a Platform's Cluster, or pass the chart the name of an existing Secret",
    );
  }
  const store = new Store(projectDirOf(chart));
  const nameOf = (id: string): string => `${cluster}/${id}${GROUP_SUFFIX}`;
  const storedFields = (id: string): string[] => [...(store.value(nameOf(id))?.revisions.keys() ?? [])];
  const storedName = (id: string, { names }: GeneratedValue, alone = false): string | undefined => {
    const fields = storedFields(id);
    // After `secrets mv`, a lone value is still stored under the name of its old place.
    const isMoved = alone && fields.length === 1 && [...fields, ...names].every((name) => placeOf(name) === name);
    return names.find((name) => fields.includes(name)) ?? (isMoved ? fields[0] : undefined);
  };
  const kept: Kept[] = [];
  let fresh: readonly Buffer[] | undefined;

  const addGroup = (id: string, members: readonly number[], linkedTo: readonly string[]): void => {
    const lives = members.flatMap((index) => plan.generated[index]!.days ?? []);
    const fieldOf = (value: GeneratedValue): string => storedName(id, value, members.length === 1) ?? value.names[0]!;
    const fields = new Map(members.map((index) => [index, fieldOf(plan.generated[index]!)]));
    const group = declareGroup(chart, {
      projectDir: store.projectDir,
      cluster,
      id,
      days: lives.length > 0 ? Math.min(...lives) : undefined,
      linkedTo,
      fields: [...fields.values()],
      publicFields: [...fields].filter(([index]) => plan.generated[index]!.isPublic).map(([, field]) => field),
      generate: () => Object.fromEntries([...fields].map(([index, field]) => [field, (fresh ??= generate())[index]!])),
    });
    for (const [index, field] of fields)
      kept[index] = { reference: group.reference(field), text: group.publicValue(field) };
  };

  // An upgrade may add or drop a member of a group, so the group is known by any that it had.
  const tag = shortHash(release, 6);
  const pattern = new RegExp(`^.*-${tag}[0-9a-f]{4}(?=\\${GROUP_SUFFIX}\\.)`);
  const earlier = new Set(store.list(`${STORE_FOLDER}/${cluster}`).flatMap((file) => pattern.exec(file) ?? []));
  const ids = plan.groups.map((members) => {
    const name = plan.generated[members[0]!]!.names[0]!;
    const names = members.flatMap((index) => plan.generated[index]!.names);
    const holding = (key: (field: string) => string): string | undefined =>
      [...earlier].find((id) => storedFields(id).some((field) => names.map(key).includes(key(field))));
    const known = holding((field) => field) ?? holding(placeOf);
    const id = known ?? `${slug(placeOf(name), 60)}-${tag}${shortHash(name, 4)}`;
    earlier.delete(id);
    return id;
  });
  plan.groups.forEach((members, index) => {
    const others = plan.linkedGroups.find((set) => set.includes(index))?.filter((other) => other !== index) ?? [];
    addGroup(
      ids[index]!,
      members,
      others.map((other) => ids[other]!),
    );
  });
  return kept;
}

/** Without what the value is for. If only that changes, the value is generated again in the same group. */
function placeOf(name: string): string {
  return name.replace(/@[0-9a-f]+/, '');
}
