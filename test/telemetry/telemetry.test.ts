import { context, propagation, trace } from '@opentelemetry/api';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { delegateTool, TransportError } from '../../index.ts';
import { connect } from '../mcp-endpoint/client.ts';
import { useHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { ON_POSTGRES } from '../support/installation.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool, throws } from '../support/stubs.ts';
import { until } from '../support/waiting.ts';
import { scrape, sumOf } from './exposition.ts';
import { startReceiver } from './receiver.ts';

const TOKEN = 'for-the-scraper';
const receiver = await startReceiver();
for (const [name, value] of Object.entries(receiver.env)) vi.stubEnv(name, value);
// Hooks run last first, so this follows the harness's close.
afterAll(() => {
  for (const api of [trace, context, propagation]) api.disable();
  vi.unstubAllEnvs();
  receiver.close();
});

const provider = await useProvider();
const model = provider.model('gemini', { price: { input: 1000, output: 2000 }, retry: { initialDelay: 1 } });
const bridle = await useHarness(
  {
    models: { fetch: model },
    tools: [stubTool('look', { tier: 'read' }), stubTool('pay', { tier: 'irreversible' }), delegateTool()],
    ingress: { port: 0 },
  },
  { env: { BRIDLE_METRICS_TOKEN: TOKEN } },
);
const CHAT = `chat ${model.model}`;
const AGENT = 'invoke_agent default';
const ERROR = 2;
const slow = test.runIf(ON_POSTGRES);

const named = (traceId: string, name: string) => receiver.ofTrace(traceId).filter((span) => span.name === name);
const metrics = async () => (await scrape(bridle.url, TOKEN)).text;

// It comes first, because scrapes share a reading of the database for some seconds.
test('gauges tell what waits in the installation', async () => {
  const lost = stub({ run: throws(new TransportError('down')) });
  const scripts = [provider.script(propose('pay', stub().args)), provider.script(call('look', lost.args))];
  await Promise.all(scripts.map(({ input }) => bridle.run(input)));
  const text = await metrics();
  const sessions = ['running', 'awaiting_approval', 'needs_review'].map((status) =>
    sumOf(text, 'bridle_sessions', { status }),
  );
  const items = ['proposal', 'dead_letter', 'escalation'].map((kind) => sumOf(text, 'bridle_review_items', { kind }));
  expect([sessions, items, sumOf(text, 'bridle_database_up')]).toEqual([[0, 1, 1], [1, 1, 0], 1]);
  expect(sumOf(text, 'bridle_review_oldest_age_seconds', { kind: 'proposal' })).toBeGreaterThan(0);
  expect(sumOf(text, 'bridle_outbox_oldest_age_seconds') > 0).toBe(sumOf(text, 'bridle_outbox_notices') > 0);
});

describe('traces', () => {
  test("a turn joins its caller's trace, with its model calls, its tools and their own spans", async () => {
    const [traceId, callerId] = ['ab'.repeat(16), 'cd'.repeat(8)];
    const job = stub({ run: () => trace.getTracer('shop').startActiveSpan('query', (span) => span.end() ?? 'ok') });
    const script = provider.script(call('look', job.args), propose('pay', stub().args), 'Paid.');
    const { body, headers } = await send(bridle, 'POST /v1/sessions', {
      key: bridle.keys.operator,
      body: { input: script.input },
      headers: { traceparent: `00-${traceId}-${callerId}-01` },
    });
    await bridle.approve(body.id);
    const turn = await receiver.turnOf(body.id);

    const steps = [
      'approval pay',
      'assess',
      CHAT,
      CHAT,
      CHAT,
      CHAT,
      'execute_tool look',
      'execute_tool pay',
      'judge',
      'learn',
      'prime',
    ];
    await until(() => named(traceId, 'learn')[0]);
    expect(receiver.edges(traceId)).toEqual([
      '? > POST /v1/sessions',
      `POST /v1/sessions > ${AGENT}`,
      'execute_tool look > query',
      ...steps.map((name) => `${AGENT} > ${name}`),
    ]);
    expect(named(traceId, 'POST /v1/sessions')[0]).toMatchObject({
      parentSpanId: callerId,
      attributes: { 'http.response.status_code': 201, 'bridle.request.id': headers.get('x-request-id') },
    });
    expect(turn).toMatchObject({
      resource: { 'service.name': 'bridle' },
      attributes: { 'gen_ai.operation.name': 'invoke_agent', 'bridle.turn.outcome': 'replied' },
    });
    const [chat] = named(traceId, CHAT);
    expect(chat.attributes).toMatchObject({
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'gcp.gemini',
      'gen_ai.request.model': model.model,
      'gen_ai.conversation.id': body.id,
      'gen_ai.response.finish_reasons': ['tool_call'],
      'gen_ai.usage.input_tokens': 100,
      'gen_ai.usage.output_tokens': 10,
    });
    expect(BigInt(chat.startTimeUnixNano)).toBeGreaterThan(BigInt(turn.startTimeUnixNano));
    expect(BigInt(chat.endTimeUnixNano)).toBeLessThan(BigInt(turn.endTimeUnixNano));
    expect(named(traceId, 'approval pay')[0].attributes['bridle.proposal.outcome']).toBe('approved');
    expect(bridle.infos).toContainEqual({
      message: 'A turn ended',
      fields: expect.objectContaining({ session: body.id, outcome: 'replied', trace_id: traceId }),
    });
  });

  slow("a run, and its child session, nest under the embedding program's span", async () => {
    const child = provider.script('Done.');
    const { input } = provider.script(call('delegate', { task: child.input }), 'Done.');
    const span = trace.getTracer('shop').startSpan('checkout');
    const { id } = await context.with(trace.setSpan(context.active(), span), () => bridle.run(input));
    span.end();
    const { traceId } = await receiver.turnOf(id);
    await until(() => named(traceId, 'checkout')[0] && named(traceId, 'POST /v1/sessions')[0]);
    expect(receiver.edges(traceId)).toEqual(
      expect.arrayContaining(['checkout > POST /v1/sessions', `${AGENT} > child`, `child > ${AGENT}`]),
    );
  });

  test("an MCP client's call is a turn in the client's trace", async () => {
    const traceId = '12'.repeat(16);
    const headers = { traceparent: `00-${traceId}-${'34'.repeat(8)}-01` };
    const mcp = await connect(`${bridle.url}/mcp`, bridle.keys.operator, headers);
    await receiver.turnOf((await mcp.call('look', stub().args)).sessionId);
    await mcp.client.close();
    await until(() => receiver.edges(traceId).includes(`POST /mcp > ${AGENT}`));
    expect(receiver.edges(traceId)).toContain(`${AGENT} > execute_tool look`);
  });

  slow('a caller that does not sample gets no spans, and a broken header gets a new trace', async () => {
    const runWith = async (traceparent: string) => {
      const body = { input: provider.script(call('look', stub().args), 'Done.').input, wait: true };
      return (await send(bridle, 'POST /v1/sessions', { body, headers: { traceparent } })).body.id;
    };
    const unsampled = await runWith(`00-${'ef'.repeat(16)}-${'01'.repeat(8)}-00`);
    const { traceId } = await receiver.turnOf(await runWith('nonsense'));
    await until(() => receiver.edges(traceId).includes('> POST /v1/sessions'));
    expect(receiver.bodies.join()).not.toContain(unsampled);
  });

  test('the public cannot choose a trace', async () => {
    const traceId = '56'.repeat(16);
    const response = await fetch(`${bridle.ingressUrl}/hooks/none`, {
      method: 'POST',
      headers: { traceparent: `00-${traceId}-${'78'.repeat(8)}-01` },
    });
    const id = response.headers.get('x-request-id');
    const span = await until(() => receiver.spans.find(({ attributes }) => attributes['bridle.request.id'] === id));
    expect(span.traceId).not.toBe(traceId);
  });
});

describe('metrics', () => {
  test('only the token, or the admin of the only tenant, may read them, and not through ingress', async () => {
    const { operator, auditor, admin } = bridle.keys;
    const statuses = [undefined, 'wrong', operator, auditor, admin, TOKEN].map(
      async (bearer) => (await scrape(bridle.url, bearer)).status,
    );
    expect(await Promise.all(statuses)).toEqual([401, 401, 401, 401, 200, 200]);
    expect((await scrape(bridle.ingressUrl, TOKEN)).status).toBe(404);
    expect((await scrape(bridle.url, TOKEN)).type).toContain('text/plain; version=0.0.4');
  });

  slow('they count what a turn does', async () => {
    const before = await metrics();
    const flaky = stub({ run: (attempt) => (attempt === 1 ? throws(new TransportError('down'))() : 'ok') });
    const script = provider.script({ status: 503 }, [call('look', flaky.args), call('guess')], 'Done.');
    await bridle.run(script.input);
    await send(bridle, 'GET /v1/sessions/unknown');

    const growth = [
      // One is the judge's, with a token each way.
      [3, 'model_call_duration_seconds_count', { provider: 'gemini', model: model.model, outcome: 'ok' }],
      [1, 'model_call_duration_seconds_count', { outcome: 'provider_unavailable' }],
      [201, 'model_tokens_total', { type: 'input' }],
      [21, 'model_tokens_total', { type: 'output' }],
      [0.243, 'model_cost_usd_total'],
      [1, 'tool_calls_total', { tool: 'look', outcome: 'transport' }],
      [1, 'tool_calls_total', { tool: 'look', outcome: 'ok' }],
      [1, 'tool_refusals_total', { code: 'unknown_tool' }],
      [1, 'step_duration_seconds_count', { outcome: 'provider_unavailable' }],
      [1, 'turn_duration_seconds_count', { agent: 'default', outcome: 'replied' }],
      [1, 'events_total', { type: 'agent.session.started' }],
      [1, 'http_request_duration_seconds_count', { method: 'GET', route: '/v1/sessions/:id', status: 404 }],
      [1, 'http_problems_total', { code: 'not_found' }],
    ] as const;
    const after = await metrics();
    for (const [amount, name, labels] of growth) {
      const [from = 0, to] = [before, after].map((text) => sumOf(text, `bridle_${name}`, labels));
      expect(to - from, `${name} ${JSON.stringify(labels)}`).toBeCloseTo(amount);
    }
    expect(sumOf(after, 'bridle_http_requests_in_flight')).toBe(1);
    expect(sumOf(after, 'bridle_commit_duration_seconds_count')).toBeGreaterThan(0);
    expect(sumOf(after, 'bridle_database_connections', { state: 'max' })).toBeGreaterThan(0);
    expect(after).toContain('nodejs_eventloop_lag_p99_seconds');
  });
});

test('nothing that a person, a model or a tool wrote is in a log line, a span or a metric', async () => {
  const CANARY = 'canary7';
  const fails = (error: Error) => call('look', { ...stub({ run: throws(error) }).args, customer: CANARY });
  const script = provider.script(
    { status: 500, error: { message: CANARY } },
    [
      call(CANARY),
      call('look', { [CANARY]: 1 }),
      fails(new Error(CANARY)),
      call('look', stub({ run: () => CANARY }).args),
    ],
    { text: CANARY, calls: [fails(new TransportError(CANARY))] },
    `It is ${CANARY} [e1].`,
  );
  const about = { subject: { id: CANARY }, metadata: { [CANARY]: CANARY }, correlationId: CANARY };
  const id = await bridle.begin(`${script.input} ${CANARY}`, about);
  await bridle.reviewer.deadLetters.resolve((await bridle.deadLetter(id)).id, { action: 'skip', reason: CANARY });
  const headers = { 'user-agent': CANARY, 'x-request-id': CANARY, baggage: `a=${CANARY}` };
  await send(bridle, `GET /${CANARY}?${CANARY}`, { key: CANARY, headers });
  await send(bridle, `GET /v1/sessions/${CANARY}`, { headers });
  const last = await send(bridle, `POST /v1/sessions/${id}/messages`, { body: `{"${CANARY}` });

  const { traceId } = await receiver.turnOf(id);
  await until(() => receiver.bodies.join().includes(last.headers.get('x-request-id')));
  const failures = receiver.ofTrace(traceId).filter(({ status }) => status.code === ERROR);
  expect(failures.map(({ attributes }) => attributes['error.type']).sort()).toEqual([
    'error',
    'provider_unavailable',
    'transport',
    'transport',
    'transport',
  ]);
  expect(bridle.infos).toContainEqual({
    message: 'A request ended',
    fields: expect.objectContaining({ route: '/v1/sessions/:id/messages', status: 400, session: id }),
  });
  expect(JSON.stringify([bridle.infos, bridle.logs, receiver.bodies, await metrics()])).not.toContain(CANARY);
});
