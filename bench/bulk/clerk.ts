// The model, behind Chat Completions. It makes no mistake, and takes as few calls as each way of working allows.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { getEncoding } from 'js-tiktoken';
import { LIMITS } from '../../values/limits.ts';
import { verdictFor } from '../wire-judge.ts';

interface Body {
  messages: { role: string; content?: string }[];
  tools?: { function: { name: string } }[];
}
type Invoice = { id: string; cents: number };
type Reply = string | { name: string; args: object }[];

const SCRIPT = `const { pages } = await list_invoices({ page: 1 });
let corrected = 0;
for (let page = 1; page <= pages; page++) {
  const { invoices } = await list_invoices({ page });
  await Promise.all(invoices.map(async ({ id, cents }) => {
    const paid = await get_payment({ id });
    if (paid.cents === cents) return;
    await correct_invoice({ id, cents: paid.cents });
    corrected++;
  }));
}
return { corrected };`;

/** It first looks at one result of each read, as a model must to know their fields. */
// biome-ignore lint/suspicious/noExplicitAny: results are the tools' JSON
function withScript(results: any[]): Reply {
  if (results.length === 0)
    return [
      { name: 'list_invoices', args: { page: 1 } },
      { name: 'get_payment', args: { id: 'INV-100001' } },
    ];
  const done = results.find((each) => each.calls);
  return done ? `I corrected ${done.result?.corrected} invoices.` : [{ name: 'run_script', args: { code: SCRIPT } }];
}

// biome-ignore lint/suspicious/noExplicitAny: results are the tools' JSON
function withPlainCalls(results: any[]): Reply {
  const pages = results.filter((each) => each.invoices);
  const invoices: Invoice[] = pages.flatMap((each) => each.invoices);
  const paid = new Map<string, number>(results.filter((each) => each.method).map(({ id, cents }) => [id, cents]));
  const corrected = new Set(results.filter((each) => each.id && !each.method).map(({ id }) => id));
  const unread = Array.from({ length: pages[0]?.pages ?? 1 }, (_, at) => at + 1).slice(pages.length);
  const due = [
    ...unread.map((page) => ({ name: 'list_invoices', args: { page } })),
    ...invoices.filter(({ id }) => !paid.has(id)).map(({ id }) => ({ name: 'get_payment', args: { id } })),
    ...invoices
      .filter(({ id, cents }) => (paid.get(id) ?? cents) !== cents && !corrected.has(id))
      .map(({ id }) => ({ name: 'correct_invoice', args: { id, cents: paid.get(id) } })),
  ];
  return due.length > 0 ? due.slice(0, LIMITS.callsPerReply) : 'I corrected the invoices that differed.';
}

function replyTo({ messages, tools = [] }: Body): Reply {
  const results = messages.flatMap(({ role, content = '' }) =>
    role === 'tool' ? JSON.parse(content.replace(/^\[e\d+\] /, '')) : [],
  );
  const hasScripts = tools.some((tool) => tool.function.name === 'run_script');
  return verdictFor(messages) ?? (hasScripts ? withScript : withPlainCalls)(results);
}

export async function startClerk() {
  const encoding = getEncoding('o200k_base');
  const exchanges: string[] = [];
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    const body = (await json(request)) as Body;
    const reply = replyTo(body);
    const calls = typeof reply === 'string' ? [] : reply;
    const tool_calls = calls.map(({ name, args }, index) => ({
      index,
      id: `c${exchanges.length}x${index}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(args) },
    }));
    const delta = typeof reply === 'string' ? { content: reply } : { tool_calls };
    exchanges.push([...[...body.messages, delta].map(textOf), JSON.stringify(body.tools ?? '')].join('\n'));
    const choices = [{ index: 0, delta, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ choices })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen({ host: '127.0.0.1', port: 0 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    /** Of all requests since the last `take`, the judge's too. */
    take() {
      const taken = exchanges.splice(0);
      return { calls: taken.length, tokens: taken.reduce((sum, text) => sum + encoding.encode(text).length, 0) };
    },
    stop: () => server.close().closeAllConnections(),
  };
}

/** What a message says, without the wire's own JSON. */
function textOf(message: {
  content?: string;
  tool_calls?: { function: { name: string; arguments: string } }[];
}): string {
  const calls = (message.tool_calls ?? []).map((call) => `${call.function.name} ${call.function.arguments}`);
  return [message.content ?? '', ...calls].join('\n');
}
