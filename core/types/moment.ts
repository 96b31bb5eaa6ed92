// When a turn takes place, as its model is told.
import { z } from 'zod';

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export const timeZone = z.string().max(64).refine(isTimeZone, "expected an IANA time zone, such as 'Europe/Berlin'");

/** `local` is recorded too, as a zone's rules change from one runtime to the next. */
export const moment = z.object({ at: z.string(), timeZone: z.string(), local: z.string() });
export type Moment = z.infer<typeof moment>;

const formats = new Map<string, Intl.DateTimeFormat>();

/** `local` is such as `Monday 2027-03-15 09:30`. */
export function momentOf(at: Date, zone: string): Moment {
  const key = zone.toLowerCase();
  const format =
    formats.get(key) ??
    new Intl.DateTimeFormat('en-US', {
      ...{ timeZone: zone, weekday: 'long', year: 'numeric', month: '2-digit', day: '2-digit' },
      ...{ hour: '2-digit', minute: '2-digit', hourCycle: 'h23' },
    });
  formats.set(key, format);
  const { weekday, year, month, day, hour, minute } = Object.fromEntries(
    format.formatToParts(at).map(({ type, value }) => [type, value]),
  );
  return { at: at.toISOString(), timeZone: zone, local: `${weekday} ${year}-${month}-${day} ${hour}:${minute}` };
}
