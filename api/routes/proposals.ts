import * as resources from '../../core/types/resources.ts';
import * as requests from '../../resources/requests.ts';
import { sessionView } from '../../resources/views.ts';
import { type ApiServices, type App, callerOf, idParams, keyedHeaders, STAFF } from '../context.ts';
import { confirm, decide, findReviewItem, listProposals, proposalDetail } from '../proposals.ts';
import { undo } from '../undo.ts';

export function proposalRoutes(app: App, services: ApiServices): void {
  const { store } = services;
  const onProposal = { params: idParams, headers: keyedHeaders };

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
    ({ actor, query }) => listProposals(services, actor, query),
  );

  app.get(
    '/v1/proposals/:id',
    {
      config: { access: STAFF },
      schema: {
        summary: 'Read a proposal, with similar earlier ones',
        params: idParams,
        response: { 200: resources.proposalDetail },
      },
    },
    ({ actor, params }) => proposalDetail(services, actor.tenant, params.id),
  );

  app.post(
    '/v1/proposals/:id/decision',
    {
      config: { access: ['reviewer'] },
      schema: {
        summary: 'Approve or reject a proposal. A 409 carries the proposal, with the decision that won',
        ...onProposal,
        body: requests.decision,
        response: { 200: resources.proposal },
      },
    },
    (request) => decide(services, callerOf(request), request.params.id, request.body),
  );

  app.post(
    '/v1/proposals/:id/confirmation',
    {
      config: { access: ['operator'] },
      schema: {
        summary: "Pass on the subject's answer to a proposal that they must confirm",
        ...onProposal,
        body: requests.confirmation,
        response: { 200: resources.proposal },
      },
    },
    async (request) => {
      const proposal = await findReviewItem(services, request.actor.tenant, 'proposal', request.params.id);
      return confirm(services, callerOf(request), proposal, request.body);
    },
  );

  app.post(
    '/v1/proposals/:id/undo',
    {
      config: { access: ['reviewer'] },
      schema: {
        summary: 'Reverse an executed proposal, or try a failed undo again. The answer is the session that does it',
        ...onProposal,
        body: requests.undo,
        response: { 202: resources.session },
      },
    },
    async (request, reply) => {
      const proposal = await findReviewItem(services, request.actor.tenant, 'proposal', request.params.id);
      const session = await undo(services, callerOf(request), proposal, request.body.reason);
      return reply.code(202).send(await store.journal.withSession(session, 0, sessionView));
    },
  );
}
