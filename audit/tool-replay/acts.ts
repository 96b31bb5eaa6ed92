// What people did in a recorded session, ready to be done again in another.
import { type Draft, FROM_API, FROM_RULE, HARNESS_ACTOR, type SessionEvent } from '../../core/events/index.ts';
import type { Call } from '../../core/session/call.ts';
import { callOf, callSignature, nextId, proposalOf, type Session } from '../../core/session/state.ts';
import { approval, confirmation, message, rejection, waitingProposals } from '../sandbox/people.ts';

/** Gives the facts that repeat an act, or none if the session has nothing that the act applies to. */
export type Act = (session: Session) => Draft[];

type Named = Pick<Call, 'tool' | 'args'>;

const sameAs = ({ tool, args }: Named) => {
  const signature = callSignature(tool, args);
  return (other: Named) => callSignature(other.tool, other.args) === signature;
};

/** A decision holds only for the very arguments that it was made on. */
function onProposal(
  recorded: Session,
  proposalId: string,
  act: (proposal: ReturnType<typeof proposalOf>, session: Session) => Draft[],
): Act {
  const isSame = sameAs(proposalOf(recorded, proposalId));
  return (session) => {
    const proposal = waitingProposals(session).find(isSame);
    return proposal ? act(proposal, session) : [];
  };
}

function onDeadCall(call: Named, act: (call: Call) => Draft): Act {
  const isSame = sameAs(call);
  return ({ calls }) =>
    [...calls.values()]
      .filter((each) => each.status === 'dead' && isSame(each))
      .slice(0, 1)
      .map(act);
}

function decisionOf(recorded: Session, event: SessionEvent, next: SessionEvent | undefined): Act | undefined {
  const { type, data } = event;
  switch (type) {
    case 'openclaw.action_revised': {
      const { actor, role, expertise, args, raw, dryRun } = data;
      const reason = next?.type === 'openclaw.action_approved' ? next.data.reason : undefined;
      return onProposal(recorded, data.proposalId, (proposal, session) =>
        approval(session, proposal, { actor, role, expertise, reason }, { args, raw, dryRun }),
      );
    }
    case 'openclaw.action_endorsed':
    case 'openclaw.action_approved':
    case 'openclaw.action_rejected': {
      const { actor, role, expertise, reason } = data;
      const by = { actor, role, expertise, reason };
      return onProposal(recorded, data.proposalId, (proposal, session) => {
        if ('code' in data) return [rejection(proposal, by, data.code === 'subject' ? 'subject' : 'reviewer')];
        // An approval that came with an edit has already been replayed with that edit.
        return proposal.approvals.some((given) => given.actor === actor) ? [] : approval(session, proposal, by);
      });
    }
    case 'openclaw.action_confirmed':
      return onProposal(recorded, data.proposalId, (proposal) => [confirmation(proposal, data.actor)]);
    default:
      return undefined;
  }
}

/** `recorded` is as it stood before `event`. Pauses are left out: they change when things happen, and not what. */
export function actOf(recorded: Session, event: SessionEvent, next: SessionEvent | undefined): Act | undefined {
  const { type, data, source } = event;
  if (source === FROM_RULE) return undefined;
  if (recorded.rulebook.events[type].isRequest)
    return source === FROM_API ? () => [{ type, data } as Draft] : undefined;
  switch (type) {
    case 'agent.message_received':
      return (session) => [message(session, data.text, data.actor, data)];

    case 'agent.marks_inherited':
    case 'agent.session.stop_requested':
    case 'agent.session.close_requested':
      return () => [{ type, data } as Draft];
    case 'agent.taken_over':
      return (session) => [
        { type, data: { ...data, escalationId: session.escalation?.id ?? nextId(session, 'escalation') } },
      ];
    case 'agent.person_replied':
    case 'agent.handed_back':
      return ({ escalation }) =>
        escalation ? [{ type, data: { ...data, escalationId: escalation.id } } as Draft] : [];
    case 'openclaw.action_expired':
      return onProposal(recorded, data.proposalId, ({ id }) => [{ type, data: { ...data, proposalId: id } }]);
    case 'agent.retry_endorsed':
      return undefined;
    case 'agent.dead_letter_resolved': {
      const callId = recorded.deadLetters.get(data.deadLetterId)?.callId;
      if (callId) {
        return onDeadCall(callOf(recorded, callId), ({ deadLetterId = '' }) => ({
          type,
          // Without a `role` the rules skip the quorum, so the endorsements need not be replayed.
          data: { ...data, deadLetterId, role: undefined },
        }));
      }
      // The live model is not made to fail as the recorded one did. A turn that a person gave up ends there.
      return () =>
        data.action === 'skip' ? [{ type: 'agent.session.stop_requested', data: { actor: HARNESS_ACTOR } }] : [];
    }
    case 'agent.tool_returned': {
      const call = callOf(recorded, data.callId);
      const cameLate = call.status === 'dead';
      return cameLate ? onDeadCall(call, ({ id }) => ({ type, data: { ...data, callId: id } })) : undefined;
    }
    default:
      return source === FROM_API ? decisionOf(recorded, event, next) : undefined;
  }
}
