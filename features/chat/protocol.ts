// What `useChat` sends, and the parts and chunks of the AI SDK's UI messages that Bridle writes.
import { z } from 'zod';
import type { KeepAlive } from '../../api/stream.ts';
import { newSession } from '../../resources/requests.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import { json } from '../../values/json.ts';

export const chatId = z.string().min(1).max(255);

const sentPart = z.object({
  type: z.string(),
  text: z.string().optional(),
  toolCallId: z.string().optional(),
  state: z.string().optional(),
  providerExecuted: z.boolean().optional(),
  output: json.optional(),
  errorText: z.string().optional(),
  approval: z.object({ id: z.string(), approved: z.boolean().optional() }).optional(),
});
export type SentPart = z.infer<typeof sentPart>;

const sentMessage = z.object({
  id: z.string().max(255),
  role: z.string(),
  parts: z.array(sentPart),
  metadata: z.object({ seq: z.int().min(0).optional() }).nullish(),
});
export type SentMessage = z.infer<typeof sentMessage>;

export const customerChatRequest = z.object({
  messages: z
    .array(sentMessage)
    .describe("Only a last message of the user's, and answers to tool parts, are taken: the session has the rest"),
  trigger: z.enum(['submit-message', 'regenerate-message']).optional(),
  messageId: z.string().max(255).optional(),
});

const { agent, subject, metadata, context, credentials } = newSession.shape;
export const chatRequest = customerChatRequest.extend({ id: chatId, agent, subject, metadata, context, credentials });

export type ChatRequest = Omit<z.infer<typeof chatRequest>, 'id'>;

export const restoredChat = z.object({
  messages: z.array(
    z.object({
      id: z.string(),
      role: z.enum(['user', 'assistant']),
      parts: z.array(z.looseObject({ type: z.string() })),
      metadata: z.object({ seq: z.int() }).optional(),
    }),
  ),
});
export type RestoredChat = z.infer<typeof restoredChat>;

type Notes = { bridle: Record<string, Json | undefined> };

export type TextPart = { type: 'text'; text: string; state: 'done'; providerMetadata: Notes };

export type SourcePart = {
  type: 'source-document';
  sourceId: string;
  mediaType: string;
  title: string;
  providerMetadata: Notes;
};

export type ToolState =
  | { state: 'input-available' }
  | { state: 'approval-requested'; approval: { id: string } }
  | { state: 'output-available'; output: Json }
  | { state: 'output-error'; errorText: string }
  | { state: 'output-denied'; approval: { id: string; approved: false } };

export type ToolPart = ToolState & {
  type: `tool-${string}`;
  toolCallId: string;
  title?: string;
  input: JsonObject;
  /** False only while the call waits for the client. The SDK runs, and sends again, no other. */
  providerExecuted: boolean;
};

export type DataPart = { type: `data-${string}`; id: string; data: object };

export type Part = TextPart | SourcePart | ToolPart;

export const isToolPart = (part: Part): part is ToolPart => 'toolCallId' in part;

type OfCall = { toolCallId: string; providerExecuted?: boolean };

export type Chunk =
  | { type: 'start'; messageId?: string }
  | { type: 'start-step' | 'finish' }
  | { type: 'error'; errorText: string }
  | { type: 'message-metadata'; messageMetadata: { seq: number } }
  | { type: 'text-start' | 'text-end'; id: string; providerMetadata: Notes }
  | { type: 'text-delta'; id: string; delta: string }
  | (OfCall & { type: 'tool-input-available'; toolName: string; title?: string; input: JsonObject })
  | (OfCall & { type: 'tool-approval-request'; approvalId: string })
  | (OfCall & { type: 'tool-output-available'; output: Json })
  | (OfCall & { type: 'tool-output-error'; errorText: string })
  | (OfCall & { type: 'tool-output-denied' })
  | SourcePart
  | DataPart
  | KeepAlive;
