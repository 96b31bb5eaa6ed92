import { z } from 'zod';
import { duration } from '../../values/duration.ts';

const MAX_TIME_MS = 600_000;

const limits = z.strictObject({
  /** What one script may spend on computing. Waiting for its calls does not count. */
  time: duration.refine((ms) => ms <= MAX_TIME_MS, "may be at most '10m'").prefault('30s'),
  memoryMb: z.int().min(16).max(2048).default(256),
});

export type ScriptLimits = z.output<typeof limits>;

export const DEFAULT_LIMITS = limits.parse({});

const scripts = z
  .union([z.boolean(), limits], 'expected true, or { time, memoryMb }')
  .transform((given) => (given === true ? DEFAULT_LIMITS : given || undefined))
  .optional();

export const options = { agent: { scripts } };

declare module '../../config/extension.ts' {
  interface AgentOptions {
    /** Gives the agent `run_script`, which runs JavaScript over its other tools. */
    scripts: typeof scripts;
  }
}

declare module '../../activities/agents.ts' {
  interface AgentSettings {
    scripts?: ScriptLimits;
  }
}
