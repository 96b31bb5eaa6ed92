import { z } from 'zod';
import { newMessage, wait, withMessage } from '../../resources/requests.ts';
import { LIMITS } from '../../values/limits.ts';

export const newFork = z
  .strictObject({
    turnId: z.string().max(200).optional().describe("Go back to just before this turn. Default: the session's end"),
    seq: z.int().min(1).optional().describe('Go back to just after this event, in place of a turn'),
    input: newMessage.shape.input.describe(
      "The fork's first message. Default: it takes the turn again, or goes on with it",
    ),
    ...withMessage,
    model: z.string().max(200).optional().describe("Another of the agent's models: a purpose, or 'provider/model'"),
    instructions: z.string().max(LIMITS.messageChars).optional().describe("In place of the agent's own"),
    replace: z
      .boolean()
      .optional()
      .describe('Close the session. Its messages, tokens, credentials and budget pass to the fork'),
    wait,
  })
  .refine(({ turnId, seq }) => turnId === undefined || seq === undefined, {
    path: ['seq'],
    error: 'give this or turnId, not both',
  });
export type NewFork = z.infer<typeof newFork>;
