import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { SessionEvent } from '../core/events.ts';
import type { DraftFrame } from '../core/resources.ts';
import { ApiError, type Transport } from './http.ts';

export interface StreamOptions {
  /** The `seq` of the last event that you already have. */
  after?: number;
  /** Ends the stream quietly. */
  signal?: AbortSignal;
}

const RECONNECT_MS = 1000;
const MAX_FAILURES_IN_A_ROW = 60;

export async function* streamEvents(
  http: Transport,
  path: string,
  { after = 0, signal }: StreamOptions = {},
): AsyncGenerator<SessionEvent | DraftFrame> {
  let cursor = after;
  let connected = false;
  for (let failures = 0; !signal?.aborted; ) {
    try {
      const headers = { accept: 'text/event-stream', ...(connected && { 'last-event-id': String(cursor) }) };
      const { body } = await http.send(path, { cursor }, { headers, signal });
      if (!body) return;
      connected = true;
      failures = 0;
      for await (const { data } of body
        .pipeThrough(new TextDecoderStream())
        .pipeThrough(new EventSourceParserStream())) {
        const frame: SessionEvent | DraftFrame = JSON.parse(data);
        if ('seq' in frame) cursor = frame.seq;
        yield frame;
        if (frame.type === 'agent.session.closed') return;
      }
    } catch (error) {
      if (signal?.aborted) return;
      const refused = error instanceof ApiError && error.status < 500 && error.status !== 429;
      if (refused || !connected || ++failures > MAX_FAILURES_IN_A_ROW) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}
