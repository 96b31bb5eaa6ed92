import { by, event, turn } from '../../core/events/fields.ts';
import type { FeatureRules } from '../../core/session/rulebook.ts';

const EVENTS = {
  /** The workflow that asked for the turn was cancelled. */
  'agent.turn_abandoned': event({ ...turn, ...by }, {}, { isRequest: true }),
};
type TemporalEvents = typeof EVENTS;

declare module '../../core/events/index.ts' {
  interface EventTable extends TemporalEvents {}
}

/** These end what a stop does not reach: a turn that waits behind another, and proposals that have left their turn. */
export const rules: FeatureRules = {
  events: EVENTS,
  folds: { 'agent.turn_abandoned'() {} },
  *react(session, { type, data }) {
    if (type !== 'agent.turn_abandoned') return;
    const { turnId } = data;
    if (session.turns.get(turnId)?.phase === 'queued')
      yield { type: 'agent.turn.completed', data: { turnId, outcome: 'stopped' } };
    const undecided = session.background.filter((call) => call.turnId === turnId && call.status === 'proposed');
    for (const { id: callId, tool, proposalId } of undecided) {
      if (proposalId) yield { type: 'openclaw.action_withdrawn', data: { proposalId, tool } };
      yield { type: 'agent.tool_cancelled', data: { callId, tool } };
    }
  },
};
