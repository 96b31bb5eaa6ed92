import { z } from 'zod';
import { callSpan } from '../../core/types/resources.ts';

export const phoneNumber = z.string().regex(/^\+\d{7,15}$/, "expected a number such as '+15550100123'");

/** Whoever is at that number, of whom nothing more is known. */
export const unverifiedSubject = (phone: string) => ({ id: `tel:${phone}`, phone, verified: false });

export const smsKeyword = z.enum(['stop', 'start', 'help']);
export type SmsKeyword = z.infer<typeof smsKeyword>;

export const smsFailure = z.enum([
  'opted_out',
  'switched_off',
  'egress_cap',
  'too_long',
  'number_removed',
  'rejected',
  'unavailable',
  'outcome_unknown',
]);
export type SmsFailure = z.infer<typeof smsFailure>;

export const callerCheck = z.enum(['pin', 'callback', 'sign_in']);

export const callRefusal = z.enum(['no_disclosure', 'no_consent', 'not_verified', 'locked_out', 'hung_up', 'failed']);
export type CallRefusal = z.infer<typeof callRefusal>;

/** `lost` is recorded by another process than the one that held the call. */
export const callEnding = z.enum([
  'hung_up',
  'time_limit',
  'session_closed',
  'signed_out',
  'shutdown',
  'failed',
  'lost',
]);
export type CallEnding = z.infer<typeof callEnding>;

export const callLine = callSpan.extend({
  speaker: z.enum(['caller', 'agent', 'person']),
  text: z.string(),
  cut: z.literal(true).optional().describe('The caller heard only the start of it'),
});
export type CallLine = z.infer<typeof callLine>;

export const callView = z.object({
  sessionId: z.string(),
  status: z.enum(['live', 'ended', 'refused']),
  reason: z.union([callRefusal, callEnding]).nullable(),
  transcript: z.array(callLine.extend({ label: z.string().optional().describe('What replies cite it by') })),
  recording: z.object({ audio: z.string(), transcript: z.string() }).nullable().describe('The hashes of two artifacts'),
});
export type CallView = z.infer<typeof callView>;

export const disclosure = z.object({ jurisdiction: z.string(), text: z.string() });
export type Disclosure = z.infer<typeof disclosure>;

export const newCall = z.strictObject({
  agent: z.string().optional(),
  jurisdiction: z.string().describe('Of the disclosure that the speaker was shown'),
  recordingConsent: z.literal(true, 'a call needs consent to its recording'),
});
export type NewCall = z.infer<typeof newCall>;

export const callTicket = z.object({
  sessionId: z.string(),
  ticket: z.string().describe('Opens the audio stream, once and within a minute'),
});
export type CallTicket = z.infer<typeof callTicket>;

export const STREAM_PATH = '/v1/calls/stream';

export const TICKET_MS = 60_000;
