// Conversions as Go makes them. The library's are JavaScript's, which read more and write otherwise.
import { Duration, parse } from '@marcbachmann/cel-js/evaluator';
import { remembering } from '../../../base/collections';
import { isTime } from '../server/formats';
import { Address, Range } from './network';
import { fail, type Functions, Undecided } from './outcome';

const [MILLISECOND, SECOND] = [1_000_000n, 1_000_000_000n];
const converterTo = remembering((type) => parse(`${type}(value)`));

function fitting(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : fail('it overflows 64 bits');
}

function toInt(value: unknown): unknown {
  if (typeof value !== 'string') return fitting(converterTo('int')({ value }) as bigint);
  return /^[-+]?\d+$/.test(value) ? fitting(BigInt(value)) : fail('it is no whole number');
}

function toUint(value: unknown): unknown {
  if (typeof value === 'string' && !/^\d+$/.test(value)) fail('it is no whole number');
  return converterTo('uint')({ value });
}

function toDouble(value: unknown): unknown {
  if (typeof value === 'string' && /\d/.test(value)) {
    if (/^[-+]?0x.*p|\d_\d/i.test(value)) throw new Undecided('it reads a number in a notation that only Go has');
    if (/^0[box]/i.test(value) || !Number.isFinite(Number(value))) fail('it is no number');
  }
  return converterTo('double')({ value });
}

function toText(value: unknown): unknown {
  if (value instanceof Address || value instanceof Range) return value.key;
  const isPlain =
    typeof value !== 'number' || !Number.isFinite(value) || /e(-[1-4]|\+[0-5])$/.test(value.toExponential());
  return isPlain ? converterTo('string')({ value }) : value.toExponential().replace(/(?<=e.)\d$/, '0$&');
}

function toTime(value: unknown): unknown {
  if (typeof value !== 'string') return value instanceof Date ? value : converterTo('timestamp')({ value });
  const time = isTime(value) ? new Date(value) : fail('it is no time');
  if (Number.isNaN(time.getTime()) || /\.\d{3,}[1-9]/.test(value))
    throw new Undecided('JavaScript has no equal of a time');
  return time;
}

function nanosOf(value: Duration | Date): bigint {
  return value instanceof Date ? BigInt(value.getTime()) * MILLISECOND : value.seconds * SECOND + BigInt(value.nanos);
}

function durationOf(nanos: bigint): Duration {
  // The library compares durations as floating milliseconds.
  if (!Number.isSafeInteger(Number(fitting(nanos))) && nanos % MILLISECOND !== 0n) {
    throw new Undecided('JavaScript has no equal of a duration');
  }
  return new Duration(nanos / SECOND, Number(nanos % SECOND));
}

function toDuration(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  if (/^[-+]?0$/.test(value)) return durationOf(0n);
  if (!/^[-+]?((\d+(\.\d*)?|\.\d+)([nuµμm]?s|m|h))+$/.test(value)) fail('it is no duration');
  return durationOf(nanosOf(converterTo('duration')({ value: value.replaceAll('μ', 'u') }) as Duration));
}

/** The sum or the difference of times and durations. Undefined for other values. */
export function timeSumOf(left: unknown, sign: bigint, right: unknown): unknown {
  if (!(left instanceof Duration || left instanceof Date) || !(right instanceof Duration || right instanceof Date)) {
    return undefined;
  }
  const nanos = nanosOf(left) + sign * nanosOf(right);
  if (left instanceof Date === right instanceof Date) return durationOf(nanos);
  if (nanos % MILLISECOND !== 0n) throw new Undecided('JavaScript has no equal of a time');
  return new Date(Number(nanos / MILLISECOND));
}

export const CONVERSIONS: Functions = {
  'kube_int(dyn): int': toInt,
  'kube_uint(dyn): uint': toUint,
  'kube_double(dyn): double': toDouble,
  'kube_string(dyn): string': toText,
  'kube_timestamp(dyn): google.protobuf.Timestamp': toTime,
  'kube_duration(dyn): google.protobuf.Duration': toDuration,
};
