import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { SessionEvent } from '../core/events/index.ts';
import type { DraftFrame } from '../core/types/resources.ts';
import { ApiError, type Transport } from './http.ts';

export interface StreamOptions {
  /** The `seq` of the last event or message that you already have. */
  after?: number;
  /** Ends the stream quietly. */
  signal?: AbortSignal;
  /** Called when the connection has dropped, before each attempt to restore it. */
  onDrop?(): void;
}

const RECONNECT_MS = 1000;
const MAX_FAILURES_IN_A_ROW = 60;

export function streamEvents(http: Transport, path: string, options?: StreamOptions) {
  const isLast = ({ type }: SessionEvent | DraftFrame) => type === 'agent.session.closed';
  return streamFrames<SessionEvent | DraftFrame>(http.send, path, isLast, options);
}

/** Reconnects until the last frame, each time from the `seq` of the latest frame that had one. */
export async function* streamFrames<Frame extends { type: string; seq?: number }>(
  send: Transport['send'],
  path: string,
  isLast: (frame: Frame) => boolean,
  { after = 0, signal, onDrop }: StreamOptions = {},
): AsyncGenerator<Frame> {
  let cursor = after;
  let connected = false;
  for (let failures = 0; !signal?.aborted; ) {
    try {
      const headers = { accept: 'text/event-stream', ...(connected && { 'last-event-id': String(cursor) }) };
      const { body } = await send(path, { cursor }, { headers, signal });
      if (!body) return;
      connected = true;
      failures = 0;
      for await (const data of eventData(body)) {
        const frame: Frame = JSON.parse(data);
        cursor = frame.seq ?? cursor;
        yield frame;
        if (isLast(frame)) return;
      }
    } catch (error) {
      if (signal?.aborted) return;
      const refused = error instanceof ApiError && error.status < 500 && error.status !== 429;
      if (refused || !connected || ++failures > MAX_FAILURES_IN_A_ROW) throw error;
    }
    onDrop?.();
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}

/** Uses a reader, because not every browser can iterate a stream. */
async function* eventData(body: NonNullable<Response['body']>): AsyncGenerator<string> {
  const reader = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value.data;
  } finally {
    await reader.cancel().catch(() => {});
  }
}
