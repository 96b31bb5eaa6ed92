import type { Branch } from './branch.ts';
import { credentialsPart } from './branch.ts';
import type { RestoredChat } from './protocol.ts';

/** An open turn's message has the id that a resumed stream gives it, so that stream replaces it. */
export function restoredMessages({ exchanges, state, missing, lines }: Branch): RestoredChat['messages'] {
  const messages: RestoredChat['messages'] = [];
  for (const exchange of exchanges) {
    const { message, replyId: id, entries } = exchange;
    if (message) messages.push({ id: message.turnId, role: 'user', parts: [{ type: 'text', text: message.text }] });
    const parts = entries.map(({ part }) => part);
    if (exchange === exchanges.at(-1)) {
      const asks = missing.length > 0 ? [credentialsPart(missing)] : [];
      messages.push({ id, role: 'assistant', parts: [...parts, ...asks, state], metadata: { seq: lines } });
    } else if (parts.length > 0) {
      const seq = Math.max(0, ...entries.map(({ seq = 0 }) => seq));
      messages.push({ id, role: 'assistant', parts, ...(seq > 0 && { metadata: { seq } }) });
    }
  }
  return messages;
}
