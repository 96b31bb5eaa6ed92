import type { SessionView } from '../../client/index.ts';
import { dim, type Text, yellow } from '../text.ts';

export const forkView = ({ sessionId, seq }: NonNullable<SessionView['forkOf']>): Text =>
  dim(`Forked from session ${sessionId}, after its event ${seq}`);

/** Takes any event's type and codes, so that no feature need be loaded. */
export function courseNote(type: string, { from, to, agent, childId, tool, origin }: Record<string, unknown>): Text {
  switch (type) {
    case 'agent.handed_off':
      return dim(`${from} handed the conversation to ${to}`);
    case 'agent.child_requested':
      return dim(`${agent ?? 'A copy of the agent'} was given a task, in session ${childId}`);
    case 'agent.effect_recalled':
      return yellow(`${tool} was not run again: its result is from the record of session ${`${origin}`.split('/')[0]}`);
    case 'agent.turn_abandoned':
      return yellow('The workflow that asked for the turn was cancelled');
    default:
      return null;
  }
}
