import { z } from 'zod';

/**
 * JSON text that only the model which produced it understands: signed thinking, encrypted reasoning, a thought
 * signature. It is a string so that storage and cleaning cannot change a byte of it.
 */
const opaque = z.string();

export const part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), opaque: opaque.optional() }),
  z.object({
    type: z.literal('call'),
    /** In a reply, whatever the provider sent. In a request, unique and valid for every provider. */
    id: z.string(),
    name: z.string(),
    /** In a reply, as the model wrote them, even if that is not JSON. In a request, always a JSON object. */
    arguments: z.string(),
    opaque: opaque.optional(),
  }),
  z.object({ type: z.literal('opaque'), opaque }),
]);
export type Part = z.infer<typeof part>;
export type CallPart = Extract<Part, { type: 'call' }>;

export interface ImagePart {
  mediaType: 'image/jpeg' | 'image/png';
  base64: string;
}

export const dataUrlOf = ({ mediaType, base64 }: ImagePart) => `data:${mediaType};base64,${base64}`;

/**
 * The provider-neutral transcript. Messages never change once appended, so an adapter may cache by identity. An
 * assistant message has some text or a call, and one `tool` message per call follows it directly, in call order.
 * No text is empty.
 */
export type Message =
  | {
      role: 'user';
      text: string;
      /** What it is, where that matters to the harness. No provider is told. */
      kind?: 'memories' | 'file' | 'correction' | 'tools';
      /** Only in a request to a vision model. */
      images?: ImagePart[];
    }
  | { role: 'assistant' /** The `originOf` of the model that wrote it. */; origin: string; parts: Part[] }
  | { role: 'tool'; callId: string; name: string; text: string; isError: boolean };

export const PORTABLE_ID = /^[A-Za-z0-9_-]{1,40}$/;
export const portableName = (name: string) => name.replace(/[^A-Za-z0-9_-]/g, '_').slice(0, 64) || 'unnamed';

export function originOf(model: { provider: string; model: string }): string {
  return `${model.provider}/${model.model}`;
}

export function textOf(parts: readonly Part[]): string {
  return parts.map((each) => (each.type === 'text' ? each.text : '')).join('');
}

/** What a message says, and the arguments of its calls. */
export function textsOf(message: Message): string[] {
  if (message.role !== 'assistant') return [message.text];
  return message.parts.flatMap((each) =>
    each.type === 'text' ? each.text : each.type === 'call' ? each.arguments : [],
  );
}

/** A final reply's text, without the reasoning that some local models write ahead of it. */
export function replyOf(parts: readonly Part[]): string {
  return textOf(parts)
    .replace(/^\s*<think>[\s\S]*?<\/think>/, '')
    .trim();
}

export function withoutOpaque(parts: Part[]): Part[] {
  return parts.flatMap((each) => (each.type === 'opaque' ? [] : [{ ...each, opaque: undefined }]));
}

/** Opaque data goes back only to the model that made it. */
export function forModel(message: Message, origin: string): Message {
  const isForeign = message.role === 'assistant' && message.origin !== origin;
  return isForeign ? { ...message, parts: withoutOpaque(message.parts) } : message;
}
