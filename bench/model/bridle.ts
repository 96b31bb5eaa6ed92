// One task in one session, driven through the HTTP API, with a reviewer who approves everything.
import { setTimeout as sleep } from 'node:timers/promises';
import { createCustomerClient, paginate, type SessionEvent, type SessionView } from '../../client/index.ts';
import type { Config, Harness, Model } from '../../index.ts';
import { createTestHarness } from '../../testing/index.ts';
import { MAX_CALLS } from './bare.ts';
import type { Agent, Ending, Task } from './task.ts';

const POLL_MS = 200;

export async function withHarness<Result>(
  model: Model,
  config: Config,
  work: (harness: Harness) => Promise<Result>,
): Promise<Result> {
  const limits = { modelCallsPerTurn: MAX_CALLS };
  const harness = await createTestHarness({ ...config, models: { fetch: model }, limits });
  return work(harness).finally(harness.close);
}

export async function playInBridle(
  harness: Harness,
  { name: agent, audience }: Pick<Agent, 'name' | 'audience'>,
  { input, subject }: Pick<Task, 'input' | 'subject'>,
): Promise<Ending & { events: SessionEvent[] }> {
  const { sessions } = harness.clients.operator;
  const { id } = await sessions.create({ agent, audience, subject, input });
  const session = await settled(harness, id);
  const ending = await endingOf(harness, session);
  // Nothing of this task may still run when the next one has its data.
  await sessions.close(id);
  while ((await sessions.get(id)).status !== 'closed') await sleep(POLL_MS);

  const events = await eventsOf(harness, id);
  const refusals = events.filter(
    ({ type, data }) =>
      (type === 'agent.tool_refused' || type === 'openclaw.action_rejected') && data.code === 'policy_denied',
  );
  return { ...ending, refusedByPolicy: refusals.length, events };
}

/** The harness caps a turn, and the outcome of a review starts another, so the task's cap is kept here. It leaves out the judge's calls. */
async function isOverCap(harness: Harness, { id, usage }: SessionView): Promise<boolean> {
  if (usage.modelCalls <= MAX_CALLS) return false;
  return (await eventsOf(harness, id)).filter(({ type }) => type === 'agent.model_responded').length > MAX_CALLS;
}

export async function eventsOf({ clients }: Harness, id: string): Promise<SessionEvent[]> {
  const events: SessionEvent[] = [];
  for await (const event of paginate((cursor) => clients.operator.sessions.events(id, { cursor }))) events.push(event);
  return events;
}

async function settled(harness: Harness, id: string): Promise<SessionView> {
  const { operator, reviewer } = harness.clients;
  for (let seen = -1; ; await sleep(POLL_MS)) {
    const session = await operator.sessions.get(id);
    const isAtRest = session.status !== 'running' && session.turn && session.seq === seen;
    seen = session.seq;
    if (await isOverCap(harness, session)) return session;
    if (!isAtRest) continue;
    const [waiting] = session.pendingProposals;
    if (!waiting) return session;
    const { digest } = await reviewer.proposals.get(waiting);
    await reviewer.proposals.decide(waiting, { decision: 'approve', digest });
  }
}

async function endingOf(harness: Harness, session: SessionView): Promise<Ending> {
  const { id, audience, status, turn, reply } = session;
  if (await isOverCap(harness, session)) return { reply: null, failure: 'step_limit' };
  if (turn?.state === 'handed_over') return { reply: null, handedOver: true };
  if (turn?.state !== 'replied' || !reply) return { reply: null, failure: turn?.failure ?? status };
  if (audience !== 'customer') return { reply: reply.text, verified: reply.verified };

  const { token } = await harness.clients.operator.sessions.customerToken(id);
  const last = (await createCustomerClient({ url: harness.url, token }).messages()).items.at(-1);
  if (last?.role !== 'assistant') return { reply: null, failure: 'withheld from the customer' };
  return { reply: last.text, verified: reply.verified };
}
