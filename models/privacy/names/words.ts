import { eachMatch, matchAt } from '../../../core/privacy/detect/matches.ts';
import { factsOf, Is } from './lexicon.ts';

/** What a word is by itself. `given` and `surname` are no English words; `unknown` is in no list at all. */
export type Role = 'initial' | 'given' | 'surname' | 'unknown' | 'word' | 'thing' | 'particle' | 'never';

export interface Word {
  start: number;
  end: number;
  text: string;
  facts: number;
  role: Role;
  isUpperCase: boolean;
}

/** Letters, with the hyphens and apostrophes of a name but without a possessive or a contraction. */
export const LETTERS = String.raw`[\p{L}\p{M}]{0,30}(?:(?:-|['’](?!(?:[sSdmtT]|ll|re|ve)\b))[\p{L}\p{M}]{1,30}){0,3}`;
const FIRST_LETTER = /[A-ZÀ-ÖØ-Þ\u0100-\u058f\u1e00-\u1fff]/g;
const CAPITALISED = new RegExp(String.raw`(?<![\p{L}\p{M}\d]_?)\p{Lu}${LETTERS}(?!_?[\p{L}\p{M}\d])`, 'uy');
const NEXT_WORD = new RegExp(String.raw`([ \u00a0]{1,2})?(\p{L}${LETTERS})(?!_?[\p{L}\p{M}\d])`, 'uy');
const PREFIXED = /^(?:Ma?c|De|Di|Du|La|Le|Van|Fitz|[ODLodl]['’]|[AEae]l-)\p{Lu}\p{Ll}+$/u;
const LONGEST_RUN = 12;

function roleOf(text: string, facts: number): Role {
  if (text.length === 1) return 'initial';
  if (facts & Is.never) return 'never';
  if (facts & Is.thing) return 'thing';
  if (facts & Is.ordinary || (facts & Is.rare && !(facts & Is.widespread))) return 'word';
  if (facts & Is.given) return 'given';
  if (facts & Is.listed || PREFIXED.test(text)) return 'surname';
  if (text.includes('-')) return roleOfCompound(text);
  return /\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}/u.test(text) ? 'never' : 'unknown';
}

function roleOfCompound(text: string): Role {
  const parts = text.split('-').map((part) => wordAt(0, part));
  const isName = ({ role, facts }: Word) =>
    role === 'given' || role === 'surname' || (facts & (Is.alsoGiven | Is.alsoSurname)) !== 0;
  if (
    parts.some((part) => !isName(part) && part.role !== 'unknown' && !(part.role === 'thing' && part.facts & Is.listed))
  ) {
    return 'word';
  }
  if (text.length < 6) return 'unknown';
  if (parts[0]?.role === 'given') return 'given';
  return parts.some(({ role }) => role === 'given' || role === 'surname') ? 'surname' : 'unknown';
}

export function wordAt(start: number, text: string): Word {
  const facts = factsOf(text.toLowerCase());
  const isUpperCase = text.length > 1 && text === text.toUpperCase();
  return { start, end: start + text.length, text, facts, role: roleOf(text, facts), isUpperCase };
}

export const isCapitalised = (text: string) => /^(?:[ae]l-|[dl]['’])?\p{Lu}/u.test(text);

/** The word after this one, if only a space or an initial's full stop lies between them. */
export function wordAfter(text: string, word: Word): Word | undefined {
  const from = word.end + (word.role === 'initial' && text[word.end] === '.' ? 1 : 0);
  const [all, gap, next] = matchAt(text, from, NEXT_WORD) ?? [];
  return all && next && (gap || from > word.end) ? wordAt(from + all.length - next.length, next) : undefined;
}

/** Visits each run of capitalised words, with any particles between them, as in "Dear Ana de la Cruz". */
export function eachRun(text: string, visit: (run: Word[]) => void): void {
  eachMatch(text, FIRST_LETTER, ({ index }) => {
    const first = matchAt(text, index, CAPITALISED)?.[0];
    if (!first) return;
    let last = wordAt(index, first);
    const run = [last];
    for (let next = wordAfter(text, last); next && run.length < LONGEST_RUN; next = wordAfter(text, last)) {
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
