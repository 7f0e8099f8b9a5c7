import { Construct, type IConstruct } from 'constructs';
import { SlipwayError } from '../../base/problems';
import { type Rule, RULES } from '../../synth/check/custom';
import {
  EXISTING,
  EXISTING_OBJECT,
  type ExistingObject,
  REASON,
  RULE_NAME,
  SILENCED,
} from '../../synth/check/settings';
import { PROVIDED_APIS } from '../../synth/model';
import * as is from '../../tree/props';
import { declare } from '../../tree/topics';
import { refuseProp } from '../core/refuse';

/**
 * Runs a function on every object in a Platform, a Cluster or any construct, on every synth.
 * @example
 * addRule(platform, 'team-label', ({ kind, metadata }) =>
 *   kind === 'Deployment' && !metadata.labels?.team ? { cause: 'it has no team', fix: "label it 'team'" } : undefined,
 * );
 */
export function addRule(scope: IConstruct, name: string, rule: Rule): void {
  if (accepted(scope, 'addRule', { name: [RULE_NAME, name], rule: [is.callback, rule] })) {
    declare(scope, RULES, { name, rule });
  }
}

/**
 * Silences a rule for a construct and all in it. It is the `silence` prop for constructs that have none.
 * @example
 * silence(service, 'service-selects-nothing', 'the operator starts these pods');
 */
export function silence(scope: IConstruct, rule: string, reason: string): void {
  if (accepted(scope, 'silence', { rule: [RULE_NAME, rule], reason: [REASON, reason] })) {
    declare(scope, SILENCED, { [rule]: reason });
  }
}

/**
 * Declares an object that comes from outside the platform, for the construct's cluster or, on a Platform, for all.
 * @example
 * assumeExists(cluster, { kind: 'Secret', name: 'license', namespace: 'shop' });
 */
export function assumeExists(scope: IConstruct, object: ExistingObject): void {
  if (accepted(scope, 'assumeExists', { object: [EXISTING_OBJECT, object] })) declare(scope, EXISTING, object);
}

/**
 * Declares custom APIs that the construct's cluster already has, as the Cluster's `apis` does.
 * @example
 * assumeApis(cluster, ['monitoring.coreos.com/v1']);
 */
export function assumeApis(scope: IConstruct, apis: readonly string[]): void {
  const api = is.textThat("'group/version', such as 'cert-manager.io/v1'", (text) =>
    /^[a-z0-9.-]+\/v\d\w*$/.test(text),
  );
  if (accepted(scope, 'assumeApis', { apis: [is.listOf(api), apis] }))
    for (const each of apis) declare(scope, PROVIDED_APIS, each);
}

type Arguments = Readonly<Record<string, readonly [is.Expectation, unknown]>>;

function accepted(scope: IConstruct, caller: string, given: Arguments): boolean {
  if (!Construct.isConstruct(scope)) {
    throw new SlipwayError(`the first argument of ${caller} is not a construct`, 'pass the construct that it is for');
  }
  const complain: is.Complain = (cause, fix) => refuseProp(scope, `${caller}: ${cause}`, fix);
  return Object.entries(given)
    .map(([name, [expectation, value]]) => is.verify(is.required(expectation), value, name, complain))
    .every(Boolean);
}
