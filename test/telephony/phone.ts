// One call's media stream, as Telnyx runs it. Every 20 ms of the call, it sends a frame and plays one.
import { WebSocket } from 'ws';
import { decodeMuLaw, encodeMuLaw } from '../../features/telephony/voice/audio.ts';

export const RATE = 8000;
const FRAME = 160;
const SILENCE = Buffer.alloc(FRAME, 0xff);

export function phoneOn(callId: string, speed: number, faults: string[]) {
  const toSay: { frame: Buffer; onSent?(): void }[] = [];
  /** Audio, and the names of marks. */
  let toPlay: (Buffer | string)[] = [];
  let socket: WebSocket | undefined;
  let clock: NodeJS.Timeout | undefined;
  let [sequence, chunk] = [0, 0];

  const send = (frame: object) =>
    socket?.readyState === WebSocket.OPEN &&
    socket.send(JSON.stringify({ ...frame, stream_id: callId, sequence_number: String(++sequence) }));
  const echo = (name: string) => send({ event: 'mark', mark: { name } });

  const phone = {
    /** When each frame of these kinds arrived, by `performance.now()`. */
    arrivals: { media: [] as number[], mark: [] as number[], clear: [] as number[] },
    /** Marks that playback has reached. */
    sentencesHeard: 0,
    heard: [] as Buffer[],
    closeCode: undefined as number | undefined,
    /** Playback stands still once it has reached this many marks and then 10 frames more. */
    stallAfter: Number.POSITIVE_INFINITY,
    framesIntoSentence: 0,
    queuedSentences: () => toPlay.filter((each) => typeof each === 'string').length,

    connect(url: string, token: string, onDrop: () => unknown): void {
      socket = new WebSocket(url, { headers: { 'x-telnyx-streaming-auth-token': token } });
      socket.on('error', () => {});
      socket.on('message', (bytes) => receive(JSON.parse(String(bytes))));
      socket.on('close', (code) => {
        clearInterval(clock);
        phone.closeCode = code;
        onDrop();
      });
      socket.on('open', () => {
        socket?.send(JSON.stringify({ event: 'connected', version: '1.0.0' }));
        const media_format = { encoding: 'PCMU', sample_rate: RATE, channels: 1 };
        send({ event: 'start', start: { call_control_id: callId, media_format } });
        const start = performance.now();
        clock = setInterval(
          () => {
            while (chunk < ((performance.now() - start) * speed) / 20) tick();
          },
          speed === 1 ? 5 : 20,
        );
      });
    },

    /** Resolves with when its first and its last frame were sent. */
    say(samples: Int16Array): Promise<{ start: number; end: number }> {
      const bytes = Buffer.concat([encodeMuLaw(samples)], Math.ceil(samples.length / FRAME) * FRAME).fill(
        0xff,
        samples.length,
      );
      return new Promise((resolve) => {
        let start: number;
        for (let at = 0; at < bytes.length; at += FRAME) {
          const onSent = () => {
            start ??= performance.now();
            if (at + FRAME === bytes.length) resolve({ start, end: performance.now() });
          };
          toSay.push({ frame: bytes.subarray(at, at + FRAME), onSent });
        }
      });
    },

    press(digits: string): void {
      for (const digit of digits) send({ event: 'dtmf', occurred_at: new Date().toISOString(), dtmf: { digit } });
    },

    audioHeard: () => decodeMuLaw(Buffer.concat(phone.heard)),

    stop(): void {
      clearInterval(clock);
      send({ event: 'stop', stop: { call_control_id: callId } });
      socket?.close();
    },
  };

  function tick(): void {
    const { frame, onSent } = toSay.shift() ?? { frame: SILENCE };
    const media = {
      track: 'inbound',
      chunk: String(++chunk),
      timestamp: String(chunk * 20),
      payload: frame.toString('base64'),
    };
    send({ event: 'media', media });
    onSent?.();
    if (phone.sentencesHeard >= phone.stallAfter && phone.framesIntoSentence >= 10) return;
    const next = toPlay.shift();
    if (typeof next === 'string') {
      phone.sentencesHeard += 1;
      phone.framesIntoSentence = 0;
      echo(next);
    } else if (next) {
      phone.heard.push(next);
      phone.framesIntoSentence += 1;
    }
  }

  function receive({
    event,
    media,
    mark,
  }: {
    event: 'media' | 'mark' | 'clear';
    media: { payload: string };
    mark: { name: string };
  }) {
    phone.arrivals[event].push(performance.now());
    if (event === 'mark') toPlay.push(mark.name);
    else if (event === 'clear') {
      for (const each of toPlay) if (typeof each === 'string') echo(each);
      toPlay = [];
      phone.stallAfter = Number.POSITIVE_INFINITY;
      phone.framesIntoSentence = 0;
    } else {
      const bytes = Buffer.from(media.payload, 'base64');
      if (bytes.length < FRAME || bytes.length > 30 * RATE) faults.push(`A media frame has ${bytes.length} bytes`);
      for (let at = 0; at < bytes.length; at += FRAME) toPlay.push(bytes.subarray(at, at + FRAME));
    }
  }

  return phone;
}

export type Phone = ReturnType<typeof phoneOn>;
