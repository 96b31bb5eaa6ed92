import { type Decimal, decimal, type Rounding } from '../values/decimal.ts';
import {
  amountForm,
  centsForms,
  convertedForms,
  neighboursIn,
  parseNumeral,
  readingsOf,
  valueForms,
  withSharedSuffix,
} from './amount-forms.ts';
import { type Amount, isScaled } from './amounts.ts';
import { matchAt } from './characters.ts';
import { currenciesOf } from './currencies.ts';
import { epochForms, possibleDate } from './dates.ts';
import { compoundDurations, isoDurationForms } from './durations.ts';
import type { Piece } from './json.ts';
import type { NormalForm, Unit } from './mention.ts';
import { mentionsIn } from './scan.ts';
import { currenciesOfRecord, measureOfRecord } from './stated-units.ts';

type Value = Exclude<Piece, { type: 'length' }>;

/** Takes what a source states, and says what is worth working out. */
export interface Listener {
  roundings: Rounding[];
  /** Whether some claim has a unit that another can be converted to. */
  converts: boolean;
  unitOfKey(key: string): Unit | undefined;
  /** `unit` is the value's own, and `currencies` are its record's. True once nothing is left to prove. */
  state(forms: NormalForm[], unit?: Unit, currencies?: string[]): boolean;
}

const JSON_NUMBER = /^(-?)(\d{1,64}(?:\.\d{1,64})?(?:e[+-]?\d{1,3})?)$/i;
const TIME_KEY = /time|date|created|updated|expir|(?:^|_)(?:at|ts|start|end)$/i;
const CENTS_BEFORE = /(?<=(?:\b|_)cents\)?[ :=|"]{1,4})/iy;
/** The end of a number so long that people name it by its end, or four digits that are already such an end. */
const TAIL = /^id:(?:.*\d\d)?(\d{4})$/;

const SMALL = 'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen'
  .concat(' seventeen eighteen nineteen')
  .split(' ');
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const NUMBER_WORD = new RegExp(
  `\\b(?:(${TENS.join('|')})(?:[- ](${SMALL.slice(1, 10).join('|')}))?|(${SMALL.join('|')}))\\b(?![- ](?:hundred|thousand|[mb]illion))`,
  'gi',
);

function spelledNumbers(text: string): NormalForm[] {
  if (text.search(NUMBER_WORD) < 0) return [];
  return [...text.matchAll(NUMBER_WORD)].map(([, tens, units, small]) => {
    const ones = SMALL.indexOf((units ?? small ?? 'zero').toLowerCase());
    return amountForm('number', decimal(String(ones + (tens ? 20 + 10 * TENS.indexOf(tens.toLowerCase()) : 0)), 0));
  });
}

function withTails(forms: NormalForm[]): NormalForm[] {
  const tails = forms.flatMap((form) => TAIL.exec(form.length > 80 ? '' : form)?.[1] ?? []);
  return [...forms, ...tails.flatMap((tail) => [`tail:${tail}`, `tail:${tail.slice(1)}`])];
}

/** Tells the listener what a folded piece of a source states, until it has heard enough. */
export function readForms(piece: Piece, listener: Listener): void {
  if (piece.type === 'length') return void listener.state([`length:${piece.length}`]);
  const { type, text, key } = piece;
  if (text.length <= 13 && (TIME_KEY.test(key) || key.endsWith('At'))) listener.state(epochForms(text));

  // A JSON number has one reading: 1.200 is never twelve hundred.
  const [, sign, numeral] = (type === 'literal' && JSON_NUMBER.exec(text)) || [];
  if (numeral) {
    const { value } = parseNumeral(numeral, '.', sign === '-');
    return void stateValue(listener, piece, value, /\D/.test(text) ? [] : [`id:${text}`]);
  }
  if (type === 'text' && listener.state(spelledNumbers(text))) return;
  if (!/[\d.]/.test(text)) return;
  const mentions = [...mentionsIn(text)];
  if (listener.converts) listener.state([...compoundDurations(mentions, text).values(), ...isoDurationForms(text)]);
  for (const mention of mentions) {
    if (mention.kind === 'amount' ? stateAmount(listener, piece, mention) : listener.state(withTails(mention.forms)))
      return;
  }
}

function stateAmount(listener: Listener, piece: Value, written: Amount): boolean {
  const { text } = piece;
  const { form, sign, numeral, token } = written;
  const isWhole = form === 'plain' && sign !== '-' && !isScaled(written) && !/[.,]/.test(numeral);
  const ids = [...(token ? [token] : []), ...(isWhole ? [numeral.replace(/\D/g, '')] : [])].map((id) => `id:${id}`);
  listener.state(possibleDate(written, text).forms);
  const others = [...neighboursIn(written), ...withTails(ids)];
  const isCents = form === 'plain' && matchAt(CENTS_BEFORE, text, written.start) !== null;
  return withSharedSuffix(written, text).some((amount) =>
    readingsOf(amount).some(({ value }) =>
      stateValue(listener, piece, value, others, isCents ? { ...amount, form: 'cents' } : amount),
    ),
  );
}

function stateValue(listener: Listener, piece: Value, value: Decimal, others: NormalForm[], written?: Amount): boolean {
  const { roundings, converts } = listener;
  const { key, inCents, record } = piece;
  const form = written?.form ?? 'plain';
  if (form === 'percent') return listener.state([...others, ...valueForms('percent', value, roundings)]);
  // A key says nothing of a number in the middle of a text.
  const isAlone = !written || (written.start === 0 && written.end === piece.text.length);
  const unit = written?.unit ?? (isAlone ? (listener.unitOfKey(key) ?? measureOfRecord(record, key)) : undefined);
  const own = currenciesOf(unit);
  const currencies = own.length > 0 ? own : currenciesOfRecord(record);
  const isCents = form === 'cents' || (form === 'plain' && inCents);
  const forms = isCents ? centsForms(value, currencies, roundings) : valueForms('number', value, roundings);
  if (converts) listener.state(convertedForms(value, unit));
  return listener.state([...others, ...forms], unit, currencies);
}
