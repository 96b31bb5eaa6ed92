import { z } from 'zod';
import type { JsonObject } from '../../values/json.ts';
import type { Answers, PosedQuestion, QuestionKind } from './questions.ts';
import { type Message, part } from './transcript.ts';

/** A tool as a model sees it. `name` is valid for every provider; `inputSchema` is any JSON Schema. */
export interface OfferedTool {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

export interface ModelRequest {
  system: string;
  /** The same array for as long as the configuration stands, so an adapter may cache by identity. */
  tools: readonly OfferedTool[];
  messages: readonly Message[];
  /** A limit for this call alone. It can lower the model's own, and never raises it. */
  maxOutputTokens?: number;
  /** The reply should be a tool call. A model that cannot be made to call one ignores this. */
  mustCall?: true;
}

/** `inputTokens` includes both kinds of cached token, whatever the provider's own convention. */
export const tokenUsage = z.object({
  inputTokens: z.int(),
  outputTokens: z.int(),
  cacheReadTokens: z.int(),
  cacheWriteTokens: z.int(),
});
export type TokenUsage = z.infer<typeof tokenUsage>;

/** Null means that the setting was not sent. */
export const sampling = z.object({
  temperature: z.number().nullable(),
  topP: z.number().nullable(),
  seed: z.int().nullable(),
  maxOutputTokens: z.int().nullable(),
});
export type Sampling = z.infer<typeof sampling>;

/** `length`: cut off by a token limit. `paused`: the provider wants to be called again to go on. */
export const stopReason = z.enum(['complete', 'length', 'refusal', 'paused']);
export type StopReason = z.infer<typeof stopReason>;

export const modelReply = z.object({
  parts: z.array(part),
  stop: stopReason,
  /** The model version that the provider says answered. */
  version: z.string().nullable(),
  /** Null when the provider reported none. */
  usage: tokenUsage.nullable(),
  /** Null when the price or the usage is unknown, which is not the same as free. */
  costUsd: z.number().nullable(),
});
export type ModelReply = z.infer<typeof modelReply>;

export interface ModelCallOptions {
  signal: AbortSignal;
  /** Receives the reply's text as it arrives; the pieces end with `textOf(reply.parts)`, and are usually just that. */
  onText(delta: string): void;
}

export interface RelayOptions {
  signal: AbortSignal;
  /** Receives whole server-sent events as they arrive, short of the one that ends the reply. */
  onEvents(text: string): void;
  /** Receives all the rest of a response that was whole. */
  onRest(text: string, isStream: boolean): void;
}

export interface Model {
  readonly provider: string;
  readonly model: string;
  readonly sampling: Sampling;
  /** `full` if what it is sent stays with its operator. `partial` unless given. */
  readonly privacy?: 'partial' | 'full';
  /** In tokens. 128,000 unless given. */
  readonly contextWindow?: number;
  /** What a call with this usage costs in USD, or null if that is unknown. */
  price?(usage: TokenUsage): number | null | Promise<number | null>;
  /** Makes exactly one attempt. Rejects with a `ModelError`, or with anything once `signal` has aborted. */
  call(request: ModelRequest, options: ModelCallOptions): Promise<ModelReply>;
  /** For a test double: answers the judge's questions in code, unmasked and with no model call. */
  judge?(question: PosedQuestion): Answers[QuestionKind] | Promise<Answers[QuestionKind]>;
  /** For a model that speaks Chat Completions: like `call`, but sends a ready-made body and passes the response on. */
  relay?(body: string, options: RelayOptions): Promise<ModelReply>;
}

export const modelErrorCode = z.enum([
  'rate_limited',
  'provider_unavailable',
  'stream_cut',
  'timeout',
  'unauthorized',
  'quota_exhausted',
  'context_too_long',
  'request_rejected',
  'reply_too_large',
  'version_mismatch',
  'unmapped_placeholder',
  'masking_failed',
  'unpriced',
]);
export type ModelErrorCode = z.infer<typeof modelErrorCode>;

export const TRANSIENT_MODEL_ERRORS: ReadonlySet<ModelErrorCode> = new Set([
  'rate_limited',
  'provider_unavailable',
  'stream_cut',
  'timeout',
  'unmapped_placeholder',
  'masking_failed',
]);

export class ModelError extends Error {
  override readonly name = 'ModelError';
  readonly code: ModelErrorCode;
  readonly retryAfterMs: number | null;
  /** True only if the provider certainly did no paid work. */
  readonly unbilled: boolean;
  /** Set if the provider stopped by itself, and wrote no more than this. */
  readonly mostOutputTokens: number | null;
  /** The provider's content filter refused the request. */
  readonly filtered: boolean;

  constructor(
    code: ModelErrorCode,
    message: string,
    retryAfterMs: number | null = null,
    {
      unbilled = false,
      mostOutputTokens = null,
      filtered = false,
    }: Partial<Pick<ModelError, 'unbilled' | 'mostOutputTokens' | 'filtered'>> = {},
  ) {
    super(message);
    this.code = code;
    this.retryAfterMs = retryAfterMs;
    this.unbilled = unbilled;
    this.filtered = filtered;
    this.mostOutputTokens = mostOutputTokens;
  }
}
