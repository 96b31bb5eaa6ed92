import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scriptedModel } from '../../testing/index.ts';
import { eventsOf } from '../support/audit.ts';
import { TestHarness, useHarness } from '../support/harness.ts';
import { newHome, ON_POSTGRES } from '../support/installation.ts';
import { call, useProvider } from '../support/scripts.ts';
import { QUICK_RETRY, stub, stubTool } from '../support/stubs.ts';
import { never, until } from '../support/waiting.ts';

const provider = await useProvider();
/** A reply's tokens cost a tenth of a cent each, so a call reserves $1 and the mock's usual answer costs a cent. */
const priced = (extra = {}) =>
  provider.model('anthropic', {
    price: { input: 0, output: 1000 },
    maxOutputTokens: 1000,
    retry: QUICK_RETRY,
    ...extra,
  });
const costing = (usd: number, text = 'Done.') => ({ text, usage: { outputTokens: usd * 1000 } });
const cheap = priced({ model: 'cheap', price: { input: 0, output: 10 } });

const look = stubTool('look', { tier: 'read' });
const config = {
  models: { fetch: priced(), judge: scriptedModel([]) },
  tools: [
    look,
    stubTool('paid', { tier: 'read', price: 0.4, budget: { usd: 1 } }),
    stubTool('wordy', { tier: 'read', budget: { tokens: 100 } }),
  ],
  agents: {
    tiered: { tools: [look], models: { fetch: cheap, reason: priced({ model: 'dear' }) } },
    firm: { tools: [look], models: { fetch: cheap, reason: priced({ model: 'dear' }) }, costElastic: false },
    long: { models: { fetch: priced({ maxOutputTokens: 8000 }) } },
    cached: {
      models: {
        fetch: priced({ price: { input: 100, output: 0, cacheRead: 10, cacheWrite: 200 } }),
        judge: scriptedModel([]),
      },
    },
    unpriced: { models: { fetch: provider.model('openai-compatible'), judge: scriptedModel([]) } },
  },
  tenants: {
    crowd: { budgets: { tenantDay: { usd: 10 } } },
    shop: { budgets: { subjectDay: { steps: 2 } } },
    capped: { budgets: { session: { usd: 5 } } },
  },
};
const bridle = await useHarness(config);
const spentBy = async (id: string) => (await bridle.operator.budgets.ofSession(id)).accounts[0].spent;

