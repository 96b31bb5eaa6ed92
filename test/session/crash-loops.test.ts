import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { unlessItCrashes, watchForCrash } from '../../activities/crash-loops.ts';
import { RetryLater } from '../../activities/step.ts';
import { LIMITS } from '../../values/limits.ts';

function attemptCounts() {
  const begun = new Map<string, number>();
  const unendedAttempts = {
    beginFirst: async (_: unknown, id: string) => !begun.has(id) && Boolean(begun.set(id, 1)),
    begin: async (_: unknown, id: string) => begun.set(id, (begun.get(id) ?? 0) + 1).get(id) - 1,
    end: async (_: unknown, id: string) => void begun.delete(id),
  };
  const stepOn = ({ signal }: AbortController, id = 'step') => ({
    id,
    session: { id: 'session' },
    store: { unendedAttempts },
    interrupted: signal,
    hasCrashed: watchForCrash(signal),
  });
  return stepOn;
}

const crash = () => process.emit('uncaughtExceptionMonitor', new Error('Thrown from a timer'));

/** Each attempt is on a worker of its own, which shuts down and hands the step back. */
async function attemptsUntilGivenUp(beforeShutdown: () => void) {
  const stepOn = attemptCounts();
  for (let attempts = 0; attempts < 10; attempts++) {
    const stopping = new AbortController();
    const step = stepOn(stopping);
    const run = async () => {
      beforeShutdown();
      stopping.abort();
      throw new RetryLater('interrupted', 1);
    };
    const gaveUp = await unlessItCrashes(step, run, async () => true).catch(() => false);
    stopping.abort();
    if (gaveUp) return attempts;
  }
  return 'never';
}

test('a step that is handed back counts as lost after an uncaught exception, and not in a deploy', async () => {
  expect([await attemptsUntilGivenUp(crash), await attemptsUntilGivenUp(() => {})]).toEqual([
    LIMITS.lostAttempts,
    'never',
  ]);
});

test.each([
  ['culprit', 'slow', 'slower'],
  ['slow', 'culprit', 'slower'],
])('only the step that crashes its worker is given up, in the order %s, %s, %s', async (...ids) => {
  const stepOn = attemptCounts();
  const ended: Record<string, string> = {};
  for (let workers = 0; workers < 10; workers++) {
    const stopping = new AbortController();
    const attempt = async (id: string) => {
      const run = async () => {
        await sleep(id === 'culprit' ? 1 : 50, null, { signal: stopping.signal });
        if (id !== 'culprit') return 'ran';
        crash();
        stopping.abort();
        throw new RetryLater('interrupted', 1);
      };
      ended[id] = await unlessItCrashes(stepOn(stopping, id), run, async () => 'given up');
    };
    await Promise.allSettled(ids.filter((id) => !ended[id]).map(attempt));
    stopping.abort();
  }
  expect(ended).toEqual({ culprit: 'given up', slow: 'ran', slower: 'ran' });
});
