// Which of the recalled procedures to show a model.
import { LIMITS } from '../../values/limits.ts';
import type { Recalled } from '../engine.ts';
import type { Candidate } from '../priming.ts';
import { type Word, wordsOf } from '../terms.ts';
import { candidateOf, examplesFor, type ProcedureRequest } from './candidate.ts';
import type { Example } from './examples.ts';
import { fixedWordsOf, GAP, hasSlot } from './wording.ts';

const STOP_WEIGHT = 0.3;
/** A procedure that scores under this share of the best one's is seldom the right one, and is paid for in every call. */
const CONTENDER = 0.4;
/** A model copies a longer call with mistakes, and slowly. */
const SHORT_CALL_CHARS = 500;

interface Worded {
  example: Example;
  words: Word[];
}

const weightOfWord = ({ isStop }: Word) => (isStop ? STOP_WEIGHT : 1);
const weightOf = (words: Word[]) => words.reduce((sum, word) => sum + weightOfWord(word), 0);

/** The weight of the words that both have in the same order, which tells "rivers in a state" from "states of a river". */
function weightInCommon(one: Word[], other: Word[]): number {
  let row = [0, ...other.map(() => 0)];
  for (const word of one) {
    const next = [0];
    for (const [at, { term }] of other.entries())
      next.push(
        Math.max(next[at] ?? 0, row[at + 1] ?? 0, term === word.term ? (row[at] ?? 0) + weightOfWord(word) : 0),
      );
    row = next;
  }
  return row.at(-1) ?? 0;
}

const topicsOf = (words: Word[]) =>
  words
    .flatMap(({ term, isStop }) => (isStop ? [] : term))
    .sort()
    .join();

/** From 0 to 1. A gap, and a parameter that the request did not give, each count as a word that differs. */
function likenessOf({ example, words }: Worded, said: Word[]): number {
  const shared = weightInCommon(words, said);
  const unsaid = Object.keys(example.parameters).filter((name) => !hasSlot(example.asked, name));
  return (
    shared / (weightOf(said) + weightOf(words) - shared + unsaid.length + example.asked.split(GAP).length - 1 || 1)
  );
}

/**
 * Best first, each with the one of its requests that is most like the message. A stretch of the message that no request
 * has is taken for a value.
 */
export function offersOf(recalled: Recalled[], request: ProcedureRequest): (Recalled & { offer: Candidate })[] {
  const worded = recalled.map((memory) =>
    examplesFor(memory, request).map((example) => ({ example, words: wordsOf(fixedWordsOf(example).join(' ')) })),
  );
  const known = new Set(worded.flat().flatMap(({ words }) => words.map(({ term }) => term)));
  const isValue = (word: Word | undefined) => word !== undefined && !word.isStop && !known.has(word.term);
  const message = wordsOf(request.query.slice(0, 2 * LIMITS.exampleChars));
  const said = message.filter(({ term }) => known.has(term));
  const values = message.filter((word, at) => isValue(word) && !isValue(message[at - 1])).length;

  const offers = recalled.flatMap((memory, index) => {
    const alike = (worded[index] ?? []).map((each) => ({ ...each, likeness: likenessOf(each, said) }));
    const [best] = alike.reverse().sort((one, other) => other.likeness - one.likeness);
    const offer = best && candidateOf(memory, best.example, request.manifest);
    if (!best || !offer) return [];
    // To pick one short call saves nothing, and a small model picks a near miss where it would have adapted it.
    const fits = topicsOf(best.words) === topicsOf(said) && values <= Object.keys(best.example.parameters).length;
    const isWorthPicking = fits || memory.steps?.length !== 1 || memory.text.length > SHORT_CALL_CHARS;
    const recipe = offer.recipe && { ...offer.recipe, isPattern: !isWorthPicking || undefined };
    return { ...memory, score: Math.sqrt(memory.score) * best.likeness, offer: { ...offer, recipe } };
  });
  return offers
    .sort((one, other) => other.score - one.score)
    .filter(({ score }, _, [best]) => score >= (best?.score ?? 0) * CONTENDER);
}
