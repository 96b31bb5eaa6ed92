import {
  type BatchSummary,
  type Client,
  type DeadLetter,
  type Escalation,
  type Proposal,
  paginate,
  type QueueRow,
  type SessionView,
} from '../client/index.ts';
import { paragraphs, type Text, yellow } from './text.ts';
import { pauseView } from './views/budgets.ts';
import { escalationView, howToHelp } from './views/handover.ts';
import { suggestions } from './views/layout.ts';
import { howToAnswer, pausedView } from './views/paused.ts';
import { batchWaitView, deadLetterView, howToDecide, howToResolve, proposalView } from './views/review.ts';
import { waitView } from './views/session.ts';

/** What a session needs from a person before it can go on. */
export interface Waits {
  /** Those that are not rows of `batches`. */
  proposals: Proposal[];
  batches: BatchSummary[];
  deadLetters: DeadLetter[];
  escalation: Escalation | null;
}

export async function waitsOf(client: Client, session: SessionView): Promise<Waits> {
  const [undecided, deadLetters, escalation] = await Promise.all([
    undecidedOf(client, session),
    Promise.all(session.openDeadLetters.map((id) => client.deadLetters.get(id))),
    escalationOf(client, session),
  ]);
  return { ...undecided, deadLetters, escalation };
}

async function undecidedOf(client: Client, { id: sessionId, pendingProposals }: SessionView) {
  const rows: QueueRow[] = [];
  const read = (cursor?: string) => client.overviews.queue({ sessionId, kind: 'proposal', cursor });
  if (pendingProposals.length > 0) for await (const row of paginate(read)) rows.push(row);
  return {
    proposals: await Promise.all(rows.filter(({ batch }) => !batch).map(({ id }) => client.proposals.get(id))),
    batches: rows.flatMap(({ batch }) => batch ?? []),
  };
}

async function escalationOf({ escalations }: Client, { id, escalationId }: SessionView): Promise<Escalation | null> {
  if (!escalationId) return null;
  for await (const each of paginate((cursor) => escalations.list({ sessionId: id, cursor }))) {
    if (each.id === escalationId) return each;
  }
  return null;
}

/** Each wait with the commands that end it. It is empty if there are none. */
export function waitsView(
  session: SessionView,
  { proposals, batches, deadLetters, escalation }: Waits,
  decide = howToDecide,
): Text {
  const parts = [
    ...proposals.flatMap((proposal) => [proposalView(proposal), decide(proposal)]),
    ...batches.map(batchWaitView),
    ...deadLetters.flatMap((letter) => [deadLetterView(letter), howToResolve(letter)]),
    ...session.pendingInputs.flatMap((input) => [pausedView(input), howToAnswer(session.id, input)]),
    ...session.waits.map((wait) => yellow(`The agent ${waitView(wait)}. A message wakes it.`)),
  ];
  if (escalation) parts.push(escalationView(escalation), howToHelp(escalation));
  if (session.exhausted) parts.push(pauseView(session, session.exhausted));
  else if (session.status === 'suspended') {
    parts.push(suggestions('The session is suspended:', { [`sessions resume ${session.id}`]: 'let it go on' }));
  }
  return parts.length > 0 && paragraphs(...parts);
}
