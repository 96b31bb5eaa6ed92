import type { Batch, BatchRow } from '../../client/index.ts';
import { sumText, totalName, totalsOf } from '../../features/scripts/batches/totals.ts';
import { visible } from '../ui/format.ts';
import { Tile } from '../ui/layout.tsx';

interface Props {
  batch: Batch;
  name: string;
  rows: BatchRow[];
  note?: string;
}

export function Totals({ batch, name, rows, note }: Props) {
  return (
    <div className="tiles batch-totals" role="status" aria-label="Totals">
      <Tile name={name} value={rows.length.toLocaleString('en')} note={note} />
      {totalsOf(batch.columns, rows).map((total) => (
        <Tile key={totalName(total)} name={visible(`Total ${totalName(total)}`)} value={sumText(total)} />
      ))}
    </div>
  );
}
