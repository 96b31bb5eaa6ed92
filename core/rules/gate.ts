import type { ArgumentCheck, EventData } from '../events.ts';
import { type Call, must, nextLabel, type Session, turnOf } from '../state.ts';
import { clip } from '../text.ts';
import { propose } from './approval.ts';
import { type ReadCall, type Refusal, readCall, refusal } from './arguments.ts';
import type { Consequences } from './index.ts';
import { unmetRequirement } from './sequence.ts';

/** The one gate. Every call of a reply is refused, answered, proposed or made ready to run. */
export function* gate(session: Session, reply: EventData<'agent.model_responded'>): Consequences {
  const parts = reply.parts.filter((part) => part.type === 'call');
  for (const [index, call] of turnOf(session).round.entries()) {
    const part = must(parts[index], 'call');
    const read = readCall(session, part, index, reply.stop);
    const refused = read.kind === 'refusal' ? read : yield* pass(session, call, read, reply.checks[index] ?? null);
    if (!refused) continue;
    const { code, detail } = refused;
    yield { type: 'agent.tool_refused', data: { callId: call.id, code, name: clip(part.name, 200), detail } };
  }
}

function* pass(
  session: Session,
  { id: callId }: Call,
  read: Exclude<ReadCall, Refusal>,
  check: ArgumentCheck,
): Consequences<Refusal | undefined> {
  if (read.kind === 'built-in') {
    const tool = read.builtIn.offered.name;
    yield { type: 'agent.tool_called', data: { callId, tool, label: nextLabel(session), args: read.input } };
    const answer = read.builtIn.answer(session, read.input);
    yield { type: 'agent.tool_returned', data: { callId, tool, source: 'harness', durationMs: 0, ...answer } };
    return;
  }
  const { tool, justification } = read;
  if (!check) return refusal('unknown_tool', 'This tool is no longer available.');
  if ('problem' in check) return refusal('invalid_arguments', check.problem);
  const unmet = unmetRequirement(session, tool, check.args);
  if (unmet) return refusal('sequence_violation', unmet);

  if (!justification) {
    yield { type: 'agent.tool_called', data: { callId, tool: tool.name, label: nextLabel(session), ...check } };
    return;
  }
  const unknown = justification.evidence.filter((label) => !session.evidence.has(label));
  if (unknown.length > 0) return refusal('unknown_evidence', `Nothing has the label ${clip(unknown.join(', '), 200)}.`);
  yield* propose(session, callId, tool, check, justification);
  return;
}
