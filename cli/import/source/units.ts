// Groups objects into units, and puts those in order.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../../base/collections';
import { CLUSTER_SCOPED, isBuiltInGroup, kindDefinedBy } from '../../../base/kinds';
import { groupKindOf, groupOf, identityOf, labelOf, type Manifest } from '../../../base/manifest';
import { SlipwayError } from '../../../base/problems';
import type { Source, SourceUnit } from '../model';
import { Names } from '../names';
import { withoutServerFields } from './server-fields';

export const MOST_OBJECTS = 50_000;

export function newUnit(name: string, namespace: string, objects: Manifest[] = []): SourceUnit {
  return { name, namespace, objects, releases: [], dependsOn: [] };
}

/** One unit named `stem`; or, for several namespaces, one for each and one for what has none. */
export function unitsByNamespace(objects: readonly Manifest[], stem: string, fallback: string): SourceUnit[] {
  const isClusterScoped = scopeTest(objects);
  const namespaceOf = (object: Manifest): string =>
    isClusterScoped(object) ? '' : object.metadata.namespace || fallback;
  const namespaces = new Set(objects.map(namespaceOf).filter(Boolean));
  if (namespaces.size <= 1) return [newUnit(stem, [...namespaces][0] ?? fallback, [...objects])];
  const units = new Map([...namespaces].map((name) => [name, newUnit(name, name)]));
  units.set('', newUnit(`${stem}-cluster`, fallback));
  for (const object of objects) units.get(namespaceOf(object))!.objects.push(object);
  return [...units.values()];
}

/** The namespace that most of the objects name. */
export function commonestNamespace(objects: readonly Manifest[]): string | undefined {
  const named = objects.flatMap(({ metadata }) => metadata.namespace || []);
  return [...groupBy(named, (namespace) => namespace)].sort((a, b) => b[1].length - a[1].length)[0]?.[0];
}

export function allObjectsOf({ units }: Source): Manifest[] {
  return units.flatMap(({ objects, releases }) => [...objects, ...releases.flatMap((each) => each.objects)]);
}

/** Each object is there once, as its author would write it, and has the namespace that it would get. */
export function settled(source: Source): Source {
  const all = allObjectsOf(source);
  if (all.length > MOST_OBJECTS)
    throw new SlipwayError(
      `the source has ${all.length} objects, over the limit of ${MOST_OBJECTS}`,
      'import it in parts',
    );
  const isClusterScoped = scopeTest(all);
  const seen = new Map<string, Manifest>();
  const settle = (objects: readonly Manifest[], fallback: string, isExplicit = false): Manifest[] =>
    objects.map(withoutServerFields).filter((object) => {
      const needsNone =
        !object.metadata.namespace &&
        !isBuiltInGroup(groupOf(object)) &&
        (isExplicit || /^Cluster[A-Z]/.test(object.kind));
      object.metadata.namespace =
        needsNone || isClusterScoped(object) ? undefined : object.metadata.namespace || fallback;
      const twin = seen.get(identityOf(object));
      seen.set(identityOf(object), object);
      if (!twin || isDeepStrictEqual(twin, object)) return !twin;
      const fix = 'import the folder or overlay of one cluster, which has each object once';
      throw new SlipwayError(`the source has two different versions of ${labelOf(object)}`, fix);
    });
  for (const unit of source.units) {
    unit.objects = settle(unit.objects, unit.namespace, unit.isExplicit);
    for (const { objects, namespace } of unit.releases) objects.push(...settle(objects.splice(0), namespace));
  }
  const units = inOrder(withNamespacesApart(source.units));
  if (units.length === 0) throw new SlipwayError('the source holds no object', 'check the path, or the namespace');
  return { ...source, units };
}

/** For the kinds whose scope synth will know. */
export function scopeTest(objects: readonly Manifest[]): (object: Manifest) => boolean {
  const defined = objects.flatMap((object) => kindDefinedBy(object) ?? []);
  const kinds = new Set([
    ...CLUSTER_SCOPED,
    ...defined.filter((each) => each.clusterScoped).map((each) => each.groupKind),
  ]);
  return (object) => kinds.has(groupKindOf(object));
}

/** Shared Namespaces get a unit of their own. All their users wait for that unit, so it must wait for nothing. */
function withNamespacesApart(units: readonly SourceUnit[]): readonly SourceUnit[] {
  const isNamespace = (object: Manifest): boolean => groupKindOf(object) === 'Namespace';
  const users = new Map<string | undefined, Set<SourceUnit>>();
  for (const unit of units) {
    for (const { namespace } of [...unit.objects.map(({ metadata }) => metadata), ...unit.releases])
      users.set(namespace, (users.get(namespace) ?? new Set()).add(unit));
  }
  const apart = newUnit(new Names(units.map(({ name }) => name)).id('namespaces'), 'default');
  for (const unit of units) {
    const isShared = (object: Manifest): boolean =>
      isNamespace(object) && [...(users.get(object.metadata.name) ?? [])].some((user) => user !== unit);
    apart.objects.push(...unit.objects.filter(isShared));
    unit.objects = unit.objects.filter((object) => !isShared(object));
  }
  return [apart, ...units];
}

/** Without the empty ones, whose dependencies pass to those that wait for them. */
function inOrder(units: readonly SourceUnit[]): SourceUnit[] {
  const byName = new Map(units.map((unit) => [unit.name, unit]));
  const standsFor = new Map<SourceUnit, string[] | 'open'>();
  const ordered: SourceUnit[] = [];
  const visit = (unit: SourceUnit | undefined): string[] => {
    const known = unit ? standsFor.get(unit) : [];
    if (known === 'open')
      throw new SlipwayError(`${unit?.name} depends on itself, through others`, 'remove one dependency of the cycle');
    if (known || !unit) return known ?? [];
    standsFor.set(unit, 'open');
    unit.dependsOn = [...new Set(unit.dependsOn.flatMap((name) => visit(byName.get(name))))];
    const isEmpty = unit.objects.length + unit.releases.length === 0;
    if (!isEmpty) ordered.push(unit);
    const names = isEmpty ? unit.dependsOn : [unit.name];
    standsFor.set(unit, names);
    return names;
  };
  units.forEach(visit);
  return ordered;
}
