import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream/promises';
import { createParser } from 'eventsource-parser';
import { LIMITS } from '../core/limits.ts';
import { replyTooLarge } from './draft.ts';

/** One event may hold the whole reply, escaped, beside an echo of the request's tools and instructions. */
const EVENT_CHARS = 16 * LIMITS.modelReplyChars;

/**
 * Hands `onData` the data of each server-sent event, or a plain JSON body as one event. If `onData` throws, the
 * connection closes and the promise rejects with what it threw.
 */
export async function readEvents(incoming: IncomingMessage, onData: (data: string) => void): Promise<void> {
  if (incoming.headers['content-type']?.startsWith('application/json')) {
    let body = '';
    await readChunks(incoming, (chunk) => {
      body += chunk;
      if (body.length > EVENT_CHARS) throw replyTooLarge();
    });
    return onData(body);
  }

  const parser = createParser({
    maxBufferSize: EVENT_CHARS,
    onEvent: ({ data }) => {
      if (data) onData(data);
    },
    onError: ({ type }) => {
      if (type === 'max-buffer-size-exceeded') throw replyTooLarge();
    },
  });
  await readChunks(incoming, (chunk) => parser.feed(chunk));
}

function readChunks(incoming: IncomingMessage, onChunk: (chunk: string) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    finished(incoming).then(resolve, reject);
    incoming.on('data', (chunk: string) => {
      if (incoming.destroyed) return;
      try {
        onChunk(chunk);
      } catch (error) {
        reject(error);
        incoming.destroy();
      }
    });
  });
}
