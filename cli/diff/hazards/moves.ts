// Objects that another Application or Kustomization takes over. The old one may delete them first.
import { groupBy } from '../../../base/collections';
import { labelOf, textAt } from '../../../base/manifest';
import { containersOf, podSpecOf } from '../../../base/pods';
import { countOf } from '../../../base/problems';
import type { Comparison, Kept } from '../comparison';
import type { Finding } from '../report';
import { folderOf, isObjectFile, type Placed, unitOfPath } from '../snapshot';

const OUTAGE = 'the old unit may delete what the new one has yet to take over, which is an outage';
const SERVING = new Set(['Deployment', 'StatefulSet', 'DaemonSet']);

export function moveHazards(comparison: Comparison): Finding[] {
  const renames = renamedUnits(comparison);
  const atRisk = comparison.kept.filter(
    ({ before, after }) => before.folder !== after.folder && comparison.deletes(before),
  );
  const byCause = groupBy(atRisk, ({ before, after }) => {
    const [from, to] = [unitOfPath(before.folder), unitOfPath(after.folder)];
    if (from === to || from.startsWith('_') || to.startsWith('_')) return 'restaged';
    return renames.get(from) === to ? 'renamed' : 'moved';
  });
  const losing = new Set(byCause.get('renamed')?.map(({ before }) => unitOfPath(before.folder)));
  const sharing = new Set(comparison.kept.map(({ before }) => unitOfPath(before.folder)));
  return [
    ...[...renames].flatMap(([from, to]) => {
      if (!sharing.has(from)) return replacedUnit(comparison, from, to);
      return losing.has(from) ? renamedUnit(from, to, `; ${OUTAGE}`) : [];
    }),
    ...renamedAppliers(comparison),
    ...restaged(byCause.get('restaged') ?? []),
    ...(byCause.get('moved') ?? []).map(movedObject),
    ...replacedWorkloads(comparison, renames),
  ];
}

function renamedUnit(from: string, to: string, consequence: string): Finding {
  const fix = `set movedFrom: '${from}' on ${to}; if ${from} had movedFrom, list those ids first`;
  return { rule: 'unit-renamed', subject: from, cause: `the unit is renamed to ${to}${consequence}`, fix };
}

function replacedUnit(comparison: Comparison, from: string, to: string): Finding[] {
  const deleted = comparison.removed.filter(
    (placed) => unitOfPath(placed.folder) === from && comparison.deletes(placed),
  );
  const consequence = `, and names or namespaces with it: ${countOf(deleted.length, 'object')} will be deleted, and made anew`;
  return deleted.length > 0 ? [renamedUnit(from, to, consequence)] : [];
}

function movedObject({ before, after }: Kept): Finding {
  const from = unitOfPath(before.folder);
  return {
    rule: 'object-moved',
    subject: labelOf(before.manifest),
    cause: `it moves from ${before.folder} to ${after.folder}; ${OUTAGE}`,
    fix: `set movedFrom: '${from}/ID' on its construct, with the id that it had there; or make the change in three merges`,
    steps: stepsWithoutPruning(from),
  };
}

/** Synth moved these, so `movedFrom` cannot help. One finding a unit. */
function restaged(moved: readonly Kept[]): Finding[] {
  return [...groupBy(moved, ({ before }) => unitOfPath(before.folder))].map(([unit, pairs]) => {
    const objects = pairs.map(({ before: { manifest } }) => `${manifest.kind}/${manifest.metadata.name}`);
    return {
      rule: 'object-recreated',
      subject: unit,
      cause: `these go to another folder, so the tool may delete them and make them anew: ${objects.join(', ')}`,
      fix: 'merge it apart from a new image; if they must never be missing, make the change in three merges',
      steps: stepsWithoutPruning(unit),
    };
  });
}

