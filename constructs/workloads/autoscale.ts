import type { Construct } from 'constructs';
import type { Fields } from '../../base/manifest';
import * as is from '../../tree/props';
import { refuseProp } from '../core/refuse';
import { Resource } from '../core/resource';
import { metadataOf, type Subject } from './companions';
import { type ComputeResources, type PlusResources, resourcesOf } from './resources';

export interface Autoscale {
  /** @default 1 */
  readonly min?: number;
  readonly max: number;
  /**
   * Use of CPU to aim for, in percent of the request, or of 100m if `resources` names none.
   * @default - 80, unless `memory` or `metrics` is set
   */
  readonly cpu?: number;
  /**
   * Use of memory to aim for, in percent of the request.
   * @default - none
   */
  readonly memory?: number;
  /**
   * More metrics, as `autoscaling/v2` spells them.
   * @default - none
   */
  readonly metrics?: readonly Readonly<Record<string, unknown>>[];
}

export const AUTOSCALE = is.objectOf<Autoscale>({
  min: is.integer(1),
  max: is.required(is.integer(1)),
  cpu: is.integer(1),
  memory: is.integer(1),
  metrics: is.listOf(is.fields),
});

/** The default request is so small that an idle app would exceed it. Raising it would restart the pods. */
const ASSUMED_MILLICORES = 100;

export function addAutoscaler(
  scope: Construct,
  subject: Subject,
  kind: string,
  given: Autoscale,
  resources: ComputeResources | PlusResources | undefined,
): void {
  const { min = 1, max, memory, metrics = [], cpu = memory || metrics.length > 0 ? undefined : 80 } = given;
  if (min > max) {
    refuseProp(scope, `autoscale.min (${min}) is above max (${max})`, 'raise max');
  }
  const { requests, limits } = resourcesOf(resources, {});
  const isAssumed = !subject.isBare && (requests?.cpu ?? limits?.cpu) === undefined;
  const share = (resource: string, percent: number | undefined): Fields[] => {
    if (!percent) return [];
    const target =
      resource === 'cpu' && isAssumed
        ? { type: 'AverageValue', averageValue: `${(ASSUMED_MILLICORES * percent) / 100}m` }
        : { type: 'Utilization', averageUtilization: percent };
    return [{ type: 'Resource', resource: { name: resource, target } }];
  };
  new Resource(scope, 'autoscaler', {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: metadataOf(subject),
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind, name: subject.name },
      minReplicas: min,
      maxReplicas: Math.max(min, max),
      metrics: [...share('cpu', cpu), ...share('memory', memory), ...metrics],
    },
  });
}
