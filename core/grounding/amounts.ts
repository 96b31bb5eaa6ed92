import { ALPHANUMERIC, LETTER, matchAt, wordSet } from './characters.ts';

/** A number as it stands in a text, with the sign, currency and suffix around it. */
export interface Amount {
  kind: 'amount';
  start: number;
  end: number;
  /** Digits and separators alone. */
  numeral: string;
  negative: boolean;
  unit: 'plain' | 'money' | 'percent' | 'cents' | 'measure' | 'ordinal';
  /** The power of ten that a suffix such as `k` or `million` stands for. */
  scale: number;
  /** The whole token, where it could as well be an id: `12B` is a seat or twelve billion. */
  token?: string;
}

const PLAIN = /\d{1,64}(?:\.\d{1,64})?(?:[eE][+-]\d{1,3})?/y;
/** Not straight after a comma, which makes it a field in a row. */
const SEPARATED = new RegExp(
  `(?<!\\S,)(?:${[
    /[1-9]\d{0,2}(?:,\d{3}){1,20}(?:\.\d{1,64})?/,
    /[1-9]\d?(?:,\d\d){1,9},\d{3}(?:\.\d{1,64})?/,
    /[1-9]\d{0,2}(?:\.\d{3}){1,20},\d{1,64}/,
    /[1-9]\d{0,2}(?:\.\d{3}){2,20}/,
    /[1-9]\d{0,2}(?:[' \u00a0\u2009\u202f]\d{3}){1,20}(?:[.,]\d{1,64})?/,
    /0,\d{1,64}|\d{1,64},\d\d?/,
  ]
    .map(({ source }) => source)
    .join('|')})(?!,?\\d)`,
  'y',
);

/** What may share a token with a number: a unit, the rest of a range or a size, and words as in `30-day`. */
const TAIL = new RegExp(
  `(?:(?:x\\d[\\d.]{0,9}){1,3}[a-z]{0,2}|([${LETTER}]{1,7})?(?:-\\d{1,15}(?:\\.\\d{1,9})?([${LETTER}]{1,7})?)?)` +
    `(?:-(?:[A-Z]?[a-z]{2,20}|\\d(?<=-in-\\d))){0,4}(?![._-]?[${ALPHANUMERIC}])`,
  'y',
);
const ONE_LETTER_UNITS = wordSet('g m s h d y l L V W x p k K M B C F');
const UNITS = wordSet(`mg kg lb lbs oz ml cl dl gal qt nm µm mm cm km in inch ft yd mi sqft sqm ns µs ms sec secs min
  mins hr hrs day days wk wks mo yr yrs kb mb gb tb pb kib mib gib tib bit bps kbps mbps gbps hz khz mhz ghz kw mw kwh
  wh mah ma mv kv db mp px pt dpi fps rpm mph kph kmh psi bar cal kcal pc pcs pk ct bn mn кг км`);
const ORDINAL_ENDINGS = wordSet('st nd rd th er ère ème');

const CODES = 'USD|EUR|GBP|JPY|CNY|RMB|INR|CAD|AUD|NZD|CHF|SEK|NOK|DKK|PLN|BRL|MXN|KRW|SGD|HKD|ZAR|AED|RUB';
const SYMBOLS = '[$£¥￥€₹₩₽₺₪₫₴₦฿]';
export const CURRENCY_CODE = `(?:${CODES}|Rs\\.?)`;
/** A dash after a value joins a range; any other dash set against the number is its sign. */
const SIGN = `(?<![${ALPHANUMERIC}%€)*-])[-–]|(?<=(?:^|[^${ALPHANUMERIC}%])\\*\\*?)[-–]`;
const PREFIX = new RegExp(
  `(?<=(${SIGN})?(?:((?:\\b(?:US|[ACR]))?${SYMBOLS}|\\b${CURRENCY_CODE})[^\\S\\n]?(-)?)?((?<![${ALPHANUMERIC}.)%])\\.)?)`,
  'y',
);
const SCALE =
  /[^\S\n]?(thousand|million|billion|trillion|lakh|crore|bn|mn|Mio|Mrd)s?\b|([kKMB](?![a-zA-Z])|[mb]\b|[千万萬億亿])/y;
const SCALES: Record<string, number> = {
  ...{ k: 3, thousand: 3, 千: 3, 万: 4, 萬: 4, lakh: 5, m: 6, mn: 6, mio: 6, million: 6, crore: 7 },
  ...{ 億: 8, 亿: 8, b: 9, bn: 9, mrd: 9, billion: 9, trillion: 12 },
};
const SUFFIX = new RegExp(
  `[^\\S\\n]?(?:(%|per ?cent\\b|pct\\b)|(¢|cents?\\b|pence\\b)|${SYMBOLS}(?!\\d)|[円元원]|` +
    `(?:${CODES}|dollars?|euros?|yen|rupees?|francs?)\\b)`,
  'iy',
);
const DEGREES = / ?°[CF]?/y;
const CODE = new RegExp(`^(?:${CODES})$`, 'i');

function isUnit(letters: string | undefined): boolean {
  if (!letters) return true;
  const lower = letters.toLowerCase();
  return ONE_LETTER_UNITS.has(letters) || UNITS.has(lower) || ORDINAL_ENDINGS.has(lower) || CODE.test(letters);
}

/** The amount whose first digit is at `index`, unless those digits are part of an id. */
export function amountAt(text: string, index: number): Amount | undefined {
  return read(SEPARATED, text, index) ?? read(PLAIN, text, index);
}

function read(pattern: RegExp, text: string, index: number): Amount | undefined {
  const numeral = matchAt(pattern, text, index)?.[0];
  if (!numeral) return undefined;
  let end = index + numeral.length;
  const tail = matchAt(TAIL, text, end);
  if (!tail) return undefined;
  const [, sign = '', currency = '', innerSign = '', point = ''] = matchAt(PREFIX, text, index) ?? [];
  const [, letters = '', lettersAfterRange] = tail;
  if (!currency && !(isUnit(letters) && isUnit(lettersAfterRange))) return undefined;

  const degrees = matchAt(DEGREES, text, end)?.[0] ?? '';
  const wordEnd = end + letters.length + degrees.length;
  const scaled = matchAt(SCALE, text, end);
  // Without a currency, `5m` is more likely metres or minutes.
  const scale = scaled && (currency || scaled[0] !== 'm') ? (SCALES[(scaled[1] ?? scaled[0]).toLowerCase()] ?? 0) : 0;
  if (scaled && scale) end += scaled[0].length;
  const suffix = matchAt(SUFFIX, text, end);
  end = Math.max(wordEnd, end + (suffix?.[0].length ?? 0));

  let unit: Amount['unit'] = 'plain';
  if (suffix?.[1]) unit = 'percent';
  else if (suffix?.[2]) unit = 'cents';
  else if (suffix || currency) unit = 'money';
  else if (degrees) unit = 'measure';
  else if (letters && !scale) unit = ORDINAL_ENDINGS.has(letters.toLowerCase()) ? 'ordinal' : 'measure';

  const unsigned = currency ? text.lastIndexOf(currency, index) : index - point.length;
  return {
    kind: 'amount',
    start: unsigned - sign.length,
    end,
    numeral: point && !/\D/.test(numeral) ? `0.${numeral}` : numeral,
    negative: Boolean(sign || innerSign),
    unit,
    scale,
    token: letters && !sign && !currency ? `${numeral}${letters}`.toLowerCase() : undefined,
  };
}
