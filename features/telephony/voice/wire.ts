import type { EventEmitter } from 'node:events';

export const FRAME_MS = 20;

/** The audio of one call, whatever carries it. Samples are mono. */
export interface Wire {
  rate: number;
  events: EventEmitter<{ audio: [samples: Int16Array]; key: [digit: string]; mark: [name: string] }>;
  /** Aborts when the other end has gone. */
  gone: AbortSignal;
  /** Queues whole frames. */
  play(samples: Int16Array): void;
  /** The other end echoes it when all before it has played, and also if a `clear` has dropped that. */
  mark(name: string): void;
  clear(): void;
}

/** Gives a text's audio at the wire's rate, as it comes. */
export type Synthesize = (text: string, onSamples: (samples: Int16Array) => void, signal: AbortSignal) => Promise<void>;
