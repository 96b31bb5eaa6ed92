import { amountClaim } from './amount-claims.ts';
import { fold, matchAt } from './characters.ts';
import { possibleDate } from './dates.ts';
import { compoundDurations } from './durations.ts';
import type { Specific } from './mention.ts';
import { seriesOf } from './names.ts';
import { fragmentsOf, quotationsIn } from './quotations.ts';
import { type Mention, mentionsIn } from './scan.ts';

/** `1.`, `2)`, `(3)` or `Schritt 4:` at the start of a line, under any Markdown. */
const LIST_NUMBER =
  /(?<=(?:^|\n)[ \t>#*_(-]{0,16})\d{1,3}[.)](?=[\s*_]|$)|(?<=(?:^|\n)[ \t>#*_-]{0,16}[\p{L}\p{M}]{2,12} ?)\d(?=[*_]{0,2} ?:(?!\d))|(?<=(?:^|\n)[ \t>#*_-]{0,16}(?:Step|Option) )\d\d?\b/uy;
/** The number in "top 5" is the reply's own choice, and needs no evidence. Most languages have borrowed the word. */
const TOP = /(?<=(?:\btop|топ|トップ|上位|상위)[ -]?)\d\d?(?![\d.,]?\d| ?%)/iy;
/** The 4 in "the last 4 digits are 4242" describes what follows. */
const FOUR_DIGITS = /4\D{1,40}(\d{4})(?!\d)/y;
/** Up to here, a count is given without its unit. */
const SMALL_COUNT = 12;

/** The things in a model's text that evidence can bear out, in order. Citation labels must already be removed. */
export function specificsIn(text: string): Specific[] {
  const folded = fold(text);
  const specifics: Specific[] = [];
  const mentions = [...mentionsIn(folded)];
  const durations = compoundDurations(mentions, folded);
  let taken = 0;
  const takeUntil = (index: number) => {
    const from = taken;
    while ((mentions[taken]?.start ?? Infinity) < index) taken++;
    return mentions.slice(from, taken);
  };
  const add = (mention: Mention) => {
    const claim = claimOf(mention, folded);
    if (!claim) return;
    const together = durations.get(mention);
    if (together) claim.proofs.push([together]);
    specifics.push({ text: text.slice(mention.start, endOf(mention)), ...claim });
  };

  for (const { start, end, content } of quotationsIn(folded)) {
    takeUntil(start).forEach(add);
    const [first] = takeUntil(end);
    const fragments = fragmentsOf(content);
    // Marks around one id or amount only set it off, so it may still be formatted freely.
    if (first && folded.slice(first.start, first.end) === content.replace(/[.,]$/, '')) add(first);
    else if (fragments.length > 0) {
      specifics.push({ text: text.slice(start + 1, end - 1).trim(), kind: 'quotation', proofs: [], fragments });
    }
  }
  takeUntil(Infinity).forEach(add);
  return specifics;
}

/** Extends a figure over its unit, so that a correction names "26 lb" and not just "26". */
function endOf(mention: Mention): number {
  if (mention.kind !== 'amount' || mention.unit?.isDoubtful || Number(mention.numeral) <= SMALL_COUNT)
    return mention.end;
  return mention.unitEnd ?? mention.end;
}

function claimOf(mention: Mention, text: string): Omit<Specific, 'text'> | undefined {
  const { start, end } = mention;
  if (mention.kind !== 'amount') {
    const series = seriesOf(text.slice(start, end));
    return series ? { kind: 'name', proofs: mention.proofs, series } : { kind: mention.kind, proofs: mention.proofs };
  }
  if (
    mention.form === 'ordinal' ||
    /[ºª]/.test(text.charAt(end)) ||
    matchAt(LIST_NUMBER, text, start) ||
    matchAt(TOP, text, start)
  )
    return undefined;
  const claim = amountClaim(mention, text);
  claim.proofs.push(...possibleDate(mention, text).proofs);
  const ending = matchAt(FOUR_DIGITS, text, start)?.[1];
  if (ending && claim.kind === 'count') claim.proofs.push([`tail:${ending}`]);
  return claim;
}
