import type { Finding } from '../../privacy/finding.ts';

export interface Tagger {
  /** The tokens of one word, which comes with the space before it if it has one. */
  tokenize(word: string): number[];
  /** For each token, the probability that it is part of a person's name. */
  score(tokens: number[]): Promise<number[]>;
}

interface Word {
  start: number;
  end: number;
  tokens: number[];
}

/** A word, or a run of digits and punctuation. Chinese and Japanese go by character. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{L}[\p{L}\p{M}\p{N}]{0,63}|[^\p{L}\s]{1,64}/gu;
const WINDOW_TOKENS = 256;
const OVERLAP_WORDS = 24;
/** Only a word's first tokens are shown, so that a hash cannot fill a window and every window moves on. */
const WORD_TOKENS = 8;
/** Most tokens of JSON are punctuation and digits, which cost as much time as words and tell little. */
const OTHER_TOKENS = 1;
const THRESHOLD = 0.3;
const WITHIN_A_NAME = /^(?:[ '’·・-]?|\. ?)$/;

function* windowsOf(text: string, tagger: Tagger): Generator<Word[]> {
  let window: Word[] = [];
  let size = 0;
  for (const { 0: word, index: start } of text.matchAll(WORD)) {
    const tokens = tagger
      .tokenize(/\S/.test(text[start - 1] ?? '') ? word : ` ${word}`)
      .slice(0, /^\p{L}/u.test(word) ? WORD_TOKENS : OTHER_TOKENS);
    if (size + tokens.length > WINDOW_TOKENS) {
      yield window;
      window = window.slice(-OVERLAP_WORDS);
      size = window.reduce((sum, kept) => sum + kept.tokens.length, 0);
    }
    if (tokens.length > 0) window.push({ start, end: start + word.length, tokens });
    size += tokens.length;
  }
  yield window;
}

/** The words that any window takes for a name, joined where they are neighbours. */
export async function findByWindows(text: string, tagger: Tagger): Promise<Finding[]> {
  const tagged = new Set<Word>();
  const hasLetter = ({ start, end }: Word) => /^\p{L}/u.test(text.slice(start, end));
  for (const window of windowsOf(text, tagger)) {
    if (!window.some(hasLetter)) continue;
    const scores = await tagger.score(window.flatMap(({ tokens }) => tokens));
    let place = 0;
    for (const word of window) {
      // Models are trained on a word's first token.
      if ((scores[place] ?? 0) >= THRESHOLD && hasLetter(word)) tagged.add(word);
      place += word.tokens.length;
    }
  }
  const names: Finding[] = [];
  for (const { start, end } of [...tagged].sort((one, other) => one.start - other.start)) {
    const last = names.at(-1);
    const gap = last && text.slice(last.end, start);
    const endsSentence = gap?.startsWith('.') && /\p{L}{2}$/u.test(text.slice(last?.start, last?.end).slice(-2));
    if (last && WITHIN_A_NAME.test(gap ?? '') && !endsSentence) last.end = end;
    else names.push({ start, end, kind: 'PERSON' });
  }
  // A lone letter is an initial at most, but one Chinese character is a whole surname.
  return names.filter(({ start, end }) => end - start > 1 || /\p{sc=Han}/u.test(text.charAt(start)));
}
