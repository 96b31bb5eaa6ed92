import { passesLuhn } from './checksums.ts';
import { type Cue, type CueReader, isReadable } from './cues.ts';
import { digitsOf, eachMatch, type Graded, matchAt } from './matches.ts';

const NUMBER =
  /\b\d{4}(?:\d{8,15}|([ .-]| - | {2})(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}(?:\1\d{1,4}(?:\1\d{3})?)?))\b(?!\.\d)/g;
/** Visa, Mastercard, Mir, American Express, Diners Club, JCB, Discover and UnionPay, at their usual lengths. */
const ISSUED =
  /^(?:(?:4\d{3}|5[1-5]\d\d|220[0-4]|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720|352[89]|35[3-8]\d|6011|64[4-9]\d|6[25]\d\d)\d{12}|3[47]\d{13}|3(?:0[0-5]|[689]\d)\d{11})$/;
/** With the rarer issuers and lengths, which barcodes and 64-bit ids often share. */
const PERHAPS_ISSUED =
  /^(?:4\d{12}(?:\d{6})?|(?:5[06-8]|6\d)\d{10,17}|3[05689]\d{13,17}|8[12]\d{14}|(?:1800|2131)\d{11})$/;
const AFTER_DECIMAL_POINT = /(?<=\d\.)/y;
const CONTINUES_AN_ID = /(?<=\w[-/:]|#|\w\w\d\d )/y;
const ID_GOES_ON = /-\w| \d{4}\b(?![/-])/y;
const LONGEST_GROUPED_DIGITS = 19;

function judge(digits: string, isGrouped: boolean, isPartOfId: boolean, cue: Cue | undefined) {
  if (isReadable(cue)) {
    // After an order's cue, as in "put the order on 4242 …", a valid card number is still most likely a card.
    if (!ISSUED.test(digits) || !passesLuhn(digits)) return undefined;
    return isGrouped && !isPartOfId && !cue?.isKey ? 'certain' : 'likely';
  }
  const isCued = cue?.kind === 'card';
  if (!passesLuhn(digits)) {
    const looksMistyped = isGrouped && !isPartOfId && ISSUED.test(digits);
    return looksMistyped || (isCued && (cue.direct || /^[3-6]/.test(digits))) ? 'likely' : undefined;
  }
  const isUsual = ISSUED.test(digits);
  if (!isUsual && !PERHAPS_ISSUED.test(digits)) return isCued ? 'likely' : undefined;
  if (isCued) return 'certain';
  if (isPartOfId) return isUsual ? 'likely' : undefined;
  const isOtherId = cue && (cue.direct || cue.kind === 'reference' || cue.kind === 'account');
  if (isUsual && isGrouped && !cue?.direct) return 'certain';
  return !isOtherId && (isUsual || (isGrouped && digits.length === LONGEST_GROUPED_DIGITS)) ? 'certain' : 'likely';
}

export function findCards(text: string, cueAt: CueReader): Graded[] {
  const cards: Graded[] = [];
  eachMatch(text, NUMBER, ({ 0: value, 1: separator, index: start }, matchEnd) => {
    if (matchAt(text, start, AFTER_DECIMAL_POINT)) return;
    let digits = digitsOf(value);
    let end = matchEnd;
    // A fifth group is more often the security code.
    if (separator && digits.length === LONGEST_GROUPED_DIGITS && passesLuhn(digits.slice(0, 16))) {
      digits = digits.slice(0, 16);
      end -= separator.length + 3;
    }
    const isPartOfId = Boolean(matchAt(text, start, CONTINUES_AN_ID) || matchAt(text, end, ID_GOES_ON));
    const verdict = judge(digits, Boolean(separator), isPartOfId, cueAt(start, end));
    if (verdict) cards.push({ start, end, kind: 'CARD', certain: verdict === 'certain' });
    // The first group may have been a year or a postcode, with the card after it.
    else if (separator) NUMBER.lastIndex = start + 4;
  });
  return cards;
}