function stepsWithoutPruning(unit: string): string[] {
  const holder = unit.startsWith('_') ? 'the Cluster' : `the unit ${unit}`;
  return [
    `Set sync: { prune: false } on ${holder}, and change nothing else. Merge, and wait until it is synced.`,
    'Make this change, and keep prune: false. Merge, and wait until it is synced.',
    'Remove prune: false, and merge.',
  ];
}

function renamedAppliers(comparison: Comparison): Finding[] {
  const { before, after } = comparison.appliers;
  return comparison.reassignedFolders
    .filter((folder) => comparison.before.inFolder(folder).some((placed) => comparison.deletes(placed)))
    .map((folder) => ({
      rule: 'unit-renamed',
      subject: folder,
      cause: `${before.get(folder)?.label} is replaced by ${after.get(folder)?.label}; ${OUTAGE}`,
      fix: 'keep movedFrom and namePrefix as they were, or make the change in three merges',
      steps: stepsWithoutPruning(unitOfPath(folder)),
    }));
}

/** A workload that goes, while one with the same kind and images comes, is a construct with a new id or namespace. */
function replacedWorkloads(comparison: Comparison, renames: ReadonlyMap<string, string>): Finding[] {
  const [gone, come] = [comparison.removed, comparison.added].map((objects) =>
    groupBy(
      objects.filter(({ manifest }) => SERVING.has(manifest.kind)),
      shapeOf,
    ),
  );
  return [...gone!].flatMap(([shape, [old, ...others]]): Finding[] => {
    const [heir, ...rivals] = come!.get(shape) ?? [];
    const from = unitOfPath(old!.folder);
    if (!heir || others.length + rivals.length > 0 || renames.has(from) || !comparison.deletes(old!)) return [];
    const { name } = old!.manifest.metadata;
    const place = from === unitOfPath(heir.folder) ? name : `${from}/${name}`;
    const cause = `it is deleted, and ${labelOf(heir.manifest)} takes its place, which is an outage`;
    const fix = `set movedFrom on its construct, as in movedFrom: '${place}', and keep its namespace`;
    return [{ rule: 'object-moved', subject: labelOf(old!.manifest), cause, fix }];
  });
}

/** A unit that goes and one that comes are the same if they share an object, or else the same kinds and images. */
function renamedUnits({ before, after, kept, added, removed }: Comparison): Map<string, string> {
  const [was, is] = [before, after].map(
    ({ files }) => new Set([...files.keys()].filter(isObjectFile).map((path) => unitOfPath(folderOf(path)))),
  );
  const isGone = ({ folder }: Placed): boolean => !is!.has(unitOfPath(folder)) && !folder.startsWith('_');
  const isNew = ({ folder }: Placed): boolean => !was!.has(unitOfPath(folder)) && !folder.startsWith('_');
  const renames = new Map<string, string>();
  for (const pair of kept) {
    if (isGone(pair.before) && isNew(pair.after))
      renames.set(unitOfPath(pair.before.folder), unitOfPath(pair.after.folder));
  }
  const taken = new Set(renames.values());
  const come = unitsByShape(added.filter((placed) => isNew(placed) && !taken.has(unitOfPath(placed.folder))));
  const gone = removed.filter((placed) => isGone(placed) && !renames.has(unitOfPath(placed.folder)));
  for (const [shape, [from, ...others]] of unitsByShape(gone)) {
    const [to, ...rivals] = come.get(shape) ?? [];
    if (from && to && others.length + rivals.length === 0) renames.set(from, to);
  }
  return renames;
}

function unitsByShape(objects: readonly Placed[]): Map<string, string[]> {
  const units = groupBy(objects, ({ folder }) => unitOfPath(folder));
  return groupBy(units.keys(), (unit) => units.get(unit)!.map(shapeOf).sort().join('\n'));
}

function shapeOf({ manifest, folder }: Placed): string {
  const images = containersOf(podSpecOf(manifest) ?? {}).map((container) => textAt(container, 'image'));
  return `${manifest.kind} ${images.length > 0 ? images.join() : manifest.metadata.name.replace(unitOfPath(folder), '')}`;
}
