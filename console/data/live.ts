// Keeps what is on the screen current.
import { focusManager, type Query } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useSyncExternalStore } from 'react';
import type { ChangeFrame } from '../../resources/overviews.ts';
import { type Account, useAccount } from './account.ts';
import { checkConnection, isRefusal, useOnline } from './connection.ts';

const REOPEN_MS = 2000;
/** A list that has been scrolled further than this holds still. */
const MAX_LIVE_PAGES = 3;

export interface Following {
  signal: AbortSignal;
  onDrop(): void;
}

/**
 * Runs `follow` while the tab is visible and online, and again if it fails. A hidden tab lets go, as a browser opens
 * only six connections to one host.
 */
export function useFollowing(follow: (following: Following) => Promise<void>, enabled = true): void {
  const { onError } = useAccount();
  const visible = useSyncExternalStore(focusManager.subscribe, () => focusManager.isFocused());
  const active = useOnline() && visible && enabled;
  const start = useEffectEvent(follow);
  useEffect(() => {
    if (!active) return;
    const controller = new AbortController();
    const { signal } = controller;
    const run = () =>
      signal.aborted ||
      start({ signal, onDrop: checkConnection }).catch((error) => {
        onError(error);
        if (!isRefusal(error)) setTimeout(run, REOPEN_MS);
      });
    run();
    return () => controller.abort();
  }, [active, onError]);
}

function isAffected({ queryKey: [topic, id], state }: Query, { all, queue, sessions }: ChangeFrame): boolean {
  if (topic === 'queue') return queue;
  if (topic === 'session') return all || sessions.includes(id as string);
  const pages = (state.data as { pages?: unknown[] } | undefined)?.pages?.length ?? 0;
  return topic === 'sessions' && pages <= MAX_LIVE_PAGES;
}

/** Changes that arrive during a refresh make one more, so a slow connection is never starved by them. */
function refresher({ cache }: Account): (frame: ChangeFrame) => Promise<void> {
  let waiting: ChangeFrame[] = [];
  let busy = false;
  return async (frame) => {
    waiting.push(frame);
    if (busy) return;
    busy = true;
    while (waiting.length > 0) {
      const frames = waiting;
      waiting = [];
      const predicate = (query: Query) => frames.some((each) => isAffected(query, each));
      // A read that is already under way may have missed the change, so it is followed by another.
      if (cache.isFetching({ predicate }) > 0)
        await cache.refetchQueries({ predicate, fetchStatus: 'fetching' }, { cancelRefetch: false });
      await cache.invalidateQueries({ predicate });
    }
    busy = false;
  };
}

export function useLiveUpdates(): void {
  const account = useAccount();
  useFollowing(async (following) => {
    const refresh = refresher(account);
    for await (const frame of account.api.overviews.changes(following)) void refresh(frame);
  });
}
