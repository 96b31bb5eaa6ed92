import { z } from 'zod';
import { by, event, id, keyed, text } from '../../core/events/fields.ts';
import { json } from '../../values/json.ts';

export const WAIT_EVENTS = {
  /** The session keeps it until a wait takes it. */
  'agent.event_received': event(
    { eventId: id, ...by, raisedAt: z.string() },
    { name: text, key: text.optional(), payload: json.optional(), ...keyed },
  ),
  'agent.event_taken': event({ eventId: id, callId: id }),
};
type WaitEvents = typeof WAIT_EVENTS;

declare module '../../core/events/index.ts' {
  interface EventTable extends WaitEvents {}
}
