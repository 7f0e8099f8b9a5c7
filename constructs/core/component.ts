import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { brand } from '../../base/brand';
import { isDnsLabel, slug } from '../../base/names';
import { NAMESPACE_LABELS, UNIT } from '../../synth/model';
import { UNTIL_CHANGED } from '../../synth/transform/until-changed';
import { recordCallSite } from '../../tree/faults';
import {
  inheritFromInstances,
  instanceNamespace,
  markInstance,
  nameInNamespace,
  uniqueName,
} from '../../tree/instances';
import { objectsBelow } from '../../tree/objects';
import { inPass } from '../../tree/passes';
import * as is from '../../tree/props';
import { declare, declaredBy } from '../../tree/topics';
import { clusterOf } from './cluster';
import { freeId, idOrUnnamed, nameFromId } from './ids';
import { setInheritedProps } from './inherited';
import { placesIn, recordMove } from './moved';
import { addPatch, type ObjectSelector, type Patch, type PodPatch } from './patch';
import { refuseProp, refusing } from './refuse';
import { type CommonProps, dependOn, Unit, UNIT_PROPS, type UnitProps, unitsInside } from './unit';

export interface ComponentProps extends UnitProps {}

/**
 * The base class for a team's own constructs. In a Chart, one joins it; under a Cluster, it gets a Unit of its own.
 * The credentials, automatic hosts and units inside it take its id, so two instances never collide.
 * @example
 * class Shop extends Component {
 *   constructor(scope: Construct, id: string, props: ComponentProps & { image: string }) {
 *     super(scope, id, props);
 *     const token = new Credential(this, 'token');
 *     new WebApp(this, 'web', { image: props.image, port: 8080, expose: true, env: { TOKEN: token.value } });
 *   }
 * }
 */
export class Component extends Construct {
  /** What the names of its objects are made from: its id, after that of any Component that shares its namespace. */
  readonly name: string;
  /** Undefined only in a stock Chart that has none, under a stock App. */
  readonly namespace: string | undefined;
  /** @internal */
  readonly _id: string;
  /** @internal */
  readonly _props: Partial<CommonProps>;

  /** Props that a Unit does not have are the subclass's, and are left alone. */
  constructor(scope: Construct, id: string, props?: ComponentProps);
  /** @internal */
  constructor(scope: Construct, id: string, props: CommonProps | undefined, shape: is.Shape<CommonProps>);
  constructor(scope: Construct, id: string, props?: ComponentProps, shape?: is.Shape<CommonProps>) {
    const unit = scope.node.scopes.some((outer) => Chart.isChart(outer)) ? undefined : ownUnit(scope, id, props);
    super(unit ?? scope, unit ? 'Default' : freeId(scope, id));
    recordCallSite(this);
    const usedId = (unit ?? this).node.id;
    const ownId = nameFromId(this, typeof id === 'string' && isDnsLabel(id) ? slug(usedId) : id);
    const valid: Partial<UnitProps> = shape
      ? is.readProps(this, props, shape)
      : is.readKnownProps(this, props, UNIT_PROPS);
    this._props = valid;
    const places = placesIn(valid.movedFrom);
    this._id = places[0]?.id ?? ownId;
    const chart = Chart.of(this);
    const inCluster = clusterOf(this) !== undefined;
    const around =
      instanceNamespace(this) ?? chart.namespace ?? (inCluster ? slug(uniqueName(chart, chart.node.id)) : undefined);
    const kept = unit || places.length === 0 ? undefined : recordMove(this, places, valid.namespace, around);
    this.namespace = valid.namespace ?? kept ?? around;
    this.name = nameInNamespace(this, this._id, this.namespace);
    if (!shape) markInstance(this, { id: this._id, namespace: valid.namespace ?? kept, labels: valid.labels });
    if (!shape && (valid.namespace ?? kept ?? valid.labels)) {
      // Before anything reads the program's objects, and again for those that the passes make.
      for (const pass of ['expand', 'verify'] as const)
        inPass(pass, this, () => objectsBelow(this).forEach(inheritFromInstances));
    }
    setInheritedProps(this, valid);
    const { dependsOn, sync, namespaceLabels } = valid;
    if (namespaceLabels) declare(this, NAMESPACE_LABELS, { namespace: this.namespace, labels: namespaceLabels });
    if (dependsOn) dependOn(this, dependsOn);
    if (sync && unit) declare(unit, UNIT, { sync });
    if (sync && unit && !shape) inPass('link', this, () => shareSync(unit));
    if (sync && !unit) {
      refuseProp(this, 'sync is set, but this is only part of a unit', 'set sync on its Unit');
    }
    if (unit && !inCluster) {
      refusing(this, 'misplaced-construct')('it is in no Cluster or Chart', 'pass one of them as its scope');
    }
  }

  /** Changes the objects of this construct that match. It is an error if none does. */
  patch(selector: ObjectSelector, patch: Patch): this {
    return addPatch(this, { selector, patch });
  }

  /** Changes every pod template of this construct, whoever wrote it. */
  patchPods(patch: PodPatch): this {
    return addPatch(this, { patch });
  }

  /**
   * `slipway import` writes this, to keep a live object or pod template exactly as it is. The merge patch applies to
   * the one with this fingerprint, so it lapses with the first change to that, and the call can then be deleted.
   */
  untilChanged(fingerprint: string, patch: Readonly<Record<string, unknown>>): this {
    const complain = refusing(this);
    if (is.verify(is.required(is.fields), patch, 'the patch', complain))
      declare(this, UNTIL_CHANGED, { fingerprint, patch });
    return this;
  }
}

brand(Component, 'Component');

/** Bad values are mended in silence here: the component reports them. */
function ownUnit(scope: Construct, id: string, props: ComponentProps | undefined): Unit {
  return new Unit(scope, slug(idOrUnnamed(id)), {
    namespace: is.dnsLabel.accepts(props?.namespace) ? props?.namespace : undefined,
    movedFrom: placesIn(props?.movedFrom).map((place) => (place.unit ? `${place.unit}/${place.id}` : place.id)),
  });
}

/** The nearest option wins. `ignore` stays behind, since it is an error in a unit that it does not match. */
function shareSync(unit: Unit): void {
  for (const inner of unitsInside(unit)) {
    const { scopes } = inner.node;
    const given = scopes.slice(scopes.indexOf(unit)).flatMap((scope) => declaredBy(scope, UNIT));
    const [own] = declaredBy(inner, UNIT);
    const options = given.flatMap((each) => Object.entries(each.sync ?? {})).filter(([, value]) => value !== undefined);
    const sync = { ...Object.fromEntries(options), ignore: own?.sync?.ignore };
    if (own) Object.assign(own, { sync });
    else declare(inner, UNIT, { sync });
  }
}
