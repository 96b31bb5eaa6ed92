// A customer called Will does not make every "will" private.
import { anyOf, matchAt } from '../detect/matches.ts';
import { contextOf, isUnderKeyOfThing } from './context.ts';
import type { Prose } from './language.ts';
import { factsOf, Is } from './lexicon.ts';
import { wordAt } from './words.ts';

/** What follows a verb, and hardly ever a name. */
const OBJECT = new RegExp(
  ` ${anyOf('I you he she it we they me us them this that these those there the an? my your our his her their all not do be')}\\b`,
  'y',
);
const DAY_BEFORE = /(?<=\b\d\d?(?:st|nd|rd|th)? (?:of )?)/y;
const DAY_AFTER = / \d/y;
const MONTH = /^(?:April|May|June|August)$/;

/** Whether a known name of one word is, at this place, only the everyday word that is spelt like it. */
export function isEverydayUse(prose: Prose, start: number, end: number): boolean {
  const { text } = prose;
  const written = text.slice(start, end);
  if (!/^\p{LC}+$/u.test(written)) return false;
  const word = wordAt(prose, start, written);
  const isLowerCase = written === written.toLowerCase();
  const isWord = word.role === 'word' || word.role === 'never' || factsOf(written.toLowerCase()) & Is.particle;
  if (!isWord) return false;
  if (text[start - 1] === '"' && text[end] === '"') {
    return text[end + 1] === ':' || isUnderKeyOfThing(text, start) || (isLowerCase && text[start - 2] === ':');
  }
  const context = contextOf(text, start, end, word.isInEnglish);
  if (context === 'person') return false;
  if (isLowerCase || word.role === 'never') return true;
  if (MONTH.test(written) && (matchAt(text, start, DAY_BEFORE) || matchAt(text, end, DAY_AFTER))) return true;
  return word.opensSentence ? matchAt(text, end, OBJECT) !== null : context === 'thing' && text[start - 1] === ' ';
}
