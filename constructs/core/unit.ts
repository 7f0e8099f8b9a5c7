import { type ApiObject, Chart } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { brand } from '../../base/brand';
import { isDnsLabel, slug } from '../../base/names';
import { MOVED } from '../../synth/gitops/moves';
import { SYNC_OPTIONS, type SyncOptions } from '../../synth/gitops/settings';
import { NAMESPACE_LABELS, UNIT } from '../../synth/model';
import { tuneForOnePass } from '../../synth/program/tuning';
import { recordCallSite, report } from '../../tree/faults';
import { FIRST_ID, INSTANCE, instanceNamespace, namingId, sharersOf, uniqueName } from '../../tree/instances';
import { inPass } from '../../tree/passes';
import * as is from '../../tree/props';
import { getState, setState } from '../../tree/state';
import { declare } from '../../tree/topics';
import { setTraits, type Phase, PHASES } from '../../tree/traits';
import { freeId, nameFromId } from './ids';
import { setInheritedProps, INHERITED_PROPS, type InheritedProps } from './inherited';
import { MOVED_FROM, placesIn } from './moved';
import { addPatch, type ObjectSelector, type Patch, type PodPatch } from './patch';

/** Props of a Unit, and of each construct that can be one. */
export interface CommonProps extends InheritedProps {
  /** @default - that of the enclosing Chart, or the id of the unit */
  readonly namespace?: string;
  /**
   * Labels for that Namespace, such as its Pod Security level.
   * @default - none
   */
  readonly namespaceLabels?: Readonly<Record<string, string>>;
  /**
   * What must be ready before this is first applied.
   * @default - only what it refers to
   */
  readonly dependsOn?: readonly IConstruct[];
  /**
   * How the GitOps tool treats the unit.
   * @default - as the Cluster says
   */
  readonly sync?: SyncOptions;
  /**
   * Its earlier id, or `unit/id` if it was in another unit; after several moves, each of them, oldest first. It keeps
   * its objects, with their names, namespace, hosts and credentials, for as long as this is set.
   * @default - it has not moved
   */
  readonly movedFrom?: string | readonly string[];
}

export const COMMON_PROPS: is.Shape<CommonProps> = {
  ...INHERITED_PROPS,
  namespace: is.dnsLabel,
  namespaceLabels: is.mapOf(is.anyText),
  dependsOn: is.listOf(is.construct),
  sync: SYNC_OPTIONS,
  movedFrom: MOVED_FROM,
};

export interface UnitProps extends CommonProps {
  /**
   * Added to every object of the unit, and to no selector.
   * @default - none
   */
  readonly labels?: Readonly<Record<string, string>>;
}

export const UNIT_PROPS: is.Shape<UnitProps> = { ...COMMON_PROPS, labels: is.mapOf(is.anyText) };
const UNNAMED_IDS = new Set(['Default', 'Resource']);

/**
 * A Chart that is one folder in the output, and one Argo CD Application or Flux Kustomization.
 * @example
 * const unit = new Unit(cluster, 'shop', { dependsOn: [database] });
 * new kplus.ConfigMap(unit, 'settings', { data: { LOG_LEVEL: 'info' } });
 */
export class Unit extends Chart {
  readonly name: string;
  override readonly namespace: string;

  constructor(scope: Construct, id: string, props: UnitProps = {}) {
    super(scope, freeId(scope, id), { labels: props?.labels });
    recordCallSite(this);
    tuneForOnePass(this);
    this.name = uniqueName(this, nameFromId(this, isDnsLabel(this.node.id) && id ? this.node.id : id));
    const valid = is.readProps(this, props, UNIT_PROPS);
    const places = placesIn(valid.movedFrom);
    const [first] = places;
    if (first) {
      setState(this, FIRST_ID, first.id);
      declare(this, MOVED, {
        units: places.map((place) => place.unit ?? place.id),
        unitId: places.find(({ unit }) => !unit)?.id,
        assumedNamespace: valid.namespace ? undefined : first.unit,
      });
    }
    this.namespace = valid.namespace ?? first?.unit ?? (first ? uniqueName(this, first.id) : this.name);
    setInheritedProps(this, valid);
    if (valid.namespaceLabels)
      declare(this, NAMESPACE_LABELS, { namespace: this.namespace, labels: valid.namespaceLabels });
    if (valid.dependsOn) dependOn(this, valid.dependsOn);
    if (valid.sync) declare(this, UNIT, { sync: valid.sync });
  }

  /** A scope whose objects are applied in the given phase. A phase is ready before the next one starts. */
  phase(phase: Phase): Construct {
    const existing = this.node.tryFindChild(`phase:${phase}`);
    if (existing) return existing;
    const scope = new Construct(this, `phase:${phase}`);
    const complain: is.Complain = (cause, fix) => report(this, { rule: 'invalid-prop', cause, fix });
    if (is.verify(is.required(is.oneOf(PHASES)), phase, 'the phase', complain)) setTraits(scope, { phase });
    return scope;
  }

  /** Changes the objects of the unit that match. It is an error if none does. */
  patch(selector: ObjectSelector, patch: Patch): this {
    return addPatch(this, { selector, patch });
  }

  /** Changes every pod template of the unit, whoever wrote it. */
  patchPods(patch: PodPatch): this {
    return addPatch(this, { patch });
  }

  /** Names an object by its ids inside the unit, so that moving the unit renames nothing. */
  override generateObjectName(object: ApiObject): string {
    const { scopes } = object.node;
    const inside = scopes.slice(scopes.indexOf(this) + 1).filter((scope) => !getState(scope, INSTANCE));
    const ids = inside.map(namingId).filter((id) => !UNNAMED_IDS.has(id) && !id.startsWith('phase:'));
    const sharers = sharersOf(object, instanceNamespace(object) ?? this.namespace).map(({ id }) => id);
    return slug(
      [...sharers, ...ids].join('-') || uniqueName(this, namingId(this)),
      object.kind === 'CronJob' ? 52 : 63,
    );
  }
}

brand(Unit, 'Unit');

/** The units inside a construct are applied before its own, so each must wait too. */
export function dependOn(construct: IConstruct, targets: readonly IConstruct[]): void {
  construct.node.addDependency(...targets);
  inPass('link', construct, () => unitsInside(construct).forEach(({ node }) => node.addDependency(...targets)));
}

export function unitsInside(construct: IConstruct): Chart[] {
  return construct.node.findAll().filter((inner): inner is Chart => inner !== construct && Chart.isChart(inner));
}
