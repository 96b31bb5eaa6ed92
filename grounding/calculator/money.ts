import { amountForm, parseNumeral } from '../amount-forms.ts';
import { fold } from '../characters.ts';
import { piecesOf } from '../json.ts';
import { type Listener, readForms } from '../source-forms.ts';
import { unitOfKey } from '../stated-units.ts';
import type { Money } from './values.ts';

/** For each numeral that its first source gives in cents or in one currency, what money it is. */
export function moneyIn(numerals: string[], sources: string[]): Map<string, Money> {
  const wanted = new Map(
    numerals.flatMap((numeral) =>
      (['number', 'cents', 'minor'] as const).flatMap((as) =>
        [false, true].map(
          (negative) =>
            [
              amountForm(as, parseNumeral(numeral, '.', negative).value),
              { numeral, inCents: as !== 'number' },
            ] as const,
        ),
      ),
    ),
  );
  const unfound = new Set(numerals);
  const money = new Map<string, Money>();
  const listener: Listener = {
    roundings: [],
    converts: false,
    unitOfKey,
    state(forms, unit, currencies = []) {
      for (const { numeral, inCents } of forms.flatMap((form) => wanted.get(form) ?? [])) {
        // A record's currency is not that of each whole number in it, such as a quantity.
        const isPrice = inCents || unit !== undefined || numeral.includes('.');
        const currency =
          isPrice && currencies.length === 1 && (unit?.names.includes(currencies[0] ?? '') ?? true)
            ? currencies[0]
            : undefined;
        if (unfound.delete(numeral) && (inCents || currency)) money.set(numeral, { inCents, currency });
      }
      return unfound.size === 0;
    },
  };
  for (const source of sources) {
    for (const piece of unfound.size > 0 ? [...piecesOf(source)] : []) {
      readForms(piece.type === 'length' ? piece : { ...piece, text: fold(piece.text) }, listener);
    }
  }
  return money;
}
