import { z } from 'zod';
import { type Duration, timeout } from './duration.ts';
import type { RetryPolicy } from './tool.ts';

/** The `retry` option of a tool, a model or a webhook. */
export function retryOptions(defaults: { attempts: number; initialDelay?: Duration; maxDelay?: Duration }) {
  return z
    .strictObject({
      attempts: z.int().min(1).max(100).default(defaults.attempts),
      initialDelay: timeout.prefault(defaults.initialDelay ?? '500ms'),
      maxDelay: timeout.prefault(defaults.maxDelay ?? '30s'),
    })
    .transform(
      ({ attempts, initialDelay, maxDelay }): RetryPolicy => ({
        attempts,
        initialDelayMs: initialDelay,
        maxDelayMs: maxDelay,
      }),
    )
    .prefault({});
}

/** How long to wait after the given number of failures. */
export function backoffMs({ initialDelayMs, maxDelayMs }: RetryPolicy, failures: number): number {
  return Math.min(initialDelayMs * 2 ** Math.max(failures - 1, 0), maxDelayMs);
}
