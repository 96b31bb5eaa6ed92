// Which language a place in a text is in. A capital means something else in German, and a name may be a word in Swedish.
import { eachMatch } from '../detect/matches.ts';
import { ENGLISH, factsOf, functionWordIn, Is } from './lexicon.ts';

const LANGUAGES = 30;
const BLOCK = 128;
const MARGIN = 96;
/** Only words within a phrase vote: a key or a code has no space beside it, and names are left out. */
const WORD = /(?<= )\p{Ll}[\p{L}\p{M}]*(?!\w)|(?<![\p{L}\p{M}\w])[\p{L}\p{M}]+(?= \p{Ll})/gu;

/** The likeliest languages, as bits. English is never combined with another. 0 if the words do not tell. */
function languagesOf(text: string): number {
  const votes = new Array<number>(LANGUAGES).fill(0);
  let [english, other] = [0, 0];
  eachMatch(text, WORD, ({ 0: word }) => {
    const lowerCase = word.toLowerCase();
    const facts = factsOf(lowerCase);
    if (facts & (Is.ordinary | Is.rare)) english += 1;
    else if (word === lowerCase && !(facts & (Is.renowned | Is.widespread))) other += 1;
    for (let left = functionWordIn(lowerCase); left; left &= left - 1) {
      const bit = 31 - Math.clz32(left & -left);
      votes[bit] = (votes[bit] ?? 0) + 1;
    }
  });
  const most = Math.max(...votes);
  if (english > 2 * most && english >= 2 * other) return ENGLISH;
  if (other === 0 && english >= most) return 0;
  return votes.reduce((languages, count, bit) => (count === most ? languages | (1 << bit) : languages), 0) & ~ENGLISH;
}

/** A text, and the likeliest languages at each place of it. */
export interface Prose {
  text: string;
  languagesAt(index: number): number;
}

export function proseOf(text: string): Prose {
  const blocks: number[] = [];
  return {
    text,
    languagesAt(index) {
      const block = Math.floor(index / BLOCK);
      blocks[block] ??= languagesOf(text.slice(Math.max(0, block * BLOCK - MARGIN), (block + 1) * BLOCK + MARGIN));
      return blocks[block];
    },
  };
}
