// What a customer's browser may call. The token names the session, so no path does.

import type { FastifyRequest, RouteShorthandOptions } from 'fastify';
import { SUBJECT_ACTOR } from '../../core/events/index.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { pageOf } from '../../core/types/resources.ts';
import { customerMessage, customerSession, newCustomerMessage, uiChat } from '../../resources/customer.ts';
import { customerView, wasPutToSubject } from '../../resources/customer-views.ts';
import { callResult, confirmation, positionQuery, rating } from '../../resources/requests.ts';
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import { customerUploader } from '../attachments.ts';
import { answerCall } from '../client-results.ts';
import { type ApiServices, type App, callerAs, idParams, whileConnected } from '../context.ts';
import { followConversation, listMessages } from '../customer/conversation.ts';
import { CUSTOMER_PREFIX } from '../customer/cors.ts';
import { limitOpenStreams } from '../customer/streams.ts';
import { answerChat } from '../customer/ui-messages.ts';
import { EVENT_STREAM } from '../openapi.ts';
import { confirm } from '../proposals.ts';
import { routeWith } from '../route.ts';
import { controlSession, currentSession, sendWithFiles } from '../sessions.ts';
import { sendStream, streamHeaders } from '../stream.ts';
import { rate } from './feedback.ts';

const subjectOf = (request: FastifyRequest) =>
  callerAs({ tenant: request.customer.tenant, id: SUBJECT_ACTOR }, request);

/** Counted by session, so a new token does not bring a new allowance. */
const allowance = (max: number) => ({
  max,
  timeWindow: 60_000,
  keyGenerator: ({ customer }: FastifyRequest) => customer.id,
});

interface CustomerServices extends ApiServices {
  countStream: ReturnType<typeof limitOpenStreams>;
  /** Both routes that take a message draw on this one allowance. */
  limitMessages: ReturnType<App['rateLimit']>;
}

const route = routeWith<CustomerServices>();

const perMinute = () => ({
  config: { rateLimit: allowance(LIMITS.customerRequestsPerMinute) },
  bodyLimit: LIMITS.customerRequestBytes,
});

const takesMessages = ({ limitMessages }: CustomerServices): RouteShorthandOptions => ({
  config: { rateLimit: false },
  onRequest: limitMessages,
  bodyLimit: LIMITS.customerRequestBytes,
});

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
    null,
    'POST /v1/customer/chat',
    {
      access: 'customer',
      options: takesMessages,
      summary: "Take what the AI SDK's useChat sends, and answer with a UI message stream",
      body: uiChat,
      response: { 200: { content: EVENT_STREAM } },
    },
    async (request, services, reply) => {
      const signal = whileConnected(services, reply);
      services.countStream(request.customer, signal);
      const chunks = await answerChat(services, subjectOf(request).actor, request.customer, request.body, signal);
      return sendStream(reply.header('x-vercel-ai-ui-message-stream', 'v1'), chunks, signal, '[DONE]');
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
  const limitMessages = app.rateLimit(allowance(api.customers.messagesPerMinute));
  const services = { ...api, countStream: limitOpenStreams(), limitMessages };
  app.options(
    `${CUSTOMER_PREFIX}/*`,
    { config: { access: 'public', rateLimit: false }, schema: { hide: true } },
    (_, reply) => reply.code(204).send(),
  );
  for (const each of customerRoutes) each.addTo(app, services);
}
