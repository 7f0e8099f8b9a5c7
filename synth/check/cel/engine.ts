import { Environment, EvaluationError, Optional, ParseError } from '@marcbachmann/cel-js';
import { remembering } from '../../../base/collections';
import { closest } from '../../../base/names';
import { messageOf } from '../../../base/problems';
import { COLLECTIONS } from './collections';
import { CONVERSIONS } from './conversions';
import { MACROS } from './macros';
import { Address, NETWORK, Range, Url } from './network';
import { wrapOperators } from './operators';
import { Failure, type Outcome, Undecided, type Variables } from './outcome';
import { Amount, NamedFormat, PARSED, Version } from './parsed';
import { TEXT } from './text';

export { Optional };

/** The library's errors that the API server has too. Any other means that the library falls short. */
const SHARED_ERRORS =
  /^(no_such_key|index_out_of_(bounds|range)|\w+_by_zero|numeric_overflow|\w+_conversion_error|invalid_(duration|timestamp)|optional_value_missing)$/;

const LITERAL = /\/\/.*|\b[bB]?[rR]("""[^]*?"""|'''[^]*?'''|"[^"]*"|'[^']*')|("""|'''|"|')(?:\\[^]|[^\\])*?\2/;
/** Functions that the library lacks a way to declare, or that it has in another form than Kubernetes. */
const REPLACED =
  /(?<![\w.])(?<call>has|u?int|double|string|timestamp|duration|(?:sets|lists|strings|format)\.\w+|ip\.isCanonical|optional\.ofNonZeroValue)(?=\s*\()|\.\s*(?<method>matches|(?:lower|upper)Ascii|substring|split|trim|(?:i|lastI)ndexOf)(?=\s*\()/;
const ESCAPED_FIELD = /\.(?<optional>\??)(?<field>\w*__\w*)/;
const TOKENS = new RegExp([LITERAL, REPLACED, ESCAPED_FIELD].map(({ source }) => source).join('|'), 'g');
const NO_CODE = new RegExp([LITERAL.source, /\b[bB](?=["'])|`.*?`/.source].join('|'), 'g');
const ESCAPES: Readonly<Record<string, string>> = { underscores: '__', dot: '.', dash: '-', slash: '/' };

const environment = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  enableOptionalTypes: true,
});
for (const [name, type] of Object.entries({ Address, Range, Url, Amount, Version, NamedFormat })) {
  environment.registerType(name, type);
  environment.registerOperator(`${name} == ${name}`, (a: { key: string }, b: { key: string }) => a.key === b.key);
}
environment.registerOperator('optional<dyn> == optional<dyn>', (a: Optional, b: Optional) =>
  a.hasValue() && b.hasValue() ? run('a == b', { a: a.value(), b: b.value() }) : a.hasValue() === b.hasValue(),
);
const FUNCTIONS = { ...MACROS, ...TEXT, ...CONVERSIONS, ...COLLECTIONS, ...NETWORK, ...PARSED };
for (const [signature, handler] of Object.entries(FUNCTIONS)) {
  environment.registerFunction(signature, handler as () => unknown, { async: false });
}

/** The same few expressions judge thousands of objects. */
const programOf = remembering((expression) => {
  const program = environment.parse(translate(expression));
  if (program.check().valid) wrapOperators(program.ast);
  return program;
});

/** The expression with our names for the replaced functions, and with field names as objects spell them. */
function translate(expression: string): string {
  return expression.replace(TOKENS, (token, ...rest) => {
    const { call, method, optional, field } = rest.at(-1) as Record<string, string | undefined>;
    if (call ?? method) return call ? `kube_${call.replace('.', '_')}` : `.kube_${method}`;
    const name = field?.replace(/__(underscores|dot|dash|slash)__/g, (_, word: string) => ESCAPES[word]!);
    return field ? `[${optional}'${name === field ? field.replace(/^__([a-z]+)__$/, '$1') : name}']` : token;
  });
}

/** Throws where `evaluate` gives a failure, or is undecided. */
export function run(expression: string, variables: Variables): unknown {
  return programOf(expression)(variables);
}

export function evaluate(expression: string, variables: Variables): Outcome {
  const earlier = Undecided.last;
  try {
    return { value: run(expression, variables) };
  } catch (thrown) {
    // A failure is not certain if another part, which might have outweighed it, was undecided.
    const error = Undecided.last === earlier ? thrown : Undecided.last;
    const reason = messageOf(error).split('\n')[0]!.replaceAll('kube_', '');
    if (error instanceof Failure) return { failure: reason };
    if (error instanceof EvaluationError && SHARED_ERRORS.test(error.code)) return { failure: reason };
    return { undecided: error instanceof Undecided ? reason : `Slipway's CEL stops at it (${reason})` };
  }
}

/** Words that are no variables: constants, types, and the prefixes of functions. */
const BUILT_IN =
  /^(true|false|null|in|u?int|double|bool|string|bytes|list|map|dyn|type|\w+_type|sets|lists|strings|format|ip|optional|cel|math|base64|jsonpatch|google|net|kubernetes|[A-Z]\w*)$/;

/** A name in the expression that is certain to be undeclared. `declared` has each of a policy's own as `variables.name`. */
export function undeclaredIn(expression: string, declared: readonly string[]): string | undefined {
  const code = expression.replace(NO_CODE, ' 0 ');
  const bound = [...code.matchAll(/\(\s*(\w+)\s*,(?=(?:\s*(\w+)\s*,)?)/g)].flat();
  const functions = environment.getDefinitions().functions.map(({ name }) => name);
  for (const [, dot, name = '', call] of code.matchAll(/(\.\??\s*)?\b(variables\.\w+|[a-z_]\w*)(\s*\()?/gi)) {
    // The server may know a function that we lack, so only a slip of case counts.
    const meant = call
      ? functions.find((one) => one.toLowerCase() === name.toLowerCase())
      : dot || BUILT_IN.test(name) || bound.includes(name) || declared.includes(name)
        ? name
        : (closest(name, declared) ?? '');
    if (meant !== undefined && meant !== name) return `'${name}' is not declared${meant && `; did you mean ${meant}?`}`;
  }
  return undefined;
}

/** Why the text is no CEL. Undefined if it is, or if it has syntax that only the API server may know. */
export function syntaxFaultOf(expression: string): string | undefined {
  try {
    programOf(expression);
    return undefined;
  } catch (error) {
    const mayBeSound = /[[{,]\s*\?|`|\w\s*\{/.test(expression) || expression.length > 10_000;
    return error instanceof ParseError && !mayBeSound ? messageOf(error).split('\n')[0] : undefined;
  }
}
