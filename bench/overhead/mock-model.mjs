// An OpenAI-compatible model that answers at once. It shares the cores with what is measured, so it searches a
// request's bytes instead of parsing them.
import { createServer } from 'node:http';
import { answer, CURSOR, CURSOR_PREFIX, MODEL, TOOL } from './workload.mjs';

const LABEL_REACH = 200;

function nextMessage(request) {
  const at = request.lastIndexOf(CURSOR_PREFIX);
  const [, ledger, read, pages] = CURSOR.exec(request.toString('latin1', at, at + 64)) ?? [];
  if (!ledger) return undefined;
  if (read === pages) {
    const labels = request.toString('latin1', at - LABEL_REACH, at).match(/\[e\d+\]/g);
    return { role: 'assistant', content: `${answer(ledger)}${labels ? ` ${labels.at(-1)}` : ''}.` };
  }
  const page = Number(read) + 1;
  const call = { name: TOOL.name, arguments: JSON.stringify({ ledger, page, pages: Number(pages) }) };
  return {
    role: 'assistant',
    content: null,
    tool_calls: [{ index: 0, id: `call_${ledger}_${page}`, type: 'function', function: call }],
  };
}

function reply(request, response) {
  const message = nextMessage(request);
  if (!message) return send(response, 400, 'application/json', '{"error":{"message":"The request has no cursor."}}');

  const finish_reason = message.tool_calls ? 'tool_calls' : 'stop';
  const prompt_tokens = Math.ceil(request.length / 4);
  const usage = { prompt_tokens, completion_tokens: 20, total_tokens: prompt_tokens + 20 };
  const json = (object, rest) => JSON.stringify({ id: 'chatcmpl-mock', object, created: 1, model: MODEL, ...rest });
  if (!request.includes('"stream":true')) {
    const choices = [{ index: 0, message, finish_reason }];
    return send(response, 200, 'application/json', json('chat.completion', { choices, usage }));
  }
  const events = [
    { choices: [{ index: 0, delta: message, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage },
  ].map((chunk) => `data: ${json('chat.completion.chunk', chunk)}\n\n`);
  send(response, 200, 'text/event-stream', `${events.join('')}data: [DONE]\n\n`);
}

function send(response, status, type, body) {
  response.writeHead(status, { 'content-type': type, 'content-length': Buffer.byteLength(body) }).end(body);
}

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => reply(Buffer.concat(chunks), response));
});
server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}/v1`));
process.on('disconnect', () => process.exit());
