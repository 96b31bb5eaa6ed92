import type { OpenAI } from 'openai';
import type { StopReason } from '../core/types/model.ts';
import { type CallPart, dataUrlOf, type Message, textOf } from '../core/types/transcript.ts';
import type { Json } from '../values/json.ts';
import { stringifyMarked } from '../values/numbers.ts';
import { type Dialect, flatList, membersOf } from './dialect.ts';
import type { Draft, TextPart } from './draft.ts';
import { streamFailure } from './failures.ts';
import type { ModelSettings } from './settings.ts';
import { lowerSchema, withoutLargeBounds } from './tool-schema.ts';

// Looser than the SDK's types, because compatible endpoints leave out or reshape almost any member.
interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: Json } | null;
  extra_content?: Json;
}

/** OpenRouter's form of a model's own reasoning blocks. */
interface ReasoningDetail {
  type?: string;
  text?: string | null;
  summary?: string | null;
  signature?: string | null;
  format?: string | null;
}

interface Delta {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: ReasoningDetail[] | null;
  tool_calls?: CallDelta[] | null;
}

/** A chunk of a stream or, with `message` in place of `delta`, a whole completion. */
interface Chunk {
  model?: string;
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null }[];
  usage?: OpenAI.CompletionUsage | null;
}

/** llama.cpp forces a call only by not letting the reply end without one, so a model that will not call writes on to its limit. */
const FORCED_CALL_TOKENS = 512;

const STOP_REASONS: Record<string, StopReason> = { length: 'length', content_filter: 'refusal' };

