import type { TokenUsage } from '../../core/types/model.ts';
import type { Answer, Api } from '../support/provider.ts';
import { chunkFrames, exceptionFrame } from './wire-aws.ts';
import { gemini } from './wire-gemini.ts';

/** An answer with every default filled in. */
export interface Reply {
  model: string;
  index: number;
  chunks: string[];
  calls: { id: string; name: string; arguments: string }[];
  /** Has characters that any re-encoding or cleaning would change. */
  signature: string | undefined;
  stop: NonNullable<Answer['stop']>;
  usage: TokenUsage;
}

type Event = { type?: string; [member: string]: unknown };
export type Events = [throughText: Event[], rest: Event[]];

export const signatureOf = (index: number) => `sig+${index}/\u0000é==`;
const halves = (text: string) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

function anthropic({ model, chunks, calls, signature, stop, usage }: Reply): Events {
  let index = -1;
  const open = (content_block: object) => ({ type: 'content_block_start', index: ++index, content_block });
  const delta = (delta: object) => ({ type: 'content_block_delta', index, delta });
  const close = () => ({ type: 'content_block_stop', index });
  const counts = {
    input_tokens: usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens,
    cache_read_input_tokens: usage.cacheReadTokens,
    cache_creation_input_tokens: usage.cacheWriteTokens,
    output_tokens: 1,
  };
  const complete = calls.length > 0 ? 'tool_use' : 'end_turn';
  const stop_reason = { complete, length: 'max_tokens', refusal: 'refusal', paused: 'pause_turn' }[stop];

  const head: Event[] = [{ type: 'message_start', message: { role: 'assistant', model, content: [], usage: counts } }];
  if (signature) {
    head.push(open({ type: 'thinking', thinking: '', signature: '' }));
    head.push(...halves('Let me see.').map((thinking) => delta({ type: 'thinking_delta', thinking })));
    head.push(delta({ type: 'signature_delta', signature }), close());
    head.push(open({ type: 'redacted_thinking', data: signature }), close());
  }
  if (chunks.length > 0) head.push(open({ type: 'text', text: '' }), { type: 'ping' });
  for (const text of chunks) head.push(delta({ type: 'text_delta', text }));

  const rest: Event[] = chunks.length > 0 ? [close()] : [];
  for (const { id, name, arguments: written } of calls) {
    rest.push(open({ type: 'tool_use', id, name, input: {} }));
    const pieces = written === '{}' ? [''] : halves(written);
    rest.push(...pieces.map((partial_json) => delta({ type: 'input_json_delta', partial_json })), close());
  }
  rest.push({ type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: usage.outputTokens } });
  return [head, [...rest, { type: 'message_stop' }]];
}

function responses({ model, index, chunks, calls, signature, stop, usage }: Reply): Events {
  const output: object[] = [];
  const event = (type: string, members: object) => ({
    type: `response.${type}`,
    output_index: output.length,
    ...members,
  });
  const done = (item: object) => ({ ...event('output_item.done', { item }), output_index: output.push(item) - 1 });
  const phase = calls.length > 0 ? 'commentary' : 'final_answer';
  const message = { type: 'message', id: `msg_${index}`, role: 'assistant', phase, content: [] };

  const head: Event[] = [{ type: 'response.created', response: { model, output: [], error: null } }];
  if (signature) {
    const item = { type: 'reasoning', id: `rs_${index}`, summary: [], encrypted_content: signature };
    head.push(event('output_item.added', { item: { ...item, encrypted_content: 'partial' } }), done(item));
  }
  if (chunks.length > 0) head.push(event('output_item.added', { item: message }));
  for (const delta of chunks) head.push(event('output_text.delta', { item_id: message.id, content_index: 0, delta }));

  const content = [{ type: 'output_text', text: chunks.join(''), annotations: [] }];
  const rest: Event[] = chunks.length > 0 ? [done({ ...message, status: 'completed', content })] : [];
  for (const [position, call] of calls.entries()) {
    const item = { ...call, type: 'function_call', id: `fc_${index}_${position}`, call_id: call.id };
    rest.push(event('output_item.added', { item: { ...item, arguments: '' } }));
    rest.push(...halves(call.arguments).map((delta) => event('function_call_arguments.delta', { delta })), done(item));
  }
  const reason = { complete: null, paused: null, length: 'max_output_tokens', refusal: 'content_filter' }[stop];
  const counts = {
    input_tokens: usage.inputTokens,
    input_tokens_details: { cached_tokens: usage.cacheReadTokens, cache_write_tokens: usage.cacheWriteTokens },
    output_tokens: usage.outputTokens,
  };
  const response = { model, output, incomplete_details: reason && { reason }, usage: counts };
  return [head, [...rest, { type: reason ? 'response.incomplete' : 'response.completed', response }]];
}

function chat({ model, chunks, calls, signature, stop, usage }: Reply): Events {
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    object: 'chat.completion.chunk',
    model,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const rest = calls.flatMap(({ id, name, arguments: written }, index) => {
    const extra_content = signature && index === 0 ? { google: { thought_signature: signature } } : undefined;
    return [
      chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' }, extra_content }] }),
      ...halves(written).map((piece) => chunk({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ];
  });
  const complete = calls.length > 0 ? 'tool_calls' : 'stop';
  const reason = { complete, paused: complete, length: 'length', refusal: 'content_filter' }[stop];
  const counts = {
    prompt_tokens: usage.inputTokens,
    prompt_tokens_details: { cached_tokens: usage.cacheReadTokens, cache_write_tokens: usage.cacheWriteTokens },
    completion_tokens: usage.outputTokens,
  };
  return [
    [chunk({ role: 'assistant', content: '' }), ...chunks.map((content) => chunk({ content }))],
    [...rest, chunk({}, reason), { model, choices: [], usage: counts }],
  ];
}

export function sse(events: Event[]): string {
  return events.map((each) => `${each.type ? `event: ${each.type}\n` : ''}data: ${JSON.stringify(each)}\n\n`).join('');
}

const WRITERS = { anthropic, openai: responses, gemini, bedrock: anthropic, 'openai-compatible': chat };

export function errorEventOf(api: Api, error: object): string | Buffer {
  if (api === 'bedrock')
    return exceptionFrame('modelStreamErrorException', { message: Object.values(error).join(' ') });
  return sse([api === 'gemini' ? { error } : { type: 'error', error }]);
}

/** An answer as it goes over the wire, split just after its last piece of text. */
export function streamOf(api: Api, model: string, answer: Answer, index: number) {
  const [throughText, rest] = WRITERS[api]({
    model,
    index,
    chunks: [answer.text ?? []].flat(),
    calls: (answer.calls ?? []).map(({ id, name, arguments: written = {} }, position) => ({
      id: id ?? `call_${index}_${position}`,
      name,
      arguments: typeof written === 'string' ? written : JSON.stringify(written),
    })),
    signature: answer.thinking ? signatureOf(index) : undefined,
    stop: answer.stop ?? 'complete',
    usage: { inputTokens: 100, outputTokens: 10, cacheReadTokens: 0, cacheWriteTokens: 0, ...answer.usage },
  });
  if (api === 'bedrock') return { throughText: chunkFrames(throughText), rest: chunkFrames(rest) };
  return { throughText: sse(throughText), rest: sse(rest) + (api === 'openai-compatible' ? 'data: [DONE]\n\n' : '') };
}
