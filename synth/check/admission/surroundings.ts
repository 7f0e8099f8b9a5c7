import { groupBy, remembering } from '../../../base/collections';
import { fieldsAt, type Manifest } from '../../../base/manifest';
import type { Reference } from '../cluster/inventory';
import type { Definitions } from '../schema/definitions';

/** The rest of the cluster, as admission asks for it. Synth answers from its model, and `diff` from the output. */
export class Surroundings {
  private readonly byNamespace = this.indexBy('namespace');
  private readonly byName = this.indexBy('name');

  constructor(
    readonly ofKind: (groupKind: string) => readonly Manifest[],
    readonly definitions: Definitions,
    readonly release: number,
    /** Whether the user says that an object comes from outside. */
    readonly isDeclared: (reference: Reference) => boolean,
  ) {}

  within(groupKind: string, namespace = ''): readonly Manifest[] {
    return this.byNamespace(groupKind).get(namespace) ?? [];
  }

  find(groupKind: string, name = '', namespace?: string): Manifest | undefined {
    const named = this.byName(groupKind).get(name);
    return named?.find(({ metadata }) => metadata.namespace === namespace);
  }

  scalerOf({ kind, metadata }: Manifest): Manifest | undefined {
    return ['HorizontalPodAutoscaler.autoscaling', 'ScaledObject.keda.sh']
      .flatMap((scalers) => this.within(scalers, metadata.namespace))
      .find((one) => {
        const target = fieldsAt(one, 'spec', 'scaleTargetRef');
        return target?.name === metadata.name && (target.kind ?? 'Deployment') === kind;
      });
  }

  private indexBy(field: 'name' | 'namespace'): (groupKind: string) => Map<string, Manifest[]> {
    return remembering((groupKind) => groupBy(this.ofKind(groupKind), (one) => one.metadata[field] ?? ''));
  }
}
