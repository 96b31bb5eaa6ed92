import { z } from 'zod';
import { duration } from '../../values/duration.ts';
import { LIMITS } from '../../values/limits.ts';
import { eventName } from './schema.ts';

const policy = z.strictObject({
  /** The events that it may wait for. Default: any. With none, it can only sleep. */
  events: z.array(eventName).max(100).optional(),
  /** Of one wait. */
  max: duration
    .refine((ms) => ms >= LIMITS.shortestWaitMs && ms <= LIMITS.longestWaitMs, 'expected between 1s and 1y')
    .prefault('30d'),
});
export type WaitPolicy = z.output<typeof policy>;

const waits = z
  .custom<boolean | z.input<typeof policy>>()
  .transform((given) => (given === true ? {} : given === false ? undefined : given))
  .pipe(policy.optional())
  .optional();

export const options = { agent: { waits } };

declare module '../../config/extension.ts' {
  interface AgentOptions {
    /** Gives the agent `sleep` and `wait_for_event`. */
    waits: typeof waits;
  }
}

declare module '../../activities/agents.ts' {
  interface AgentSettings {
    waits?: WaitPolicy;
  }
}
