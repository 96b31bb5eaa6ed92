import type { Amount } from './amounts.ts';
import { ALPHANUMERIC, LETTER, matchAt, OTHER_LETTER } from './characters.ts';
import { secondsForm } from './durations.ts';
import { CLOCK_WORDS } from './locale-data.ts';
import { anyOf, type Literal, type NormalForm } from './mention.ts';
import { monthNamed } from './months.ts';
import { lazyTable, phrasesAt } from './spellings.ts';

type Part = string | number | undefined;
type Meaning = Pick<Literal, 'proofs' | 'forms'>;
type Form = [pattern: RegExp, meaning: (parts: (string | undefined)[]) => Meaning | undefined];

const within = (part: Part, least: number, most: number) => !part || (Number(part) >= least && Number(part) <= most);

/** A date states its coarser forms too, but is proved only by one as fine as itself. */
function day(year: Part, month: Part, date: Part): Meaning | undefined {
  if (!month || !within(month, 1, 12) || !within(date, 1, 31)) return undefined;
  const [y, m, d] = [String(year ?? '').length === 2 ? `20${year}` : (year ?? ''), Number(month), Number(date) || ''];
  const form = `date:${y}-${m}-${d}`;
  return {
    proofs: [[form]],
    forms: [form, `date:-${m}-${d}`, `date:${y}-${m}-`, `date:${y}--`, `day:${d}`, `month:${m}`],
  };
}

function time(hour: Part, minute: Part, second: Part, half?: string): Meaning | undefined {
  if (!within(hour, half ? 1 : 0, half ? 12 : 24) || !within(minute, 0, 59)) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour) % 24;
  const coarse = `time:${hours}:${Number(minute ?? 0)}`;
  const fine = Number(second) ? `${coarse}:${Number(second)}` : coarse;
  return { proofs: [[fine]], forms: [coarse, fine, `hour:${hours}`, `minute:${Number(minute ?? 0)}`] };
}

function either(...readings: (Meaning | undefined)[]): Meaning | undefined {
  const valid = readings.filter((reading) => reading !== undefined);
  return valid[0] && { proofs: valid.flatMap(({ proofs }) => proofs), forms: valid.flatMap(({ forms }) => forms) };
}

function both(first: Meaning | undefined, second: Meaning | undefined): Meaning | undefined {
  if (!first || !second) return undefined;
  const proofs = first.proofs.flatMap((one) => second.proofs.map((other) => [...one, ...other]));
  return { proofs, forms: [...first.forms, ...second.forms] };
}

const BUDDHIST_ERA = 543;

/** A name that is also a word, such as "may" or "set", makes a date only between a day and a year, or if `isGuess`. */
function named(year: Part, name: Part, [first, last]: Part[], isGuess = false): Meaning | undefined {
  const month = monthNamed(String(name));
  if (!month || (month.isDoubtful && !isGuess && !(year && first))) return undefined;
  const common = /^[\u0e00-\u0e7f]/.test(String(name)) && Number(year) > 2400 ? Number(year) - BUDDHIST_ERA : year;
  return either(
    ...month.numbers.map((m) => (last ? both(day(common, m, first), day(common, m, last)) : day(common, m, first))),
  );
}

/** `14h30` is a time of day in French, and a span of time anywhere. */
function hoursAndMinutes(hours: Part, minutes: Part): Meaning {
  const span = secondsForm(Number(hours) * 3600 + Number(minutes) * 60);
  const { proofs = [], forms = [] } = time(hours, minutes, 0) ?? {};
  return { proofs: [[span], ...proofs], forms: [span, ...forms] };
}

/** A model's `2:30` may mean the afternoon. A source's means only the morning. */
function clock(hour: Part, minute: Part, second: Part): Meaning | undefined {
  const literal = time(hour, minute, second);
  const afternoon = String(hour).startsWith('0') ? undefined : time(hour, minute, second, 'p');
  return literal && { ...literal, proofs: [...literal.proofs, ...(afternoon?.proofs ?? [])] };
}

const form = (source: string) =>
  new RegExp(
    `${source.replaceAll(' ', '[^\\S\\n]')}(?![${ALPHANUMERIC}%]|[._]\\d|-[${LETTER}]*\\d{3}[${LETTER}])`,
    'iy',
  );

