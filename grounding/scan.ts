import { type Amount, amountAt } from './amounts.ts';
import { ALPHANUMERIC, matchAt } from './characters.ts';
import { dateAt } from './dates.ts';
import { emailAt, idOf, phoneAt, tokenAt, urlAt } from './ids.ts';
import type { Literal } from './mention.ts';

export type Mention = Amount | Literal;

const TOKEN_START = new RegExp(`[${ALPHANUMERIC}]|[+(](?=\\d)`, 'g');
/** Words that leave the number they are joined to a number. */
const NUMBER_PREFIX =
  /(?:x(?=\d{1,2}\b)|(?<=\d)x|[Nn][or]\.|(?:[Tt]op|[Тт]оп|[Mm]id|pre|post|under|over|early|late)-)(?=\d)/y;

/**
 * The amounts, dates and ids of a folded text, in order. Replies and sources go through this same reader, so a
 * token is never split in one and whole in the other. Each pattern is bounded or consumes what it reads.
 */
export function* mentionsIn(text: string): Generator<Mention> {
  const mayHoldEmail = text.includes('@');
  let next = 0;
  for (let found = matchAt(TOKEN_START, text, 0); found; found = matchAt(TOKEN_START, text, next)) {
    const { index, 0: first } = found;
    let mention: Mention | undefined;
    if (first === '+' || first === '(') {
      mention = phoneAt(text, index);
      next = index + 1;
    } else {
      mention = mayHoldEmail ? emailAt(text, index) : undefined;
      if (!mention && first <= '9') mention = fromDigit(text, index);
      if (!mention) [mention, next] = fromLetter(text, index);
    }
    if (!mention) continue;
    next = mention.end;
    yield mention;
  }
}

function fromDigit(text: string, index: number): Mention {
  const known = text[index - 1] === '#' ? undefined : (dateAt(text, index) ?? phoneAt(text, index));
  if (known) return known;
  const amount = text[index - 1] === '#' ? undefined : amountAt(text, index);
  return amount ?? idOf(tokenAt(text, index), text, index);
}

function fromLetter(text: string, index: number): [mention: Mention | undefined, next: number] {
  const token = tokenAt(text, index);
  const end = index + token.length;
  const known = (text[end] === ':' || token.includes('.') ? urlAt(text, index) : undefined) ?? dateAt(text, index);
  if (known || !/\d/.test(token)) return [known, end];
  const prefix = matchAt(NUMBER_PREFIX, text, index)?.[0];
  if (prefix && amountAt(text, index + prefix.length)) return [undefined, index + prefix.length];
  // `USD50` and `Rp50.000` are prices, where `RM12` may be a room.
  const digits = index + token.search(/\d/);
  const price = /^(?:[A-Z]{3}|[A-Z]?[a-z]{1,2}\.?)\d|^[A-Z]{2}\d+\.\d\d/.test(token)
    ? amountAt(text, digits)
    : undefined;
  return [price?.start === index ? price : idOf(token, text, index), end];
}
