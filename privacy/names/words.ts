import { eachMatch, matchAt } from '../detect/matches.ts';
import type { Prose } from './language.ts';
import { ENGLISH, functionWordIn, GERMAN, Is, lookUp, SLAVIC } from './lexicon.ts';

/** The role of a word at its place. `given` and `surname` can only be names; `unknown` may be anything. */
export type Role = 'initial' | 'given' | 'surname' | 'unknown' | 'word' | 'thing' | 'particle' | 'never';

export interface Word {
  start: number;
  end: number;
  text: string;
  facts: number;
  role: Role;
  isUpperCase: boolean;
  /** In English an unknown word is a proper noun, as the lists are complete. In doubt, the word's spelling decides. */
  isInEnglish: boolean;
  /** The likeliest languages of the text around it. */
  around: number;
  opensSentence: boolean;
  /** Its capital tells of a proper noun: it opens no sentence, and is not in German. */
  isProper: boolean;
}

/** Letters, with the hyphens and apostrophes of a name but without a possessive or a contraction. */
export const LETTERS = String.raw`[\p{L}\p{M}]{0,30}(?:(?:-|['’](?!(?:[sSdmtT]|ll|re|ve)\b))[\p{L}\p{M}]{1,30}){0,3}`;
const FIRST_LETTER = /[A-ZÀ-ÖØ-Þ\u0100-\u058f\u1e00-\u1fff]/g;
const CAPITALISED = new RegExp(String.raw`(?<![\p{L}\p{M}\d]_?)\p{Lu}${LETTERS}(?!_?[\p{L}\p{M}\d])`, 'uy');
const NEXT_WORD = new RegExp(String.raw`( {1,2})?(\p{L}${LETTERS})(?!_?[\p{L}\p{M}\d])`, 'uy');
const PREFIXED = /^(?:Ma?c|De|Di|Du|La|Le|Van|Fitz|[ODLodl]['’]|[AEae]l-)\p{Lu}\p{Ll}+$/u;
const WITHIN_A_SENTENCE = /(?<=(?:[\p{L}\d,;)%]|(?<!\p{L})\p{Lu}\.) {1,2}\(?)/uy;
/** A genitive or a case: the languages that have it, and what the name itself may end in. */
const ENDINGS: [ending: RegExp, languages: number, ownEndings: string[]][] = [
  [/(?<=.{3})s$/, ~SLAVIC, ['']],
  [/(?<=.{3})(?:ov(?:[aiue]|om|ej|ho)?|[oe]m|[aue]|ом|ем|ым|[ауе])$/, SLAVIC, ['', 'o']],
  [/(?<=.{3})(?:ou|om|ej|[iyue]|ой|ей|[ыиуею])$/, SLAVIC, ['a', 'а', 'я', 'й']],
];
const LONGEST_RUN = 12;

/** The facts of the place, or else the name, that the word is an inflected form of. */
function factsOfStem(lowerCase: string, around: number): number {
  const stems = ENDINGS.filter(([ending, languages]) => languages & around && ending.test(lowerCase))
    .flatMap(([ending, , ownEndings]) => ownEndings.map((own) => lookUp(lowerCase.replace(ending, own))))
    .filter(({ facts, languages }) => !(facts & Is.ordinary) && !(languages & around));
  const stem = stems.find(({ facts }) => facts & Is.thing) ?? stems.find(({ facts }) => facts & Is.personal);
  return (stem?.facts ?? 0) & ~(Is.renowned | Is.widespread);
}

function roleOf(text: string, facts: number): Role {
  if (text.length === 1) return 'initial';
  if (facts & Is.never) return 'never';
  if (facts & Is.thing) return 'thing';
  if (facts & Is.ordinary || (facts & Is.rare && !(facts & Is.widespread))) return 'word';
  if (facts & Is.personal || PREFIXED.test(text)) return facts & Is.given ? 'given' : 'surname';
  return /\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}/u.test(text) ? 'never' : 'unknown';
}

function roleOfCompound(parts: Word[]): Role {
  const isName = ({ role, facts }: Word) =>
    role === 'given' || role === 'surname' || (facts & (Is.alsoGiven | Is.alsoSurname)) !== 0;
  const canBeName = (part: Word) =>
    isName(part) ||
    (part.role === 'unknown' && (part.isInEnglish || part.isProper)) ||
    (part.role !== 'word' && part.facts & Is.listed);
  if (!parts.every(canBeName)) return 'word';
  if (parts.every(({ text }) => text.length < 3)) return 'unknown';
  if (parts[0]?.role === 'given') return 'given';
  return parts.some(({ role }) => role === 'given' || role === 'surname') ? 'surname' : 'unknown';
}

export function wordAt(prose: Prose, start: number, text: string): Word {
  const lowerCase = text.toLowerCase();
  const around = prose.languagesAt(start);
  const known = lookUp(lowerCase);
  const isInEnglish = around === 0 ? known.languages === 0 && !/[^ -~]/.test(text) : around === ENGLISH;
  const opensSentence = matchAt(prose.text, start, WITHIN_A_SENTENCE) === null;
  const isProper = !(around & GERMAN) && !opensSentence;
  const facts = known.facts || (isInEnglish || known.languages ? 0 : factsOfStem(lowerCase, around));
  const isCompound = facts === 0 && text.includes('-') && !PREFIXED.test(text);
  let role = isCompound
    ? roleOfCompound(text.split('-').map((part) => wordAt(prose, start, part)))
    : roleOf(text, facts);
  // An English function word may be a given name elsewhere, as Per is.
  if (around && !isInEnglish && role === 'never' && facts & Is.given && facts & Is.personal) role = 'word';
  if (!isInEnglish && text.length > 1 && role !== 'never') {
    if (functionWordIn(lowerCase) & around && !(isProper && text !== lowerCase))
      role = facts & Is.given ? 'word' : 'never';
    else if (known.languages & (around || GERMAN)) role = 'word';
  }
  const isUpperCase = text.length > 1 && text === text.toUpperCase();
  return {
    start,
    end: start + text.length,
    text,
    facts,
    role,
    isUpperCase,
    isInEnglish,
    around,
    opensSentence,
    isProper,
  };
}

export const isCapitalised = (text: string) => /^(?:[ae]l-|[dl]['’])?\p{Lu}/u.test(text);

/** The word after this one, if only a space or an initial's full stop lies between them. */
export function wordAfter(prose: Prose, word: Word): Word | undefined {
  const from = word.end + (word.role === 'initial' && prose.text[word.end] === '.' ? 1 : 0);
  const [all, gap, next] = matchAt(prose.text, from, NEXT_WORD) ?? [];
  return all && next && (gap || from > word.end) ? wordAt(prose, from + all.length - next.length, next) : undefined;
}

/** Visits each run of capitalised words, with any particles between them, as in "Dear Ana de la Cruz". */
export function eachRun(prose: Prose, visit: (run: Word[]) => void): void {
  eachMatch(prose.text, FIRST_LETTER, ({ index }) => {
    const first = matchAt(prose.text, index, CAPITALISED)?.[0];
    if (!first) return;
    let last = wordAt(prose, index, first);
    const run = [last];
    for (let next = wordAfter(prose, last); next && run.length < LONGEST_RUN; next = wordAfter(prose, last)) {
      if (!isCapitalised(next.text)) {
        if (!(next.facts & Is.particle)) break;
        next.role = 'particle';
      }
      run.push(next);
      last = next;
    }
    while (run.at(-1)?.role === 'particle') run.pop();
    visit(run);
    FIRST_LETTER.lastIndex = last.end;
  });
}
