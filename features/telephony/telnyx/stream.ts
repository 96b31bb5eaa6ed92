// Telnyx's media stream, which the console's microphone speaks too.
import { EventEmitter } from 'node:events';
import type { WebSocket } from 'ws';
import { z } from 'zod';
import { decodeMuLaw, decodePcm, encodeMuLaw, encodePcm } from '../voice/audio.ts';
import type { Wire } from '../voice/wire.ts';

export const TOKEN_FIELD = 'x-telnyx-streaming-auth-token';
export const MAX_FRAME_BYTES = 64 * 1024;

/** What `streaming_start` is given, besides the URL and the token. */
export const STREAM_OPTIONS = {
  stream_track: 'inbound_track',
  stream_codec: 'PCMU',
  stream_bidirectional_mode: 'rtp',
  stream_bidirectional_codec: 'PCMU',
  stream_bidirectional_sampling_rate: 8000,
  stream_bidirectional_target_legs: 'self',
} as const;

/** Only the microphone uses L16, and it is little-endian. */
const CODECS = { PCMU: { decode: decodeMuLaw, encode: encodeMuLaw }, L16: { decode: decodePcm, encode: encodePcm } };

const mediaFormat = z.union([
  z.object({ encoding: z.literal('PCMU'), sample_rate: z.literal(8000) }),
  z.object({ encoding: z.literal('L16'), sample_rate: z.literal(16_000) }),
]);

const frame = z.discriminatedUnion('event', [
  z.object({ event: z.literal('connected'), connected: z.object({ [TOKEN_FIELD]: z.string().optional() }).optional() }),
  z.object({
    event: z.literal('start'),
    start: z.object({ media_format: mediaFormat }),
  }),
  z.object({
    event: z.literal('media'),
    media: z.object({ track: z.string().optional(), chunk: z.coerce.number().int(), payload: z.string() }),
  }),
  z.object({ event: z.literal('mark'), mark: z.object({ name: z.string() }) }),
  z.object({ event: z.literal('dtmf'), dtmf: z.object({ digit: z.string().length(1) }) }),
  z.object({ event: z.literal('stop') }),
  z.object({ event: z.literal('error'), payload: z.object({ code: z.coerce.number() }) }),
]);

function frameIn(text: string): z.infer<typeof frame> | undefined {
  try {
    return frame.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

const START_WITHIN_MS = 5000;
/** How many chunks wait for an earlier one, before that counts as lost. */
const MAX_EARLY_CHUNKS = 3;
const MAX_UNSENT_BYTES = 32 * 1024 * 1024;

function inChunkOrder(onChunk: (payload: string) => void) {
  const early = new Map<number, string>();
  let next: number | undefined;
  return (chunk: number, payload: string) => {
    next ??= chunk;
    if (chunk >= next) early.set(chunk, payload);
    if (early.size > MAX_EARLY_CHUNKS) next = Math.min(...early.keys());
    for (; early.has(next); early.delete(next++)) onChunk(early.get(next) as string);
  };
}

export interface StartedStream {
  wire: Wire;
  /** From the `connected` frame. */
  token?: string;
}

/** Undefined if the socket closes, or does not start in time a stream that can be decoded. */
export function startStream(socket: WebSocket, onError: (code: number) => void): Promise<StartedStream | undefined> {
  const events: Wire['events'] = new EventEmitter();
  const gone = new AbortController();
  let token: string | undefined;
  let onMedia: ReturnType<typeof inChunkOrder> | undefined;

  function send(message: object): void {
    if (socket.bufferedAmount > MAX_UNSENT_BYTES) socket.terminate();
    else socket.send(JSON.stringify(message));
  }

  function wireFor({ encoding, sample_rate: rate }: z.infer<typeof mediaFormat>): Wire {
    const { decode, encode } = CODECS[encoding];
    onMedia = inChunkOrder((payload) => events.emit('audio', decode(Buffer.from(payload, 'base64'))));
    return {
      rate,
      events,
      gone: gone.signal,
      play(samples) {
        for (let start = 0; start < samples.length; start += rate)
          send({
            event: 'media',
            media: { payload: encode(samples.subarray(start, start + rate)).toString('base64') },
          });
      },
      mark: (name) => send({ event: 'mark', mark: { name } }),
      clear: () => send({ event: 'clear' }),
    };
  }

  return new Promise((resolve) => {
    const timer = setTimeout(() => socket.terminate(), START_WITHIN_MS);
    socket.on('error', () => socket.terminate());
    socket.on('close', () => {
      clearTimeout(timer);
      gone.abort();
      resolve(undefined);
    });
    socket.on('message', (bytes) => {
      const data = frameIn(bytes.toString());
      if (data?.event === 'media') {
        if (data.media.track !== 'outbound') onMedia?.(data.media.chunk, data.media.payload);
      } else if (data?.event === 'mark') events.emit('mark', data.mark.name);
      else if (data?.event === 'dtmf') events.emit('key', data.dtmf.digit);
      else if (data?.event === 'stop') gone.abort();
      else if (data?.event === 'error' && onMedia) onError(data.payload.code);
      else if (data?.event === 'connected') token = data.connected?.[TOKEN_FIELD];
      else if (data?.event === 'start' && !onMedia) {
        clearTimeout(timer);
        resolve({ wire: wireFor(data.start.media_format), token });
      }
    });
  });
}
