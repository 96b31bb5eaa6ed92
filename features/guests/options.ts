import { resolve } from 'node:path';
import { z } from 'zod';
import { knownHomes } from '../../config/homes.ts';
import { retryOptions } from '../../core/types/retry.ts';
import { timeout } from '../../values/duration.ts';
import { cleanJson } from '../../values/json.ts';
import type { GuestAdapter, GuestSettings } from './contract.ts';

const adapterShape = z.object({ runtime: z.string().regex(/^[\w.-]{1,64}$/), restore: z.function() });

const hidden = () => [process.cwd(), ...knownHomes()];

export const guestOptions = z
  .strictObject({
    adapter: z.custom<GuestAdapter>(
      (value) => adapterShape.safeParse(value).success,
      'expected a guest adapter, with a runtime name and restore()',
    ),
    /** Its programs run with the worker's rights, and in no sandbox. */
    trusted: z.boolean().default(false),
    /** Files and folders that its programs may read, besides their own installation. */
    readable: z.array(z.string().min(1)).default([]),
    /** Such as `bio`, `goal` and `style`. */
    persona: z.record(z.string(), z.string()).default({}),
    /** For one run. */
    timeout: timeout.prefault('10m'),
    /** Model calls in one run. */
    maxIterations: z.int().min(1).max(1000).default(30),
    /** Of a run that crashes before the turn has written or proposed anything. */
    retry: retryOptions({ attempts: 3 }),
  })
  .transform(({ adapter, trusted, readable, persona, timeout: timeoutMs, maxIterations, retry }): GuestSettings => {
    return {
      adapter,
      confinement: { trusted, readable: readable.map((path) => resolve(path)), hidden },
      policy: { runtime: adapter.runtime, persona: cleanJson(persona), timeoutMs, maxIterations, retry },
    };
  });

const guest = guestOptions.optional();

export const options = { agent: { guest } };

declare module '../../config/extension.ts' {
  interface AgentOptions {
    /** A third-party agent that runs each turn in its own loop, on these models and tools. */
    guest: typeof guest;
  }
}

declare module '../../activities/agents.ts' {
  interface AgentSettings {
    guest?: GuestSettings;
  }
}
