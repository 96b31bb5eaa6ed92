import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Request<Body> {
  path: string;
  body: Body;
  /** Of the worker that sent it. */
  pid: number;
}

/** A server that the workers call. It runs in the benchmark's own process, which no fault reaches. */
export async function serveOutside<Body>(handle: (request: Request<Body>, response: ServerResponse) => Promise<void>) {
  const open = new Set<Request<Body>>();
  // It never drops an idle connection, which would be a fault that the schedule does not know of.
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    if (incoming.method !== 'POST') return void response.writeHead(404).end();
    const sent = await text(incoming).catch(() => undefined);
    if (sent === undefined) return;
    const pid = Number(incoming.headers.authorization?.split(' ')[1]);
    const request = { path: incoming.url ?? '', body: JSON.parse(sent) as Body, pid };
    open.add(request);
    await handle(request, response);
    open.delete(request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The workers that wait for an answer now. */
    callers: () => [...open].map(({ pid }) => pid),
    close: () => server.close().closeAllConnections(),
  };
}
