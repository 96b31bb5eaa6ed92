import { describe, expect, test } from 'vitest';
import { scriptedModel } from '../../testing/index.ts';
import { signatureOf } from '../models/wire-streams.ts';
import { useHarness } from '../support/harness.ts';
import { APIS } from '../support/provider.ts';
import { call, useProvider } from '../support/scripts.ts';
import { QUICK_RETRY, stub, stubTool } from '../support/stubs.ts';
import { never } from '../support/waiting.ts';

const provider = await useProvider();
const tools = [stubTool('look', { tier: 'read' })];
const agentOn = (fetch, reason?) => ({ models: { fetch, reason, judge: scriptedModel([]) }, tools });
const sampling = { temperature: null, topP: null, seed: null, maxOutputTokens: null };
const custom = (answer) => agentOn({ provider: 'own', model: 'model', sampling, call: answer });

const bridle = await useHarness({
  agents: {
    ...Object.fromEntries(APIS.map((api) => [api, agentOn(provider.model(api, { retry: QUICK_RETRY }))])),
    switching: agentOn(provider.model('anthropic'), provider.model('openai')),
    impatient: agentOn(provider.model('anthropic', { timeout: 1000, retry: { attempts: 1 } })),
    priced: agentOn(
      provider.model('openai-compatible', {
        price: { input: 2, output: 10 },
        temperature: 0.2,
        topP: 0.9,
        seed: 7,
        maxOutputTokens: 500,
      }),
    ),
    throwing: custom(() => {
      throw new Error('Not set up');
    }),
    malformed: custom(async () => ({ text: 'Hello' })),
  },
});

describe.each(APIS)('on %s', (agent) => {
  test('signed thinking comes back byte for byte', async () => {
    const script = provider.script({ thinking: true, calls: [call('look', stub().args)] }, 'Done.');
    await bridle.run(script.input, { agent });

    const signature = signatureOf(provider.requests.indexOf(script.requests[0]));
    expect(JSON.stringify(script.requests[1].body)).toContain(JSON.stringify(signature));
  });

  test('a stream that ends early is tried again, and nothing of it is committed', async () => {
    const job = stub();
    const script = provider.script({ text: 'Hel', calls: [call('look', job.args)], cutAfterText: true }, 'Hello.');
    const { id } = await bridle.run(script.input, { agent });

    expect(await bridle.data(id, 'agent.model_failed')).toMatchObject([{ code: 'stream_cut' }]);
    expect(await bridle.data(id, 'agent.model_responded')).toMatchObject([{ parts: [{ text: 'Hello.' }] }]);
    expect(script.requests[1].body).toEqual(script.requests[0].body);
    expect(job.runs).toEqual([]);
  });

  test('a tool that returns nothing gives a result that is not empty', async () => {
    const calls = [undefined, '', ' \n'].map((value) => call('look', stub({ run: () => value }).args));
    const script = provider.script(calls, 'Done.');
    await bridle.run(script.input, { agent });
    expect(script.results()).toEqual(['[e2] (empty)', '[e3] (empty)', '[e4] (empty)']);
  });

  // Gemini sends arguments as an object, never as text.
  test.skipIf(agent === 'gemini')(
    'arguments that are cut off or are not JSON are never run, and repeats end the turn',
    async () => {
      const job = stub();
      const script = provider.script(
        call('look', `{"id":"${job.args.id}"`),
        { calls: [call('look', job.args)], stop: 'length' },
        call('look', `{id: '${job.args.id}'}`),
        call('look', { ...job.args, cents: 'five' }),
      );
      const { id, turn } = await bridle.run(script.input, { agent });
      expect([turn?.failure, job.runs]).toEqual(['repeated_refusals', []]);

      const next = provider.script('Back.');
      await bridle.say(id, next.input);
      const told = [/not valid JSON/, /reply_cut_off/, /not valid JSON/, /invalid_arguments\): cents:/];
      expect(next.results()).toEqual(told.map((pattern) => expect.stringMatching(pattern)));
    },
  );

  test('a call in a reply that the provider broke off as a refusal is not run', async () => {
    const job = stub();
    const script = provider.script({ calls: [call('look', job.args)], stop: 'refusal' }, 'Sorry.');
    await bridle.run(script.input, { agent });
    expect([job.runs, script.results()]).toEqual([[], [expect.stringContaining('reply_cut_off')]]);
  });

  test('control characters and broken Unicode are replaced wherever they come in', async () => {
    const [dirty, clean] = ['a\u0000b\ud800c🥕', 'a\ufffdb\ufffdc🥕'];
    const job = stub({ run: () => dirty });
    const escaped = call('look', { ...job.args, customer: dirty });
    const literal = call('look', `{"id":"${job.args.id}","customer":"${dirty}"}`);
    const script = provider.script([escaped, literal], dirty);
    const session = await bridle.run(`${script.input} ${dirty}`, {
      agent,
      subject: { id: dirty },
      metadata: { [dirty]: dirty },
    });

    expect(script.saw('user').map((text) => text.split('\n')[1])).toEqual([`${script.input} ${clean}`]);
    expect(script.results()).toEqual([`[e2] ${clean}`, `[e3] ${clean}`]);
    expect(job.runs.map(({ args }) => args.customer)).toEqual([clean, clean]);
    expect(session).toMatchObject({ subjectId: clean, metadata: { [clean]: clean }, reply: { text: clean } });
  });
});

