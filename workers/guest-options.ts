import { z } from 'zod';
import { timeout } from '../core/duration.ts';
import type { GuestAdapter, GuestSettings } from '../core/guest.ts';
import { cleanJson } from '../core/json.ts';
import { retryOptions } from '../core/retry.ts';

const adapterShape = z.object({ runtime: z.string().regex(/^[\w.-]{1,64}$/), restore: z.function() });

export const guestOptions = z
  .strictObject({
    adapter: z.custom<GuestAdapter>(
      (value) => adapterShape.safeParse(value).success,
      'expected a guest adapter, with a runtime name and restore()',
    ),
    /** Such as `bio`, `goal` and `style`. */
    persona: z.record(z.string(), z.string()).default({}),
    /** For one run. */
    timeout: timeout.prefault('10m'),
    /** Model calls in one run. */
    maxIterations: z.int().min(1).max(1000).default(30),
    /** Of a run that crashes before the turn has written or proposed anything. */
    retry: retryOptions({ attempts: 3 }),
  })
  .transform(({ adapter, persona, timeout: timeoutMs, maxIterations, retry }): GuestSettings => {
    return {
      adapter,
      policy: { runtime: adapter.runtime, persona: cleanJson(persona), timeoutMs, maxIterations, retry },
    };
  });
