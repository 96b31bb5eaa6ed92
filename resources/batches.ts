// Proposals that share a `batchId` are one item wherever a person is shown what waits.
import type { Proposal } from '../core/types/resources.ts';
import type { BatchSummary } from './overviews.ts';

type Status = Proposal['status'];

const BY_URGENCY: Status[] = ['pending', 'approved', 'failed', 'executed', 'rejected', 'expired', 'withdrawn'];

export function tallyOf(counts: BatchSummary['counts']): Pick<BatchSummary, 'status' | 'size' | 'counts'> {
  const size = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return { status: BY_URGENCY.find((status) => counts[status]) ?? 'withdrawn', size, counts };
}

/** As in "2 pending, 1,298 executed". */
export const countsText = (counts: BatchSummary['counts']): string =>
  BY_URGENCY.flatMap((status) => (counts[status] ? `${counts[status].toLocaleString('en')} ${status}` : [])).join(', ');

export const isBatchId = (id: string) => id.startsWith('batch_');

/** A batch is named after the first proposal that joined it. */
export const firstRowOf = (batchId: string) => batchId.replace('batch', 'proposal');
