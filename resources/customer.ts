// All that a customer can send and see. Answers are serialized through these schemas, which drop anything else.

import { z } from 'zod';
import { attachment, newAttachments } from '../core/types/attachments.ts';
import { replyCheck } from '../core/types/codes.ts';
import { pendingInput } from '../core/types/resources.ts';
import { duration } from '../values/duration.ts';
import { jsonObject } from '../values/json.ts';
import { LIMITS } from '../values/limits.ts';

export const newCustomerToken = z.strictObject({
  expiresIn: duration
    .refine((ms) => ms <= 3_600_000, 'may be at most 1h')
    .prefault('15m')
    .describe("Milliseconds, or a duration such as '15m', which is the default. At most one hour"),
});
export type NewCustomerToken = z.input<typeof newCustomerToken>;

export const customerToken = z.object({ token: z.string(), expiresAt: z.string() });
export type CustomerToken = z.infer<typeof customerToken>;

export const newCustomerMessage = z
  .strictObject({
    text: z.string().max(LIMITS.customerMessageChars).regex(/\S/, 'must not be blank').optional(),
    attachments: newAttachments,
  })
  .refine(({ text, attachments }) => text !== undefined || attachments?.length, {
    path: ['text'],
    error: 'a message needs this, or attachments',
  });

export const customerMessage = z.object({
  seq: z.int().describe('Its place in the conversation, from 1. It serves as a cursor'),
  role: z.enum(['user', 'assistant', 'person', 'notice']),
  at: z.string(),
  text: z.string(),
  attachments: z.array(attachment.pick({ name: true, mediaType: true, bytes: true })).optional(),
  checks: z.array(replyCheck).optional().describe("Those that the assistant's reply passed"),
  effects: z
    .array(z.object({ tool: z.string() }))
    .optional()
    .describe('What really ran in its turn'),
  cutShort: z.literal(true).optional().describe('A limit stopped the assistant, so that work may be left undone'),
});
export type CustomerMessage = z.infer<typeof customerMessage>;

export const customerConfirmation = z.object({
  id: z.string(),
  description: z.string().describe("The tool's"),
  args: jsonObject.describe('Without those that are bound'),
  digest: z.string(),
  expiresAt: z.string().nullable(),
});
export type CustomerConfirmation = z.infer<typeof customerConfirmation>;

export const customerSession = z.object({
  status: z.enum(['ready', 'working', 'needs_confirmation', 'needs_input', 'waiting', 'closed']),
  confirmations: z.array(customerConfirmation),
  inputs: z.array(pendingInput).describe('The calls that wait for your client, or for credentials'),
});
export type CustomerSession = z.infer<typeof customerSession>;

export type CustomerFrame = ({ type: 'message' } & CustomerMessage) | ({ type: 'session' } & CustomerSession);
