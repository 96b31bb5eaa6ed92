import * as resources from '../../core/types/resources.ts';
import * as requests from '../../resources/requests.ts';
import { listReviewItems } from '../../store/listings.ts';
import { callerOf, idParams, STAFF } from '../context.ts';
import { readDeadLetter, resolve } from '../dead-letters.ts';
import { findReviewItem } from '../proposals.ts';
import { route } from '../route.ts';

export const deadLetterRoutes = [
  route(
    'deadLetters.list',
    'GET /v1/dead-letters',
    {
      access: STAFF,
      summary: 'List calls that failed for good or whose outcome is unknown, oldest first',
      querystring: requests.deadLetterQuery,
      response: { 200: resources.pageOf(resources.deadLetter) },
    },
    ({ actor, query }, { store }) => listReviewItems(store.scope(actor.tenant), 'dead_letter', query),
  ),

  route(
    'deadLetters.get',
    'GET /v1/dead-letters/:id',
    { access: STAFF, summary: 'Read a dead letter', params: idParams, response: { 200: resources.deadLetter } },
    async ({ actor: { tenant }, params }, services) =>
      readDeadLetter(services, tenant, await findReviewItem(services, tenant, 'dead_letter', params.id)),
  ),

  route(
    'deadLetters.resolve',
    'POST /v1/dead-letters/:id/resolution',
    {
      access: ['reviewer'],
      summary: 'Retry the call, skip it, or supply its result. It stays open while a retry lacks its quorum',
      params: idParams,
      keyed: true,
      body: requests.resolution,
      response: { 200: resources.deadLetter },
    },
    async (request, services) => {
      const letter = await findReviewItem(services, request.actor.tenant, 'dead_letter', request.params.id);
      return resolve(services, callerOf(request), letter, request.body);
    },
  ),
];
