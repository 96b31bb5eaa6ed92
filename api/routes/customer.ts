// What a customer's browser may call. The token names the session, so no path does.

import type { FastifyRequest } from 'fastify';
import { SUBJECT_ACTOR } from '../../core/events/index.ts';
import type { SessionRef } from '../../core/types/identity.ts';
import { pageOf } from '../../core/types/resources.ts';
import { customerMessage, customerSession, newCustomerMessage, uiChat } from '../../resources/customer.ts';
import { customerView, wasPutToSubject } from '../../resources/customer-views.ts';
import { confirmation, positionQuery, rating } from '../../resources/requests.ts';
import { BridleError } from '../../values/errors.ts';
import { LIMITS } from '../../values/limits.ts';
import { customerUploader } from '../attachments.ts';
import { type ApiServices, type App, callerAs, idParams, keyedHeaders, whileConnected } from '../context.ts';
import { followConversation, listMessages } from '../customer/conversation.ts';
import { CUSTOMER_PREFIX } from '../customer/cors.ts';
import { limitOpenStreams } from '../customer/streams.ts';
import { answerChat } from '../customer/ui-messages.ts';
import { EVENT_STREAM } from '../openapi.ts';
import { confirm } from '../proposals.ts';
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

function perMinute() {
  const rateLimit = allowance(LIMITS.customerRequestsPerMinute);
  return { config: { access: 'customer', rateLimit }, bodyLimit: LIMITS.customerRequestBytes } as const;
}

export function customerRoutes(app: App, services: ApiServices): void {
  const { store } = services;
  const viewOf = (session: SessionRef) => store.journal.withSession(session, 0, customerView);
  const countStream = limitOpenStreams();
  /** Both routes that take a message draw on this one allowance. */
  const takesMessages = {
    config: { access: 'customer', rateLimit: false },
    onRequest: app.rateLimit(allowance(services.customers.messagesPerMinute)),
    bodyLimit: LIMITS.customerRequestBytes,
  } as const;

  app.options(
    `${CUSTOMER_PREFIX}/*`,
    { config: { access: 'public', rateLimit: false }, schema: { hide: true } },
    (_, reply) => reply.code(204).send(),
  );

  app.get(
    `${CUSTOMER_PREFIX}/session`,
    {
      ...perMinute(),
      schema: { summary: 'Read the status, and what waits for your confirmation', response: { 200: customerSession } },
    },
    async ({ customer }) => viewOf(await currentSession(store, customer)),
  );

  app.get(
    `${CUSTOMER_PREFIX}/messages`,
    {
      ...perMinute(),
      schema: {
        summary: 'List the conversation, oldest first',
        querystring: positionQuery,
        response: { 200: pageOf(customerMessage) },
      },
    },
    ({ customer, query }) => listMessages(store, customer, Number(query.cursor ?? 0), query.limit),
  );

  app.post(
    `${CUSTOMER_PREFIX}/messages`,
    {
      ...takesMessages,
      schema: {
        summary: 'Send a message. The reply comes on the stream',
        headers: keyedHeaders,
        body: newCustomerMessage,
        response: { 202: customerSession },
      },
    },
    async (request, reply) => {
      const { text, attachments: asked } = request.body;
      const by = () => customerUploader(services, request.customer);
      const { session } = await sendWithFiles(services, subjectOf(request), request.customer, { text, asked, by });
      return reply.code(202).send(await viewOf(session));
    },
  );

  app.get(
    `${CUSTOMER_PREFIX}/stream`,
    {
      ...perMinute(),
      schema: {
        summary: 'Follow the messages after a cursor, and the status, as server-sent events',
        headers: streamHeaders,
        querystring: positionQuery.pick({ cursor: true }),
        response: { 200: { content: EVENT_STREAM } },
      },
    },
    async (request, reply) => {
      const after = Number(request.headers['last-event-id'] ?? request.query.cursor ?? 0);
      const signal = whileConnected(services, reply);
      countStream(request.customer, signal);
      return sendStream(reply, followConversation(store, request.customer, after, signal), signal);
    },
  );

  app.post(
    `${CUSTOMER_PREFIX}/chat`,
    {
      ...takesMessages,
      schema: {
        summary: "Take what the AI SDK's useChat sends, and answer with a UI message stream",
        body: uiChat,
        response: { 200: { content: EVENT_STREAM } },
      },
    },
    async (request, reply) => {
      const signal = whileConnected(services, reply);
      countStream(request.customer, signal);
      const chunks = await answerChat(services, subjectOf(request).actor, request.customer, request.body, signal);
      return sendStream(reply.header('x-vercel-ai-ui-message-stream', 'v1'), chunks, signal, '[DONE]');
    },
  );

  app.post(
    `${CUSTOMER_PREFIX}/stop`,
    {
      ...perMinute(),
      schema: { summary: 'Stop the open turn', headers: keyedHeaders, response: { 202: customerSession } },
    },
    async (request, reply) => {
      const session = await currentSession(store, request.customer);
      await controlSession(services, subjectOf(request), session, 'stop');
      return reply.code(202).send(await viewOf(session));
    },
  );

  app.post(
    `${CUSTOMER_PREFIX}/feedback`,
    {
      ...perMinute(),
      schema: {
        summary: 'Rate the latest reply',
        headers: keyedHeaders,
        body: rating.omit({ turnId: true }),
        response: { 200: customerSession },
      },
    },
    async (request) => {
      const session = await currentSession(store, request.customer);
      await rate(services, subjectOf(request), session, request.body);
      return viewOf(session);
    },
  );

  app.post(
    `${CUSTOMER_PREFIX}/confirmations/:id`,
    {
      ...perMinute(),
      schema: {
        summary: 'Confirm or decline an action',
        params: idParams,
        headers: keyedHeaders,
        body: confirmation,
        response: { 200: customerSession },
      },
    },
    async (request) => {
      const session = await currentSession(store, request.customer);
      const proposal = await store.journal.withSession(session, 0, ({ proposals }) => {
        const found = proposals.get(request.params.id);
        if (!found || !wasPutToSubject(found)) throw new BridleError('not_found', 'There is no such confirmation');
        return { id: found.id, tool: found.tool, sessionId: session.id };
      });
      await confirm(services, subjectOf(request), proposal, request.body);
      return viewOf(session);
    },
  );
}
