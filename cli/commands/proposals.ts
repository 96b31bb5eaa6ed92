import type { Decision, Proposal } from '../../client/index.ts';
import type { Confirmation } from '../../resources/requests.ts';
import { shownStatus } from '../../resources/undo-status.ts';
import { EXIT, type ExitCode } from '../failure.ts';
import { follow } from '../follower.ts';
import type { Remote } from '../program.ts';
import { type ReviewListOptions, reviewQuery } from '../review-query.ts';
import { oneLine, paragraphs, type Text } from '../text.ts';
import { suggestions, table, timestamp } from '../views/layout.ts';
import { listView } from '../views/list.ts';
import { callView } from '../views/reply.ts';
import { howToDecide, proposalView, undoView } from '../views/review.ts';
import { statusView } from '../views/status.ts';
import { waitsOf, waitsView } from '../waits.ts';

type ListOptions = ReviewListOptions<Proposal> & { mine?: true };

export async function list({ output, connection }: Remote, { mine, ...options }: ListOptions): Promise<void> {
  const query = reviewQuery<Proposal>(options);
  const page = await connection.as('reviewer').proposals.list({ ...query, for: mine && 'me' });
  output.result(page, listView(page, `${query.status ?? ''} proposals`.trim(), proposalTable));
}

function proposalTable(proposals: Proposal[]) {
  const rows = proposals.map(({ id, status, createdAt, subject, tool, args, undo }) => [
    id,
    statusView(shownStatus(status, undo?.status)),
    timestamp(createdAt),
    oneLine(subject?.id ?? '-', 24),
    callView(tool, args),
  ]);
  return paragraphs(
    table(['ID', 'STATUS', 'PROPOSED', 'SUBJECT', 'ACTION'], rows),
    suggestions('Before you decide:', { 'proposals show ID': 'read its whole arguments, rationale and evidence' }),
  );
}

export async function show({ output, connection }: Remote, id: string): Promise<void> {
  const proposal = await connection.as('reviewer').proposals.get(id);
  const view = proposalView(proposal, { whole: true });
  output.result(proposal, paragraphs(view, howToDecide(proposal)));
}

export function decide(decision: Decision['decision']) {
  return async ({ output, connection }: Remote, id: string, options: Partial<Omit<Decision, 'decision'>>) => {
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
