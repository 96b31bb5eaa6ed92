// One JSON-RPC request of A2A, from its text to its answer.
import { Readable } from 'node:stream';
import { AgentCard, formatSSEErrorEvent, formatSSEEvent, HTTP_EXTENSION_HEADER, SSE_HEADERS } from '@a2a-js/sdk';
import {
  A2A_ERROR_CODE,
  A2AError,
  RequestMalformedError,
  toJsonRpcError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import { JsonRpcTransportHandler, ServerCallContext, validateVersion } from '@a2a-js/sdk/server';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { UnknownAgent } from '../../../activities/agents.ts';
import { whileConnected } from '../../../api/context.ts';
import { errorFields } from '../../../core/logger.ts';
import type { Actor } from '../../../core/types/identity.ts';
import { BridleError } from '../../../values/errors.ts';
import { parseJsonObject } from '../../../values/json.ts';
import { signedCard } from '../protocol/card.ts';
import { EXTENSION } from '../protocol/messages.ts';
import { requestHandler } from './handler.ts';
import { inboxOf } from './inbox.ts';
import { type A2aServices, type A2aServing, trustIn } from './serving.ts';

const PARSE_ERROR = -32700;
const KEEP_ALIVE_MS = 15_000;
const STARTS_A_TASK: unknown[] = ['SendMessage', 'SendStreamingMessage'];

const malformed = () => new RequestMalformedError('params: are not valid');

function visitorOf({ tenant, id, role, workRole = role }: Actor, { agent, peerOf }: A2aServing) {
  const audience = role === 'partner' ? role : 'a2a';
  // No actor's id has a space, so a partner is never taken for a peer.
  const peer = role === 'partner' ? `partner ${id}` : id;
  // Staff may see private values, and a partner's session has none of the tenant's.
  const masksReplies = role === 'peer' && peerOf(tenant, id)?.privacy !== 'full';
  return { tenant, agent, audience, workRole, actor: id, peer, masksReplies } as const;
}

export function a2aServer(services: A2aServices, url: string) {
  const { a2a, store, logger } = services;
  const key = store.keyring.agentKey;
  const signed = signedCard(a2a, url, key);
  const trustOf = trustIn(a2a);

  /** The caller is outside, and is told nothing of the config or of what went wrong inside. */
  function told(error: unknown): never {
    if (error instanceof A2AError) throw error;
    if (error instanceof UnknownAgent) throw new UnsupportedOperationError('No agent here answers this key');
    const code = error instanceof BridleError && error.code;
    if (code === 'session_closed') throw new UnsupportedOperationError('This conversation has been closed');
    if (code === 'inbox_full') throw new UnsupportedOperationError('Too many tasks wait in this conversation');
    logger.error(errorFields(error), 'An A2A request failed');
    throw new A2AError('Something went wrong');
  }

  async function answer({ actor, headers, body }: FastifyRequest, reply: FastifyReply) {
    const parsed = parseJsonObject(String(body));
    if (!parsed.ok) return { jsonrpc: '2.0', id: null, error: { code: PARSE_ERROR, message: parsed.problem } };
    const failure = (error: unknown) => ({ jsonrpc: '2.0', id: parsed.value.id ?? null, error: toJsonRpcError(error) });
    // JSON-RPC has no error that says when to try again, so a new task is shed as any other request is.
    if (STARTS_A_TASK.includes(parsed.value.method)) await services.withinLoadLimit(actor.tenant, async () => {});
    const card = await signed;
    const context = new ServerCallContext({ requestedVersion: headers['a2a-version']?.toString() });
    if (headers['a2a-extensions']?.includes(EXTENSION)) reply.header(HTTP_EXTENSION_HEADER, EXTENSION);
    const own = inboxOf(services, visitorOf(actor, a2a));
    const inbox: typeof own = {
      receive: (...args) => own.receive(...args).catch(told),
      recordRefusal: (...args) => own.recordRefusal(...args).catch(told),
      get: (id) => own.get(id).catch(told),
      cancel: (id) => own.cancel(id).catch(told),
      list: (contextId) => own.list(contextId).catch(told),
      async *watch(...args) {
        try {
          yield* own.watch(...args);
        } catch (error) {
          told(error);
        }
      },
    };
    const gone = whileConnected(services, reply);
    const handler = requestHandler({ inbox, card, url, key, trust: trustOf(actor), gone });
    try {
      validateVersion(context.requestedVersion, card, 'JSONRPC');
      const result = await new JsonRpcTransportHandler(handler).handle(parsed.value, context);
      if (!(Symbol.asyncIterator in result)) {
        // Only an error that is not one of ours has no data: the SDK could not decode the parameters.
        const { code, data } = (result.error ?? {}) as { code?: number; data?: unknown };
        return code === A2A_ERROR_CODE.INTERNAL_ERROR && !data ? failure(malformed()) : result;
      }
      // A request that is refused gets an ordinary answer, and no stream.
      const first = await result.next();
      const events = Readable.from(serverSentEvents(first.value, result, failure));
      const keepAlive = setInterval(() => events.readableEnded || reply.raw.write(':\n\n'), KEEP_ALIVE_MS);
      events.once('close', () => clearInterval(keepAlive));
      return reply.headers(SSE_HEADERS).send(events);
    } catch (error) {
      return failure(error instanceof A2AError ? error : malformed());
    }
  }

  return { card: async () => AgentCard.toJSON(await signed), answer };
}

async function* serverSentEvents(first: unknown, rest: AsyncIterable<unknown>, failure: (error: unknown) => object) {
  if (first) yield formatSSEEvent(first);
  try {
    for await (const event of rest) yield formatSSEEvent(event);
  } catch (error) {
    yield formatSSEErrorEvent(failure(error));
  }
}
