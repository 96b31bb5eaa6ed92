import { z } from 'zod';
import { type Duration, timeout } from '../../values/duration.ts';
import type { RetryPolicy } from './tool.ts';

const attempts = z.int().min(1).max(100);
const MODEL_DEFAULTS = { attempts: 5, outageMs: 6 * 3_600_000 };

const delays = ({ initialDelay = '500ms', maxDelay = '30s' }: { initialDelay?: Duration; maxDelay?: Duration }) => ({
  initialDelay: timeout.prefault(initialDelay),
  maxDelay: timeout.prefault(maxDelay),
});

const policyOf = (given: { attempts: number; initialDelay: number; maxDelay: number }): RetryPolicy => ({
  attempts: given.attempts,
  initialDelayMs: given.initialDelay,
  maxDelayMs: given.maxDelay,
});

/** The `retry` option of a tool, or of anything else that is tried again. */
export function retryOptions(defaults: { attempts: number; initialDelay?: Duration; maxDelay?: Duration }) {
  return z
    .strictObject({ attempts: attempts.default(defaults.attempts), ...delays(defaults) })
    .transform(policyOf)
    .prefault({});
}

/** A model's `retry` option. Setting `attempts` without `outage` is taken as a hard limit, with no wait after it. */
export const modelRetryOptions = z
  .strictObject({ attempts: attempts.optional(), outage: timeout.optional(), ...delays({}) })
  .transform(
    (given): RetryPolicy => ({
      ...policyOf({ ...given, attempts: given.attempts ?? MODEL_DEFAULTS.attempts }),
      outageMs: given.outage ?? (given.attempts ? 0 : MODEL_DEFAULTS.outageMs),
    }),
  )
  .prefault({});

/** How long to wait after the given number of failures. */
export function backoffMs({ initialDelayMs, maxDelayMs }: RetryPolicy, failures: number): number {
  return Math.min(initialDelayMs * 2 ** Math.max(failures - 1, 0), maxDelayMs);
}
