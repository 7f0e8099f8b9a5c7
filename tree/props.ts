// Run-time checks of props, so that plain JavaScript callers get the errors that the compiler gives others.
import { Duration } from 'cdk8s';
import { Construct, type IConstruct } from 'constructs';
import { parseImage } from '../base/image-reference';
import { NODE_PORT_RANGE } from '../base/kinds';
import { isFields } from '../base/manifest';
import { closest, isDnsLabel, isDnsSubdomain, isHostName } from '../base/names';
import { amountOf } from '../base/quantity';
import { report } from './faults';
import { ensureState, getState, stateKey } from './state';

export type Complain = (cause: string, fix: string) => void;

export interface Expectation {
  /** Completes "set it to ...". */
  readonly expected: string;
  readonly required?: boolean;
  /** Whether the value is of the right sort. */
  readonly accepts: (value: unknown) => boolean;
  /** Checks the parts of an accepted value. */
  readonly inspect?: (value: unknown, name: string, complain: Complain) => void;
}

/** One expectation for each prop; the compiler demands that none is missing. */
export type Shape<P> = { readonly [K in keyof P]-?: Expectation };

export function satisfying(expected: string, accepts: (value: unknown) => boolean): Expectation {
  return { expected, accepts };
}

export function textThat(expected: string, test: (text: string) => boolean): Expectation {
  return satisfying(expected, (value) => typeof value === 'string' && test(value));
}

export function integer(min: number, max = 2 ** 31 - 1): Expectation {
  const expected = max === 2 ** 31 - 1 ? `a whole number, at least ${min}` : `a whole number from ${min} to ${max}`;
  return satisfying(expected, (value) => Number.isInteger(value) && Number(value) >= min && Number(value) <= max);
}

export function oneOf(choices: readonly unknown[]): Expectation {
  return satisfying(`one of ${choices.map(show).join(', ')}`, (value) => choices.includes(value));
}

export function required(expectation: Expectation): Expectation {
  return { ...expectation, required: true };
}

export function either(...options: readonly Expectation[]): Expectation {
  return {
    expected: options.map((option) => option.expected).join(', or '),
    accepts: (value) => options.some((option) => option.accepts(value)),
    inspect: (value, name, complain) =>
      options.find((option) => option.accepts(value))?.inspect?.(value, name, complain),
  };
}

export function listOf(element: Expectation): Expectation {
  const present = required(element);
  return {
    expected: `a list, each ${element.expected}`,
    accepts: Array.isArray,
    inspect: (list, name, complain) => {
      if (Array.isArray(list)) list.forEach((value, index) => verify(present, value, `${name}[${index}]`, complain));
    },
  };
}

export function mapOf(element: Expectation, key: Expectation = text): Expectation {
  return {
    expected: `a map, each value ${element.expected}`,
    accepts: isFields,
    inspect: (map, name, complain) => {
      for (const [field, value] of Object.entries(isFields(map) ? map : {})) {
        verify(key, field, `a key of ${name}`, complain);
        verify(element, value, `${name}.${field}`, complain);
      }
    },
  };
}

export function objectOf<P>(shape: Shape<P>): Expectation {
  return {
    expected: `an object with ${Object.keys(shape).join(', ')}`,
    accepts: isFields,
    inspect: (value, name, complain) => void validFields(shape, value, `${name}.`, complain),
  };
}

