import type { EventData } from '../../core/events/index.ts';
import { POLICY_ACTOR } from '../../core/events/index.ts';
import { received } from '../../core/rules/modalities.ts';
import type { Consequences, FeatureRules } from '../../core/session/rulebook.ts';
import type { Session } from '../../core/session/state.ts';
import { callOf, proposalOf } from '../../core/session/state.ts';
import { digestOf } from '../../values/digest.ts';
import { answerPeers } from './answers.ts';
import { A2A_EVENTS } from './events.ts';
import { a2aFolds } from './fold.ts';
export const rules: FeatureRules = {
  events: A2A_EVENTS,
  folds: a2aFolds,
  progress: answerPeers,
  *react(session, { type, data }) {
    if (type === 'agent.a2a_received')
      yield received(data.turnId, 'agent_message', digestOf([data.text, data.payload]));
    if (type === 'openclaw.action_rejected') yield* reportDenial(session, data);
    if (type === 'agent.turn.completed') yield* answerPeers(session);
  },
};

/** A message that the gate denied outright shows as a failure in its conversation. */
function* reportDenial(
  session: Session,
  { proposalId, actor, code, reason = '' }: EventData<'openclaw.action_rejected'>,
): Consequences {
  const { id: callId, spec } = callOf(session, proposalOf(session, proposalId).callId);
  if (!spec?.peer || actor !== POLICY_ACTOR || code === 'tool_disabled') return;
  yield { type: 'agent.a2a_failed', data: { peer: spec.peer, callId, code: 'policy_blocked', detail: reason } };
}
