import type { Finding } from '../../core/privacy/finding.ts';
import { findCapitalisedNames } from './names/capitalised.ts';
import { contextOf } from './names/context.ts';
import { findLabelledNames } from './names/labelled.ts';
import { proseOf } from './names/language.ts';
import { factsOf, Is } from './names/lexicon.ts';
import { findLowerCaseNames } from './names/lower-case.ts';

/** Whether a part of a name, such as will, green or van, is an everyday word too. */
export function isOrdinaryWord(lowerCaseWord: string): boolean {
  return (factsOf(lowerCaseWord) & (Is.ordinary | Is.particle)) !== 0;
}

/**
 * People's names, as PERSON, by lists of words and by what is written around them. `withGuesses` adds the single words
 * that only the lists speak for.
 */
export function findNames(text: string, { withGuesses = true } = {}): Finding[] {
  const prose = proseOf(text);
  const isGuess = ({ start, end }: Finding) => !text.slice(start, end).includes(' ') && !contextOf(text, start, end);
  const capitalised = findCapitalisedNames(prose).filter((name) => withGuesses || !isGuess(name));
  return capitalised.concat(findLabelledNames(prose), findLowerCaseNames(prose));
}
