// Reads a crontab expression. Temporal's own reading would come too late for start-up, and it differs from crontab's
// when both kinds of day are given.

/** The times that match every field. Sunday is 0, and January is 1. */
export type Calendar = Record<'minute' | 'hour' | 'dayOfMonth' | 'month' | 'dayOfWeek', number[]>;

interface Field {
  label: string;
  min: number;
  max: number;
  /** Of the values from `min` on. */
  names?: string[];
}

const MINUTE: Field = { label: 'minute', min: 0, max: 59 };
const HOUR: Field = { label: 'hour', min: 0, max: 23 };
const DAY: Field = { label: 'day of the month', min: 1, max: 31 };
const MONTH: Field = {
  label: 'month',
  min: 1,
  max: 12,
  names: 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' '),
};
const WEEKDAY: Field = { label: 'day of the week', min: 0, max: 7, names: 'sun mon tue wed thu fri sat'.split(' ') };

const LONGEST_MONTHS = [31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

const SHORTHANDS = new Map([
  ['@hourly', '0 * * * *'],
  ['@daily', '0 0 * * *'],
  ['@weekly', '0 0 * * 0'],
  ['@monthly', '0 0 1 * *'],
  ['@yearly', '0 0 1 1 *'],
]);

function numberIn({ label, min, max, names = [] }: Field, text: string): number {
  const value = names.includes(text) ? names.indexOf(text) + min : /^\d+$/.test(text) ? Number(text) : Number.NaN;
  if (value >= min && value <= max) return value;
  throw new Error(`the ${label} is from ${min} to ${max}, not "${text}"`);
}

function valuesIn(field: Field, text: string): number[] {
  return text.split(',').flatMap((part) => {
    const [isRead, from, to, step] = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/([1-9]\d*))?$/.exec(part) ?? [];
    if (!isRead)
      throw new Error(`the ${field.label} "${part}" is none of *, a value, a range such as 1-5, a step such as */2`);
    const first = from ? numberIn(field, from) : field.min;
    const last = to
      ? numberIn(field, to === 'sun' && field === WEEKDAY && first > 0 ? '7' : to)
      : from && !step
        ? first
        : field.max;
    if (last < first) throw new Error(`the ${field.label} "${part}" ends before it begins`);
    const stride = Number(step ?? 1);
    return Array.from({ length: Math.floor((last - first) / stride) + 1 }, (_, index) => first + index * stride);
  });
}

const ascending = (values: number[]) => [...new Set(values)].sort((one, other) => one - other);

/** The expression matches the times of any of these. Throws an error that says what is wrong with it. */
export function calendarsOf(expression: string): Calendar[] {
  const text = expression.trim().toLowerCase();
  const fields = (SHORTHANDS.get(text) ?? text).split(/\s+/);
  if (fields.length !== 5)
    throw new Error(
      "expected five fields (minute, hour, day of the month, month, day of the week), such as '30 4 * * mon-fri'",
    );
  const [minute, hour, day, month, weekday] = fields as [string, string, string, string, string];
  const on = (days: string, weekdays: string): Calendar => ({
    minute: ascending(valuesIn(MINUTE, minute)),
    hour: ascending(valuesIn(HOUR, hour)),
    dayOfMonth: ascending(valuesIn(DAY, days)),
    month: ascending(valuesIn(MONTH, month)),
    dayOfWeek: ascending(valuesIn(WEEKDAY, weekdays).map((each) => each % 7)),
  });
  const isEitherDay = !day.startsWith('*') && !weekday.startsWith('*');
  const calendars = (isEitherDay ? [on(day, '*'), on('*', weekday)] : [on(day, weekday)]).filter(hasDate);
  if (calendars.length === 0) throw new Error('none of those months has such a day, so it would never fire');
  return calendars;
}

const hasDate = ({ month, dayOfMonth }: Calendar) =>
  month.some((each) => Math.min(...dayOfMonth) <= (LONGEST_MONTHS[each - 1] ?? 0));
