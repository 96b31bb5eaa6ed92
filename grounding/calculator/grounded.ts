// A calculation whose result may be cited. Without these checks, any figure could be made into evidence by calculating it.

import { shift } from '../../values/decimal.ts';
import { amountForm, parseNumeral } from '../amount-forms.ts';
import { fold } from '../characters.ts';
import { MEASURES, type Measure, ratioOf } from '../measures.ts';
import { anyOf, type Specific } from '../mention.ts';
import { isLess, parseRational, roundTo } from '../rational.ts';
import { specificsIn } from '../specifics.ts';
import { unsupported } from '../unsupported.ts';
import { calculate, type Operand } from './calculate.ts';
import { moneyIn } from './money.ts';

export interface Grounds {
  /** Results, memories, the instructions and the time. */
  records: string[];
  /** What the other party wrote. Its figures may be calculated with, but that does not make them records. */
  hearsay: string[];
  /** Whether hearsay is enough by itself, as it is from staff. */
  trustsHearsay: boolean;
  now?: string;
}

/** Numbers that arithmetic needs and no evidence states. */
const CONSTANT = /^(\d|1[0-2]|24|32|52|60|365|365\.25|3600|10{2,9}|0?\.5)$/;
const MAX_CONSTANTS = 3;
const HUNDREDTHS = ['percent', 'cents', 'minor'] as const;
const CONVERTED = 'kilogram:pound ounce:gram mile:kilometer inch:centimeter meter:foot gallon:liter celsius:fahrenheit';
const FACTORS = CONVERTED.split(' ').flatMap((pair) => {
  const [a, b] = pair.split(':').map((name) => MEASURES.get(name)) as [Measure, Measure];
  return [ratioOf(a, b), ratioOf(b, a)];
});

/** Such as 2.2 or 2.20462 for kilograms to pounds. */
function isFactor(numeral: string): boolean {
  const places = numeral.split('.')[1]?.length ?? 0;
  if (places === 0 || places > 12 || numeral.replace(/^[0.]+|\./g, '').length < 2) return false;
  const value = parseRational(numeral);
  return FACTORS.map((factor) => roundTo(factor, places)).some(
    (factor) => !isLess(factor, value) && !isLess(value, factor),
  );
}

/** The claims that prove an operand was shown. Unlike a figure in a reply, an operand has one reading and no hedge. */
function claimsOf({ text, measure, isMoment }: Operand, expression: string): Specific[] {
  if (isMoment) return specificsIn(text);
  const [written] = specificsIn(`= ${text} ${measure ?? ''}`);
  const { value } = parseNumeral(text, '.', false);
  const forms = [value, { ...value, negative: true }].flatMap((each) => [
    ...(['number', ...HUNDREDTHS] as const).map((denomination) => amountForm(denomination, each)),
    // 91.35 may be on record in cents, and 15% as 0.15.
    ...(text.includes('.') ? HUNDREDTHS.map((denomination) => amountForm(denomination, shift(each, 2))) : []),
    ...(expression.includes(`${text}%`) ? [amountForm('number', shift(each, -2))] : []),
  ]);
  // A long result may be used again with fewer decimals.
  const isKept = (form: string) => /^(?:measure|length|date):|:nearest-/.test(form);
  forms.push(...(written?.proofs.flat().filter(isKept) ?? []));
  // In `28 - 15`, each may be the day or the hour of a date.
  if (/^\d\d?$/.test(text) && new RegExp(`\\b${text} *[-+] *\\d|\\d *[-+] *${text}\\b`).test(expression)) {
    forms.push(...['day', 'month', 'hour', 'minute'].map((part) => `${part}:${Number(text)}`));
  }
  const unit = measure ? { names: [measure] } : undefined;
  return [{ text, kind: 'number', proofs: anyOf(forms), roundings: written?.roundings, unit }];
}

/** Whether arithmetic may need this number to convert a unit or a share. */
export const isConversion = (numeral: string) => CONSTANT.test(numeral) || isFactor(numeral);

/** Whether the sources hold a number that a program computes with. */
export const isOperandIn = (numeral: string, sources: string[]): boolean =>
  unsupported(claimsOf({ text: numeral }, ''), sources).length === 0;

