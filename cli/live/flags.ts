import { type Call, type Flag, UsageError } from '../command';

export const CONTEXT_FLAG: Flag = { description: 'The kube context of that cluster', value: 'NAME' };

const UNITS: Readonly<Record<string, number>> = { '': 1, s: 1, m: 60, h: 3600 };

/** `--timeout`, in seconds. */
export function timeoutOf(call: Call): number | undefined {
  const text = call.value('timeout');
  if (text === undefined) return undefined;
  const match = /^([1-9]\d*)([smh]?)$/.exec(text);
  if (!match) throw new UsageError('--timeout must be a time such as 90s, 10m or 1h');
  return Number(match[1]) * UNITS[match[2]!]!;
}

export const POLL_MILLISECONDS = 2000;
