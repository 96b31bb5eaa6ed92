import { z } from 'zod';
import { duration } from '../../../values/duration.ts';
import type { Disclosure } from '../schema.ts';

const said = z.string().trim().min(1).max(2000);

const prompts = z.strictObject({
  calledBack: said.default('We are returning a call from this number.'),
  consent: said.default('To agree to this call being recorded, press 1. To decline, press 2.'),
  pin: said.default('Enter your PIN, then press the hash key.'),
  wrongPin: said.default('That PIN is not right. Enter it again, then press the hash key.'),
  refused: said.default('Sorry, this call cannot go on. Goodbye.'),
  greeting: said.default('How can I help?'),
  unheard: said.default('Sorry, I did not catch that.'),
  correction: said.default('Sorry, let me correct that.'),
  waiting: said.default('That is waiting for a person.'),
  failed: said.default('Sorry, something went wrong. Please try again.'),
});
export type Prompts = z.output<typeof prompts>;

export const voiceSettings = z.strictObject({
  /** By jurisdiction. `prefixes` are the starts of its callers' numbers, and `'+'` fits any caller. */
  disclosures: z
    .record(
      z.string().regex(/^[\w-]{1,32}$/, 'expected up to 32 letters, digits, _ and -'),
      z.strictObject({
        text: said,
        prefixes: z.array(z.string().regex(/^\+\d*$/, "expected '+' and digits")).default([]),
      }),
    )
    .refine((given) => Object.keys(given).length > 0, 'expected at least one'),
  prompts: prompts.prefault({}),
  /** The silence that ends what a caller says. */
  pause: duration.refine((ms) => ms >= 200 && ms <= 3000, 'must be from 200 ms to 3 s').prefault(500),
  /** How long a caller has to press each key. */
  keyTimeout: duration.prefault('10s'),
  maxDuration: duration.refine((ms) => ms <= 30 * 60_000, "may be at most '30m'").prefault('15m'),
  /** In each process. */
  maxCalls: z.int().min(1).default(50),
});
export type VoiceSettings = z.output<typeof voiceSettings>;

/** The one with the longest prefix that fits. */
export function disclosureFor({ disclosures }: VoiceSettings, phone: string): Disclosure | undefined {
  const number = phone.startsWith('+') ? phone : '+';
  const fitting = Object.entries(disclosures).flatMap(([jurisdiction, { text, prefixes }]) =>
    prefixes
      .filter((prefix) => number.startsWith(prefix))
      .map(({ length }) => ({ length, found: { jurisdiction, text } })),
  );
  return fitting.sort((one, other) => other.length - one.length)[0]?.found;
}