describe('a session', () => {
  test('pays nothing for an overload that came before any output', async () => {
    const overloaded = () => ({ error: { type: 'overloaded_error' } });
    const { id } = await bridle.run(provider.script(overloaded, 'Done.').input);
    expect(await bridle.data(id, 'agent.model_failed')).toMatchObject([{ charged: { usd: 0, tokens: 0 } }]);
    expect((await spentBy(id)).usd).toBe(0.01);
  });

  test('alerts at 80%, pauses at its cap, and goes on when an admin raises it', async () => {
    const round = (usd: number) => ({ ...costing(usd, ''), calls: [call('look', stub().args)] });
    const script = provider.script(...Array(9).fill(() => round(0.9)), round(0.95), 'Done.');
    const session = await bridle.run(script.input, { budget: { usd: 10 } });

    const exhausted = { scope: 'session', measure: 'usd', cap: 10, spent: 9.05, needed: 10.05 };
    expect(session).toMatchObject({ status: 'suspended', suspendReason: 'budget_exhausted', exhausted });
    expect(await bridle.data(session.id, 'agent.budget_alert')).toMatchObject([{ cap: 10, spent: 8.1 }]);
    await bridle.operator.sessions.resume(session.id);
    await until(async () => (await bridle.data(session.id, 'agent.budget_exhausted')).length === 2);
    expect(script.requests).toHaveLength(10);

    const raise = (caps) => bridle.admin.budgets.raiseSession(session.id, { caps });
    await expect(raise({ usd: 9 })).rejects.toThrow('caps.usd: the cap is already 10');
    await expect(raise({ steps: 9 })).rejects.toThrow('caps.steps: there is no such cap');
    await raise({ usd: 20 });
    expect(await bridle.reaches(session.id, 'idle')).toMatchObject({ reply: { text: 'Done.' } });
  });

  test('has a default cap, which a caller cannot raise', async () => {
    const { id } = await bridle.operator.sessions.create({ budget: { usd: 9000 } });
    expect((await bridle.operator.budgets.ofSession(id)).accounts.map(({ caps }) => caps)).toEqual([
      { usd: 50 },
      { usd: 1000 },
    ]);
  });

  test.each([
    ['steps', 1],
    ['tokens', 9000],
    ['timeMs', 1100],
  ])('pauses at its cap on %s', async (measure, cap) => {
    const slow = stub({ run: () => sleep(measure === 'timeMs' ? 200 : 0) });
    const script = provider.script({ calls: [call('look', slow.args)], usage: { inputTokens: 4000 } });
    const { exhausted } = await bridle.run(script.input, { budget: { [measure]: cap } });
    expect(exhausted).toMatchObject({ measure, cap });
  });

  test('asks for no longer a reply than it can pay for', async () => {
    const script = provider.script('Done.');
    await bridle.run(script.input, { agent: 'long', budget: { usd: 2.5 } });
    expect(script.requests[0].body.max_tokens).toBe(2500);
  });

  test('near a cap, the stronger model gives way to the cheaper, unless the agent says not', async () => {
    const modelsOf = async (agent: string) => {
      const round = () => ({ ...costing(1, ''), calls: [call('look', stub().args)] });
      const script = provider.script(...Array(8).fill(round), 'Done.');
      const { id } = await bridle.run(`Explain ${script.input}`, { agent, budget: { usd: 10 } });
      return (await bridle.data(id, 'agent.model_requested')).slice(-2).map(({ model, route }) => `${model} ${route}`);
    };
    expect(await modelsOf('tiered')).toEqual(['dear analysis', 'cheap near_budget']);
    expect(await modelsOf('firm')).toEqual(['dear analysis', 'dear analysis']);
  });
});

describe('what counts', () => {
  test('a refusal costs a step, and a cut stream its whole reservation', async () => {
    const script = provider.script({ status: 429 }, { text: 'Hel', cutAfterText: true }, costing(0.25));
    expect(await spentBy((await bridle.run(script.input)).id)).toMatchObject({ usd: 1.25, steps: 3 });
  });

  test('an attempt that is stopped settles in full', async () => {
    const script = provider.script({ text: 'Hel', holdAfterText: never });
    const id = await bridle.begin(script.input, { subject: { id: 'stopper' } });
    await until(() => script.requests[0]);
    const ofSubject = async () => (await bridle.operator.budgets.get({ subjectId: 'stopper' })).accounts[0];
    expect(await ofSubject()).toMatchObject({ spent: { usd: 0 }, held: { usd: 1 } });

    await bridle.operator.sessions.stop(id);
    expect(await spentBy(id)).toMatchObject({ usd: 1, steps: 1 });
    expect(await ofSubject()).toMatchObject({ spent: { usd: 1, steps: 1 }, held: { usd: 0, tokens: 0, timeMs: 0 } });
  });

  test('a reply that is said to have used no tokens is not free', async () => {
    const { id } = await bridle.run(
      provider.script({ text: 'Done.', usage: { inputTokens: 0, outputTokens: 0 } }).input,
    );
    expect((await spentBy(id)).usd).toBeGreaterThan(0);
  });

  test('cached tokens count, at their own prices', async () => {
    const usage = { inputTokens: 1000, cacheReadTokens: 600, cacheWriteTokens: 300, outputTokens: 5 };
    const { id } = await bridle.run(provider.script({ text: 'Done.', usage }).input, { agent: 'cached' });
    expect(await spentBy(id)).toMatchObject({ usd: 0.076, tokens: 1005 });
  });

  test('a model with no price is charged a stand-in, and refused under a chosen cap on money', async () => {
    const session = await bridle.run(provider.script('Done.').input, { agent: 'unpriced' });
    expect(session.usage).toMatchObject({ costUsd: 0, unpricedCalls: 1 });
    expect((await spentBy(session.id)).usd).toBe(0.00045);

    const { operator } = bridle.tenants.capped.clients;
    const { openDeadLetters } = await operator.sessions.create({
      input: provider.script().input,
      agent: 'unpriced',
      wait: true,
    });
    expect((await operator.deadLetters.get(openDeadLetters[0])).detail).toMatch(/unpriced.*Give the model a `price`/);
  });

  test('a tool that has used up its own budget is refused, even within one reply', async () => {
    const [paid, wordy] = [stub(), stub({ run: () => 'word '.repeat(100) })];
    const script = provider.script(
      [...Array(5).fill(call('paid', paid.args)), call('wordy', wordy.args)],
      call('wordy', wordy.args),
      'Done.',
    );
    const { id } = await bridle.run(script.input);

    expect([paid.runs.length, wordy.runs.length]).toEqual([2, 1]);
    expect((await spentBy(id)).usd).toBe(0.83);
    expect(script.results().at(-1)).toContain('wordy has used up its tokens');
    expect((await bridle.operator.budgets.ofSession(id)).tools[0]).toMatchObject({
      tool: 'paid',
      spent: { usd: 0.8, steps: 2 },
    });
  });
});

