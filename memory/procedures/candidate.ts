// A recalled procedure as its reader may have it.
import { describeSteps } from '../../core/prompt/procedures.ts';
import { callableIn, type Manifest } from '../../core/session/manifest.ts';
import { RUN_PROCEDURE } from '../../core/session/procedures.ts';
import type { Recipe } from '../../core/types/procedures.ts';
import { heldIn } from '../../privacy/lasting-text.ts';
import { UnsafeValue } from '../../privacy/sql.ts';
import type { Memory } from '../engine.ts';
import type { Candidate } from '../priming.ts';
import { type Example, publicPart, thresholdsIn } from './examples.ts';
import { tokensIn } from './wording.ts';

export interface ProcedureRequest {
  query: string;
  manifest: Manifest;
  /** The key of the reader's private scope. */
  reader: string;
}

/** Of what another end user of the same actor asked, only the words that the reader has used too. */
export function examplesFor(
  { steps = [], examples = [], text }: Memory,
  { query, reader }: ProcedureRequest,
): Example[] {
  if (examples.every(({ by = reader }) => by === reader)) return examples;
  const words = new Set(tokensIn(`${query} ${text.replaceAll(/[_.]/g, ' ')}`).map(({ key }) => key));
  const known = { word: (key: string) => words.has(key), constant: thresholdsIn(examples) };
  return examples.map((each) => ((each.by ?? reader) === reader ? each : publicPart(each, steps, known)));
}

/** Undefined if the agent no longer has one of its tools. */
export function candidateOf(
  memory: Memory,
  { asked, fills, parameters }: Example,
  manifest: Manifest,
): Candidate | undefined {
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