export const anything = satisfying('any value', () => true);
export const anyText = textThat('a string', () => true);
export const text = textThat('a string that is not empty', (value) => value !== '');
export const flag = satisfying('true or false', (value) => typeof value === 'boolean');
export const fields = satisfying('an object', isFields);
export const callback = satisfying('a function', (value) => typeof value === 'function');
export const port = integer(1, 65535);
export const nodePort = integer(NODE_PORT_RANGE.min, NODE_PORT_RANGE.max);
export const dnsLabel = textThat("a name of at most 63 lower-case letters, digits and inner '-'", isDnsLabel);
export const objectName = textThat(
  "a name of at most 253 lower-case letters, digits, inner '-' and '.'",
  isDnsSubdomain,
);
export const hostName = textThat(
  "a lower-case host name such as 'shop.example.com', with no scheme or port",
  isHostName,
);
export const image = textThat("an image such as 'ghcr.io/acme/shop:1.4.2'", (name) => Boolean(parseImage(name)));
export const quantity = textThat(
  "a quantity such as '500m' or '20Gi'",
  (value) => /^\S*\d\S*$/.test(value) && amountOf(value) >= 0,
);
export const duration = satisfying(
  'a cdk8s Duration, such as Duration.minutes(5)',
  (value) => value instanceof Duration,
);
export const construct = satisfying('a construct', (value) => Boolean(Construct.isConstruct(value)));

/** Reports each bad, missing or unknown prop on the construct, and returns the props that are good. */
export function readProps<P>(at: IConstruct, props: P | undefined, shape: Shape<P>): Partial<P> {
  const complain: Complain = (cause, fix) => report(at, { rule: 'invalid-prop', cause, fix });
  verify(fields, props, 'props', complain);
  return validFields(shape, props, '', complain, (key) => ensureState(at, REFUSED, () => []).push(key));
}

const REFUSED = stateKey<string[]>('refused-props');

/** Whether a construct, or one around it, had a bad value for one of these props. Asking for it would mislead. */
export function wasRefused(at: IConstruct, ...props: readonly string[]): boolean {
  return at.node.scopes.some((scope) => getState(scope, REFUSED)?.some((key) => props.includes(key)));
}

/** As `readProps`, for a class whose subclasses add props of their own. */
export function readKnownProps<P>(at: IConstruct, props: P | undefined, shape: Shape<P>): Partial<P> {
  const known = isFields(props) ? Object.fromEntries(Object.keys(shape).map((key) => [key, props[key]])) : props;
  return readProps(at, known as P, shape);
}

function validFields<P>(
  shape: Shape<P>,
  value: unknown,
  prefix: string,
  complain: Complain,
  refused?: (key: string) => void,
): Partial<P> {
  const given = isFields(value) ? value : {};
  const expectations: Readonly<Record<string, Expectation>> = shape;
  const valid: Record<string, unknown> = {};
  for (const key in expectations) {
    const expectation = expectations[key]!;
    if (given[key] === undefined && !expectation.required) continue;
    if (verify(expectation, given[key], prefix + key, complain)) valid[key] = given[key];
    else if (given[key] !== undefined) refused?.(key);
  }
  for (const key in given) {
    if (Object.hasOwn(expectations, key) || given[key] === undefined) continue;
    const known = Object.keys(expectations);
    const guess = closest(key, known);
    complain(`${prefix}${key} is not a prop`, guess ? `did you mean ${guess}?` : `use only ${known.sort().join(', ')}`);
  }
  return valid as Partial<P>;
}

/** Whether a value is there and good. */
export function verify(expectation: Expectation, value: unknown, name: string, complain: Complain): boolean {
  if (value === undefined) {
    if (expectation.required) complain(`${name} is missing`, `set it to ${expectation.expected}`);
    return false;
  }
  if (!expectation.accepts(value)) {
    complain(`${name} is ${show(value)}`, `set it to ${expectation.expected}`);
    return false;
  }
  let good = true;
  expectation.inspect?.(value, name, (cause, fix) => {
    good = false;
    complain(cause, fix);
  });
  return good;
}

function show(value: unknown): string {
  if (typeof value === 'string') {
    // A URL may carry a password, and messages end up in build logs.
    const safe = value.replace(/\/\/[^/]*@/, '//***@');
    return `'${JSON.stringify(safe.length > 100 ? `${safe.slice(0, 100)}...` : safe).slice(1, -1)}'`;
  }
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'function' ? 'a function' : isFields(value) ? 'an object' : String(value);
}
