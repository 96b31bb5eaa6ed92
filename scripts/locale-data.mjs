// Writes grounding/locale-data.ts from this runtime's CLDR. The table is committed, because a verdict must be the
// same in a replay under any other version of ICU.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const list = (words) => words.trim().split(/\s+/);

/** Each with the currency of its country. */
const LOCALES = list(`en:USD en-GB:GBP en-IN:INR en-PK:PKR en-KE:KES es:EUR es-MX:MXN es-PE:PEN fr:EUR fr-CA:CAD de:EUR
  de-AT:EUR de-CH:CHF pt:BRL pt-PT:EUR it:EUR nl:EUR ca:EUR ru:RUB uk:UAH pl:PLN cs:CZK sk:EUR hu:HUF ro:RON bg:BGN hr:EUR
  sr:RSD sl:EUR lt:EUR lv:EUR et:EUR el:EUR tr:TRY sv:SEK da:DKK nb:NOK fi:EUR ar-EG:EGP ar-SA:SAR ar-AE:AED ar-JO:JOD
  ar-MA:MAD he:ILS fa:IRR ur:PKR hi:INR bn:BDT mr:INR ta:INR te:INR id:IDR ms:MYR fil:PHP sw:TZS vi:VND th:THB ja:JPY ko:KRW
  zh:CNY zh-TW:TWD zh-HK:HKD`).map((entry) => entry.split(':'));
/** The most traded first, since a shared symbol is taken for its first currency where nothing says otherwise. */
const TRADED = list('USD EUR JPY GBP CNY CHF AUD CAD HKD SGD INR KRW SEK MXN NZD NOK BRL ZAR PLN DKK AED RUB TRY');
/** Abroad, the nouns of the others are too rare to outweigh their homonyms: "von" is the won in several languages. */
const KNOWN_BY_NOUN = list('USD EUR JPY GBP CNY CHF INR MXN SEK RUB');
const ENGLISH = new Intl.DisplayNames('en', { type: 'currency' });
const CURRENCIES = [...new Set([...TRADED, ...Intl.supportedValuesOf('currency')])].filter(
  (code) => !ENGLISH.of(code).includes('('),
);
const UNITS = list(`millisecond second minute hour day week month year gram kilogram ounce pound millimeter centimeter
  meter kilometer inch foot yard mile milliliter liter gallon celsius fahrenheit percent`);
/** Names of a currency that are far more often something else after a number. */
const ORDINARY = list(
  'real reales reali won rand sol de lire punta juan juana jen piso pes pesa pesas pesi frank franco sucre sucres corona liber yeni laria ブル లు כתר đô сша',
);
/** Where a language has no name for a currency, CLDR gives the English one, whose first word is no noun. */
const ADJECTIVES = new Set(CURRENCIES.map((code) => /^\w+(?= )/.exec(ENGLISH.of(code).toLowerCase())?.[0]));
/** One of each plural category. */
const COUNTS = [1, 2, 3, 5, 11, 21, 100, 1.5];

const tables = { MONTHS: {}, SHORT_MONTHS: {}, CLOCK_WORDS: {}, SCALES: {}, UNITS: {}, SYMBOLS: {}, CURRENCIES: {} };
const clean = (text) =>
  text
    .replace(/\p{Cf}/gu, '')
    .replace(/\s+/g, ' ')
    .replace(/[’ʼ]/g, "'")
    .replace(/^ |[. ]+$/g, '');