const DAY = '(\\d\\d?)(?:st|nd|rd|th|er|\\.?[º°]|-го)?';
const DAYS = `${DAY}(?:(?:\\.? ?[-–] ?| to | and )${DAY})?`;
const WORD = `[${LETTER}${OTHER_LETTER}]`;
/** A month's name. Some have two words in the Levant, and two parts when Thai abbreviates them. */
const MONTH = `((?:تشرين |كانون |[ก-๎]{1,3}\\.)?${WORD}{1,14})(?!${WORD})`;
const OF = "(?:of |del? |d')?";
const YEAR = '(?:\\.?[,،]? (?:del? |of |พ\\.ศ\\. ?)?([12]\\d{3}))';
const CLOCK = '(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,]\\d{1,9})?)?';
const HALF = ' ?([ap])(?:m|\\. ?m\\.?)';
const ZONE = '(?:Z|[+-]\\d\\d(?::?\\d\\d)?)?';

/** In "5 out of 2000", the name is no month's. */
const DAY_FIRST = form(`${DAYS}\\.? ?${OF}(?!out of)${MONTH}${YEAR}?`);

const FROM_DIGIT: Form[] = [
  [form(`(\\d{4})-(\\d\\d)-(\\d\\d)T${CLOCK}${ZONE}`), ([y, m, d, h, n, s]) => both(day(y, m, d), time(h, n, s))],
  [form('([12]\\d{3})([-/.])(\\d\\d?)\\2(\\d\\d?)(?!-\\w)'), ([y, , m, d]) => day(y, m, d)],
  [form('([12]\\d{3})-(\\d\\d)(?!-\\w)'), ([y, m]) => day(y, m, undefined)],
  [form('(\\d\\d?)([-/.])(\\d\\d?)\\2([12]\\d{3})'), ([a, , b, y]) => either(day(y, a, b), day(y, b, a))],
  [form('(\\d\\d?)\\. (\\d\\d?)\\. ([12]\\d{3})'), ([d, m, y]) => day(y, m, d)],
  [form('([12]\\d{3})\\. (\\d\\d?)\\. (\\d\\d?)'), ([y, m, d]) => day(y, m, d)],
  [form('(\\d\\d)\\.(\\d\\d)\\.([2-4]\\d)'), ([d, m, y]) => day(y, m, d)],
  [form(`([12]\\d{3})(?:\\.| m\\.) ${MONTH}\\.? (\\d\\d?)`), ([y, m, d]) => named(y, m, [d])],
  [form('(\\d\\d?) (?:tháng|thg) (\\d\\d?)(?:(?:,| năm) ([12]\\d{3}))?'), ([d, m, y]) => day(y, m, d)],
  [form('(\\d\\d?)/(\\d\\d?)/(\\d\\d)'), ([a, b, y]) => either(day(y, a, b), day(y, b, a))],
  [form('(\\d\\d?)/(20\\d\\d)'), ([m, y]) => day(y, m, undefined)],
  [/(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월](?: ?(\d\d?) ?[日号일])?/y, ([y, m, d]) => day(y, m, d)],
  [form(`(\\d\\d?)-${MONTH}-(\\d{4}|\\d\\d)`), ([d, m, y]) => named(y, m, [d])],
  [DAY_FIRST, ([d, last, m, y]) => named(y, m, [d, last])],
  [
    form(`(\\d\\d?)(?::(\\d\\d))?(?: ?[-–] ?| to | and )(\\d\\d?)(?::(\\d\\d))?${HALF}`),
    ([h, n, endH, endN, half]) => both(either(time(h, n, 0, 'a'), time(h, n, 0, 'p')), time(endH, endN, 0, half)),
  ],
  [form(`(\\d\\d?)(?:[:.](\\d\\d)(?::(\\d\\d))?)?${HALF}`), ([h, n, s, half]) => time(h, n, s, half)],
  [form(`${CLOCK}(?:Z|h|\\+\\d\\d:?\\d\\d)?`), ([h, n, s]) => clock(h, n, s)],
  [form('(\\d\\d?) ?(?:h|giờ) ?([0-5]\\d|\\d(?= ?m))(?: ?(?:min|m))?(?![:,]\\d)'), ([h, n]) => hoursAndMinutes(h, n)],
  [/(\d\d?)[時时点點시] ?(?:(\d\d?)[分분]|[半반])/y, ([h, n = '30']) => clock(h, n, 0)],
];

const FROM_MONTH: Form[] = [
  [
    form(`${MONTH}\\.? (?:the )?${DAYS}(?![:,]\\d| ?[ap]m\\b)${YEAR}?`),
    ([m, d, last, y]) => (monthNamed(String(m))?.leads ? named(y, m, [d, last]) : undefined),
  ],
  [form(`${MONTH}${YEAR}`), ([m, y]) => named(y, m, [])],
];

