// Numbers that a double cannot hold, on each way in. Every fixture writes them as text, so that it rounds none itself.
import { expect, test } from 'vitest';
import { resultText } from '../../values/json.ts';
import { ask, exchangeOf, HELLO, mocked } from '../models/setup.ts';
import { useHarness } from '../support/harness.ts';
import { startMcpServer } from '../support/mcp-http.ts';
import { callTool, openSource } from '../support/mcp-source.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';

const ID = '1834567890123456789';
const ARGS = `{"id":${ID},"rate":0.12345678901234567891}`;
const ADVICE = `Write it as a string, "${ID}"`;

const provider = await useProvider();
const bridle = await useHarness({
  models: { fetch: provider.model('anthropic') },
  tools: [
    stubTool('look', { tier: 'read', resultPolicy: [{ rule: `result.id == ${ID}`, reason: 'Not theirs.' }] }),
    stubTool('pay', { tier: 'irreversible' }),
  ],
});

const post = (path: string, key: string, body: string) =>
  fetch(bridle.url + path, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${key}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body,
  });

const events = (...data: string[]) => ({ raw: data.map((each) => `data: ${each}\n\n`).join('') });
const asText = { calls: [{ name: 'get', arguments: ARGS }] };

test.each([
  ['anthropic', asText],
  ['bedrock', asText],
  ['openai', asText],
  ['openai-compatible', asText],
  [
    'anthropic',
    events(
      `{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"get","input":${ARGS}}}`,
      '{"type":"message_stop"}',
    ),
  ],
  [
    'gemini',
    events(
      `{"candidates":[{"content":{"parts":[{"functionCall":{"id":"a","name":"get","args":${ARGS}}}]},"finishReason":"STOP"}]}`,
    ),
  ],
  [
    'openai-compatible',
    events(
      `{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"get","arguments":${ARGS}}}]},"finish_reason":"tool_calls"}]}`,
    ),
  ],
] as const)('%s hands on the digits that its model wrote, and shows it the same (%#)', async (api, answer) => {
  const { model, provider } = await mocked(api, [answer]);
  const reply = await ask(model);
  expect(reply.parts).toMatchObject([{ arguments: ARGS }]);
  await ask(model, { messages: [HELLO, ...exchangeOf(model, reply)] });
  expect(provider.requests[1].text.replaceAll('\\', '')).toContain(ARGS);
});

test("a model's long number is refused with advice, and a result's is kept and judged exactly", async () => {
  const [ours, theirs] = [ARGS, '{"id":1834567890123456788}'].map((text) => stub({ run: () => text }));
  const script = provider.script(
    [call('propose_pay', `{"args":${ARGS}}`), call('look', ours.args), call('look', theirs.args)],
    'Done.',
  );
  const { id } = await bridle.run(script.input);
  expect(script.results()).toEqual([ADVICE, ARGS, 'Not theirs.'].map((text) => expect.stringContaining(text)));
  expect(await bridle.types(id)).not.toContain('openclaw.action_proposed');
});

test("a reviewer's edit, any other body and an MCP client's call are refused with the same advice", async () => {
  const job = stub();
  const session = await bridle.run(provider.script(propose('pay', job.args)).input);
  const { id, digest } = await bridle.proposal(session.id);
  const edit = `{"decision":"approve","digest":"${digest}","args":${ARGS}}`;
  for (const response of [
    await post(`/v1/proposals/${id}/decision`, bridle.keys.reviewer, edit),
    await post('/v1/sessions', bridle.keys.operator, `{"metadata":${ARGS}}`),
  ])
    expect(await response.json()).toMatchObject({ status: 400, detail: expect.stringContaining(ADVICE) });

  const rpc = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"look","arguments":${ARGS}}}`;
  const { result } = JSON.parse(/\{.*\}/.exec(await (await post('/mcp', bridle.keys.operator, rpc)).text())[0]);
  expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(ADVICE) }] });
  expect(job.runs).toEqual([]);
});

const answerTo = (id: unknown) =>
  `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{"content":[],"structuredContent":${ARGS}}}`;

function expectExact(result: unknown): void {
  expect(resultText(result)).toBe(ARGS);
  expect(Object.values(result)).toEqual([ID, '0.12345678901234567891']);
}

test.each(['application/json', 'text/event-stream'])(
  "an MCP server's structured result is exact in %s",
  async (type) => {
    let isCalling = false;
    const server = await startMcpServer({
      revision: '2025',
      tools: [{ name: 'get' }],
      intercept(request, response) {
        if (!isCalling || request.method !== 'POST') return false;
        request.once('data', (body) => {
          const answer = answerTo(JSON.parse(body).id);
          const event = `event: message\ndata: ${answer.replace(',', ',\ndata: ')}\n\n`;
          response.writeHead(200, { 'content-type': type }).end(type === 'application/json' ? answer : event);
        });
        return true;
      },
    });
    const source = openSource({ url: server.url });
    await source.list();
    isCalling = true;
    expectExact(await callTool(source, 'get'));
  },
);

test("an MCP server's structured result is exact on stdio, also if it comes in pieces", async () => {
  const program = `
    const answerTo = (id) => ${JSON.stringify(answerTo('ID'))}.replace('"ID"', JSON.stringify(id)) + '\\n';
    const results = {
      initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
      'tools/list': { tools: [{ name: 'get', inputSchema: { type: 'object' } }] },
    };
    require('readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      if (id === undefined) return;
      const outcome = results[method] ? { result: results[method] } : { error: { code: -32601, message: 'Unknown' } };
      if (method !== 'tools/call') return console.log(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
      process.stdout.write(answerTo(id).slice(0, -42));
      setTimeout(() => process.stdout.write(answerTo(id).slice(-42)), 20);
    });`;
  expectExact(await callTool(openSource({ command: [process.execPath, '-e', program] }), 'get'));
});
