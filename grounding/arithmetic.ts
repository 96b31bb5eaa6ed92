// Figures that a text works out in plain sight, from those just before them.
import type { Specific } from './mention.ts';

/** How far back the operands may stand. More would let a wrong figure pass by chance. */
const REACH = { pair: 4, run: 12 };
const LENGTHS = [2, 3, 4, 5, 6, 7, 8, 9];

function numberOf({ kind, proofs }: Specific): number | undefined {
  const form = ['money', 'number', 'count'].includes(kind) && proofs.flat().find((each) => each.startsWith('number:'));
  return form ? Number(form.split(':')[1]) : undefined;
}

function* resultsOf(before: number[], lengths: number[]): Generator<number> {
  const run = before.slice(-REACH.run);
  yield* run.map((_, start) => run.slice(start).reduce((sum, value) => sum + value));
  const near = before.slice(-REACH.pair);
  for (const [index, one] of near.entries()) {
    for (const other of near.slice(index + 1)) yield* [one + other, Math.abs(one - other), one * other];
    for (const length of lengths) yield one * length;
  }
}

/**
 * The `unheld` figures that cannot be worked out from those before them: as a total, as a sum, difference or product of
 * two, or as one times the length of a list. `figures` has all of the text's figures, in order.
 */
export function notWorkedOut(
  figures: Specific[],
  unheld: Specific[],
  lacking: (wanted: Specific[]) => Specific[],
): Specific[] {
  if (unheld.length === 0) return unheld;
  const wanted = LENGTHS.map(
    (length): Specific => ({ text: String(length), kind: 'count', proofs: [[`length:${length}`]] }),
  );
  const absent = lacking(wanted);
  const lengths = wanted.flatMap((each) => (absent.includes(each) ? [] : Number(each.text)));
  const [before, results, open] = [[] as number[], new Set<number>(), new Set(unheld)];
  for (const figure of figures) {
    const value = numberOf(figure);
    if (value === undefined) continue;
    if (open.has(figure)) {
      if (!results.has(value) && ![...resultsOf(before, lengths)].some((each) => Math.abs(each - value) < 1e-6))
        continue;
      results.add(value);
      open.delete(figure);
    }
    before.push(value);
  }
  return [...open];
}
