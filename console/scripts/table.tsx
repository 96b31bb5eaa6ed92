import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp, TriangleAlert } from 'lucide-react';
import { type KeyboardEvent, useEffect, useId, useMemo, useRef, useState } from 'react';
import type { Batch, BatchRow } from '../../client/index.ts';
import { cellText, valueAt } from '../../features/scripts/batches/columns.ts';
import { shownStatus } from '../../resources/undo-status.ts';
import { Badge, Status } from '../ui/badge.tsx';
import { visible } from '../ui/format.ts';
import { isPending } from './review-state.ts';

const ROW_HEIGHT = 36;
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 };
const COLLATOR = new Intl.Collator(undefined, { numeric: true });

const noteOn = ({ flags, failure, result, decision, dryRun }: BatchRow) =>
  failure ?? (flags.map(({ detail }) => detail).join('. ') || result || decision?.reason || dryRun?.text || '');

interface Heading {
  name: string;
  /** In characters. */
  width: number;
  numeric?: boolean;
  keyOf(row: BatchRow): string | number;
}

function headingsOf({ columns, rows }: Batch): Heading[] {
  const ofArguments = columns.map(({ name, path, numeric }): Heading => {
    const textOf = ({ args }: BatchRow) => cellText(valueAt(args, path));
    const longest = rows.reduce((most, row) => Math.max(most, textOf(row).length), name.length + 2);
    return {
      name,
      numeric,
      width: Math.min(longest + 4, 40),
      keyOf: numeric ? (row) => Number(textOf(row)) || 0 : textOf,
    };
  });
  return [
    { name: 'Row', width: 11, keyOf: ({ number }) => number },
    ...ofArguments,
    { name: 'Status', width: 13, keyOf: ({ status }) => status },
    { name: 'Note', width: 22, keyOf: (row) => (row.flags.length > 0 ? '0' : '1') + noteOn(row) },
  ];
}

const compare = (a: string | number, b: string | number) =>
  typeof a === 'number' && typeof b === 'number' ? a - b : COLLATOR.compare(`${a}`, `${b}`);

interface Props {
  batch: Batch;
  rows: BatchRow[];
  struck: Set<string>;
  /** Without it, nothing can be struck. */
  onStrike?(rows: BatchRow[], to: boolean): void;
  selectedId?: string;
  onSelect(id: string): void;
}

/** Renders only the rows in view. The focus stays on the table, as a row that had it could be scrolled away. */
export function RowTable({ batch, rows, struck, onStrike, selectedId, onSelect }: Props) {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [{ by, way }, setOrder] = useState({ by: 0, way: 1 });
  const headings = useMemo(() => headingsOf(batch), [batch]);
  const sorted = useMemo(() => {
    const keyed = rows.map((row) => ({ row, key: headings[by]?.keyOf(row) ?? 0 }));
    return keyed.sort((a, b) => way * compare(a.key, b.key)).map(({ row }) => row);
  }, [rows, headings, by, way]);
  const virtualizer = useVirtualizer({
    count: sorted.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: ROW_HEIGHT,
    scrollPaddingStart: ROW_HEIGHT,
    overscan: 8,
    useFlushSync: false,
  });
  const items = virtualizer.getVirtualItems();
  const selected = sorted.findIndex((row) => row.id === selectedId);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new order shows its start, and only a new choice moves it
  useEffect(() => virtualizer.scrollToOffset(0), [by, way]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: as above
  useEffect(() => {
    if (selected >= 0) virtualizer.scrollToIndex(selected);
  }, [selectedId]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
    const [row, step] = [sorted[selected], STEPS[event.key]];
    if (step) {
      const next = sorted[Math.max(0, Math.min(sorted.length - 1, selected + step))];
      if (next) onSelect(next.id);
    } else if (event.key !== ' ') return;
    else if (row && isPending(row)) onStrike?.([row], !struck.has(row.id));
    event.preventDefault();
  }

  const gap = (height: number) => height > 0 && <tr aria-hidden style={{ height }} />;
  const Arrow = way > 0 ? ArrowUp : ArrowDown;
  return (
    <div ref={scroller} className="batch-table card">
      <table
        // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA makes a grid of a table
        role="grid"
        aria-label="Rows"
        aria-rowcount={sorted.length + 1}
        aria-activedescendant={items.some(({ index }) => index === selected) ? `${id}${selected}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
        style={{ minWidth: `${headings.reduce((sum, { width }) => sum + width, 0)}ch` }}
      >
        <thead>
          <tr aria-rowindex={1}>
            {headings.map(({ name, width, numeric }, index) => (
              <th
                key={index === 0 || index >= headings.length - 2 ? name : `args ${name}`}
                className={numeric ? 'numeric' : undefined}
                style={{ width: index < headings.length - 1 ? `${width}ch` : undefined }}
                aria-sort={index !== by ? undefined : way > 0 ? 'ascending' : 'descending'}
              >
                <button type="button" onClick={() => setOrder({ by: index, way: index === by ? -way : 1 })}>
                  <span className="ellipsis">{visible(name)}</span>
                  {index === by && <Arrow aria-hidden />}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {gap((items[0]?.index ?? 0) * ROW_HEIGHT)}
          {items.map(({ index }) => {
            const row = sorted[index] as BatchRow;
            const isStruck = isPending(row) && struck.has(row.id);
            return (
              <tr
                key={row.id}
                id={`${id}${index}`}
                aria-rowindex={index + 2}
                aria-selected={index === selected}
                className={isStruck ? 'struck' : undefined}
                style={{ height: ROW_HEIGHT }}
                onClick={() => onSelect(row.id)}
              >
                <Cells batch={batch} row={row} isStruck={isStruck} onStrike={onStrike} />
              </tr>
            );
          })}
          {gap((sorted.length - 1 - (items.at(-1)?.index ?? -1)) * ROW_HEIGHT)}
        </tbody>
      </table>
    </div>
  );
}

function Cells({
  batch,
  row,
  isStruck,
  onStrike,
}: Pick<Props, 'batch' | 'onStrike'> & { row: BatchRow; isStruck: boolean }) {
  const { number, flags, args, deadLetterId } = row;
  return (
    <>
      <td>
        {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is there while the row can be struck */}
        <label className="row tight">
          {onStrike && (
            <input
              type="checkbox"
              tabIndex={-1}
              aria-label={`Keep row ${number}`}
              disabled={!isPending(row)}
              checked={isPending(row) && !isStruck}
              onChange={() => onStrike([row], !isStruck)}
              onFocus={({ currentTarget }) => currentTarget.closest('table')?.focus({ preventScroll: true })}
            />
          )}
          {number}
          {flags.length > 0 && <TriangleAlert role="img" aria-label="Flagged" />}
        </label>
      </td>
      {batch.columns.map(({ name, path, numeric }) => (
        <td
          key={name}
          className={`argument-cell ${numeric ? 'numeric' : ''} ${flags.some(({ column }) => column === name) ? 'outlier' : ''}`}
        >
          {visible(cellText(valueAt(args, path)))}
        </td>
      ))}
      <td>{isStruck ? <Badge>Struck</Badge> : <Status of={deadLetterId ? 'needs_review' : shownStatus(row)} />}</td>
      <td className={flags.length > 0 ? 'flagged' : 'soft'}>{visible(noteOn(row))}</td>
    </>
  );
}
