import * as resources from '../../core/types/resources.ts';
import * as requests from '../../resources/requests.ts';
import { listReviewItems } from '../../store/listings.ts';
import { type ApiServices, type App, callerOf, idParams, keyedHeaders, STAFF } from '../context.ts';
import { readDeadLetter, resolve } from '../dead-letters.ts';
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
    async ({ actor: { tenant }, params }) =>
      readDeadLetter(services, tenant, await findReviewItem(services, tenant, 'dead_letter', params.id)),
  );

  app.post(
    '/v1/dead-letters/:id/resolution',
    {
      config: { access: ['reviewer'] },
      schema: {
        summary: 'Retry the call, skip it, or supply its result. It stays open while a retry lacks its quorum',
        params: idParams,
        headers: keyedHeaders,
        body: requests.resolution,
        response: { 200: resources.deadLetter },
      },
    },
    async (request) => {
      const letter = await findReviewItem(services, request.actor.tenant, 'dead_letter', request.params.id);
      return resolve(services, callerOf(request), letter, request.body);
    },
  );
}
