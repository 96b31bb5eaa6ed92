import { canonical } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import type { Draft, EventData } from '../events/index.ts';
import { unknownEvent } from '../fold/index.ts';
import type { ProposalState } from '../session/call.ts';
import { callOf, manifestOf, type Session, specOf } from '../session/state.ts';
import { proposalView } from '../session/views.ts';
import type { DeadLetter } from '../types/resources.ts';
import { claimsProblem } from './claims.ts';
import { denialOf, unqualified } from './denial.ts';
import { proposalDigest } from './mediation.ts';
import { modalityMismatch } from './modalities.ts';
import { admitOutsideCall } from './outside.ts';
import { sequenceViolation } from './sequence.ts';

/** Refuses a person's request that the session cannot take now. As the log is ordered, this settles every race. */
export function admit(session: Session, fact: Draft, at: string): void {
  const { events, features } = session.rulebook;
  if (!(fact.type in events)) throw unknownEvent(session, fact.type);
  if (events[fact.type].isMessage && 'turnId' in fact.data && fact.data.turnId !== undefined) admitMessage(session);
  admitRequest(session, fact, at);
  for (const feature of features) feature.admit?.(session, fact);
}

function admitMessage(session: Session): void {
  requireOpen(session);
  if (session.identity.drivenBy)
    throw new BridleError('invalid_request', "This is an MCP client's session, which takes calls and no messages");
  if (session.queue.length >= LIMITS.queuedMessages) {
    throw new BridleError('inbox_full', `${LIMITS.queuedMessages} messages are already waiting in this session`);
  }
}

function admitRequest(session: Session, { type, data }: Draft, at: string): void {
  switch (type) {
    case 'agent.call_received':
      requireOpen(session);
      admitOutsideCall(session, data, at);
      break;
    case 'agent.session.suspended':
    case 'agent.session.resumed':
    case 'agent.budget_raised':
    case 'agent.credentials_supplied':
      requireOpen(session);
      break;
    case 'agent.taken_over':
    case 'agent.person_replied':
    case 'agent.handed_back':
      admitHandover(session, type, data.actor);
      break;
    case 'agent.retry_endorsed':
      admitResolution(session, type, { ...data, action: 'retry' });
      break;
    case 'agent.dead_letter_resolved':
      admitResolution(session, type, data);
      break;
    case 'openclaw.action_confirmed':
      awaitingSubject(session, undecided(session, data, at));
      break;
    case 'openclaw.action_revised': {
      const proposal = undecided(session, { proposalId: data.proposalId, digest: data.replaces }, at);
      admitApprover(session, proposal, data);
      admitEdit(session, proposal, data);
      break;
    }
    case 'openclaw.action_endorsed':
    case 'openclaw.action_approved': {
      const proposal = undecided(session, data, at);
      admitApprover(session, proposal, data);
      if (proposal.approvals.some(({ actor }) => actor === data.actor)) {
        throw refuse(session, proposal, 'already_decided', 'You have approved this; it needs another reviewer too');
      }
      if (type !== approvalType(proposal)) throw new BridleError('internal', 'The approval does not fit the quorum');
      break;
    }
    case 'openclaw.action_rejected': {
      const proposal = undecided(session, data, at);
      if (data.code === 'subject') awaitingSubject(session, proposal);
      else admitReviewer(proposal, data);
    }
  }
}

/** Only the approval that completes the quorum approves. */
export function approvalType({ approvals, review }: Pick<ProposalState, 'approvals' | 'review'>) {
  return approvals.length + 1 >= review.quorum ? 'openclaw.action_approved' : 'openclaw.action_endorsed';
}

/** A retry runs the tool, so it needs the quorum. To skip or supply, as to reject, one reviewer is enough. */
export function resolutionType({ approvals = [], review }: DeadLetter, action: Resolved['action']) {
  const needsMore = action === 'retry' && review && approvals.length + 1 < review.quorum;
  return needsMore ? 'agent.retry_endorsed' : 'agent.dead_letter_resolved';
}

function requireOpen(session: Session): void {
  if (session.closing) throw new BridleError('session_closed', `Session ${session.ref.id} is closed`);
}

function refuse(session: Session, proposal: ProposalState, code: BridleError['code'], message: string): BridleError {
  return new BridleError(code, message, { proposal: proposalView(session, proposal) });
}

function undecided(
  session: Session,
  { proposalId, digest }: { proposalId: string; digest: string },
  at: string,
): ProposalState {
  const proposal = session.proposals.get(proposalId);
  if (!proposal) throw new BridleError('not_found', `There is no proposal ${proposalId}`);
  const { status, decision, expiresAt } = proposal;
  const no = (code: BridleError['code'], message: string) => refuse(session, proposal, code, message);
  if (decision) {
    throw no(
      'already_decided',
      `${decision.actor} has already ${decision.verdict === 'approve' ? 'approved' : 'rejected'} this proposal`,
    );
  }
  if (status === 'withdrawn') throw no('proposal_withdrawn', 'The turn was stopped, which withdrew this proposal');
  if (status === 'shadowed') throw no('already_decided', 'This proposal was made in shadow mode, and never runs');
  if (status === 'expired' || (expiresAt !== null && at >= expiresAt))
    throw no('proposal_expired', `This proposal expired at ${expiresAt}`);
  if (digest !== proposal.digest)
    throw no('stale_digest', "digest: this is not the digest of the proposal's current arguments");
  return proposal;
}

