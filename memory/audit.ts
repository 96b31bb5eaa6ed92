import { callOf, proposalOf, type Session } from '../core/state.ts';
import { clip } from '../core/text.ts';
import type { Projector } from '../store/projections.ts';
import { type Memory, spaceScope } from './memories.ts';

/** Staff can search it. No session is primed from it, as it spans subjects. */
export const AUDIT_SPACE = 'audit';

const PART_CHARS = 500;

/** Each privileged action that was attempted, or undone, leaves a memory in the transaction that records its end. */
export const projectAuditMemory: Projector = (session, { type, data, at }) => {
  if (type === 'openclaw.action_undone') {
    const text = `At ${at}, ${session.identity.actor} ${data.ok ? 'undid' : 'failed to undo'} ${data.tool} (${data.undoneId}).`;
    return rowsOf(session, `undo_${data.undoneId}`, text, at);
  }
  if (type !== 'openclaw.action_executed' && type !== 'openclaw.action_failed') return [];
  const { id, tool, args, approvals, digest, callId, status } = proposalOf(session, data.proposalId);
  const { subject } = session.identity;
  const text =
    `At ${at}, ${tool} with ${clip(JSON.stringify(args), PART_CHARS)}${subject ? ` for ${subject.id}` : ''} ${status}. ` +
    `Approved by ${approvals.map(({ actor }) => actor).join(' and ')}, digest ${digest}. ` +
    `Result: ${clip(callOf(session, callId).result?.text.replace(/^\[e\d+\] /, '') ?? '', PART_CHARS)}`;
  return rowsOf(session, id, text, at);
};

function rowsOf({ identity }: Session, ref: string, text: string, at: string) {
  const id = `mem_${ref}`;
  const memory: Memory = { kind: 'audit', ref, text, at };
  return [
    {
      table: 'operational_memory',
      row: { kind: 'memory', id, subject_id: identity.subject?.id, content: JSON.stringify(memory) },
    },
    // The search parser would take JSON's punctuation for parts of paths and names.
    { table: 'memory_index', row: { id, scope: spaceScope(AUDIT_SPACE).name, words: text.replace(/["{}:,]/g, ' ') } },
  ];
}
