import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import type { ApiServices, App } from '../../api/context.ts';
import { whileConnected } from '../../api/context.ts';
import type { CustomerServices } from '../../api/customer/limits.ts';
import { customerServices, perMinute, takesMessages } from '../../api/customer/limits.ts';
import { EVENT_STREAM } from '../../api/openapi.ts';
import { route, routeWith } from '../../api/route.ts';
import { startSession } from '../../api/sessions.ts';
import { sendStream } from '../../api/stream.ts';
import { SUBJECT_ACTOR } from '../../core/events/index.ts';
import type { Actor, SessionRef } from '../../core/types/identity.ts';
import { subject } from '../../core/types/identity.ts';
import { sessionWithRequestKey } from '../../store/listings.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import type { Branch } from './branch.ts';
import { branchReader } from './branch.ts';
import type { Place } from './message-writer.ts';
import { chatId, chatRequest, customerChatRequest, restoredChat } from './protocol.ts';
import { restoredMessages } from './restore.ts';
import { streamMessage } from './stream.ts';
import type { Chat } from './submit.ts';
import { newTextOf, submit } from './submit.ts';

const params = z.object({ id: chatId });
const querystring = z.object({
  subject: subject.shape.id.optional().describe("The subject's id, if the chat has one"),
});
const STREAM = { 200: { content: EVENT_STREAM } };
const RESUMED = { ...STREAM, 204: z.undefined().describe('Nothing is open') };

const chatKey = (actor: Actor, id: string, subjectId: string | null = null) =>
  digestOf([actor.id, 'chat session', subjectId, id]);

const staffChat = ({ store }: ApiServices, actor: Actor, first: SessionRef): Chat => ({
  actor,
  viewer: 'staff',
  first,
  read: branchReader(store, first, 'staff'),
});

async function findChat(services: ApiServices, actor: Actor, key: string): Promise<Chat | undefined> {
  const id = await sessionWithRequestKey(services.store.scope(actor.tenant), key);
  return id ? staffChat(services, actor, { tenant: actor.tenant, id }) : undefined;
}

async function findOrOpenChat(services: ApiServices, actor: Actor, body: z.infer<typeof chatRequest>): Promise<Chat> {
  const { id, agent, subject, metadata } = body;
  const key = chatKey(actor, id, subject?.id);
  const found = await findChat(services, actor, key);
  if (found) return found;
  if (newTextOf(body, 'staff') === undefined) throw new BridleError('not_found', `There is no chat ${id}`);
  const caller = { actor, request: { key, digest: '' } };
  return staffChat(services, actor, (await startSession(services, caller, { agent, subject, metadata })).session);
}

/** The token names the session, so the chat's id plays no part. */
const customerChat = ({ store }: ApiServices, { customer }: FastifyRequest): Chat => ({
  actor: { tenant: customer.tenant, id: SUBJECT_ACTOR },
  viewer: 'customer',
  first: customer,
  read: branchReader(store, customer, 'customer'),
});

function answer(
  { store }: ApiServices,
  reply: FastifyReply,
  chat: Chat,
  { branch, place }: { branch: Branch; place: Place },
  signal: AbortSignal,
) {
  const chunks = streamMessage(store, chat.read, branch, place, signal);
  return sendStream(reply.header('x-vercel-ai-ui-message-stream', 'v1'), chunks, signal, '[DONE]');
}

/** Gives the latest assistant message from its start, which is what the SDK expects of a resumed stream. */
async function resume(services: ApiServices, reply: FastifyReply, chat: Chat | undefined, signal: AbortSignal) {
  const branch = await chat?.read();
  if (!chat || !branch?.isOpen) return reply.code(204).send();
  const place = { replyId: branch.exchanges.at(-1)?.replyId, held: [] };
  return answer(services, reply, chat, { branch, place }, signal);
}

const restore = async (chat: Chat | undefined) => ({ messages: chat ? restoredMessages(await chat.read()) : [] });

const SUMMARY = {
  send: "Take what the AI SDK's useChat sends, and answer with a UI message stream",
  resume: "Resume a chat's open turn as a UI message stream",
  restore: "Read a chat as the AI SDK's UI messages",
};

const staffRoutes = [
  route(
    null,
    'POST /v1/chat',
    { access: ['operator'], summary: SUMMARY.send, body: chatRequest, response: STREAM },
    async ({ actor, body }, services, reply) => {
      const chat = await findOrOpenChat(services, actor, body);
      return answer(services, reply, chat, await submit(services, chat, body), whileConnected(services, reply));
    },
  ),

  route(
    null,
    'GET /v1/chat/:id/stream',
    { access: ['operator'], summary: SUMMARY.resume, params, querystring, response: RESUMED },
    async ({ actor, params, query }, services, reply) => {
      const chat = await findChat(services, actor, chatKey(actor, params.id, query.subject));
      return resume(services, reply, chat, whileConnected(services, reply));
    },
  ),

  route(
    null,
    'GET /v1/chat/:id/messages',
    { access: ['operator'], summary: SUMMARY.restore, params, querystring, response: { 200: restoredChat } },
    async ({ actor, params, query }, services) =>
      restore(await findChat(services, actor, chatKey(actor, params.id, query.subject))),
  ),
];

const customerRoute = routeWith<CustomerServices>();

function countedStream(services: CustomerServices, reply: FastifyReply): AbortSignal {
  const signal = whileConnected(services, reply);
  services.countStream(reply.request.customer, signal);
  return signal;
}

const customerRoutes = [
  customerRoute(
    null,
    'POST /v1/customer/chat',
    { access: 'customer', options: takesMessages, summary: SUMMARY.send, body: customerChatRequest, response: STREAM },
    async (request, services, reply) => {
      const signal = countedStream(services, reply);
      const chat = customerChat(services, request);
      return answer(services, reply, chat, await submit(services, chat, request.body), signal);
    },
  ),

  customerRoute(
    null,
    'GET /v1/customer/chat/:id/stream',
    { access: 'customer', options: perMinute, summary: SUMMARY.resume, params, response: RESUMED },
    (request, services, reply) =>
      resume(services, reply, customerChat(services, request), countedStream(services, reply)),
  ),

  customerRoute(
    null,
    'GET /v1/customer/chat/:id/messages',
    { access: 'customer', options: perMinute, summary: SUMMARY.restore, params, response: { 200: restoredChat } },
    (request, services) => restore(customerChat(services, request)),
  ),
];

export function addChatRoutes(app: App, services: ApiServices): void {
  for (const each of staffRoutes) each.addTo(app, services);
  for (const each of customerRoutes) each.addTo(app, customerServices(app, services));
}
