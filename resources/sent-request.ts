import { z } from 'zod';
import { modelPurpose } from '../core/types/codes.ts';
import { part } from '../core/types/transcript.ts';
import { bypassReason } from '../privacy/schema.ts';
import { jsonObject } from '../values/json.ts';

/** Every text that a provider was sent, in the form that is the same for all providers. */
export const sentRequest = z.object({
  seq: z.int(),
  at: z.string(),
  provider: z.string(),
  model: z.string(),
  tier: modelPurpose,
  masked: z.boolean(),
  bypass: bypassReason.nullable(),
  exact: z
    .boolean()
    .describe('False if this release cannot rebuild the request. Its system, tools and messages are then empty'),
  mustCall: z.boolean().describe('A tool call was demanded, if the provider allows that'),
  body: jsonObject.optional().describe("A guest's own request, if that was sent. The rest is then a reading of it"),
  system: z.string(),
  tools: z.array(z.object({ name: z.string(), description: z.string(), inputSchema: jsonObject })),
  messages: z.array(
    z.discriminatedUnion('role', [
      z.object({ role: z.literal('user'), text: z.string() }),
      z.object({ role: z.literal('assistant'), origin: z.string(), parts: z.array(part) }),
      z.object({
        role: z.literal('tool'),
        callId: z.string(),
        name: z.string(),
        text: z.string(),
        isError: z.boolean(),
      }),
    ]),
  ),
});
export type SentRequest = z.infer<typeof sentRequest>;
