import { fold } from './characters.ts';
import { type Piece, piecesOf } from './json.ts';
import type { Specific } from './mention.ts';
import { PhraseFinder } from './phrase-finder.ts';
import { Prover } from './prover.ts';
import { forEachToken } from './quotations.ts';
import { readForms } from './source-forms.ts';
import { currenciesIn } from './stated-units.ts';

/**
 * The specifics that no source supports. A source is JSON or plain text, and none is read once all are found. A value
 * with no currency matches any currency that the sources name, or any at all if they name none.
 */
export function unsupported(specifics: readonly Specific[], sources: Iterable<string>): Specific[] {
  if (specifics.length === 0) return [];
  let quotations = specifics.filter(({ fragments }) => fragments);
  const finder = new PhraseFinder(quotations.flatMap(({ fragments = [] }) => fragments));
  const prover = new Prover(specifics.filter(({ fragments }) => !fragments));
  const { unproved, unpriced } = prover;
  const unsearched: Piece[][] = [];
  const named = new Set<string>();

  for (const source of sources) {
    // Read whole first, as a record may name its currency after its amounts.
    const pieces = [...withUnitFields(piecesOf(source))];
    for (const piece of pieces) {
      if (piece.type !== 'length') piece.text = fold(piece.text);
      if (unproved.size > 0) readForms(piece, prover);
      else if (quotations.length === 0) break;
      if (quotations.length === 0 || piece.type === 'length') continue;
      forEachToken(piece.text, (token) => finder.read(token));
      if (piece.type !== 'key') finder.interrupt();
    }
    const found = new Set(finder.finish(quotations));
    if (found.size > 0) quotations = quotations.filter((quotation) => !found.has(quotation));

    unsearched.push(pieces);
    for (const price of unpriced) {
      if (unproved.has(price)) for (const code of currenciesIn(unsearched.splice(0).flat())) named.add(code);
      if (price.unit?.names.some((code) => named.has(code))) unproved.delete(price);
      if (!unproved.has(price)) unpriced.delete(price);
    }
    if (unproved.size === 0 && quotations.length === 0) break;
  }
  if (named.size === 0) for (const price of unpriced) unproved.delete(price);
  prover.excuseNames();
  const missing = new Set([...unproved, ...quotations]);
  return specifics.filter((specific) => missing.has(specific));
}

/** Reads the number in `{"amount": 1500, "unit": "cents"}` as cents too, whichever field comes first. */
function* withUnitFields(pieces: Iterable<Piece>): Generator<Piece> {
  let previous: Piece | undefined;
  const saysCents = (piece: Piece) => piece.type === 'text' && /^(?:[a-z]{3}[ _])?cents?$/i.test(piece.text);
  for (const piece of pieces) {
    yield piece;
    if (piece.type === 'key') continue;
    if (previous?.type === 'literal' && saysCents(piece)) yield { ...previous, inCents: true };
    if (previous && piece.type === 'literal' && saysCents(previous)) yield { ...piece, inCents: true };
    previous = piece;
  }
}
