import { Chart } from 'cdk8s';
import { Construct } from 'constructs';
import { declare, rememberSite, report } from '../../synth/ledger';
import { UNIT } from '../../synth/model';
import { isDnsLabel, slug } from '../../synth/names';
import * as is from '../../synth/props';
import { clusterOf } from './cluster';
import { freeId, idOrUnnamed, nameFromId } from './ids';
import { bequeath } from './inherited';
import { type ObjectSelector, type Patch, patchObjects } from './patch';
import { type CommonProps, Unit } from './unit';

/** The base of our constructs. In a Chart, one joins it; under a Cluster, it gets a Unit of its own. */
export abstract class Component<P extends CommonProps = CommonProps> extends Construct {
  /** The id, from which the names of its objects are made. */
  readonly name: string;
  /** Undefined only in a stock Chart that has none, under a stock App. */
  readonly namespace: string | undefined;
  /** The props that passed their checks. The others were reported, so nothing will be written. */
  protected readonly props: Partial<P>;

  protected constructor(scope: Construct, id: string, props: P | undefined, shape: is.Shape<P>) {
    const unit = scope.node.scopes.some((outer) => Chart.isChart(outer))
      ? undefined
      : ownUnit(scope, id, props?.namespace);
    super(unit ?? scope, unit ? 'Default' : freeId(scope, id));
    rememberSite(this);
    const usedId = (unit ?? this).node.id;
    this.name = nameFromId(this, typeof id === 'string' && isDnsLabel(id) ? slug(usedId) : id);
    this.props = is.readProps(this, props, shape);
    const chart = Chart.of(this);
    const inCluster = clusterOf(this) !== undefined;
    this.namespace = this.props.namespace ?? chart.namespace ?? (inCluster ? slug(chart.node.id) : undefined);
    bequeath(this, this.props);
    const { dependsOn, sync } = this.props;
    if (dependsOn) this.node.addDependency(...dependsOn);
    if (sync && unit) declare(unit, UNIT, { sync });
    if (sync && !unit) {
      report(this, {
        rule: 'invalid-prop',
        cause: 'sync is set, but this is only part of a unit',
        fix: 'set sync on its Unit',
      });
    }
    if (unit && !inCluster) {
      report(this, {
        rule: 'misplaced-construct',
        cause: 'it is in no Cluster or Chart',
        fix: 'pass one of them as its scope',
      });
    }
  }

  /** Changes the objects of this construct that match. It is an error if none does. */
  patch(selector: ObjectSelector, patch: Patch): this {
    patchObjects(this, selector, patch);
    return this;
  }
}

/** Bad values are mended in silence here: the component reports them. */
function ownUnit(scope: Construct, id: string, namespace: string | undefined): Unit {
  const name = slug(idOrUnnamed(id));
  return new Unit(scope, name, is.dnsLabel.accepts(namespace) ? { namespace } : undefined);
}
