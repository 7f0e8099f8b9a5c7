// The schedules that a CronJob takes.

interface Column {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  readonly words?: readonly string[];
}

const COLUMNS: readonly Column[] = [
  { name: 'minute', min: 0, max: 59 },
  { name: 'hour', min: 0, max: 23 },
  { name: 'day of month', min: 1, max: 31 },
  { name: 'month', min: 1, max: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ') },
  { name: 'day of week', min: 0, max: 6, words: 'sun mon tue wed thu fri sat'.split(' ') },
];
const SHORTHAND =
  /^@(yearly|annually|monthly|weekly|daily|midnight|hourly|every [-+]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h))+))$/;
/** From this release on, the zone belongs in `timeZone` alone. */
const NO_ZONE_IN_SCHEDULE = 29;

/** Why the API server refuses a schedule; undefined if it takes it. */
export function scheduleFault(schedule: string, release: number): string | undefined {
  if (schedule.includes('TZ') && release >= NO_ZONE_IN_SCHEDULE) return 'a time zone belongs in the field timeZone';
  const text = schedule.replace(/^(CRON_)?TZ=\S+ +/, '');
  if (text.startsWith('@')) return SHORTHAND.test(text) ? undefined : 'there is no such shorthand';
  const fields = text.split(/\s+/).filter(Boolean);
  if (fields.length !== COLUMNS.length) return `it has ${fields.length} fields, not 5`;
  const bad = COLUMNS.find((column, index) => fields[index]!.split(',').some((part) => part && !fits(part, column)));
  return bad && `the ${bad.name} must be from ${bad.min} to ${bad.max}, with rising ranges and steps above 0`;
}

function fits(part: string, column: Column): boolean {
  const [range = '', step = '1', ...extraSteps] = part.split('/');
  if (extraSteps.length > 0 || !/^\+?\d+$/.test(step) || Number(step) === 0) return false;
  const [low = '', high = low, ...extraBounds] = range.split('-');
  if (low === '*' || low === '?') return true;
  const [start, end] = [numberOf(low, column), numberOf(high, column)];
  return extraBounds.length === 0 && column.min <= start && start <= end && end <= column.max;
}

function numberOf(text: string, { min, words = [] }: Column): number {
  const index = words.indexOf(text.toLowerCase());
  return index >= 0 ? min + index : /^\+?\d+$/.test(text) ? Number(text) : NaN;
}
