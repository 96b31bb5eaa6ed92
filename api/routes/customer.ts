// What a customer's browser may call. The token names the session, so no path does.

import type { FastifyRequest } from 'fastify';
import { SUBJECT_ACTOR } from '../../core/events/index.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { pageOf } from '../../core/types/resources.ts';
import { customerMessage, customerSession, newCustomerMessage } from '../../resources/customer.ts';
import { customerView, wasPutToSubject } from '../../resources/customer-views.ts';
import { callResult, confirmation, positionQuery, rating } from '../../resources/requests.ts';
import { BridleError } from '../../values/errors.ts';
import { customerUploader } from '../attachments.ts';
import { answerCall } from '../client-results.ts';
import { type ApiServices, type App, callerAs, idParams, whileConnected } from '../context.ts';
import { followConversation, listMessages } from '../customer/conversation.ts';
import { CUSTOMER_PREFIX } from '../customer/cors.ts';
import { type CustomerServices, customerServices, perMinute, takesMessages } from '../customer/limits.ts';
import { EVENT_STREAM } from '../openapi.ts';
import { confirm } from '../proposals.ts';
import { routeWith } from '../route.ts';
import { controlSession, currentSession, sendWithFiles } from '../sessions.ts';
import { sendStream, streamHeaders } from '../stream.ts';
import { rate } from './feedback.ts';

const subjectOf = (request: FastifyRequest) =>
  callerAs({ tenant: request.customer.tenant, id: SUBJECT_ACTOR }, request);

const route = routeWith<CustomerServices>();

const viewOf = (store: ApiServices['store'], session: SessionRef) =>
  store.journal.withSession(session, 0, customerView);

/** Each name is a method of `createCustomerClient`. */
export const customerRoutes = [
  route(
    'session',
    'GET /v1/customer/session',
    {
      access: 'customer',
      options: perMinute,
      summary: 'Read the status, and what waits for your confirmation',
      response: { 200: customerSession },
    },
    async ({ customer }, { store }) => viewOf(store, await currentSession(store, customer)),
  ),

  route(
    'messages',
    'GET /v1/customer/messages',
    {
      access: 'customer',
      options: perMinute,
      summary: 'List the conversation, oldest first',
      querystring: positionQuery,
      response: { 200: pageOf(customerMessage) },
    },
    ({ customer, query }, { store }) => listMessages(store, customer, Number(query.cursor ?? 0), query.limit),
  ),

  route(
    'send',
    'POST /v1/customer/messages',
    {
      access: 'customer',
      options: takesMessages,
      summary: 'Send a message. The reply comes on the stream',
      keyed: true,
      body: newCustomerMessage,
      response: { 202: customerSession },
    },
    async (request, services, reply) => {
      const { text: input, attachments } = request.body;
      const by = () => customerUploader(services, request.customer);
      const { session } = await sendWithFiles(
        services,
        subjectOf(request),
        request.customer,
        { input, attachments },
        by,
      );
      return reply.code(202).send(await viewOf(services.store, session));
    },
  ),

  route(
    null,
    'GET /v1/customer/stream',
    {
      access: 'customer',
      options: perMinute,
      summary: 'Follow the messages after a cursor, and the status, as server-sent events',
      headers: streamHeaders,
      querystring: positionQuery.pick({ cursor: true }),
      response: { 200: { content: EVENT_STREAM } },
    },
    async (request, services, reply) => {
      const after = Number(request.headers['last-event-id'] ?? request.query.cursor ?? 0);
      const signal = whileConnected(services, reply);
      services.countStream(request.customer, signal);
      return sendStream(reply, followConversation(services.store, request.customer, after, signal), signal);
    },
  ),

  route(
    'stop',
    'POST /v1/customer/stop',
    {
      access: 'customer',
      options: perMinute,
      summary: 'Stop the open turn',
      keyed: true,
      response: { 202: customerSession },
    },
    async (request, services, reply) => {
      const session = await currentSession(services.store, request.customer);
      await controlSession(services, subjectOf(request), session, 'stop');
      return reply.code(202).send(await viewOf(services.store, session));
    },
  ),

  route(
    'rate',
    'POST /v1/customer/feedback',
    {
      access: 'customer',
      options: perMinute,
      summary: 'Rate the latest reply',
      keyed: true,
      body: rating.omit({ turnId: true }),
      response: { 200: customerSession },
    },
    async (request, services) => {
      const session = await currentSession(services.store, request.customer);
      await rate(services, subjectOf(request), session, request.body);
      return viewOf(services.store, session);
    },
  ),

  route(
    'answerCall',
    'POST /v1/customer/calls/:id/result',
    {
      access: 'customer',
      options: perMinute,
      summary: 'Give the result of a client tool, or its error',
      params: idParams,
      keyed: true,
      body: callResult,
      bodyRequired: true,
      response: { 200: customerSession },
    },
    async (request, services) => {
      const session = await currentSession(services.store, request.customer);
      await answerCall(services, subjectOf(request), session, request.params.id, request.body);
      return viewOf(services.store, session);
    },
  ),

  route(
    'confirm',
    'POST /v1/customer/confirmations/:id',
    {
      access: 'customer',
      options: perMinute,
      summary: 'Confirm or decline an action',
      params: idParams,
      keyed: true,
      body: confirmation,
      response: { 200: customerSession },
    },
    async (request, services) => {
      const session = await currentSession(services.store, request.customer);
      const proposal = await services.store.journal.withSession(session, 0, ({ proposals }) => {
        const found = proposals.get(request.params.id);
        if (!found || !wasPutToSubject(found)) throw new BridleError('not_found', 'There is no such confirmation');
        return { id: found.id, tool: found.tool, sessionId: session.id };
      });
      await confirm(services, subjectOf(request), proposal, request.body);
      return viewOf(services.store, session);
    },
  ),
];

export function addCustomerRoutes(app: App, api: ApiServices): void {
  const services = customerServices(app, api);
  app.options(
    `${CUSTOMER_PREFIX}/*`,
    { config: { access: 'public', rateLimit: false }, schema: { hide: true } },
    (_, reply) => reply.code(204).send(),
  );
  for (const each of customerRoutes) each.addTo(app, services);
}
