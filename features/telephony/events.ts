import { z } from 'zod';
import { event, id, keyed, text, turn } from '../../core/events/fields.ts';
import { callEnding, callerCheck, callLine, callRefusal, callSpan, smsFailure, smsKeyword } from './schema.ts';

export const TELEPHONY_EVENTS = {
  /** Unless it is a keyword or is `ignored`, a message follows it. `answer` is what a keyword is answered with. */
  'agent.sms_received': event(
    { sentAt: z.string(), keyword: smsKeyword.optional(), ignored: z.enum(['opted_out', 'rate_limited']).optional() },
    { text: text.optional(), answer: text.optional(), ...keyed },
  ),
  /** The intent to send the text of the event `of`. Only the process that commits it may send. */
  'agent.sms_sending': event({ of: z.int() }),
  'agent.sms_sent': event({ of: z.int() }, { messageIds: z.array(id) }),
  'agent.sms_failed': event(
    { of: z.int(), code: smsFailure, retry: z.literal(true).optional() },
    { detail: text.optional() },
  ),
  'agent.voice_call_started': event({ via: z.enum(['inbound', 'callback', 'microphone']) }),
  'agent.voice_disclosed': event({ jurisdiction: z.string() }, { text }),
  'agent.voice_consent_recorded': event({ granted: z.boolean(), by: z.enum(['keypad', 'form']) }),
  'agent.voice_caller_checked': event({ method: callerCheck, ok: z.boolean() }),
  'agent.voice_refused': event({ reason: callRefusal }),
  /** Where in the recording the message that follows was said. */
  'agent.voice_heard': event({ ...turn, ...callSpan.shape, model: z.string(), confidence: z.number().nullable() }),
  /** What was played to the caller, sentence by sentence. */
  'agent.voice_spoke': event({}, { lines: z.array(callLine) }),
  /** Of the reply, they `heard` those sentences whole, and the first `cutAfterMs` of the one that was `cut`. */
  'agent.voice_interrupted': event(
    { turnId: id.optional(), atMs: z.int(), cutAfterMs: z.int() },
    { heard: text, cut: text, unheard: text },
  ),
  'agent.voice_call_ended': event({ reason: callEnding }),
  /** The hashes of two artifacts. */
  'agent.voice_recorded': event({}, { audio: z.string(), transcript: z.string() }),
};
