import { z } from 'zod';
import { DEFAULT_TENANT, type Subject } from '../../core/types/identity.ts';
import { fromEnvironment } from '../../values/from-environment.ts';
import { phoneNumber } from './schema.ts';
import { MESSAGE_CHARS } from './sms/text.ts';
import { telnyxAccess } from './telnyx/client.ts';
import { publicKey } from './telnyx/webhooks.ts';
import { voiceSettings } from './voice/settings.ts';

const lookUp = <Extra = object>() =>
  z.custom<Identify<Extra>>((value) => typeof value === 'function', 'expected a function');
const answer = z.string().trim().min(1).max(MESSAGE_CHARS);

const sms = z.strictObject({
  /** Carriers require that it names you, and says how to reach you. */
  help: answer,
  stop: answer.default('You are unsubscribed, and will get no more messages. Reply START to subscribe again.'),
  start: answer.default('You are subscribed again. Reply HELP for help, or STOP to unsubscribe.'),
  identify: lookUp().optional(),
});

const voice = z.union(
  [
    z.strictObject({ pin: lookUp<{ pin: string }>() }),
    z.strictObject({ callback: lookUp(), connectionId: z.string().min(1) }),
  ],
  'a call needs a verified caller: expected { pin: function } or { callback: function, connectionId }',
);

const line = z
  .strictObject({
    tenant: z.string().default(DEFAULT_TENANT),
    agent: z.string().optional(),
    sms: sms.optional(),
    voice: voice.optional(),
  })
  .refine((given) => given.sms || given.voice, 'expected sms, voice or both');

const telnyxOptions = telnyxAccess
  .extend({ publicKey: fromEnvironment(publicKey), numbers: z.record(phoneNumber, line) })
  .optional();

/** Your look-up of the customer that a number, and perhaps a PIN, belongs to. */
export type Identify<Extra = object> = (
  caller: { from: string; to: string; tenant: string } & Extra,
) => Subject | null | undefined | Promise<Subject | null | undefined>;

const voiceOptions = voiceSettings.optional();

export const options = { top: { telnyx: telnyxOptions, voice: voiceOptions } };

declare module '../../config/extension.ts' {
  interface TopOptions {
    /** The phone numbers at which agents take texts and calls. It needs `ingress`. */
    telnyx: typeof telnyxOptions;
    /** What callers are told, by phone or at the console's microphone. Without it there are no calls. */
    voice: typeof voiceOptions;
  }
}
