// An OpenAI-compatible model that answers at once. It shares the cores with what is measured, so it searches a
// request's bytes instead of parsing them.
import { createServer } from 'node:http';
import { chatCompletion, chatCompletionStream, response } from './mock-wire.mjs';
import { answer, CURSOR, CURSOR_PREFIX, summary, TOOL } from './workload.mjs';

const LABEL_REACH = 200;

/** The requests since the parent sent `{ record: true }`. Their times mean something only for one session at a time. */
let recorded;
let answeredAt = 0;

/** `round` is null for a summary, which is what a request with no tools asks for. */
function nextReply(request) {
  const at = request.lastIndexOf(CURSOR_PREFIX);
  const [, ledger, ...numbers] = CURSOR.exec(request.toString('latin1', at, at + 64)) ?? [];
  if (!ledger) return undefined;
  const [round, pages] = numbers.map(Number);
  if (!request.includes('"tools":[{')) return { round: null, text: summary(ledger, round, pages) };
  if (round === pages) {
    const labels = request.toString('latin1', at - LABEL_REACH, at).match(/\[e\d+\]/g);
    return { round, text: `${answer(ledger)}${labels ? ` ${labels.at(-1)}` : ''}.` };
  }
  const page = round + 1;
  const args = JSON.stringify({ ledger, page, pages });
  return { round, call: { id: `call_${ledger}_${page}`, name: TOOL.name, arguments: args } };
}

function wireOf(path, request) {
  if (path.endsWith('/responses')) return ['application/json', response];
  if (request.includes('"stream":true')) return ['text/event-stream', chatCompletionStream];
  return ['application/json', chatCompletion];
}

function serve(path, chunks, outgoing) {
  const waitedMs = performance.now() - answeredAt;
  const request = Buffer.concat(chunks);
  const reply = nextReply(request);
  if (!reply) return send(outgoing, 400, 'application/json', '{"error":{"message":"The request has no cursor."}}');

  recorded?.push({ round: reply.round, bytes: request.length, waitedMs });
  const [type, render] = wireOf(path, request);
  const body = render(reply, { input: Math.ceil(request.length / 4), output: 20 });
  answeredAt = performance.now();
  send(outgoing, 200, type, body);
}

function send(outgoing, status, type, body) {
  outgoing.writeHead(status, { 'content-type': type, 'content-length': Buffer.byteLength(body) }).end(body);
}

const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, outgoing) => {
  if (incoming.method !== 'POST') return void outgoing.writeHead(404).end();
  const chunks = [];
  incoming.on('data', (chunk) => chunks.push(chunk));
  incoming.on('end', () => serve(incoming.url, chunks, outgoing));
});
server.listen(0, '127.0.0.1', () => process.send(`http://127.0.0.1:${server.address().port}/v1`));
process.on('message', ({ record }) => {
  process.send(recorded ?? []);
  recorded = record ? [] : undefined;
});
process.on('disconnect', () => process.exit());
