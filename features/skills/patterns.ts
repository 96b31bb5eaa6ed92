// Guardrail patterns. RE2 never backtracks, so no pattern and no text can make a match slow.
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { messageOf } from '../../values/text.ts';

/** A match costs at most this many operations for each character of the text. */
const MAX_INSTRUCTIONS = 1000;

const programs = new LRUCache<string, RE2JS>({
  max: 1000,
  memoMethod: (pattern) => RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE),
});

/** Why `pattern` is not a usable guardrail, or null if it is. */
export function checkPattern(pattern: string): string | null {
  try {
    const program = programs.memo(pattern);
    if (program.programSize() > MAX_INSTRUCTIONS) return 'is too large: split it, or repeat less';
    return program.test('') && program.test('x') ? 'matches any text, so it would block everything' : null;
  } catch (error) {
    return `is not RE2 syntax, which has no lookaround or backreferences (${messageOf(error)})`;
  }
}

/** The first of `rules` that matches. Case, curly apostrophes, invisible characters and compatibility forms hide nothing. */
export function firstMatch<Rule extends { pattern: string }>(rules: Rule[], text: string): Rule | undefined {
  if (rules.length === 0) return undefined;
  const plain = text
    .normalize('NFKC')
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/[‘’]/g, "'");
  return rules.find(({ pattern }) => programs.memo(pattern).test(plain));
}
