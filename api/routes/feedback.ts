import { z } from 'zod';
import { FROM_API, SUBJECT_ACTOR } from '../../core/events/index.ts';
import type { Actor, SessionRef } from '../../core/types/identity.ts';
import { privateMemory, taskOf } from '../../memory/turn-items.ts';
import { judge } from '../../memory/verdicts.ts';
import * as requests from '../../resources/requests.ts';
import { LATEST } from '../../store/journal.ts';
import { BridleError } from '../../values/errors.ts';
import { type ApiServices, type Caller, callerOf, earlierFact, idParams, sessionIn } from '../context.ts';
import { route } from '../route.ts';

/** Writes to memory first, which is safe to repeat. The event comes last, so it proves that all of it was done. */
export async function rate(
  { store, memory }: ApiServices,
  caller: Caller<Pick<Actor, 'tenant' | 'id'>>,
  ref: SessionRef,
  asked: requests.Rating,
) {
  const { rating, comment } = asked;
  const { actor, request } = caller;
  const bySubject = actor.id === SUBJECT_ACTOR;
  const { turn, lessons } = await store.journal.withSession(ref, LATEST, (session) => {
    const earlier = earlierFact(session, caller);
    const id = earlier?.type === 'agent.feedback_received' ? earlier.data.turnId : asked.turnId;
    const turn = id === undefined ? session.lastReplied : session.turns.get(id);
    if (!turn?.reply) throw new BridleError('not_found', `This session has no reply${id ? ` in ${id}` : ''} to rate`);
    const text = `The answer to ${taskOf(session, turn)} was rated ${rating === 'up' ? 'good' : 'bad'}${comment ? `: ${comment}` : '.'}`;
    const by = bySubject ? ({ type: 'subject' } as const) : ({ type: 'actor', name: actor.id } as const);
    // What staff write about a customer's session must not come back in that customer's later ones.
    const mayKeep = session.manifest?.learns && (bySubject || session.identity.audience !== 'customer');
    const teaches = mayKeep && (comment || rating === 'down');
    return {
      turn,
      lessons: teaches ? [privateMemory(session, turn, { kind: comment ? 'correction' : 'friction', text }, by)] : [],
    };
  });
  const turnId = turn.id;
  await memory.write(ref.tenant, lessons);
  // A customer's rating does not move memories that everyone shares.
  if (!bySubject)
    await judge(memory, ref.tenant, turn, { key: `${turnId}/${actor.id}/${rating}`, helpful: rating === 'up' });
  await store.journal.withSession(ref, LATEST, async (session, append) => {
    const data = { turnId, actor: actor.id, rating, comment, request };
    if (!earlierFact(session, caller)) await append(FROM_API, { type: 'agent.feedback_received', data });
  });
  return { turnId };
}

export const feedbackRoutes = [
  route(
    'sessions.rate',
    'POST /v1/sessions/:id/feedback',
    {
      access: ['operator', 'reviewer'],
      summary: 'Rate a reply, by default the latest. Memory learns from it',
      params: idParams,
      keyed: true,
      body: requests.rating,
      response: { 200: z.object({ turnId: z.string() }) },
    },
    (request, services) => rate(services, callerOf(request), sessionIn(request), request.body),
  ),
];
