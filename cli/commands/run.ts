import { randomUUID } from 'node:crypto';
import type { Client, NewMessage, SessionView } from '../../client/index.ts';
import { type AttachOptions, uploadAll } from '../attach.ts';
import type { ExitCode } from '../failure.ts';
import { readMessage } from '../message.ts';
import { printOutcome } from '../outcome.ts';
import type { Remote } from '../program.ts';
import type { SessionOptions } from '../turn.ts';

export async function run(
  { output, connection }: Remote,
  given: string,
  all: SessionOptions & AttachOptions,
): Promise<ExitCode> {
  const { attach, scan, extract, ...options } = all;
  const input = await readMessage(given);
  const client = connection.as('operator');
  const idempotencyKey = randomUUID();
  const message = { input, attachments: await uploadAll(client, { attach, scan, extract }) };
  return printOutcome(output, client, () => ask(client, message, options, idempotencyKey));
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
