// A proposal that waits too long is announced again, and then escalated. Neither changes who may decide it.
import type { Call, ProposalState } from '../session/call.ts';
import { proposalOf, type Session, specOf } from '../session/state.ts';

export interface Announcement {
  kind: 'remind' | 'escalate';
  proposal: ProposalState;
  /** In epoch milliseconds. */
  dueAt: number;
}

function nextFor(call: Call, proposal: ProposalState, heldAt: string): Announcement | undefined {
  const { remindAfterMs, escalateAfterMs } = specOf(call);
  const after = (kind: Announcement['kind'], ms: number) => ({ kind, proposal, dueAt: Date.parse(heldAt) + ms });
  if (remindAfterMs !== undefined && !proposal.overdue) return after('remind', remindAfterMs);
  if (escalateAfterMs !== undefined && proposal.overdue !== 'escalated') return after('escalate', escalateAfterMs);
  return undefined;
}

/** The next announcement of each of these calls that waits for a reviewer. A batch's first pending row stands for it. */
export function announcementsOf(session: Session, calls: Call[]): Announcement[] {
  const byItem = new Map<string, Announcement | undefined>();
  for (const call of calls) {
    if (!call.heldAt || !call.proposalId) continue;
    const proposal = proposalOf(session, call.proposalId);
    const item = proposal.batchId ?? proposal.id;
    if (proposal.status === 'pending' && !byItem.has(item)) byItem.set(item, nextFor(call, proposal, call.heldAt));
  }
  return [...byItem.values()].flatMap((each) => each ?? []);
}