/** The text to record, or what the model should do instead. */
export function groundedCalculation(expression: string, grounds: Grounds): { ok: boolean; text: string } {
  const { records, hearsay, trustsHearsay, now } = grounds;
  const first = calculate(expression, { now });
  if (!first.ok) return { ok: false, text: first.problem };
  const claims = first.operands.flatMap((operand) => claimsOf(operand, expression));
  const offRecord = unsupported(claims, records);
  const unseen = unsupported(offRecord, hearsay);
  const said = offRecord.filter((claim) => !unseen.includes(claim));
  const refuse = (text: string) => ({ ok: false, text });

  const invented = unseen.find(({ text }) => !CONSTANT.test(text) && !isFactor(text));
  if (invented)
    return refuse(
      `${invented.text} is not in anything that you were shown. Look it up first, or calculate it in the same expression from figures that you were shown.`,
    );
  const usesPresent = /\b(?:today|now)\b/i.test(expression);
  // Every session holds some small number, so `9 * 100` is refused. A share such as `3 / 12 * 100` is allowed.
  const inflates =
    claims.every(({ text }) => CONSTANT.test(text)) &&
    unseen.some(({ text }) => /^10+$/.test(text)) &&
    !/\/ *(?:[2-9]|1[0-2])\b/.test(expression);
  if (
    inflates ||
    unseen.length > MAX_CONSTANTS ||
    (unseen.length > 0 && unseen.length >= claims.length && !usesPresent)
  ) {
    return refuse(`Calculate with figures that you were shown, and at most ${MAX_CONSTANTS} constants such as 100.`);
  }
  const figures = claims.filter(({ text, kind }) => kind === 'number' && !CONSTANT.test(text) && !isFactor(text));
  if (ignores(expression, figures, first.value, now))
    return refuse('The result does not depend on the figures that you were shown. Leave out what cancels itself.');
  if (!trustsHearsay && onlyRestates(said, claims, first.value, first.operands)) {
    return refuse(
      'That only restates a figure from their message, which no record bears out. Look it up, or say that it is their figure.',
    );
  }

  const money = moneyIn(
    figures.map(({ text }) => text),
    records,
  );
  const second = money.size > 0 ? calculate(expression, { now, moneyOf: (numeral) => money.get(numeral) }) : first;
  const { inCents, currency } = (second.ok && second.money) || {};
  // The other party's figures are left out of the text, because the text becomes a record.
  const working = `${said.length > 0 && !trustsHearsay ? 'Result' : expression} = ${first.value}${asTime(expression, first.value, [...records, ...hearsay])}`;
  return {
    ok: true,
    text: inCents || currency ? JSON.stringify({ [inCents ? 'inMinorUnits' : 'amount']: working, currency }) : working,
  };
}

/**
 * Whether other figures would give the same result, as in `91.35 * 0 + 9 * 100`. Reaching a constant bound, as in
 * `min(x, 100)`, does not count.
 */
function ignores(expression: string, figures: Specific[], value: string, now?: string): boolean {
  if (figures.length === 0 || CONSTANT.test(value)) return false;
  const numerals = [...new Set(figures.map(({ text }) => text))];
  return ['7', '131'].every((prefix) => {
    const changed = fold(expression).replace(/(?<![\d.:])\d+(?:\.\d+)?(?![\d.:])/g, (numeral) =>
      numerals.includes(numeral) ? `${prefix}${numerals.indexOf(numeral)}${numeral}` : numeral,
    );
    const other = calculate(changed, { now });
    return other.ok && other.value === value;
  });
}

/** `900 * 1`, or `899 + 1`, where only the other party has said 900 or 899. */
function onlyRestates(said: Specific[], claims: Specific[], value: string, operands: Operand[]): boolean {
  const figures = said.filter(({ text }) => !CONSTANT.test(text));
  if (figures.length === 0) return false;
  if (unsupported(figures, [value]).length < figures.length && figures.every(({ kind }) => kind === 'number'))
    return true;
  const isPlain = operands.every(({ text, measure, isMoment }) => !measure && !isMoment && !isFactor(text));
  const others = claims.filter((claim) => !said.includes(claim));
  return (
    isPlain &&
    others.length > 0 &&
    others.every(({ text }) => CONSTANT.test(text)) &&
    !figures.every(({ text }) => Number(text) <= 31)
  );
}

/** `18 - 1` is 17:00 if 18:00 was shown. */
function asTime(expression: string, value: string, sources: string[]): string {
  const hour = /^\s*(\d\d?)\s*[-+]\s*\d\d?\s*$/.exec(expression)?.[1];
  if (!hour || !/^(?:1?\d|2[0-3])$/.test(value)) return '';
  return unsupported(specificsIn(`${hour.padStart(2, '0')}:00`), sources).length === 0
    ? ` (as a time, ${value.padStart(2, '0')}:00)`
    : '';
}
