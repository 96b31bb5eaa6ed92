// The app's backend. It alone has Bridle's key, and it tells Bridle who the user is.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { build } from 'esbuild';
import { z } from 'zod';
import { ordersOf } from './orders.ts';
import { APP_URL } from './shared.ts';
import { signIn, userOf } from './users.ts';

const HTML = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Equipment desk</title>
<body style="font: 16px/1.5 system-ui; max-width: 40rem; margin: 2rem auto">
<main></main><script type="module" src="/page.js"></script>`;

// Other fields are dropped, so a browser cannot choose its agent or its subject.
const chatRequest = z.object({
  id: z.uuid(),
  messages: z.array(z.unknown()),
  trigger: z.string(),
  messageId: z.string().optional(),
  // It goes into the instructions, so it is never free text.
  office: z.enum(['north', 'south']),
});

export async function serve(bridle: { url: string; apiKey: string }): Promise<Server> {
  const entryPoints = [join(import.meta.dirname, 'page.tsx')];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', jsx: 'automatic', write: false });

  /** Streams Bridle's answer. If the browser leaves, the turn goes on. */
  async function relay(response: ServerResponse, path: string, body?: object): Promise<void> {
    const left = new AbortController();
    response.once('close', () => left.abort());
    const answer = await fetch(`${bridle.url}/v1/chat${path}`, {
      headers: { authorization: `Bearer ${bridle.apiKey}`, 'content-type': 'application/json' },
      signal: left.signal,
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') ?? 'text/plain' });
    await pipeline(answer.body ?? [], response);
  }

  async function route(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { pathname, searchParams } = new URL(request.url ?? '/', APP_URL);
    const line = `${request.method} ${pathname}`;
    const send = (type: string, body = '') => response.writeHead(200, { 'content-type': type }).end(body);
    if (line === 'GET /') return send('text/html', HTML);
    if (line === 'GET /page.js') return send('text/javascript', outputFiles[0]?.text);
    if (line === 'POST /api/sign-in') return send('text/plain', signIn(searchParams.get('user')));

    const token = request.headers.authorization?.replace('Bearer ', '') ?? '';
    const user = userOf(token);
    if (!user) return response.writeHead(401).end('Sign in first.');
    if (line === 'GET /api/orders') return send('application/json', JSON.stringify(ordersOf(user.id)));

    if (line === 'POST /api/chat') {
      const { data } = chatRequest.safeParse(await json(request).catch(() => undefined));
      if (!data) return response.writeHead(400).end('That is not a chat request.');
      const { office, ...chat } = data;
      return relay(response, '', { ...chat, subject: user, context: { office }, credentials: { app: token } });
    }
    const [, path] = /^GET \/api\/chat(\/[\w-]+\/(?:messages|stream))$/.exec(line) ?? [];
    if (!path) return response.writeHead(404).end();
    // A chat belongs to its subject, so another user's id finds nothing.
    return relay(response, `${path}?subject=${encodeURIComponent(user.id)}`);
  }

  const server = createServer((request, response) =>
    route(request, response).catch(() =>
      response.headersSent ? response.destroy() : response.writeHead(502).end('The desk cannot be reached.'),
    ),
  );
  const { port, hostname } = new URL(APP_URL);
  await once(server.listen(Number(port), hostname), 'listening');
  return server;
}
