// An OpenAI-compatible model that does what the session's message asks. See `audit` and `writeOff` in rig.ts.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const TASK = /ledger ([a-z]+): (?:read (\d+) pages, taking (\d+) ms|write it off)/g;

function calling(name, args) {
  const call = { index: 0, id: 'call', type: 'function', function: { name, arguments: JSON.stringify(args) } };
  return { tool_calls: [call] };
}

function nextMessage(ledger, pages, results) {
  if (results < pages) return calling('read_page', { ledger, page: results + 1, pages });
  if (pages > 0 || results > 0) return { content: 'That is all for the ledger [e2].' };
  return calling('propose_write_off', { args: { ledger }, rationale: 'It was asked for', evidence: ['e1'] });
}

const calls = { open: 0, mostOpen: 0 };

const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  if (request.method !== 'POST') return void response.writeHead(404).end();
  const body = await text(request);
  const task = [...body.matchAll(TASK)].at(-1);
  const [, ledger, pages = 0, delayMs = 0] = task;
  const message = nextMessage(ledger, Number(pages), body.slice(task.index).split('"role":"tool"').length - 1);
  calls.mostOpen = Math.max(calls.mostOpen, ++calls.open);
  await sleep(Number(delayMs));
  calls.open -= 1;
  const chunks = [
    { choices: [{ index: 0, delta: { role: 'assistant', ...message } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' }] },
    { choices: [], usage: { prompt_tokens: Math.ceil(body.length / 4), completion_tokens: 20 } },
  ].map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(`${chunks.join('')}data: [DONE]\n\n`);
});
server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () =>
  process.send(`http://127.0.0.1:${server.address().port}/v1`),
);
// Answers with the most calls that were open at once since it was last asked.
process.on('message', () => {
  process.send(calls.mostOpen);
  calls.mostOpen = calls.open;
});
process.on('disconnect', () => process.exit());
