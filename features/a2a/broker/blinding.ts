// What the broker takes out of a text, besides private values.

const ADDRESSES =
  /[a-z][a-z0-9+.-]{0,20}:\/\/\S+|[^\s@]{1,64}@[^\s@]{1,255}\.\w+|\b(?:[a-z0-9][a-z0-9-]{0,62}\.){1,8}[a-z]{2,24}\b(?:\/\S*)?/gi;
/** Of sessions, and so of their turns, proposals and calls. */
const SESSION_IDS = /\w{0,20}[0-9A-HJKMNP-TV-Z]{26}\w*/g;

/** A shorter name is hidden only as a whole word, or it would be found in every other one. */
const SHORTEST_PART = 4;

const plain = (text: string) => text.normalize('NFKD').replace(/[\p{M}\p{Cf}]/gu, '');

/** The name in any case, with any separators or none, and with or without accents. */
function patternOf(name: string): string {
  const letters = [...plain(name).replace(/[^\p{L}\p{N}]/gu, '')];
  const spelt = letters.map((letter) => `${letter}\\p{M}*`).join('[^\\p{L}\\p{N}]{0,3}');
  return letters.length >= SHORTEST_PART ? spelt : `(?<![\\p{L}\\p{N}])${spelt}(?![\\p{L}\\p{N}])`;
}

export function blinder(names: string[]): (text: string) => string {
  const longestFirst = names
    .filter((name) => /[\p{L}\p{N}]/u.test(name))
    .sort((one, other) => other.length - one.length);
  const party = new RegExp(longestFirst.map(patternOf).join('|') || '(?!)', 'giu');
  return (text) =>
    text.normalize('NFKD').replace(ADDRESSES, 'ADDRESS').replace(SESSION_IDS, 'ID').replace(party, 'PARTY').normalize();
}
