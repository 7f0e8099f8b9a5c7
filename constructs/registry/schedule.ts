// A cron schedule as a pattern, since the registry's image has grep, and a crond that needs root.

/** The `date` format of the line that a pattern is matched against. */
export const CLOCK_FORMAT = '%M %H %d %m 0%w';

interface Field {
  readonly min: number;
  readonly max: number;
  readonly names?: readonly string[];
}

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const DAYS_IN_MONTH = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const FIELDS: readonly Field[] = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 1, max: 12, names: MONTHS },
  // Both 0 and 7 are Sunday.
  { min: 0, max: 7, names: ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'] },
];

const SHORTHANDS = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@midnight', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
]);

const ANY = '..';

/** An extended regular expression for the minutes of a schedule; undefined if it is malformed or never comes. */
export function schedulePattern(schedule: string): string | undefined {
  const words = (SHORTHANDS.get(schedule) ?? schedule).trim().toLowerCase().split(/\s+/);
  if (words.length !== FIELDS.length) return undefined;
  const [minutes, hours, days, months, weekdays] = FIELDS.map((field, index) => valuesOf(words[index]!, field));
  if (!minutes || !hours || !days || !months || !weekdays) return undefined;
  const choice = (index: number, values: readonly number[]): string =>
    words[index] === '*' ? ANY : `(${[...new Set(values)].map((value) => `${value}`.padStart(2, '0')).join('|')})`;
  const sundayFirst = weekdays.map((weekday) => weekday % 7);
  const [day, month, weekday] = [choice(2, days), choice(3, months), choice(4, sundayFirst)];
  // As in cron, when both days are restricted, either will do.
  const either = day !== ANY && weekday !== ANY;
  if (!either && !months.some((number) => Math.min(...days) <= DAYS_IN_MONTH[number - 1]!)) return undefined;
  const date = either ? `(${day} ${month} ${ANY}|${ANY} ${month} ${weekday})` : `${day} ${month} ${weekday}`;
  return `^${choice(0, minutes)} ${choice(1, hours)} ${date}$`;
}

function valuesOf(word: string, { min, max, names = [] }: Field): number[] | undefined {
  const numberOf = (text: string): number =>
    names.includes(text) ? names.indexOf(text) + min : /^\d+$/.test(text) ? Number(text) : NaN;
  const values: number[] = [];
  for (const part of word.split(',')) {
    const match = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/(\d+))?$/.exec(part);
    if (!match) return undefined;
    const [, from, to, every] = match;
    const first = from === undefined ? min : numberOf(from);
    const last = to !== undefined ? numberOf(to) : from === undefined || every !== undefined ? max : first;
    const step = Number(every ?? 1);
    if (!(min <= first && first <= last && last <= max && step >= 1)) return undefined;
    for (let value = first; value <= last; value += step) values.push(value);
  }
  return values;
}
