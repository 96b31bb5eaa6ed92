const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]{2}/u;
const WORD = new RegExp(`(?=(${UNSPACED.source}))|(?:(?!${UNSPACED.source})[\\p{L}\\p{M}]){4,}`, 'gu');
const STEM_LETTERS = 5;

/**
 * What a text is about, in any language: the start of each longer word, so that "orders" meets `orderId`, and each pair
 * of characters in a script that has no spaces.
 */
export function stemsOf(text: string): Set<string> {
  const spaced = text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ').toLowerCase();
  const stems = new Set<string>();
  for (const [word, pair] of spaced.matchAll(WORD))
    stems.add(pair ?? word.replace(/(?<=.{4})s$/, '').slice(0, STEM_LETTERS));
  return stems;
}

export function sharedStems(stems: Set<string>, others: Set<string>): number {
  return [...stems].filter((stem) => others.has(stem)).length;
}
