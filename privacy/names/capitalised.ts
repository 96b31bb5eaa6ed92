import type { Finding } from '../finding.ts';
import { contextOf, followsArticle, isStreet, isTitled, isUnderKeyOfThing } from './context.ts';
import type { Prose } from './language.ts';
import { factsOf, Is, ROMANCE } from './lexicon.ts';
import { eachRun, type Word } from './words.ts';

const LONGEST_NAME = 7;
const LONGEST_THING = 4;
const SURNAME_ENDING =
  /..(?:[oe]v[aá]?|sk[iayá]|cki|wicz|[iy]ć|vi[cč]h?|enko|chuk|ss?on|sen|d[oó]ttir|escu|poulos|akis|shvili|yan|o[gğ]lu|nen|mann|berg|stein|ström|qvist|[eé]z|[ei]ll[io]|ett[io]|ucci)$/i;

const isNameOnly = ({ role }: Word) => role === 'given' || role === 'surname';
/** An unknown word is a proper noun in English, where the lists are complete, or if its capital shows it to be one. */
const isProperNoun = (word: Word) => word.role === 'unknown' && (word.isInEnglish || word.isProper);
const isForeign = (word: Word) =>
  word.role === 'unknown' && word.isInEnglish && (/[^\0-~]/.test(word.text) || SURNAME_ENDING.test(word.text));
const isListedThing = ({ role, facts }: Word) => role === 'thing' && (facts & Is.listed) !== 0;
const canBeGiven = (word: Word) =>
  word.role === 'given' || (word.facts & Is.alsoGiven) !== 0 || (word.role !== 'never' && isRareGiven(word));
const isUnknownGiven = (word: Word) => word.role === 'unknown' && isRareGiven(word);
const isRareGiven = ({ facts }: Word) => (facts & (Is.given | Is.ordinary)) === Is.given;
/** An everyday word of another language that is also a surname, such as Costa in Portuguese. */
const isNativeSurname = (word: Word) => !word.isInEnglish && word.role === 'word' && (word.facts & Is.personal) !== 0;
const isBareSurname = (text: string, word: Word) =>
  isNativeSurname(word) &&
  word.isProper &&
  (word.around & ROMANCE) !== 0 &&
  !(word.facts & Is.ordinary) &&
  !followsArticle(text, word.start);
const canBeSurname = (word: Word) =>
  isNameOnly(word) ||
  isNativeSurname(word) ||
  isListedThing(word) ||
  (word.facts & (Is.alsoSurname | Is.alsoGiven)) !== 0 ||
  isRareName(word);
const isRareName = ({ facts }: Word) => (facts & (Is.rare | Is.listed)) === (Is.rare | Is.listed);

function canBegin(word: Word, next: Word | undefined): boolean {
  if (word.role === 'initial') return next !== undefined && (next.start > word.end + 1 || next.role === 'initial');
  if (word.facts & Is.thingBeginning) return false;
  if (isNameOnly(word) || isProperNoun(word) || canBeGiven(word)) return true;
  if (word.role === 'unknown') return (word.facts & Is.listed) !== 0 || !next;
  if (isNativeSurname(word) && word.isProper) return true;
  // An English word that is rarely a given name needs the rest of a name after it.
  if (!next || !(word.facts & Is.given)) return false;
  return next.role === 'initial' || (isNameOnly(next) && !(word.isInEnglish && word.facts & Is.common));
}

function canFollow(word: Word, previous: Word, first: Word): boolean {
  if (word.role === 'initial' || word.role === 'particle' || word.facts & Is.particle) return true;
  if (word.role === 'never' || word.facts & Is.thingEnding) return false;
  if (word.isUpperCase && !first.isUpperCase && word.text.length < 4) return false;
  if (word.role === 'unknown' || canBeSurname(word)) return true;
  // Almost any English word is somebody's surname, so one counts only where a surname is expected.
  const isDue =
    previous.role === 'given' || (previous.role === 'initial' && previous !== first && first.role !== 'initial');
  const mayBeDue = previous === first && canBeGiven(first) && !(word.facts & Is.common);
  return (isDue || mayBeDue) && word.role === 'word' && (word.facts & Is.listed) !== 0;
}

