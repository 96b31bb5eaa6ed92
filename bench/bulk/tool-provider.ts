// An OpenAI-compatible model that shows a script each request as it came. The judge's questions are answered here.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { questionIn, verdictText } from '../wire-judge.ts';

export interface Sent {
  body: string;
  tools: { function: { name: string } }[];
  messages: { role: string; content: string | null }[];
}

export type Reply = string | { name: string; args: object };

function choiceOf(reply: Reply) {
  if (typeof reply === 'string') return { delta: { content: reply }, finish_reason: 'stop' };
  const call = {
    index: 0,
    id: '',
    type: 'function',
    function: { name: reply.name, arguments: JSON.stringify(reply.args) },
  };
  return { delta: { tool_calls: [call] }, finish_reason: 'tool_calls' };
}

export async function startProvider(script: (sent: Sent) => Reply) {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const body = await readText(request);
    const sent: Sent = { tools: [], ...JSON.parse(body), body };
    const question = questionIn(sent.messages[0]?.content ?? '', sent.messages.at(-1)?.content ?? '');
    const choice = choiceOf(question ? verdictText(question) : script(sent));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close: () => server.close().closeAllConnections(),
  };
}
