/** docs/inputs.md states each one and what happens past it. */
export const FILE_LIMITS = {
  bytes: 20 * 1024 * 1024,
  perMessage: 10,
  pixels: 60_000_000,
  pages: 200,
  /** Of one file, that have no text and so need OCR. */
  scannedPages: 30,
  audioSeconds: 3600,
  /** Read from one file. */
  textChars: 200_000,
  /** Of one message's files together, that the model is shown at once. */
  shownChars: 60_000,
  /** Files that an actor, or a customer, has uploaded and no message has taken. */
  waiting: { staff: 500, customer: 20 },
  waitingMs: 24 * 3_600_000,
} as const;