/** Rules out most numbers before any form is tried. */
const COULD_BE_DATE = new RegExp(
  `\\d{4}(?:[-/.]\\d|\\. | m\\.| ?[年년])|\\d\\d?(?:[-–/.:º°]|\\s?(?:${WORD}|[月월時时点點시])|\\s[-–])`,
  'y',
);
const FIRST_WORD = new RegExp(`${WORD}{3,14}(?=\\.?,?\\s(?:\\w\\w\\w? )?\\d)`, 'y');

/** The date or time of day that starts at `index`. Zones are not converted. */
export function dateAt(text: string, index: number): Literal | undefined {
  const word = matchAt(FIRST_WORD, text, index)?.[0];
  const isMonth = word !== undefined && monthNamed(word) !== undefined;
  if (!isMonth && !matchAt(COULD_BE_DATE, text, index)) return undefined;
  for (const [pattern, meaningOf] of isMonth ? FROM_MONTH : FROM_DIGIT) {
    const match = matchAt(pattern, text, index);
    const meaning = match && meaningOf(match.slice(1));
    if (meaning) return { kind: 'date', start: index, end: index + match[0].length, ...meaning };
  }
  return undefined;
}

const SLASHED = /(?<=(?<![\d/.])(\d\d?)\/(\d\d?))(?![\d/])|(?<=(?<![\d/.])(\d\d?))\/(\d\d?)(?![\d/])/y;
const MONTH_BEFORE = new RegExp(`(?<=(?<!${WORD})(${WORD}{3,14})\\.? )`, 'y');
/** As in "vom 14. bis zum 16. März". */
const UNTIL = new RegExp(`\\.? (?:${WORD}{1,5} ){1,2}(?=\\d)`, 'y');
const clockWords = lazyTable(CLOCK_WORDS);

const isClockWordAt = (text: string, index: number) =>
  phrasesAt(text, index + Number(text[index] === ' ')).some((word) => clockWords().has(word.toLowerCase()));

/** What a number would mean if it were a date or a time, as it may be in `3/5`, `14.03.`, `14. Okt.` and `14 Uhr`. */
export function possibleDate({ numeral, form, sign, start, end }: Amount, text: string): Meaning {
  const [, first, second] = (!sign && /^(\d\d?)(?:\.(\d\d?))?$/.exec(numeral)) || [];
  if (!first || (form !== 'plain' && form !== 'measure')) return { proofs: [], forms: [] };
  const after = start + numeral.length;
  const hour = isClockWordAt(text, after) ? clock(first, second, 0) : undefined;
  // Guesses count only for a claim. If they counted for a source, each price would state a time of day.
  const guesses: (Meaning | undefined)[] = [];
  const stated = [hour];
  if (second) {
    if (second.length === 2) guesses.push(clock(first, second, 0));
    if (text[end] === '.') guesses.push(day(undefined, second, first));
  } else {
    const [, d, last, month, year] = matchAt(DAY_FIRST, text, start) ?? [];
    if (month) stated.push(named(year, month, [d, last], true));
    const before = matchAt(MONTH_BEFORE, text, start)?.[1];
    if (before) guesses.push(named(undefined, before, [first], true));
    const [a, b] = matchAt(SLASHED, text, end)?.slice(1).filter(Boolean) ?? [];
    if (a && b)
      guesses.push(day(undefined, a, b), day(undefined, b, a), b.length === 2 ? day(b, a, undefined) : undefined);
    const until = matchAt(UNTIL, text, end)?.[0];
    const other = until ? matchAt(/\d\d?/y, text, end + until.length)?.[0] : undefined;
    // An hour in a range, as in "von 6 bis 22 Uhr". Without a clock word the number is a count, which no time proves.
    const isHour = until && other && isClockWordAt(text, end + until.length + other.length);
    if (isHour) guesses.push(clock(first, 0, 0));
    for (const [form = ''] of (until && dateAt(text, end + until.length)?.proofs) || []) {
      if (/^date:.*\d$/.test(form))
        guesses.push({ proofs: [[form.replace(/\d+$/, String(Number(first)))]], forms: [] });
    }
    if (/[日号일]/.test(text.charAt(end))) guesses.push({ proofs: anyOf([`day:${Number(first)}`]), forms: [] });
  }
  return { proofs: either(...stated, ...guesses)?.proofs ?? [], forms: either(...stated)?.forms ?? [] };
}

/** What a Unix time in seconds or milliseconds states, in UTC. */
export function epochForms(digits: string): NormalForm[] {
  if (!/^1\d{9}(?:\d{3})?$/.test(digits)) return [];
  return dateAt(new Date(Number(digits.padEnd(13, '0'))).toISOString(), 0)?.forms ?? [];
}
