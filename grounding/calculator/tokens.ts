import { matchAt } from '../characters.ts';
import { dateAt } from '../dates.ts';
import { Mistake, type Moment } from './values.ts';

/** A date or a time has its `moment`. */
export interface Token {
  text: string;
  moment?: Moment;
}

const CLOCK = /(\d\d?):(\d\d)(?::(\d\d)(?:\.\d{1,9})?)?(?: ?([ap])\.?m\b\.?)?|(\d\d?) ?([ap])\.?m\b\.?/iy;
/** An offset is set against the time, and has two digits for its hours. */
const ZONE = /Z\b|([+-])(\d\d):(\d\d)(?![\d:])/y;
const ISO_DATE = /(\d{4})-(\d\d)-(\d\d)(?!\d)/y;
const BEFORE_CLOCK = /T|,? (?:at )?/y;
const OTHER = /\d+(?:\.\d+)?|\.\d+|°? ?[CF]\b(?<=° ?.)|[\p{L}_][\p{L}\p{M}_]*|\*\*|->|\S/uy;
/** Quotes around a date, a closing "=" and currency signs mean nothing here. */
const SKIPPED = /(?:[\s"'\p{Sc}]|[=?](?=[\s=?]*$))*/uy;
const VARIANTS = new Map(
  Object.entries({ '×': '*', x: '*', '·': '*', '÷': '/', '–': '-', '**': '^', '->': 'to', '→': 'to' }),
);

function clockAt(text: string, index: number): { seconds: number; end: number } | undefined {
  const match = matchAt(CLOCK, text, index);
  if (!match) return undefined;
  const [written, hour = match[5], minute = 0, second = 0, half = match[6]] = match;
  if (Number(hour) > (half ? 12 : 24) || Number(minute) > 59 || Number(second) > 59)
    throw new Mistake(`${written} is no time of day. Write one as 18:00, and a span as 90 minutes.`);
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  return { seconds: hours * 3600 + Number(minute) * 60 + Number(second), end: index + written.length };
}

function dayAt(text: string, index: number): { seconds: number; end: number } | undefined {
  const iso = matchAt(ISO_DATE, text, index);
  const other = iso ? undefined : dateAt(text, index);
  const written = text.slice(index, other?.end ?? index + 10);
  const readings = new Set(other?.proofs.flat().filter((form) => /^date:\d*-\d+-\d+$/.test(form)));
  // `100/4/2000` and `12-3-1000` may be arithmetic, but with no spaces they are far more often dates.
  if (!iso && (readings.size === 0 || !/\p{L}|\d{4}/u.test(written))) return undefined;
  const [year = 0, month = 0, day = 0] = (
    iso?.slice(1) ??
    [...readings][0]?.slice('date:'.length).split('-') ??
    []
  ).map(Number);
  const date = new Date(Date.UTC(year, month - 1, day));
  if (readings.size > 1 || year < 1000) throw new Mistake(`Write "${written}" as year-month-day, as in 2027-03-15.`);
  if (date.getUTCMonth() !== month - 1) throw new Mistake(`There is no ${written}. Check the month and the day.`);
  return { seconds: date.getTime() / 1000, end: index + written.length };
}

function momentAt(text: string, index: number): { moment: Moment; end: number } | undefined {
  const day = dayAt(text, index);
  const joint = day && matchAt(BEFORE_CLOCK, text, day.end)?.[0];
  const clock = day ? (joint ? clockAt(text, day.end + joint.length) : undefined) : clockAt(text, index);
  if (!clock) return day && { moment: { kind: 'date', seconds: day.seconds }, end: day.end };
  if (!day) return { moment: { kind: 'time', seconds: clock.seconds }, end: clock.end };
  const [written, sign, hours = 0, minutes = 0] = (joint === 'T' && matchAt(ZONE, text, clock.end)) || [''];
  const zone = written
    ? { text: written, seconds: (sign === '-' ? -60 : 60) * (Number(hours) * 60 + Number(minutes)) }
    : undefined;
  return { moment: { kind: 'datetime', seconds: day.seconds + clock.seconds, zone }, end: clock.end + written.length };
}

/** Words are in lower case. */
export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  for (let index = 0; ; ) {
    index += matchAt(SKIPPED, text, index)?.[0].length ?? 0;
    if (index >= text.length) return tokens;
    const { moment, end = index + (matchAt(OTHER, text, index)?.[0].length ?? 1) } = momentAt(text, index) ?? {};
    const written = text.slice(index, end);
    tokens.push(
      moment ? { text: written, moment } : { text: VARIANTS.get(written) ?? written.toLowerCase().replace(' ', '') },
    );
    index = end;
  }
}
