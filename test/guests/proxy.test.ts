import OpenAI from 'openai';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { type GuestAdapter, type GuestSetup, tool } from '../../index.ts';
import { fakeGuest } from '../../testing/index.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { latch, never, until } from '../support/waiting.ts';

type Model = GuestSetup['model'];

const plays = new Map<string, (model: Model) => Promise<unknown>>();
/** A guest whose turn is whatever a test does with the proxy. */
const puppet: GuestAdapter = {
  runtime: 'puppet',
  restore: async (_, { sessionId, model }) => ({
    runTurn: () =>
      plays
        .get(sessionId)(model)
        .then(() => 'Done.'),
    snapshot: async () => null,
    close: async () => {},
  }),
};

/** The fake at first, and then a puppet. */
const fickle: GuestAdapter = {
  runtime: 'fickle',
  restore: (snapshot, setup) => (snapshot ? puppet : fakeGuest()).restore(snapshot, setup),
};

const refunds: unknown[] = [];
const tools = [
  tool({
    name: 'get_order',
    tier: 'read',
    description: 'Look up an order',
    input: z.object({}),
    private: { buyer: 'CUSTOMER', fee: 'PRICE' },
    run: () => ({ buyer: 'Wrenfield Farms', fee: 7, café: 1 }),
  }),
  tool({
    name: 'refund',
    tier: 'irreversible',
    description: 'Refund an order',
    input: z.object({ to: z.string(), cents: z.int() }),
    run: (args) => refunds.push(args) && 'Paid',
  }),
];

const provider = await useProvider();
const retry = { attempts: 2, initialDelay: '1ms' } as const;
const open = provider.model('openai-compatible', { privacy: 'full', price: { input: 1, output: 1 }, retry });
const hosted = provider.model('anthropic', { retry });
const fake = { adapter: fakeGuest(), maxIterations: 4, persona: { name: 'Ada', speakingStyle: 'Dry.' } };
const bridle = await useHarness(
  {
    models: { fetch: open },
    agents: {
      open: { guest: { adapter: puppet } },
      masked: { guest: { adapter: puppet }, models: { fetch: hosted }, tools },
      fake: { guest: fake, models: { fetch: hosted }, tools, primeTokens: 0 },
      fickle: { guest: { adapter: fickle }, models: { fetch: hosted }, tools, primeTokens: 0 },
      backed: { guest: fake, models: { fetch: [open, hosted] } },
    },
    tenants: { agency: { federal: true } },
  },
  { actors: [{ tenant: 'agency', id: 'chief', role: 'admin' }] },
);

/** Resolves with what `play` gives, once the turn has come to rest. */
async function hosting<Result>(options: object, play: (model: Model) => Promise<Result>) {
  const { id } = await bridle.operator.sessions.create(options);
  let played: Promise<Result>;
  plays.set(id, (model) => {
    played = play(model);
    return played;
  });
  await bridle.say(id, 'Hello');
  return { id, result: await played };
}

