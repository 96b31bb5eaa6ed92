import { z } from 'zod';
import { BridleError } from '../../core/errors.ts';
import { FROM_API, SUBJECT_ACTOR } from '../../core/events.ts';
import type { Actor, SessionRef } from '../../core/identity.ts';
import * as requests from '../../core/requests.ts';
import { privateMemory, speakerOf, taskOf } from '../../memory/lessons.ts';
import { verdictOn } from '../../memory/verdicts.ts';
import { LATEST } from '../../store/journal.ts';
import {
  type ApiServices,
  type App,
  type Caller,
  callerOf,
  earlierFact,
  idParams,
  keyedHeaders,
  sessionIn,
} from '../context.ts';

/** Memory is told first: that can be repeated, and the event then stands for all of it. */
export async function rate(
  { store, memory }: ApiServices,
  caller: Caller<Pick<Actor, 'tenant' | 'id'>>,
  ref: SessionRef,
  asked: requests.Rating,
) {
  const { rating, comment } = asked;
  const { actor, request } = caller;
  const { turnId, verdict, lessons } = await store.journal.withSession(ref, LATEST, (session) => {
    const earlier = earlierFact(session, caller);
    const id = earlier?.type === 'agent.feedback_received' ? earlier.data.turnId : asked.turnId;
    const turn = id === undefined ? session.lastReplied : session.turns.get(id);
    if (!turn?.reply) throw new BridleError('not_found', `This session has no reply${id ? ` in ${id}` : ''} to rate`);
    const learns = session.manifest?.learns === true;
    // A customer's rating must not move memories that everyone shares, so it only teaches their own scope.
    const verdict =
      actor.id === SUBJECT_ACTOR ? null : verdictOn(turn, `${turn.id}/${actor.id}/${rating}`, rating === 'up');
    const text = `The answer to ${taskOf(turn)} was rated ${rating === 'up' ? 'good' : 'bad'}${comment ? `: ${comment}` : '.'}`;
    const kind = comment ? 'correction' : 'friction';
    const teaches = learns && (comment || rating === 'down');
    return {
      turnId: turn.id,
      verdict,
      lessons: teaches ? [privateMemory(session, turn, { kind, text }, speakerOf(session, actor.id))] : [],
    };
  });
  await memory.write(ref.tenant, lessons);
  if (verdict) await memory.feedback(ref.tenant, verdict);
  await store.journal.withSession(ref, LATEST, async (session, append) => {
    const data = { turnId, actor: actor.id, rating, comment, request };
    if (!earlierFact(session, caller)) await append(FROM_API, { type: 'agent.feedback_received', data });
  });
  return { turnId };
}

export function feedbackRoutes(app: App, services: ApiServices): void {
  app.post(
    '/v1/sessions/:id/feedback',
    {
      config: { access: ['operator', 'reviewer'] },
      schema: {
        summary: 'Rate a reply, by default the latest. Memory learns from it',
        params: idParams,
        headers: keyedHeaders,
        body: requests.rating,
        response: { 200: z.object({ turnId: z.string() }) },
      },
    },
    (request) => rate(services, callerOf(request), sessionIn(request), request.body),
  );
}
