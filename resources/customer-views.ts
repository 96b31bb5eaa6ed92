// A session as its subject sees it. Each field is named here, so nothing that is added to the state shows by itself.

import { SUBJECT_ACTOR } from '../core/events/index.ts';
import { statusOf } from '../core/rules/plan.ts';
import type { ProposalState } from '../core/session/call.ts';
import { callOf, type Line, must, type Session, specOf, unboundArgs } from '../core/session/state.ts';
import { leadsOn } from '../core/types/codes.ts';
import { withoutCitations } from '../grounding/citations.ts';
import { waitsLong } from '../values/long-waits.ts';
import type { CustomerConfirmation, CustomerMessage, CustomerSession } from './customer.ts';
import { pendingInputsOf, waitsOf } from './views.ts';

export function customerView(session: Session): CustomerSession {
  const confirmations = [...session.proposals.values()]
    .filter(({ status }) => status === 'awaiting_confirmation')
    .map((proposal) => confirmationOf(session, proposal));
  const inputs = pendingInputsOf(session).map(({ args, ...input }) => ({
    ...input,
    args: args && unboundArgs(callOf(session, input.callId)),
  }));
  return { status: coarseStatus(session, confirmations.length > 0), confirmations, inputs };
}

function coarseStatus(session: Session, asksThem: boolean): CustomerSession['status'] {
  // After an idle timeout, a message still gets an answer.
  if (session.closing) return leadsOn(session.closing) ? 'ready' : 'closed';
  const status = statusOf(session);
  // A page that showed it as working would not let them write, and so wake it.
  if (status === 'waiting' && waitsLong({ waits: waitsOf(session), updatedAt: session.updatedAt })) return 'waiting';
  // No person is needed while it waits for a provider, and a chat that stopped listening would miss the answer.
  if (status === 'running' || status === 'waiting') return 'working';
  if (status === 'awaiting_input') return 'needs_input';
  if (asksThem) return 'needs_confirmation';
  return status === 'idle' ? 'ready' : 'waiting';
}

function confirmationOf(
  session: Session,
  { id, callId, args, digest, expiresAt }: ProposalState,
): CustomerConfirmation {
  const call = callOf(session, callId);
  return { id, description: specOf(call).description, args: unboundArgs({ ...call, args }), digest, expiresAt };
}

/** Whether the subject has ever been shown this proposal. */
export function wasPutToSubject({ held, confirmedBy }: ProposalState): boolean {
  return held?.reason === 'confirmation' || confirmedBy !== null;
}

type ShownLine = Exclude<Line, { role: 'earlier' }>;

/** It only grows, so a line keeps its place. */
export function linesForCustomer({ conversation, identity }: Session): ShownLine[] {
  return conversation.filter((line): line is ShownLine => {
    if (line.role === 'assistant') return line.turn.reply?.verified === true;
    // The backend that started the session passes on their words. Other staff speak for themselves.
    if (line.role === 'user') return line.turn.actor === SUBJECT_ACTOR || line.turn.actor === identity.actor;
    return line.role === 'person' || line.role === 'notice';
  });
}

export function customerMessageOf(line: ShownLine, seq: number): CustomerMessage {
  const { role } = line;
  if (!('turn' in line)) return { seq, role, at: line.at, text: line.text };
  const attachments = line.turn.attachments?.map(({ name, mediaType, bytes }) => ({ name, mediaType, bytes }));
  if (role === 'user') return { seq, role, at: line.turn.receivedAt, text: line.turn.input, attachments };
  const { at, text, checks = [], effects = [], cutShort } = must(line.turn.reply, 'reply');
  return {
    seq,
    role,
    at,
    text: withoutCitations(text).trim(),
    checks,
    effects: effects.map(({ tool }) => ({ tool })),
    cutShort: cutShort && true,
  };
}
