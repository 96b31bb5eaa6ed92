import type * as Gemini from '@google/genai';
import type { OfferedTool, StopReason } from '../core/types/model.ts';
import type { Message, Part } from '../core/types/transcript.ts';
import { markLongNumbers, stringifyMarked } from '../values/numbers.ts';
import { type Dialect, groupedList, membersOf } from './dialect.ts';
import type { Draft, TextPart } from './draft.ts';
import { streamFailure } from './failures.ts';
import { forGemini } from './gemini-schema.ts';
import type { ModelSettings } from './settings.ts';
import { lowerSchema } from './tool-schema.ts';

/** Gemini refuses a reply in the history whose first call has no signature. This stands in for one. */
const UNSIGNED = { thoughtSignature: 'skip_thought_signature_validator' };

/** Any other reason, such as a malformed call, leaves no reply to keep. */
const STOP_REASONS: Partial<Record<`${Gemini.FinishReason}`, StopReason>> = {
  STOP: 'complete',
  MAX_TOKENS: 'length',
  CONTINUATION: 'length',
  SAFETY: 'refusal',
  RECITATION: 'refusal',
  LANGUAGE: 'refusal',
  BLOCKLIST: 'refusal',
  PROHIBITED_CONTENT: 'refusal',
  SPII: 'refusal',
};

const USER = '{"role":"user","parts":[';
// A reply's results must share one content, which holds nothing else.
const joint = groupedList(
  'contents',
  { user: USER, tool: USER, assistant: '{"role":"model","parts":[' },
  (message) => message.role,
);

const isCall = (part: Part) => part.type === 'call';

function entries(message: Message): Gemini.Part[] {
  if (message.role === 'user') {
    const images = message.images?.map(({ mediaType, base64 }) => ({
      inlineData: { mimeType: mediaType, data: base64 },
    }));
    return [...(images ?? []), { text: message.text }];
  }
  if (message.role === 'tool') {
    const { callId: id, name, text, isError } = message;
    return [{ functionResponse: { id, name, response: isError ? { error: text } : { output: text } } }];
  }
  const firstCall = message.parts.find(isCall);
  return message.parts.map((part) => {
    const own = membersOf(part) ?? (part === firstCall ? UNSIGNED : {});
    if (part.type === 'opaque') return own;
    if (part.type === 'text') return { text: part.text, ...own };
    return {
      functionCall: { id: part.id, name: part.name, args: JSON.parse(markLongNumbers(part.arguments)) },
      ...own,
    };
  });
}

function declarationOf({ name, description, inputSchema }: OfferedTool): Gemini.FunctionDeclaration {
  return { name, description, parametersJsonSchema: forGemini(lowerSchema(inputSchema)) };
}

function reader(draft: Draft) {
  /** Text arrives in pieces, and its signature with the last of them. */
  function openText(): TextPart | undefined {
    const last = draft.parts.at(-1);
    return last?.type === 'text' && !last.opaque ? last : undefined;
  }

  /** Returns the part that the piece's signature belongs to, if there is one. */
  function keep({ functionCall, text, thought }: Gemini.Part): Part | undefined {
    if (functionCall) {
      const call = draft.addCall(functionCall.id ?? '', functionCall.name ?? '');
      call.arguments = draft.counted(stringifyMarked(functionCall.args ?? {}));
      return call;
    }
    if (thought) return void draft.counted(text ?? '');
    if (text) {
      const part = openText() ?? draft.addText();
      draft.write(part, text);
      return part;
    }
    const firstCall = draft.parts.find(isCall);
    return firstCall && !firstCall.opaque ? firstCall : openText();
  }

  function readPiece(piece: Gemini.Part) {
    const part = keep(piece);
    const { thoughtSignature } = piece;
    if (!thoughtSignature) return;
    if (part) part.opaque = draft.counted(JSON.stringify({ thoughtSignature }));
    else draft.add({ type: 'opaque', opaque: draft.counted(JSON.stringify(piece)) });
  }

  return ({ candidates, modelVersion, promptFeedback, usageMetadata: usage }: Gemini.GenerateContentResponse) => {
    draft.version = modelVersion || draft.version;
    // Counts are running totals, and those that are zero are left out.
    if (usage?.promptTokenCount !== undefined) {
      draft.usage = {
        inputTokens: usage.promptTokenCount,
        outputTokens: (usage.candidatesTokenCount ?? 0) + (usage.thoughtsTokenCount ?? 0),
        cacheReadTokens: usage.cachedContentTokenCount ?? 0,
        cacheWriteTokens: 0,
      };
    }
    if (promptFeedback?.blockReason) draft.stop = 'refusal';

    const { content, finishReason } = candidates?.[0] ?? {};
    for (const piece of content?.parts ?? []) readPiece(piece);
    if (!finishReason || finishReason === 'FINISH_REASON_UNSPECIFIED') return;
    draft.stop = STOP_REASONS[finishReason] ?? null;
    if (!draft.stop) throw streamFailure({ message: finishReason }, { unbilled: false });
  };
}

function thinkingOf({ reasoning }: ModelSettings): Gemini.ThinkingConfig | undefined {
  if (reasoning === 'none') return { thinkingBudget: 0 };
  return reasoning && { thinkingLevel: reasoning.toUpperCase() as Gemini.ThinkingLevel };
}

export function geminiContents(settings: ModelSettings): Dialect {
  const { model, temperature, topP, seed } = settings;
  const path = `/v1beta/models/${encodeURIComponent(model)}:streamGenerateContent?alt=sse`;
  const thinkingConfig = thinkingOf(settings);
  return {
    route: { path, keyHeader: 'x-goog-api-key' },
    fields: (system, tools) => ({
      systemInstruction: system ? { parts: [{ text: system }] } : undefined,
      tools: tools.length > 0 ? [{ functionDeclarations: tools.map(declarationOf) }] : undefined,
    }),
    callFields: (maxOutputTokens, { mustCall }) => ({
      toolConfig: mustCall && { functionCallingConfig: { mode: 'ANY' } },
      generationConfig: { maxOutputTokens, temperature, topP, seed, thinkingConfig } satisfies Gemini.GenerationConfig,
    }),
    entries,
    joint: () => joint,
    reader,
  };
}
