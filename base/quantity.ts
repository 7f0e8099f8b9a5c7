import { remembering } from './collections';

const QUANTITY = /^([-+]?)(\d*(?:\.\d*)?)(?:([KMGTPE]i|[numkMGTPE])|[eE]([-+]?\d+))?$/;

/** What a Kubernetes quantity comes to. NaN for anything else, so that every comparison with it is false. */
export function amountOf(quantity: unknown): number {
  return typeof quantity === 'string' ? readAmount(quantity) : typeof quantity === 'number' ? quantity : NaN;
}

const readAmount = remembering((text): number => {
  const match = QUANTITY.exec(text.trim());
  if (!match || match[0] === '') return NaN;
  const [, sign, digits = '', suffix, exponent = '0'] = match;
  const number = `${sign}0${digits}`;
  if (suffix?.length === 2) return Number(number) * 1024 ** ('KMGTPE'.indexOf(suffix[0]!) + 1);
  return Number(`${number}e${suffix ? ('num kMGTPE'.indexOf(suffix) - 3) * 3 : exponent}`);
});

export function isQuantity(value: unknown): boolean {
  return typeof value === 'number' ? Number.isFinite(value) : !Number.isNaN(amountOf(value));
}

/** An amount as the API server writes it back: in the largest unit that leaves a whole number. */
export function formatQuantity(amount: number, isBinary: boolean): string {
  const [base, units] = isBinary ? [1024, 'Ki Mi Gi Ti Pi Ei'] : [1000, 'k M G T P E'];
  if (!Number.isInteger(amount)) return `${Math.ceil(Number((amount * 1000).toPrecision(15)))}m`;
  const power = units.split(' ').findLastIndex((_, index) => amount !== 0 && amount % base ** (index + 1) === 0);
  return `${BigInt(amount / base ** (power + 1))}${units.split(' ')[power] ?? ''}`;
}
