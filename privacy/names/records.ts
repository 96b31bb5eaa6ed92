// Names in JSON, in any script, by their keys and by the record that they are in.
import { type Field, type JsonRecord, keyEndingIn } from '../detect/fields.ts';
import type { Finding } from '../finding.ts';
import { FAMILY_NAME_KEY, GIVEN_NAME_KEY, PERSON } from '../people.ts';
import { PEOPLE } from './context.ts';
import { factsOf, Is } from './lexicon.ts';

const FULL_NAME = keyEndingIn('姓名 氏名 성명 фио nombre_completo nome_completo');
const ANY_NAME = /^(?:(?:display )?name|nombre|nome|nom|naam|namn|navn|имя|名前|名字|이름|الاسم|שם|ชื่อ|नाम)$/;
const PERSON_KEY = keyEndingIn(`(?!agent|client)${PEOPLE}s?(?:_name)? people kunden? clientes? 客户 乘客 顧客`);
const ONLY_PEOPLE_HAVE = keyEndingIn(
  'e_mail(?:_address)? phone(?:_number)? mobile dob birth(?:_date|day)? gender passport seat',
);
const ONLY_THINGS_HAVE = keyEndingIn('price sku stock (?:product|item)_id category brand population website');
const NAME = /^[\p{L}\p{M}][\p{L}\p{M}'’.·・ -]{0,59}$/u;
const CASELESS = /^\P{LC}+$/u;
/** A Chinese or Korean surname is one character, and a Japanese one is up to three. */
const UNSPACED = /^[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}]{2,6}$/u;

const wordsIn = (value: string) => value.toLowerCase().split(/[ ·・]+/);

/** Neither a stand-in, a firm, nor everyday English alone. */
function couldBeName(value: string): boolean {
  const facts = wordsIn(value).map(factsOf);
  const isOnlyWord = (each: number) =>
    each & Is.never || (each & Is.ordinary && !(each & (Is.alsoGiven | Is.alsoSurname)));
  return !facts.every(isOnlyWord) && !facts.some((each) => each & Is.thingEnding);
}

function startsWithName(value: string): boolean {
  const beginnings = UNSPACED.test(value)
    ? [1, 2, 3].map((length) => value.slice(0, length))
    : wordsIn(value).slice(0, 1);
  return beginnings.some((word) => factsOf(word) & Is.listed && !(factsOf(word) & Is.thing && word === value));
}

/** Keys for a person also hold ids and roles, which have no capital. */
function isName({ key, record }: Field, value: string, holds: (record: JsonRecord, keys: RegExp) => boolean): boolean {
  if (FULL_NAME.test(key) || GIVEN_NAME_KEY.test(key) || FAMILY_NAME_KEY.test(key)) return couldBeName(value);
  const isCaseless = CASELESS.test(value);
  if (!ANY_NAME.test(key)) return isCaseless && PERSON_KEY.test(key);
  if (!(isCaseless || /\p{Lu}/u.test(value)) || !couldBeName(value)) return false;
  if (PERSON_KEY.test(record.key)) return true;
  return !holds(record, ONLY_THINGS_HAVE) && (holds(record, ONLY_PEOPLE_HAVE) || (isCaseless && startsWithName(value)));
}

/** `fullNames` are those that a record gives in two fields. */
export function findNamesInRecords(text: string, fields: Field[]): { names: Finding[]; fullNames: string[] } {
  const names: Finding[] = [];
  const halves = new Map<JsonRecord, { given?: string; family?: string }>();
  const answers = new Map<RegExp, Map<JsonRecord, boolean>>();
  const holds = (record: JsonRecord, keys: RegExp) => {
    const known = answers.get(keys) ?? new Map<JsonRecord, boolean>();
    answers.set(keys, known.set(record, known.get(record) ?? record.keys.some((key) => keys.test(key))));
    return known.get(record) === true;
  };
  for (const field of fields) {
    const { key, start, end, record } = field;
    const value = text.slice(start, end);
    if (!NAME.test(value)) continue;
    if (isName(field, value, holds)) names.push({ start, end, kind: PERSON });
    const half = GIVEN_NAME_KEY.test(key) ? 'given' : FAMILY_NAME_KEY.test(key) && 'family';
    if (half) halves.set(record, { ...halves.get(record), [half]: value });
  }
  const fullNames = [...halves.values()].flatMap(({ given, family }) => {
    if (!given || !family || !couldBeName(`${given} ${family}`)) return [];
    return UNSPACED.test(family + given) ? `${family} ${given}` : `${given} ${family}`;
  });
  return { names, fullNames };
}
