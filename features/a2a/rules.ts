import { received } from '../../core/rules/modalities.ts';
import type { FeatureRules } from '../../core/session/rulebook.ts';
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
    if (type === 'agent.turn.completed') yield* answerPeers(session);
  },
};
