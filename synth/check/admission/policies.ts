// ValidatingAdmissionPolicies, with their bindings and parameters.
import { CLUSTER_SCOPED } from '../../../base/kinds';
import {
  type Fields,
  fieldsAt,
  groupKindOf,
  groupOf,
  labelOf,
  listAt,
  type Manifest,
  textAt,
  valueAt,
} from '../../../base/manifest';
import type { Fault } from '../../../base/problems';
import { cel, evaluate, showExpression } from '../cel';
import { CONFIRM } from '../cel/custom-resources';
import { type Outcome, Undecided, UNKNOWN, type Variables } from '../cel/outcome';
import { GENERATED, withServerLabels } from './made';
import { ADMISSION_GROUP, isSelected, matches, namespaceOf, type Operation, type Request } from './matching';
import { storedFormOf } from './stored';
import type { Surroundings } from './surroundings';

const POLICY = `ValidatingAdmissionPolicy.${ADMISSION_GROUP}`;
const BINDING = `ValidatingAdmissionPolicyBinding.${ADMISSION_GROUP}`;
const VARIABLES = ['object', 'oldObject', 'request', 'namespaceObject', 'authorizer', 'variables'];
/** Labels and annotations that an object gets on its way from Git to the cluster. */
const APPLIERS_METADATA =
  /\b(toolkit\.fluxcd\.io\/name|argoproj\.io\/(tracking-id|instance)|last-applied-configuration)/;

/** Why a policy refuses a request, or why we cannot tell. */
interface Verdict {
  readonly reason: string;
  readonly fix?: string;
  readonly isUndecided?: boolean;
}

export class Policies {
  private readonly bound: readonly { readonly policy: Manifest; readonly binding: Manifest }[];
  private readonly forms = new Map<Manifest, unknown>();

  constructor(private readonly around: Surroundings) {
    this.bound = around.ofKind(BINDING).flatMap((binding) => {
      const policy = around.find(POLICY, textAt(binding, 'spec', 'policyName'));
      return policy ? { policy, binding } : [];
    });
  }

  /** Each cause follows the object's name. */
  judge(operation: Operation, object: Manifest, before?: Manifest): Fault[] {
    // A policy cannot lock its own repair out.
    if (this.bound.length === 0 || [POLICY, BINDING].includes(groupKindOf(object))) return [];
    const request = { operation, object: withServerLabels(object), before };
    return this.bound.flatMap(({ policy, binding }) => {
      const actions = [valueAt(binding, 'spec', 'validationActions')].flat();
      const constraints = [fieldsAt(policy, 'spec', 'matchConstraints'), fieldsAt(binding, 'spec', 'matchResources')];
      const isHeard = actions.includes('Deny') || actions.includes('Warn');
      if (!isHeard || !constraints[0] || !constraints.every((one) => matches(one, request, this.around))) return [];
      return this.verdictsOf(policy, binding, request).map(({ reason, fix = CONFIRM, isUndecided }): Fault => {
        const name = labelOf(policy);
        if (isUndecided) return unevaluated(`was not checked against ${name}, ${reason}`);
        if (actions.includes('Deny'))
          return { rule: 'admission-policy', cause: `is refused by ${name}: ${reason}`, fix };
        return { rule: 'admission-policy', severity: 'warning', cause: `gets a warning from ${name}: ${reason}`, fix };
      });
    });
  }

  private verdictsOf({ spec }: Manifest, binding: Manifest, request: Request): Verdict[] {
    const params = this.paramsOf(spec, fieldsAt(binding, 'spec', 'paramRef'), request.object);
    const ignoresFailure = textAt(spec, 'failurePolicy') === 'Ignore';
    if (!Array.isArray(params)) return ignoresFailure && !params.isUndecided ? [] : [params];
    return params.flatMap((one) => {
      const variables = this.variablesOf(spec, request, one);
      const judged = (field: string): [Fields, Outcome][] =>
        listAt(spec, field).map((entry) => [entry, outcomeOf(textAt(entry, 'expression') ?? '', variables)]);
      const conditions = judged('matchConditions');
      if (conditions.some(([, { value }]) => value === false)) return [];
      const unmet = conditions.filter(([, { value }]) => value !== true);
      return (unmet.length > 0 ? unmet : judged('validations')).flatMap(([entry, { value, failure, undecided }]) => {
        const shown = showExpression(textAt(entry, 'expression') ?? '');
        if (value === true || (failure && ignoresFailure)) return [];
        if (value !== false && !failure) {
          return { isUndecided: true, reason: `since ${undecided ?? 'it gives neither true nor false'}: ${shown}` };
        }
        const computed = evaluate(textAt(entry, 'messageExpression') ?? "''", variables).value;
        const message = (typeof computed === 'string' && computed.trim()) || textAt(entry, 'message');
        const reason = failure
          ? `its expression fails (${failure})`
          : showExpression(message ?? 'its expression is false');
        return { reason, fix: `change the object so that this holds, or change the policy: ${shown}` };
      });
    });
  }

