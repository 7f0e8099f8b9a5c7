// Kubernetes' functions on quantities, versions and named formats.
import { Optional } from '@marcbachmann/cel-js';
import { isDnsLabel, isDnsSubdomain } from '../../../base/names';
import { amountOf } from '../../../base/quantity';
import { STRING_FORMATS } from '../server/custom-resources';
import { isQualifiedName, labelValue } from '../server/formats';
import { fail, type Functions } from './outcome';

export class Amount {
  /** Rounded, so that 0.1 and 0.2 add up to 0.3. */
  readonly key: number;

  constructor(
    amount: number,
    /** Kubernetes calls `1000m` no integer. */
    readonly isWhole = Number.isInteger(amount),
  ) {
    this.key = Number.isInteger(amount) ? amount : Number(amount.toPrecision(15));
  }
}

export class Version {
  constructor(readonly key: string) {}
}

export class NamedFormat {
  constructor(readonly key: string) {}
}

function amountIn(text: string): Amount | undefined {
  const amount = text === text.trim() ? amountOf(text) : NaN;
  if (Number.isNaN(amount)) return undefined;
  return new Amount(amount, Number.isInteger(amount) && Math.abs(amount) < 2 ** 63 && !/[num]$|\.\d+$/.test(text));
}

function semver(): typeof import('semver') {
  return require('semver') as typeof import('semver');
}

function versionIn(text: string, normalize = false): Version | undefined {
  const [, numbers = '', rest] = /^v?([\d.]*)(.*)$/s.exec(text)!;
  const parts = numbers.split('.').map((part) => part.replace(/^0+(?=\d)/, ''));
  const full = normalize ? [...parts, ...(rest ? [] : ['0', '0'].slice(parts.length - 1))].join('.') + rest : text;
  const valid = /^\d\S*$/.test(full) && semver().valid(full);
  return valid ? new Version(valid) : undefined;
}

function comparisons<T>(type: string, compare: (a: T, b: T) => number): Functions {
  return {
    [`${type}.compareTo(${type}): int`]: (a: T, b: T) => BigInt(Math.sign(compare(a, b))),
    [`${type}.isGreaterThan(${type}): bool`]: (a: T, b: T) => compare(a, b) > 0,
    [`${type}.isLessThan(${type}): bool`]: (a: T, b: T) => compare(a, b) < 0,
  };
}

const isLetterLabel = (text: string): boolean => isDnsLabel(text) && text >= 'a';
const asPrefix = (test: (text: string) => boolean) => (text: string) => test(text.replace(/.-$/, 'a'));
const FORMATS: Readonly<Record<string, (text: string) => boolean>> = {
  dns1123Label: isDnsLabel,
  dns1123Subdomain: isDnsSubdomain,
  dns1035Label: isLetterLabel,
  dns1123LabelPrefix: asPrefix(isDnsLabel),
  dns1123SubdomainPrefix: asPrefix(isDnsSubdomain),
  dns1035LabelPrefix: asPrefix(isLetterLabel),
  qualifiedName: isQualifiedName,
  labelValue: (text) => labelValue.accepts(text as never, 0),
  uri: STRING_FORMATS.get('uri')!,
  uuid: STRING_FORMATS.get('uuid')!,
  byte: STRING_FORMATS.get('byte')!,
  date: STRING_FORMATS.get('date')!,
  datetime: STRING_FORMATS.get('date-time')!,
};

const toVersion = (text: string, normalize?: boolean): Version =>
  versionIn(text, normalize) ?? fail('it is no version');
const isVersion = (text: string, normalize?: boolean): boolean => versionIn(text, normalize) !== undefined;

export const PARSED: Functions = {
  'isQuantity(string): bool': (text: string) => amountIn(text) !== undefined,
  'quantity(string): Amount': (text: string) => amountIn(text) ?? fail('it is no quantity'),
  'Amount.isInteger(): bool': ({ isWhole }: Amount) => isWhole,
  'Amount.asInteger(): int': ({ key, isWhole }: Amount) => (isWhole ? BigInt(key) : fail('the quantity is no integer')),
  'Amount.asApproximateFloat(): double': ({ key }: Amount) => key,
  'sign(Amount): int': ({ key }: Amount) => BigInt(Math.sign(key)),
  'Amount.sign(): int': ({ key }: Amount) => BigInt(Math.sign(key)),
  'Amount.add(Amount): Amount': (a: Amount, b: Amount) => new Amount(a.key + b.key, a.isWhole && b.isWhole),
  'Amount.add(int): Amount': (a: Amount, b: bigint) => new Amount(a.key + Number(b), a.isWhole),
  'Amount.sub(Amount): Amount': (a: Amount, b: Amount) => new Amount(a.key - b.key, a.isWhole && b.isWhole),
  'Amount.sub(int): Amount': (a: Amount, b: bigint) => new Amount(a.key - Number(b), a.isWhole),
  ...comparisons<Amount>('Amount', (a, b) => a.key - b.key),
  'isSemver(string): bool': isVersion,
  'isSemver(string, bool): bool': isVersion,
  'semver(string): Version': toVersion,
  'semver(string, bool): Version': toVersion,
  'Version.major(): int': ({ key }: Version) => BigInt(semver().major(key)),
  'Version.minor(): int': ({ key }: Version) => BigInt(semver().minor(key)),
  'Version.patch(): int': ({ key }: Version) => BigInt(semver().patch(key)),
  ...comparisons<Version>('Version', (a, b) => semver().compare(a.key, b.key)),
  ...Object.fromEntries(
    Object.keys(FORMATS).map((name) => [`kube_format_${name}(): NamedFormat`, () => new NamedFormat(name)]),
  ),
  'kube_format_named(string): optional<NamedFormat>': (name: string) =>
    Object.hasOwn(FORMATS, name) ? Optional.of(new NamedFormat(name)) : Optional.none(),
  'NamedFormat.validate(string): optional<list<string>>': ({ key }: NamedFormat, text: string) =>
    FORMATS[key]!(text) ? Optional.none() : Optional.of([`must be a valid ${key}`]),
};
