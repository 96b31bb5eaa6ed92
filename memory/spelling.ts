// Case, accents and width do not count in a match.

const MARKS =
  /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{scx=Arabic}\p{sc=Hebrew}])\p{M}+|\u0640|[\u00ad\u200c\u200d]/gu;
const SPELLINGS: Record<string, string> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
  ς: 'σ',
  ة: 'ه',
  ى: 'ي',
  ی: 'ي',
  ک: 'ك',
};
const SPELLED = new RegExp(`[${Object.keys(SPELLINGS).join('')}]`, 'g');

/** In lower case and one width, with the accents that are part of a letter: stemmers need those. */
export const normalized = (text: string) => text.normalize('NFKC').toLowerCase().replace(MARKS, '');

/** A normalized word without its accents. */
export function fold(word: string): string {
  if (!/\P{ASCII}/u.test(word)) return word;
  return word
    .normalize('NFD')
    .replace(MARKS, '')
    .normalize('NFC')
    .replace(SPELLED, (letter) => SPELLINGS[letter] ?? letter);
}
