import type { SessionEvent } from '../events.ts';
import { type Call, callOf, type ProposalState, proposalOf, type Session } from '../state.ts';
import { settle } from './calls.ts';
import type { Folds } from './index.ts';

const becomes =
  (status: ProposalState['status']) =>
  (session: Session, { data }: { data: { proposalId: string } }) => {
    proposalOf(session, data.proposalId).status = status;
  };

export const proposalFolds = {
  'openclaw.action_proposed'(session, { data, at }) {
    const { proposalId, callId, tool, label, args, raw, rationale, evidence, digest } = data;
    session.labelsUsed += 1;
    Object.assign(callOf(session, callId), {
      status: 'proposed',
      proposalId,
      tool,
      label,
      args,
      raw,
    } satisfies Partial<Call>);
    session.proposals.set(proposalId, {
      id: proposalId,
      callId,
      tool,
      args,
      rationale,
      evidence,
      digest,
      revision: 1,
      status: 'pending',
      held: null,
      decision: null,
      createdAt: at,
    });
  },

  'openclaw.action_held'(session, { data: { proposalId, reason, detail } }) {
    proposalOf(session, proposalId).held = { reason, detail };
  },

  'openclaw.action_revised'(session, { data: { proposalId, args, raw, digest } }) {
    const proposal = proposalOf(session, proposalId);
    Object.assign(proposal, { args, digest, revision: proposal.revision + 1 });
    Object.assign(callOf(session, proposal.callId), { args, raw });
  },

  'openclaw.action_approved'(session, event) {
    decide(session, event, 'approve').status = 'approved';
  },

  'openclaw.action_rejected'(session, event) {
    const proposal = decide(session, event, 'reject');
    proposal.status = 'rejected';
    const text = `Rejected by a reviewer, so nothing was done. Reason: ${event.data.reason || 'none given'}`;
    settle(session, callOf(session, proposal.callId), { text, isError: true });
  },

  'openclaw.action_withdrawn': becomes('withdrawn'),
  'openclaw.action_executed': becomes('executed'),
  'openclaw.action_failed': becomes('failed'),
} satisfies Partial<Folds>;

function decide(
  session: Session,
  { data, at, signature }: SessionEvent<'openclaw.action_approved' | 'openclaw.action_rejected'>,
  verdict: 'approve' | 'reject',
): ProposalState {
  const proposal = proposalOf(session, data.proposalId);
  proposal.decision = { verdict, actor: data.actor, at, reason: data.reason, signature };
  return proposal;
}
