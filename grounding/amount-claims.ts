import type { Rounding } from '../values/decimal.ts';
import {
  amountForm,
  convertedForms,
  equivalents,
  neighboursIn,
  type Reading,
  readingsOf,
  withSharedSuffix,
} from './amount-forms.ts';
import { type Amount, isScaled } from './amounts.ts';
import { hedgesAround } from './hedges.ts';
import { measuresOf } from './measures.ts';
import { anyOf, type NormalForm, type Specific } from './mention.ts';

/** What hides the start of a number, as in `•••• 4242`. */
const MASK = /(?:[•·]{2}|\*{4}-?|…|\.{3})[\s*_`]*$/;

/** Keeps the work for each number in a source bounded, however many precisions a reply uses. */
const MAX_ROUNDING_EXPONENT = 15;

function roundingsFor({ value, precision }: Reading, amount: Amount, hedges: Rounding['direction'][]): Rounding[] {
  const leading = value.exponent + value.digits.length - 1;
  // With no hedge, only decimals may be rounded off: not a price's cents, and not 2.6 to a count of 3.
  const mayBeRounded = precision !== 0 || (leading > 0 && amount.form !== 'money');
  if (hedges.length === 0) return mayBeRounded ? [{ direction: 'nearest', exponent: precision }] : [];
  return hedges.flatMap((direction) => {
    if (direction !== 'nearest' && value.negative) return [];
    // Only a figure that starts with 5 or more may be rounded to one digit: "about 50" is within a tenth, and "about
    // 100" is not.
    const coarsest = direction === 'nearest' && value.digits >= '5' ? leading : leading - 1;
    // Trailing zeros may stand for digits that were rounded off.
    const last =
      precision < 0 || /\.\d\d?$/.test(amount.numeral)
        ? precision
        : Math.max(precision, Math.min(value.exponent, coarsest));
    return Array.from({ length: last - precision + 1 }, (_, n) => ({ direction, exponent: precision + n }));
  });
}

/** An unsigned amount may be negative, as words such as "a refund of" carry the sign. A temperature may not. */
function signsOf({ sign, unit }: Amount): Amount['sign'][] {
  return sign || measuresOf(unit).some(({ dimension }) => dimension === 'temperature') ? [sign] : ['', '-'];
}

/** What the sources must state for an amount that a model wrote at its place in `text`. */
export function amountClaim(written: Amount, text: string): Omit<Specific, 'text'> {
  const { numeral, form, token, start, end } = written;
  const before = text.slice(Math.max(0, start - 24), start);
  const hedges = hedgesAround(before, text.slice(written.unitEnd ?? end, (written.unitEnd ?? end) + 16));
  const forms: NormalForm[] = [];
  const roundings: Rounding[] = [];

  const shared = withSharedSuffix(written, text);
  for (const amount of shared.flatMap((each) => signsOf(each).map((sign) => ({ ...each, sign })))) {
    for (const reading of readingsOf(amount, { isClaim: true })) {
      const allowed = roundingsFor(reading, amount, hedges);
      forms.push(...convertedForms(reading.value, amount.unit));
      for (const [denomination, { value, precision }] of equivalents(amount, reading)) {
        forms.push(amountForm(denomination, value));
        for (const { direction, exponent } of allowed) {
          const rounding = { direction, exponent: exponent + precision - reading.precision };
          if (Math.abs(rounding.exponent) > MAX_ROUNDING_EXPONENT) continue;
          roundings.push(rounding);
          forms.push(amountForm(denomination, value, rounding));
        }
      }
    }
  }

  const whole = form === 'plain' && written.sign !== '-' && !isScaled(written) && /^\d+(?:[,\s']\d{3})*$/.test(numeral);
  const bare = whole && !/\D/.test(numeral);
  const unit = written.unit;
  if (token) forms.push(`id:${token}`);
  if (whole) forms.push(`length:${numeral.replace(/\D/g, '')}`);
  if (bare) forms.push(`id:${numeral}`, `date:${numeral}--`);
  // Allows "ending in 4242", in any language. Three digits count only with a leading zero, as they match by chance.
  const endings = bare && numeral.length > 2 && (!unit || unit.isDoubtful) ? [`tail:${numeral}`] : [];
  if (bare && MASK.test(before)) return { kind: 'id', proofs: anyOf([`ending:${numeral}`, `date:${numeral}--`]) };
  // Leading zeros belong to a code: 02134 is not 2134.
  if (bare && /^0\d\d|^\d{9}/.test(numeral)) {
    return { kind: 'id', proofs: anyOf(numeral.startsWith('0') ? [`id:${numeral}`, ...endings] : forms) };
  }
  const neighbours = neighboursIn(written);
  const proofs = [
    ...anyOf([...forms, ...(numeral.length === 4 ? endings : [])]),
    ...(neighbours.length > 0 ? [neighbours] : []),
  ];
  if (form === 'money' || form === 'cents') return { kind: 'money', proofs, roundings, unit };
  return { kind: bare && numeral.length <= 2 ? 'count' : 'number', proofs, roundings, unit };
}
