// Plays sentences in order, and knows which of them the caller has heard.
import type { CallLine } from '../schema.ts';
import { joined } from './audio.ts';
import { FRAME_MS, type Synthesize, type Wire } from './wire.ts';

export interface Sentence {
  text: string;
  speaker: 'agent' | 'person';
  turnId?: string;
}

export type Played = Sentence & CallLine;

interface Sent extends Sentence {
  mark: string;
  /** Once it has audio. */
  span?: { startMs: number; endMs: number };
}

export interface MouthOptions {
  wire: Wire;
  synthesize: Synthesize;
  /** Milliseconds into the call. */
  clock(): number;
  onAudio?(samples: Int16Array, atMs: number): void;
  onPlayed?(sentence: Played): void;
  /** All that was queued has been heard. */
  onIdle(): void;
  onFailure(error: unknown): void;
}

export function createMouth({ wire, synthesize, clock, onAudio, onPlayed, onIdle, onFailure }: MouthOptions) {
  const frame = (wire.rate * FRAME_MS) / 1000;
  const waiting: Sentence[] = [];
  const sent: Sent[] = [];
  let synthesis: AbortController | undefined;
  let [marks, playsUntilMs] = [0, 0];
  let isHeld = false;

  function play(sentence: Sent, samples: Int16Array): void {
    if (samples.length === 0) return;
    const startMs = Math.max(clock(), playsUntilMs);
    playsUntilMs = startMs + (samples.length / frame) * FRAME_MS;
    sentence.span = { startMs: sentence.span?.startMs ?? startMs, endMs: playsUntilMs };
    wire.play(samples);
    onAudio?.(samples, startMs);
  }

  async function send(sentence: Sent, signal: AbortSignal): Promise<void> {
    let rest: Int16Array = new Int16Array(0);
    const playWholeFrames = (samples: Int16Array) => {
      if (signal.aborted) return;
      const all = joined([rest, samples]);
      rest = all.subarray(all.length - (all.length % frame));
      play(sentence, all.subarray(0, all.length - rest.length));
    };
    await synthesize(sentence.text, playWholeFrames, signal);
    playWholeFrames(new Int16Array(frame - 1));
    if (!signal.aborted) wire.mark(sentence.mark);
  }

  function sendNext(): void {
    const next = !isHeld && !synthesis && waiting.shift();
    if (!next) return;
    const sentence = { ...next, mark: String(++marks) };
    sent.push(sentence);
    synthesis = new AbortController();
    const { signal } = synthesis;
    send(sentence, signal).then(
      () => {
        if (signal.aborted) return;
        synthesis = undefined;
        sendNext();
      },
      (error) => signal.aborted || onFailure(error),
    );
  }

  // The marks that a `clear` echoes are no longer in `sent`, and so count for nothing.
  wire.events.on('mark', (name) => {
    const heard = sent.splice(0, sent.findIndex(({ mark }) => mark === name) + 1);
    for (const { mark: _, span, ...sentence } of heard) if (span) onPlayed?.({ ...sentence, ...span });
    if (heard.length > 0 && sent.length + waiting.length === 0) onIdle();
  });

  return {
    say(sentence: Sentence): void {
      waiting.push(sentence);
      sendNext();
    },

    /** While it is held, no sentence starts. */
    hold(held: boolean): void {
      isHeld = held;
      sendNext();
    },

    isSpeaking: () => sent.length > 0,

    /** Silences the call at once, and gives what that kept the caller from hearing. */
    silence(): { cut?: Played; unheard: Sentence[] } {
      if (sent.length > 0) wire.clear();
      synthesis?.abort();
      synthesis = undefined;
      playsUntilMs = 0;
      const [first] = sent;
      const unheard = [...sent.splice(0), ...waiting.splice(0)];
      if (!first?.span || first.span.startMs >= clock()) return { unheard };
      const { text, speaker, turnId, span } = first;
      const endMs = Math.min(clock(), span.endMs);
      return { cut: { text, speaker, turnId, startMs: span.startMs, endMs, cut: true }, unheard: unheard.slice(1) };
    },
  };
}
