// Which of the recalled procedures to show a model, or to run without asking one.
import { describeSteps } from '../../core/prompt/procedures.ts';
import { mayLookUp } from '../../core/rules/prerequisites.ts';
import { callableIn, type Manifest } from '../../core/session/manifest.ts';
import { type ProcedureRun, RUN_PROCEDURE } from '../../core/session/procedures.ts';
import type { ProcedureStep, Recipe } from '../../core/types/procedures.ts';
import { isFree } from '../../core/types/tool.ts';
import { heldIn } from '../../privacy/lasting-text.ts';
import { UnsafeValue } from '../../privacy/sql.ts';
import { canonical } from '../../values/digest.ts';
import { LIMITS } from '../../values/limits.ts';
import type { Memory, Recalled } from '../engine.ts';
import type { Candidate } from '../priming.ts';
import { wordsOf } from '../terms.ts';
import { conventionsIn, type Example, publicPart, wordsOfExamples } from './examples.ts';
import { rewordingFor } from './paraphrases.ts';
import { fixedWordsOf, GAP, readingsOf, tokensIn } from './wording.ts';

export interface ProcedureRequest {
  query: string;
  manifest: Manifest;
  /** The key of the reader's private scope. */
  reader: string;
}

/** Whether the harness may make this call though no model has chosen it. */
export function mayRunUnasked({ tools }: Manifest, { tool: name, statement }: ProcedureStep): boolean {
  const tool = tools.find((each) => each.name === name);
  if (!tool || !isFree(tool) || statement?.mayChange) return false;
  return mayLookUp(tool) || statement?.language === 'javascript';
}

/** Of what another end user of the same actor asked, only the words that the reader has used too. */
function examplesFor({ steps = [], examples = [], text }: Memory, { query, reader }: ProcedureRequest): Example[] {
  if (examples.every(({ by = reader }) => by === reader)) return examples;
  const words = new Set(tokensIn(`${query} ${text.replaceAll(/[_.]/g, ' ')}`).map(({ key }) => key));
  const known = { word: (key: string) => words.has(key), constant: conventionsIn(examples) };
  return examples.map((each) => ((each.by ?? reader) === reader ? each : publicPart(each, steps, known)));
}

function candidateOf(memory: Memory, { asked, fills, parameters }: Example, manifest: Manifest): Candidate | undefined {
  const { id, kind, source, steps = [] } = memory;
  const recipe: Recipe = { steps, fills, parameters };
  const aliases = new Map(manifest.tools.map(({ name, alias }) => [name, alias]));
  if (!steps.every(({ tool }) => aliases.has(tool))) return undefined;
  try {
    const text = `${JSON.stringify(asked)}: ${describeSteps(recipe, (tool) => aliases.get(tool) ?? tool)}`;
    const canRun = callableIn(manifest).some(({ name }) => name === RUN_PROCEDURE);
    const about = { id, kind, from: source.type, name: source.name };
    return { ...about, text, private: heldIn([text], memory.private), ...(canRun && { recipe }) };
  } catch (error) {
    if (error instanceof UnsafeValue) return undefined;
    throw error;
  }
}

const STOP_WEIGHT = 0.3;
/** A procedure that scores under this share of the best one's is seldom the right one, and is paid for in every call. */
const CONTENDER = 0.4;

/** A model copies a longer call with mistakes, and slowly. */
const SHORT_CALL_CHARS = 500;

const topicsOf = (text: string) => wordsOf(text).flatMap(({ term, isStop }) => (isStop ? [] : term));
const weightsOf = (text: string) => new Map(wordsOf(text).map(({ term, isStop }) => [term, isStop ? STOP_WEIGHT : 1]));
const totalOf = (weights: Iterable<[string, number]>) => [...weights].reduce((sum, [, weight]) => sum + weight, 0);

/**
 * The procedures to show a model, best first, each with the one of its requests that is most like the message. A word
 * of the message that no request has is taken for a value.
 */
