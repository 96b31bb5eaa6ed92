// Keeps what is on the screen current.
import { focusManager, type Query } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useMemo } from 'react';
import type { ChangeFrame } from '../../resources/overviews.ts';
import { type Account, useAccount } from './account.ts';
import { checkConnection } from './connection.ts';
import { useFollowing } from './streams.ts';

/** A list of sessions is read again page by page. It then rests this many times as long, however far it was scrolled. */
const LIST_REST = 2;
const LONGEST_REST_MS = 5000;

const otherWindows = new BroadcastChannel('bridle-changes');

const isList = ({ queryKey: [topic] }: Query) => topic === 'sessions';

function isAffected({ queryKey: [topic, id] }: Query, { all, queue, sessions }: ChangeFrame): boolean {
  if (topic === 'queue') return queue;
  return topic === 'session' && (all || sessions.includes(id as string));
}

/** Changes that arrive during a refresh make one more, so a slow connection is never starved by them. */
function refresher({ cache }: Account, affects: typeof isAffected, rest = 0): (frame: ChangeFrame) => Promise<void> {
  let waiting: ChangeFrame[] = [];
  let busy = false;
  return async (frame) => {
    waiting.push(frame);
    if (busy) return;
    busy = true;
    while (waiting.length > 0) {
      const frames = waiting;
      waiting = [];
      const predicate = (query: Query) => frames.some((each) => affects(query, each));
      const began = Date.now();
      // A read that is already under way may have missed the change, so it is followed by another.
      if (cache.isFetching({ predicate }) > 0)
        await cache.refetchQueries({ predicate, fetchStatus: 'fetching' }, { cancelRefetch: false });
      await cache.invalidateQueries({ predicate });
      if (rest > 0)
        await new Promise((resolve) => setTimeout(resolve, Math.min(rest * (Date.now() - began), LONGEST_REST_MS)));
    }
    busy = false;
  };
}

/** One window follows the changes, and tells the others. All of them share a sign-in, and so a tenant. */
export function useLiveUpdates(): void {
  const account = useAccount();
  const refreshers = useMemo(() => [refresher(account, isAffected), refresher(account, isList, LIST_REST)], [account]);
  const refresh = (frame: ChangeFrame) => {
    for (const each of refreshers) void each(frame);
  };
  const hear = useEffectEvent(({ data }: MessageEvent<ChangeFrame | 'dropped'>) => {
    if (data === 'dropped') void checkConnection();
    // A hidden tab reads everything again when it is shown.
    else if (focusManager.isFocused()) refresh(data);
  });
  useEffect(() => {
    const listener = (event: MessageEvent) => hear(event);
    otherWindows.addEventListener('message', listener);
    return () => otherWindows.removeEventListener('message', listener);
  }, []);

  useFollowing('changes', async (following) => {
    function onDrop(): void {
      following.onDrop();
      otherWindows.postMessage('dropped');
    }
    for await (const frame of account.api.overviews.changes({ ...following, onDrop })) {
      refresh(frame);
      otherWindows.postMessage(frame);
    }
  });
}