/** `inTitle`: it is one word of a capitalised phrase, as in "Bartlett Pears". */
function isSingleName(text: string, word: Word, inTitle: boolean): boolean {
  const isWellKnown = word.role === 'given' && (word.facts & Is.widespread) !== 0;
  if (word.role === 'initial' || word.facts & Is.thingEnding) return false;
  if (word.isUpperCase && !(isWellKnown && word.text.length > 3)) return false;
  // Many languages put an article before a given name, and `a` may mean "to".
  if (!word.isInEnglish && isWellKnown && !word.opensSentence) return word.text.length > 2;
  const context = contextOf(text, word.start, word.end, word.isInEnglish);
  if (context === 'thing') return false;
  if (context === undefined) {
    if (inTitle && !isWellKnown) return false;
    if (!word.isInEnglish && word.opensSentence && !isWellKnown && !(word.facts & Is.renowned)) return false;
    const isLikely =
      isNameOnly(word) || isBareSurname(text, word) || isForeign(word) || (word.isInEnglish && isUnknownGiven(word));
    return isLikely && word.text.length > (word.role === 'given' ? 2 : 3);
  }
  if (word.role === 'unknown') {
    if (!isProperNoun(word)) return (word.facts & Is.listed) !== 0 || !word.opensSentence;
    return isForeign(word) || !/\bby\s+$/.test(text.slice(Math.max(0, word.start - 8), word.start));
  }
  return (
    isNameOnly(word) ||
    (isNativeSurname(word) && word.isProper) ||
    (canBeGiven(word) && !/^(?:April|May|June|August)$/.test(word.text))
  );
}

/** For text that is not English, where titles capitalise everyday words that the list lacks, as in "Guerra Fria". */
function isNameElsewhere(text: string, name: Word[], first: Word, rest: Word[]): boolean {
  const hasParticle = name.some(({ role }) => role === 'particle');
  const isSurnameOrUnknown = (word: Word) => canBeSurname(word) || isProperNoun(word);
  if (first.role === 'surname') return hasParticle ? rest.some(isNameOnly) : rest.every(isSurnameOrUnknown);
  if (first.role === 'unknown') {
    if (isUnknownGiven(first)) return rest.every((word) => canBeSurname(word) || word.role === 'unknown');
    return !hasParticle && rest.some((word) => isNameOnly(word) || (word.isProper && SURNAME_ENDING.test(word.text)));
  }
  if (!hasParticle && isBareSurname(text, first) && rest.every(({ facts }) => facts & Is.listed)) return true;
  if (!(first.facts & Is.given)) return false;
  return (
    rest.some(isNameOnly) || (!hasParticle && (first.facts & Is.widespread) !== 0 && rest.every(isSurnameOrUnknown))
  );
}

function isFullName(text: string, name: Word[], first: Word, last: Word): boolean {
  const parts = name.filter(({ role }) => role !== 'initial' && role !== 'particle');
  const rest = parts.filter((word) => word !== first);
  if (parts.length === 0) return false;
  const context = () => contextOf(text, first.start, last.end, first.isInEnglish);
  if (first.isUpperCase) {
    const isGiven = first.role === 'given' || (first.facts & Is.alsoGiven && rest.some(isNameOnly));
    return Boolean(isGiven) && first.text.length > 2 && rest.some((word) => word.text.length > 2 && canBeSurname(word));
  }
  if (first.role === 'initial') return parts.some((word) => isNameOnly(word) || isForeign(word));
  if (first.role === 'given') return true;
  if (rest.length === 0) return isSingleName(text, first, false) || (canBeGiven(first) && text[last.end] === '.');
  if (name.some(({ role, end }) => role === 'initial' && text[end] === '.')) return true;
  if (first.facts & Is.alsoGiven) return true;
  if (!first.isInEnglish)
    return isNameElsewhere(text, name, first, rest) || (first.role !== 'word' && context() === 'perhaps');
  if (parts.some((word) => isNameOnly(word) || isForeign(word))) {
    return first.role === 'surname' || canBeGiven(first) || context() !== 'thing';
  }
  if (canBeGiven(first) && rest.every(canBeSurname)) return context() !== 'thing';
  return context() === 'perhaps' || (parts.length === 2 && parts.every(isUnknownWord));
}

