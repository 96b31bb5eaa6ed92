// What a caller can do with a job.
import { setImmediate as breathe } from 'node:timers/promises';
import { ulid } from 'ulid';
import { requireModels } from '../../activities/agents.ts';
import type { ApiServices } from '../../api/context.ts';
import { profileFor, termsOf } from '../../api/sessions.ts';
import { FROM_API } from '../../core/events/index.ts';
import { must } from '../../core/session/state.ts';
import type { Actor, Profile } from '../../core/types/identity.ts';
import { quoteFor } from '../../models/quote.ts';
import { redact } from '../../privacy/redact.ts';
import { exhaustedOf } from '../../resources/views.ts';
import { ifErased, LATEST } from '../../store/journal.ts';
import { pausedSessions, setPoolCaps } from '../../store/spend.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { messagesOf } from './messages.ts';
import type { Runner } from './runner.ts';
import { DEFAULT_CONCURRENCY, type Job, type JobChange, type JobResult, type NewJob } from './schema.ts';
import {
  addJob,
  getJob,
  jobNamed,
  markCancelled,
  requeue,
  type StoredRow,
  setConcurrency,
  type Work,
} from './store.ts';

export interface JobServices extends ApiServices {
  runner: Runner;
}

/** Every row would fail for want of a price, so the job is refused instead. */
async function requirePrice(services: ApiServices, profile: Profile): Promise<void> {
  const [first] = services.agents(profile).models.fetch;
  if (!first || !('model' in first) || (await quoteFor(first, 1)).priced) return;
  const problem = "the agent's model has no known price. Give it a `price`, or cap tokens";
  throw new BridleError('invalid_request', `budget.usd: ${problem}`);
}

/** Throws for whatever would keep a row from starting. */
async function workOf(services: ApiServices, actor: Actor, asked: NewJob): Promise<Work> {
  const { name, input, rows, subjectColumn, concurrency, budget, retry, ...given } = asked;
  const messages = messagesOf(asked);
  const profile = profileFor(services, actor, { ...given, subject: subjectColumn });
  requireModels(services.agents(profile));
  termsOf(given);
  if (budget?.usd !== undefined) await requirePrice(services, profile);
  for (const message of services.policies(actor.tenant).redacts ? messages : []) {
    message.input = redact(message.input);
    await breathe();
  }
  const shared = { ...given, agent: profile.agent, audience: given.audience ?? 'operator' };
  return {
    name,
    digest: digestOf([name, input, rows, subjectColumn ?? null, shared]),
    terms: { actor, shared },
    messages,
  };
}

/** Starts the job, or resumes the one that the same request has started. */
export async function createJob(services: JobServices, actor: Actor, asked: NewJob): Promise<Job> {
  const scope = services.store.scope(actor.tenant);
  const work = await workOf(services, actor, asked);
  if (!(await jobNamed(scope, work.name))) {
    const id = ulid();
    // The caps come first, as another process may start a row at once.
    if (asked.budget) await setPoolCaps(scope, id, asked.budget, actor.id);
    await addJob(scope, id, work, asked.concurrency ?? DEFAULT_CONCURRENCY);
  }
  const { id, digest } = must(await jobNamed(scope, work.name), 'job');
  if (digest !== work.digest) {
    const message = `name: job ${id} has this name, with other rows, another message or other options`;
    throw new BridleError('idempotency_key_reused', message, { jobId: id });
  }
  await applyChange(services, actor, id, asked);
  if (asked.retry) await requeue(scope, id, work, asked.retry === 'all');
  return advanced(services, actor, id);
}

export async function resumeJob(services: JobServices, actor: Actor, id: string, change: JobChange): Promise<Job> {
  await applyChange(services, actor, id, change);
  return advanced(services, actor, id);
}

export async function cancelJob(services: JobServices, actor: Actor, id: string): Promise<Job> {
  await getJob(services.store.scope(actor.tenant), id);
  await markCancelled(services.store.scope(actor.tenant), id);
  return advanced(services, actor, id);
}

async function advanced({ store, runner }: JobServices, { tenant }: Actor, id: string): Promise<Job> {
  await runner.advance(id);
  return getJob(store.scope(tenant), id);
}

/** Also resumes the sessions that a shared cap has paused. One that still lacks room pauses again, at no cost. */
async function applyChange({ store }: ApiServices, actor: Actor, id: string, { budget, concurrency }: JobChange) {
  const { tenant } = actor;
  const scope = store.scope(tenant);
  const job = await getJob(scope, id);
  const caps = { ...job.budget, ...budget };
  if (digestOf(caps) !== digestOf(job.budget)) await setPoolCaps(scope, id, caps, actor.id);
  if (concurrency) await setConcurrency(scope, id, concurrency);
  for (const paused of [...(await pausedSessions(scope, 'pool')), ...(await pausedSessions(scope, 'tenantDay'))]) {
    await store.journal.withSession({ tenant, id: paused }, LATEST, async (session, append) => {
      if (session.identity.pool !== id || session.closing || !exhaustedOf(session)) return;
      await append(FROM_API, { type: 'agent.session.resumed', data: { actor: actor.id } });
    });
  }
}

/** The reply is read from the session, so that erasing the session erases the result. */
export async function resultOf({ store }: ApiServices, tenant: string, stored: StoredRow): Promise<JobResult> {
  const { standing, usage, ...row } = stored;
  const { outcome = null, reason = null, effects = [], turnId } = standing;
  const reply =
    row.sessionId && turnId
      ? await store.journal
          .withSession({ tenant, id: row.sessionId }, LATEST, ({ turns }) => turns.get(turnId)?.reply)
          .catch(ifErased(() => undefined))
      : undefined;
  return {
    ...{ ...row, outcome, reason, effects },
    reply: reply?.text ?? null,
    output: reply?.output,
    costUsd: usage?.unpricedCalls ? null : (usage?.costUsd ?? 0),
    tokens: usage ? usage.inputTokens + usage.outputTokens : 0,
  };
}
