// Currencies: their spellings in each language, and their minor units.
import { ALPHANUMERIC, wordSet } from './characters.ts';
import { CODES, CURRENCIES, SYMBOLS, TRADED_CODES } from './locale-data.ts';
import type { Unit } from './mention.ts';
import { lazyTable } from './spellings.ts';

const ALL_CODES = wordSet(CODES);
/** Only traded codes count by themselves, as the others are also words, brands and airports: ALL, AMD, MAD. */
export const TRADED = wordSet(TRADED_CODES);
const symbols = lazyTable(SYMBOLS);
const names = lazyTable(CURRENCIES);

/** From ISO 4217, which payment systems follow. CLDR has the digits that people write, which can be fewer. */
const NO_MINOR_UNIT = wordSet('BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF');
const THOUSANDTHS = wordSet('BHD IQD JOD KWD LYD OMR TND');

export const minorDigitsOf = (code = '') => (NO_MINOR_UNIT.has(code) ? 0 : THOUSANDTHS.has(code) ? 3 : 2);

export const isCode = (name: string) => ALL_CODES.has(name);
export const currenciesOf = (unit: Unit | undefined): string[] => unit?.names.filter(isCode) ?? [];

/** The codes that a symbol, a code or a name can stand for, the most traded first. */
export function currencyNamed(written: string): string[] | undefined {
  const code = written.toUpperCase();
  // In lower case, "try" is a verb.
  if (TRADED.has(code) && (code === written || code !== 'TRY')) return [code];
  return symbols().get(written) ?? names().get(written.toLowerCase());
}

/** Any code counts beside a numeral that looks like a price. */
export function currencyBeside(numeral: string, written: string): string[] | undefined {
  return currencyNamed(written) ?? (isCode(written) && /[.,\s]|\d{3}/.test(numeral) ? [written] : undefined);
}

const MAX_PREFIX = 6;
const IN_TOKEN = new RegExp(`[${ALPHANUMERIC}]`);
const SIGN = /\p{Sc}/u;

/** The symbol or code that ends at `end`, before `numeral`. Names come after their number. */
export function currencyBefore(
  text: string,
  end: number,
  numeral: string,
): { start: number; codes: string[] } | undefined {
  const last = text[end - 1] === '.' && /(?:Rs|kr|Rp)\.$/.test(text.slice(Math.max(0, end - 3), end)) ? end - 1 : end;
  for (let start = Math.max(0, last - MAX_PREFIX); start < last; start++) {
    if (IN_TOKEN.test(text.charAt(start - 1)) && !SIGN.test(text.charAt(start))) continue;
    const written = text.slice(start, last);
    const isPrice = TRADED.has(written) || (isCode(written) && /[.,]\d/.test(numeral));
    const codes = isPrice ? [written] : /^[\u3000-\u9fff]/.test(written) ? undefined : symbols().get(written);
    // In "5 € 7 €", the first symbol belongs to the 5, and is not a prefix of the 7.
    if (codes && !/(?:^|[^\w:/.-])\d[\d.,]*\s?$/.test(text.slice(Math.max(0, start - 12), start)))
      return { start, codes };
    if (codes && !/\s/.test(text.charAt(end))) return { start, codes };
  }
  return undefined;
}
