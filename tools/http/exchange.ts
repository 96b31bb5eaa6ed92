// One request and its response, on a connection of its own. `fetch` would send a request again after a 421.
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { pipeline, type Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { TransportError } from '../../core/types/tool.ts';
import { decodeText } from '../toolkit.ts';

export interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** Well within the tool's default timeout, after which even an unreachable host would leave the outcome unknown. */
const CONNECT_TIMEOUT_MS = 10_000;

/** A PDF, or an image such as an SVG, may happen to decode as text. */
const MEDIA = /^((image|audio|video)\/|application\/pdf)/i;

const DECOMPRESSORS = new Map<string, () => Transform>([
  ['gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);

/** Resolves with the head of the response. The caller reads or destroys it. */
export function exchange(url: URL, addresses: string[], { method, headers, body }: Outgoing, signal: AbortSignal) {
  const entries = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, answer) => setImmediate(answer, null, entries);
  const secure = url.protocol === 'https:';
  const options = {
    method,
    headers: {
      'user-agent': 'bridle',
      ...headers,
      'accept-encoding': 'gzip, br',
      // Node.js omits this header from a DELETE, and the server would take the body for a second request.
      ...(body !== undefined && { 'content-length': Buffer.byteLength(body) }),
    },
    agent: false,
    // With this, Node.js always asks `lookup` for the whole list.
    autoSelectFamily: true,
    lookup,
    signal,
  };
  return new Promise<IncomingMessage>((resolve, reject) => {
    let sent = false;
    const request = (secure ? secureRequest : plainRequest)(url, options, resolve);
    const connecting = setTimeout(() => request.destroy(new Error('no connection in time')), CONNECT_TIMEOUT_MS);
    request.once('socket', (socket) =>
      socket.prependOnceListener(secure ? 'secureConnect' : 'connect', () => {
        sent = true;
        clearTimeout(connecting);
      }),
    );
    const fail = (why: string) => {
      clearTimeout(connecting);
      reject(new TransportError(`${sent ? 'No answer from' : 'Could not reach'} ${url.host}: ${why}`, { sent }));
    };
    request.on('error', ({ code, message }: NodeJS.ErrnoException) => fail(code ?? message));
    request.on('close', () => fail('the connection was closed'));
    request.end(body);
  });
}

/** Stops reading at the limit, which counts bytes after decompression. */
export async function readText(response: IncomingMessage, maxBytes: number): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of decompressed(response)) {
      size += chunk.length;
      if (size > maxBytes) throw new Error(`The response is larger than the limit of ${maxBytes} bytes.`);
      chunks.push(chunk);
    }
  } finally {
    response.destroy();
  }
  const type = response.headers['content-type'] ?? '';
  const charset = /;\s*charset="?([\w-]+)/i.exec(type)?.[1] ?? 'utf-8';
  const text = MEDIA.test(type) ? null : decodeText(Buffer.concat(chunks), charset, { lenient: true });
  if (text === null) throw new Error('The response is not text, or its charset is unknown.');
  return text;
}

function decompressed(response: IncomingMessage): Readable {
  const encoding = response.headers['content-encoding']?.toLowerCase() || 'identity';
  if (encoding === 'identity' || response.statusCode === 204) return response;
  const decompressor = DECOMPRESSORS.get(encoding);
  if (!decompressor) throw new Error('The response has a content encoding that was not asked for.');
  // An error on either side reaches whoever reads the result.
  return pipeline(response, decompressor(), () => {});
}
