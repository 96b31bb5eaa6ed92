import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Gives a body, or a status. */
type Answer = (path: string, body) => object | number;

export async function startService(answer: Answer) {
  const service = { url: '', down: false, requests: [], close: () => void server.close() };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    service.requests.push({ path: request.url, key: request.headers.authorization, body });
    const result = service.down ? 503 : answer(request.url, body);
    response.writeHead(typeof result === 'number' ? result : 200).end(JSON.stringify(result));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  service.url = `http://127.0.0.1:${server.address().port}`;
  return service;
}

/** For the current test. */
export async function serve(answer: Answer) {
  const service = await startService(answer);
  onTestFinished(service.close);
  return service;
}
