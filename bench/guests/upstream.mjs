// What a guest would call directly: a model and a tool server that both answer at once.
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { prose } from './prose.mjs';

const events = [
  { choices: [{ index: 0, delta: { content: 'Noted.' }, finish_reason: 'stop' }] },
  { choices: [], usage: { prompt_tokens: 100, completion_tokens: 2 } },
];
const REPLY = `${events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('')}data: [DONE]\n\n`;

const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  const body = await buffer(request);
  if (request.url !== '/mcp') return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(REPLY);
  const { id, params } = JSON.parse(body);
  const result = { content: [{ type: 'text', text: prose(params.arguments.page, params.arguments.chars) }] };
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id, result }));
});
server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on('disconnect', () => process.exit());
