import type { Finding } from '../../core/privacy/finding.ts';
import { findCapitalisedNames } from './names/capitalised.ts';
import { findLabelledNames } from './names/labelled.ts';
import { proseOf } from './names/language.ts';
import { factsOf, Is } from './names/lexicon.ts';
import { findLowerCaseNames } from './names/lower-case.ts';

/** Whether a part of a name, such as will, green or van, is an everyday word too. */
export function isOrdinaryWord(lowerCaseWord: string): boolean {
  return (factsOf(lowerCaseWord) & (Is.ordinary | Is.particle)) !== 0;
}

/** People's names, as PERSON, by lists of words and by what is written around them. */
export function findNames(text: string): Finding[] {
  const prose = proseOf(text);
  return findCapitalisedNames(prose).concat(findLabelledNames(prose), findLowerCaseNames(prose));
}
