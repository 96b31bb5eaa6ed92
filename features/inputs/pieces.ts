import type { Piece } from '../../core/types/attachments.ts';
import { codePointBoundary } from '../../values/text.ts';

/** Cuts at a line break, or else a space, so that a value stays whole and can be masked. */
export function bounded({ text, ...anchor }: Piece): Piece[] {
  const pieces: Piece[] = [];
  for (let rest = text.trim(); rest; ) {
    const head = rest.slice(0, PIECE_CHARS);
    const betweenWords = BETWEEN_WORDS.exec(head)?.[0].length ?? 0;
    const breaks = [head.lastIndexOf('\n'), betweenWords, head.lastIndexOf(' '), codePointBoundary(rest, PIECE_CHARS)];
    const end = rest.length <= PIECE_CHARS ? rest.length : breaks.find((at) => at > 0);
    pieces.push({ ...anchor, text: rest.slice(0, end).trim() });
    rest = rest.slice(end).trim();
  }
  return pieces;
}

/** Joins a speaker's segments up to the end of a sentence, as a name or a number may span two. */
export function passagesOf(segments: (Piece & { start: number; end: number })[]): Piece[] {
  const passages: typeof segments = [];
  for (const segment of segments) {
    const last = passages.at(-1);
    const goesOn =
      last &&
      last.speaker === segment.speaker &&
      !/[.!?。！？]$/.test(last.text) &&
      last.end - last.start < PASSAGE_SECONDS;
    if (goesOn) Object.assign(last, { end: segment.end, text: `${last.text} ${segment.text}` });
    else passages.push({ ...segment });
  }
  return passages;
}

const PIECE_CHARS = 4000;

const PASSAGE_SECONDS = 20;

/** The last space between two words in lower case, which is in no number and hardly any name. */
const BETWEEN_WORDS = /^.*(?<=\s\p{Ll}+[,.;]?)(?= \p{Ll})/su;
