// The WebSockets that carry calls, and the tickets that open them.
import type { IncomingMessage, Server } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import type { App } from '../../../api/context.ts';
import { errorFields } from '../../../core/logger.ts';
import { TICKET_MS } from '../schema.ts';
import type { PhoneServices } from '../serving.ts';
import { isFull } from '../serving.ts';
import { takeTry } from '../store.ts';
import { MAX_FRAME_BYTES, startStream, TOKEN_FIELD } from '../telnyx/stream.ts';
import type { HeldCall } from './call.ts';

const CLOSE_WITHIN_MS = 1000;
/** The WebSocket close codes for a stream that is refused, and for a process that is full. */
const [REFUSED, BUSY] = [1008, 1013];

/** `id` is what may be streamed only once. */
type Ticket<Claims> = Claims & { tenant: string; id: string };

const statementOf = (path: string, payload: string) => `ticket ${path} ${payload}`;

/** It is signed, so any process can take the stream. */
export function issueTicket<Claims>({ store }: PhoneServices, path: string, ticket: Ticket<Claims>): string {
  const payload = Buffer.from(JSON.stringify({ ...ticket, expiresAt: Date.now() + TICKET_MS })).toString('base64url');
  return `${payload}~${store.keyring.sign(statementOf(path, payload))}`;
}

async function redeem<Claims>({ store }: PhoneServices, path: string, token = ''): Promise<Ticket<Claims> | undefined> {
  const [payload = '', signature] = token.split('~');
  if (!/^[\w.-]+$/.test(signature ?? '') || !(await store.keyring.verify(statementOf(path, payload), signature)))
    return undefined;
  const ticket: Ticket<Claims> & { expiresAt: number } = JSON.parse(Buffer.from(payload, 'base64url').toString());
  const isFresh =
    Date.now() < ticket.expiresAt && (await takeTry(store.scope(ticket.tenant), ['stream', ticket.id], 1));
  return isFresh ? ticket : undefined;
}

/** Once a server hears upgrades it serves none of them as requests, such as those of clients that offer h2c. */
function serveWithoutUpgrade(
  server: Server,
  { method, url, rawHeaders }: IncomingMessage,
  socket: Duplex,
  body: Buffer,
) {
  const headers = rawHeaders.flatMap((name, index) =>
    index % 2 === 1 || /^upgrade$/i.test(name) ? [] : `${name}: ${rawHeaders[index + 1]}\r\n`,
  );
  socket.unshift(Buffer.concat([Buffer.from(`${method} ${url} HTTP/1.1\r\n${headers.join('')}\r\n`, 'latin1'), body]));
  server.emit('connection', socket);
}

/** Gives `take` each stream at `path` that has a ticket for it. Closing the app ends those calls, and waits for their records. */
export function acceptStreams<Claims>(
  app: App,
  services: PhoneServices,
  path: string,
  take: (ticket: Ticket<Claims>, call: HeldCall) => Promise<unknown>,
): void {
  const { voice: settings, closing, logger } = services;
  if (!settings) return;
  const { calls, maxDuration } = settings;
  const server = new WebSocketServer({ noServer: true, maxPayload: MAX_FRAME_BYTES });

  const serve = async (socket: WebSocket, { headers }: IncomingMessage): Promise<number | undefined> => {
    let onError = (_: number) => {};
    const started = await startStream(socket, (code) => onError(code));
    const ticket = started && (await redeem<Claims>(services, path, headers[TOKEN_FIELD]?.toString() ?? started.token));
    if (!ticket) return REFUSED;
    if (isFull(services) || closing.aborted) return BUSY;
    onError = (code) => logger.warn({ code }, "Telnyx reported an error on a call's stream");
    const { wire } = started;
    const over = new AbortController();
    const timer = setTimeout(() => over.abort('time_limit'), maxDuration);
    closing.addEventListener('abort', () => over.abort('shutdown'), { signal: over.signal });
    wire.gone.addEventListener('abort', () => over.abort('hung_up'));
    if (wire.gone.aborted) over.abort('hung_up');
    const call = take(ticket, { wire, settings, over });
    calls.add(call);
    await call.finally(() => {
      calls.delete(call);
      clearTimeout(timer);
      over.abort('failed');
    });
  };

  app.server.on('upgrade', (request, socket, head) => {
    if (request.url !== path) return serveWithoutUpgrade(app.server, request, socket, head);
    server.handleUpgrade(request, socket, head, async (accepted) => {
      const warn = (error: unknown) => void logger.warn(errorFields(error), 'A call failed');
      accepted.close((await serve(accepted, request).catch(warn)) ?? 1000);
      setTimeout(() => accepted.terminate(), CLOSE_WITHIN_MS).unref();
    });
  });
  app.addHook('preClose', async () => {
    await Promise.allSettled(calls);
    for (const socket of server.clients) socket.terminate();
  });
}
