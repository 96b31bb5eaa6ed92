// A browser opens only six connections to one host, for all of its windows together, and a stream holds one for good.
// So a window must hold a lock to open a stream, and there are fewer locks than that.
import { focusManager } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useSyncExternalStore } from 'react';
import { useAccount } from './account.ts';
import { checkConnection, isRefusal, useOnline } from './connection.ts';

const REOPEN_MS = 2000;

/** The locks of each kind of stream. */
const PLACES = { changes: 1, session: 3 };

export interface Following {
  signal: AbortSignal;
  onDrop(): void;
}

/** Waits for whichever of the locks is free first. It does nothing if `signal` aborts before then. */
function withAnyLock(names: string[], signal: AbortSignal, work: () => Promise<void>): Promise<unknown> {
  const waiting = new AbortController();
  signal.addEventListener('abort', () => waiting.abort(), { signal: waiting.signal });
  return new Promise((resolve, reject) => {
    for (const name of names) {
      const take = async () => {
        if (waiting.signal.aborted) return;
        waiting.abort();
        await work().then(resolve, reject);
      };
      navigator.locks.request(name, { signal: waiting.signal }, take).catch(() => signal.aborted && resolve(undefined));
    }
  });
}

/** Runs `follow` once there is a place for it, while the tab is visible and online, and again if it fails. */
export function useFollowing(
  kind: keyof typeof PLACES,
  follow: (following: Following) => Promise<void>,
  enabled = true,
): void {
  const { onError } = useAccount();
  const visible = useSyncExternalStore(focusManager.subscribe, () => focusManager.isFocused());
  const active = useOnline() && visible && enabled;
  const start = useEffectEvent(follow);
  useEffect(() => {
    if (!active) return;
    const controller = new AbortController();
    const { signal } = controller;
    const locks = Array.from({ length: PLACES[kind] }, (_, place) => `bridle-${kind}-${place}`);
    const run = () =>
      signal.aborted ||
      withAnyLock(locks, signal, () => start({ signal, onDrop: checkConnection })).catch((error) => {
        onError(error);
        if (!isRefusal(error)) setTimeout(run, REOPEN_MS);
      });
    run();
    return () => controller.abort();
  }, [active, kind, onError]);
}