function add(table, spelling, meaning, { keepsCase = false } = {}) {
  const key = keepsCase ? clean(spelling) : clean(spelling).toLowerCase();
  if (table === 'CURRENCIES' && ORDINARY.includes(key)) return;
  if (key && !/[\d|(]|^[^\P{sc=Latn}dghlms]$/u.test(key)) tables[table][key] = new Set(tables[table][key]).add(meaning);
}
const partOf = (parts, wanted) => parts.findLast(({ type }) => type === wanted)?.value ?? '';
const numberParts = (locale, options, value) =>
  new Intl.NumberFormat(locale, { numberingSystem: 'latn', ...options }).formatToParts(value);
const dateParts = (locale, options, time) =>
  new Intl.DateTimeFormat(locale, {
    timeZone: 'UTC',
    calendar: 'gregory',
    numberingSystem: 'latn',
    ...options,
  }).formatToParts(time);

function addDates(locale) {
  for (let month = 1; month <= 12; month++) {
    for (const [table, width] of Object.entries({ MONTHS: 'long', SHORT_MONTHS: 'short' })) {
      for (const beside of [{}, { day: 'numeric' }, { day: 'numeric', year: 'numeric' }]) {
        const parts = dateParts(locale, { month: width, ...beside }, Date.UTC(2027, month - 1, 14));
        const name = partOf(parts, 'month');
        add(table, name, month);
        // Hebrew joins a preposition to the name.
        const joined = /\p{L}+$/u.exec(parts[parts.findIndex(({ type }) => type === 'month') - 1]?.value ?? '');
        if (joined) add(table, joined[0] + name, month);
      }
    }
  }
  for (const hour of [3, 9, 15, 19, 22]) {
    const time = Date.UTC(2027, 0, 1, hour);
    add(
      'CLOCK_WORDS',
      partOf(dateParts(locale, { hour: 'numeric', hourCycle: 'h23' }, time).slice(-1), 'literal'),
      'hour',
    );
    add(
      'CLOCK_WORDS',
      partOf(dateParts(locale, { hour: 'numeric', hour12: true, dayPeriod: 'long' }, time), 'dayPeriod'),
      'hour',
    );
  }
}

function addScales(locale) {
  for (const compactDisplay of ['long', 'short']) {
    for (let power = 3; power <= 12; power++) {
      for (const count of [1, 2, 5, 1.5]) {
        const parts = numberParts(locale, { notation: 'compact', compactDisplay }, count * 10 ** power);
        const words = parts.filter(({ type }) => type === 'compact').map(({ value }) => value);
        if (partOf(parts, 'integer').length === 1 && !/^[a-z]?\.?$/i.test(words.join('')))
          add('SCALES', words.join(' '), power);
      }
    }
  }
}

function addUnits(locale) {
  for (const unit of UNITS) {
    for (const unitDisplay of ['long', 'short']) {
      for (const count of COUNTS) {
        const parts = numberParts(locale, { style: 'unit', unit, unitDisplay }, count);
        if (parts[0].type === 'integer' && /^[\p{L}°]/u.test(partOf(parts, 'unit')))
          add('UNITS', partOf(parts, 'unit'), unit);
      }
    }
  }
  // "In 3 Tagen" has a case that a unit alone does not show.
  for (const unit of list('minute hour day week month year')) {
    const last = new Intl.RelativeTimeFormat(locale).formatToParts(3, unit).at(-1);
    if (/^ \p{L}+$/u.test(last.value)) add('UNITS', last.value, unit);
  }
}

function addCurrencies(locale, own) {
  const shown = (currency, currencyDisplay, count) =>
    partOf(
      numberParts(
        locale,
        { style: 'currency', currency, currencyDisplay, minimumFractionDigits: 0, maximumFractionDigits: 1 },
        count,
      ),
      'currency',
    );
  const wordsOf = (name) =>
    clean(name)
      .toLowerCase()
      .split(/[ ・-]/);
  // Whether the language says "dollars" before the country or after it.
  const nounAt = wordsOf(shown('CAD', 'name', 5))[0] === wordsOf(shown('AUD', 'name', 5))[0] ? 0 : -1;
  const nouns = new Map();
  const names = [];
  for (const currency of CURRENCIES) {
    for (const symbol of [shown(currency, 'symbol', 5), shown(currency, 'narrowSymbol', 5)]) {
      // Letters alone are a symbol only at home: "Le" and "KM" are words elsewhere.
      const isSymbol = /\p{Sc}/u.test(symbol) || (currency === own && !/^[A-Z]$/.test(symbol));
      if (isSymbol && symbol !== currency) add('SYMBOLS', symbol, currency, { keepsCase: true });
    }
    for (const name of new Set(COUNTS.map((count) => shown(currency, 'name', count)))) {
      if (name === currency) continue;
      if (locale === 'en' || currency === own || TRADED.includes(currency)) add('CURRENCIES', name, currency);
      names.push([name.toLowerCase(), currency]);
      const noun = wordsOf(name).at(nounAt);
      nouns.set(noun, new Set(nouns.get(noun)).add(currency));
    }
  }
  for (const [noun, currencies] of nouns) {
    // Some names are one word, as 米ドル is.
    for (const [name, currency] of names)
      if (!/^[a-z]{1,4}$/.test(noun) && name.endsWith(noun)) currencies.add(currency);
    const isKnown = [own, ...(locale === 'en' ? TRADED : KNOWN_BY_NOUN)].some((code) => currencies.has(code));
    if (isKnown && noun.length > (/[a-z]/.test(noun) ? 2 : 0) && !ADJECTIVES.has(noun))
      for (const currency of currencies) add('CURRENCIES', noun, currency);
  }
}

for (const [locale, own] of LOCALES) {
  addDates(locale);
  addScales(locale);
  addUnits(locale);
  addCurrencies(locale, own);
}
// In common use, and not in CLDR.
for (const word of list("o'clock uur heures 点 點 बजे")) add('CLOCK_WORDS', word, 'hour');
for (const [symbol, codes] of Object.entries({
  RMB: 'CNY',
  TL: 'TRY',
  Rs: 'INR LKR NPR',
  руб: 'RUB',
  元: 'CNY TWD HKD',
  '₨': 'INR PKR',
}))
  for (const code of list(codes)) add('SYMBOLS', symbol, code, { keepsCase: true });
for (const [word, power] of Object.entries({ lakh: 5, lakhs: 5, crore: 7, crores: 7, 千: 3 }))
  add('SCALES', word, power);
for (const [word, unit] of Object.entries({
  lbs: 'pound',
  kgs: 'kilogram',
  kilo: 'kilogram',
  kilos: 'kilogram',
  hrs: 'hour',
  metres: 'meter',
  litres: 'liter',
  kilometres: 'kilometer',
}))
  add('UNITS', word, unit);

function written(table) {
  const spellings = new Map();
  for (const [spelling, meanings] of Object.entries(table)) {
    const key = [...meanings].sort((a, b) => CURRENCIES.indexOf(a) - CURRENCIES.indexOf(b)).join(' ');
    spellings.set(key, [...(spellings.get(key) ?? []), spelling]);
  }
  return [...spellings].map(([meanings, each]) => `${meanings}=${each.sort().join('|')}`).join('\n');
}

writeFileSync(
  join(import.meta.dirname, '../grounding/locale-data.ts'),
  [
    `// Written by scripts/locale-data.mjs from CLDR ${process.versions.cldr}, © Unicode, Inc., under the Unicode License v3.\n` +
      '// Each line of a table is `meaning meaning=spelling|spelling`.',
    `export const TRADED_CODES: string =\n  '${TRADED.join(' ')}';`,
    `export const CODES: string = \`${CURRENCIES.join(' ')}\`;`,
    ...Object.entries(tables).map(([name, table]) => `export const ${name}: string = \`${written(table)}\`;`),
  ]
    .join('\n\n')
    .concat('\n'),
);
