import type { Finding } from '../finding.ts';

export interface Graded extends Finding {
  /** Sure enough to be removed for good, and not only masked. */
  certain: boolean;
}

/**
 * Every match of a global pattern that cannot match nothing. `matchAll` would copy the pattern on each call, which
 * costs more than scanning a short text.
 */
export function eachMatch(text: string, pattern: RegExp, visit: (match: RegExpExecArray, end: number) => void): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) visit(match, pattern.lastIndex);
}

/** Tries a sticky pattern at one place. One that is only a lookbehind reads what comes before that place. */
export function matchAt(text: string, index: number, pattern: RegExp): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export const digitsOf = (value: string) => value.replace(/\D/g, '');

/** A key or a phrase as lower-case words: `homePhone2` and `HOME_PHONE` both give `home phone`. */
export function wordsOf(label: string): string {
  return label
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .replaceAll('#', ' # ')
    .replace(/[^a-zà-ÿ#]+/g, ' ')
    .trim();
}

/** Alternatives for a pattern, written with white space between them. `_` stands for a space that may be left out. */
export const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ?')})`;
