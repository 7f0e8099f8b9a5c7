import { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { groupKindOf } from '../../base/manifest';
import { SlipwayError } from '../../base/problems';
import { READINESS, type Readiness, READINESS_SHAPE } from '../../synth/readiness/rule';
import { recordCallSite, report } from '../../tree/faults';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { clusterOf } from '../core/cluster';
import { freeId } from '../core/ids';
import { platformOf } from '../core/platform';
import { refusing } from '../core/refuse';

export const API_VERSION = is.textThat("'group/version', such as 'cert-manager.io/v1'", (api) =>
  /^([a-z0-9][a-z0-9.-]*\/)?v\d[a-z0-9]*$/.test(api),
);
export const KIND = is.textThat("a kind, such as 'Certificate'", (kind) => /^[A-Z][A-Za-z0-9]*$/.test(kind));

export interface ReadinessRuleProps extends Readiness {
  /** The rule holds for every version of the group. */
  readonly apiVersion: string;
  readonly kind: string;
  /** @default - objects of any name */
  readonly name?: string;
  /** @default - objects in any namespace */
  readonly namespace?: string;
}

const SHAPE: is.Shape<ReadinessRuleProps> = {
  ...READINESS_SHAPE,
  apiVersion: is.required(API_VERSION),
  kind: is.required(KIND),
  name: is.text,
  namespace: is.dnsLabel,
};

/**
 * Tells the GitOps tool when the cluster's objects of a kind are ready, whoever made them.
 * @example
 * new ReadinessRule(cluster, 'databases', {
 *   apiVersion: 'example.com/v1',
 *   kind: 'Database',
 *   ready: { condition: 'Ready' },
 *   failed: { field: 'status.phase', equals: 'Failed' },
 * });
 */
export class ReadinessRule extends Construct {
  constructor(scope: Construct, id: string, props: ReadinessRuleProps) {
    super(scope, freeId(scope, id));
    recordCallSite(this);
    const { apiVersion, kind, name, namespace, ready, ...rest } = is.readProps(this, props, SHAPE);
    if (platformOf(this) && !clusterOf(this)) {
      report(this, { rule: 'misplaced-construct', cause: 'it is in no Cluster', fix: 'pass a Cluster as its scope' });
    }
    if (!apiVersion || !kind || !ready) return;
    const target = { groupKind: groupKindOf({ apiVersion, kind }), name, namespace };
    declare(this, READINESS, { readiness: { ...rest, ready }, target });
  }
}

/**
 * Gives one object a readiness rule of its own, and returns the object.
 * @example
 * readyWhen(new Database(unit, 'orders', { spec: { size: 3 } }), { ready: { condition: 'Ready' } });
 */
export function readyWhen<T extends Construct>(object: T, readiness: Readiness): T {
  if (!Construct.isConstruct(object)) {
    throw new SlipwayError('the first argument of readyWhen is not a construct', 'pass the ApiObject that it is for');
  }
  const complain = refusing(object);
  const target = ApiObject.isApiObject(object) ? object : object.node.defaultChild;
  if (!target || !ApiObject.isApiObject(target)) {
    const fix = "pass an ApiObject, set a CustomResource's readiness prop, or use a ReadinessRule";
    complain('readyWhen was given a construct that is not an ApiObject', fix);
  } else if (is.verify(is.required(is.objectOf(READINESS_SHAPE)), readiness, 'readiness', complain)) {
    declare(target, READINESS, { readiness });
  }
  return object;
}
