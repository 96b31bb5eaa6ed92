import type { IncomingMessage } from 'node:http';
import { finished } from 'node:stream/promises';
import { createParser } from 'eventsource-parser';
import type { RelayOptions } from '../core/types/model.ts';
import { LIMITS } from '../values/limits.ts';
import { replyTooLarge } from './draft.ts';

/** One event may hold the whole reply, escaped, beside an echo of the request's tools and instructions. */
const EVENT_CHARS = 16 * LIMITS.modelReplyChars;
const FRAMES = 'application/vnd.amazon.eventstream';

const isWhole = ({ headers }: IncomingMessage) => headers['content-type']?.startsWith('application/json');

/**
 * Hands `onData` the data of each server-sent event, or a plain JSON body as one event. If `onData` throws, the
 * connection closes and the promise rejects with what it threw.
 */
export async function readEvents(incoming: IncomingMessage, onData: (data: string) => void): Promise<void> {
  if (isWhole(incoming)) {
    let body = '';
    await readChunks(incoming, (chunk) => {
      body += chunk;
      if (body.length > EVENT_CHARS) throw replyTooLarge();
    });
    return onData(body);
  }

  await readChunks(incoming, eventParser(onData).feed);
}

/**
 * Relays a response's events. Call it straight after `readEvents`: only events read without an error are passed on, as
 * a provider's error may quote its key. Returns the function that passes on the rest.
 */
export function relayEvents(incoming: IncomingMessage, isOver: () => boolean, { onEvents, onRest }: RelayOptions) {
  const isStream = !isWhole(incoming);
  let held = '';
  incoming.on('data', (chunk: string) => {
    if (incoming.destroyed) return;
    held += chunk;
    if (held.length > EVENT_CHARS) return incoming.destroy(replyTooLarge());
    if (!isStream || isOver() || !chunk.includes('\n')) return;
    const end = Math.max(
      ...['\n\n', '\n\r\n'].map((gap) => (held.includes(gap) ? held.lastIndexOf(gap) + gap.length : 0)),
    );
    if (end > 0) onEvents(held.slice(0, end));
    held = held.slice(end);
  });
  return () => onRest(held, isStream);
}

/** `readEvents` for AWS's binary frames, which `transcode` checks and turns into server-sent events. */
export async function readFrames(
  incoming: IncomingMessage,
  transcode: (frames: Response) => Response,
  onData: (data: string) => void,
): Promise<void> {
  if (!incoming.headers['content-type']?.startsWith(FRAMES)) return readEvents(incoming, onData);

  // The decoder waits for as many bytes as a frame claims to have.
  let pendingBytes = 0;
  async function* bounded() {
    for await (const chunk of incoming) {
      pendingBytes += chunk.length;
      if (pendingBytes > EVENT_CHARS) throw replyTooLarge();
      yield chunk;
    }
  }

  // Node.js takes an async iterable as a body. The DOM's types, under which the console checks this file, do not.
  const body = bounded() as unknown as ReadableStream<Uint8Array>;
  const parser = eventParser(onData);
  const decoder = new TextDecoder();
  try {
    // Cancelling would wait for the next frame, which may never come.
    for await (const event of transcode(new Response(body)).body?.values({ preventCancel: true }) ?? []) {
      pendingBytes = 0;
      parser.feed(decoder.decode(event));
    }
  } finally {
    incoming.destroy();
  }
}

function eventParser(onData: (data: string) => void) {
  return createParser({
    maxBufferSize: EVENT_CHARS,
    onEvent: ({ data }) => {
      if (data) onData(data);
    },
    onError: ({ type }) => {
      if (type === 'max-buffer-size-exceeded') throw replyTooLarge();
    },
  });
}

function readChunks(incoming: IncomingMessage, onChunk: (chunk: string) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    finished(incoming).then(resolve, reject);
    incoming.setEncoding('utf8').on('data', (chunk: string) => {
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
