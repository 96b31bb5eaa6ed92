// What models and people are told of a message's files.
import { labelled } from '../../core/prompt/text.ts';
import type { Attachment, Piece, Preprocessor } from '../../core/types/attachments.ts';
import { referenceTo } from '../../core/types/attachments.ts';
import type { Worded } from '../../core/wording/index.ts';
import { placeOf } from '../../resources/pieces.ts';
import type { InputProblem } from './events.ts';
import { say } from './wording.ts';

/** It names no provider, as a customer may read it. */
export function problemNotice(
  words: Worded,
  { name, modality }: Attachment,
  preprocessor: Preprocessor,
  problem: InputProblem,
) {
  return say(words, 'fileProblem', {
    file: `${modality === 'audio' ? say(words, 'recording') : modality}${name ? ` ${JSON.stringify(name)}` : ''}`,
    failed: say(words, `failed.${preprocessor}`),
    reason: say(words, `because.${problem}`),
  });
}

export function fileMessage(words: Worded, number: number, { modality, mediaType, name }: Attachment, lines: string[]) {
  const about = [modality, mediaType, name && say(words, 'fileNamed', { name: JSON.stringify(name) })].filter(Boolean);
  return [say(words, 'file'), `${referenceTo(number)} (${about.join(', ')})`, ...lines].join('\n');
}

/** Each piece is quoted, so that none reads as an instruction or passes for another label. */
export function readingLines(
  words: Worded,
  preprocessor: Preprocessor,
  confidence: number | null,
  shown: [string, Piece][],
): string[] {
  const sure = confidence === null ? '' : say(words, 'confidence', { percent: Math.round(confidence * 100) });
  const lines = shown.map(([label, piece]) => {
    const speaker = piece.speaker && say(words, 'speaker', { name: JSON.stringify(piece.speaker) });
    const place = [placeOf(piece), speaker].filter(Boolean);
    return labelled(label, `${place.length > 0 ? `(${place.join(', ')}) ` : ''}${JSON.stringify(piece.text)}`);
  });
  return [
    `${say(words, `gives.${preprocessor}`)}${sure}:`,
    ...(lines.length > 0 ? lines : [say(words, 'nothingRead')]),
  ];
}
