import { eachMatch, matchAt } from '../detect/matches.ts';
import type { Finding } from '../finding.ts';
import { contextOf, isUnderKeyOfThing } from './context.ts';
import type { Prose } from './language.ts';
import { ENGLISH, factsOf, Is } from './lexicon.ts';

/** Only words of a phrase: a key or a code has no space beside it. */
const WORD = /(?<![^ \n"(])[a-zß-ÿ]{3,15}(?![\w(/@ß-ÿ-])(?:(?= )|(?<= [a-zß-ÿ]{3,15}))/g;
const SURNAME = / (?:[a-z]\.? )?([a-zß-ÿ]{3,20})(?![\w(/@-]|\.\w)/y;
const GIVEN = Is.given | Is.personal;
const IN_ENGLISH = Is.ordinary | Is.rare;

/** Names as people type them in a chat. The given name must be no English word, and have a surname or a cue. */
export function findLowerCaseNames({ text, languagesAt }: Prose): Finding[] {
  const names: Finding[] = [];
  eachMatch(text, WORD, ({ 0: given, index: start }, end) => {
    if ((factsOf(given) & (GIVEN | Is.thing | IN_ENGLISH)) !== GIVEN) return;
    // The list has too few of any other language's words to tell them from names.
    if (languagesAt(start) & ~ENGLISH) return;
    const [rest = '', surname = ''] = matchAt(text, end, SURNAME) ?? [];
    if (text[end + rest.length] === '"' && isUnderKeyOfThing(text, start)) return;
    const facts = factsOf(surname);
    const isSurname = (facts & (Is.personal | Is.thing | IN_ENGLISH)) === Is.personal || (facts & Is.alsoSurname) !== 0;
    if (rest && isSurname) names.push({ start, end: end + rest.length, kind: 'PERSON' });
    else if (contextOf(text, start, end) === 'perhaps') names.push({ start, end, kind: 'PERSON' });
  });
  return names;
}
