import { z } from 'zod';
import { DEFAULT_TENANT } from '../../core/types/identity.ts';
import { fromEnvironment } from '../../values/from-environment.ts';
import type { Identify } from './phone-lines.ts';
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

export const telnyxOptions = telnyxAccess
  .extend({ publicKey: fromEnvironment(publicKey), numbers: z.record(phoneNumber, line) })
  .optional();

export const voiceOptions = voiceSettings.optional();
