import { amountFact, amountFacts, parseNumeral, valueFacts } from './amount-facts.ts';
import { epochFacts } from './dates.ts';
import { decimal, type Rounding } from './decimal.ts';
import type { Piece } from './json.ts';
import type { Fact } from './mention.ts';
import { mentionsIn } from './scan.ts';

const JSON_NUMBER = /^(-?)(\d{1,64}(?:\.\d{1,64})?(?:e[+-]?\d{1,3})?)$/i;
const TIME_KEY = /time|date|created|updated|expir|(?:^|_)(?:at|ts|start|end)$/i;

const SMALL = 'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen'
  .concat(' seventeen eighteen nineteen')
  .split(' ');
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const NUMBER_WORD = new RegExp(
  `\\b(?:(${TENS.join('|')})(?:[- ](${SMALL.slice(1, 10).join('|')}))?|(${SMALL.join('|')}))\\b(?![- ](?:hundred|thousand|[mb]illion))`,
  'gi',
);

function* spelledNumbers(text: string): Generator<Fact> {
  if (text.search(NUMBER_WORD) < 0) return;
  for (const [, tens, units, small] of text.matchAll(NUMBER_WORD)) {
    const ones = SMALL.indexOf((units ?? small ?? 'zero').toLowerCase());
    const value = ones + (tens ? 20 + 10 * TENS.indexOf(tens.toLowerCase()) : 0);
    yield amountFact('number', decimal(String(value), 0));
  }
}

/** Passes what a folded piece of a source states to `state`, until that returns true. */
export function readFacts(piece: Piece, roundings: Rounding[], state: (fact: Fact) => boolean): void {
  if (piece.type === 'length') return void state(`length:${piece.length}`);
  const { type, text, key, inCents } = piece;
  if (text.length <= 13 && (TIME_KEY.test(key) || key.endsWith('At'))) epochFacts(text).some(state);

  // A JSON number has one reading: 1.200 is never twelve hundred.
  const [, sign, numeral] = (type === 'literal' && JSON_NUMBER.exec(text)) || [];
  if (numeral) {
    const { value } = parseNumeral(numeral, '.', sign === '-');
    if (!/\D/.test(text)) state(`id:${text}`);
    return void valueFacts(inCents ? 'cents' : 'number', value, roundings).some(state);
  }
  if (type === 'text') for (const fact of spelledNumbers(text)) if (state(fact)) return;
  if (!/[\d.]/.test(text)) return;
  for (const mention of mentionsIn(text)) {
    const facts = mention.kind === 'amount' ? amountFacts(mention, text, inCents, roundings) : mention.facts;
    if (facts.some(state)) return;
  }
}
