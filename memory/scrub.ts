import { specificsIn } from '../grounding/index.ts';

const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu;

const wordsOf = (texts: string[]) => new Set(texts.flatMap((text) => text.toLowerCase().match(WORD) ?? []));

/**
 * A task without what made it particular: figures, ids, quotations, words that are capitalised within a sentence,
 * and words that went into the calls as values. `vocabulary` is shared text, such as the procedure, whose words stay.
 */
export function scrubTask(task: string, values: string[], vocabulary: string[]): string {
  const shared = wordsOf(vocabulary);
  const particular = wordsOf(values);
  const plain = specificsIn(task).reduce((text, specific) => text.replaceAll(specific.text, ' '), task);
  return plain
    .replace(WORD, (word, index: number) => {
      const lower = word.toLowerCase();
      const isName = /^\p{Lu}/u.test(word) && /[^\s.!?]\s*$/.test(plain.slice(Math.max(index - 4, 0), index));
      return /\p{N}/u.test(word) || (!shared.has(lower) && (isName || particular.has(lower))) ? '' : word;
    })
    .replace(/\s+/g, ' ')
    .trim();
}

/** Only those words of a task that the shared vocabulary has, give or take a plural. Nothing else is known to be safe. */
export function wordsAmong(task: string, vocabulary: string[]): string {
  const singular = (word: string) => word.replace(/ies$/, 'y').replace(/e?s$|e$/, '');
  const shared = new Set([...wordsOf(vocabulary)].map(singular));
  return [...wordsOf([task])].filter((word) => !/\p{N}/u.test(word) && shared.has(singular(word))).join(' ');
}