function entries(message: Message): OpenAI.ChatCompletionMessageParam[] {
  if (message.role === 'user' && message.images) {
    const images = message.images.map((image) => ({
      type: 'image_url' as const,
      image_url: { url: dataUrlOf(image) },
    }));
    return [{ role: 'user', content: [...images, { type: 'text', text: message.text }] }];
  }
  if (message.role === 'user') return [{ role: 'user', content: message.text }];
  if (message.role === 'tool') return [{ role: 'tool', tool_call_id: message.callId, content: message.text }];
  const calls = message.parts
    .filter((part) => part.type === 'call')
    .map((call) => ({
      id: call.id,
      type: 'function' as const,
      function: { name: call.name, arguments: call.arguments },
      ...membersOf(call),
    }));
  return [
    {
      role: 'assistant',
      content: textOf(message.parts) || null,
      tool_calls: calls.length > 0 ? calls : undefined,
      ...membersOf(message.parts.find((part) => part.type === 'opaque')),
    },
  ];
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Some endpoints give every call the same index, or none, and some repeat the name or the id in every delta. */
function startsAnotherCall(open: CallPart, { index, id, function: fn }: CallDelta): boolean {
  if (!fn?.name || !open.name) return false;
  if (fn.name !== open.name || (id && open.id && id !== open.id)) return true;
  const isEcho = !fn.arguments && (typeof index === 'number' || Boolean(id));
  return !isEcho && isJson(open.arguments);
}

function callReader(draft: Draft) {
  const calls = new Map<number | string, CallPart>();
  let latest: CallPart | undefined;

  return (delta: CallDelta) => {
    const key = delta.index ?? (delta.id || undefined);
    const open = key === undefined ? latest : calls.get(key);
    latest = open && !startsAnotherCall(open, delta) ? open : draft.addCall('', '');
    if (key !== undefined) calls.set(key, latest);

    const written = delta.function?.arguments ?? '';
    latest.id ||= draft.counted(delta.id ?? '');
    latest.name ||= draft.counted(delta.function?.name ?? '');
    latest.arguments += draft.counted(typeof written === 'string' ? written : stringifyMarked(written));
    if (delta.extra_content) latest.opaque = draft.counted(JSON.stringify({ extra_content: delta.extra_content }));
  };
}

/** Text and summaries come in pieces whose indexes say nothing. A signature ends its text, and other kinds come whole. */
function addDetail(details: ReasoningDetail[], piece: ReasoningDetail): void {
  const open = details.at(-1);
  const member = piece.type === 'reasoning.text' ? 'text' : piece.type === 'reasoning.summary' && 'summary';
  if (!member || !open || open.type !== piece.type || open.signature) {
    details.push(piece);
    return;
  }
  open[member] = (open[member] ?? '') + (piece[member] ?? '');
  open.signature = piece.signature ?? open.signature;
  open.format ??= piece.format;
}

/** Endpoints that show their reasoning want it back in the same members. */
function reasoningReader(draft: Draft) {
  const part = draft.add({ type: 'opaque', opaque: '' as string });
  const members: Pick<Delta, 'reasoning_content' | 'reasoning' | 'reasoning_details'> = {};
  // A signature may come after the chunk that gives the finish reason.
  draft.onFinish = () => {
    if (Object.keys(members).length > 0) part.opaque = JSON.stringify(members);
  };
  return (delta: Delta) => {
    for (const name of ['reasoning_content', 'reasoning'] as const) {
      const piece = delta[name];
      if (piece && typeof piece === 'string') members[name] = (members[name] ?? '') + draft.counted(piece);
    }
    for (const piece of delta.reasoning_details ?? []) {
      // Each piece repeats its block's members, which are kept once. What is shown may be only a summary.
      draft.counted(piece.text || piece.summary || JSON.stringify(piece));
      draft.hasUnseenOutput = true;
      members.reasoning_details ??= [];
      addDetail(members.reasoning_details, piece);
    }
  };
}

function reader(draft: Draft) {
  const readReasoning = reasoningReader(draft);
  const readCall = callReader(draft);
  let text: TextPart | undefined;
  let hasRefused = false;

  function readDelta(delta: Delta, isWhole: boolean) {
    const { content, refusal, tool_calls } = delta;
    const written = (Array.isArray(content) ? content.map((each) => each.text ?? '').join('') : content) || refusal;
    if (written) {
      text ??= draft.addText();
      draft.write(text, written);
    }
    if (refusal) hasRefused = true;
    readReasoning(delta);
    for (const [index, call] of tool_calls?.entries() ?? []) readCall(isWhole ? { ...call, index } : call);
  }

  return ({ model, choices, usage }: Chunk) => {
    draft.version = model || draft.version;
    if (usage) {
      draft.usage = {
        inputTokens: usage.prompt_tokens,
        outputTokens: usage.completion_tokens,
        cacheReadTokens: usage.prompt_tokens_details?.cached_tokens ?? 0,
        cacheWriteTokens: usage.prompt_tokens_details?.cache_write_tokens ?? 0,
      };
    }

    const { delta, message, finish_reason: reason } = choices?.[0] ?? {};
    const isWhole = !delta && Boolean(message);
    if (reason === 'error') throw streamFailure(choices?.[0]);
    readDelta(delta ?? message ?? {}, isWhole);
    if (reason || isWhole) draft.stop = hasRefused ? 'refusal' : (STOP_REASONS[reason ?? ''] ?? 'complete');
  };
}

export function chatCompletions(settings: ModelSettings): Dialect {
  const { model, reasoning, temperature, topP, seed } = settings;
  return {
    route: { path: '/chat/completions' },
    fields: (_system, tools): Omit<OpenAI.ChatCompletionCreateParamsStreaming, 'messages'> => ({
      model,
      stream: true,
      stream_options: { include_usage: true },
      reasoning_effort: reasoning,
      temperature,
      top_p: topP,
      seed,
      tools:
        tools.length > 0
          ? tools.map(({ name, description, inputSchema }) => ({
              type: 'function',
              function: { name, description, parameters: withoutLargeBounds(lowerSchema(inputSchema)) },
            }))
          : undefined,
    }),
    callFields: (maxOutputTokens, { mustCall }) => ({
      // More endpoints know this name than its successor, `max_completion_tokens`.
      max_tokens: mustCall && !reasoning ? Math.min(maxOutputTokens, FORCED_CALL_TOKENS) : maxOutputTokens,
      tool_choice: mustCall && 'required',
    }),
    entries,
    joint: (system) => flatList(`"messages":[${system && `${JSON.stringify({ role: 'system', content: system })},`}`),
    reader,
  };
}
