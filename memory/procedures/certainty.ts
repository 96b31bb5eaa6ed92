// When the harness runs a procedure without asking a model.
import { mayLookUp } from '../../core/rules/prerequisites.ts';
import type { Manifest } from '../../core/session/manifest.ts';
import type { ProcedureRun } from '../../core/session/procedures.ts';
import type { ProcedureStep } from '../../core/types/procedures.ts';
import { isFree } from '../../core/types/tool.ts';
import { canonical } from '../../values/digest.ts';
import { LIMITS } from '../../values/limits.ts';
import type { Memory } from '../engine.ts';
import type { Candidate } from '../priming.ts';
import { wordsOf } from '../terms.ts';
import { candidateOf, examplesFor, type ProcedureRequest } from './candidate.ts';
import { type Example, wordsOfExamples } from './examples.ts';
import { rewordingFor } from './paraphrases.ts';
import { readingsOf, tokensIn } from './wording.ts';

/** Whether the harness may make this call though no model has chosen it. */
export function mayRunUnasked({ tools }: Manifest, { tool: name, statement }: ProcedureStep): boolean {
  const tool = tools.find((each) => each.name === name);
  if (!tool || !isFree(tool) || statement?.mayChange) return false;
  return mayLookUp(tool) || statement?.language === 'javascript';
}

export interface Certainty {
  /** A digest of the turn's instructions. */
  under: string;
  /** What the turn has tried. */
  missed: Pick<ProcedureRun, 'id' | 'values'>[];
}

/** A fact or a correction may have changed what a request means, so an example that is older than one does not count. */
function usableIn(recalled: Memory[], request: ProcedureRequest, under: string) {
  const told = recalled.filter(({ kind }) => kind === 'fact' || kind === 'correction');
  return recalled
    .filter(({ steps: [first] = [] }) => first && mayRunUnasked(request.manifest, first))
    .flatMap((memory) => examplesFor(memory, request).map((example) => ({ memory, example })))
    .filter(({ example }) => example.under === under && told.every(({ writtenAt }) => writtenAt < example.at));
}

/**
 * The procedure that has answered this very request, but for its values or a change that means nothing. `recalled` are
 * all the memories that bear on the message, best first.
 */
export function sureOf(
  recalled: Memory[],
  request: ProcedureRequest,
  { under, missed }: Certainty,
): Candidate | undefined {
  const { query, manifest } = request;
  if (query.length > LIMITS.exampleChars || missed.length >= LIMITS.sureAttempts) return undefined;
  const usable = usableIn(recalled, request, under);
  if (usable.length === 0) return undefined;
  const ofRequests = wordsOfExamples(recalled.flatMap(({ examples = [] }) => examples));
  const isValueWord = (key: string) => !ofRequests.has(key) && wordsOf(key).some(({ isStop }) => !isStop);
  const said = tokensIn(query);
  const readings = (reword: (example: Example) => Example | undefined) =>
    usable.flatMap(({ memory, example }) => {
      const worded = reword(example);
      return (worded ? readingsOf(query, worded, isValueWord, said) : []).map((values) => ({
        memory,
        example,
        values,
      }));
    });
  const exact = readings((example) => example);
  const tried = new Set(missed.map(({ id, values }) => canonical([id, values])));
  const [best] = (exact.length > 0 ? exact : readings(rewordingFor(said, recalled, isValueWord)))
    .filter(({ memory, values }) => !tried.has(canonical([memory.id, values])))
    .sort((one, other) => Object.keys(one.values).length - Object.keys(other.values).length);
  const candidate = best && candidateOf(best.memory, best.example, manifest);
  return candidate?.recipe && { ...candidate, recipe: { ...candidate.recipe, values: best?.values } };
}
