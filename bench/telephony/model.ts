// An OpenAI-compatible model of fixed speed. It looks the order up, and then writes three cited sentences.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { verdictFor } from '../wire-judge.ts';

export const FIRST_TOKEN_MS = 200;
export const WORD_MS = 10;

export const SENTENCES = [
  'Your order has shipped and is with the carrier [e].',
  'It holds 14 crates, just as you asked when you placed it [e].',
  'The whole order came to 87 dollars, with delivery included in that [e].',
];

export const wordsIn = (text: string) => text.split(/(?= )/);

export async function startModel() {
  const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const start = performance.now();
    const { messages } = (await json(request)) as { messages: { role: string; content: string }[] };
    const send = (rest: object) =>
      response.write(`data: ${JSON.stringify({ id: 'fixed', model: 'fixed', ...rest })}\n\n`);
    const last = messages.at(-1);
    const label = last?.role === 'tool' && /\[e\d+\]/.exec(last.content)?.[0];
    const call = {
      index: 0,
      id: `call${messages.length}`,
      type: 'function',
      function: { name: 'get_order', arguments: '{}' },
    };
    const text = label ? SENTENCES.join(' ').replaceAll('[e]', label) : verdictFor(messages);
    const deltas = text ? wordsIn(text).map((content) => ({ content })) : [{ tool_calls: [call] }];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const [index, delta] of deltas.entries()) {
      await sleep(Math.max(0, start + FIRST_TOKEN_MS + index * WORD_MS - performance.now()));
      send({ choices: [{ index: 0, delta, finish_reason: null }] });
    }
    send({ choices: [{ index: 0, delta: {}, finish_reason: text ? 'stop' : 'tool_calls' }] });
    send({ choices: [], usage: { prompt_tokens: 500, completion_tokens: deltas.length } });
    response.end('data: [DONE]\n\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return {
    options: { provider: 'openai-compatible', baseUrl, model: 'fixed', price: { input: 1, output: 5 } },
    close: () => server.close().closeAllConnections(),
  };
}
