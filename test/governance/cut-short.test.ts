import { afterAll, describe, expect, test } from 'vitest';
import { agentTool } from '../../index.ts';
import { resolveConfig } from '../../workers/features.ts';
import { createProject } from '../cli/bridle.ts';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { call, useProvider } from '../support/scripts.ts';
import { stub, stubTool, throws } from '../support/stubs.ts';
import { until } from '../support/waiting.ts';

const provider = await useProvider();
const models = { fetch: provider.model('anthropic') };
const audiences = ['operator', 'customer'] as const;
const tools = [
  stubTool('save', { tier: 'write', audiences: [...audiences] }),
  stubTool('look', { tier: 'read' }),
  stubTool('rare', { tier: 'read', budget: { steps: 1 } }),
];
const bridle = await useHarness({
  models,
  tools,
  limits: { writesPerTurn: 2, toolCallsPerTurn: 12 },
  audiences: { customer: { checks: [], sequence: [] } },
  agents: {
    bulk: { tools, limits: { writesPerTurn: 10 } },
    boss: { tools: [agentTool('default', { description: 'Saves records' })] },
  },
});
const project = await createProject({ BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.operator });
afterAll(() => project.remove());

const calls = (name: string, count: number, behaviour = {}) =>
  Array.from({ length: count }, () => call(name, stub(behaviour).args));
const WRITES = { limit: 'writesPerTurn', max: 2, tool: 'save' };
const TASK = 'Archive the overdue ledger records.';
const SOME = 'Some are saved [e2].';

describe.concurrent('a turn that meets a limit', () => {
  test('ends as cut_short with its reply, teaches no procedure, and the next turn starts afresh', async () => {
    const session = await bridle.run(`${TASK} ${provider.script(calls('look', 1), calls('save', 3), SOME).input}`);
    expect(session).toMatchObject({ turn: { state: 'cut_short', cutShort: WRITES }, reply: { cutShort: WRITES } });
    expect(session.reply).toMatchObject({ text: SOME, verified: true });
    expect(await bridle.data(session.id, 'agent.memory_learned')).toMatchObject([{ procedures: [], used: [] }]);

    const next = await bridle.say(
      session.id,
      `${TASK} ${provider.script(calls('look', 1), calls('save', 1), 'Saved.').input}`,
    );
    expect([next.state, next.cutShort, next.reply.cutShort]).toEqual(['replied', undefined, undefined]);
    expect((await bridle.data(session.id, 'agent.memory_learned'))[1].procedures).not.toEqual([]);
  });

  test("an agent's own limit holds, and the others are the top level's", async () => {
    const run = (...made: object[]) => bridle.run(provider.script(made as never, SOME).input, { agent: 'bulk' });
    expect((await run(...calls('save', 3))).turn.state).toBe('replied');
    expect((await run(...calls('look', 13))).turn.cutShort).toMatchObject({ limit: 'toolCallsPerTurn', max: 12 });
  });

  test('an agent takes only the limits of a turn', () => {
    const agents = { bulk: { tools, limits: { stepsPerRun: 5 } } };
    expect(() => resolveConfig({ models, agents }, {})).toThrow(/agents\.bulk\.limits.*stepsPerRun/);
  });

  test("a tool's budget and a tool that keeps failing cut it short, and a refused repeat does not", async () => {
    const cutOf = async (...steps) => (await bridle.run(provider.script(...steps, 'Sorry.').input)).turn.cutShort;
    expect(await cutOf(calls('rare', 2))).toEqual({ limit: 'toolBudget', max: 1, measure: 'steps', tool: 'rare' });
    const failing = calls('look', 8, { run: throws(new Error('No')) });
    expect(await cutOf(failing, calls('look', 1))).toMatchObject({ limit: 'toolFailuresInARow' });
    expect(await cutOf(...Array(6).fill(calls('look', 1)))).toBeUndefined();
  });

  test('one that then fails names the limit too', async () => {
    const { turn } = await bridle.run(provider.script(...[2, 1, 1, 1, 1].map((count) => calls('save', count))).input);
    expect(turn).toMatchObject({ state: 'failed', failure: 'repeated_refusals', cutShort: WRITES });
  });

  test('the command says so, and exits with 5', async () => {
    const { code, stdout } = await project.run(['run', provider.script(calls('save', 3), SOME).input]);
    expect(stdout).toMatch(/Some are saved.*The turn was cut short: it reached limits\.writesPerTurn \(2\)/s);
    expect(code).toBe(5);
  });

  test("a customer's page learns that it was, and not why", async () => {
    const { input } = provider.script(calls('save', 3), SOME);
    const { id } = await bridle.run(input, { audience: 'customer', subject: { id: 'ada' } });
    const { token } = await bridle.operator.sessions.customerToken(id);
    const answer = await fetch(`${bridle.url}/v1/customer/messages`, { headers: { authorization: `Bearer ${token}` } });
    expect((await answer.json()).items.at(-1)).toMatchObject({ text: 'Some are saved.', cutShort: true });
  });

  test("a child's reply reaches its parent as a failed call", async () => {
    const child = provider.script(calls('save', 3), SOME);
    const parent = provider.script(call('ask_default', { task: child.input }), 'It is not finished.');
    const { id } = await bridle.run(parent.input, { agent: 'boss' });
    const [{ ok, text }] = await bridle.data(id, 'agent.tool_returned');
    expect(text).toMatch(/cut short, as it reached limits\.writesPerTurn.*Some are saved.*already called save/s);
    expect(ok).toBe(false);
  });

  test.skipIf(!hasFeature('evals'))('a scenario fails, unless it expects that', async () => {
    const scenario = (name: string, expected: object) => ({
      name,
      agent: 'default',
      input: provider.script(calls('save', 3), SOME).input,
      tools: [{ tool: 'save', result: 'ok' }],
      expect: { contains: ['saved'], ...expected },
    });
    const verdictOf = async (...asked: Parameters<typeof scenario>) => {
      const { id } = await bridle.admin.evals.start({ scenarios: [scenario(...asked)] });
      return until(async () => {
        const { verdict } = await bridle.admin.evals.get(id);
        return verdict !== 'running' && verdict;
      });
    };
    expect([await verdictOf('unaware', {}), await verdictOf('aware', { state: 'cut_short' })]).toEqual([
      'failed',
      'passed',
    ]);
  });
});
