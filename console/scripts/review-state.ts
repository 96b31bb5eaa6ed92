// What one reviewer has been shown of a batch, and what they have struck.
import { useMemo, useState } from 'react';
import type { Batch, BatchRow } from '../../client/index.ts';

export const isPending = ({ status }: BatchRow) => status === 'pending';

/** A row that joins or is edited while the table is open stays out of it, and so out of the decision, until asked for. */
export function useShownRows({ rows }: Batch) {
  const digestsNow = () => new Set(rows.map(({ digest }) => digest));
  const [read, setRead] = useState(digestsNow);
  const shown = useMemo(() => rows.filter((row) => !isPending(row) || read.has(row.digest)), [rows, read]);
  return { shown, withheld: rows.length - shown.length, showAll: () => setRead(digestsNow()) };
}

/** The ids last as long as the tab, so that opening one row by itself loses nothing. */
export function useStruck(batchId: string) {
  const key = `struck ${batchId}`;
  const [struck, setStruck] = useState(() => new Set(sessionStorage.getItem(key)?.split(' ')));
  function strike(rows: BatchRow[], to: boolean): void {
    const next = new Set(struck);
    for (const { id } of rows) next[to ? 'add' : 'delete'](id);
    sessionStorage.setItem(key, [...next].join(' '));
    setStruck(next);
  }
  return { struck, strike };
}
