import { anyOf, eachMatch, matchAt, wordsOf } from '../detect/matches.ts';
import type { Finding } from '../finding.ts';
import { PEOPLE, TITLES } from './context.ts';
import type { Prose } from './language.ts';
import { Is } from './lexicon.ts';
import { isCapitalised, LETTERS, type Word, wordAfter, wordAt } from './words.ts';

const CUE = new RegExp(String.raw`name(?:s?\b|\d)|\b(?:${TITLES}\.?|i['’]?m|i am|call me|this is) `, 'gi');
const KEY = /(?<=((?:[A-Za-z]{1,20}[ _-]?)?))/y;
const LINK = /(?:["'*]{0,2} ?[:=]\*{0,2}\s{0,8}| is:? | was |['’]s )(["']?)/y;
const PART_OF_A_NAME = new RegExp(
  `^${anyOf('first last middle given family sur fore maiden nick full legal preferred f l my his her')}$`,
);
const OF_A_PERSON = new RegExp(`^(?!user|agent|client)${PEOPLE}(?: s)?$`);
const FIRST_WORD = new RegExp(String.raw`\p{L}${LETTERS}(?![\p{L}\p{M}\d_/@(]|\.\p{Ll})`, 'uy');
const LONGEST_NAME = 6;

const isEnglish = ({ role, facts }: Word) => role === 'word' && !(facts & (Is.alsoGiven | Is.alsoSurname));
const isCaseless = ({ text }: Word) => text.toLowerCase() === text.toUpperCase();

/** The words of a name that begins at `start`. In quotes every word belongs to it. */
function wordsFrom(prose: Prose, start: number, isQuoted: boolean): Word[] {
  const first = matchAt(prose.text, start, FIRST_WORD)?.[0];
  const words: Word[] = [];
  let word = first ? wordAt(prose, start, first) : undefined;
  for (; word && words.length < LONGEST_NAME; word = wordAfter(prose, word)) {
    const hasCapital = isCapitalised(word.text);
    const isOver =
      word.role === 'never' ||
      (hasCapital ? words.length > 0 && isEnglish(word) && !(word.facts & Is.listed) : isEnglish(word)) ||
      (!hasCapital && (word.role === 'initial' || isCapitalised(first ?? '')));
    if (isOver && !isQuoted && !(word.facts & Is.particle)) break;
    words.push(word);
  }
  while (
    !isQuoted &&
    words.length > 0 &&
    /^(?:I|\p{Ll}{2,3})$/u.test(words.at(-1)?.text ?? '') &&
    isLoose(words.at(-1))
  ) {
    words.pop();
  }
  return words;
}

const isLoose = (word: Word | undefined) => word?.role === 'initial' || ((word?.facts ?? 0) & Is.particle) !== 0;

/** After a key such as `last_name`, nearly anything is a name. A stand-in or a type is not. */
function isValueOfName(words: Word[]): boolean {
  const isPlausible = (word: Word) =>
    word.role !== 'initial' &&
    word.text !== 'NA' &&
    (word.facts & Is.common ? word.facts & Is.listed : word.role !== 'never');
  return (
    words.some(isPlausible) &&
    words.every((word) => word.role !== 'never' || word.facts & Is.particle || !(word.facts & Is.never))
  );
}

/** Like `isValueOfName`, but rules out firms, since a key such as `customer` may hold one. */
const isValueOfPerson = (words: Word[]) =>
  isValueOfName(words) && !words.some((word) => word.facts & Is.thingEnding) && !words.every(isEnglish);

function nameAfterLabel(prose: Prose, labelStart: number, labelEnd: number): Word[] {
  const { text } = prose;
  const [link, quote] = matchAt(text, labelEnd, LINK) ?? [];
  if (!link) return [];
  const key =
    wordsOf(matchAt(text, labelStart, KEY)?.[1] ?? '')
      .split(' ')
      .at(-1) ?? '';
  const words = wordsFrom(prose, labelEnd + link.length, Boolean(quote));
  const [first, second] = words;
  if (!first) return [];
  if (PART_OF_A_NAME.test(key)) return isValueOfName(words) ? words : [];
  if (OF_A_PERSON.test(key)) return isValueOfPerson(words) ? words : [];
  const isBareLabel = key === '' && !isCaseless(first);
  return isBareLabel && first.role === 'given' && (second ? !isEnglish(second) : first.facts & Is.widespread)
    ? words
    : [];
}

/** "mr okafor" or "i'm priya". With capitals, other rules find these. */
function nameAfterPhrase(prose: Prose, phrase: string, start: number): Word[] {
  const words = wordsFrom(prose, start, false);
  const [first] = words;
  if (!first || isCapitalised(first.text) || first.text.length < 3) return [];
  if (/^(?:ms|miss) /i.test(phrase) || /^[ict]/i.test(phrase)) return first.role === 'given' ? words : [];
  return first.role === 'word' && !(first.facts & Is.alsoSurname) ? [] : words;
}

/** Names in any letter case or script, after a key or a phrase that announces one. */
export function findLabelledNames(prose: Prose): Finding[] {
  const names: Finding[] = [];
  eachMatch(prose.text, CUE, ({ 0: cue, index }, cueEnd) => {
    const words = cue.endsWith(' ') ? nameAfterPhrase(prose, cue, cueEnd) : nameAfterLabel(prose, index, cueEnd);
    const [start, end] = [words[0]?.start, words.at(-1)?.end];
    if (start !== undefined && end !== undefined) names.push({ start, end, kind: 'PERSON' });
  });
  return names;
}
