// What follows for the procedure that a turn is running. The outcome is recorded, so a replay does not depend on how.
import { callsOfStep } from '../core/prompt/procedures.ts';
import type { LookUp } from '../core/rules/prerequisites.ts';
import { isFruitful, type ProcedureRun, valueOfCall } from '../core/session/procedures.ts';
import { manifestOf, type Session, toolOf, turnOf } from '../core/session/state.ts';
import { isPrivileged } from '../core/types/tool.ts';
import { mayRunUnasked } from '../memory/procedures/certainty.ts';
import { UnsafeValue } from '../privacy/sql.ts';
import { LIMITS } from '../values/limits.ts';

function nextCalls(session: Session, run: ProcedureRun): LookUp[] {
  const { recipe, values, rounds } = run;
  const manifest = manifestOf(session);
  const step = recipe.steps[rounds.length];
  const tool = step && toolOf(session, step.tool);
  // The model is owed the first call of one that it picked.
  const isUnasked = run.isSure || (run.wasForced && rounds.length > 0);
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
  const calls = !last || hasWorked ? nextCalls(session, run) : [];
  const hasMissed = run.isSure && run.rounds.length <= 1 && !hasWorked;
  return calls.length > 0 || hasMissed ? { id: run.id, calls } : undefined;
}
