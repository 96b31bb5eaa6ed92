import type { Call } from '../../../core/session/call.ts';
import type { Session } from '../../../core/session/state.ts';
import { countByTool } from '../state.ts';
import type { ScriptRun } from './schema.ts';

/** Each script of a session, with its calls counted. */
export function scriptRunsOf(session: Session): ScriptRun[] {
  const made = new Map<Call, Call[]>();
  for (const call of session.calls.values()) {
    if (call.program) made.set(call, []);
    else if (call.madeBy) made.get(call.madeBy)?.push(call);
  }
  return [...made].map(([{ id, turnId, cause, args, result }, calls]) => ({
    callId: id,
    turnId,
    seq: cause,
    code: String(args.code),
    state: !result ? 'open' : result.isError ? 'failed' : 'ended',
    calls: countByTool(calls),
    failedCalls: calls.filter((call) => call.result?.isError).length,
  }));
}
