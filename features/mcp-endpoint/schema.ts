// What an MCP client says in its URL, and the one tool that only it has.
import { z } from 'zod';
import { subject } from '../../core/types/identity.ts';

/** With the key's actor and the route's audience, this names one session. */
export const mcpQuery = z.strictObject({
  agent: z.string().min(1).max(200).optional(),
  subject: subject.shape.id.optional().describe('The id of the customer that the session is about'),
  session: z.string().min(1).max(200).optional().describe('Any name. A new one gives a fresh session'),
});
export type McpQuery = z.infer<typeof mcpQuery>;

export const waitInput = z.object({
  id: z
    .string()
    .regex(/^(proposal|letter|call)_[0-9A-Z]{26}_\d+$/, 'is not an id that a result gave')
    .describe('As an earlier result gave it'),
});