test('a session goes from one provider to another and back, and each sees only its own thinking', async () => {
  const look = { ...call('look', stub().args), id: 'functions.look:0' };
  const first = provider.script({ thinking: true, calls: [look] }, 'A [e9].', { thinking: true, calls: [look] }, 'B.');
  const second = provider.script('C.');
  const { id } = await bridle.run(first.input, { agent: 'switching' });
  await bridle.say(id, second.input);

  const requests = [...first.requests, ...second.requests];
  const holds = (request, from) => JSON.stringify(request.body).includes(`sig+${provider.requests.indexOf(from)}/`);
  expect(requests.map(({ api }) => api)).toEqual(['anthropic', 'anthropic', 'openai', 'openai', 'anthropic']);
  expect(requests.map((request) => holds(request, requests[0]))).toEqual([false, true, false, false, true]);
  expect(requests.map((request) => holds(request, requests[2]))).toEqual([false, false, false, true, false]);
  expect(second.results()).toEqual(['[e2] ok', '[e3] ok']);
  expect(await bridle.data(id, 'agent.model_switched')).toEqual([
    { from: 'anthropic/claude-haiku-5-5', to: 'openai/gpt-5.6-luna' },
    { from: 'openai/gpt-5.6-luna', to: 'anthropic/claude-haiku-5-5' },
  ]);
});

describe('what a call records', () => {
  test('provider, model, version, prompt version, sampling, tokens and cost', async () => {
    const usage = { inputTokens: 1000, outputTokens: 200, cacheReadTokens: 0, cacheWriteTokens: 0 };
    const session = await bridle.run(provider.script({ text: 'Hello.', usage }).input, { agent: 'priced' });

    expect(await bridle.data(session.id, 'agent.model_responded')).toMatchObject([
      {
        provider: 'openai-compatible',
        model: 'local-model',
        version: 'local-model',
        promptVersion: expect.stringMatching(/^[0-9a-f]{16}$/),
        sampling: { temperature: 0.2, topP: 0.9, seed: 7, maxOutputTokens: 500 },
        usage,
        costUsd: expect.closeTo(0.004, 9),
      },
    ]);
    expect(session.usage).toMatchObject({ ...usage, costUsd: 0.004, unpricedCalls: 0 });
  });

  test('a call with no known price is counted as unpriced, not as free', async () => {
    const { id, usage } = await bridle.run(provider.script('Hello.').input, { agent: 'openai-compatible' });
    expect(await bridle.data(id, 'agent.model_responded')).toMatchObject([{ costUsd: null }]);
    expect(usage.unpricedCalls).toBe(1);
  });
});

describe('failures', () => {
  const agent = 'anthropic';

  test("retry-after is obeyed, and every request is one of the harness's own attempts", async () => {
    const script = provider.script({ status: 429, headers: { 'retry-after': '1' } }, 'Hello.');
    const { id } = await bridle.run(script.input, { agent });

    const [, failed, , responded] = (await bridle.events(id)).filter(({ type }) => type.startsWith('agent.model_'));
    expect(failed.data).toMatchObject({ code: 'rate_limited', retryAfterMs: 1000 });
    // A lower bound, which no slowness can break.
    expect(Date.parse(responded.at) - Date.parse(failed.at)).toBeGreaterThanOrEqual(1000);
    expect(script.requests).toHaveLength(2);
  });

  test('an outage goes to review after the attempts of the policy, and retry goes on from there', async () => {
    const script = provider.script(...Array(3).fill({ status: 503 }), 'Hello.');
    const { id, status } = await bridle.run(script.input, { agent });
    const letter = await bridle.deadLetter(id);
    expect([status, script.requests.length]).toEqual(['needs_review', 3]);
    expect(letter).toMatchObject({ kind: 'model', reason: 'retries_exhausted' });

    await bridle.reviewer.deadLetters.resolve(letter.id, { action: 'retry' });
    expect((await bridle.reaches(id, 'idle')).reply?.text).toBe('Hello.');
  });

  test.each([
    ['a bad key', { status: 401, error: { message: 'Bad key sk-mock-key' } }, /unauthorized.*Bad key \[key\]/],
    ['a pause of an hour', { status: 429, headers: { 'retry-after': '3600' } }, /rate_limited/],
  ])('%s goes to review at once', async (_, answer, detail) => {
    const { id } = await bridle.run(provider.script(answer).input, { agent });
    expect(await bridle.deadLetter(id)).toMatchObject({
      reason: 'permanent_failure',
      detail: expect.stringMatching(detail),
    });
  });

  test("a model's reply cannot be supplied; skipping fails the turn, and the session goes on", async () => {
    const { id, openDeadLetters } = await bridle.run(provider.script({ status: 401 }).input, { agent });
    const resolve = (body) => bridle.reviewer.deadLetters.resolve(openDeadLetters[0], body);
    await expect(resolve({ action: 'supply', result: 'Hello.' })).rejects.toMatchObject({ status: 400 });
    await resolve({ action: 'skip' });

    expect((await bridle.auditor.sessions.get(id)).turn).toMatchObject({ state: 'failed', failure: 'model_skipped' });
    expect((await bridle.say(id, provider.script('Back.').input)).reply?.text).toBe('Back.');
  });

  test('a model that never finishes times out', async () => {
    const { id } = await bridle.run(provider.script({ text: 'Hel', holdAfterText: never }).input, {
      agent: 'impatient',
    });
    expect(await bridle.data(id, 'agent.model_failed')).toMatchObject([{ code: 'timeout' }]);
  });

  test.each([
    ['throwing', /Not set up/],
    ['malformed', /parts:/],
  ])("a %s model of the user's own goes to review with the cause", async (own, detail) => {
    const id = await bridle.begin('Hello', { agent: own });
    expect((await bridle.deadLetter(id)).detail).toMatch(detail);
  });
});
