// Finds a caller's utterances by their loudness. Time is counted in their audio, so a late packet is no pause.
import type { CallSpan } from '../../../core/types/resources.ts';
import { joined } from './audio.ts';
import { FRAME_MS } from './wire.ts';

export interface Utterance extends CallSpan {
  samples: Int16Array;
}

/** Loud frames in a row that are speech and not a click. Barge-in waits for them. */
const ONSET_FRAMES = 3;
/** Kept on each side, as words start and end softly. */
const MARGIN_FRAMES = 10;
const LONGEST_FRAMES = 30_000 / FRAME_MS;
/** Root mean square, of 32,768. */
const QUIETEST_SPEECH = 400;
const ABOVE_NOISE = 3;
/** Speech has a gap in any two seconds, so the quietest frame of those is the line's noise. */
const NOISE_FRAMES = 2000 / FRAME_MS;

export function createEars(
  rate: number,
  pauseMs: number,
  { onStart, onUtterance }: { onStart(): void; onUtterance(utterance: Utterance): void },
) {
  const size = (rate * FRAME_MS) / 1000;
  const levels: number[] = Array(NOISE_FRAMES).fill(0);
  let rest: Int16Array = new Int16Array(0);
  let frames: Int16Array[] = [];
  let [heard, loudInARow, quietInARow] = [0, 0, 0];
  let speaking = false;

  function isLoud(frame: Int16Array): boolean {
    let energy = 0;
    for (const sample of frame) energy += sample * sample;
    const level = Math.sqrt(energy / size);
    levels[heard % NOISE_FRAMES] = level;
    return level > QUIETEST_SPEECH && level > ABOVE_NOISE * Math.min(...levels);
  }

  function finish(): void {
    if (!speaking) return;
    const kept = frames.slice(0, frames.length - Math.max(0, quietInARow - MARGIN_FRAMES));
    const startMs = (heard - frames.length) * FRAME_MS;
    [speaking, frames, loudInARow] = [false, [], 0];
    onUtterance({ startMs, endMs: startMs + kept.length * FRAME_MS, samples: joined(kept) });
  }

  function take(frame: Int16Array): void {
    [loudInARow, quietInARow] = isLoud(frame) ? [loudInARow + 1, 0] : [0, quietInARow + 1];
    heard += 1;
    frames.push(frame);
    if (speaking) {
      if (quietInARow * FRAME_MS >= pauseMs || frames.length >= LONGEST_FRAMES) finish();
    } else if (loudInARow >= ONSET_FRAMES) {
      speaking = true;
      onStart();
    } else if (frames.length >= MARGIN_FRAMES + ONSET_FRAMES) frames.shift();
  }

  return {
    hear(samples: Int16Array): void {
      rest = rest.length > 0 ? joined([rest, samples]) : samples;
      for (; rest.length >= size; rest = rest.subarray(size)) take(rest.subarray(0, size));
    },
    /** Ends the utterance under way, for when no more audio comes. */
    finish,
  };
}
