// The `x-kubernetes-validations` of a CRD, for a new object or for an update.
import { toBigInt } from '../../../base/big-integers';
import { remembering } from '../../../base/collections';
import { type Fields, isFields, listAt, type Manifest } from '../../../base/manifest';
import type { Report } from '../report';
import type { JsonSchema } from '../server/custom-resources';
import { cel, evaluate, showExpression } from '.';
import { UNKNOWN, type Variables } from './outcome';
import { counterpartOf, LIST_KEYS } from './unordered';

/** The branches of a schema that lead to rules. */
export interface RuleTree {
  readonly schema: JsonSchema;
  readonly rules: readonly Rule[];
  readonly properties: ReadonlyMap<string, RuleTree>;
  /** For a list's entries, or a map's values. */
  readonly others: RuleTree | undefined;
}

interface Rule {
  readonly rule: string;
  readonly message?: unknown;
  readonly messageExpression?: unknown;
  readonly fieldPath?: unknown;
  readonly optionalOldSelf?: unknown;
  /** It compares with the object that is being replaced. */
  readonly isTransition: boolean;
  /** Tests of single fields, any of which makes the rule hold. */
  readonly shortcuts: readonly ((self: Map<unknown, unknown>) => boolean)[];
}

/** Undefined if the schema has no rule. */
export function ruleTreeOf(schema: JsonSchema | boolean | undefined): RuleTree | undefined {
  if (typeof schema !== 'object' || schema === null) return undefined;
  const rules = listAt(schema, 'x-kubernetes-validations').flatMap(({ rule, ...rest }) =>
    typeof rule === 'string'
      ? { ...rest, rule, isTransition: /\boldSelf\b/.test(rule), shortcuts: shortcutsOf(rule) }
      : [],
  );
  const properties = new Map<string, RuleTree>();
  for (const key in schema.properties) {
    const tree = ruleTreeOf(schema.properties[key]);
    if (tree) properties.set(key, tree);
  }
  const others = ruleTreeOf(schema.items ?? schema.additionalProperties);
  return rules.length > 0 || properties.size > 0 || others ? { schema, rules, properties, others } : undefined;
}

