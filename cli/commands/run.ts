import { randomUUID } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type ConversationItem, type NewMessage, paginate, type SessionView } from '../../client/index.ts';
import { type AttachOptions, uploadAll } from '../attach.ts';
import { CliError, type ExitCode } from '../failure.ts';
import type { Remote } from '../program.ts';
import { paragraphs, yellow } from '../text.ts';
import { exitCodeOf, isAtWork, isTurnOpen, type SessionOptions } from '../turn.ts';
import { conversationView } from '../views/conversation.ts';
import { checksView, replyView, turnEndView } from '../views/reply.ts';
import { outageView, usageView } from '../views/session.ts';
import { waitsOf, waitsView } from '../waits.ts';

/** The API answers at once while a session waits for its provider. */
const OUTAGE_POLL_MS = 1000;

export async function run(
  { output, connection }: Remote,
  given: string,
  all: SessionOptions & AttachOptions,
): Promise<ExitCode> {
  const { attach, scan, extract, ...options } = all;
  const input = given === '-' ? (await readText(process.stdin)).trimEnd() : given;
  if (!input.trim()) throw new CliError('usage', 'The message is empty; give it as an argument, or on stdin with -.');
  const client = connection.as('operator');
  const idempotencyKey = randomUUID();
  const message = { input, attachments: await uploadAll(client, { attach, scan, extract }) };

  let session = await ask(client, message, options, idempotencyKey);
  let toldOf: string | undefined;
  // The API waits only so long. The same request again goes on waiting for the same turn.
  while (isAtWork(session) && isTurnOpen(session)) {
    const { id, status, outage } = session;
    if (outage && outage.until !== toldOf) output.progress([`Session ${id} is `, outageView(outage)]);
    toldOf = outage?.until ?? toldOf;
    if (status === 'waiting') await sleep(OUTAGE_POLL_MS);
    else output.progress(`Session ${id} is still working`);
    session = await ask(client, message, options, idempotencyKey);
  }

  const [waits, updates] = await Promise.all([waitsOf(client, session), updatesOf(client, session)]);
  output.result(
    { ...session, ...waits, updates },
    paragraphs(
      conversationView(updates),
      session.reply && replyView(session.reply),
      session.turn && turnEndView(session.turn),
      session.turn?.state === 'queued' && yellow('The message is queued until the session can go on.'),
      waitsView(session, waits),
    ),
  );
  // On stderr, as a script may take stdout for the reply.
  const checks = session.reply && checksView(session.reply);
  output.progress([
    '\n',
    checks && [checks, '\n'],
    `Session ${session.id} is ${session.status}: ${usageView(session.usage)}`,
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

/** The session, with the `turn` and `reply` that belong to this message. */
async function ask(
  { sessions }: Client,
  message: NewMessage,
  { session: id, ...identity }: SessionOptions,
  idempotencyKey: string,
): Promise<SessionView> {
  if (!id) return sessions.create({ ...identity, ...message, wait: true }, { idempotencyKey });
  const { sessionId, status, reply, ...turn } = await sessions.send(id, { ...message, wait: true }, { idempotencyKey });
  return { ...(await sessions.get(sessionId)), status, reply, turn };
}
