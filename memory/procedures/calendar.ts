// Values that may stand for "tomorrow" or "this quarter", and so would be wrong on another day.

/** In a program or an argument's name. A small number beside one may be "this month". */
export const CALENDAR_UNIT = /month|week|quarter|day|dow|doy|hour/i;

/** A date, a time, a year, a quarter or the like, or a count of seconds or milliseconds since 1970. */
const NUMBERED = /\d[-/.:]\d\d|(?<!\d)(?:19|20)\d\d(?!\d)|^(?:[QHWT]|FY|KW|CW) ?\d\d?\b|^[12]\d{9}(?:\d{3})?$/i;
const LOCALES = 'en de fr es it pt nl sv da pl tr ru ja zh ko'.split(' ');

const plain = (text: string) => text.toLowerCase().replaceAll('.', '');

function namesOfDaysAndMonths(): Set<string> {
  const dates = Array.from({ length: 12 }, (_, month) => Date.UTC(2001, month, 1));
  const formats = LOCALES.flatMap((locale) =>
    (['long', 'short'] as const).flatMap((form) =>
      [{ weekday: form }, { month: form }].map((part) => new Intl.DateTimeFormat(locale, { ...part, timeZone: 'UTC' })),
    ),
  );
  // The first days of a year's months fall on every weekday.
  return new Set(formats.flatMap((format) => dates.map((date) => plain(format.format(date)))));
}

let names: Set<string> | undefined;

export function isOfTheClock(text: string): boolean {
  if (NUMBERED.test(text)) return true;
  if (!/\p{L}/u.test(text)) return false;
  names ??= namesOfDaysAndMonths();
  return plain(text)
    .split(/[\s,]+/)
    .some((word) => /\p{L}/u.test(word) && names?.has(word));
}
