// An OpenAI-compatible model that holds each request open, and says a word when it is told to.
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

export const GIVE_UP_MS = 120_000;

const chunk = (choice: object) => `data: ${JSON.stringify({ choices: [{ index: 0, delta: {}, ...choice }] })}\n\n`;

export async function startProvider() {
  const held: ServerResponse[] = [];
  const server = createServer((request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    request.resume().once('end', () => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
      held.push(response);
      server.emit('held');
    });
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 2048 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    async holds(requests: number): Promise<void> {
      while (held.length < requests) await once(server, 'held', { signal: AbortSignal.timeout(GIVE_UP_MS) });
    },
    say(content: string): void {
      for (const response of held) response.write(chunk({ delta: { content } }));
    },
    finish(): void {
      for (const response of held.splice(0)) response.end(`${chunk({ finish_reason: 'stop' })}data: [DONE]\n\n`);
    },
    stop(): void {
      server.close().closeAllConnections();
    },
  };
}

export type Provider = Awaited<ReturnType<typeof startProvider>>;
