import { monthNamed } from './months.ts';

const REACH = 24;
const LIST_NUMBER = /(?:^|\n) {0,8}\d{1,3}$/;
/** An initial, or the last part of "e.g.", "z. B." and "p. ej.". After a number, a letter is a unit or a seat. */
const INITIAL = /(?:^|[\s(*])(?<!\d\s)\p{L}$|(?<!\p{L})\p{L}\. ?\p{Ll}{1,2}$|(?<!\p{L})\p{L}\. ?\p{Lu}$/u;
/** An abbreviation with no vowel, such as "Sr.", "Mrs." or "ggf.". After a number, it is a unit instead. */
const CONSONANTS = /(?<![\p{L}\p{M}\d'’./-]|\d\s)[B-DF-HJ-NP-TV-XZb-df-hj-np-tv-xz][b-df-hj-np-tv-xz]{1,3}$/u;
/** What stands before a name or a noun, and has the shape of a word. */
const BEFORE_NAME = /(?<!\p{L})(?:Sra|Srta|Dra|Prof|Sig|Dott|Mme|Mlle|Inc|Co|bzw|inkl|exkl|evtl|ул|им|डॉ)$/u;
const SHORT_WORD = /(?<![\p{L}\p{M}\d])[\p{L}\p{M}]{1,6}$/u;
/** "14. 3. 2027" and "2027. 3. 14.", with a bar for the stop in question. */
const SPACED_DATE = /\d\|\d\d?\. \d|\d\. \d\d?\|\d/;
/** German alone puts a capital after an ordinal, and an article before it. */
const GERMAN_ORDINAL = /\b(?:[aiAI]m|[vV]om|[zZ]u[mr]|[dD](?:e[mnrs]|ie|as)|Ihre?[mnrs]?) \d\d?$/;

/**
 * Whether the full stop at `index` ends a sentence, and not an abbreviation or an ordinal. In doubt it does not, as a
 * sentence that is cut in two is parted from its label.
 */
export function endsSentence(text: string, index: number): boolean {
  const before = text.slice(Math.max(0, index - REACH), index);
  const after = text.slice(index + 1, index + REACH).trimStart();
  if (LIST_NUMBER.test(before) || INITIAL.test(before) || CONSONANTS.test(before) || BEFORE_NAME.test(before))
    return false;
  if (!/[\p{L}\p{M}\d]$/u.test(before)) return true;
  // A sentence may open with an id or an address, such as ann_lee_7.
  if (/^\p{Ll}+(?![\p{L}\d_@]|\.\p{L}{2})/u.test(after)) return false;
  if (/^[\d\p{Sc}]/u.test(after)) return !SHORT_WORD.test(before) && !SPACED_DATE.test(`${before}|${after}`);
  if (!/(?<![\d.,:])\d\d?$/.test(before)) return true;
  const [, word = '', stop] = /^(\p{L}+)(\.)?/u.exec(after) ?? [];
  const month = monthNamed(word.toLowerCase());
  return !GERMAN_ORDINAL.test(before) && !(month && (!month.isDoubtful || stop));
}
