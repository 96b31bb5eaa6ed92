// Temporal matches a calendar against the wall clock. So when clocks go back a time can fire twice, and when they go
// forward it does not fire.
import { momentOf } from '../../core/types/moment.ts';
import { calendarsOf } from './cron.ts';
import type { Schedule } from './options.ts';

type Timing = Pick<Schedule, 'cron' | 'timeZone'>;

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

/** The wall clock's reading, as if it were UTC's. */
const wallClock = (at: number, zone: string) =>
  Date.parse(`${momentOf(new Date(at), zone).local.slice(-16).replace(' ', 'T')}Z`);

/** A schedule that fires in every hour is about intervals, and a change of the clocks leaves those as they are. */
const fixedTimesOf = ({ cron }: Timing) => (cron ? calendarsOf(cron) : []).filter(({ hour }) => hour.length < 24);

/** If the clocks have just gone back, when they last showed the time that they show `at`. */
export function firstOccurrenceOf(schedule: Timing, at: Date): Date | undefined {
  if (fixedTimesOf(schedule).length === 0) return undefined;
  const shown = wallClock(at.getTime(), schedule.timeZone);
  return [30, 60, 120]
    .map((minutes) => new Date(at.getTime() - minutes * MINUTE_MS))
    .find((earlier) => wallClock(earlier.getTime(), schedule.timeZone) === shown);
}

/** The first local time in the year after `from` at which the schedule should fire, and which the clocks leave out. */
export function leftOutTimeOf(schedule: Timing, from: Date): string | undefined {
  const calendars = fixedTimesOf(schedule);
  const fires = (wall: Date) =>
    calendars.some(
      ({ minute, hour, dayOfMonth, month, dayOfWeek }) =>
        minute.includes(wall.getUTCMinutes()) &&
        hour.includes(wall.getUTCHours()) &&
        dayOfMonth.includes(wall.getUTCDate()) &&
        month.includes(wall.getUTCMonth() + 1) &&
        dayOfWeek.includes(wall.getUTCDay()),
    );
  /** Narrows down a span in which the clocks gain, to the minutes that they leave out. */
  function leftOut(start: number, minutes: number): Date[] {
    const [first, last] = [start, start + minutes * MINUTE_MS].map((at) => wallClock(at, schedule.timeZone)) as [
      number,
      number,
    ];
    const gained = (last - first) / MINUTE_MS - minutes;
    if (gained <= 0) return [];
    if (minutes === 1) return Array.from({ length: gained }, (_, index) => new Date(first + (index + 1) * MINUTE_MS));
    const half = Math.floor(minutes / 2);
    return [...leftOut(start, half), ...leftOut(start + half * MINUTE_MS, minutes - half)];
  }
  if (calendars.length === 0) return undefined;
  const fortnights = Array.from({ length: 27 }, (_, index) => from.getTime() + index * 14 * DAY_MS);
  const lost = fortnights.flatMap((start) => leftOut(start, (14 * DAY_MS) / MINUTE_MS)).find(fires);
  return lost?.toISOString().slice(0, 16).replace('T', ' ');
}
