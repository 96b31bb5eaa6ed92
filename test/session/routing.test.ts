import { describe, expect, test } from 'vitest';
import { resolveConfig } from '../../workers/features.ts';
import { eventsOf } from '../support/audit.ts';
import { useHarness } from '../support/harness.ts';
import { call, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';

const provider = await useProvider();
const named = (model: string, api = 'anthropic', extra = {}) =>
  provider.model(api, { model, retry: { attempts: 2, initialDelay: 1 }, ...extra });
const only = (model: string) => ({ models: { fetch: named(model) } });
const selfHosted = named('own', 'openai-compatible', { privacy: 'full' });

const bridle = await useHarness({
  ...only('usual'),
  tools: [stubTool('look', { tier: 'read' })],
  agents: {
    backed: {
      models: { fetch: [named('first'), named('second', 'openai'), selfHosted] },
      tools: [stubTool('look', { tier: 'read' })],
    },
    twins: {
      models: { fetch: [selfHosted, named('own', 'openai-compatible')] },
      tools: [stubTool('look', { tier: 'read' })],
    },
    cleared: { models: { fetch: [named('claude', 'bedrock'), named('hosted', 'openai')] } },
    summed: {
      models: { fetch: named('usual', 'anthropic', { contextWindow: 4000 }), compaction: named('summariser') },
      tools: [stubTool('look', { tier: 'read' })],
    },
  },
  audiences: { customer: only('for-customers') },
  tenants: {
    big: { ...only('for-big'), audiences: { federal: only('for-big-federal') } },
    agency: { federal: true },
    picky: { federal: ['openai/second', 'openai-compatible/own'] },
    island: { sovereign: true, models: { fetch: named('islands-own', 'openai-compatible') } },
  },
});

async function run(tenant: string | null, session: object, ...steps: Parameters<typeof provider.script>) {
  const { operator } = tenant ? bridle.tenants[tenant].clients : bridle;
  const script = provider.script(...steps);
  const view = await operator.sessions.create({ input: `jo@example.com ${script.input}`, wait: true, ...session });
  const events = await eventsOf(operator, view.id);
  const data = (wanted: string) => events.filter(({ type }) => type === wanted).map((event) => event.data);
  return { ...view, script, data, models: script.requests.map(({ model }) => model) };
}

test('the narrowest policy chooses: tenant and audience, tenant, audience, agent', async () => {
  const customer = { audience: 'customer', subject: { id: 'ann' } };
  const cases = [
    [null, {}],
    [null, customer],
    ['big', customer],
    ['big', { audience: 'federal' }],
  ] as const;
  const runs = await Promise.all(cases.map(([tenant, session]) => run(tenant, session, 'Hello.')));
  expect(runs.flatMap(({ models }) => models)).toEqual(['usual', 'for-customers', 'for-big', 'for-big-federal']);
});

test('summaries go to their own model', async () => {
  const big = stub({ run: () => 'plain words '.repeat(900) });
  const { models } = await run(null, { agent: 'summed' }, call('look', big.args), 'A summary.', 'Done.');
  expect(models).toEqual(['usual', 'summariser', 'usual']);
});

describe('fallback', () => {
  test('follows the retries, is recorded, lasts for the turn, and masks for each model as it must', async () => {
    const [down, refused] = [{ status: 529 }, { status: 401 }];
    const { id, data, models, script } = await run(
      null,
      { agent: 'backed' },
      down,
      down,
      refused,
      call('look', stub().args),
      'Done.',
    );

    expect(models).toEqual(['first', 'first', 'second', 'own', 'own']);
    expect(data('agent.model_fell_back')).toEqual([
      { tier: 'fetch', from: 'anthropic/first', to: 'openai/second', cause: 'provider_unavailable' },
      { tier: 'fetch', from: 'openai/second', to: 'openai-compatible/own', cause: 'unauthorized' },
    ]);
    expect(script.requests.map(({ body }) => JSON.stringify(body).includes('jo@example.com'))).toEqual([
      false,
      false,
      false,
      true,
      true,
    ]);

    const next = provider.script('Back.');
    await bridle.say(id, next.input);
    expect(next.requests[0].model).toBe('first');
  });

  test("a masked model gets none of an unmasked one's reasoning, even under the same name", async () => {
    const steps = [{ thinking: true, calls: [call('look', stub().args)] }, { status: 503 }, { status: 503 }, 'Done.'];
    const { script } = await run(null, { agent: 'twins' }, ...steps);
    expect(script.requests.map(({ body }) => /extra_content|reasoning_content/.test(JSON.stringify(body)))).toEqual([
      false,
      true,
      true,
      false,
    ]);
  });

  test('ends in a dead letter, whose retry starts from the first model', async () => {
    const { id, script } = await run(null, { agent: 'backed' }, ...Array(3).fill({ status: 401 }), 'Done.');
    await bridle.reviewer.deadLetters.resolve((await bridle.deadLetter(id)).id, { action: 'retry' });
    await bridle.reaches(id, 'idle');
    expect(script.requests.map(({ model }) => model)).toEqual(['first', 'second', 'own', 'first']);
  });
});

describe('federal mode', () => {
  test('refuses a hosted provider, and sends it nothing', async () => {
    const { status, data, models } = await run('agency', {});
    expect([status, models]).toEqual(['needs_review', []]);
    expect(data('agent.federal_mode_routing_refused')).toMatchObject([{ provider: 'anthropic', model: 'usual' }]);
  });

  test('does not clear a hosted endpoint by the name of its model', async () => {
    expect(
      (await run('picky', { agent: 'twins' }, { status: 401 })).data('agent.federal_mode_routing_refused'),
    ).toHaveLength(1);
  });

  test('allows Bedrock, and refuses its fallback', async () => {
    const { status, data, models } = await run('agency', { agent: 'cleared' }, { status: 403 });
    expect([status, models]).toEqual(['needs_review', ['claude']]);
    expect(data('agent.federal_mode_routing_refused')).toMatchObject([{ provider: 'openai' }]);
  });

  test("goes on to the first model that is on the list, the default one or the tenant's", async () => {
    expect((await run('agency', { agent: 'backed' }, 'Hello.')).models).toEqual(['own']);
    expect((await run('picky', { agent: 'backed' }, 'Hello.')).models).toEqual(['second']);
  });
});

describe('a sovereign tenant', () => {
  test('uses its own endpoint for every agent and audience, unmasked, and has no other to fall back on', async () => {
    const session = { agent: 'backed', audience: 'customer', subject: { id: 'ann' } };
    const { status, models, data } = await run('island', session, { status: 401 });
    expect([status, models]).toEqual(['needs_review', ['islands-own']]);
    expect(data('agent.anonymization_bypassed')).toMatchObject([{ reason: 'tenant_sovereign' }]);
  });

  test.each([
    [{}, 'tenants.island.models: a sovereign tenant needs its own'],
    [
      { models: { fetch: [selfHosted, { provider: 'openai', model: 'gpt', apiKey: 'key' }] } },
      'openai/gpt needs the baseUrl',
    ],
    [{ models: { fetch: [selfHosted, { provider: 'openai' }] } }, 'tenants.island.models.fetch[1].model'],
  ])('is refused without one: %#', (tenant, message) => {
    expect(() => resolveConfig({ ...only('usual'), tenants: { island: { sovereign: true, ...tenant } } }, {})).toThrow(
      message,
    );
  });
});

describe('a pinned session', () => {
  test('refuses a reply from another version, runs nothing of it, and pays for it', async () => {
    const [before, after] = [stub(), stub()];
    const answer = (version: string, job) => ({ version, calls: [call('look', job.args)] });
    const { status, usage, data, models } = await run(
      null,
      { agent: 'backed', pin: true },
      answer('v1', before),
      answer('v2', after),
    );

    expect([status, models, before.runs.length, after.runs.length]).toEqual(['needs_review', ['first', 'first'], 1, 0]);
    expect(data('agent.model_failed')).toMatchObject([{ code: 'version_mismatch', version: 'v2' }]);
    expect(usage.outputTokens).toBe(20);
  });

  test('takes only the versions that it names', async () => {
    const reply = (version: string) => run(null, { pin: ['v1'] }, { text: 'Hello.', version });
    expect([(await reply('v1')).status, (await reply('v2')).status]).toEqual(['idle', 'needs_review']);
  });
});
