import type { Decision, Proposal } from '../../client/index.ts';
import type { Remote } from '../program.ts';
import { type ReviewListOptions, reviewQuery } from '../review-query.ts';
import { oneLine, paragraphs } from '../text.ts';
import { suggestions, table, timestamp } from '../views/layout.ts';
import { listView } from '../views/list.ts';
import { callView } from '../views/reply.ts';
import { howToDecide, proposalView } from '../views/review.ts';
import { statusView } from '../views/status.ts';

export async function list({ output, connection }: Remote, options: ReviewListOptions<Proposal>): Promise<void> {
  const query = reviewQuery(options);
  const page = await connection.as('reviewer').proposals.list(query);
  output.result(page, listView(page, `${query.status ?? ''} proposals`.trim(), proposalTable));
}

function proposalTable(proposals: Proposal[]) {
  const rows = proposals.map(({ id, status, createdAt, subject, tool, args }) => [
    id,
    statusView(status),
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
  output.result(proposal, paragraphs(view, proposal.status === 'pending' && howToDecide(proposal)));
}

export function decide(decision: Decision['decision']) {
  return async ({ output, connection }: Remote, id: string, options: Partial<Omit<Decision, 'decision'>>) => {
    const { proposals } = connection.as('reviewer');
    const digest = options.digest ?? (await proposals.get(id)).digest;
    const decided = await proposals.decide(id, { ...options, decision, digest });
    const next = suggestions('The agent goes on:', { [`sessions show ${decided.sessionId}`]: 'read its reply' });
    output.result(decided, paragraphs(proposalView(decided), next));
  };
}
