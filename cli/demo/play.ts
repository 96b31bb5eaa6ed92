import type { Proposal, SessionView } from '../../client/index.ts';
import type { EmbeddedDatabase, Harness } from '../../index.ts';
import { CREDIT_TOOL, creditsFor, dollars, type Incident, recordIncident } from '../../seeds/index.ts';
import { follow } from '../follower.ts';
import type { Output } from '../output.ts';
import { bold, dim, indented, lines, oneLine, paragraphs, type Text } from '../text.ts';
import { table } from '../views/layout.ts';
import { replayView } from '../views/replay.ts';
import { deadLetterView, proposalView } from '../views/review.ts';
import { createTranscript } from '../views/transcript.ts';
import { waitsOf } from '../waits.ts';
import { playLearning } from './learning.ts';
import type { Showing } from './verdict.ts';

export interface Stage {
  harness: Harness;
  database: EmbeddedDatabase;
  output: Output;
  /** Ends the demo early. */
  signal: AbortSignal;
}

/** A live model may propose again and again. */
const MAX_REVIEWS = 3;

/** Plays the operator, the reviewer and the auditor of one session, then asks a question twice, and narrates it all. */
export async function play(stage: Stage): Promise<Showing> {
  const { harness, database, output } = stage;
  const { operator, reviewer, auditor } = harness.clients;
  const incident = await recordIncident(database);
  const { id } = await operator.sessions.create({ subject: { id: incident.customerId, name: incident.customer } });
  const follower = follow(operator, id, createTranscript(output.narrate));
  stage.signal.addEventListener('abort', follower.stop);
  const catchUp = async () => {
    const session = await follower.catchUp();
    stage.signal.throwIfAborted();
    return session;
  };
  const ask = async (input: string) => {
    await operator.sessions.send(id, { input });
    return catchUp();
  };

  try {
    output.narrate([bold('An operator asks, and the agent investigates'), '\n\n']);
    let session = await ask(
      `${incident.customer} has complained about ${incident.orderId}. What happened, and do we owe a credit?`,
    );
    if (session.turn?.state === 'replied') session = await ask(`Issue the credit that is due for ${incident.orderId}.`);
    for (let round = 0; round < MAX_REVIEWS && session.status === 'awaiting_approval'; round++) {
      await review(stage, session, incident);
      session = await catchUp();
    }
    const { deadLetters } = await waitsOf(operator, session);
    for (const letter of deadLetters) output.narrate(['\n', deadLetterView(letter), '\n\n']);

    const credits = await creditsFor(database, incident.complaintId);
    const rows = credits.map((each) => [each.creditId, each.complaintId, dollars(each.cents), oneLine(each.reason)]);
    const query = dim(`select * from credits where complaint_id = '${incident.complaintId}'`);
    const found = rows.length > 0 ? table(['ID', 'COMPLAINT', 'AMOUNT', 'REASON'], rows) : 'No rows.';
    output.narrate(scene("What is in the distributor's database", indented(lines(query, found))));

    output.narrate(scene('The session is closed, and an auditor replays it with no model and no tools'));
    await operator.sessions.close(id);
    const closed = await catchUp();
    const replay = await auditor.sessions.replay(id);
    output.narrate([indented(replayView(replay)), '\n\n']);

    const { items: proposals } = await reviewer.proposals.list({ sessionId: id });
    const { items: messages } = await operator.sessions.messages(id);
    const replies = messages.filter((message) => message.role === 'assistant');
    const learning = deadLetters.length === 0 ? await playLearning(stage) : null;
    return { session: closed, replies, proposals, deadLetters, credits, replay, learning };
  } finally {
    follower.stop();
  }
}

function scene(heading: string, body?: Text): Text {
  return [paragraphs(bold(heading), body), '\n\n'];
}

/** The reviewer approves a credit for the complaint in hand, and nothing else. */
async function review({ harness, output }: Stage, session: SessionView, { orderId }: Incident): Promise<void> {
  const { reviewer } = harness.clients;
  const isInScope = ({ tool, args }: Proposal) => tool === CREDIT_TOOL && args.orderId === orderId;
  for (const proposal of (await waitsOf(reviewer, session)).proposals) {
    const heading = 'A credit cannot be undone, so it waits for a reviewer, whom the demo plays';
    output.narrate(['\n', scene(heading, proposalView(proposal))]);
    const verdict = isInScope(proposal)
      ? ({ decision: 'approve' } as const)
      : ({ decision: 'reject', reason: `Only ${orderId} is under review.` } as const);
    await reviewer.proposals.decide(proposal.id, { ...verdict, digest: proposal.digest });
  }
}
