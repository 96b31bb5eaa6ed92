// When a turn that waits for its provider tries again.
import type { ModelErrorCode } from './model.ts';

/** Faults of the provider, which pass with no person's help. */
export const OUTAGE_ERRORS: ReadonlySet<string> = new Set<ModelErrorCode>([
  'rate_limited',
  'provider_unavailable',
  'stream_cut',
  'timeout',
]);

const PAUSE_MS = { least: 2000, most: 20_000 };
const AFTER_BILLED_MS = { first: 15_000, most: 600_000 };

/** Grows with the wait so far, to between 10 and 30 seconds. `jitter`, from 0 to 1, spreads sessions that failed together. */
export function pauseMs(waitedMs: number, jitter: number): number {
  return Math.round(Math.min(Math.max(waitedMs / 2, PAUSE_MS.least), PAUSE_MS.most) * (0.5 + jitter));
}

/** The pause doubles after each try that may have been charged for. */
export function pauseAfterBilledMs(billedTries: number): number {
  return Math.min(AFTER_BILLED_MS.first * 2 ** (billedTries - 1), AFTER_BILLED_MS.most);
}
