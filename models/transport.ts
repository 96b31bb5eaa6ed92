import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { TLSSocket } from 'node:tls';
import type { Target } from './access.ts';
import { connectionFailure, httpFailure, tunnelFailure } from './failures.ts';
import { agentFor } from './proxy.ts';

const ERROR_BODY_CHARS = 65_536;

export interface Sending {
  signal: AbortSignal;
  /** Bytes have arrived, even if they only keep the connection alive. */
  onHeard?(): void;
}

/**
 * Posts JSON, or with no `body` gets it. Resolves with the head of any response, and rejects with a `ModelError`.
 * Node's `fetch` costs about twice the CPU, and gives up after five silent minutes whatever the model's settings.
 */
export function send({ url, headers }: Omit<Target, 'secrets'>, body: Buffer | undefined, sending: Sending) {
  const { signal, onHeard = () => {} } = sending;
  const request = url.protocol === 'https:' ? httpsRequest : httpRequest;
  const options = { method: body ? 'POST' : 'GET', headers, signal, agent: agentFor(url) };
  return new Promise<IncomingMessage>((resolve, reject) => {
    let hasConnected = false;
    const onConnected = () => {
      hasConnected = true;
    };
    const outgoing = request(url, options, (incoming) => {
      // llama.cpp promises keep-alive and then hangs up after a stream, which would fail the next call.
      if (incoming.headers.server === 'llama.cpp') outgoing.shouldKeepAlive = false;
      resolve(incoming);
    });
    outgoing.once('socket', (socket) => {
      if (socket instanceof TLSSocket && !outgoing.reusedSocket) socket.once('secureConnect', onConnected);
      else if (socket.connecting) socket.once('connect', onConnected);
      else onConnected();
      socket.on('data', onHeard);
      outgoing.once('close', () => socket.off('data', onHeard));
    });
    const fail = (error: unknown) => reject(connectionFailure(error, hasConnected));
    // A request that still waits for a proxy's tunnel reports no abort by itself.
    const onAbort = () => fail(signal.reason);
    signal.addEventListener('abort', onAbort);
    outgoing.once('close', () => signal.removeEventListener('abort', onAbort));
    // The proxy agent would pass the proxy's refusal on as if it were the provider's.
    outgoing.once('proxyConnect', ({ statusCode }: { statusCode: number }) => {
      if (statusCode === 200) return;
      reject(tunnelFailure(statusCode, url.host));
      outgoing.once('response', (incoming) => incoming.destroy());
    });
    outgoing.on('error', fail).end(body);
  });
}

/** Gives back a success, and throws anything else as a `ModelError`. */
export async function accepted(incoming: IncomingMessage): Promise<IncomingMessage> {
  const status = Number(incoming.statusCode);
  if (status >= 200 && status < 300) return incoming;
  let body = '';
  try {
    for await (const chunk of incoming.setEncoding('utf8')) {
      body += chunk;
      if (body.length > ERROR_BODY_CHARS) break;
    }
  } catch {
    // The status says enough, if its body is cut.
  }
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  throw httpFailure(status, new Headers(headers), body);
}
