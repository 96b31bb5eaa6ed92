// The browser's end of a call. It speaks the frames of Telnyx's media stream, in 16 kHz L16.
import type { CallTicket } from '../../client/index.ts';

const RATE = 16_000;

type Frame =
  { event: 'media'; media: { payload: string } } | { event: 'mark'; mark: { name: string } } | { event: 'clear' };

function speakerIn(context: AudioContext, echo: (mark: object) => void) {
  const playing = new Set<AudioBufferSourceNode>();
  let last: AudioBufferSourceNode | undefined;
  let endsAt = 0;

  function play(payload: string): void {
    const samples = new Int16Array(Uint8Array.from(atob(payload), (char) => char.charCodeAt(0)).buffer);
    const buffer = context.createBuffer(1, samples.length, RATE);
    buffer.getChannelData(0).set(Float32Array.from(samples, (sample) => sample / 32_768));
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.addEventListener('ended', () => playing.delete(source));
    const startsAt = Math.max(endsAt, context.currentTime);
    source.start(startsAt);
    endsAt = startsAt + buffer.duration;
    playing.add(source);
    last = source;
  }

  return (frame: Frame) => {
    if (frame.event === 'media') play(frame.media.payload);
    else if (frame.event === 'clear') {
      for (const source of playing) source.stop();
      endsAt = 0;
    } else if (last && playing.has(last)) last.addEventListener('ended', () => echo(frame));
    else echo(frame);
  };
}

/** The session starts only once the browser has the microphone. Aborting `over` hangs up, and a call that ends aborts it. */
export async function placeCall(start: () => Promise<CallTicket>, over: AbortController): Promise<string> {
  const onEnd = (release: () => unknown) =>
    over.signal.aborted ? release() : over.signal.addEventListener('abort', release);
  // Without echo cancellation, the agent would hear itself and stop.
  const stream = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: true, channelCount: 1 } });
  onEnd(() => stream.getTracks().map((track) => track.stop()));
  const context = new AudioContext({ sampleRate: RATE });
  onEnd(() => context.close());
  await context.audioWorklet.addModule(new URL('./capture.js', import.meta.url));
  over.signal.throwIfAborted();

  const { sessionId, ticket } = await start();
  const socket = new WebSocket(`${location.origin.replace(/^http/, 'ws')}/v1/calls/stream`);
  const send = (frame: object) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(frame));
  const speak = speakerIn(context, send);
  onEnd(() => socket.close());
  socket.onclose = () => over.abort();
  socket.onmessage = ({ data }) => speak(JSON.parse(data));
  socket.onopen = () => {
    send({ event: 'connected', connected: { 'x-telnyx-streaming-auth-token': ticket } });
    send({ event: 'start', start: { media_format: { encoding: 'L16', sample_rate: RATE } } });
    const capture = new AudioWorkletNode(context, 'capture', { numberOfOutputs: 0 });
    let chunk = 0;
    capture.port.onmessage = ({ data }: MessageEvent<Int16Array>) =>
      send({
        event: 'media',
        media: { chunk: ++chunk, payload: btoa(String.fromCharCode(...new Uint8Array(data.buffer))) },
      });
    context.createMediaStreamSource(stream).connect(capture);
  };
  return sessionId;
}
