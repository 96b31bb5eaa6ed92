import type { InfiniteData, UseInfiniteQueryResult } from '@tanstack/react-query';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import type { Page } from '../../client/index.ts';
import { useKept } from '../data/kept.ts';
import { focusDetail } from './layout.tsx';

interface Props {
  label: string;
  count: number;
  /** Every row is this high, so any part of the list can be reached without laying out the rest. */
  rowHeight: number;
  /** Of each row. With them, the rows in view stay put when others come or go above them. */
  ids?: string[];
  /** -1 for none. */
  selected: number;
  /** Asked to move the selection, by key. */
  onStep(by: 1 | -1): void;
  onRange?(first: number, last: number): void;
  row(index: number): ReactNode;
}

/** Renders only the rows in view. It opens where it was last left at the same address. */
export function VirtualList({ label, count, rowHeight, ids, selected, onStep, onRange, row }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const offsets = useKept(`offsets of ${label}`, new Map<string, number>()).get();
  const address = location.pathname + location.search;
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    initialOffset: () => offsets.get(address) ?? 0,
    overscan: 8,
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();
  const [first, last] = [items[0]?.index ?? 0, items.at(-1)?.index ?? 0];
  const report = useEffectEvent(() => onRange?.(first, last));

  const shownIds = useRef(ids);
  useLayoutEffect(() => {
    const [element, before] = [scroller.current, shownIds.current];
    shownIds.current = ids;
    if (!element?.scrollTop || !ids || !before) return;
    const top = Math.floor(element.scrollTop / rowHeight);
    const movedTo = ids.indexOf(before[top] ?? '');
    if (movedTo >= 0 && movedTo !== top) element.scrollTop += (movedTo - top) * rowHeight;
  }, [ids, rowHeight]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: these are what is reported
  useEffect(() => report(), [first, last, count]);
  useEffect(() => {
    if (selected >= 0) virtualizer.scrollToIndex(selected);
  }, [selected, virtualizer]);
  useHotkeys('j, k', ({ code }) => {
    focusDetail();
    onStep(code === 'KeyJ' ? 1 : -1);
  });
  function stepByArrow({ key }: KeyboardEvent): void {
    scroller.current?.focus({ preventScroll: true });
    onStep(key === 'ArrowDown' ? 1 : -1);
  }
  // The arrows scroll whatever else has the focus.
  useHotkeys('down, up', stepByArrow, {
    preventDefault: true,
    ignoreEventWhen: ({ target }) => target !== document.body && !scroller.current?.contains(target as Node),
  });

  return (
    <div
      ref={scroller}
      className="scroller"
      tabIndex={-1}
      onScroll={({ currentTarget }) => offsets.set(address, currentTarget.scrollTop)}
    >
      <ol className="virtual" aria-label={label} style={{ height: virtualizer.getTotalSize() }}>
        {items.map(({ index, start }) => (
          <li
            key={index}
            aria-posinset={index + 1}
            aria-setsize={count}
            style={{ height: rowHeight, transform: `translateY(${start}px)` }}
          >
            {row(index)}
          </li>
        ))}
      </ol>
    </div>
  );
}

const READ_AHEAD_ROWS = 30;

export const BY_CURSOR = {
  initialPageParam: undefined as string | undefined,
  getNextPageParam: ({ next }: Page<unknown>) => next,
};

/** The items of a paged read, with further pages read until there are enough past the row `lastShown`. */
export function usePages<Item>(query: UseInfiniteQueryResult<InfiniteData<Page<Item>>>, lastShown: number): Item[] {
  const { data, hasNextPage, isFetching, isError, isPaused, fetchNextPage } = query;
  const items = data?.pages.flatMap((page) => page.items) ?? [];
  const due = hasNextPage && !isFetching && !isError && !isPaused && items.length < lastShown + READ_AHEAD_ROWS;
  // biome-ignore lint/correctness/useExhaustiveDependencies: an empty page calls for another too
  useEffect(() => {
    if (due) void fetchNextPage();
  }, [due, data, fetchNextPage]);
  return items;
}
