import { afterAll, describe, expect, test } from 'vitest';
import { createCustomerClient } from '../../client/index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { useHarness } from '../support/harness.ts';
import { startProvider } from '../support/provider.ts';
import { call, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { until } from '../support/waiting.ts';

/** By model. */
const down = new Map<string, object>();
const flaky = await startProvider(
  ({ model }) => down.get(model) ?? { text: 'Hello.' },
  (_, { model }) => down.get(model),
);
afterAll(() => flaky.close());
const quick = (model: string, retry = {}) =>
  flaky.model('anthropic', { model, retry: { initialDelay: '1ms', ...retry } });
const triesOf = (wanted: string) => flaky.requests.filter(({ model }) => model === wanted).length;

const provider = await useProvider();
const judge = scriptedModel([]);
const bridle = await useHarness({
  learn: false,
  tools: [stubTool('save', { tier: 'write', price: 0.25 })],
  models: { fetch: provider.model('anthropic'), judge },
  agents: {
    lone: { models: { fetch: quick('lone'), judge }, serves: ['customer'] },
    patient: { models: { fetch: quick('patient'), judge } },
    crowd: { models: { fetch: quick('crowd'), judge } },
    pair: { models: { fetch: [quick('first'), quick('second')], judge } },
    brief: { models: { fetch: quick('brief', { outage: '300ms' }), judge } },
    judged: { models: { fetch: quick('writer'), judge: quick('judge') }, serves: ['customer'] },
  },
});
const spentBy = async (id: string) =>
  (await bridle.auditor.budgets.ofSession(id)).accounts.find(({ scope }) => scope === 'session').spent;
const ask = (input: string, session: object) => bridle.operator.sessions.create({ ...session, input, wait: true });
const customer = { audience: 'customer', subject: { id: 'c-1', locale: 'de' } };

describe.concurrent('an outage', () => {
  test('is waited out: the customer is told once, and gets every answer with no person', async () => {
    down.set('lone', { status: 529 });
    const { id, status, outage } = await ask('Hallo', { agent: 'lone', ...customer });
    expect([status, outage]).toMatchObject(['waiting', { model: 'anthropic/lone', cause: 'provider_unavailable' }]);
    expect(Date.parse(outage.until) - Date.parse(outage.since)).toBe(6 * 3_600_000);
    await bridle.operator.sessions.send(id, { input: 'Noch da?' });
    await until(() => triesOf('lone') === 6);
    down.delete('lone');

    await until(async () => (await bridle.data(id, 'agent.replied')).length === 2);
    const { token } = await bridle.operator.sessions.customerToken(id);
    const { items } = await createCustomerClient({ url: bridle.url, token }).messages();
    expect(items.map(({ role }) => role)).toEqual(['user', 'notice', 'user', 'assistant', 'assistant']);
    expect(items[1].text).toContain('es dauert länger');
    // The five attempts and the two answers count, and the try while it waited does not.
    expect((await spentBy(id)).steps).toBe(7);
  });

  test('does not end a run, which gives the answer', async () => {
    down.set('patient', { status: 529 });
    const running = bridle.run('Hi', { agent: 'patient' });
    await until(() => triesOf('patient') === 6);
    down.delete('patient');
    expect(await running).toMatchObject({ status: 'idle', reply: { verified: true } });
  });

  test('that three sessions have met spares the provider the others, and all go on', async () => {
    down.set('crowd', { status: 429 });
    const start = (count: number) => Promise.all(Array.from({ length: count }, () => ask('Hi', { agent: 'crowd' })));
    const first = await start(3);
    await new Promise((resolve) => setTimeout(resolve, 1100));
    const later = await start(6);
    expect(later.map(({ status }) => status)).toEqual(Array(6).fill('waiting'));
    expect(await bridle.data(later[0].id, 'agent.model_failed')).toMatchObject([{ notSent: true }]);
    expect(triesOf('crowd')).toBeLessThanOrEqual(3 * 5 + 3);

    await bridle.operator.sessions.stop(first[0].id);
    expect((await bridle.reaches(first[0].id, 'idle')).turn.state).toBe('stopped');
    down.delete('crowd');
    await until(
      async () => (await bridle.auditor.sessions.list({ agent: 'crowd', status: 'idle' })).items.length === 9,
    );
  });

  test('of a whole list ends when any of its models is back', async () => {
    down.set('first', { status: 500 }).set('second', { status: 500 });
    const { id, status } = await ask('Hi', { agent: 'pair' });
    down.delete('second');
    expect([status, (await bridle.reaches(id, 'idle')).reply.text]).toEqual(['waiting', 'Hello.']);
    expect([triesOf('first'), triesOf('second')]).toEqual([6, 6]);
  });

  test('of the judge holds the reply until it can be checked', async () => {
    down.set('judge', { status: 503 });
    const { id, status, reply } = await ask('Hallo', { agent: 'judged', ...customer });
    down.delete('judge');
    expect([status, reply, (await bridle.reaches(id, 'idle')).reply.verified, triesOf('writer')]).toEqual([
      'waiting',
      null,
      true,
      1,
    ]);
  });

  test('that outlasts the wait is a dead letter', async () => {
    down.set('brief', { status: 500 });
    const id = await bridle.begin('Hi', { agent: 'brief' });
    expect(await bridle.deadLetter(id)).toMatchObject({ reason: 'retries_exhausted' });
    expect(await bridle.types(id)).toContain('agent.model_waiting');
  });
});

describe('a request that a provider refuses for its content', () => {
  test.each([
    ['a filter', { status: 400, error: { code: 'content_filter', message: 'Filtered.' } }],
    ['a refusal', { stop: 'refusal' }],
    ['unknown words', { status: 400, error: { message: 'Nope.' } }],
  ])('by %s is left out of later turns, which know what it had done', async (how, refusal) => {
    const before = provider.script('Hello.');
    const { id } = await bridle.run(before.input);
    const refused = provider.script(call('save', stub().args), refusal);
    const { failure } = await bridle.say(id, `Forbidden words ${refused.input}`);
    expect(failure).toBe(how === 'a filter' ? 'content_filter' : undefined);
    if (how === 'unknown words')
      await bridle.reviewer.deadLetters.resolve((await bridle.deadLetter(id)).id, { action: 'skip' });

    const next = provider.script('Thanks.');
    expect((await bridle.say(id, next.input)).reply.verified).toBe(true);
    expect(next.requests[0].text).not.toContain('Forbidden');
    expect(next.saw('user').join()).toMatch(new RegExp(`${before.input}.*left out.*taken effect for it: save`, 's'));
  });
});

test("a session's cost has its priced tools and its calls that were cut short, as its budget does", async () => {
  const script = provider.script(call('save', stub().args), { text: 'Sa', cutAfterText: 'reset' }, 'Thanks.');
  const { id, usage } = await bridle.run(script.input);
  expect(usage.costUsd).toBe((await spentBy(id)).usd);
  expect(usage.costUsd).toBeGreaterThan(0.251);
});
