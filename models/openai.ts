import { createHash } from 'node:crypto';
import type { Responses } from 'openai/resources/responses/responses';
import type { ModelRequest } from '../core/types/model.ts';
import type { Message, Part } from '../core/types/transcript.ts';
import { dataUrlOf } from '../core/types/transcript.ts';
import { type Dialect, flatList } from './dialect.ts';
import type { Draft, TextPart } from './draft.ts';
import { streamFailure } from './failures.ts';
import { headersFromEnvironment } from './providers.ts';
import type { ModelSettings } from './settings.ts';
import { lowerSchema } from './tool-schema.ts';

// Text and calls keep their item's id as opaque data: the API pairs each reasoning item with the item after it.
// It refuses an id whose reasoning is gone, as it is after compaction.
function itemOf(part: Part, hasReasoning: boolean): Responses.ResponseInputItem {
  const own = part.opaque ? JSON.parse(part.opaque) : undefined;
  if (part.type === 'opaque') return own;
  if (part.type === 'call') {
    return {
      type: 'function_call',
      call_id: part.id,
      name: part.name,
      arguments: part.arguments,
      ...(hasReasoning && own),
    };
  }
  if (!own || !hasReasoning) return { role: 'assistant', content: part.text, phase: own?.phase };
  const content = [{ type: 'output_text', text: part.text, annotations: [] }];
  return { type: 'message', role: 'assistant', status: 'completed', content, ...own };
}

function entries(message: Message): Responses.ResponseInputItem[] {
  if (message.role === 'assistant') {
    const hasReasoning = message.parts.some((part) => part.type === 'opaque');
    return message.parts.map((part) => itemOf(part, hasReasoning));
  }
  if (message.role === 'user' && message.images) {
    const images = message.images.map(
      (image) => ({ type: 'input_image', image_url: dataUrlOf(image), detail: 'auto' }) as const,
    );
    return [{ role: 'user', content: [...images, { type: 'input_text', text: message.text }] }];
  }
  if (message.role === 'user') return [{ role: 'user', content: message.text }];
  return [{ type: 'function_call_output', call_id: message.callId, output: message.text }];
}

function reader(draft: Draft) {
  let text: TextPart | undefined;
  let hasRefused = false;
  /** Items are read whole when done, so their deltas are counted apart, only to stop an endless one. */
  let pendingChars = 0;

  // Only the finished copy of an item is whole; the one that announces it may have partial encrypted content.
  function keep(item: Responses.ResponseOutputItem) {
    pendingChars = 0;
    if (item.type === 'message') {
      text ??= draft.addText();
      const whole = item.content.map((each) => (each.type === 'refusal' ? each.refusal : each.text)).join('');
      draft.write(text, whole.slice(text.text.length));
      text.opaque = draft.counted(JSON.stringify({ id: item.id, phase: item.phase ?? undefined }));
      hasRefused ||= item.content.some((each) => each.type === 'refusal');
      text = undefined;
    } else if (item.type === 'function_call') {
      const call = draft.addCall(item.call_id ?? '', item.name);
      call.arguments = draft.counted(item.arguments);
      if (item.id) call.opaque = draft.counted(JSON.stringify({ id: item.id }));
    } else if (item.type === 'reasoning' && item.encrypted_content) {
      draft.add({ type: 'opaque', opaque: draft.counted(JSON.stringify(item)) });
    }
  }

  function finish({ model, usage, incomplete_details }: Responses.Response, isWhole: boolean) {
    const isRefusal = hasRefused || incomplete_details?.reason === 'content_filter';
    draft.stop = isRefusal ? 'refusal' : isWhole ? 'complete' : 'length';
    draft.version = model ?? null;
    if (!usage) return;
    draft.usage = {
      inputTokens: usage.input_tokens,
      outputTokens: usage.output_tokens,
      cacheReadTokens: usage.input_tokens_details?.cached_tokens ?? 0,
      cacheWriteTokens: usage.input_tokens_details?.cache_write_tokens ?? 0,
    };
  }

  return (event: Responses.ResponseStreamEvent) => {
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        text ??= draft.addText();
        return draft.write(text, event.delta);
      case 'response.function_call_arguments.delta':
      case 'response.reasoning_text.delta':
      case 'response.reasoning_summary_text.delta':
        pendingChars += event.delta.length;
        return draft.checkRoomFor(pendingChars);
      case 'response.output_item.added':
        draft.hasUnseenOutput ||= event.item.type !== 'message';
        return;
      case 'response.output_item.done':
        return keep(event.item);
      case 'response.completed':
      case 'response.incomplete':
        return finish(event.response, event.type === 'response.completed');
      case 'response.failed':
        throw streamFailure(event.response.error);
    }
  };
}

/** One cache key serves about 15 requests a minute, so each conversation gets its own, from its first message. */
function cacheKeyOf({ system, messages }: ModelRequest): string {
  return createHash('sha256').update(system).update(JSON.stringify(messages[0])).digest('base64url');
}

export function openaiResponses(settings: ModelSettings): Dialect {
  const { model, reasoning, temperature, topP } = settings;
  return {
    route: { path: '/responses', headers: headersFromEnvironment('OPENAI') },
    fields: (system, tools): Responses.ResponseCreateParamsStreaming => ({
      model,
      stream: true,
      store: false,
      include: ['reasoning.encrypted_content'],
      reasoning: reasoning && { effort: reasoning },
      temperature,
      top_p: topP,
      instructions: system || undefined,
      // Strict mode, the default here, would make every optional argument required.
      tools:
        tools.length > 0
          ? tools.map(({ name, description, inputSchema }) => ({
              type: 'function',
              name,
              description,
              parameters: lowerSchema(inputSchema),
              strict: false,
            }))
          : undefined,
    }),
    callFields: (maxOutputTokens, request) => ({
      max_output_tokens: maxOutputTokens,
      tool_choice: request.mustCall && 'required',
      prompt_cache_key: cacheKeyOf(request),
    }),
    entries,
    joint: () => flatList('"input":['),
    reader,
  };
}
