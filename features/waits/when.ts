// The end of a wait as a model writes it: a duration, or a time in the session's zone.
import { momentOf } from '../../core/types/moment.ts';

const DAY_MS = 86_400_000;
const UNITS: [RegExp, number][] = [
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, DAY_MS],
  [/^(w|weeks?)$/, 7 * DAY_MS],
  [/^(y|years?)$/, 365 * DAY_MS],
];
const AMOUNT = /(\d+(?:\.\d+)?) ?([a-z]+) ?/g;
/** It takes the form in which the model is told the time, whose weekday is ignored. */
const TIME =
  /^(?:(?:[a-z]+,? )?(?<date>\d{4}-\d\d-\d\d))?[ t]?(?:(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.\d+)?)? ?(?<offset>z|utc|[+-]\d\d:\d\d)?)?$/;

export const WHEN_FORMS =
  'a duration such as "30s", "10m", "2h" or "3d", or a local time as "YYYY-MM-DD HH:MM" or "HH:MM"';

type When = { afterMs: number } | { date?: string; clock: string; offset?: string };

/** A date and a time of day, read as if they were UTC. NaN if the calendar has no such date. */
function wallTime(date: string, clock: string): number {
  const ms = Date.parse(`${date}T${clock}Z`);
  return !Number.isNaN(ms) && new Date(ms).toISOString().startsWith(date) ? ms : Number.NaN;
}

export function readWhen(written: string): When | undefined {
  const text = written.trim().toLowerCase();
  if (text === '') return undefined;
  if (text.replace(AMOUNT, '') === '') {
    const unitMs = (unit = '') => UNITS.find(([name]) => name.test(unit))?.[1] ?? Number.NaN;
    const afterMs = [...text.matchAll(AMOUNT)].reduce(
      (sum, [, amount, unit]) => sum + Number(amount) * unitMs(unit),
      0,
    );
    return Number.isNaN(afterMs) ? undefined : { afterMs };
  }
  const { date, hour, minute = '00', second = '00', offset } = TIME.exec(text)?.groups ?? {};
  if (!date && (!hour || offset)) return undefined;
  const clock = `${(hour ?? '0').padStart(2, '0')}:${minute}:${second}`;
  const fixed = offset?.replace(/z|utc/, 'Z');
  const exists = wallTime(date ?? '2000-01-01', clock) + Date.parse(`2000-01-01T00:00${fixed ?? 'Z'}`);
  return Number.isNaN(exists) ? undefined : { date, clock, offset: fixed };
}

function offsetAt(ms: number, zone: string): number {
  const [, date = '', clock = ''] = momentOf(new Date(ms), zone).local.split(' ');
  return wallTime(date, clock) - Math.floor(ms / 60_000) * 60_000;
}

/** A time that the clocks repeat gives two instants. One that they skip gives the instant as far past the change. */
function instantsOf(wall: number, zone: string): number[] {
  const [before, after] = [wall - offsetAt(wall - DAY_MS, zone), wall - offsetAt(wall + DAY_MS, zone)];
  // The offset is unknown only for a year that has not four digits, which is far outside any wait.
  if (Number.isNaN(before + after)) return [wall];
  const real = [before, after].filter((instant) => instant + offsetAt(instant, zone) === wall);
  return real.length > 0 ? real : [before];
}

/** In epoch milliseconds. A time of day is the next such time. */
export function instantOf(when: When, now: number, zone: string): number {
  if ('afterMs' in when) return now + when.afterMs;
  const { date, clock, offset } = when;
  if (offset) return Date.parse(`${date}T${clock}${offset}`);
  const today = new Date(now + offsetAt(now, zone)).toISOString().slice(0, 10);
  const wall = wallTime(date ?? today, clock);
  const instants = (date ? [wall] : [wall, wall + DAY_MS]).flatMap((each) => instantsOf(each, zone));
  return instants.find((instant) => instant > now) ?? Math.max(...instants);
}
