import { useMutation, useQueries, useQuery } from '@tanstack/react-query';
import { useEffect, useState } from 'react';
import type { Client, QueueRow } from '../../client/index.ts';
import type { QueueQuery } from '../../resources/overviews.ts';
import { useAccount } from '../data/account.ts';

const PAGE = 100;

export const queuePage = (api: Client, filter: QueueQuery, page = 0) => ({
  queryKey: ['queue', 'page', filter, page],
  queryFn: () => api.overviews.queue({ ...filter, cursor: `${page * PAGE}`, limit: PAGE }),
});

export const queueItem = (api: Client, id: string) => ({
  queryKey: ['queue', 'item', id],
  queryFn: () => api.overviews.queueItem(id),
});

export function useOpenCount(): number {
  return useQuery(queuePage(useAccount().api, { state: 'open' })).data?.total ?? 0;
}

const pageOf = (place: number) => Math.floor(place / PAGE);

/**
 * Reads the first page, which has the total, and those that are in view or around the item `id`. `selected` is that
 * item's offset, or -1 if it is not listed. `place` is where it was last seen.
 */
export function useQueue(filter: QueueQuery, id: string | undefined) {
  const { api } = useAccount();
  const [[from, to], setInView] = useState<[number, number]>([0, 0]);
  const [place, setPlace] = useState(0);
  const head = useQuery(queuePage(api, filter));
  const numbers = [...new Set([from, to, pageOf(place - 1), pageOf(place + 1)])].filter((page) => page > 0);
  const others = useQueries({ queries: numbers.map((page) => queuePage(api, filter, page)) });
  const rows = new Map<number, QueueRow>();
  for (const [index, { data }] of [head, ...others].entries()) {
    const start = (numbers[index - 1] ?? 0) * PAGE;
    for (const [offset, row] of data?.items.entries() ?? []) rows.set(start + offset, row);
  }

  const selected = [...rows].find(([, row]) => row.id === id)?.[0] ?? -1;
  if (selected >= 0 && selected !== place) setPlace(selected);
  const located = useQuery({
    queryKey: ['queue', 'place', filter, id],
    queryFn: () => api.overviews.queue({ ...filter, locate: id, limit: 1 }),
    enabled: id !== undefined && selected < 0 && Boolean(head.data?.next),
  }).data?.place;
  useEffect(() => {
    if (located !== undefined) setPlace(located);
  }, [located]);

  function showRange(first: number, last: number): void {
    const [nextFrom, nextTo] = [pageOf(first), pageOf(last)];
    if (nextFrom !== from || nextTo !== to) setInView([nextFrom, nextTo]);
  }
  return { head, rows, selected, place, showRange };
}

/** Whether it wins or is refused, the queue is read again. */
export function useQueueAction<Input, Result>(
  act: (api: Client, input: Input) => Promise<Result>,
  onSuccess?: (result: Result) => void,
) {
  const { api, cache } = useAccount();
  return useMutation({
    mutationFn: (input: Input) => act(api, input),
    onSuccess,
    onSettled: () => void cache.invalidateQueries({ queryKey: ['queue'] }),
  });
}
