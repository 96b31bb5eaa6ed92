import type Anthropic from '@anthropic-ai/sdk';
import type { OfferedTool, StopReason } from '../core/model.ts';
import type { CallPart, Message, Part } from '../core/transcript.ts';
import { COMMA, type Dialect } from './dialect.ts';
import type { Draft } from './draft.ts';
import type { ModelSettings } from './settings.ts';
import { lowerSchema } from './tool-schema.ts';
import { clientOptions } from './transport.ts';

const PROPERTY_NAME = /^[\w.-]{1,64}$/;
const CACHED = { type: 'ephemeral' } as const;
/** Stands in for a message of white space alone, which the API refuses. */
const BLANK = '(blank)';

const STOP_REASONS: Record<Anthropic.StopReason, StopReason> = {
  end_turn: 'complete',
  stop_sequence: 'complete',
  tool_use: 'complete',
  max_tokens: 'length',
  model_context_window_exceeded: 'length',
  pause_turn: 'paused',
  refusal: 'refusal',
  schema_enforcement_failed: 'refusal',
};

const OPEN = { user: '{"role":"user","content":[', assistant: '{"role":"assistant","content":[' };
const FIRST = {
  user: Buffer.from(`"messages":[${OPEN.user}`),
  assistant: Buffer.from(`"messages":[${OPEN.assistant}`),
};
const NEXT = { user: Buffer.from(`]},${OPEN.user}`), assistant: Buffer.from(`]},${OPEN.assistant}`) };
const CLOSE = Buffer.from(']}]');

const sideOf = (message: Message) => (message.role === 'assistant' ? 'assistant' : 'user');

/** Neighbours on one side share an API message, so all of a reply's results arrive together, ahead of any text. */
function joint(previous: Message | undefined, next: Message | undefined): Buffer {
  if (!next) return CLOSE;
  if (!previous) return FIRST[sideOf(next)];
  return sideOf(previous) === sideOf(next) ? COMMA : NEXT[sideOf(next)];
}

function blocksOf(part: Part): Anthropic.ContentBlockParam[] {
  if (part.type === 'opaque') return [JSON.parse(part.opaque)];
  if (part.type === 'text') return part.text.trim() ? [{ type: 'text', text: part.text }] : [];
  return [{ type: 'tool_use', id: part.id, name: part.name, input: JSON.parse(part.arguments) }];
}

function entries(message: Message): Anthropic.ContentBlockParam[] {
  if (message.role === 'assistant') {
    const blocks = message.parts.flatMap(blocksOf);
    const isVisible = blocks.some(({ type }) => type === 'text' || type === 'tool_use');
    return isVisible ? blocks : [...blocks, { type: 'text', text: BLANK }];
  }
  const text = message.text.trim() ? message.text : BLANK;
  if (message.role === 'user') return [{ type: 'text', text }];
  return [{ type: 'tool_result', tool_use_id: message.callId, content: text, is_error: message.isError || undefined }];
}

function toolOf({ name, description, inputSchema }: OfferedTool, index: number, all: readonly OfferedTool[]) {
  const cache_control = index === all.length - 1 ? CACHED : undefined;
  return { name, description, input_schema: lowerSchema(inputSchema, PROPERTY_NAME), cache_control };
}

type Delta = Anthropic.RawContentBlockDelta;

