import { ALPHANUMERIC, LETTER, matchAt } from './characters.ts';
import { anyOf, type Fact, type Literal } from './mention.ts';
import { MONTHS } from './months.ts';

type Part = string | number | undefined;
type Meaning = Pick<Literal, 'proofs' | 'facts'>;
type Form = [pattern: RegExp, meaning: (parts: (string | undefined)[]) => Meaning | undefined];

const within = (part: Part, least: number, most: number) => !part || (Number(part) >= least && Number(part) <= most);

/** A date states its coarser forms too, but is proved only by one as fine as itself. */
function day(year: Part, month: Part, date: Part): Meaning | undefined {
  if (!month || !within(month, 1, 12) || !within(date, 1, 31)) return undefined;
  const [y, m, d] = [String(year ?? '').length === 2 ? `20${year}` : (year ?? ''), Number(month), Number(date) || ''];
  const fact = `date:${y}-${m}-${d}`;
  return { proofs: [[fact]], facts: [fact, `date:-${m}-${d}`, `date:${y}-${m}-`, `date:${y}--`] };
}

function time(hour: Part, minute: Part, second: Part, half?: string): Meaning | undefined {
  if (!within(hour, half ? 1 : 0, half ? 12 : 24) || !within(minute, 0, 59)) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour) % 24;
  const coarse = `time:${hours}:${Number(minute ?? 0)}`;
  const fine = Number(second) ? `${coarse}:${Number(second)}` : coarse;
  return { proofs: [[fine]], facts: [coarse, fine] };
}

function either(...readings: (Meaning | undefined)[]): Meaning | undefined {
  const valid = readings.filter((reading) => reading !== undefined);
  return valid[0] && { proofs: valid.flatMap(({ proofs }) => proofs), facts: valid.flatMap(({ facts }) => facts) };
}

function both(first: Meaning | undefined, second: Meaning | undefined): Meaning | undefined {
  if (!first || !second) return undefined;
  const proofs = first.proofs.flatMap((one) => second.proofs.map((other) => [...one, ...other]));
  return { proofs, facts: [...first.facts, ...second.facts] };
}

function named(year: Part, name: Part, first: Part, last?: Part): Meaning | undefined {
  // In lower case and with no year, these are verbs.
  if (!year && /^(?:may|march|mar)$/.test(String(name))) return undefined;
  const month = MONTHS.get(String(name).toLowerCase());
  return last ? both(day(year, month, first), day(year, month, last)) : day(year, month, first);
}

/** `2:30` could be in the afternoon when a model writes it; in a source it is taken at its word. */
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

const DAY = '(\\d\\d?)(?:st|nd|rd|th|er)?';
const DAYS = `${DAY}(?:(?: ?[-–] ?| to | and )${DAY})?`;
const MONTH = `([${LETTER}]{3,10})`;
const YEAR = '(?:\\.?,? (?:de |of )?([12]\\d{3}))';
const CLOCK = '(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,]\\d{1,9})?)?';
const HALF = ' ?([ap])(?:m|\\.m\\.?)';
const ZONE = '(?:Z|[+-]\\d\\d(?::?\\d\\d)?)?';

const FROM_DIGIT: Form[] = [
  [form(`(\\d{4})-(\\d\\d)-(\\d\\d)T${CLOCK}${ZONE}`), ([y, m, d, h, n, s]) => both(day(y, m, d), time(h, n, s))],
  [form('([12]\\d{3})([-/.])(\\d\\d?)\\2(\\d\\d?)(?!-\\w)'), ([y, , m, d]) => day(y, m, d)],
  [form('([12]\\d{3})-(\\d\\d)(?!-\\w)'), ([y, m]) => day(y, m, undefined)],
  [form('(\\d\\d?)([-/.])(\\d\\d?)\\2([12]\\d{3})'), ([a, , b, y]) => either(day(y, a, b), day(y, b, a))],
  [form('(\\d\\d?)/(\\d\\d?)/(\\d\\d)'), ([a, b, y]) => either(day(y, a, b), day(y, b, a))],
  [form('(\\d\\d?)/(20\\d\\d)'), ([m, y]) => day(y, m, undefined)],
  [/(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월](?: ?(\d\d?) ?[日号일])?/y, ([y, m, d]) => day(y, m, d)],
  [form(`(\\d\\d?)-${MONTH}-(\\d{4}|\\d\\d)`), ([d, m, y]) => named(y, m, d)],
  [form(`${DAYS}\\.? ?(?:of |de )?${MONTH}${YEAR}?`), ([d, last, m, y]) => named(y, m, d, last)],
  [
    form(`(\\d\\d?)(?::(\\d\\d))?(?: ?[-–] ?| to | and )(\\d\\d?)(?::(\\d\\d))?${HALF}`),
    ([h, n, endH, endN, half]) => both(either(time(h, n, 0, 'a'), time(h, n, 0, 'p')), time(endH, endN, 0, half)),
  ],
  [form(`(\\d\\d?)(?:[:.](\\d\\d)(?::(\\d\\d))?)?${HALF}`), ([h, n, s, half]) => time(h, n, s, half)],
  [form(`${CLOCK}(?:Z|\\+\\d\\d:?\\d\\d)?`), ([h, n, s]) => clock(h, n, s)],
  [/(\d\d?)[時时点](\d\d?)分/y, ([h, n]) => clock(h, n, 0)],
];

const FROM_MONTH: Form[] = [
  [form(`${MONTH}\\.? (?:the )?${DAYS}(?![:,]\\d| ?[ap]m\\b)${YEAR}?`), ([m, d, last, y]) => named(y, m, d, last)],
  [form(`${MONTH}${YEAR}`), ([m, y]) => named(y, m, undefined)],
];

/** Rules out most numbers before any form is tried. */
const COULD_BE_DATE = new RegExp(
  `\\d{4}(?:[-/.]\\d| ?[年년])|\\d\\d?(?:[-–/.:]|\\s?[${LETTER}月월時时点]|\\s[-–])`,
  'y',
);
const FIRST_WORD = new RegExp(MONTH, 'y');

/** The date or time of day that starts at `index`. Zones are not converted. */
export function dateAt(text: string, index: number): Literal | undefined {
  const isMonth = MONTHS.has(matchAt(FIRST_WORD, text, index)?.[0].toLowerCase() ?? '');
  if (!isMonth && !matchAt(COULD_BE_DATE, text, index)) return undefined;
  for (const [pattern, meaningOf] of isMonth ? FROM_MONTH : FROM_DIGIT) {
    const match = matchAt(pattern, text, index);
    const meaning = match && meaningOf(match.slice(1));
    if (meaning) return { kind: 'date', start: index, end: index + match[0].length, ...meaning };
  }
  return undefined;
}

/** How `3/5` could be proved, were it a date and not two numbers. */
export function shortDateProofs(first: string, second: string): Fact[][] {
  const readings = either(day(undefined, first, second), day(undefined, second, first));
  return [...(readings?.proofs ?? []), ...anyOf(second.length === 2 ? [`date:20${second}-${Number(first)}-`] : [])];
}

/** What a Unix time in seconds or milliseconds states, in UTC. */
export function epochFacts(digits: string): Fact[] {
  if (!/^1\d{9}(?:\d{3})?$/.test(digits)) return [];
  return dateAt(new Date(Number(digits.padEnd(13, '0'))).toISOString(), 0)?.facts ?? [];
}