  /** The policy is evaluated once for each. Undefined stands for none. */
  private paramsOf(spec: unknown, reference: Fields | undefined, object: Manifest): (Manifest | undefined)[] | Verdict {
    const [apiVersion, kind] = [textAt(spec, 'paramKind', 'apiVersion'), textAt(spec, 'paramKind', 'kind')];
    if (!apiVersion || !kind || !reference) return [undefined];
    const groupKind = groupKindOf({ apiVersion, kind });
    const name = textAt(reference, 'name');
    const { around } = this;
    const isGlobal =
      CLUSTER_SCOPED.has(groupKind) ||
      around.definitions.isClusterScoped(groupKind) ||
      around.within(groupKind).length > 0;
    const namespace = isGlobal ? '' : textAt(reference, 'namespace') || (object.metadata.namespace ?? '');
    const found = (isGlobal ? around.ofKind(groupKind) : around.within(groupKind, namespace)).filter(({ metadata }) =>
      name ? metadata.name === name : isSelected(fieldsAt(reference, 'selector'), metadata.labels),
    );
    if (found.length > 0) return found;
    const wanted = { kind, namespace, name: name ?? '*' };
    if (around.isDeclared(wanted)) return { isUndecided: true, reason: 'since its parameters are not in the platform' };
    if (reference.parameterNotFoundAction === 'Allow') return [];
    return {
      reason: `nothing defines its parameters, the ${kind} ${name ?? 'that its binding selects'}${namespace && ` in ${namespace}`}`,
      fix: `define them or, if they come from outside, add { kind: '${kind}', name: '${wanted.name}' } to the Cluster's existing`,
    };
  }

  private formOf(manifest: Manifest | undefined): unknown {
    if (manifest && !this.forms.has(manifest)) this.forms.set(manifest, storedFormOf(manifest, this.around));
    return manifest ? this.forms.get(manifest) : null;
  }

  private variablesOf(spec: unknown, request: Request, params: Manifest | undefined): Variables {
    const { operation, object, before } = request;
    const { name, namespace } = object.metadata;
    const api = { group: groupOf(object), version: object.apiVersion.split('/').at(-1) };
    const kind = { ...api, kind: object.kind };
    const resource = { ...api, resource: this.around.definitions.resourceOf(object) };
    const formOf = this.formOf.bind(this);
    const namespaceObject = namespace ? namespaceOf(object, this.around) : undefined;
    const variables = {};
    const all: Variables = {
      object: operation === 'DELETE' ? null : formOf(object),
      oldObject: formOf(operation === 'DELETE' ? object : before),
      params: formOf(params),
      get namespaceObject() {
        return formOf(namespaceObject);
      },
      request: {
        operation,
        kind,
        resource,
        requestKind: kind,
        requestResource: resource,
        dryRun: false,
        name: name === GENERATED ? UNKNOWN : name,
        userInfo: UNKNOWN,
        uid: UNKNOWN,
        options: UNKNOWN,
        ...((namespace ?? object.kind === 'Namespace') && { namespace: namespace ?? name }),
      },
      variables,
    };
    for (const entry of listAt(spec, 'variables')) {
      let known: { readonly value: unknown } | undefined;
      // A variable is evaluated on first use, and its error is that of the expression that uses it.
      const get = (): unknown =>
        (known ??= { value: cel().run(decidable(textAt(entry, 'expression') ?? ''), all) }).value;
      Object.defineProperty(variables, textAt(entry, 'name') ?? '', { get, enumerable: true, configurable: true });
    }
    return all;
  }
}

function unevaluated(cause: string): Fault {
  return { rule: 'unevaluated-rule', severity: 'note', cause, fix: CONFIRM };
}

function decidable(expression: string): string {
  if (/\bauthorizer\b/.test(expression)) throw new Undecided('it asks who applies the object');
  if (APPLIERS_METADATA.test(expression)) throw new Undecided('it reads what the GitOps tool adds to the object');
  return expression;
}

function outcomeOf(expression: string, variables: Variables): Outcome {
  try {
    return evaluate(decidable(expression), variables);
  } catch (error) {
    return { undecided: (error as Undecided).message };
  }
}

/** What is wrong with a policy or a binding itself. */
export function checkExpressions(object: Manifest, around: Surroundings): Fault[] {
  const policyName = groupKindOf(object) === BINDING && textAt(object, 'spec', 'policyName');
  if (policyName && !around.find(POLICY, policyName)) {
    const cause = `binds the policy '${policyName}', which is not in the platform, so nothing was checked against it`;
    return [unevaluated(cause)];
  }
  if (groupKindOf(object) !== POLICY) return [];
  const declared = [
    ...VARIABLES,
    ...(fieldsAt(object, 'spec', 'paramKind') ? ['params'] : []),
    ...listAt(object, 'spec', 'variables').map((one) => `variables.${textAt(one, 'name')}`),
  ];
  return ['matchConditions', 'variables', 'validations'].flatMap((field) =>
    listAt(object, 'spec', field).flatMap(({ expression }, index) => {
      const fault =
        typeof expression === 'string' &&
        expression !== '' &&
        (cel().syntaxFaultOf(expression) ?? cel().undeclaredIn(expression, declared));
      const cause = `has no valid CEL in spec.${field}[${index}].expression: ${fault}`;
      return fault ? { rule: 'invalid-value', cause, fix: 'correct the expression' } : [];
    }),
  );
}
