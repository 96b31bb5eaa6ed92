import type { Finding } from '../finding.ts';
import { findCapitalisedNames } from './capitalised.ts';
import { contextOf } from './context.ts';
import { findLabelledNames } from './labelled.ts';
import { proseOf } from './language.ts';
import { factsOf, Is } from './lexicon.ts';
import { findLowerCaseNames } from './lower-case.ts';

/** Whether a part of a name, such as will, green or van, is an everyday word too. */
export function isOrdinaryWord(lowerCaseWord: string): boolean {
  return (factsOf(lowerCaseWord) & (Is.ordinary | Is.particle)) !== 0;
}

/**
 * Merges a NER model's names, except for known places and brands, with those listed names that are certain or that it
 * tagged too.
 */
function besideModel(text: string, listed: Finding[], tagged: Finding[]): Finding[] {
  const isTagged = new Uint8Array(text.length);
  for (const { start, end } of tagged) isTagged.fill(1, start, end);
  const wordsOf = ({ start, end }: Finding) => text.slice(start, end).toLowerCase().split(' ');
  const isSure = (name: Finding) =>
    factsOf(wordsOf(name)[0] ?? '') & Is.given ||
    ['person', 'perhaps'].includes(contextOf(text, name.start, name.end) ?? '');
  return [
    ...tagged.filter((name) => !(factsOf(wordsOf(name).join(' ')) & Is.thing) || isSure(name)),
    ...listed.filter((name) => isSure(name) || isTagged.subarray(name.start, name.end).includes(1)),
  ];
}

/** People's names, as PERSON, by lists of words and by what is written around them. `tagged` are a NER model's. */
export function findNames(text: string, tagged?: Finding[]): Finding[] {
  const prose = proseOf(text);
  const capitalised = findCapitalisedNames(prose);
  const names = tagged ? besideModel(text, capitalised, tagged) : capitalised;
  return names.concat(findLabelledNames(prose), findLowerCaseNames(prose));
}
