import { ALPHANUMERIC, OTHER_LETTER } from './characters.ts';

/** Reads a table of locale-data.ts when it is first needed. */
export function lazyTable(table: string): () => Map<string, string[]> {
  let spellings: Map<string, string[]> | undefined;
  return () => {
    spellings ??= new Map(
      table.split('\n').flatMap((line) => {
        const [meanings = '', written = ''] = line.split('=');
        const each = meanings.split(' ');
        return written.split('|').map((spelling) => [spelling, each] as const);
      }),
    );
    return spellings;
  };
}

const MAX_LENGTH = 40;
const MAX_WORDS = 4;
const MAX_UNSPACED = 12;
const IN_WORD = new RegExp(`[${ALPHANUMERIC}${OTHER_LETTER}]`);
/** Scripts in which the next word, or a particle, follows with no space. */
const UNSPACED = /[\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]/;
const OPENING = /[^\s\d,.;:!?)*|"\]-]/;

/** What a name that starts at `index` could be, longest first: up to a few words, or characters where there are no spaces. */
export function phrasesAt(text: string, index: number): string[] {
  if (!OPENING.test(text.charAt(index))) return [];
  const ahead = text.slice(index, index + MAX_LENGTH).replace(/[^\S\n]/g, ' ');
  const phrases: string[] = [];
  for (let end = 1, words = 0; end <= ahead.length && words < MAX_WORDS; end++) {
    const [last, next] = [ahead.charAt(end - 1), ahead.charAt(end)];
    if (last === ' ') words++;
    else if (UNSPACED.test(last) ? end <= MAX_UNSPACED : !IN_WORD.test(next)) phrases.push(ahead.slice(0, end));
    if (/[\d\n,]/.test(next)) break;
  }
  return phrases.reverse();
}
