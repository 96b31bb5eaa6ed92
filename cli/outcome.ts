// Waiting for one turn, and printing how it went.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type ConversationItem, paginate, type SessionView } from '../client/index.ts';
import { isAtWork } from '../client/run.ts';
import { courseOf } from './course.ts';
import type { ExitCode } from './failure.ts';
import type { Output } from './output.ts';
import { lines, paragraphs, yellow } from './text.ts';
import { exitCodeOf, isTurnOpen } from './turn.ts';
import { conversationView } from './views/conversation.ts';
import { forkView } from './views/course.ts';
import { command } from './views/layout.ts';
import { checksView, replyView, turnEndView } from './views/reply.ts';
import { outageView, usageView, waitView } from './views/session.ts';
import { waitsOf, waitsView } from './waits.ts';

/** The API answers at once while a session is `waiting`. */
const OUTAGE_POLL_MS = 1000;

/** `ask` must be safe to repeat, and give the session with the `turn` and `reply` that it led to. */
export async function printOutcome(output: Output, client: Client, ask: () => Promise<SessionView>): Promise<ExitCode> {
  let session = await ask();
  let toldOf: string | undefined;
  // The API waits only so long. The same request again goes on waiting for the same turn.
  while (isAtWork(session) && isTurnOpen(session)) {
    const { id, status, outage, waits } = session;
    const awaited = outage ? `is ${outageView(outage)}` : waits.map(waitView).join(', and ');
    const until = outage?.until ?? waits.at(-1)?.until;
    if (until && until !== toldOf) output.progress(`Session ${id} ${awaited}`);
    toldOf = until ?? toldOf;
    if (status === 'waiting') await sleep(OUTAGE_POLL_MS);
    else output.progress(`Session ${id} is still working`);
    session = await ask();
  }

  const [waits, updates, course] = await Promise.all([
    waitsOf(client, session),
    updatesOf(client, session),
    courseOf(client, session),
  ]);
  output.result(
    { ...session, ...waits, updates },
    paragraphs(
      conversationView(updates),
      !session.turn && ['It has no message yet. To go on: ', command(`chat --session ${session.id}`)],
      session.reply && replyView(session.reply),
      session.turn && turnEndView(session.turn),
      session.turn?.state === 'queued' && yellow('The message is queued until the session can go on.'),
      waitsView(session, waits),
    ),
  );
  // On stderr, as a script may take stdout for the reply.
  output.progress([
    '\n',
    lines(
      session.forkOf && forkView(session.forkOf),
      course,
      session.reply && checksView(session.reply),
      `Session ${session.id} is ${session.status}: ${usageView(session.usage)}`,
    ),
  ]);
  return exitCodeOf(session);
}

/** What was added to the conversation since the previous message, leaving out the replies to that one and this one. */
async function updatesOf({ sessions }: Client, { id, turn }: SessionView): Promise<ConversationItem[]> {
  const asked = new Set<string>();
  let updates: ConversationItem[] = [];
  for await (const item of paginate((cursor) => sessions.messages(id, { cursor, limit: 1000 }))) {
    if (item.role === 'earlier') continue;
    if (item.role === 'user') {
      if (item.turnId !== turn?.turnId && !asked.has(turn?.turnId ?? '')) updates = [];
      asked.add(item.turnId);
    } else if (item.role === 'person' || !asked.has(item.turnId)) updates.push(item);
    else if (item.role === 'notice' && item.turnId === turn?.turnId) updates.push(item);
  }
  return updates;
}
