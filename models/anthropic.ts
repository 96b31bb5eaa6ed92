import type Anthropic from '@anthropic-ai/sdk';
import type { OfferedTool, StopReason } from '../core/types/model.ts';
import type { CallPart, ImagePart, Message, Part } from '../core/types/transcript.ts';
import { markLongNumbers, stringifyMarked } from '../values/numbers.ts';
import { type Dialect, groupedList } from './dialect.ts';
import type { Draft } from './draft.ts';
import { headersFromEnvironment } from './providers.ts';
import type { ModelSettings } from './settings.ts';
import { lowerSchema } from './tool-schema.ts';

const PROPERTY_NAME = /^[\w.-]{1,64}$/;
export const CACHED = { type: 'ephemeral' } as const;
const VERSION = '2026-10-21';
/** Later versions of the API refuse `temperature` and `top_p`, whatever the model. */
const VERSION_WITH_SAMPLING = '2023-06-01';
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

// All of a reply's results arrive in one API message, ahead of any text.
const joint = groupedList(
  'messages',
  { user: '{"role":"user","content":[', assistant: '{"role":"assistant","content":[' },
  (message) => (message.role === 'assistant' ? 'assistant' : 'user'),
);

function blocksOf(part: Part): Anthropic.ContentBlockParam[] {
  if (part.type === 'opaque') return [JSON.parse(part.opaque)];
  if (part.type === 'text') return part.text.trim() ? [{ type: 'text', text: part.text }] : [];
  return [{ type: 'tool_use', id: part.id, name: part.name, input: JSON.parse(markLongNumbers(part.arguments)) }];
}

function imageOf({ mediaType, base64 }: ImagePart): Anthropic.ImageBlockParam {
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: base64 } };
}

function entries(message: Message): Anthropic.ContentBlockParam[] {
  if (message.role === 'assistant') {
    const blocks = message.parts.flatMap(blocksOf);
    const isVisible = blocks.some(({ type }) => type === 'text' || type === 'tool_use');
    return isVisible ? blocks : [...blocks, { type: 'text', text: BLANK }];
  }
  const text = message.text.trim() ? message.text : BLANK;
  if (message.role === 'user') return [...(message.images ?? []).map(imageOf), { type: 'text', text }];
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
      draft.hasUnseenOutput = true;
      // It stays empty, and is dropped, unless a signature arrives: the API takes back only signed thinking.
      const part = draft.add({ type: 'opaque', opaque: block.signature ? draft.counted(JSON.stringify(block)) : '' });
      return (delta) => {
        if (delta.type === 'thinking_delta') block.thinking += draft.counted(delta.thinking);
        if (delta.type !== 'signature_delta' || !delta.signature) return;
        block.signature = draft.counted(delta.signature);
        part.opaque = JSON.stringify(block);
      };
    }
    case 'redacted_thinking':
      draft.hasUnseenOutput = true;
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
        for (const [call, input] of initialInputs) call.arguments ||= draft.counted(stringifyMarked(input ?? {}));
    }
  };
}

/** Opus and Sonnet from 5.5 on refuse to be made to call a tool, and so does any model that is thinking. */
const TAKES_FORCED_CALL = /haiku|claude-(?:3|(?:opus|sonnet)-4)/;

/** What Anthropic's own API, Bedrock and Vertex have in common. */
export function claudeMessages({ model, reasoning = 'none' }: ModelSettings) {
  const canForce = reasoning === 'none' && TAKES_FORCED_CALL.test(model);
  return {
    callFields: (maxOutputTokens, { mustCall }) => ({
      max_tokens: maxOutputTokens,
      tool_choice: mustCall && canForce ? { type: 'any' } : undefined,
    }),
    entries,
    joint: () => joint,
    reader,
  } satisfies Partial<Dialect>;
}

export function claudeFields(
  { reasoning, temperature, topP }: ModelSettings,
  system: string,
  tools: readonly OfferedTool[],
): object {
  const effort = reasoning === 'none' ? undefined : reasoning === 'minimal' ? 'low' : reasoning;
  return {
    // Older models take these two, though the SDK's types have dropped them.
    temperature,
    top_p: topP,
    ...({
      thinking: reasoning && { type: reasoning === 'none' ? 'disabled' : 'adaptive' },
      output_config: effort && { effort },
      tools: tools.length > 0 ? tools.map(toolOf) : undefined,
      system: system.trim() ? [{ type: 'text', text: system, cache_control: CACHED }] : undefined,
    } satisfies Partial<Anthropic.MessageCreateParamsStreaming>),
  };
}

export function anthropicMessages(settings: ModelSettings): Dialect {
  const { model, temperature, topP } = settings;
  const version = (temperature ?? topP) === undefined ? VERSION : VERSION_WITH_SAMPLING;
  const headers = { 'anthropic-version': version, ...headersFromEnvironment('ANTHROPIC') };
  return {
    ...claudeMessages(settings),
    route: { path: '/v1/messages', keyHeader: 'x-api-key', headers },
    fields: (system, tools) => ({
      model,
      stream: true,
      // The API puts this breakpoint on the last block itself, so no message changes as the transcript grows.
      cache_control: CACHED,
      ...claudeFields(settings, system, tools),
    }),
  };
}
