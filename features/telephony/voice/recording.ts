import { toMuLaw, wavOf } from './audio.ts';

const SILENCE = toMuLaw(0);
const [CALLER, AGENT] = [0, 1];

/** Stereo µ-law: the caller on the left, and what was played to them on the right. */
export function createRecording(rate: number, maxMs: number) {
  const samplesIn = (ms: number) => Math.round((ms * rate) / 1000);
  let bytes = Buffer.alloc(0);
  let [heard, played] = [0, 0];

  function write(channel: number, at: number, all: Int16Array): number {
    const samples = all.subarray(0, Math.max(0, samplesIn(maxMs) - at));
    const end = at + samples.length;
    if (samples.length > 0 && 2 * end > bytes.length) {
      const larger = Buffer.alloc(2 * Math.min(2 * end, samplesIn(maxMs)), SILENCE);
      bytes.copy(larger);
      bytes = larger;
    }
    for (let index = 0; index < samples.length; index++)
      bytes[2 * (at + index) + channel] = toMuLaw(samples[index] as number);
    return end;
  }

  return {
    /** The call's clock. */
    elapsedMs: () => Math.floor((heard * 1000) / rate),
    addCaller(samples: Int16Array): void {
      heard = write(CALLER, heard, samples);
    },
    addAgent(samples: Int16Array, atMs: number): void {
      played = write(AGENT, samplesIn(atMs), samples);
    },
    /** Takes out what was queued and will now never play. */
    dropUnplayed(): void {
      write(AGENT, heard, new Int16Array(Math.max(0, played - heard)));
      played = heard;
    },
    toWav: () => ({ content: wavOf(bytes.subarray(0, 2 * heard), 'muLaw', rate, 2), seconds: heard / rate }),
  };
}

export type Recording = ReturnType<typeof createRecording>;
