import { z } from 'zod';
import { event, text, traced, turn } from '../../core/events/fields.ts';
import { failureCodes, messageBody, messageCodes, remark, signing } from './schema.ts';

export const A2A_EVENTS = {
  'agent.a2a_sent': event(messageCodes, messageBody),
  /** With a `turnId` it queues that turn. `earlier` is what was said in the conversation outside this session. */
  'agent.a2a_received': event(
    { ...messageCodes, signing, needsInput: z.literal(true).optional(), ...traced },
    { ...messageBody, statement: text.optional(), signature: text.optional(), earlier: z.array(remark).optional() },
    { isMessage: true, isRequest: true },
  ),
  'agent.a2a_cancel_requested': event(turn, {}, { isRequest: true }),
  'agent.a2a_failed': event(failureCodes, { detail: text }),
};
type A2aEvents = typeof A2A_EVENTS;

declare module '../../core/events/index.ts' {
  interface EventTable extends A2aEvents {}
}
