// Which of the recalled procedures to show a model.
import { LIMITS } from '../../values/limits.ts';
import type { Recalled } from '../engine.ts';
import type { Candidate } from '../priming.ts';
import { type Word, wordsOf } from '../terms.ts';
import { dot, expectedCalls, type Vector, vectorOf } from './blend.ts';
import { candidateOf, examplesFor, type ProcedureRequest } from './candidate.ts';
import type { Example } from './examples.ts';
import { GAP, hasSlot, isSlot, keysOf } from './wording.ts';

const WEIGHTS = { stopWord: 0.4, pair: 0.7, recall: 0.1, newParts: 2 };
const REQUESTS_BLENDED = 8;
/** A procedure that scores under this share of the best one's is seldom the right one, and is paid for in every call. */
const CONTENDER = 0.4;
/** A model copies a longer call with mistakes, and slowly. */
const SHORT_CALL_CHARS = 500;

type Term = Pick<Word, 'term' | 'isStop'>;
const VALUE: Term = { term: '{}', isStop: false };

const pairsOf = (items: string[]) => items.slice(1).map((item, at) => `${items[at]} ${item}`);
const topicsOf = (terms: Term[]) => terms.flatMap(({ term, isStop }) => (isStop ? [] : term));
const joiningValues = (terms: Term[]) => terms.filter((term, at) => term !== VALUE || terms[at - 1] !== VALUE);

/** Pairs tell "rivers in a state" from "states of a river". */
const vectorOfRequest = (terms: Term[]): Vector =>
  vectorOf([
    ...terms.map(({ term, isStop }): [string, number] => [term, isStop ? WEIGHTS.stopWord : 1]),
    ...pairsOf(['', ...topicsOf(terms), '']).map((pair): [string, number] => [pair, WEIGHTS.pair]),
  ]);

function vectorOfCalls(text: string): Vector {
  const parts = text.replace(/\$\d+/g, '$').match(/[\p{L}\p{N}_]+|[$<>=+*/-]+/gu) ?? [];
  return vectorOf([...new Set([...parts, ...pairsOf(parts)])].map((part) => [part, 1]));
}

function termsOf(example: Example): Term[] {
  const keys = keysOf(example);
  const hasValue = (at: number) => isSlot(keys[at] ?? '');
  // Read whole, so that its language shows.
  const words = wordsOf(keys.map((key, at) => (hasValue(at) ? '0' : key)).join(' '));
  return joiningValues(words.map((word) => (word.term === '0' ? VALUE : word)));
}

/** The gaps in a request, and the parameters that it did not give. */
const unknownsOf = ({ asked, parameters }: Example) =>
  asked.split(GAP).length - 1 + Object.keys(parameters).filter((name) => !hasSlot(asked, name)).length;

/** After the best, each is the one that adds most of the expected parts, so that a model can put a new call together. */
function complementary<Offer extends { calls: Vector; score: number }>(
  offers: Offer[],
  expected: Vector,
  most: number,
) {
  const lacking = new Map([...expected].filter(([, weight]) => weight > 0));
  const chosen: Offer[] = [];
  const worthOf = ({ calls, score }: Offer) =>
    chosen.length === 0
      ? score
      : [...calls.keys()].reduce((sum, part) => sum + WEIGHTS.newParts * (lacking.get(part) ?? 0) ** 2, score);
  for (let rest = offers; chosen.length < most && rest.length > 0; ) {
    const worths = rest.map(worthOf);
    const next = rest[worths.indexOf(Math.max(...worths))] as Offer;
    rest = rest.filter((offer) => offer !== next && offer.score >= (chosen[0] ?? next).score * CONTENDER);
    chosen.push(next);
    for (const part of next.calls.keys()) lacking.delete(part);
  }
  return chosen;
}

/**
 * Best first, each with the one of its requests that is most like the message. A stretch of the message that no request
 * has is taken for a value.
 */
export function offersOf(recalled: Recalled[], request: ProcedureRequest, most: number) {
  const worded = recalled.map((memory) =>
    examplesFor(memory, request).map((example) => ({ example, terms: termsOf(example) })),
  );
  const known = new Set(worded.flat().flatMap(({ terms }) => terms.map(({ term }) => term)));
  const message = wordsOf(request.query.slice(0, 2 * LIMITS.exampleChars));
  const said = joiningValues(message.flatMap((word) => (known.has(word.term) ? word : word.isStop ? [] : VALUE)));
  const asked = vectorOfRequest(said);

  const procedures = recalled.flatMap((memory, index) => {
    const closest = (worded[index] ?? [])
      .map((each) => ({ ...each, request: vectorOfRequest(each.terms) }))
      .map((each) => ({ ...each, likeness: dot(each.request, asked) / (1 + unknownsOf(each.example)) }))
      .reverse()
      .sort((one, other) => other.likeness - one.likeness)
      .slice(0, REQUESTS_BLENDED);
    const [best] = closest;
    const offer = best && candidateOf(memory, best.example, request.manifest);
    return offer ? { memory, closest, best, offer, calls: vectorOfCalls(memory.text) } : [];
  });
  const expected = expectedCalls(
    asked,
    procedures.flatMap(({ closest, calls }) => closest.map(({ request }) => ({ request, calls }))),
  );
  const scored = procedures.map((each) => ({
    ...each,
    score: dot(each.calls, expected) + (WEIGHTS.recall * each.memory.score) / (recalled[0]?.score || 1),
  }));

  const gistOf = (terms: Term[]) => String(topicsOf(terms.filter((term) => term !== VALUE)).sort());
  const values = said.filter((term) => term === VALUE).length;
  return complementary(scored, expected, most).map(({ memory, best, offer }): Recalled & { offer: Candidate } => {
    // To pick one short call saves nothing, and a small model picks a near miss where it would have adapted it.
    const fits = gistOf(best.terms) === gistOf(said) && values <= Object.keys(best.example.parameters).length;
    const isWorthPicking = fits || memory.steps?.length !== 1 || memory.text.length > SHORT_CALL_CHARS;
    const recipe = offer.recipe && { ...offer.recipe, isPattern: !isWorthPicking || undefined };
    return { ...memory, offer: { ...offer, recipe } };
  });
}
