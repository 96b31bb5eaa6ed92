import { ALPHANUMERIC, LETTER, matchAt, wordSet } from './characters.ts';
import { currencyBefore, currencyBeside, isCode } from './currencies.ts';
import { SCALES } from './locale-data.ts';
import { measureNamed, TEMPERATURE } from './measures.ts';
import type { Unit } from './mention.ts';
import { lazyTable, phrasesAt } from './spellings.ts';

/** A number as it stands in a text, with the sign, currency and suffix around it. */
export interface Amount {
  kind: 'amount';
  start: number;
  end: number;
  /** Digits and separators alone. */
  numeral: string;
  sign: '' | '+' | '-';
  /** A `measure` has its unit in the same token. */
  form: 'plain' | 'money' | 'percent' | 'cents' | 'measure' | 'ordinal';
  unit?: Unit;
  /** Where a unit that is a word of its own ends. */
  unitEnd?: number;
  /** The powers of ten that a suffix such as `k` or `Mio.` can stand for. `[0]` if it has none. */
  scales: number[];
  /** The whole token, where it could as well be an id: `12B` is a seat or twelve billion. */
  token?: string;
}

export const isScaled = ({ scales }: Amount) => !scales.includes(0);

const PLAIN = /\d{1,64}(?:\.\d{1,64})?(?:[eE][+-]\d{1,3})?/y;
/** A number with separators. One straight after a comma is left out, as it is a field in a row. */
const SEPARATED = new RegExp(
  `(?<!\\S,)(?:${[
    /[1-9]\d{0,2}(?:,\d{3}){1,20}(?:\.\d{1,64})?/,
    /[1-9]\d?(?:,\d\d){1,9},\d{3}(?:\.\d{1,64})?/,
    /[1-9]\d{0,2}(?:\.\d{3}){1,20},\d{1,64}/,
    /[1-9]\d{0,2}(?:\.\d{3}){2,20}/,
    /[1-9]\d{0,2}(?:[' \u00a0\u2009\u202f]\d{3}){1,20}(?:[.,]\d{1,64})?/,
    /0,\d{1,64}|\d{1,64},\d\d?|\d,\d{4,6}(?!,\S)/,
  ]
    .map(({ source }) => source)
    .join('|')})(?!,?\\d)`,
  'y',
);
/** `1万2000` and `3억 5000만`: each group has the power of ten that follows it. */
const MYRIADS =
  /(?:(\d{1,4})[億亿억] ?)?(?:(\d{1,4}|\d,\d{3})[万萬만] ?)?(?:(\d)[千천])?(?:(\d,\d{3}|\d{1,4})(?![\d.,]?\d))?/y;

/** What may share a token with a number: a unit, the rest of a range or a size, and words as in `30-day`. */
const TAIL = new RegExp(
  `(?:(?:x\\d[\\d.]{0,9}){1,3}[a-z]{0,2}|([${LETTER}]{1,7})?(?:-\\d{1,15}(?:\\.\\d{1,9})?([${LETTER}]{1,7})?)?)` +
    `(?:-(?:[A-ZÄÖÜ]?[a-zß-ÿа-я]{2,20}|\\d(?<=-in-\\d))){0,4}(?![._-]?[${ALPHANUMERIC}])`,
  'y',
);
const ONE_LETTER_UNITS = wordSet('g m s h d y l L V W x p k K M B C F');
/** Units besides those of measures.ts. Nothing is converted to or from these. */
const OTHER_UNITS = wordSet(`mg cl dl gal qt nm µm in sqft sqm ns µs wk wks mo yr yrs kb mb gb tb pb kib mib gib tib bit
  bps kbps mbps gbps hz khz mhz ghz kw mw kwh wh mah ma mv kv db mp px pt dpi fps rpm mph kph kmh psi bar cal kcal pc pcs
  pk ct bn mn`);
const ORDINAL_ENDINGS = wordSet('st nd rd th er ère ème');

