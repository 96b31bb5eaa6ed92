import { onTestFinished, vi } from 'vitest';

/** Sets this process's clock ahead for the rest of the test, so that nothing has to race a real expiry. */
export function skipAhead(ms: number): void {
  const now = Date.now;
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => now() + ms);
  onTestFinished(() => spy.mockRestore());
}