export function offersOf(recalled: Recalled[], request: ProcedureRequest): (Recalled & { offer: Candidate })[] {
  const worded = recalled.map((memory) => ({
    memory,
    examples: examplesFor(memory, request).map((example) => ({
      example,
      terms: weightsOf(fixedWordsOf(example.asked).join(' ')),
    })),
  }));
  const known = new Set(worded.flatMap(({ examples }) => examples.flatMap(({ terms }) => [...terms.keys()])));
  const said = new Map(
    [...weightsOf(request.query.slice(0, 2 * LIMITS.exampleChars))].filter(([term]) => known.has(term)),
  );
  const topics = topicsOf(request.query.slice(0, 2 * LIMITS.exampleChars))
    .filter((term) => known.has(term))
    .sort()
    .join();
  const likenessOf = ({ asked, parameters }: Example, terms: Map<string, number>) => {
    const shared = totalOf([...terms].filter(([term]) => said.has(term)));
    const unknown =
      Object.keys(parameters).filter((name) => !asked.includes(`{${name}}`)).length + asked.split(GAP).length - 1;
    return shared / (totalOf(said) + totalOf(terms) - shared + unknown || 1);
  };
  const offers = worded.flatMap(({ memory, examples }) => {
    const alike = examples.map(({ example, terms }) => ({ example, likeness: likenessOf(example, terms) }));
    const [best] = alike.reverse().sort((one, other) => other.likeness - one.likeness);
    const offer = best && candidateOf(memory, best.example, request.manifest);
    if (!best || !offer) return [];
    // To pick one short call saves nothing, and a small model picks a near miss where it would have adapted it.
    const hasSameTopics = topicsOf(fixedWordsOf(best.example.asked).join(' ')).sort().join() === topics;
    const isWorthPicking = hasSameTopics || (memory.steps?.length ?? 0) > 1 || memory.text.length > SHORT_CALL_CHARS;
    const recipe = offer.recipe && { ...offer.recipe, isPattern: !isWorthPicking || undefined };
    return { ...memory, score: memory.score * best.likeness, offer: { ...offer, recipe } };
  });
  return offers
    .sort((one, other) => other.score - one.score)
    .filter(({ score }, _, [best]) => score >= (best?.score ?? 0) * CONTENDER);
}

export interface Certainty {
  /** A digest of the turn's instructions. */
  under: string;
  /** What the turn has tried. */
  missed: Pick<ProcedureRun, 'id' | 'values'>[];
}

/**
 * The procedure that has answered this very request, but for its values or a change that means nothing. `recalled` are all that bear on the message,
 * best first. A fact or a correction may have changed what a request means, so an example older than one does not count.
 */
export function sureOf(recalled: Memory[], request: ProcedureRequest, { under, missed }: Certainty) {
  const { query, manifest } = request;
  if (query.length > LIMITS.exampleChars || missed.length >= LIMITS.sureAttempts) return undefined;
  const told = recalled.filter(({ kind }) => kind === 'fact' || kind === 'correction');
  const isCurrent = ({ at }: Example) => told.every(({ writtenAt }) => writtenAt < at);
  const all = recalled.flatMap((memory) => {
    const [first] = memory.steps ?? [];
    return first && mayRunUnasked(manifest, first)
      ? examplesFor(memory, request).map((example) => ({ memory, example }))
      : [];
  });
  const ofQuestions = wordsOfExamples(recalled.flatMap(({ examples = [] }) => examples));
  const isValueWord = (key: string) => !ofQuestions.has(key) && wordsOf(key).some(({ isStop }) => !isStop);
  const said = tokensIn(query);
  const tried = new Set(missed.map(({ id, values }) => canonical([id, values])));
  const usable = all.filter(({ example }) => example.under === under && isCurrent(example));
  const readings = (wordingOf: (asked: string) => string | undefined) =>
    usable.flatMap(({ memory, example }) => {
      const asked = wordingOf(example.asked);
      const found = asked === undefined ? [] : readingsOf(query, { ...example, asked }, isValueWord, said);
      return found.map((values) => ({ memory, example, values }));
    });
  const requests = recalled.flatMap(({ text, examples = [] }) =>
    examples.map(({ asked }) => ({ procedure: text, asked })),
  );
  const exact = readings((asked) => asked);
  const [best] = (exact.length > 0 ? exact : readings(rewordingFor(said, requests, isValueWord)))
    .filter(({ memory, values }) => !tried.has(canonical([memory.id, values])))
    .sort((one, other) => Object.keys(one.values).length - Object.keys(other.values).length);
  const candidate = best && candidateOf(best.memory, best.example, manifest);
  return candidate?.recipe && { ...candidate, recipe: { ...candidate.recipe, values: best?.values } };
}
