/** Line breaks and tabs, and the one joiner or variation selector that a script or an emoji needs after a character. */
const NEEDED = /[\t\n\r]|\ufe0f\u20e3|(?<=[^\p{ASCII}\p{DI}])(?:\ufe0f?(?:\u200c|\u200d)|\ufe0e|\ufe0f)/u;
const HIDDEN = new RegExp(`${NEEDED.source}|([\\p{Cf}\\p{Cc}\\p{DI}])`, 'gu');

/** Spells out the characters that could hide or reorder what a reviewer reads. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (match, hidden?: string) =>
    hidden ? `\\u{${hidden.codePointAt(0)?.toString(16)}}` : match,
  );
}
