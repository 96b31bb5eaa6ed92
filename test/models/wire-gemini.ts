import { ok as demand } from 'node:assert';
import type { Content, Part } from '@google/genai';
import type { Body, Entry } from './wire-rules.ts';
import type { Events, Reply } from './wire-streams.ts';

const MEMBERS = ['contents', 'systemInstruction', 'tools', 'toolConfig', 'generationConfig'];
const SIGNATURE = /^(sig\+\d+\/\0é==|skip_thought_signature_validator)$/;
const FINISH_REASONS = { complete: 'STOP', paused: 'STOP', length: 'MAX_TOKENS', refusal: 'SAFETY' };

function entryOf(
  { functionCall: call, functionResponse: result, inlineData: image, text = '', thought }: Part,
  kind: Entry['kind'],
): Entry {
  if (image) return { kind: 'image', text: `data:${image.mimeType};base64,${image.data}` };
  if (call) return { kind: 'call', id: call.id, name: call.name, text: JSON.stringify(call.args) };
  if (result)
    return { kind: 'result', id: result.id, text: String(result.response?.output ?? result.response?.error ?? '') };
  return { kind: thought ? 'reasoning' : kind, text };
}

export function geminiEntries({ systemInstruction, contents }: Body): Entry[] {
  const system = (systemInstruction as Content | undefined)?.parts ?? [];
  const said = (contents as Content[]).flatMap(({ role, parts = [] }) =>
    parts.map((part) => entryOf(part, role === 'model' ? 'assistant' : 'user')),
  );
  return [...system.map((part) => entryOf(part, 'system')), ...said];
}

export function checkGemini(body: Body): void {
  for (const key of Object.keys(body)) demand(MEMBERS.includes(key), `Unknown name "${key}"`);
  const contents = body.contents as Content[];
  for (const [index, { role, parts = [] }] of contents.entries()) {
    demand(role === 'user' || role === 'model', 'Please use a valid role: user, model');
    const calls = parts.filter((part) => part.functionCall);
    if (calls.length === 0) continue;
    demand(SIGNATURE.test(calls[0]?.thoughtSignature ?? ''), 'Function call is missing a thought_signature');
    const answered = contents[index + 1]?.parts?.map((part) => part.functionResponse?.name);
    demand(
      String(answered) === String(calls.map((part) => part.functionCall?.name)),
      'Function responses must match the calls',
    );
  }
}

/** The signature goes on the first call or, if there is none, on an empty text at the end. */
export function gemini({ model, chunks, calls, signature, stop, usage }: Reply): Events {
  const thoughts = signature ? Math.floor(usage.outputTokens / 2) : 0;
  const chunk = (parts: Part[], finishReason?: string) => ({
    candidates: [{ content: { role: 'model', parts }, finishReason }],
    modelVersion: model,
    usageMetadata: {
      promptTokenCount: usage.inputTokens,
      ...(finishReason && {
        cachedContentTokenCount: usage.cacheReadTokens || undefined,
        candidatesTokenCount: usage.outputTokens - thoughts,
        thoughtsTokenCount: thoughts || undefined,
      }),
    },
  });
  const called = calls.map(({ id, name, arguments: written }, index) => {
    // A script may hold raw control characters, which an object cannot tell from escaped ones.
    const args = JSON.parse(written.replaceAll('\0', '\\u0000'));
    return chunk([{ functionCall: { id, name, args }, thoughtSignature: index === 0 ? signature : undefined }]);
  });
  const end = chunk([{ text: '', thoughtSignature: calls.length > 0 ? undefined : signature }], FINISH_REASONS[stop]);
  return [chunks.map((text) => chunk([{ text }])), [...called, end]];
}
