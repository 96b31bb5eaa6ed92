// What follows for the procedure that a turn is running. The outcome is recorded, so a replay does not depend on how.
import { callsOfStep } from '../core/prompt/procedures.ts';
import type { LookUp } from '../core/rules/prerequisites.ts';
import { isFruitful, type ProcedureRun, valueOfCall } from '../core/session/procedures.ts';
import { manifestOf, type Session, toolOf, turnOf } from '../core/session/state.ts';
import type { ProcedureStep } from '../core/types/procedures.ts';
import { isPrivileged } from '../core/types/tool.ts';
import { mayRunUnasked } from '../memory/procedures/certainty.ts';
import { UnsafeValue } from '../privacy/sql.ts';
import { LIMITS } from '../values/limits.ts';

/** The calls of the step that follows those whose `rounds` have been made. */
function nextCalls(
  session: Session,
  { recipe, values, rounds }: Pick<ProcedureRun, 'recipe' | 'values' | 'rounds'>,
  isUnasked: boolean,
): LookUp[] {
  const manifest = manifestOf(session);
  const step = recipe.steps[rounds.length];
  const tool = step && toolOf(session, step.tool);
  if (!tool || (isUnasked && !mayRunUnasked(manifest, step))) return [];
  const results = rounds.map((round) => round.map((call) => valueOfCall(session, call)));
  try {
    const calls = callsOfStep(recipe, rounds.length, values, results);
    if (calls.length > Math.min(LIMITS.callsPerProcedureStep, manifest.budgets.callsPerReply)) return [];
    return calls.map((args) => ({ tool, args: isPrivileged(tool.tier) ? { args } : args }));
  } catch (error) {
    if (error instanceof UnsafeValue) return [];
    throw error;
  }
}

/** With no calls, the harness chose the procedure and its first step found nothing. So the match was wrong. */
export interface DueStep {
  id: string;
  calls: LookUp[];
}

/** Undefined if the model goes on from here. A procedure stops at a step that fails or finds nothing. */
export function procedureStepOf(session: Session): DueStep | undefined {
  const { procedure: run, modelCalls } = turnOf(session);
  if (!run || modelCalls > run.after) return undefined;
  const last = run.rounds.at(-1)?.filter(({ madeBy }) => !madeBy);
  const hasWorked = last?.every(({ result }) => !result?.isError) && last.some((call) => isFruitful(session, call));
  // The model is owed the first call of one that it picked.
  const isUnasked = run.isSure || (run.wasForced && last !== undefined);
  const calls = !last || hasWorked ? nextCalls(session, run, isUnasked) : [];
  const hasMissed = run.isSure && run.rounds.length <= 1 && !hasWorked;
  return calls.length > 0 || hasMissed ? { id: run.id, calls } : undefined;
}

/**
 * A small model makes the first call of a procedure that it was shown, and then answers. So the harness makes a read that
 * follows in it, if that takes its values from the results so far, and the model has not called that tool itself.
 */
export function continuationOf(session: Session): DueStep | undefined {
  const { primed, calls, round, procedure } = turnOf(session);
  const callsOf = ({ tool }: ProcedureStep) => calls.filter((call) => call.tool === tool && isFruitful(session, call));
  for (const { id, recipe } of procedure ? [] : primed) {
    if (!recipe || recipe.steps.some(({ statement }) => statement)) continue;
    const next = recipe.steps.findIndex(({ tool }) => !calls.some((call) => call.tool === tool));
    const rounds = recipe.steps.slice(0, Math.max(0, next)).map(callsOf);
    const fills = recipe.fills[next] ?? [];
    const follows = fills.some((fill) => 'step' in fill) && !fills.some((fill) => 'parameter' in fill);
    if (!follows || !rounds.at(-1)?.some((call) => round.includes(call))) continue;
    const due = nextCalls(session, { recipe, values: {}, rounds }, true);
    if (due.length > 0) return { id, calls: due };
  }
  return undefined;
}
