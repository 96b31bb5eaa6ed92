import { callOf, proposalOf, type Session } from '../core/session/state.ts';
import type { Projector } from '../store/projections.ts';
import type { Memory } from './engine.ts';
import { clipIn, withPrivateValues } from './private-values.ts';
import { insertsOf } from './rows.ts';
import { AUDIT_SPACE, spaceScope } from './spaces.ts';

const PART_CHARS = 500;

/** Each privileged action that was attempted, or undone, leaves a memory in the transaction that records its end. */
export const projectAuditMemory: Projector = (session, { type, data, at, seq }) => {
  if (type === 'openclaw.action_undone') {
    const text = `At ${at}, ${session.identity.actor} ${data.ok ? 'undid' : 'failed to undo'} ${data.tool} (${data.undoneId}).`;
    return rowsOf(session, `undo_${session.ref.id}_${seq}`, text, at);
  }
  if (type !== 'openclaw.action_executed' && type !== 'openclaw.action_failed') return [];
  const { id, tool, args, approvals, digest, callId, status } = proposalOf(session, data.proposalId);
  const { subject } = session.identity;
  const text =
    `At ${at}, ${tool} with ${clipIn(session, JSON.stringify(args), PART_CHARS)}${subject ? ` for ${subject.id}` : ''} ${status}. ` +
    `Approved by ${approvals.map(({ actor }) => actor).join(' and ')}, digest ${digest}. ` +
    `Result: ${clipIn(session, callOf(session, callId).result?.text.replace(/^\[e\d+\] /, '') ?? '', PART_CHARS)}`;
  return rowsOf(session, id, text, at);
};

function rowsOf(session: Session, ref: string, text: string, at: string) {
  return insertsOf(
    withPrivateValues<Memory>(session, {
      id: `mem_${ref}`,
      scope: { ...spaceScope(AUDIT_SPACE), subjectId: session.identity.subject?.id },
      class: 'canonical',
      kind: 'audit',
      status: 'active',
      source: { type: 'harness', sessionId: session.ref.id },
      ref,
      text,
      at,
      writtenAt: at,
      position: Date.parse(at) * 1000,
    }),
  );
}
