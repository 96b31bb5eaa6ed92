// MCP gives a call no identity, and a server cannot tell whether its answer arrived. So a write that comes again with no
// key is taken for a resend, unless it names the call that it means to follow.

import type { ReadCall } from '../../core/rules/arguments.ts';
import type { Call } from '../../core/session/call.ts';
import { callOf, type Session, specOf } from '../../core/session/state.ts';
import { digestOf } from '../../values/digest.ts';
import { LIMITS } from '../../values/limits.ts';
import type { ToolAnswer } from './transport.ts';

/** An argument of Bridle's own, as a client's model cannot set `_meta`. No tool gets it. */
export const AGAIN = 'bridle_again';

/** The same for every copy of a write. A proposal needs none, as its repeat waits for a person. */
export function requestOfWrite(read: ReadCall, run: number | undefined): { key: string; digest: string } | undefined {
  if (read.kind !== 'tool' || read.tool.tier !== 'write' || read.tool.idempotent) return undefined;
  const digest = digestOf({ write: read.tool.name, input: read.input, run: run ?? null });
  return { key: digest, digest };
}

/** Whether `earlier` is under way, or has lately had an effect, or may have. */
export function standsForCopies({ deadLetters }: Session, earlier: Call, again: unknown): boolean {
  if (again === earlier.id) return false;
  if (earlier.status !== 'settled') return true;
  const letter = deadLetters.get(earlier.deadLetterId ?? '');
  if (!earlier.startedAt || (earlier.result?.isError && letter?.reason !== 'outcome_unknown')) return false;
  const resolvedAt = letter?.resolution?.at;
  const endedBy = Math.max(
    Date.parse(earlier.startedAt) + specOf(earlier).timeoutMs,
    resolvedAt ? Date.parse(resolvedAt) : 0,
  );
  return Date.now() - endedBy < LIMITS.resendWindowMs;
}

/** The first call's answer, for its copy. It is an error if a later effect may have undone what it reports. */
export function answerToCopy(session: Session, callId: string, first: ToolAnswer): ToolAnswer {
  const { actedAt = Infinity } = callOf(session, callId);
  const isOvertaken = [...session.calls.values()].some((other) => (other.actedAt ?? 0) > actedAt);
  const note =
    `Not run again: the same call was made before, and the above is its answer.${isOvertaken ? ' Other changes have followed it.' : ''} ` +
    `To do it once more on purpose, add "${AGAIN}": "${callId}" to the arguments.`;
  return { ...first, isError: first.isError || isOvertaken, note };
}
