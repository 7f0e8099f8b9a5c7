import { groupBy } from '../../base/collections';
import { labelOf } from '../../base/manifest';
import { countOf } from '../../base/problems';
import type { Difference } from './compare';
import { WORKLOAD_TYPES } from './lift/workload';
import type { Program } from './model';

const AS_WRITTEN = ['Manifests', 'CustomResource'];
const MOST_DIFFERENCES = 200;

export interface Summary {
  readonly objects: number;
  /** Each construct that stands for objects of the source, as `unit/id`. */
  readonly lifted: readonly {
    readonly type: string;
    readonly path: string;
    readonly objects: readonly string[];
    readonly patches: number;
  }[];
  /** The objects that stay as they were written. */
  readonly kept: readonly string[];
}

export function summaryOf({ units }: Program): Summary {
  const all = units.flatMap(({ name, declarations }) =>
    declarations.map(({ type, id, objects, calls }) => ({
      type,
      path: `${name}/${id}`,
      objects: objects.map(labelOf),
      patches: calls.filter(({ method }) => method.startsWith('patch')).length,
    })),
  );
  return {
    objects: all.reduce((sum, { objects }) => sum + objects.length, 0),
    lifted: all.filter(({ type }) => !AS_WRITTEN.includes(type)),
    kept: all.filter(({ type }) => AS_WRITTEN.includes(type)).flatMap(({ objects }) => objects),
  };
}

export function summaryLines({ lifted, kept }: Summary): string[] {
  const counts = (names: readonly string[]): string =>
    [...groupBy(names, (name) => name.split('/')[0])].map(([name, all]) => `${all.length} ${name}`).join(', ');
  const workloadKinds = Object.keys(WORKLOAD_TYPES).map((groupKind) => groupKind.split('.')[0]);
  const notLifted = kept.filter((label) => [...workloadKinds, 'Ingress'].includes(label.split('/')[0]));
  const covered = countOf(lifted.flatMap(({ objects }) => objects).length, 'object');
  const patches = lifted.reduce((sum, each) => sum + each.patches, 0);
  const patched = `${patches} ${patches === 1 ? 'patch' : 'patches'}`;
  const types = counts(lifted.map(({ type }) => type));
  return [
    ...(lifted.length > 0 ? [`Lifted ${covered} into ${types}, with ${patched}.`] : []),
    ...(kept.length > 0 ? [`Kept as objects: ${counts(kept)}.`] : []),
    ...(notLifted.length > 0 ? [`Not lifted: ${notLifted.join(', ')}.`] : []),
  ];
}

export function differenceLines(differences: readonly Difference[]): string[] {
  const lines = differences
    .slice(0, MOST_DIFFERENCES)
    .map(
      ({ object, path, source, output }) =>
        `  ${object}${path && ` ${path}`}: the source has ${source}, the output ${output}`,
    );
  return differences.length > MOST_DIFFERENCES ? [...lines, '  ...'] : lines;
}