/** Many rules start as `!has(self.x) || ...`. Most objects end there, which spares small programs the library. */
function shortcutsOf(rule: string): Rule['shortcuts'] {
  if (/(?<![.[])\?/.test(rule)) return [];
  const tests = rule.trim().matchAll(/(?:(!?)has\(self\.([a-zA-Z]+)\)|self\.([a-zA-Z]+) != '(\w+)')(?:\s*\|\|\s*|$)/gy);
  return [...tests].map(([, not, present, compared, text]) =>
    present
      ? (self) => self.has(present) !== Boolean(not)
      : (self) => self.has(compared) && self.get(compared) !== text,
  );
}

/** With `before`, only the rules that judge a change are evaluated. */
export function checkRules(tree: RuleTree, discardsStatus: boolean, report: Report, before?: Manifest): void {
  const rootOf = (manifest: Manifest): Map<string, unknown> => {
    // An update needs the keys of lists too, which have no rules.
    const root = celValueOf(manifest, tree.schema, before ? undefined : tree) as Map<string, unknown>;
    if (discardsStatus) root.delete('status');
    // An update keeps the status that the live object has.
    return before && discardsStatus ? root.set('status', UNKNOWN) : root;
  };
  const root = rootOf(report.manifest);
  visit(tree, root, before && rootOf(before), { report, isUpdate: before !== undefined, live: discardsStatus && root });
}

interface Context {
  readonly report: Report;
  readonly isUpdate: boolean;
  /** The whole object, if its status is the cluster's to write. */
  readonly live: Map<string, unknown> | false;
}

function visit(tree: RuleTree, self: unknown, old: unknown, context: Context): void {
  if (self === null) return;
  const { report, isUpdate, live } = context;
  for (const rule of tree.rules) {
    const readsStatus = self === live && /\bself\.\??status\b/.test(rule.rule);
    if (isUpdate && !rule.isTransition && !readsStatus) continue;
    if (self instanceof Map && rule.shortcuts.some((holds) => holds(self))) continue;
    if (rule.isTransition && !rule.optionalOldSelf && old == null) continue;
    const variables = { self, oldSelf: rule.optionalOldSelf ? cel().Optional.of(old ?? undefined) : old };
    // What fails as a new object may yet pass as an update of one that has a status.
    if (live && readsStatus && evaluate(rule.rule, variables).value !== true) {
      variables.self = new Map(live).set('status', UNKNOWN);
    }
    checkRule(rule, variables, report);
  }
  const descend = (inner: RuleTree | undefined, step: string | number, value: unknown, was: unknown): void => {
    const first = report.defects.length;
    if (inner) visit(inner, value, was, context);
    if (report.defects.length > first) report.within(first, step);
  };
  if (Array.isArray(self) && tree.others) {
    self.forEach((entry, index) => descend(tree.others, index, entry, counterpartOf(entry, old)));
  } else if (self instanceof Map) {
    for (const [key, value] of self as Map<string, unknown>) {
      if (self === live && key === 'status') continue;
      descend(tree.properties.get(key) ?? tree.others, key, value, old instanceof Map ? old.get(key) : undefined);
    }
  }
}

function checkRule({ rule, message, messageExpression, fieldPath }: Rule, variables: Variables, report: Report): void {
  const { value, failure, undecided } = evaluate(rule, variables);
  if (value === true) return;
  const shown = showExpression(rule);
  if (value !== false && failure === undefined) {
    const cause = `was not checked against the rule ${shown}, since ${undecided ?? 'it gives neither true nor false'}`;
    return report.add('unevaluated-rule', '', cause, CONFIRM, 'unevaluated');
  }
  const computed = typeof messageExpression === 'string' ? evaluate(messageExpression, variables).value : undefined;
  const reason = [computed, message].find((text): text is string => typeof text === 'string' && text.trim() !== '');
  const field = typeof fieldPath === 'string' ? fieldPath.replace(/^\./, '') : '';
  const cause = `breaks a rule of its CRD${reason ? `: ${showExpression(reason)}` : ''}${failure ? ` (${failure})` : ''}`;
  report.add('crd-rule', field, cause, `change it so that this holds: ${shown}`);
}

export const CONFIRM = "confirm with 'kubectl apply --dry-run=server', and silence this note";

function schemaAt(schema: JsonSchema | undefined, key: string): JsonSchema | undefined {
  const { properties, additionalProperties } = schema ?? {};
  const inner = isFields(properties) && Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
  return typeof inner === 'object' && inner !== null ? inner : undefined;
}

/**
 * A value as a rule sees it: typed by its schema, and with the schema's defaults.
 * With `wanted`, it holds only the branches that have rules. With `asJson`, formats make no types, as for a policy.
 */
export function celValueOf(value: unknown, schema?: JsonSchema, wanted?: RuleTree, asJson = false): unknown {
  if (typeof value === 'number') {
    return Number.isInteger(value) && (asJson || schema?.type !== 'number') ? BigInt(value) : value;
  }
  if (typeof value === 'string') return toBigInt(value) ?? (asJson ? value : typedText(value, schema?.format));
  const only = wanted?.rules.length === 0 ? wanted : undefined;
  if (Array.isArray(value)) {
    const list = value.map((entry) => celValueOf(entry ?? null, schema?.items, only?.others, asJson));
    const keys = schema?.['x-kubernetes-list-type'] === 'set' ? [] : schema?.['x-kubernetes-list-map-keys'];
    if (Array.isArray(keys) && !asJson) LIST_KEYS.set(list, keys);
    return list;
  }
  if (value === UNKNOWN || !isFields(value)) return value;
  const fields = new Map<string, unknown>();
  const add = (key: string, given: Fields[string]): void => {
    const [inner, branch] = [schemaAt(schema, key), only && (only.properties.get(key) ?? only.others)];
    if (only && !branch) return;
    // A rule sees a null only as the value of a map. A policy sees each that the server keeps.
    const keepsNull = given === null && (inner ? inner.nullable : asJson) && (asJson || !schema?.properties);
    const field = given === null && inner?.nullable ? undefined : (given ?? inner?.default);
    if (field != null || keepsNull) fields.set(key, celValueOf(field ?? null, inner, branch, asJson));
  };
  for (const key in value) add(key, value[key]);
  for (const key in schema?.properties) {
    if (schema.properties[key]?.default !== undefined && !Object.hasOwn(value, key)) add(key, undefined);
  }
  return fields;
}

/** One for each text, so that two of them are not taken to be equal. */
const unreadable = remembering((): unknown => Object.create(UNKNOWN));

function typedText(text: string, format: string | undefined): unknown {
  if (format === 'date') return new Date(text);
  if (format === 'date-time')
    return evaluate('timestamp(text)', { text: text.toUpperCase() }).value ?? unreadable(text);
  if (format === 'byte') return new Uint8Array(Buffer.from(text, 'base64'));
  // The server reads more units here than CEL does, such as days.
  return format === 'duration' ? (evaluate('duration(text)', { text }).value ?? unreadable(text)) : text;
}
