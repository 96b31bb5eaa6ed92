import type { FastifyRequest } from 'fastify';
import { type Draft, type EventData, FROM_API } from '../../core/events/index.ts';
import { must, nextId } from '../../core/session/state.ts';
import * as resources from '../../core/types/resources.ts';
import * as requests from '../../resources/requests.ts';
import { LATEST } from '../../store/journal.ts';
import { listReviewItems } from '../../store/listings.ts';
import {
  type ApiServices,
  type App,
  callerOf,
  earlierFact,
  idParams,
  keyedHeaders,
  STAFF,
  sessionIn,
} from '../context.ts';

type HandoverFact = Draft<'agent.taken_over' | 'agent.person_replied' | 'agent.handed_back'>;

export function handoverRoutes(app: App, { store }: ApiServices): void {
  const config = { access: ['operator', 'reviewer'] } as const;
  const common = { params: idParams, headers: keyedHeaders, response: { 200: resources.escalation } };

  function commit(
    request: FastifyRequest & { params: { id: string } },
    factOf: (about: EventData<'agent.taken_over'>) => HandoverFact,
  ) {
    const caller = callerOf(request);
    return store.journal.withSession(sessionIn(request), LATEST, async (session, append) => {
      const earlier = earlierFact(session, caller) as HandoverFact | undefined;
      const escalationId = earlier?.data.escalationId ?? session.escalation?.id ?? nextId(session, 'escalation');
      if (!earlier) await append(FROM_API, factOf({ escalationId, actor: caller.actor.id, request: caller.request }));
      return { ...must(session.escalations.get(escalationId), escalationId) };
    });
  }

  app.get(
    '/v1/escalations',
    {
      config: { access: STAFF },
      schema: {
        summary: 'List hand-overs to a person, oldest first',
        querystring: requests.escalationQuery,
        response: { 200: resources.pageOf(resources.escalation) },
      },
    },
    ({ actor, query }) => listReviewItems(store.scope(actor.tenant), 'escalation', query),
  );

  app.post(
    '/v1/sessions/:id/take-over',
    {
      config,
      schema: {
        summary: 'Take the session from the agent, whether or not it asked. This stops an open turn',
        ...common,
      },
    },
    (request) => commit(request, (data) => ({ type: 'agent.taken_over', data })),
  );

  app.post(
    '/v1/sessions/:id/replies',
    {
      config,
      schema: { summary: 'Reply in a session that you have taken over', ...common, body: requests.personReply },
    },
    (request) => commit(request, (about) => ({ type: 'agent.person_replied', data: { ...about, ...request.body } })),
  );

  app.post(
    '/v1/sessions/:id/hand-back',
    {
      config,
      schema: {
        summary: 'Give the session back to the agent, with any messages not yet answered',
        ...common,
        body: requests.handBack,
      },
    },
    (request) => commit(request, (about) => ({ type: 'agent.handed_back', data: { ...about, ...request.body } })),
  );
}
