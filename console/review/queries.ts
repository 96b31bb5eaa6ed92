import { useMutation, useQueries, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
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

/** Reads the first page, which has the total, and those that are in view. */
export function useQueue(filter: QueueQuery) {
  const { api } = useAccount();
  const [[from, to], setInView] = useState<[number, number]>([0, 0]);
  const head = useQuery(queuePage(api, filter));
  const numbers = [...new Set([from, to])].filter((page) => page > 0);
  const others = useQueries({ queries: numbers.map((page) => queuePage(api, filter, page)) });
  const rows = new Map<number, QueueRow>();
  for (const [index, { data }] of [head, ...others].entries()) {
    const start = (numbers[index - 1] ?? 0) * PAGE;
    for (const [place, row] of data?.items.entries() ?? []) rows.set(start + place, row);
  }
  function showRange(first: number, last: number): void {
    const [nextFrom, nextTo] = [Math.floor(first / PAGE), Math.floor(last / PAGE)];
    if (nextFrom !== from || nextTo !== to) setInView([nextFrom, nextTo]);
  }
  return { head, rows, showRange };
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
