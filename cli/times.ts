import { type Call, UsageError } from './command';

const UNITS: Readonly<Record<string, number>> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** Between two looks at a cluster. */
export const POLL_MILLISECONDS = 2000;

/** The value of a flag such as `--soak 30m`, in seconds. */
export function secondsIn(call: Call, flag: string): number | undefined {
  return readTime(call, flag, /^(\d+)([smhd]?)$/, '90s, 10m, 1h or 7d');
}

/** `--timeout`, in seconds. It is above zero. */
export function timeoutOf(call: Call): number | undefined {
  return readTime(call, 'timeout', /^([1-9]\d*)([smh]?)$/, '90s, 10m or 1h');
}

function readTime(call: Call, flag: string, form: RegExp, examples: string): number | undefined {
  const text = call.value(flag);
  if (text === undefined) return undefined;
  const match = form.exec(text);
  if (!match) throw new UsageError(`--${flag} must be a time such as ${examples}`);
  return Number(match[1]) * UNITS[match[2]!]!;
}
