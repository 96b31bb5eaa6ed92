// What passes between a worker, the thread that holds its isolates, and a script. All of it is JSON.
import { z } from 'zod';

export interface Setup {
  /** An expression whose value is the script, as an async function. */
  source: string;
  /** The names of the tools' functions. */
  names: string[];
  /** Reading one of these of a listed id is an error. */
  fields: string[];
  /** Four 32-bit integers, from which `Math.random` follows. */
  seed: number[];
  memoryMb: number;
}

export interface Answer {
  /** The call's place among all that the script has made. */
  number: number;
  ok: boolean;
  /** Its result as JSON, or its error's message. */
  text: string;
}

export interface Stretch {
  answers: Answer[];
  /** Epoch milliseconds. */
  now: number;
  /** The most calls to hand over. The script keeps the others for later. */
  take: number;
}

/** A script can change its own side of the protocol, so what it sends is checked. */
export const progress = z.object({
  /** `given` is the function's arguments, as a JSON array. */
  calls: z.array(z.object({ name: z.string(), given: z.string() })),
  hasMore: z.boolean(),
  /** Set once it has no call left to make or to wait for. `value` is JSON. */
  end: z.object({ value: z.string().optional(), error: z.string().optional(), logs: z.string() }).optional(),
});
export type Progress = z.infer<typeof progress>;

export type Request = { id: number } & ({ setup?: Setup; stretch: Stretch } | { stretch?: undefined });

/** `crash` is why the script cannot go on. */
export type Response = { progress: string; bytes: number; durationMs: number } | { crash: string } | { isLost: true };
