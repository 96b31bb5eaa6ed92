// What people do in a sandboxed session, as the facts that the API would commit.
import type { Draft, EventData } from '../../core/events/index.ts';
import { approvalType } from '../../core/rules/admit.ts';
import { proposalDigest } from '../../core/rules/mediation.ts';
import type { ProposalState } from '../../core/session/call.ts';
import { type Session, turnIdOf } from '../../core/session/state.ts';

export function message(
  session: Session,
  text: string,
  actor = session.identity.actor,
  { attachments, modality, context, outputSchema }: Partial<EventData<'agent.message_received'>> = {},
): Draft {
  const turnId = turnIdOf(session.ref, session.turns.size + 1);
  return {
    type: 'agent.message_received',
    data: { turnId, actor, text, attachments, modality, context, outputSchema },
  };
}

export function waitingProposals({ proposals }: Session): ProposalState[] {
  return [...proposals.values()].filter(({ status }) => status === 'pending' || status === 'awaiting_confirmation');
}

type Reviewer = Pick<EventData<'openclaw.action_approved'>, 'actor' | 'role' | 'expertise' | 'reason'>;
type Edit = Pick<EventData<'openclaw.action_revised'>, 'args' | 'raw' | 'dryRun'>;

const about = ({ id: proposalId, tool, digest }: ProposalState) => ({ proposalId, tool, digest });

export function approval(session: Session, proposal: ProposalState, by: Reviewer, edit?: Edit): Draft[] {
  const data = { ...about(proposal), ...by };
  if (!edit) return [{ type: approvalType(proposal), data }];
  const digest = proposalDigest(session, proposal.id, proposal.tool, edit);
  const { reason: _, ...editor } = data;
  return [
    { type: 'openclaw.action_revised', data: { ...editor, ...edit, replaces: proposal.digest, digest } },
    { type: approvalType({ ...proposal, approvals: [] }), data: { ...data, digest } },
  ];
}

export function rejection(proposal: ProposalState, by: Reviewer, code: 'reviewer' | 'subject'): Draft {
  return { type: 'openclaw.action_rejected', data: { ...about(proposal), ...by, code } };
}

export function confirmation(proposal: ProposalState, actor: string): Draft {
  return { type: 'openclaw.action_confirmed', data: { ...about(proposal), actor } };
}
