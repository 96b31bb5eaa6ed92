import { z } from 'zod';
import { event, id, keyed, text, turn } from '../../core/events/fields.ts';
import { callSpan } from '../../core/types/resources.ts';
import { callEnding, callerCheck, callLine, callRefusal, smsFailure, smsKeyword } from './schema.ts';

const quiet: typeof event = (codes, body) => event(codes, body, { isQuiet: true });

export const TELEPHONY_EVENTS = {
  /** Unless it is a keyword or is `ignored`, a message follows it. `answer` is what a keyword is answered with. */
  'agent.sms_received': quiet(
    { sentAt: z.string(), keyword: smsKeyword.optional(), ignored: z.enum(['opted_out', 'rate_limited']).optional() },
    { text: text.optional(), answer: text.optional(), ...keyed },
  ),
  /** The intent to send the text of the event `of`. Only the process that commits it may send. */
  'agent.sms_sending': quiet({ of: z.int() }),
  'agent.sms_sent': quiet({ of: z.int() }, { messageIds: z.array(id) }),
  'agent.sms_failed': quiet(
    { of: z.int(), code: smsFailure, retry: z.literal(true).optional() },
    { detail: text.optional() },
  ),
  'agent.voice_call_started': quiet({ via: z.enum(['inbound', 'callback', 'microphone']) }),
  'agent.voice_disclosed': quiet({ jurisdiction: z.string() }, { text }),
  'agent.voice_consent_recorded': quiet({ granted: z.boolean(), by: z.enum(['keypad', 'form']) }),
  'agent.voice_caller_checked': quiet({ method: callerCheck, ok: z.boolean() }),
  'agent.voice_refused': quiet({ reason: callRefusal }),
  /** Where in the recording the message that follows was said. */
  'agent.voice_heard': quiet({ ...turn, ...callSpan.shape, model: z.string(), confidence: z.number().nullable() }),
  /** What was played to the caller, sentence by sentence. */
  'agent.voice_spoke': quiet({}, { lines: z.array(callLine) }),
  /** Of the reply, they `heard` those sentences whole, and the first `cutAfterMs` of the one that was `cut`. */
  'agent.voice_interrupted': quiet(
    { turnId: id.optional(), atMs: z.int(), cutAfterMs: z.int() },
    { heard: text, cut: text, unheard: text },
  ),
  'agent.voice_call_ended': quiet({ reason: callEnding }),
  /** The hashes of two artifacts. */
  'agent.voice_recorded': quiet({}, { audio: z.string(), transcript: z.string() }),
};

type TelephonyEvents = typeof TELEPHONY_EVENTS;

declare module '../../core/events/index.ts' {
  interface EventTable extends TelephonyEvents {}
}