describe('shared caps', () => {
  test("a subject's cap holds across their sessions, and binds nobody else", async () => {
    const { operator, admin } = bridle.tenants.shop.clients;
    const ask = (id: string) =>
      operator.sessions.create({
        input: provider.script('Hello.').input,
        subject: { id },
        audience: 'customer',
        wait: true,
      });
    const sessions = [await ask('ann'), await ask('ann'), await ask('ann'), await ask('bob')];

    expect(sessions.map(({ status }) => status)).toEqual(['idle', 'idle', 'suspended', 'idle']);
    expect((await operator.sessions.messages(sessions[2].id)).items.at(-1)).toMatchObject({ role: 'notice' });
    expect(await admin.budgets.raise({ subjectId: 'ann', caps: { steps: 5 } })).toMatchObject({ resumed: 1 });
    await until(async () => (await operator.sessions.get(sessions[2].id)).reply);
  });

  test(`50 sessions at once on ${ON_POSTGRES ? 'two workers' : 'one worker'} use a tenant's cap up, and never pass it`, async () => {
    const harnesses = [bridle];
    if (ON_POSTGRES) {
      const installation = { env: bridle.installation.env, home: await newHome(), remove: async () => {} };
      harnesses.push(await TestHarness.start(config, { installation }));
      onTestFinished(() => harnesses[1].close());
    }
    let [settled, open, peak] = [0, 0, 0];
    const answer = async () => {
      peak = Math.max(peak, settled + ++open);
      await sleep(30);
      [settled, open] = [settled + 0.5, open - 1];
      return costing(0.5);
    };
    const sessions = await Promise.all(
      Array.from({ length: 50 }, (_, index) =>
        harnesses[index % harnesses.length].tenants.crowd.clients.operator.sessions.create({
          input: provider.script(answer).input,
          wait: true,
        }),
      ),
    );

    const { operator } = bridle.tenants.crowd.clients;
    expect(peak).toBeLessThanOrEqual(10);
    expect((await operator.budgets.get()).accounts).toMatchObject([
      { spent: { usd: 9.5, steps: 19 }, held: { usd: 0 } },
    ]);
    expect(sessions.filter(({ exhausted }) => exhausted?.scope === 'tenantDay')).toHaveLength(31);
    const events = await Promise.all(sessions.map(({ id }) => eventsOf(operator, id)));
    expect(events.flat().filter(({ type }) => type === 'agent.budget_alert')).toHaveLength(1);
  });
});
