import { canonical } from '../digest.ts';
import { BridleError } from '../errors.ts';
import type { Draft } from '../events.ts';
import { LIMITS } from '../limits.ts';
import { callOf, must, type ProposalState, type Session, toolOf, turnOf } from '../state.ts';
import { proposalView } from '../views.ts';
import { proposalDigest } from './approval.ts';
import { unmetRequirement } from './sequence.ts';

/** Refuses a person's request that the session cannot take now. As the log is ordered, this settles every race. */
export function admit(session: Session, { type, data }: Draft): void {
  switch (type) {
    case 'agent.message_received':
      requireOpen(session);
      if (session.queue.length >= LIMITS.queuedMessages) {
        throw new BridleError('inbox_full', `${LIMITS.queuedMessages} messages are already waiting in this session`);
      }
      return;
    case 'agent.session.suspended':
    case 'agent.session.resumed':
      requireOpen(session);
      return;
    case 'openclaw.action_revised':
      admitEdit(session, decidable(session, data), data);
      return;
    case 'openclaw.action_approved':
    case 'openclaw.action_rejected':
      decidable(session, data, data.digest);
      return;
    case 'agent.dead_letter_resolved': {
      const letter = session.deadLetters.get(data.deadLetterId);
      if (!letter) throw new BridleError('not_found', `There is no dead letter ${data.deadLetterId}`);
      if (letter.status !== 'open') {
        throw new BridleError('already_resolved', `This dead letter is already ${letter.status}`, {
          deadLetter: letter,
        });
      }
      if (letter.kind === 'model' && data.action === 'supply') {
        throw new BridleError('invalid_request', "action: a model's reply cannot be supplied; retry or skip it");
      }
    }
  }
}

function requireOpen(session: Session): void {
  if (session.closing) throw new BridleError('session_closed', `Session ${session.ref.id} is closed`);
}

/** The proposal, if `actor` may decide it now. With a `digest`, that must be its latest revision's. */
export function decidable(
  session: Session,
  { proposalId, actor }: { proposalId: string; actor: string },
  digest?: string,
): ProposalState {
  const proposal = session.proposals.get(proposalId);
  if (!proposal) throw new BridleError('not_found', `There is no proposal ${proposalId}`);
  const refuse = (code: BridleError['code'], message: string) =>
    new BridleError(code, message, { proposal: proposalView(session, proposal) });
  if (proposal.decision) {
    const verdict = proposal.decision.verdict === 'approve' ? 'approved' : 'rejected';
    throw refuse('already_decided', `${proposal.decision.actor} has already ${verdict} this proposal`);
  }
  if (proposal.status !== 'pending')
    throw refuse('proposal_withdrawn', 'The turn was stopped, which withdrew this proposal');
  if (actor === session.identity.actor || actor === turnOf(session).actor) {
    throw new BridleError('own_proposal', 'A proposal must be decided by someone other than the actor who led to it');
  }
  if (digest !== undefined && digest !== proposal.digest) {
    throw refuse('stale_digest', "digest: this is not the digest of the proposal's current arguments");
  }
  return proposal;
}

/** An edit passes the same checks as the model's own arguments did. */
function admitEdit(session: Session, proposal: ProposalState, edit: Draft<'openclaw.action_revised'>['data']): void {
  const tool = must(toolOf(session, callOf(session, proposal.callId).tool), proposal.tool);
  const moved = Object.keys(tool.bind).find((name) => canonical(edit.args[name]) !== canonical(proposal.args[name]));
  const problem = moved ? `${moved} is bound to ${tool.bind[moved]}` : unmetRequirement(session, tool, edit.args);
  if (problem) throw new BridleError('edit_refused', `args: ${problem}`);
  if (edit.digest !== proposalDigest(session, proposal.id, tool.name, edit)) {
    throw new BridleError('stale_digest', 'The digest does not cover the edited arguments');
  }
}
