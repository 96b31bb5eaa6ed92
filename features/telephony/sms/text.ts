import { codePointBoundary } from '../../../values/text.ts';
import type { SmsKeyword } from '../schema.ts';

const KEYWORDS: [SmsKeyword, RegExp][] = [
  ['stop', /^(?:stop ?(?:all)?|unsubscribe|cancel|end|quit|revoke|opt ?out)$/],
  ['start', /^(?:start|unstop)$/],
  ['help', /^(?:help|info)$/],
];

/** Only a message that is the keyword alone counts: "cancel my order" is for the agent. */
export function keywordOf(text: string): SmsKeyword | undefined {
  const word = text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();
  return KEYWORDS.find(([, pattern]) => pattern.test(word))?.[0];
}

/** Ten segments, the most that Telnyx joins, in the encoding that holds least. */
export const MESSAGE_CHARS = 670;

/** Splits at spaces where it can. */
export function messagesOf(text: string): string[] {
  const messages: string[] = [];
  let rest = text.trim();
  while (rest.length > MESSAGE_CHARS) {
    const space = rest.slice(0, MESSAGE_CHARS + 1).search(/\s\S*$/);
    const end = space > MESSAGE_CHARS / 2 ? space : codePointBoundary(rest, MESSAGE_CHARS - 1);
    messages.push(rest.slice(0, end).trim());
    rest = rest.slice(end).trim();
  }
  return rest ? [...messages, rest] : messages;
}
