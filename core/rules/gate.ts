import type { ArgumentCheck, EventData } from '../events.ts';
import { LIMITS } from '../limits.ts';
import { type Call, manifestOf, must, nextLabel, type Session, turnOf } from '../state.ts';
import { clip } from '../text.ts';
import { type ReadCall, type Refusal, readCall, refusal } from './arguments.ts';
import { brake } from './breakers.ts';
import { claimsProblem } from './claims.ts';
import { denialOf } from './denial.ts';
import { escalate } from './escalation.ts';
import type { Consequences } from './index.ts';
import { modalityMismatch } from './inputs.ts';
import { request } from './mediation.ts';
import { placeholderRefusal, redactionRefusal } from './placeholders.ts';
import { sequenceViolation, stageViolation } from './sequence.ts';

export interface Asked {
  call: Call;
  /** As it was written. */
  name: string;
  read: ReadCall;
  check: ArgumentCheck;
}

export function askedIn(session: Session, reply: EventData<'agent.model_responded'>): Asked[] {
  const parts = reply.parts.filter((part) => part.type === 'call');
  return turnOf(session).round.map((call, index) => {
    const part = must(parts[index], 'call');
    const read = placeholderRefusal(reply, part) ?? readCall(session, part, index, reply.stop);
    return { call, name: part.name, read, check: reply.checks[index] ?? null };
  });
}

/** The one gate. Every call, whoever made it, is refused, answered, sent to the mediator or made ready to run. */
export function* gate(session: Session, asked: Asked[]): Consequences {
  for (const { call, name, read, check } of asked) {
    const refused = read.kind === 'refusal' ? read : yield* pass(session, call, read, check);
    if (!refused) continue;
    const { code, detail, predecessor } = refused;
    yield {
      type: 'agent.tool_refused',
      data: { callId: call.id, code, predecessor, name: clip(name, 200), detail },
    };
  }
  const { count } = session.violations;
  if (count >= LIMITS.sequenceViolations) {
    yield { type: 'agent.sequence_violation_repeated', data: { count } };
    yield* escalate(session, 'sequence_violations', `The agent called tools out of sequence in ${count} replies.`);
  }
}

function* pass(
  session: Session,
  call: Call,
  read: Exclude<ReadCall, Refusal>,
  check: ArgumentCheck,
): Consequences<Refusal | undefined> {
  const callId = call.id;
  const label = nextLabel(session);
  if (read.kind === 'built-in') {
    const tool = read.builtIn.offered.name;
    yield { type: 'agent.tool_called', data: { callId, tool, label, builtIn: true, args: read.input } };
    const answer = yield* read.builtIn.answer(session, read.input);
    yield { type: 'agent.tool_returned', data: { callId, tool, source: 'harness', durationMs: 0, ...answer } };
    return;
  }

  const { tool, justification } = read;
  const manifest = manifestOf(session);
  const badClaims = tool.claims === null ? null : claimsProblem(session, read.input[tool.claims]);
  if (badClaims) return refusal(badClaims.code, `${tool.claims}: ${badClaims.detail}`);
  if (!check) return refusal('unknown_tool', 'This tool is no longer available.');
  if ('problem' in check) return refusal('invalid_arguments', check.problem);
  const mismatch = modalityMismatch(session, tool, check.args);
  if (mismatch) return refusal('modality_mismatch', mismatch);
  const violation = sequenceViolation(session, manifest, tool, check.args) ?? stageViolation(session, manifest, tool);
  if (violation) return { kind: 'refusal', code: 'sequence_violation', ...violation };
  const braked = redactionRefusal(tool, check.args) ?? brake(session, tool, check.args);
  if (braked) return braked;

  if (justification) {
    const unknown = justification.evidence.filter((cited) => !session.evidence.has(cited));
    if (unknown.length > 0)
      return refusal('unknown_evidence', `Nothing has the label ${clip(unknown.join(', '), 200)}.`);
    yield* request(session, call, tool, { label, ...check, ...justification });
    return;
  }
  const denial = denialOf(session, manifest, tool, check.args);
  if (denial) return refusal(denial.code, denial.detail);
  if (tool.tier !== 'read' && tool.shadow)
    return refusal('shadow_mode', 'This was recorded and not run. Nothing has changed.');
  yield { type: 'agent.tool_called', data: { callId, tool: tool.name, label, ...check } };
  return;
}
