// Street addresses in prose: the street with its number, a flat, and the postcode. The town stays readable.
import type { Finding } from '../finding.ts';
import { anyOf, eachMatch, matchAt } from './matches.ts';

const NAME = String.raw`\p{Lu}[\p{Ll}\p{M}][\p{L}\p{M}'’-]{0,30}`;
const PARTICLE = anyOf("de del de_la de_l['’] d['’] des du da das do dos di della dei la las los e y");
const NAMES = String.raw`(?:(?:${PARTICLE} ?){0,2}(?:${NAME}|\d\d? de ${NAME})\.? ){0,3}(?:${PARTICLE} ?){0,2}${NAME}`;
const inAnyCase = (words: string) =>
  anyOf(words).replace(/(?<=[:|])\p{Ll}/gu, (letter) => `[${letter}${letter.toUpperCase()}]`);

const PLAIN_STREETS = anyOf('street st avenue ave road rd boulevard blvd lane');
const ENGLISH_STREETS = anyOf(`
  Street St Avenue Ave Road Rd Boulevard Blvd Lane Ln Drive Dr Way Court Ct Place Pl Terrace Circle Highway Hwy Parkway Pkwy
  Square Close Crescent Trail Row Gardens Mews Alley Plaza`);
const FRENCH_STREETS = inAnyCase('rue avenue av\\. boulevard bd allée impasse chemin quai place route cours');
const STREET_BEFORE_NAME = `(?:Via|Corso|Plaza|C/|${inAnyCase(`
  rua avenida avda\\. av\\. travessa alameda praça estrada calle carrera carrer paseo viale piazza strada ul\\. ulica
  aleja jalan jl\\. ул\\. улица проспект вул\\.`)})`;
/** Words for a street that follow its name, as a word of their own or as the name's ending. */
const STREET_AFTER_NAME = inAnyCase(`
  stra(?:ß|ss)e str\\. gasse allee allé straat laan gracht gatan gata vägen gränd gade vej veien vegen katu vegur utca u\\.
  caddesi sokak`);

