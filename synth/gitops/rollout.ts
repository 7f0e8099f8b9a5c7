// The order of a cluster's units as plain data, for the commands that draw it, follow it and apply it.
import type { Manifest } from '../../base/manifest';
import { topic } from '../../tree/topics';
import type { ClusterModel, UnitModel } from '../model';
import { readinessRules } from '../readiness';
import { inRolloutOrder, timeoutOf } from './plan';

export interface RolloutStage {
  /** The unit's name, with the phase after it unless that is the main one. */
  readonly name: string;
  readonly objects: readonly Manifest[];
}

export interface RolloutUnit {
  readonly name: string;
  readonly dependsOn: readonly string[];
  readonly timeoutSeconds: number;
  readonly stages: readonly RolloutStage[];
}

export interface Rollout {
  /** Each comes after all that it depends on. */
  readonly units: readonly RolloutUnit[];
  readonly rules: ReturnType<typeof readinessRules>;
}

export const ROLLOUT = topic<() => Rollout>('rollout');

export function declareRollout(cluster: ClusterModel): void {
  const units = [...cluster.units];
  const describe = (unit: UnitModel): RolloutUnit => ({
    name: unit.name,
    dependsOn: [...unit.dependsOn].map(({ name }) => name).sort(),
    timeoutSeconds: timeoutOf(cluster, unit),
    stages: unit.stages.map(({ suffix, items }) => ({
      name: unit.name + suffix,
      objects: items.map(({ manifest }) => manifest),
    })),
  });
  cluster.declare(ROLLOUT, () => ({ units: inRolloutOrder(units).map(describe), rules: readinessRules(cluster) }));
}
