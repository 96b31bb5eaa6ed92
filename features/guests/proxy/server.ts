// The Model Proxy's listener. Each run of a guest has its own, with a token of its own, which end with the run.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { sha256 } from '../../../values/digest.ts';
import { LIMITS } from '../../../values/limits.ts';
import { type ChatRequest, readChatRequest } from '../chat/request.ts';
import { ChatResponse, refuse } from './response.ts';

export interface ProxyHandler {
  /** The one model that is listed. */
  model: string;
  /** Is given one request at a time, and ends its response. */
  complete(request: ChatRequest, response: ChatResponse): Promise<void>;
  onError(error: unknown): void;
}

const digest = (text = '') => Buffer.from(sha256(text));

/** Reads to the end even past the limit, so that the client gets to see the refusal. */
async function bodyOf(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= LIMITS.guestRequestBytes) chunks.push(chunk);
  }
  return bytes > LIMITS.guestRequestBytes ? undefined : Buffer.concat(chunks).toString();
}

export async function listenForGuest({ model, complete, onError }: ProxyHandler) {
  const token = `brm_${randomBytes(24).toString('base64url')}`;
  const expected = digest(`Bearer ${token}`);
  let queue = Promise.resolve();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    // A client may leave while its request waits.
    const text = await bodyOf(request).catch(() => null);
    if (text === null || response.destroyed) return;
    if (text === undefined) {
      return refuse(response, 413, 'request_too_large', `A request may have ${LIMITS.guestRequestBytes} bytes.`);
    }
    const read = readChatRequest(text);
    if (!read.ok) return refuse(response, 400, 'invalid_request', read.problem);
    await complete(read.value, new ChatResponse(response, read.value.settings));
  }

  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    const route = `${request.method} ${request.url?.split('?')[0]}`;
    if (!timingSafeEqual(digest(request.headers.authorization), expected)) {
      refuse(response, 401, 'invalid_api_key', 'This token is not valid.');
    } else if (route === 'GET /v1/models') {
      const data = [{ id: model, object: 'model', created: 0, owned_by: 'bridle' }];
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ object: 'list', data }));
    } else if (route !== 'POST /v1/chat/completions') {
      refuse(response, 404, 'not_found', 'The only routes are POST /v1/chat/completions and GET /v1/models.');
    } else {
      queue = queue
        .then(() => answer(request, response))
        .catch((error) => {
          refuse(response, 500, 'internal', 'The run has ended.');
          onError(error);
        });
    }
  });
  // A client that reuses a connection just as it is closed would see a failure.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    token,
    /** Resolves once the last request has been dealt with. */
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await queue;
    },
  };
}
