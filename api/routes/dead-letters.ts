import { FROM_API } from '../../core/events.ts';
import { resultText } from '../../core/json.ts';
import * as requests from '../../core/requests.ts';
import * as resources from '../../core/resources.ts';
import { must } from '../../core/state.ts';
import { LATEST } from '../../store/journal.ts';
import { listReviewItems } from '../../store/listings.ts';
import { type ApiServices, type App, callerOf, earlierFact, idParams, keyedHeaders, STAFF } from '../context.ts';
import { findReviewItem } from '../proposals.ts';

export function deadLetterRoutes(app: App, services: ApiServices): void {
  const { store } = services;

  app.get(
    '/v1/dead-letters',
    {
      config: { access: STAFF },
      schema: {
        summary: 'List calls that failed for good or whose outcome is unknown, oldest first',
        querystring: requests.deadLetterQuery,
        response: { 200: resources.pageOf(resources.deadLetter) },
      },
    },
    ({ actor, query }) => listReviewItems(store.scope(actor.tenant), 'dead_letter', query),
  );

  app.get(
    '/v1/dead-letters/:id',
    {
      config: { access: STAFF },
      schema: { summary: 'Read a dead letter', params: idParams, response: { 200: resources.deadLetter } },
    },
    ({ actor, params }) => findReviewItem(services, actor.tenant, 'dead_letter', params.id),
  );

  app.post(
    '/v1/dead-letters/:id/resolution',
    {
      config: { access: ['reviewer'] },
      schema: {
        summary: 'Retry the call, skip it, or supply its result',
        params: idParams,
        headers: keyedHeaders,
        body: requests.resolution,
        response: { 200: resources.deadLetter },
      },
    },
    async (request) => {
      const { actor, params, body } = request;
      const caller = callerOf(request);
      const { id, sessionId } = await findReviewItem(services, actor.tenant, 'dead_letter', params.id);
      const result = body.action === 'supply' ? resultText(body.result) : undefined;
      const data = {
        deadLetterId: id,
        action: body.action,
        actor: actor.id,
        result,
        reason: body.reason,
        request: caller.request,
      };
      return store.journal.withSession({ tenant: actor.tenant, id: sessionId }, LATEST, async (session, append) => {
        if (!earlierFact(session, caller)) await append(FROM_API, { type: 'agent.dead_letter_resolved', data });
        return { ...must(session.deadLetters.get(id), id) };
      });
    },
  );
}
