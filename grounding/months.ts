import { MONTHS, SHORT_MONTHS } from './locale-data.ts';
import { lazyTable } from './spellings.ts';

const long = lazyTable(MONTHS);
const short = lazyTable(SHORT_MONTHS);

/** Records in any language abbreviate as English does. */
const ABBREVIATION = /^(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)$/i;
/** Long names that are common words too. */
const ORDINARY = /^(?:may|march|mar|[Mm]ac|marca)$/;
/** English, Hungarian and Lithuanian put the day after the month. In "en mars 3 vols", 3 is no day. */
const LEADING = /^(?:\p{Lu}|\p{L}+(?:ár|ius|ilis|us|ber|ary|ril|une|uly|ust)$)/u;

export interface Month {
  /** Several where languages differ: "listopad" is October in Croatian and November in Polish. */
  numbers: string[];
  /** It may be an ordinary word, as most short names are in some language: "set", "ago", "out". */
  isDoubtful: boolean;
  /** Whether a number after it is its day. */
  leads: boolean;
}

export function monthNamed(written: string): Month | undefined {
  const name = written.toLowerCase();
  const numbers = long().get(name) ?? short().get(name);
  if (!numbers) return undefined;
  const isAbbreviation = ABBREVIATION.test(name);
  const isDoubtful = ORDINARY.test(written) || !(isAbbreviation || long().has(name));
  return { numbers, isDoubtful, leads: isAbbreviation || isDoubtful || LEADING.test(written) };
}
