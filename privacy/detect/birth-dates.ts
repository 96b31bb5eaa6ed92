import { DATE, readDate } from '../dates.ts';
import { BIRTHDATE } from '../dictionary.ts';
import type { Finding } from '../finding.ts';
import { anyOf, eachMatch, matchAt } from './matches.ts';

export const BIRTH_WORDS = `dobs? d\\.o\\.b born birth(?:_dates?)? geboren geb\\. geburtsdatum geboortedatum nac[íi] naci(?:ó|d[oa]|miento)
  nasc(?:i|eu|id[oa]|imento|ita) nat[oa]_il née? naissance född föddes födelsedatum f[øo]dt fødselsdato syntymäaika syntynyt
  urodz\\S+ naro[dz]en\\S* doğum(?:_tarihi)? lahir рожд\\S+ родил\\S+ 出生(?:日期)? 生于 生於 生年月日 생년월일 الميلاد जन्म`;
export const BIRTHDAY_WORDS = `birthday geburtstag cumpleaños aniversário anniversaire compleanno verjaardag födelsedag
  fødselsdag 生日 誕生日 생일`;
const cueOf = (words: string) => new RegExp(`(?<![a-zà-ÿ])${anyOf(words)}(?![a-zà-ÿ])`, 'i');
const [BIRTH, BIRTHDAY] = [cueOf(BIRTH_WORDS), cueOf(BIRTHDAY_WORDS)];
/** The words since the last number, sentence or JSON value. */
const LEAD_IN = /(?<=((?:(?![.!?] \p{Lu}|,\s*")[^\d{}。]){0,48}))/uy;
const BORN_AFTER = / (?:geboren|född|født)|出?生|년?생/y;
/** A date with an uncertain cue counts as a birth date only if it is this many years old, unlike a booking's. */
const LEAST_AGE = 3;

/** `question` is what the text answers, whose cues count too. */
export function findBirthDates(text: string, thisYear: number, question = ''): Finding[] {
  const found: Finding[] = [];
  const isAsked = BIRTH.test(question) || BIRTHDAY.test(question);
  if (!/(?:19|20)\d\d|\d[-./]\d\d?[-./]\d/.test(text)) return found;
  eachMatch(text, DATE, ({ 0: written, index: start }, end) => {
    const leadIn = matchAt(text, start, LEAD_IN)?.[1] ?? '';
    const isSure = BIRTH.test(leadIn) || matchAt(text, end, BORN_AFTER);
    const date = isSure || isAsked || BIRTHDAY.test(leadIn) ? readDate(written) : undefined;
    if (date && (isSure || !(Number(date.year) > thisYear - LEAST_AGE))) found.push({ start, end, kind: BIRTHDATE });
  });
  return found;
}
