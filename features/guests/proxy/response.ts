// The answer to one request of a guest, in the form of Chat Completions.
import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import type { ModelReply, StopReason, TokenUsage } from '../../../core/types/model.ts';
import { textOf } from '../../../core/types/transcript.ts';
import type { ChatSettings } from '../chat/request.ts';

const STREAM = 'text/event-stream';
const JSON_TYPE = 'application/json';
const FINISH_REASONS: Partial<Record<StopReason, string>> = { length: 'length', refusal: 'content_filter' };
const USAGE_EVENT = /^data:.*"choices"\s*:\s*\[\s*\].*\r?\n\r?\n/m;

const eventOf = (data: object) => `data: ${JSON.stringify(data)}\n\n`;

const usageOf = ({ inputTokens, outputTokens, cacheReadTokens }: TokenUsage) => ({
  prompt_tokens: inputTokens,
  completion_tokens: outputTokens,
  total_tokens: inputTokens + outputTokens,
  prompt_tokens_details: { cached_tokens: cacheReadTokens },
});

/** In mid-stream it is an event, and the status is not sent. */
export function refuse(response: ServerResponse, status: number, code: string, message: string): void {
  const body = { error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error', code } };
  if (response.headersSent) response.end(eventOf(body));
  else response.writeHead(status, { 'content-type': JSON_TYPE }).end(JSON.stringify(body));
}

export class ChatResponse {
  readonly #response: ServerResponse;
  readonly #settings: ChatSettings;
  readonly #id = randomBytes(9).toString('hex');
  readonly #created = Math.floor(Date.now() / 1000);
  #streamedChars = 0;

  constructor(response: ServerResponse, settings: ChatSettings) {
    this.#response = response;
    this.#settings = settings;
  }

  /** From then on, no other attempt can take this one's place. */
  get hasBegun(): boolean {
    return this.#response.headersSent;
  }

  #begin(contentType: string): ServerResponse {
    return this.hasBegun ? this.#response : this.#response.writeHead(200, { 'content-type': contentType });
  }

  #envelope(object: string) {
    return { id: `chatcmpl-${this.#id}`, object, created: this.#created, model: this.#settings.model ?? '' };
  }

  #delta(delta: object, reason: string | null = null): string {
    const choice = {
      index: 0,
      delta: { role: this.hasBegun ? undefined : 'assistant', ...delta },
      finish_reason: reason,
    };
    return eventOf({ ...this.#envelope('chat.completion.chunk'), choices: [choice] });
  }

  /** The next piece of the text that `end` will be given. */
  write(content: string): void {
    if (!this.#settings.stream) return;
    const event = this.#delta({ content });
    this.#begin(STREAM).write(event);
    this.#streamedChars += content.length;
  }

  end({ parts, stop, usage }: Pick<ModelReply, 'parts' | 'stop' | 'usage'>): void {
    const content = textOf(parts).slice(this.#streamedChars) || null;
    const calls = parts
      .filter((part) => part.type === 'call')
      .map(({ name, arguments: written }, index) => ({
        index,
        // A provider's own ids may be missing, or the same in every reply.
        id: `call${this.#id}${index}`,
        type: 'function',
        function: { name, arguments: written },
      }));
    const message = { content, tool_calls: calls.length > 0 ? calls : undefined };
    const reason = FINISH_REASONS[stop] ?? (calls.length > 0 ? 'tool_calls' : 'stop');
    const counted = usage ? usageOf(usage) : undefined;
    if (!this.#settings.stream) {
      const choices = [{ index: 0, message: { role: 'assistant', ...message }, finish_reason: reason }];
      this.#begin(JSON_TYPE).end(JSON.stringify({ ...this.#envelope('chat.completion'), choices, usage: counted }));
      return;
    }
    const rest = this.#delta(message);
    this.#begin(STREAM);
    const count = counted ? eventOf({ ...this.#envelope('chat.completion.chunk'), choices: [], usage: counted }) : '';
    this.endRelay(`${rest}${this.#delta({}, reason)}${count}data: [DONE]\n\n`, true);
  }

  /** Events as the provider sent them. */
  relay(events: string): void {
    this.#begin(STREAM).write(events);
  }

  /** A guest that did not ask for a count of tokens may not expect the event that holds it, which has no choice. */
  endRelay(rest: string, isStream: boolean): void {
    const isExpected = !isStream || this.#settings.stream_options?.include_usage;
    this.#begin(isStream ? STREAM : JSON_TYPE).end(isExpected ? rest : rest.replace(USAGE_EVENT, ''));
  }

  refuse(status: number, code: string, message: string): void {
    refuse(this.#response, status, code, message);
  }
}
