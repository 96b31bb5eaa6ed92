// The places that add a session's cost up agree with its one total.
import { expect, test } from 'vitest';
import { delegateTool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { useHarness } from '../support/harness.ts';
import { call, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { until } from '../support/waiting.ts';

const provider = await useProvider();
const bridle = await useHarness({
  learn: false,
  models: { fetch: provider.model('anthropic', { price: { input: 0, output: 0 } }), judge: scriptedModel([]) },
  tools: [delegateTool(), stubTool('search', { tier: 'read', price: 0.25 })],
});
const searching = () => provider.script(call('search', stub().args), 'It is ok [e2].');

test("a child's cost is in its parent's total, and once in the trend", async () => {
  const parent = provider.script(call('delegate', { task: searching().input }), 'It is ok [e2].');
  expect((await bridle.run(parent.input)).usage.costUsd).toBe(0.25);
  const { items } = await bridle.auditor.overviews.taskTrend();
  expect(items.map(({ costUsd }) => costUsd)).toEqual([0, 0.25]);
});

test("a trial's cost has its priced tools, and a turn's has only its own", async () => {
  const turns = [searching(), provider.script('Hello.')].map(({ input }) => ({ input, expect: { maxCostUsd: 0.1 } }));
  const scenarios = [{ name: 'searches', tools: [{ tool: 'search', result: 'ok' }], turns }];
  const { id } = await bridle.admin.evals.start({ scenarios });
  const [trial] = await until(async () => {
    const { verdict, trials } = await bridle.admin.evals.get(id);
    return verdict !== 'running' && trials;
  });
  expect(trial.costUsd).toBe(0.25);
  expect(trial.checks.filter(({ passed }) => !passed).map(({ turn }) => turn)).toEqual([1]);
});
