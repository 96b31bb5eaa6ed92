import { digitsOf } from './matches.ts';
import { findCards, findSecrets } from './patterns.ts';

/** Removes card numbers and secrets for good. */
export function redact(text: string): string {
  let redacted = '';
  let done = 0;
  for (const { start, end, kind } of [...findCards(text), ...findSecrets(text)].sort((a, b) => a.start - b.start)) {
    if (start < done) continue;
    const note = kind === 'CARD' ? `[card ending ${digitsOf(text.slice(start, end)).slice(-4)}]` : '[secret removed]';
    const isJsonNumber = /": ?$/.test(text.slice(Math.max(0, start - 3), start));
    redacted += text.slice(done, start) + (isJsonNumber ? `"${note}"` : note);
    done = end;
  }
  return redacted + text.slice(done);
}
