import { amountClaim } from './amount-claims.ts';
import { fold, matchAt } from './characters.ts';
import { shortDateProofs } from './dates.ts';
import type { Specific } from './mention.ts';
import { fragmentsOf, quotationsIn } from './quotations.ts';
import { type Mention, mentionsIn } from './scan.ts';

/** `1.`, `2)`, `(3)` or `Step 4:` at the start of a line, under any Markdown. */
const LIST_NUMBER =
  /(?<=(?:^|\n)[ \t>#*_(-]{0,16})\d{1,3}[.)](?=[\s*_]|$)|(?<=(?:^|\n)[ \t>#*_-]{0,16}(?:Step|Option) )\d\d?\b/y;
/** The number in "last 4 digits" describes the id that follows. */
const DIGIT_COUNT = /(?<=\blast )\d digits/iy;
const SHORT_DATE = /(?<=(?<![\d/.])(\d\d?)\/(\d\d?))(?![\d/])|(?<=(?<![\d/.])(\d\d?))\/(\d\d?)(?![\d/])/y;

/** The things in a model's text that evidence can bear out, in order. Citation labels must already be removed. */
export function specificsIn(text: string): Specific[] {
  const folded = fold(text);
  const specifics: Specific[] = [];
  const mentions = [...mentionsIn(folded)];
  let taken = 0;
  const takeUntil = (index: number) => {
    const from = taken;
    while ((mentions[taken]?.start ?? Infinity) < index) taken++;
    return mentions.slice(from, taken);
  };
  const add = (mention: Mention) => {
    const claim = claimOf(mention, folded);
    if (claim) specifics.push({ text: text.slice(mention.start, mention.end), ...claim });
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

function claimOf(mention: Mention, text: string): Omit<Specific, 'text'> | undefined {
  if (mention.kind !== 'amount') return { kind: mention.kind, proofs: mention.proofs };
  const { unit, start, end } = mention;
  if (unit === 'ordinal' || matchAt(LIST_NUMBER, text, start) || matchAt(DIGIT_COUNT, text, start)) return undefined;
  const claim = amountClaim(mention, text);
  const [first, second] = matchAt(SHORT_DATE, text, end)?.slice(1).filter(Boolean) ?? [];
  if (claim.kind === 'count' && first && second) claim.proofs.push(...shortDateProofs(first, second));
  return claim;
}
