import type { FastifyRequest } from 'fastify';
import { type Draft, type EventData, FROM_API } from '../../core/events/index.ts';
import { must, nextId, type Session } from '../../core/session/state.ts';
import type { Actor } from '../../core/types/identity.ts';
import * as resources from '../../core/types/resources.ts';
import * as requests from '../../resources/requests.ts';
import { LATEST } from '../../store/journal.ts';
import { listReviewItems } from '../../store/listings.ts';
import { BridleError } from '../../values/errors.ts';
import { type ApiServices, callerOf, earlierFact, idParams, STAFF, sessionIn } from '../context.ts';
import { route } from '../route.ts';

type HandoverFact = Draft<'agent.taken_over' | 'agent.person_replied' | 'agent.handed_back'>;

const common = { params: idParams, keyed: true, response: { 200: resources.escalation } } as const;

function commit(
  store: ApiServices['store'],
  request: FastifyRequest & { params: { id: string } },
  factOf: (about: EventData<'agent.taken_over'>, session: Session) => HandoverFact,
) {
  const caller = callerOf(request);
  return store.journal.withSession(sessionIn(request), LATEST, async (session, append) => {
    const earlier = earlierFact(session, caller) as HandoverFact | undefined;
    const escalationId = earlier?.data.escalationId ?? session.escalation?.id ?? nextId(session, 'escalation');
    const about = { escalationId, actor: caller.actor.id, request: caller.request };
    if (!earlier) await append(FROM_API, factOf(about, session));
    return { ...must(session.escalations.get(escalationId), escalationId) };
  });
}

/** An admin is let through, so that an absent colleague does not hold a session for good. */
function requireHolder({ escalation }: Session, { id, role }: Actor): void {
  const holder = escalation?.takenBy;
  if (!holder || holder === id || role === 'admin') return;
  const message = `${holder} has taken this session over, so only they or an admin can hand it back`;
  throw new BridleError('already_taken', message, { escalation });
}

export const handoverRoutes = [
  route(
    'escalations.list',
    'GET /v1/escalations',
    {
      access: STAFF,
      summary: 'List hand-overs to a person, oldest first',
      querystring: requests.escalationQuery,
      response: { 200: resources.pageOf(resources.escalation) },
    },
    ({ actor, query }, { store }) => listReviewItems(store.scope(actor.tenant), 'escalation', query),
  ),

  route(
    'sessions.takeOver',
    'POST /v1/sessions/:id/take-over',
    {
      access: ['operator', 'reviewer'],
      summary: 'Take the session from the agent, whether or not it asked. This stops an open turn',
      ...common,
    },
    (request, { store }) => commit(store, request, (data) => ({ type: 'agent.taken_over', data })),
  ),

  route(
    'sessions.reply',
    'POST /v1/sessions/:id/replies',
    {
      access: ['operator', 'reviewer'],
      summary: 'Reply in a session that you have taken over',
      ...common,
      body: requests.personReply,
    },
    (request, { store }) =>
      commit(store, request, (about) => ({ type: 'agent.person_replied', data: { ...about, ...request.body } })),
  ),

  route(
    'sessions.handBack',
    'POST /v1/sessions/:id/hand-back',
    {
      access: ['operator', 'reviewer'],
      summary: "Give the session back to the agent, with any unanswered messages. Another's takes an admin",
      ...common,
      body: requests.handBack,
    },
    (request, { store }) =>
      commit(store, request, (about, session) => {
        requireHolder(session, request.actor);
        return { type: 'agent.handed_back', data: { ...about, ...request.body } };
      }),
  ),
];