/** A dash after a value joins a range; any other dash set against the number is its sign. */
const SIGN = new RegExp(`(?<=(?<![${ALPHANUMERIC}%€)*-])([-–+])|(?:^|[^${ALPHANUMERIC}%])\\*\\*?([-–+]))`, 'y');
const LEADING_POINT = new RegExp(`(?<=(?<![${ALPHANUMERIC}.)%])\\.)`, 'y');
/** Turkish writes `%15`. */
const LEADING_PERCENT = /(?<=(?:^|[\s(*])%)/y;
const SCALE_LETTER = /[kKMB](?![a-zA-Z])|[mb]\b|[^\S\n][kKM](?![\p{L}\d.'-])/uy;
const LETTER_SCALES: Record<string, number> = { k: 3, m: 6, b: 9 };
const scaleWords = lazyTable(SCALES);
/** The short scale words that are unambiguous. Others are not: "bin" is a thousand in Turkish, and "am" in German. */
const PLAIN_SCALES = wordSet('bn mn mio mrd mln mld');
/** As in "2 Mio. €" and "2 millones de euros". */
const AFTER_SCALE = /\.?[^\S\n](?:d[ei] |d')?|/y;
const GAP = /[^\S\n]?/y;
const FRACTIONS = /(%|per ?cent\b|pct\b)|¢|c[eé]nt(?:s|imes?|imos?|avos?|esimi)?(?![a-zà-ÿ])|pence\b|セント|센트/iy;
const DEGREES = / ?°(?: ?[CF]\b)?| ?[℃℉]/y;

function isUnit(letters: string | undefined): boolean {
  if (!letters) return true;
  const lower = letters.toLowerCase();
  if (ONE_LETTER_UNITS.has(letters) || OTHER_UNITS.has(lower) || ORDINAL_ENDINGS.has(lower)) return true;
  return measureNamed(letters)?.isDoubtful === false || currencyBeside('', letters) !== undefined;
}

/** The amount whose first digit is at `index`, unless those digits are part of an id. */
export function amountAt(text: string, index: number): Amount | undefined {
  const [myriads = '', ...groups] = matchAt(MYRIADS, text, index) ?? [];
  if (groups.filter(Boolean).length > 1) {
    const value = [1e8, 1e4, 1e3, 1].reduce(
      (sum, power, n) => sum + power * Number(groups[n]?.replace(',', '') ?? 0),
      0,
    );
    return read(text, index, String(value), index + myriads.trimEnd().length);
  }
  for (const pattern of [SEPARATED, PLAIN]) {
    const numeral = matchAt(pattern, text, index)?.[0];
    const amount = numeral && read(text, index, numeral, index + numeral.length);
    if (amount) return amount;
  }
  return undefined;
}

function read(text: string, index: number, numeral: string, numeralEnd: number): Amount | undefined {
  const tail = matchAt(TAIL, text, numeralEnd);
  if (!tail) return undefined;
  const [, letters = '', lettersAfterRange] = tail;
  const { start, sign, currencies, hasPoint, isPercent } = prefixOf(text, index, numeral);
  if (!currencies && !(isUnit(letters) && isUnit(lettersAfterRange))) return undefined;

  const scaled = scaleAt(text, numeralEnd, numeral, currencies !== undefined);
  const suffix = suffixAt(text, scaled?.next ?? skipGap(text, numeralEnd), numeral);
  const amount: Amount = {
    kind: 'amount',
    start,
    end: Math.max(numeralEnd + letters.length, scaled && !scaled.scales.includes(0) ? scaled.end : 0),
    numeral: hasPoint && !/\D/.test(numeral) ? `0.${numeral}` : numeral,
    sign,
    form: 'plain',
    scales: scaled?.scales ?? [0],
    token: letters && !sign && !currencies ? `${numeral}${letters}`.toLowerCase() : undefined,
  };
  if (currencies) {
    // In "$5 CAD" the code says which dollar.
    const narrowed = suffix?.unit?.names.filter((code) => currencies.includes(code)) ?? [];
    const end = suffix && narrowed.length > 0 ? suffix.end : amount.end;
    return { ...amount, end, form: 'money', unit: { names: narrowed.length > 0 ? narrowed : currencies } };
  }
  if (isPercent) return { ...amount, form: 'percent' };
  if (suffix && suffix.form !== 'plain') return { ...amount, ...suffix };
  const degrees = matchAt(DEGREES, text, numeralEnd)?.[0];
  if (degrees) {
    const unit = measureNamed(degrees.normalize('NFKC').replaceAll(' ', '')) ?? TEMPERATURE;
    return { ...amount, end: numeralEnd + degrees.length, form: 'measure', unit };
  }
  const form =
    !letters || isScaled(amount) ? 'plain' : ORDINAL_ENDINGS.has(letters.toLowerCase()) ? 'ordinal' : 'measure';
  const worded = suffix ?? (text[numeralEnd] === '-' ? suffixAt(text, numeralEnd + 1, numeral) : undefined);
  return { ...amount, form, unit: worded?.unit, unitEnd: suffix?.end };
}

const skipGap = (text: string, index: number) => index + (matchAt(GAP, text, index)?.[0].length ?? 0);

function prefixOf(text: string, index: number, numeral: string) {
  const hasPoint = matchAt(LEADING_POINT, text, index) !== null;
  const isPercent = matchAt(LEADING_PERCENT, text, index) !== null;
  const bare = index - Number(hasPoint || isPercent);
  const isInnerSign = text[bare - 1] === '-' && !/[A-Za-z]/.test(text.charAt(bare - 2));
  const unsigned = bare - Number(isInnerSign);
  const currency = currencyBefore(text, unsigned - Number(/[^\S\n]/.test(text.charAt(unsigned - 1))), numeral);
  const first = currency?.start ?? bare;
  const [, outer, emphasised] = matchAt(SIGN, text, first) ?? [];
  const written = outer ?? emphasised ?? '';
  const sign: Amount['sign'] = (currency && isInnerSign) || /[-–]/.test(written) ? '-' : written ? '+' : '';
  return { start: first - written.length, sign, currencies: currency?.codes, hasPoint, isPercent };
}

function scaleAt(text: string, index: number, numeral: string, isMoney: boolean) {
  const letter = matchAt(SCALE_LETTER, text, index)?.[0];
  const following = (end: number) => end + (matchAt(AFTER_SCALE, text, end)?.[0].length ?? 0);
  // Without a currency, `5m` is more likely metres or minutes.
  if (letter && (isMoney || letter !== 'm')) {
    const end = index + letter.length;
    const scale = LETTER_SCALES[letter.trim().toLowerCase()] ?? 0;
    // A letter after a space may be a size or a kelvin, and not a scale.
    const isApart = letter.length > 1 && suffixAt(text, following(end), numeral)?.form !== 'money';
    return { scales: isApart ? [0, scale] : [scale], end, next: following(end) };
  }
  const start = skipGap(text, index);
  const phrases = phrasesAt(text, start);
  const word = phrases.find((phrase) => scaleWords().has(phrase.toLowerCase()))?.toLowerCase();
  if (!word) return undefined;
  // 千克 is a kilogram, and "mi" a mile unless a price says that it is a million.
  const unit = suffixAt(text, start, numeral);
  if (unit && !isMoney && unit.end >= start + word.length && (unit.end > start + word.length || !unit.unit?.isDoubtful))
    return undefined;
  const twice = word === '千' && /[万萬]/.test(text.charAt(start + 1));
  const end = start + word.length + Number(twice);
  const scales = (scaleWords().get(word) ?? []).map((power) => Number(power) + (twice ? 4 : 0));
  const isDoubtful = /^(?:[a-z]{1,3}|조)$/.test(word) && !PLAIN_SCALES.has(word);
  const next = following(end);
  return { scales: isDoubtful && suffixAt(text, next, numeral)?.form !== 'money' ? [0, ...scales] : scales, end, next };
}

function suffixAt(text: string, index: number, numeral: string): Pick<Amount, 'form' | 'unit' | 'end'> | undefined {
  const fraction = matchAt(FRACTIONS, text, index);
  if (fraction) return { form: fraction[1] ? 'percent' : 'cents', end: index + fraction[0].length };
  for (const phrase of phrasesAt(text, index)) {
    const end = index + phrase.length;
    const measure = phrase.startsWith('°') || isCode(phrase) ? undefined : measureNamed(phrase);
    // A currency symbol that touches the next number belongs to that number.
    const codes = /\p{Sc}\d/u.test(text.slice(end - 1, end + 1)) ? undefined : currencyBeside(numeral, phrase);
    if (measure?.names.includes('percent') && !measure.isDoubtful) return { form: 'percent', end };
    // Pounds are money or weight.
    if (measure) return { form: 'plain', end, unit: { ...measure, names: [...measure.names, ...(codes ?? [])] } };
    if (codes) return { form: 'money', end, unit: { names: codes } };
  }
  return undefined;
}
