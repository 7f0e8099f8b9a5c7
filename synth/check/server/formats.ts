// The vocabulary of the API server's rules: names, labels, ports, quantities and addresses.
import { remembering } from '../../../base/collections';
import { isDnsLabel, isDnsSubdomain } from '../../../base/names';
import { amountOf } from '../../../base/quantity';
import type { Report } from '../report';

/** What a scalar must be. On a list or a map, it holds for each value. */
export interface Format {
  readonly rule: string;
  /** Completes "set it to ...". */
  readonly expected: string;
  /** It is given only values of the field's own type. */
  readonly accepts: (value: never, release: number) => boolean;
  readonly choices?: readonly string[];
  /** For the keys of a map. */
  readonly key?: Format;
}

export interface TypeRules {
  readonly formats?: Readonly<Record<string, Format>>;
  /** Fields that the server demands, though its schema does not. */
  readonly required?: readonly string[];
  /** Fields that the schema demands, though the server does not. */
  readonly optional?: readonly string[];
  /** Strings that may be absent but not empty: pointers, in Go. */
  readonly neverEmpty?: readonly string[];
  /** Fields that the server ignores, or drops unless a feature gate is on. */
  readonly discarded?: readonly string[];
  /** Judges fields together. The value has no nulls and no wrong types, but may lack required fields. */
  readonly check?: (value: never, report: Report) => void;
}

export type GroupRules = Readonly<Record<string, TypeRules>>;
export type Labels = Readonly<Record<string, string>>;
export type IntOrString = number | string;
export type Amounts = Readonly<Record<string, IntOrString>>;

export interface Named {
  readonly name?: string;
}

export function format<T>(rule: string, expected: string, accepts: (value: T, release: number) => boolean): Format {
  return { rule, expected, accepts };
}

export function among(...choices: string[]): Format {
  return { ...anything, choices };
}

export function between(min: number, max: number): Format {
  return format('out-of-range', `a number from ${min} to ${max}`, (value: number) => value >= min && value <= max);
}

function atLeast(min: number): Format {
  return format('out-of-range', `${min} or more`, (value: number) => value >= min);
}

export function keyed(key: Format, value: Format = anything): Format {
  return { ...value, key };
}

export function nameOf({ name }: Named): string | undefined {
  return name || undefined;
}

const LABEL_VALUE = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
const PORT_NAME = /^(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/;
const TIME =
  /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]?\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?(Z|[-+]\d\d:\d\d)$/;

export const isQualifiedName = remembering((text): boolean => {
  const slash = text.indexOf('/');
  return LABEL_VALUE.test(text.slice(slash + 1)) && (slash < 0 || isDnsSubdomain(text.slice(0, slash)));
});

export function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(joined);
}

export function isTime(text: string): boolean {
  // A day that the month lacks would roll over.
  return TIME.test(text) && new Date(text.slice(0, 10)).getUTCDate() === Number(text.slice(8, 10));
}

/** 4, 6, or 0 for no address. As in the server's older fields, an IPv4 address may have leading zeros. */
export function ipFamilyOf(text: string): number {
  if (!text.includes(':')) return /^\d+(\.\d+){3}$/.test(text) && text.split('.').every((part) => +part < 256) ? 4 : 0;
  return /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`) ? 6 : 0;
}

export function isCidr(text: string): boolean {
  const [, address = '', bits] = /^(.+)\/(\d+)$/.exec(text) ?? [];
  const family = ipFamilyOf(address);
  return family > 0 && Number(bits) <= (family === 4 ? 32 : 128);
}

export function isPort(value: IntOrString): boolean {
  return typeof value === 'string' ? PORT_NAME.test(value) : value >= 1 && value <= 65535;
}

export function hasBackstep(path: string): boolean {
  return path.includes('..') && path.split('/').includes('..');
}

/** The number in `25` or `'25%'`. */
export function shareOf(value: IntOrString): number {
  return typeof value === 'number' ? value : /^\d+%$/.test(value) ? parseInt(value) : NaN;
}

const NAME_PART = "at most 63 letters, digits and inner '-', '_' or '.'";
const PORT_NAME_TEXT = "a name of at most 15 lower-case letters, digits and single inner '-', with a letter";

export const anything = format('invalid-value', 'anything', () => true);
export const notEmpty = format('invalid-value', 'a string that is not empty', (text: string) => text !== '');
export const dnsLabel = format('invalid-name', "at most 63 lower-case letters, digits and inner '-'", isDnsLabel);
export const letterLabel = format(
  'invalid-name',
  "at most 63 lower-case letters, digits and inner '-', starting with a letter",
  (text: string) => isDnsLabel(text) && text >= 'a',
);
export const subdomain = format(
  'invalid-name',
  "at most 253 lower-case letters, digits, inner '-' and '.'",
  isDnsSubdomain,
);
export const driverName = format(
  'invalid-name',
  'a domain name of at most 63 characters',
  (name: string) => name.length <= 63 && isDnsSubdomain(name.toLowerCase()),
);
export const pathSegment = format(
  'invalid-name',
  "a name with no '/' or '%', other than '.' and '..'",
  (text: string) => /^(?!\.\.?$)[^/%]*$/.test(text),
);
export const qualifiedName = format('invalid-name', `${NAME_PART}, after an optional 'domain/'`, isQualifiedName);
export const labelKey: Format = { ...qualifiedName, rule: 'invalid-label' };
export const labelValue = format('invalid-label', NAME_PART, (text: string) => text === '' || LABEL_VALUE.test(text));
export const labels = keyed(labelKey, labelValue);
export const dataKey = format(
  'invalid-name',
  "at most 253 letters, digits, '-', '_' and '.', not starting with '..'",
  (text: string) => /^(?!\.$|\.\.)[-\w.]{1,253}$/.test(text),
);
export const port = format('invalid-port', 'a port from 1 to 65535', isPort);
export const portOrZero = format('invalid-port', port.expected, (value: number) => value === 0 || isPort(value));
export const portName = format('invalid-port', PORT_NAME_TEXT, isPort);
export const portOrName = format('invalid-port', `a number from 1 to 65535, or ${PORT_NAME_TEXT}`, isPort);
export const notNegative = atLeast(0);
export const positive = atLeast(1);
export const amount = format('invalid-quantity', 'zero or more', (value: IntOrString) => !(amountOf(value) < 0));
export const ipAddress = format('invalid-value', 'an IP address', (text: string) => ipFamilyOf(text) > 0);
export const cidr = format('invalid-value', "a range such as '10.0.0.0/8'", isCidr);
export const share = format(
  'invalid-value',
  "a whole number or a percentage such as '25%', not negative",
  (value: IntOrString) => shareOf(value) >= 0,
);
export const boundedShare = format(
  'invalid-value',
  "a whole number, or a percentage from '0%' to '100%'",
  (value: IntOrString) => shareOf(value) >= 0 && (typeof value === 'number' || shareOf(value) <= 100),
);
export const innerPath = format(
  'invalid-value',
  "a relative path with no '..'",
  (path: string) => !path.startsWith('/') && !hasBackstep(path),
);
