import type { BatchSummary, Client, Decision, Proposal } from '../../client/index.ts';
import { countsText, isBatchId } from '../../resources/batches.ts';
import type { Confirmation } from '../../resources/requests.ts';
import { shownStatus } from '../../resources/undo-status.ts';
import { CliError, EXIT, type ExitCode } from '../failure.ts';
import { follow } from '../follower.ts';
import type { Remote } from '../program.ts';
import { type ReviewListOptions, reviewQuery } from '../review-query.ts';
import { dim, oneLine, paragraphs, type Text } from '../text.ts';
import { suggestions, table, timestamp } from '../views/layout.ts';
import { listView } from '../views/list.ts';
import { callView } from '../views/reply.ts';
import { howToDecide, proposalView, undoView } from '../views/review.ts';
import { statusView } from '../views/status.ts';
import { waitsOf, waitsView } from '../waits.ts';

type ListOptions = ReviewListOptions<Proposal> & { mine?: true };

export async function list({ output, connection }: Remote, { mine, ...options }: ListOptions): Promise<void> {
  const query = reviewQuery<Proposal>(options);
  const client = connection.as('reviewer');
  // A program gets every row, and a person one line for each batch.
  const page = await client.proposals.list({ ...query, for: mine && 'me', rows: output.json ? undefined : 'first' });
  const batches = output.json ? [] : await batchesOf(client, page.items);
  output.result(
    page,
    listView(page, `${query.status ?? ''} proposals`.trim(), (items) => proposalTable(items, batches)),
  );
}

async function batchesOf({ overviews }: Client, proposals: Proposal[]): Promise<BatchSummary[]> {
  const batches: BatchSummary[] = [];
  for (const id of proposals.flatMap(({ batchId }) => batchId ?? [])) {
    const { kind, item } = await overviews.queueItem(id);
    if (kind === 'batch' && item.size > 1) batches.push(item);
  }
  return batches;
}

function proposalTable(proposals: Proposal[], batches: BatchSummary[]) {
  const rows = proposals.map(({ id, batchId, createdAt, subject, tool, args, ...standing }) => {
    const batch = batches.find((each) => each.id === batchId);
    return [
      batch?.id ?? id,
      statusView(batch?.status ?? shownStatus(standing)),
      timestamp(createdAt),
      oneLine(subject?.id ?? '-', 24),
      batch ? [tool, ' ', dim(countsText(batch.counts))] : callView(tool, args),
    ];
  });
  return paragraphs(
    table(['ID', 'STATUS', 'PROPOSED', 'SUBJECT', 'ACTION'], rows),
    suggestions('Before you decide:', {
      'proposals show ID': 'read its whole arguments, rationale and evidence',
      ...(batches.length > 0 && { 'batches show ID': "read a batch's rows, totals and outliers" }),
    }),
  );
}

function refuseBatch(id: string): void {
  if (isBatchId(id)) throw new CliError('usage', `This is a batch. Read and decide it with: bridle batches show ${id}`);
}

export async function show({ output, connection }: Remote, id: string): Promise<void> {
  refuseBatch(id);
  const proposal = await connection.as('reviewer').proposals.get(id);
  const view = proposalView(proposal, { whole: true });
  output.result(proposal, paragraphs(view, howToDecide(proposal)));
}

export function decide(decision: Decision['decision']) {
  return async ({ output, connection }: Remote, id: string, options: Partial<Omit<Decision, 'decision'>>) => {
    refuseBatch(id);
    const { proposals } = connection.as('reviewer');
    const digest = options.digest ?? (await proposals.get(id)).digest;
    const decided = await proposals.decide(id, { ...options, decision, digest });
    output.result(decided, answeredView(decided));
  };
}

export function confirm(decision: Confirmation['decision']) {
  return async ({ output, connection }: Remote, id: string, options: { digest?: string }) => {
    const { proposals } = connection.as('operator');
    const digest = options.digest ?? (await proposals.get(id)).digest;
    const answered = await proposals.confirm(id, { decision, digest });
    output.result(answered, answeredView(answered));
  };
}

function answeredView(proposal: Proposal): Text {
  const { id, sessionId, status } = proposal;
  const next =
    status === 'pending'
      ? 'It needs another reviewer too.'
      : status === 'confirmed'
        ? suggestions('A rule or a reviewer decides next:', { [`proposals show ${id}`]: 'see how it stands' })
        : suggestions('The agent goes on:', { [`sessions show ${sessionId}`]: 'read its reply' });
  return paragraphs(proposalView(proposal), next);
}

export async function undo({ output, connection }: Remote, id: string, body: { reason?: string }): Promise<ExitCode> {
  const client = connection.as('reviewer');
  const follower = follow(client, (await client.proposals.undo(id, body)).id, () => {});
  const session = await follower.catchUp().finally(follower.stop);
  const [waits, { undo }] = await Promise.all([waitsOf(client, session), client.proposals.get(id)]);
  const undone = undo?.status === 'undone' || (undo?.status === 'failed' ? false : null);
  output.result({ ...session, ...waits, undone }, paragraphs(undo && undoView(undo), waitsView(session, waits)));
  if (undone === null) return EXIT.waiting;
  return undone ? EXIT.ok : EXIT.failed;
}
