// Where the parts of a bundle go: into units of their own, or into stages of the Chart that holds the bundle.
import { JsonPatch } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { fieldsAt, isFields, listAt, mergePatch } from '../../base/manifest';
import { slug } from '../../base/names';
import { DRIFT, type SyncOptions } from '../../synth/gitops/settings';
import { objectsBelow } from '../../tree/objects';
import { inPass } from '../../tree/passes';
import { declare } from '../../tree/topics';
import { setTraits, PHASES, traitsOf } from '../../tree/traits';
import { Resource } from '../core/resource';
import { Unit } from '../core/unit';

export interface Part {
  readonly id: string;
  readonly namespace?: string;
  readonly after: readonly IConstruct[];
  /** How many parts, at most, come one after another once it is ready. */
  readonly height: number;
  /** For its Application or Kustomization. */
  readonly labels: Readonly<Record<string, string>>;
  readonly suspended?: boolean;
}

/** Leaves room for the weights that charts give their hooks. */
const WEIGHTS_PER_PHASE = 2 ** 32;

export function addUnit(bundle: Construct, part: Part, { ignore = [], patch, ...sync }: SyncOptions = {}): Construct {
  const unit = new Unit(bundle, slug(part.id), {
    namespace: part.namespace,
    dependsOn: [...part.after, ...bundle.node.dependencies],
    sync: { ...sync, ...(part.suspended && { suspend: true }), patch: withLabels(patch, part.labels) },
  });
  // As a sync option, a rule would be an error in each unit that it does not match.
  for (const rule of ignore) declare(unit, DRIFT, rule);
  return unit;
}

function withLabels(patch: SyncOptions['patch'], labels: Part['labels']): SyncOptions['patch'] {
  if (!Array.isArray(patch)) {
    const own = { metadata: { labels } };
    const given = isFields(patch) ? patch : {};
    return { ...given, metadata: mergePatch(own.metadata, given.metadata ?? {}) };
  }
  const pointerTo = (key: string): string => `/metadata/labels/${key.replace('/', '~1')}`;
  return [...Object.entries(labels).map(([key, value]) => JsonPatch.add(pointerTo(key), value)), ...patch];
}

/** Each part but the last ones is applied, with its hooks in their order, before the unit's main phase. */
export function addStage(bundle: Construct, { id, after, height }: Part): Construct {
  const scope = new Construct(bundle, slug(id));
  // A stock App knows no phases, but writes objects in this order.
  scope.node.addDependency(...after);
  const place = (): void => {
    for (const object of objectsBelow(scope)) {
      const { phase = 'main', weight = 0 } = traitsOf(object);
      const slot = PHASES.indexOf(phase) - (height + 1) * PHASES.length;
      const isLast = height === 0 && (phase === 'main' || phase === 'after');
      // Without a stated phase, a ConfigMap or the like would move ahead of all the parts.
      setTraits(object, isLast ? { phase } : { phase: 'before', weight: slot * WEIGHTS_PER_PHASE + weight });
    }
  };
  if (height > 0 || after.length > 0) inPass('patch', scope, place);
  return scope;
}

/** The claims that a StatefulSet makes are not in Git, so no prune would reach them. */
export function releaseClaimsOnDelete(chart: IConstruct): void {
  const release = (): void => {
    for (const object of chart.node.findAll()) {
      const spec = object instanceof Resource && object.kind === 'StatefulSet' && fieldsAt(object, 'body', 'spec');
      if (!spec || listAt(spec, 'volumeClaimTemplates').length === 0) continue;
      const policy = fieldsAt(spec, 'persistentVolumeClaimRetentionPolicy');
      spec.persistentVolumeClaimRetentionPolicy = { whenScaled: 'Retain', ...policy, whenDeleted: 'Delete' };
    }
  };
  inPass('patch', chart, release);
}
