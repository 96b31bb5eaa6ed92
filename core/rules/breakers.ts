import { LIMITS } from '../../values/limits.ts';
import type { Call } from '../session/call.ts';
import { callSignature, manifestOf, type Session, turnOf } from '../session/state.ts';
import { capsIn, NOTHING, plus } from '../types/budget.ts';
import type { CutShort } from '../types/codes.ts';
import type { ToolSpec } from '../types/tool.ts';
import { type Refusal, refusal } from './arguments.ts';

const open = (what: string) => refusal('breaker_open', `${what}. Try something else, or say what you could not do.`);

/** Refuses a call of a built-in tool that has failed too often. What it can answer changes only with another call's success. */
export function builtInBrake(session: Session, tool: string, args: Call['args']): Refusal | null {
  const { calls } = turnOf(session);
  const signature = callSignature(tool, args);
  const since = calls.slice(calls.findLastIndex(({ result }) => result?.isError === false) + 1);
  const times = since.filter((call) => call.tool === tool && callSignature(tool, call.args) === signature).length;
  return times >= LIMITS.identicalFailures ? open(`This call has failed ${times} times`) : null;
}

/**
 * Refuses a call that would overspend the turn, or repeat what has already led nowhere in it. Only the refusal of a call
 * that was never tried cuts the turn short: a repeat has had its answer.
 */
export function brake(session: Session, tool: ToolSpec, args: Call['args']): Refusal | null {
  const { budgets, reportsCuts } = manifestOf(session);
  const { passed, passedByTool, writes, repeats, failuresInARow } = turnOf(session).tally;
  const cutting = (refused: Refusal, cut: Omit<CutShort, 'tool'>): Refusal =>
    reportsCuts ? { ...refused, cutShort: { ...cut, tool: tool.name } } : refused;
  const advice = reportsCuts ? 'Reply with what is done and what is not.' : 'Reply with what you have.';
  const overBudget = (limit: CutShort['limit'], max: number, what: string) => {
    const detail = session.identity.drivenBy
      ? `A client may make at most ${max} ${what} until it has made no call for ${LIMITS.clientPauseMs / 1000} seconds.`
      : `One turn may make at most ${max} ${what}. ${advice}`;
    return cutting(refusal('budget_exhausted', detail), { limit, max });
  };
  if (passed >= budgets.toolCalls) return overBudget('toolCallsPerTurn', budgets.toolCalls, 'tool calls');
  if (tool.tier !== 'read' && writes >= budgets.writes)
    return overBudget('writesPerTurn', budgets.writes, 'calls with an effect');
  if (tool.maxCallsPerTurn !== null && (passedByTool.get(tool.name) ?? 0) >= tool.maxCallsPerTurn) {
    return overBudget('maxCallsPerTurn', tool.maxCallsPerTurn, `calls of ${tool.name}`);
  }
  const spent = session.budget.byTool.get(tool.name) ?? NOTHING;
  // A call's time and tokens are known only afterwards, so any room left under those caps is enough.
  const after = plus(spent, { usd: tool.priceUsd, steps: 1, tokens: 1, timeMs: 1 });
  const spentOut = capsIn(tool.budget).find(([measure, cap]) => after[measure] > cap);
  if (spentOut) {
    const [measure, max] = spentOut;
    const detail = `${tool.name} has used up its ${measure} for this session. ${advice}`;
    return cutting(refusal('budget_exhausted', detail), { limit: 'toolBudget', max, measure });
  }

  const failures = failuresInARow.get(tool.name) ?? 0;
  if (failures >= LIMITS.toolFailuresInARow) {
    const cut = { limit: 'toolFailuresInARow', max: LIMITS.toolFailuresInARow } as const;
    return cutting(open(`${tool.name} has failed ${failures} times in a row`), cut);
  }
  const same = repeats.get(callSignature(tool.name, args));
  if (same?.failed && same.times >= LIMITS.identicalFailures) return open(`This call has failed ${same.times} times`);
  if (same && same.times >= LIMITS.identicalResults)
    return open(`This call has given the same result ${same.times} times`);
  return null;
}
