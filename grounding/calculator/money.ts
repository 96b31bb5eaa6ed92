import { amountFact, parseNumeral } from '../amount-facts.ts';
import { fold } from '../characters.ts';
import { piecesOf } from '../json.ts';
import { type Listener, readFacts } from '../source-facts.ts';
import { unitOfKey } from '../stated-units.ts';
import type { Money } from './values.ts';

/** Those numerals that the first source to state them has in cents, or in one currency. */
export function moneyIn(numerals: string[], sources: string[]): Map<string, Money> {
  const wanted = new Map(
    numerals.flatMap((numeral) =>
      (['number', 'cents', 'minor'] as const).flatMap((as) =>
        [false, true].map(
          (negative) =>
            [
              amountFact(as, parseNumeral(numeral, '.', negative).value),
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
    state(facts, unit, currencies = []) {
      for (const { numeral, inCents } of facts.flatMap((fact) => wanted.get(fact) ?? [])) {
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
      readFacts(piece.type === 'length' ? piece : { ...piece, text: fold(piece.text) }, listener);
    }
  }
  return money;
}
