import * as resources from '../../core/types/resources.ts';
import * as requests from '../../resources/requests.ts';
import { sessionView } from '../../resources/views.ts';
import { callerOf, idParams, STAFF } from '../context.ts';
import { DECIDERS, deciderOf } from '../delegation.ts';
import { confirm, decide, findReviewItem, listProposals, proposalDetail } from '../proposals.ts';
import { route } from '../route.ts';
import { undo } from '../undo.ts';

export const proposalRoutes = [
  route(
    'proposals.list',
    'GET /v1/proposals',
    {
      access: STAFF,
      summary: 'List proposals, oldest first',
      querystring: requests.proposalQuery,
      response: { 200: resources.pageOf(resources.proposal) },
    },
    ({ actor, query }, services) => listProposals(services, actor, query),
  ),

  route(
    'proposals.get',
    'GET /v1/proposals/:id',
    {
      access: [...STAFF, 'integration'],
      summary: 'Read a proposal, with similar earlier ones',
      params: idParams,
      response: { 200: resources.proposalDetail },
    },
    ({ actor, params }, services) => proposalDetail(services, actor.tenant, params.id),
  ),

  route(
    'proposals.decide',
    'POST /v1/proposals/:id/decision',
    {
      access: DECIDERS,
      summary: 'Approve or reject a proposal. A 409 carries the proposal, with the decision that won',
      params: idParams,
      keyed: true,
      body: requests.decision,
      response: { 200: resources.proposal },
    },
    async (request, services) => {
      const proposal = await findReviewItem(services, request.actor.tenant, 'proposal', request.params.id);
      return decide(
        services,
        await deciderOf(services, request, request.body.for, proposal),
        proposal.id,
        request.body,
      );
    },
  ),

  route(
    'proposals.confirm',
    'POST /v1/proposals/:id/confirmation',
    {
      access: ['operator'],
      summary: "Pass on the subject's answer to a proposal that they must confirm",
      params: idParams,
      keyed: true,
      body: requests.confirmation,
      response: { 200: resources.proposal },
    },
    async (request, services) => {
      const proposal = await findReviewItem(services, request.actor.tenant, 'proposal', request.params.id);
      return confirm(services, callerOf(request), proposal, request.body);
    },
  ),

  route(
    'proposals.undo',
    'POST /v1/proposals/:id/undo',
    {
      access: ['reviewer'],
      summary: 'Reverse an executed proposal, or try a failed undo again. The answer is the session that does it',
      params: idParams,
      keyed: true,
      body: requests.undo,
      response: { 202: resources.session },
    },
    async (request, services, reply) => {
      const proposal = await findReviewItem(services, request.actor.tenant, 'proposal', request.params.id);
      const session = await undo(services, callerOf(request), proposal, request.body.reason);
      return reply.code(202).send(await services.store.journal.withSession(session, 0, sessionView));
    },
  ),
];
