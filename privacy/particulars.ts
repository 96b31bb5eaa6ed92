// Private values that have no fixed format, and are recognised by their JSON key or by the words around them.

import { BIRTH_WORDS, BIRTHDAY_WORDS, findBirthDates } from './detect/birth-dates.ts';
import { type Field, keyEndingIn } from './detect/fields.ts';
import { findStreets, POSTCODE_WORDS } from './detect/streets.ts';
import { BIRTHDATE } from './dictionary.ts';
import type { Finding } from './finding.ts';

const WHOLE_ADDRESS = keyEndingIn(`
  address(?:es)? addr (?:liefer|rechnungs)?(?:adress?e?|anschrift) direcci[óo]n domicilio endere[çc]o morada indirizzo
  osoite адрес 住所 地址 주소`);
const LINE_OF_AN_ADDRESS = keyEndingIn(`
  street(?:_(?:address|name|number|line))? address_line house_(?:number|no) apartment apt stra(?:ß|ss)e hausnummer calle rua
  logradouro rue straat huisnummer gatuadress ulica улица`);

/** Each kind with its keys, and what its values have. */
const KEYED: [kind: string, key: RegExp, value: RegExp][] = [
  [BIRTHDATE, keyEndingIn(`${BIRTH_WORDS} ${BIRTHDAY_WORDS} born_(?:on|at)`), /^(?=.*\d\d).{6,40}$/],
  ['ADDRESS', LINE_OF_AN_ADDRESS, /[\p{L}\d]/u],
  ['POSTCODE', keyEndingIn(POSTCODE_WORDS), /^(?=.*\d)[A-Za-z\d -]{5,10}$/],
  [
    'PHONE',
    keyEndingIn(
      'telefon(?:e|nummer)? handy(?:nummer)? mobil(?:nummer)? celular m[óo]vil telem[óo]vel телефон 电话 手机号? 電話(?:番号)? 전화번호',
    ),
    /^[\d ()+./-]{7,20}$/,
  ],
  [
    'IDNUMBER',
    keyEndingIn(`
      (?:licen[cs]e|number)_plate kennzeichen bank_account(?:_(?:number|no))? kontonummer mrn medical_record_number
      (?:patient|insurance)_(?:number|no) (?:reise)?pass_(?:nummer|nr) ausweisnummer pasaporte passaporte passeport cpr 身份证号?`),
    /^(?=.*\d).{4,40}$/,
  ],
];

/** Up to the house number, so that the town stays readable. An e-mail address, a URL or a wallet has no space. */
const STREET_OF_AN_ADDRESS = /^(?=.*[ \u3000-\ud7ff])(?!.*[@<])(?:[^\d\n]*\d[^,\n]*|[^,\n]+$)/;

/**
 * Street addresses, postcodes, birth dates, and numbers whose key says that they are a person's.
 * `question` is what the text answers.
 */
export function findParticulars(text: string, fields: Field[], thisYear: number, question?: string): Finding[] {
  const streets = findStreets(text, question);
  const found = streets.concat(findBirthDates(text, thisYear, question));
  const rules = new Map<string, typeof KEYED>();
  for (const { key, start, end, record } of fields) {
    const value = text.slice(start, end);
    const isLine = key === 'line' && WHOLE_ADDRESS.test(record.key);
    if (!rules.has(key))
      rules.set(
        key,
        KEYED.filter(([, keys]) => keys.test(key)),
      );
    const kind = isLine ? 'ADDRESS' : rules.get(key)?.find(([, , values]) => values.test(value))?.[0];
    if (kind) found.push({ start, end, kind });
    else if (WHOLE_ADDRESS.test(key) && findStreets(value).every((each) => each.kind !== 'ADDRESS')) {
      const street = STREET_OF_AN_ADDRESS.exec(value)?.[0];
      if (street) found.push({ start, end: start + street.length, kind: 'ADDRESS' });
    }
  }
  return found;
}