function awaitingSubject(session: Session, proposal: ProposalState): void {
  if (proposal.status === 'awaiting_confirmation') return;
  throw refuse(session, proposal, 'already_decided', 'This proposal does not wait for a confirmation');
}

type Reviewer = Pick<EventData<'openclaw.action_approved'>, 'actor' | 'role' | 'expertise'>;

/** Why this person may not decide the proposal, if they may not. */
export function reviewerBar(proposal: Pick<ProposalState, 'review' | 'ledBy' | 'tool'>, reviewer: Reviewer) {
  if (!proposal.review.selfApproval && proposal.ledBy.includes(reviewer.actor)) {
    return new BridleError('own_proposal', 'A proposal must be decided by someone other than the actor who led to it');
  }
  const lacking = unqualified(proposal.review, reviewer);
  return lacking ? new BridleError('forbidden', `Deciding on ${proposal.tool} needs ${lacking}`) : null;
}

function admitReviewer(proposal: ProposalState, reviewer: Reviewer): void {
  const bar = reviewerBar(proposal, reviewer);
  if (bar) throw bar;
}

function admitApprover(session: Session, proposal: ProposalState, reviewer: Reviewer): void {
  admitReviewer(proposal, reviewer);
  if (proposal.status !== 'pending')
    throw refuse(session, proposal, 'not_ready', 'The customer has yet to confirm this proposal');
}

/** An edit passes the same checks as the model's own arguments did. */
function admitEdit(session: Session, proposal: ProposalState, edit: EventData<'openclaw.action_revised'>): void {
  const tool = specOf(callOf(session, proposal.callId));
  const manifest = manifestOf(session);
  if (tool.confirm)
    throw new BridleError('edit_refused', 'args: the customer confirmed these arguments, so they cannot change');
  const moved = Object.keys(tool.bind).find((name) => canonical(edit.args[name]) !== canonical(proposal.args[name]));
  if (moved) throw new BridleError('edit_refused', `args: ${moved} is bound to ${tool.bind[moved]}`);
  const mismatch = modalityMismatch(session, tool, edit.args);
  if (mismatch) throw new BridleError('modality_mismatch', mismatch);
  const problem = sequenceViolation(session, manifest, tool, edit.args) ?? denialOf(session, manifest, tool, edit.args);
  const badClaims = tool.claims === null ? null : claimsProblem(session, edit.args[tool.claims]);
  if (problem ?? badClaims) throw new BridleError('edit_refused', `args: ${(problem ?? badClaims)?.detail}`);
  if (edit.digest !== proposalDigest(session, proposal.id, tool.name, edit)) {
    throw new BridleError('stale_digest', 'The digest does not cover the edited arguments');
  }
}

type Resolved = EventData<'agent.dead_letter_resolved'>;

/** Why this person may not resolve the dead letter, if they may not. */
export function resolverBar({ review, ledBy = [], tool = '' }: DeadLetter, reviewer: Reviewer) {
  return review ? reviewerBar({ review, ledBy, tool }, reviewer) : null;
}

function admitResolution(session: Session, type: Draft['type'], { deadLetterId, action, ...reviewer }: Resolved): void {
  const letter = session.deadLetters.get(deadLetterId);
  if (!letter) throw new BridleError('not_found', `There is no dead letter ${deadLetterId}`);
  if (letter.status !== 'open') {
    throw new BridleError('already_resolved', `This dead letter is already ${letter.status}`, { deadLetter: letter });
  }
  if (letter.kind === 'model' && action === 'supply') {
    throw new BridleError('invalid_request', "action: a model's reply cannot be supplied; retry or skip it");
  }
  // Release 0.1.0 recorded no role, and the resolutions that it accepted must still replay.
  if (reviewer.role === undefined) return;
  const bar = resolverBar(letter, reviewer);
  if (bar) throw bar;
  if (action === 'retry' && letter.approvals?.some(({ actor }) => actor === reviewer.actor)) {
    const message = 'You have asked for this retry; it needs another reviewer too';
    throw new BridleError('already_decided', message, { deadLetter: letter });
  }
  if (type !== resolutionType(letter, action)) throw new BridleError('internal', 'The retry does not fit the quorum');
}

/** The event of a hand-back has no role, so the API checks who may give back a session that another holds. */
function admitHandover(session: Session, type: Draft['type'], actor: string): void {
  const { escalation } = session;
  // A late effect can open an escalation after the close, so a closed session can still be handed back.
  if (type !== 'agent.handed_back' || escalation?.status !== 'open') requireOpen(session);
  const holder = escalation?.takenBy;
  if (type === 'agent.handed_back') {
    if (!escalation) throw new BridleError('not_handed_over', 'The agent already has this session');
  } else if (holder && holder !== actor) {
    throw new BridleError('already_taken', `${holder} has taken this session over`, { escalation });
  } else if (type === 'agent.person_replied' && !holder) {
    throw new BridleError('not_handed_over', 'Take the session over before you reply in it');
  }
}
