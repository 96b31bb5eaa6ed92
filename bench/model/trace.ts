import type { Message, Part } from '../../core/types/transcript.ts';
import type { Exchange } from './recorder.ts';

const section = (title: string, text: string) => `=== ${title}\n${text}\n`;

function partsText(parts: Part[]): string {
  const lines = parts.map((part) => {
    if (part.type === 'call') return `-> ${part.name} ${part.arguments}`;
    return part.type === 'text' ? part.text : '(opaque)';
  });
  return lines.join('\n');
}

function messageText(message: Message): string {
  if (message.role === 'assistant') return section('assistant', partsText(message.parts));
  if (message.role === 'user') return section('user', message.text);
  return section(`tool ${message.name}${message.isError ? ' (error)' : ''}`, message.text);
}

function exchangeText({ request: { system, tools, messages, ...rest }, reply, error }: Exchange): string[] {
  return [
    section('system', system),
    section('tools', tools.map((tool) => JSON.stringify(tool)).join('\n')),
    section('rest of the request', JSON.stringify(rest)),
    ...messages.map(messageText),
    reply ? section(`answer (${reply.stop})`, partsText(reply.parts)) : section('no answer', error ?? 'cut short'),
  ];
}

/** The last request in full and the model's answer to it, followed by the notes under their titles. */
export function traceOf(exchanges: Exchange[], notes: Record<string, string>): string {
  const noted = Object.entries(notes).map(([title, text]) => section(title, text));
  // The judge's questions offer no tools.
  const last = exchanges.findLastIndex(({ request }) => request.tools.length > 0);
  return [...exchanges.slice(last).flatMap(exchangeText), ...noted].join('\n');
}