/** Adds a block to the draft, and returns what takes its deltas. */
function openBlock(draft: Draft, block: Anthropic.ContentBlock): ((delta: Delta) => void) | undefined {
  switch (block.type) {
    case 'text': {
      const part = draft.addText();
      draft.write(part, block.text);
      return (delta) => {
        if (delta.type === 'text_delta') draft.write(part, delta.text);
      };
    }
    case 'tool_use': {
      const part = draft.addCall(block.id, block.name);
      return (delta) => {
        if (delta.type === 'input_json_delta') part.arguments += draft.counted(delta.partial_json);
      };
    }
    case 'thinking': {
      // It stays empty, and is dropped, unless a signature arrives: the API takes back only signed thinking.
      const part = draft.add({ type: 'opaque', opaque: block.signature ? draft.counted(JSON.stringify(block)) : '' });
      return (delta) => {
        if (delta.type === 'thinking_delta') block.thinking += draft.counted(delta.thinking);
        if (delta.type !== 'signature_delta') return;
        block.signature = draft.counted(delta.signature);
        part.opaque = JSON.stringify(block);
      };
    }
    case 'redacted_thinking':
      draft.add({ type: 'opaque', opaque: draft.counted(JSON.stringify(block)) });
  }
  return undefined;
}

function reader(draft: Draft) {
  const blocks = new Map<number, ReturnType<typeof openBlock>>();
  const initialInputs = new Map<CallPart, unknown>();
  let stop: StopReason = 'complete';
  let uncachedTokens = 0;

  /** Counts are running totals, and an event may leave out those that have not changed. */
  function meter(usage: Anthropic.MessageDeltaUsage | undefined) {
    if (!usage) return;
    uncachedTokens = usage.input_tokens ?? uncachedTokens;
    const cacheReadTokens = usage.cache_read_input_tokens ?? draft.usage?.cacheReadTokens ?? 0;
    const cacheWriteTokens = usage.cache_creation_input_tokens ?? draft.usage?.cacheWriteTokens ?? 0;
    const inputTokens = uncachedTokens + cacheReadTokens + cacheWriteTokens;
    draft.usage = { inputTokens, outputTokens: usage.output_tokens, cacheReadTokens, cacheWriteTokens };
  }

  return (event: Anthropic.RawMessageStreamEvent) => {
    switch (event.type) {
      case 'message_start':
        draft.version = event.message.model ?? null;
        return meter(event.message.usage);
      case 'content_block_start': {
        const block = event.content_block;
        blocks.set(event.index, openBlock(draft, block));
        if (block.type === 'tool_use') initialInputs.set(draft.parts.at(-1) as CallPart, block.input);
        return;
      }
      case 'content_block_delta':
        return blocks.get(event.index)?.(event.delta);
      case 'message_delta':
        stop = STOP_REASONS[event.delta.stop_reason ?? 'end_turn'] ?? 'complete';
        return meter(event.usage);
      case 'message_stop':
        draft.stop = stop;
        // A call without arguments has no deltas. Nor has one that was cut off early, which must stay unreadable.
        if (stop !== 'complete') return;
        for (const [call, input] of initialInputs) call.arguments ||= draft.counted(JSON.stringify(input ?? {}));
    }
  };
}

export function anthropicMessages(settings: ModelSettings): Dialect {
  const { model, apiKey, reasoning, temperature, topP } = settings;
  return {
    async connect() {
      const { Anthropic } = await import('@anthropic-ai/sdk');
      return new Anthropic({ ...clientOptions(settings), apiKey, openTelemetry: false });
    },
    path: '/v1/messages',
    fields: (system, tools) => ({
      // Older models take these two, though the SDK's types have dropped them.
      temperature,
      top_p: topP,
      ...({
        model,
        stream: true,
        thinking: reasoning && { type: reasoning === 'none' ? 'disabled' : 'adaptive' },
        output_config: reasoning && reasoning !== 'none' ? { effort: reasoning } : undefined,
        // The API puts this breakpoint on the last block itself, so no message changes as the transcript grows.
        cache_control: CACHED,
        tools: tools.length > 0 ? tools.map(toolOf) : undefined,
        system: system.trim() ? [{ type: 'text', text: system, cache_control: CACHED }] : undefined,
      } satisfies Omit<Anthropic.MessageCreateParamsStreaming, 'messages' | 'max_tokens'>),
    }),
    outputLimit: (tokens) => ({ max_tokens: tokens }),
    entries,
    joint: () => joint,
    reader,
  };
}
