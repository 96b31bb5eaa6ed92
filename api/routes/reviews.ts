import * as requests from '../../core/requests.ts';
import * as resources from '../../core/resources.ts';
import { listReviewItems } from '../../store/listings.ts';
import { type ApiServices, type App, callerOf, idParams, keyedHeaders, STAFF } from '../context.ts';
import { decide, findReviewItem, resolve } from '../reviews.ts';

export function reviewRoutes(app: App, services: ApiServices): void {
  const { store } = services;

  app.get(
    '/v1/proposals',
    {
      config: { access: STAFF },
      schema: {
        summary: 'List proposals, oldest first',
        querystring: requests.proposalQuery,
        response: { 200: resources.pageOf(resources.proposal) },
      },
    },
    ({ actor, query }) => listReviewItems(store.scope(actor.tenant), 'proposal', query),
  );

  app.get(
    '/v1/proposals/:id',
    {
      config: { access: STAFF },
      schema: { summary: 'Read a proposal', params: idParams, response: { 200: resources.proposal } },
    },
    ({ actor, params }) => findReviewItem(services, actor.tenant, 'proposal', params.id),
  );

  app.post(
    '/v1/proposals/:id/decision',
    {
      config: { access: ['reviewer'] },
      schema: {
        summary: 'Approve or reject a proposal. A 409 carries the proposal, with the decision that won',
        params: idParams,
        headers: keyedHeaders,
        body: requests.decision,
        response: { 200: resources.proposal },
      },
    },
    (request) => decide(services, callerOf(request), request.params.id, request.body),
  );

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
    (request) => resolve(services, callerOf(request), request.params.id, request.body),
  );
}