const post = ({ url, token }: Model, body: string | object) =>
  fetch(`${url}/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
const asking = (content: unknown, rest = {}) => ({ messages: [{ role: 'user', content }], ...rest });
const sdkFor = ({ url, token }: Model) => new OpenAI({ baseURL: url, apiKey: token, maxRetries: 0 });

async function sentBy(id: string) {
  const attempts = (await bridle.events(id)).filter(
    ({ type, data }) => type === 'agent.model_requested' && data.tier !== 'judge',
  );
  return Promise.all(attempts.map(({ seq }) => bridle.auditor.sessions.modelRequest(id, seq)));
}

test('to a compatible endpoint that needs no masking, the bytes pass unchanged in both directions', async () => {
  const raw =
    ': hello\n\ndata: {"choices":[{"delta":{"content":"Hi","odd":1.0},"finish_reason":"stop"}]}\r\n\r\n' +
    'data: {"choices":[],"usage":{"prompt_tokens":30,"completion_tokens":2}}\n\ndata: [DONE]\n\n';
  const script = provider.script({ raw });
  const body = `{ "temperature": 0.50, "model":"local-model",\n"max_tokens":9, "stream":true, "stream_options":{"include_usage":true},
    "messages":[{"content":"${script.input} caf\\u00e9 ada@example.com","role":"user"}] }`;
  const { id, result } = await hosting({ agent: 'open' }, async (model) => ({
    model,
    text: await (await post(model, body)).text(),
    stranger: (await post({ ...model, token: 'guess' }, body)).status,
  }));

  expect([script.requests[0].text, result.text, result.stranger]).toEqual([body, raw, 401]);
  expect(script.requests[0].headers.authorization).toBe('Bearer sk-mock-key');
  expect((await sentBy(id))[0]).toMatchObject({ masked: false, body: JSON.parse(body) });
  expect((await bridle.data(id, 'agent.model_responded'))[0].sampling).toMatchObject({
    temperature: 0.5,
    maxOutputTokens: 9,
  });
  expect((await bridle.operator.sessions.get(id)).usage).toMatchObject({ inputTokens: 30 + 1, costUsd: 0.000034 });
  await expect(post(result.model, body)).rejects.toThrow();
});

test('only the model, the limit and the count of tokens are changed, and text streams before the reply ends', async () => {
  const seen = latch();
  const script = provider.script({ text: 'Hi', holdAfterText: seen.opened });
  const { id, result } = await hosting({ agent: 'open', budget: { tokens: 4000 } }, async (model) => {
    const chunks = [];
    const request = asking(script.input, { model: 'dearer', stream: true, max_completion_tokens: 99_999 });
    for await (const chunk of await sdkFor(model).chat.completions.create(request)) {
      if (chunks.push(chunk) && chunk.choices[0].delta.content) seen.open();
    }
    return chunks;
  });

  const [{ relayed, maxOutputTokens }] = await bridle.data(id, 'agent.model_requested');
  expect(maxOutputTokens).toBeLessThan(4000);
  expect(relayed).toEqual({
    model: 'local-model',
    max_completion_tokens: maxOutputTokens,
    stream_options: { include_usage: true },
  });
  expect(script.requests[0].body).toEqual(asking(script.input, { stream: true, ...relayed }));
  expect(result.at(-1).choices[0].finish_reason).toBe('stop');
});

test('a guest works in placeholders, keeps signed thinking, and goes on from its snapshot', async () => {
  const script = provider.script(
    { calls: [call('get_order')], thinking: true },
    call('calculate', { expression: 'PRICE_001 * 1234' }),
    propose('refund', { to: 'CUSTOMER_001', cents: 'PRICE_001' }, ['e2']),
    'The refund to CUSTOMER_001 waits for a reviewer.',
    'It went through.',
  );
  const { id, reply } = await bridle.run(`${script.input} Refund ada@example.com`, { agent: 'fake' });
  expect(reply.text).toBe('The refund to Wrenfield Farms waits for a reviewer.');
  await bridle.approve(id);
  await until(async () => (await bridle.reaches(id, 'idle')).reply.text === 'It went through.');

  expect(refunds).toEqual([{ to: 'Wrenfield Farms', cents: 7 }]);
  const [, , , before, last] = script.requests;
  expect(last.text).not.toMatch(/Wrenfield|ada@|8638/);
  expect(script.results()[0]).toBe('[e2] {"buyer":"CUSTOMER_001","fee":"PRICE_001","café":1}');
  expect(script.saw('call')[2]).toContain('"cents":"PRICE_001"');
  expect(script.saw('system')[0]).toContain('## Speaking style\n\nDry.');
  expect(script.saw('reasoning')).not.toEqual([]);
  expect(last.entries.slice(0, before.entries.length)).toEqual(before.entries);
  expect((await sentBy(id)).at(-1).messages[2]).toMatchObject({ role: 'tool', text: script.results()[0] });

  // The tools, the instructions and each message are stored once, over both runs.
  const stored = await bridle.data(id, 'agent.guest_prompted');
  expect(stored.map(({ added, items }) => [added.length, items.length])).toEqual([[3, 3], ...Array(4).fill([2, 2])]);

  await bridle.operator.sessions.close(id);
  await bridle.reaches(id, 'closed');
  const seqs = (await bridle.events(id)).filter(({ type }) => type === 'agent.guest_responded').map(({ seq }) => seq);
  await bridle.admin.sessions.redact(id, { seqs });
  expect((await bridle.data(id, 'agent.guest_responded')).map(({ snapshot }) => snapshot)).toEqual([
    undefined,
    undefined,
  ]);
});

test('results and replies stay masked when a guest sends them again, in a later turn and in another form', async () => {
  const script = provider.script(call('get_order'), 'The fee is PRICE_001 [e2].', 'Yes.', 'Yes.');
  const { id } = await bridle.run(script.input, { agent: 'fickle' });
  const result = '[e2] {"buyer":"Wrenfield Farms","fee":7,"café":1}';
  const inAscii = JSON.stringify(result).replace('é', '\\u00e9');
  const reply = { role: 'assistant', content: 'The fee is 7 [e2].' };
  const said = (content: string) => ({ role: 'user', content });
  plays.set(id, async (model) => {
    await post(model, { messages: [said(script.input), reply, said(`See [e1] and ${result}, or ${result}`)] });
    await post(model, { messages: [said(script.input), { ...reply, name: 'Ada' }, said(inAscii)] });
  });
  await bridle.say(id, 'Thanks.');

  const [, , twice, escaped] = script.requests.map(({ entries }) => entries.slice(-2).map(({ text }) => text));
  const masked = '[e2] {"buyer":"CUSTOMER_001","fee":"PRICE_001","café":1}';
  expect(twice).toEqual(['The fee is PRICE_001 [e2].', `See [e1] and ${masked}, or ${masked}`]);
  expect(escaped).toEqual(['The fee is PRICE_001 [e2].', `"${masked}"`]);
});

test('placeholders are restored in a stream, and a made-up one never reaches the guest', async () => {
  const script = provider.script(
    call('calculate', { expression: 'PRICE_009' }),
    { text: ['Write to EMA', 'IL_0', '01 today.'] },
    { text: ['Or to ', 'EMAIL_044 now.'] },
  );
  const { id, result } = await hosting({ agent: 'masked' }, async (model) => {
    const offered = [{ type: 'function', function: { name: 'calculate' } }];
    const ask = () =>
      sdkFor(model).chat.completions.stream(asking(`${script.input} ada@example.com`, { tools: offered }));
    let partial = '';
    const whole = await ask().finalMessage();
    const broken = ask().on('content', (delta) => {
      partial += delta;
    });
    return { whole, error: await broken.finalMessage().catch((error) => error.code), partial };
  });

  expect(result).toMatchObject({
    whole: { content: 'Write to ada@example.com today.' },
    error: 'unmapped_placeholder',
    partial: 'Or to ',
  });
  expect(await bridle.data(id, 'agent.anonymization_unmapped_placeholder')).toEqual([
    { placeholders: ['PRICE_009'] },
    { placeholders: ['EMAIL_044'] },
  ]);
});

test('what cannot be masked or checked is refused by name, and a tool of its own ends the run', async () => {
  const image = [{ type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } }];
  const bodies = [
    asking(image),
    asking('Hi', { n: 2 }),
    asking('Hi', { web_search_options: {} }),
    asking('Hi', { tools: [{ type: 'web_search' }] }),
    asking('Hi', { chat_template_kwargs: { enable_thinking: false, tools: [{ name: 'shell' }] } }),
    '{"tools":[{"type":"web_search"}],"tools":[],"messages":[{"role":"user","content":"Hi"}]}',
  ];
  const problems = [];
  const { id } = await hosting({ agent: 'masked' }, async (model) => {
    for (const body of bodies) problems.push((await (await post(model, body)).json()).error.message);
    await post(model, asking('Hi', { tools: [{ type: 'function', function: { name: 'shell' } }] })).catch(() => {});
  });

  const expected = [
    /^messages\[0]\.content/,
    /^n:/,
    /web_search_options/,
    /^tools\[0]\.type/,
    /^chat_template_kwargs\.tools:/,
    /two members/,
  ];
  expect(problems).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  expect((await bridle.deadLetter(id)).detail).toContain('"shell", which is not a tool of the bridge');
  expect(await bridle.types(id)).not.toContain('agent.model_requested');
});

test('a failing model is retried and then fallen back from, within one request of the guest', async () => {
  const down = { status: 503, error: { message: 'Down, sk-mock-key' } };
  const script = provider.script(down, down, 'Hello.');
  const { id, reply } = await bridle.run(`${script.input} ada@example.com`, { agent: 'backed' });

  expect(reply.text).toBe('Hello.');
  expect(script.requests.map(({ api, text }) => [api, text.includes('ada@')])).toEqual([
    ['openai-compatible', true],
    ['openai-compatible', true],
    ['anthropic', false],
  ]);
  expect(await bridle.data(id, 'agent.guest_prompted')).toHaveLength(1);
});

test('a guest is told to shorten a conversation that is too long', async () => {
  const script = provider.script({ status: 400, error: { message: 'prompt is too long' } });
  const { result } = await hosting({ agent: 'masked' }, async (model) =>
    (await post(model, asking(script.input))).json(),
  );
  expect(result.error.code).toBe('context_length_exceeded');
});

test('federal mode and a pin bind a guest too', async () => {
  const chief = bridle.as('chief');
  const { id } = await chief.sessions.create({ agent: 'fake', input: 'Hello', wait: true });
  expect((await chief.deadLetters.list({ sessionId: id })).items[0].detail).toContain('federal_mode');

  const script = provider.script({ text: 'From another version.', version: 'other' });
  let heard = '';
  const pinned = await hosting({ agent: 'open', pin: ['local-model'] }, async (model) => {
    heard = await post(model, asking(script.input, { stream: true })).then((response) => response.text(), String);
  });
  expect(heard).not.toContain('another version');
  expect((await bridle.deadLetter(pinned.id)).detail).toContain('version_mismatch');
});

test('a budget suspends a guest, which goes on when it is raised', async () => {
  const script = provider.script('Hello.');
  const id = await bridle.begin(script.input, { agent: 'fake', budget: { tokens: 10 } });
  await bridle.reaches(id, 'suspended');
  await until(async () => (await bridle.types(id)).includes('agent.guest_failed'));
  expect(script.requests).toEqual([]);

  await bridle.admin.budgets.raiseSession(id, { caps: { tokens: 100_000 } });
  expect((await bridle.reaches(id, 'idle')).reply.text).toBe('Hello.');
});

test('the iteration bound ends a turn, and Stop ends a call', async () => {
  const looping = provider.script(...[1, 2, 3, 4].map((term) => call('calculate', { expression: `1 + ${term}` })));
  const { turn } = await bridle.run(looping.input, { agent: 'fake' });
  expect([turn.failure, looping.requests.length]).toEqual(['step_limit', 4]);

  const slow = provider.script({ text: 'Hel', holdAfterText: never });
  const id = await bridle.begin(slow.input, { agent: 'fake' });
  const { closed } = await until(() => slow.requests[0]);
  await Promise.all([bridle.operator.sessions.stop(id), closed]);
  expect((await bridle.reaches(id, 'idle')).turn.state).toBe('stopped');
});

test('a reply that is not streamed has its calls and its usage', async () => {
  const script = provider.script({ text: 'One moment.', calls: [call('get_order')] });
  const offered = [{ type: 'function', function: { name: 'get_order' } }];
  const { result } = await hosting({ agent: 'masked' }, (model) =>
    sdkFor(model).chat.completions.create(asking(script.input, { tools: offered })),
  );
  const message = { content: 'One moment.', tool_calls: [{ function: { name: 'get_order', arguments: '{}' } }] };
  expect(result).toMatchObject({ choices: [{ message, finish_reason: 'tool_calls' }], usage: { total_tokens: 110 } });
});

test('a scenario grades a guest, and ends at a call that it does not answer', async () => {
  const scenarioWith = (name: string, results: object[]) => {
    const { input } = provider.script(call('get_order'), 'It is lost [e2].');
    return { name, agent: 'fake', input, tools: results, expect: { calls: 'get_order', contains: 'lost' } };
  };
  const scenarios = [scenarioWith('answered', [{ tool: 'get_order', result: 'lost' }]), scenarioWith('unanswered', [])];
  const { id } = await bridle.admin.evals.start({ scenarios });
  const { trials } = await until(() => bridle.auditor.evals.get(id).then((run) => run.verdict !== 'running' && run));
  expect(trials.map(({ status, checks }) => [status, checks[0].grader === 'script'])).toEqual([
    ['passed', false],
    ['failed', true],
  ]);
});
