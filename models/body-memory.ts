/**
 * Memory for request bodies. A fresh multi-megabyte buffer for each call costs more in page faults and collections
 * than the rest of the call, so the largest one that is not in use is kept for the next body.
 */
let spare: ArrayBufferLike | undefined;

export function joinBody(pieces: readonly Buffer[]): Buffer {
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  const memory = spare && spare.byteLength >= length ? spare : Buffer.allocUnsafeSlow(length * 2).buffer;
  spare = undefined;

  const body = Buffer.from(memory, 0, length);
  let offset = 0;
  for (const piece of pieces) {
    body.set(piece, offset);
    offset += piece.length;
  }
  return body;
}

/** Call at most once for a body from `joinBody`, and only when nothing will read it again. */
export function releaseBody({ buffer }: Buffer): void {
  if (buffer.byteLength > (spare?.byteLength ?? 0)) spare = buffer;
}
