import { amountFact, equivalents, neighboursIn, type Reading, readingsOf, withSharedSuffix } from './amount-facts.ts';
import type { Amount } from './amounts.ts';
import type { Rounding } from './decimal.ts';
import { anyOf, type Fact, type Specific } from './mention.ts';

const lastWords = (words: string) => new RegExp(`(?:${words})[\\s*_\`]*$`, 'i');

const ABOUT = lastWords(
  '\\b(?:about|around|approx\\.?|approximately|roughly|nearly|almost|circa|ca\\.|close to|some|an estimated|' +
    'round(?:s|ed)? to|environ|etwa|rund|ungefähr|aproximadamente|unos|cerca de)|[~≈約约]|около',
);
const ABOUT_AFTER = /^[\s*]*(?:or so|-?ish|\(?(?:approx|rounded))/i;
const ABOVE = lastWords('\\b(?:over|above|more than|at least)');
const BELOW = lastWords('\\b(?:under|below|less than|fewer than|nearly|almost)');
const NEGATIVE = lastWords('\\bnegative|(?:^|\\b(?:is|was|are|of|at|to) )minus');
/** Only words that lead straight to the number count: "fell to 18" does not mean -18. */
const LOSS_BEFORE = lastWords(
  '\\b(?:loss(?:es)?|los[te]|losing|down|f[ae]ll(?:en|s)?|drop(?:ped|s)?|(?:decreas|declin|reduc)\\w+|shr[au]nk|' +
    'deficit|shortfall|debt|ow(?:es?|ed|ing)|overdra\\w+|(?:refund|discount|credit|debit|deduct)\\w*|withdr\\w+|' +
    'charged?|spent|paid|sav(?:es?|ed|ings?)|short|minus|less)' +
    '(?:[\\s:*]+(?:of|by|is|was|be|will|you|us|a|an|total|amount|about|around|roughly|nearly|over)){0,4}:?',
);
const LOSS_AFTER =
  /^[\s*]*(?:[\w°]+ ){0,2}(?:loss|drop|decrease|decline|reduction|deficit|refund(?:ed)?|discount|credit|debit|less|lower|fewer|cheaper|below|off|short|overdrawn|owed|back)\b/i;
const ENDING = lastWords(
  '\\b(?:end(?:s|ing|ed)(?: in| with)?|last (?:\\w+ digits|four)(?: are| is| of)?):?[\\s*]*[#.…]*|[•·]{2}|\\*{4}-?|…',
);

/** Keeps the work for each number in a source bounded, however many precisions a reply uses. */
const MAX_ROUNDING_EXPONENT = 15;

function roundingsFor({ value, precision }: Reading, amount: Amount, before: string, after: string): Rounding[] {
  const leading = value.exponent + value.digits.length - 1;
  /** Trailing zeros may stand for digits that were rounded off, as far as `coarsest`. */
  const upTo = (coarsest: number, direction: Rounding['direction']) => {
    const last = amount.numeral.includes('.') ? precision : Math.max(precision, Math.min(value.exponent, coarsest));
    return Array.from({ length: last - precision + 1 }, (_, n) => ({ direction, exponent: precision + n }));
  };
  const roundings: Rounding[] = [];
  // "About 50" is within a tenth of anything that rounds to it; "about 100" would not be.
  if (ABOUT.test(before) || ABOUT_AFTER.test(after)) {
    roundings.push(...upTo(value.digits >= '5' ? leading : leading - 1, 'nearest'));
  } else if (precision < 0 || amount.scale > 0) roundings.push({ direction: 'nearest', exponent: precision });
  if (!value.negative && ABOVE.test(before)) roundings.push(...upTo(leading - 1, 'down'));
  if (!value.negative && BELOW.test(before)) roundings.push(...upTo(leading - 1, 'up'));
  return roundings;
}

/** What the sources must state for an amount that a model wrote at its place in `text`. */
export function amountClaim(written: Amount, text: string): Omit<Specific, 'text'> {
  const before = text.slice(Math.max(0, written.start - 48), written.start);
  const after = text.slice(written.end, written.end + 32);
  const negative = written.negative || NEGATIVE.test(before);
  const signs = !negative && (LOSS_BEFORE.test(before) || LOSS_AFTER.test(after)) ? [false, true] : [negative];
  const facts: Fact[] = [];
  const roundings: Rounding[] = [];

  const amounts = withSharedSuffix(written, text).flatMap((each) => signs.map((sign) => ({ ...each, negative: sign })));
  for (const amount of amounts) {
    for (const reading of readingsOf(amount)) {
      const allowed = roundingsFor(reading, amount, before, after);
      for (const [denomination, { value, precision }] of equivalents(amount.unit, reading)) {
        facts.push(amountFact(denomination, value));
        for (const { direction, exponent } of allowed) {
          const rounding = { direction, exponent: exponent + precision - reading.precision };
          if (Math.abs(rounding.exponent) > MAX_ROUNDING_EXPONENT) continue;
          roundings.push(rounding);
          facts.push(amountFact(denomination, value, rounding));
        }
      }
    }
  }

  const { numeral, unit, token } = written;
  const whole = unit === 'plain' && !negative && !written.scale && /^\d+(?:[,\s']\d{3})*$/.test(numeral);
  const bare = whole && !/\D/.test(numeral);
  if (token) facts.push(`id:${token}`);
  if (whole) facts.push(`length:${numeral.replace(/\D/g, '')}`);
  if (bare) facts.push(`id:${numeral}`, `date:${numeral}--`);
  if (bare && ENDING.test(before)) {
    return { kind: 'id', proofs: anyOf([`ending:${numeral}`, `date:${numeral}--`]) };
  }
  // Leading zeros belong to a code: 02134 is not 2134.
  if (bare && /^0\d\d|^\d{9}/.test(numeral)) {
    return { kind: 'id', proofs: anyOf(numeral.startsWith('0') ? [`id:${numeral}`] : facts) };
  }
  const neighbours = neighboursIn(written);
  const proofs = [...anyOf(facts), ...(neighbours.length > 0 ? [neighbours] : [])];
  if (unit === 'money' || unit === 'cents') return { kind: 'money', proofs, roundings };
  return { kind: bare && numeral.length <= 2 ? 'count' : 'number', proofs, roundings };
}
