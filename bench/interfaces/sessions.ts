// Sessions that are really run.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, NewSession, SessionView } from '../../client/index.ts';
import { must } from '../../core/session/state.ts';
import type { Stage } from './stage.ts';

const POLL_MS = 20;

export async function reaches({ sessions }: Client, id: string, status: SessionView['status']): Promise<SessionView> {
  for (; ; await sleep(POLL_MS)) {
    const session = await sessions.get(id);
    if (session.status === status) return session;
    if (session.status === 'needs_review') throw new Error(`Expected it to be ${status}: ${JSON.stringify(session)}`);
  }
}

export async function close(client: Client, id: string): Promise<string> {
  await client.sessions.close(id);
  return (await reaches(client, id, 'closed')).id;
}

export const ask = ({ sessions }: Client, input: string, options?: NewSession) =>
  sessions.create({ agent: 'clerk', input, wait: true, ...options });

/** A closed session of this many model-and-tool rounds. */
export async function readPages(client: Client, rounds: number, options?: NewSession): Promise<string> {
  const session = await ask(client, `read ${rounds}`, options);
  if (session.reply?.verified && session.usage.toolCalls === rounds) return close(client, session.id);
  throw new Error(`Expected a verified reply after ${rounds} rounds: ${JSON.stringify(session)}`);
}

export async function propose(stage: Stage, options?: NewSession) {
  const { pendingProposals } = await ask(stage.as('operator'), 'refund', options);
  return stage.as('reviewer').proposals.get(must(pendingProposals[0], 'proposal'));
}
