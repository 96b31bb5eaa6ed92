import { fold } from './characters.ts';
import { type Piece, piecesOf } from './json.ts';
import type { Fact, Specific } from './mention.ts';
import { PhraseFinder } from './phrase-finder.ts';
import { forEachToken } from './quotations.ts';
import { readFacts } from './source-facts.ts';

/** The specifics that no source bears out. A source is JSON or plain text; none is read once all are found. */
export function unsupported(specifics: readonly Specific[], sources: Iterable<string>): Specific[] {
  if (specifics.length === 0) return [];
  let quotations = specifics.filter(({ fragments }) => fragments);
  const finder = new PhraseFinder(quotations.flatMap(({ fragments = [] }) => fragments));
  const unproved = new Set(specifics.filter(({ fragments }) => !fragments));
  const state = prover(unproved);
  const wanted = specifics.flatMap(({ roundings = [] }) => roundings);
  const roundings = [...new Map(wanted.map((each) => [`${each.direction}${each.exponent}`, each])).values()];

  for (const source of sources) {
    for (const piece of withUnitFields(piecesOf(source))) {
      if (piece.type !== 'length') piece.text = fold(piece.text);
      if (unproved.size > 0) readFacts(piece, roundings, state);
      else if (quotations.length === 0) break;
      if (quotations.length === 0 || piece.type === 'length') continue;
      forEachToken(piece.text, (token) => finder.read(token));
      if (piece.type !== 'key') finder.interrupt();
    }
    const found = new Set(finder.finish(quotations));
    if (found.size > 0) quotations = quotations.filter((quotation) => !found.has(quotation));
    if (unproved.size === 0 && quotations.length === 0) break;
  }
  const missing = new Set([...unproved, ...quotations]);
  return specifics.filter((specific) => missing.has(specific));
}

/** A function that takes a stated fact, removes what it proves from `unproved`, and says whether that is empty. */
function prover(unproved: Set<Specific>): (fact: Fact) => boolean {
  const waiting = new Map<Fact, { specific: Specific; lacks: Set<Fact> }[]>();
  const endingLengths = new Set<number>();
  for (const specific of unproved) {
    for (const facts of specific.proofs) {
      const proof = { specific, lacks: new Set(facts) };
      for (const fact of facts) {
        if (!waiting.get(fact)?.push(proof)) waiting.set(fact, [proof]);
        if (fact.startsWith('ending:')) endingLengths.add(fact.length - 'ending:'.length);
      }
    }
  }
  const settle = (fact: Fact) => {
    const proofs = waiting.get(fact);
    if (!proofs) return;
    waiting.delete(fact);
    for (const { specific, lacks } of proofs) if (lacks.delete(fact) && lacks.size === 0) unproved.delete(specific);
  };
  return (fact) => {
    settle(fact);
    if (fact.startsWith('id:')) for (const length of endingLengths) settle(`ending:${fact.slice(-length)}`);
    return unproved.size === 0;
  };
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
