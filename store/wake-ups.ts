import { setTimeout as sleep } from 'node:timers/promises';
import { type Changes, EVERY_SESSION } from './changes.ts';

/** Commits that come within this time cost one look. */
const GATHER_MS = 50;
const RETRY_MS = 1000;

export interface WakeUps {
  /** Asks for a look at every session. */
  wake(): void;
  /** Resolves once the look that is under way has ended. */
  stop(): Promise<void>;
}

/**
 * Runs `look`, one at a time, with the ids of the sessions that have new events, in any tenant. It is given null, for
 * all sessions, whenever one may have been missed: at start-up, after a lost connection and after it has thrown.
 */
export function wakeOnCommits(
  changes: Changes,
  look: (sessionIds: string[] | null, stopping: AbortSignal) => Promise<void>,
  onError: (error: unknown) => void,
): WakeUps {
  const stopping = new AbortController();
  const changed = new Set<string>();
  let running: Promise<void> | undefined;

  async function drain(): Promise<void> {
    for (let pauseMs = GATHER_MS; changed.size > 0; ) {
      await sleep(pauseMs, undefined, { signal: stopping.signal }).catch(() => {});
      if (stopping.signal.aborted) return;
      const sessionIds = changed.has(EVERY_SESSION) ? null : [...changed];
      changed.clear();
      try {
        await look(sessionIds, stopping.signal);
        pauseMs = GATHER_MS;
      } catch (error) {
        if (!stopping.signal.aborted) onError(error);
        changed.add(EVERY_SESSION);
        pauseMs = RETRY_MS;
      }
    }
    running = undefined;
  }

  function wake(sessionId: string): void {
    changed.add(sessionId);
    running ??= drain();
  }

  const unwatch = changes.watch(EVERY_SESSION, (_, sessionId) => sessionId && wake(sessionId));
  changes.onGap(() => wake(EVERY_SESSION));
  wake(EVERY_SESSION);
  return {
    wake: () => wake(EVERY_SESSION),
    async stop() {
      unwatch();
      stopping.abort();
      await running;
    },
  };
}