const isUnknownWord = (word: Word) => isProperNoun(word) && word.isInEnglish && !word.isUpperCase;

/** The words from `from` on that could be one name. */
function nameFrom(run: Word[], from: number, first: Word): Word[] {
  const name = [first];
  for (const word of run.slice(from + 1, from + LONGEST_NAME)) {
    if (!canFollow(word, name.at(-1) ?? first, first)) break;
    name.push(word);
  }
  while (name.at(-1)?.role === 'particle' || (name.length > 1 && name.at(-1)?.text === 'I')) name.pop();
  return name;
}

function isPartOfThing(text: string, before: Word | undefined, name: Word[], after: Word | undefined): boolean {
  if ((before?.facts ?? 0) & Is.thingBeginning || (after?.facts ?? 0) & Is.thingEnding) return true;
  const start = name[0]?.start ?? 0;
  return isUnderKeyOfThing(text, start) || isStreet(text, start, name.at(-1)?.text ?? '');
}

/** The length of the place or brand, such as Santa Cruz, that the words begin with. 0 if a surname follows it. */
function lengthOfThing(text: string, words: Word[]): number {
  const isThing = ({ end }: Word, place: number) =>
    place > 0 && factsOf(text.slice(words[0]?.start, end).toLowerCase()) & Is.thing;
  const length = words.findLastIndex(isThing) + 1;
  return words[length]?.role === 'surname' ? 0 : length;
}

/** The name that begins at `place`, if one does, and how many words of the run that settles. */
function nameAt(text: string, run: Word[], place: number): { name?: Finding; settled: number } {
  const [before, first, next] = [run[place - 1], run[place], run[place + 1]];
  if (!first || first.role === 'never' || first.role === 'particle') return { settled: 1 };
  const phrase = lengthOfThing(text, run.slice(place, place + LONGEST_THING));
  if (phrase > 0 && !isTitled(text, first.start)) return { settled: phrase };
  const canHaveTitle =
    text[first.start - 1] === ' ' && (first.role !== 'word' || (!first.isUpperCase && (first.facts & Is.listed) !== 0));
  const hasTitle = canHaveTitle && isTitled(text, first.start);
  if (!hasTitle && !canBegin(first, next)) return { settled: 1 };

  const words = nameFrom(run, place, first);
  const last = words.at(-1) ?? first;
  const continuesTitle = !first.isInEnglish && (before?.isProper || before?.role === 'particle');
  const inTitle = next?.role === 'word' || before?.role === 'thing' || continuesTitle === true;
  const looksLikeName = () =>
    first === last ? isSingleName(text, first, inTitle) : isFullName(text, words, first, last);
  const isName = hasTitle || (looksLikeName() && !isPartOfThing(text, before, words, run[place + words.length]));
  if (!isName || last.end - first.start < 2) return { settled: isNameOnly(first) ? words.length : 1 };
  return { name: { start: first.start, end: last.end, kind: 'PERSON' }, settled: words.length };
}

/** Names that are written with capitals, by their words and by the words around them. */
export function findCapitalisedNames(prose: Prose): Finding[] {
  const names: Finding[] = [];
  eachRun(prose, (run) => {
    for (let place = 0; place < run.length; ) {
      const { name, settled } = nameAt(prose.text, run, place);
      if (name) names.push(name);
      place += settled;
    }
  });
  return names;
}
