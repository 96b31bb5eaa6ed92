// From Chat Completions to the neutral transcript.

import type { OfferedTool } from '../../../core/types/model.ts';
import { type Message, type Part, PORTABLE_ID, portableName } from '../../../core/types/transcript.ts';
import { digestOf } from '../../../values/digest.ts';
import { parseJsonObject, resultText } from '../../../values/json.ts';
import { quoteLongNumbers } from '../../../values/numbers.ts';
import type { ChatMessage, ChatTools } from './request.ts';

const portableId = (id: string) => (PORTABLE_ID.test(id) ? id : `call_${digestOf(id).slice(0, 24)}`);

function textIn({ content }: ChatMessage): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.map((part) => (part.type === 'text' ? part.text : `(${part.type})`)).join('\n');
}

export function neutralTools(tools: ChatTools): OfferedTool[] {
  return tools.map(({ function: { name, description, parameters } }) => ({
    name,
    description: description ?? '',
    inputSchema: parameters ?? { type: 'object' },
  }));
}

/** A system message becomes a user's. `toolOf` names the tool that the call with an id was to. */
export function neutralMessage(message: ChatMessage, toolOf: (callId: string) => string): Message {
  const text = textIn(message);
  if (message.role === 'tool') {
    const callId = portableId(message.tool_call_id);
    return { role: 'tool', callId, name: toolOf(callId), text: resultText(text), isError: false };
  }
  if (message.role !== 'assistant') return { role: 'user', text: resultText(text) };
  const parts: Part[] = (message.tool_calls ?? []).map(({ id, function: { name, arguments: written } }) => ({
    type: 'call',
    id: portableId(id),
    name: portableName(name),
    arguments: written.trim() && parseJsonObject(quoteLongNumbers(written)).ok ? written : '{}',
  }));
  if (text.trim() || parts.length === 0) parts.unshift({ type: 'text', text: resultText(text) });
  return { role: 'assistant', origin: '', parts };
}
