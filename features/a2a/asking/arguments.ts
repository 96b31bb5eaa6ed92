// What the tools for talking with agents have in common.

import { z } from 'zod';
import { content, payload } from '../schema.ts';

export const conversationId = z.string().regex(/^conv_[0-9a-f]{24}$/, 'expected the id of a conversation');

export const messageArguments = {
  text: content.shape.text.min(1),
  data: payload.optional().describe('Any figures or terms, as fields'),
  intent: content.shape.intent.default('request'),
};

/** Beyond the wait: for the card, the message and the last look. */
export const OVERHEAD_MS = 60_000;
