import { CliError } from '../../../../cli/failure.ts';
import type { Remote } from '../../../../cli/program.ts';
import { listView } from '../../../../cli/views/list.ts';
import type { BatchRow } from '../schema.ts';
import { rowsNamed, rowsSeen, seenCodeOf } from './seen.ts';
import { batchTable, batchView, decidedView } from './views.ts';

interface ListOptions {
  state: 'open' | 'done' | 'all';
  session?: string;
  limit: number;
  cursor?: string;
}

export async function list({ output, connection }: Remote, { state, session, ...paging }: ListOptions): Promise<void> {
  const query = { ...paging, state: state === 'all' ? undefined : state, sessionId: session };
  const page = await connection.as('reviewer').batches.list(query);
  output.result(page, listView(page, `${query.state ?? ''} batches`.trim(), batchTable));
}

export async function show({ output, connection }: Remote, id: string): Promise<void> {
  const batch = await connection.as('reviewer').batches.get(id);
  const seen = seenCodeOf(batch.rows);
  output.result({ ...batch, seen }, batchView(batch, seen));
}

const quoted = (rows: BatchRow[]) => rows.map(({ id, digest }) => ({ id, digest }));

export function decide(verdict: 'approve' | 'reject') {
  return async (
    { output, connection }: Remote,
    id: string,
    { seen, strike: names = [], reason }: { seen: string; strike?: string[]; reason?: string },
  ): Promise<void> => {
    const { batches } = connection.as('reviewer');
    const rows = rowsSeen(await batches.get(id), seen);
    const pending = rows.filter(({ status }) => status === 'pending');
    if (pending.length === 0) throw new CliError('already_decided', 'None of the rows that you read is pending.');
    const struck = verdict === 'reject' ? new Set(pending) : rowsNamed(rows, names);
    const approve = pending.filter((row) => !struck.has(row) && !row.approvedByYou);
    if (approve.length + struck.size === 0)
      throw new CliError('already_decided', 'You have approved these rows; they need another reviewer too.');
    const after = await batches.decide(id, { approve: quoted(approve), strike: quoted([...struck]), reason });
    output.result(after, decidedView(after, { approved: approve, struck: struck.size, seen: rows.length }));
  };
}
