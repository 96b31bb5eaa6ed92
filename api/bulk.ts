// Each item commits by itself, as the fact that a single request would commit, so the same rules admit or refuse it.
import type { z } from 'zod';
import { FROM_API } from '../core/events/index.ts';
import { must } from '../core/session/state.ts';
import type { Actor } from '../core/types/identity.ts';
import type { BulkPage, BulkResult, bulkResume, bulkRetry } from '../resources/bulk.ts';
import { LATEST } from '../store/journal.ts';
import { listReviewItems, listSessions } from '../store/listings.ts';
import { BridleError } from '../values/errors.ts';
import type { ApiServices } from './context.ts';
import { resolutionOf } from './dead-letters.ts';
import { asResumed, heldAgain, type Resumed } from './resumed.ts';

type Outcome = 'done' | 'no_match' | { code: string; detail: string };

const IN_DOUBT = { code: 'outcome_unknown', detail: 'It may have taken effect. Check, and resolve it by itself' };
const NEEDS_QUORUM = { code: 'needs_quorum', detail: 'Your approval is recorded; it needs another reviewer too' };
const STILL_CAPPED = { code: 'budget_exhausted', detail: 'A cap paused it again. Its budget says which' };
const EVENTS_LOST = {
  code: 'events_lost',
  detail: 'Its log lost events, so it could repeat an effect. Check it, and resume it by itself or by that reason',
};

async function tally<Item extends { id: string }>(
  items: Item[],
  act: (item: Item) => Promise<Outcome>,
): Promise<BulkResult> {
  const result: BulkResult = { done: 0, left: [] };
  for (const item of items) {
    const outcome = await act(item).catch((error): Outcome => {
      if (!(error instanceof BridleError)) throw error;
      return { code: error.code, detail: error.message };
    });
    if (outcome === 'done') result.done += 1;
    else if (outcome !== 'no_match') result.left.push({ id: item.id, ...outcome });
  }
  return result;
}

/** The cursor holds the time of the first request, or calls that fail again would be retried without end. */
export async function retryDeadLetters(
  { store }: ApiServices,
  actor: Actor,
  { kind, tool, agent, sessionId, since, reason, limit, cursor }: z.output<typeof bulkRetry>,
): Promise<BulkPage> {
  const { tenant } = actor;
  const [position, began = Date.now()] = cursor?.split('_') ?? [];
  const query = { status: 'open', sessionId, limit, cursor: position };
  const { items, next } = await listReviewItems(store.scope(tenant), 'dead_letter', query);
  const earlier = items.filter(({ createdAt }) => Date.parse(createdAt) <= Number(began));
  const matching = earlier.filter(
    (letter) =>
      (!kind || letter.kind === kind) &&
      (!tool || letter.tool === tool) &&
      (!since || Date.parse(letter.createdAt) >= Date.parse(since)),
  );
  const result = await tally(matching, (letter) =>
    store.journal.withSession({ tenant, id: letter.sessionId }, LATEST, async (session, append): Promise<Outcome> => {
      if (agent && session.identity.agent !== agent) return 'no_match';
      if (must(session.deadLetters.get(letter.id), letter.id).reason === 'outcome_unknown') return IN_DOUBT;
      const fact = resolutionOf(session, { actor }, letter.id, { action: 'retry', reason });
      await append(FROM_API, fact);
      return fact.type === 'agent.retry_endorsed' ? NEEDS_QUORUM : 'done';
    }),
  );
  return { ...result, next: next && earlier.length > 0 ? `${next}_${began}` : null };
}

export async function resumeSessions(
  { store }: ApiServices,
  { tenant, id: actor }: Actor,
  { suspendReason, ...query }: z.output<typeof bulkResume>,
): Promise<BulkPage> {
  const { items, next } = await listSessions(store.scope(tenant), { ...query, status: 'suspended' });
  const capped: Resumed[] = [];
  const { done, left } = await tally(items, ({ id }) =>
    store.journal.withSession({ tenant, id }, LATEST, async (session, append): Promise<Outcome> => {
      const why = session.suspendReason ?? 'requested';
      if (!session.suspended || (suspendReason && why !== suspendReason)) return 'no_match';
      if (why === 'events_lost' && !suspendReason) return EVENTS_LOST;
      await append(FROM_API, { type: 'agent.session.resumed', data: { actor } });
      if (why === 'budget_exhausted') capped.push(asResumed(session));
      return 'done';
    }),
  );
  const held = (await heldAgain(store, capped)).map(({ sessionId: id }) => ({ id, ...STILL_CAPPED }));
  return { done: done - held.length, left: [...left, ...held], next };
}
