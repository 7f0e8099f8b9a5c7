// Whole numbers above 2^53, which a JavaScript number would round.
// They travel as marked strings: a bigint would make every JSON.stringify on the way throw, cdk8s's included.

const MARK = '\0int:';

/** A number where that is exact. */
export function fromBigInt(value: bigint): number | string {
  return Number.isSafeInteger(Number(value)) ? Number(value) : `${MARK}${value}`;
}

/** The number that a marked string stands for; undefined for any other value. */
export function toBigInt(value: unknown): bigint | undefined {
  const isMarked = typeof value === 'string' && value[0] === '\0' && value.startsWith(MARK);
  return isMarked && /^-?\d+$/.test(value.slice(MARK.length)) ? BigInt(value.slice(MARK.length)) : undefined;
}

/** For a marked string, a number near it that lies on the same side of the limits of 64 bits. Else the value. */
export function roughly(value: unknown): unknown {
  const exact = toBigInt(value);
  if (exact === undefined) return value;
  const largest = 2 ** 63 - 1024;
  return BigInt.asIntN(64, exact) === exact ? Math.max(-largest, Math.min(largest, Number(exact))) : Number(exact);
}

/** JSON for another program or a person to read, with the large numbers as numbers. */
export function jsonOf(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent)?.replace(/(?<!\\)"\\u0000int:(-?\d+)"/g, '$1');
}