const HOUSE_NUMBER = /(?<![\w.,:/$€£-])\d{1,5}(?:[a-zA-Z]|[-/]\d{1,4})?(?![\w%]|[.,:/-]\d)/g;
const AFTER_NUMBER = new RegExp(
  `(?:${[
    String.raw`(?: [NSEW]{1,2}\.?)?(?: (?:${NAME}\.?|\d{1,3}(?:st|nd|rd|th))){1,4} ${ENGLISH_STREETS}(?: [NS][EW])?`,
    `(?: (?!(?:the|an?|of|on|in|to|by|per|and|or|[a-z]+s) )[a-z]{3,20}){1,2} ${PLAIN_STREETS}`,
    `(?: [A-Z]{1,20}){1,3} ${ENGLISH_STREETS.toUpperCase()}`,
    String.raw`(?: bis| ter)?,? (?:${FRENCH_STREETS} ${NAMES}|rue (?:${PARTICLE} ?){0,2}\p{L}{3,30})`,
  ].join('|')})(?![\\p{L}-])`,
  'uy',
);
const before = (street: string) => new RegExp(String.raw`(?<=(?<![\p{L}-])(${street}))`, 'uy');
const BEFORE_NUMBER = before(
  [
    String.raw`(?:${NAME}(?<=er|e|s) |\p{L}[\p{L}-]{2,40})(?<!(?:Die|Eine|Diese) )${STREET_AFTER_NAME} (?:Nr\. ?)?`,
    String.raw`(?:P\.? ?O\.? Box|Postfach|Postbus|Apartado|Caixa Postal|Apt\.?) `,
    String.raw`${STREET_BEFORE_NAME} ${NAMES},? (?:[nN][.º°o]{1,2} ?|#|д\. ?)?`,
  ].join('|'),
);
/** A street with no word such as "Road" is recognised only by a cue or a postcode. */
const ANY_NAME_AFTER = new RegExp(`(?: ${NAME}){1,3}`, 'uy');
const ANY_NAME_BEFORE = before(`(?:${NAME} ){1,3}`);
const ENDS_THERE = /[,.;\n"]|$| (?:in|en|em|i|à) \p{Lu}/uy;
const BEFORE_A_TOWN = /,\s(?:\d{4,5}|\d{3} \d\d|\d\d-\d{3}|\d{4} ?[A-Z]{2}) \p{Lu}\p{Ll}/uy;
const CUE = inAnyCase(`
  address (?:liv(?:es?|ing)|resides?)_at adress?en? anschrift wohn(?:e|t|en|haft) dirección domicilio vivo endereço morada
  moro habite indirizzo abito woon bor osoite(?:eni)? asun mieszkam bydlím адрес живу`);
const CUED = new RegExp(String.raw`(?<=(?<!\p{L})${CUE}:?(?:\s\p{Ll}{1,6}){0,3}:?\s)`, 'uy');
const ASKS = new RegExp(String.raw`(?<!\p{L}|mail |IP )${CUE}(?!\p{L})`, 'u');

const IN_A_TOWN = String.raw`(?:(?![市区區县縣省在是到址はに])[\p{sc=Han}\p{sc=Katakana}ヶの])`;
const UNSPACED = new RegExp(
  [
    String.raw`${IN_A_TOWN}{1,8}[路街道巷弄](?:.段)? ?\d{1,5}(?:[巷弄]\d{1,4}){0,2} ?[号號](?:\d{1,4}[号號楼樓栋室单元层]{1,2}){0,3}`,
    String.raw`(?<=[市区町村郡])${IN_A_TOWN}{1,8}\d{1,4}(?:(?:丁目|番地?|-)\d{1,4}){1,3}号?`,
    String.raw`(?<=[시구군] )[\p{sc=Hangul}\d]{1,12}[로길] \d{1,4}(?:-\d{1,3})?`,
  ].join('|'),
  'gu',
);

const FLAT =
  /(,?\s{1,2})((?:(?:apt|apartment|suite|ste|unit|flat|apto|piso|whg|lgh|кв)\.? ?|#)(?:\d{1,5}[a-z]?|[a-z]\d{0,4}))(?!\w)/iy;
/** Four-digit postcodes are left out: one covers a whole district, and looks like a year or an amount. */
const POSTCODE = String.raw`(?:\d{5}(?:-\d{3,4})?|\d{6}|\d{3} \d\d|\d{3,4}-\d{3,4}|\d\d-\d{3}|\d{4} ?[A-Z]{2}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)(?!\w|[.,-]\d)`;
const POSTCODE_AFTER = new RegExp(
  String.raw`((?:,?\s{1,2}(?:in|\p{Lu}[\p{L}.'-]{1,30})){0,6},?\s{1,2})(${POSTCODE})`,
  'uy',
);
const ANY_POSTCODE = new RegExp(`(?<![\\w.,$€£#-])${POSTCODE}`, 'g');
export const POSTCODE_WORDS = `zip(?:_code)? post(?:al)?_code plz postleitzahl c[óo]digo_postal code_postal cep postn(?:umme)?r
  postinumero kod_pocztowy 邮编 郵便番号 우편번호`;
const NAMED_POSTCODE = new RegExp(String.raw`(?<=\b${anyOf(POSTCODE_WORDS)}(?: \p{L}{1,6})?:? |〒 ?)`, 'iuy');
const ASKS_POSTCODE = new RegExp(String.raw`\b${anyOf(POSTCODE_WORDS)}\b`, 'i');

function streetAround(text: string, start: number, end: number, isAsked: boolean): [number, number] | undefined {
  const [isBeforeWord, isAfterWord] = [/[ ,]/.test(text.charAt(end)), /[ #.º°]/.test(text.charAt(start - 1))];
  const isYear = /\b(?:in|since|by) $/i.test(text.slice(Math.max(0, start - 6), start)) && end - start === 4;
  const after = isBeforeWord && !isYear && matchAt(text, end, AFTER_NUMBER)?.[0];
  if (after) return [start, end + after.length];
  const street = isAfterWord && matchAt(text, start, BEFORE_NUMBER)?.[1];
  if (street) return [start - street.length, end];

  const isCued = (at: number) => (isAsked && (at === 0 || text[at - 1] === '\n')) || matchAt(text, at, CUED);
  const name = isBeforeWord && matchAt(text, end, ANY_NAME_AFTER)?.[0];
  if (name && isCued(start) && matchAt(text, end + name.length, ENDS_THERE)) return [start, end + name.length];
  const lead =
    isAfterWord && end - start < 5 && matchAt(text, end, ENDS_THERE) && matchAt(text, start, ANY_NAME_BEFORE)?.[1];
  if (lead && (isCued(start - lead.length) || matchAt(text, end, BEFORE_A_TOWN))) return [start - lead.length, end];
  return undefined;
}

/** `question` is what the text answers, whose cues count too. */
export function findStreets(text: string, question = ''): Finding[] {
  const found: Finding[] = [];
  const addAfter = (at: number, pattern: RegExp, kind: string) => {
    const [all = '', gap = ''] = matchAt(text, at, pattern) ?? [];
    if (all) found.push({ start: at + gap.length, end: at + all.length, kind });
    return at + all.length;
  };
  const isAsked = ASKS.test(question);
  eachMatch(text, HOUSE_NUMBER, ({ index }, numberEnd) => {
    const [start, end] = streetAround(text, index, numberEnd, isAsked) ?? [];
    if (start === undefined || end === undefined) return;
    found.push({ start, end, kind: 'ADDRESS' });
    const afterStop = end + (/^\.,|^\. (?:Apt|Suite|Unit|#)/.test(text.slice(end, end + 7)) ? 1 : 0);
    HOUSE_NUMBER.lastIndex = addAfter(addAfter(afterStop, FLAT, 'ADDRESS'), POSTCODE_AFTER, 'POSTCODE');
  });
  if (/[\u3000-\ud7ff]/.test(text)) {
    eachMatch(text, UNSPACED, ({ index: start }, end) => found.push({ start, end, kind: 'ADDRESS' }));
  }
  const asksPostcode = ASKS_POSTCODE.test(question);
  eachMatch(text, ANY_POSTCODE, ({ index: start }, end) => {
    if (asksPostcode || matchAt(text, start, NAMED_POSTCODE)) found.push({ start, end, kind: 'POSTCODE' });
  });
  return found;
}
