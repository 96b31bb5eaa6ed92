import { BridleError } from '../../values/errors.ts';

/** docs/guides/inputs.md states each one and what happens past it. */
export const FILE_LIMITS = {
  bytes: 20 * 1024 * 1024,
  /** The unpacked size of a DOCX or XLSX file. */
  unpackedBytes: 100 * 1024 * 1024,
  perMessage: 10,
  pixels: 60_000_000,
  pages: 200,
  /** Pages of one file that have no text, and so need OCR. */
  scannedPages: 30,
  audioSeconds: 3600,
  /** Read from one file. */
  textChars: 200_000,
  /** How much of one message's files, together, the model is shown at once. */
  shownChars: 60_000,
  /** Files that an actor, or a customer, has uploaded and no message has taken. */
  waiting: { staff: 500, customer: 20 },
  waitingMs: 24 * 3_600_000,
} as const;

export function refuseLongText(chars: number): void {
  if (chars <= FILE_LIMITS.textChars) return;
  throw new BridleError('too_large', `A file may hold at most ${FILE_LIMITS.textChars} characters`);
}
