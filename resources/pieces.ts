// Cutting what was read into parts that are worth citing.

import type { FileSource, Piece } from '../core/types/attachments.ts';

const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

/** Such as `page 2` or `0:04–0:09`. Empty for a piece that has no place. */
export function placeOf({ page, start, end }: Omit<Piece, 'text'>): string {
  if (start !== undefined) return `${clock(start)}–${clock(Math.ceil(end ?? start))}`;
  return page === undefined ? '' : `page ${page}`;
}

/** Such as `invoice.pdf, page 2 (tesseract.js/eng, 93% sure)`. */
export function sourceOf(source: FileSource): string {
  const { name, modality, speaker, model, confidence } = source;
  const where = [name ?? modality, placeOf(source), speaker && `speaker ${speaker}`].filter(Boolean).join(', ');
  const sure = confidence !== null && confidence < 1 && `${Math.round(confidence * 100)}% sure`;
  const how = [model, sure].filter(Boolean).join(', ');
  return how ? `${where} (${how})` : where;
}
