import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { historyToJSON } from '@temporalio/common/proto-utils';
import { Worker } from '@temporalio/worker';
import { beforeAll, describe, expect, test } from 'vitest';
import { SEARCH_ATTRIBUTES } from '../../core/step.ts';
import { mcp, TransportError } from '../../index.ts';
import { workflowBundle } from '../../workers/temporal/worker.ts';
import { useHarness } from '../support/harness.ts';
import { type History, historiesOf, summariesIn, textIn } from '../support/history.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { QUICK_RETRY, stub, stubTool, throws } from '../support/stubs.ts';
import { until } from '../support/waiting.ts';

const SAVED = join(import.meta.dirname, '../fixtures/histories');

/** Stands wherever a person, a model or a tool can write. */
const PRIVATE = 'zq-private';

const provider = await useProvider();
const model = { apiKey: `sk-${PRIVATE}`, retry: QUICK_RETRY };
const bridle = await useHarness({
  instructions: PRIVATE,
  models: { fetch: provider.model('anthropic', model) },
  tools: [
    stubTool('look', { tier: 'read' }),
    stubTool('look_queued', { tier: 'read', lane: 'queued' }),
    stubTool('pay', { tier: 'irreversible' }),
    mcp({ url: `${provider.url}/no-server?token=${PRIVATE}` }),
  ],
  agents: { local: { models: { fetch: provider.model('anthropic', { ...model, lane: 'local' }) } } },
  idleTimeout: '2s',
  limits: { stepsPerRun: 20 },
});

const argsOf = (run: () => unknown = () => PRIVATE) => ({ ...stub({ run }).args, customer: PRIVATE });
const identity = { subject: { id: PRIVATE }, metadata: { note: PRIVATE }, correlationId: PRIVATE };

async function begin(agent: string, ...steps: Parameters<typeof provider.script>) {
  const subject = { id: `${PRIVATE}-${Math.random()}` };
  return bridle.begin(`${PRIVATE} ${provider.script(...steps, PRIVATE).input}`, { ...identity, subject, agent });
}

async function closeWhenIdle(id: string): Promise<string> {
  await until(async () => (await bridle.auditor.sessions.get(id)).turn?.state === 'replied');
  return (await bridle.operator.sessions.close(id)).id;
}

const SCENARIOS = {
  async approval() {
    const id = await begin('default', call('look', argsOf()), propose('pay', argsOf(), ['e2']));
    const { id: proposalId, digest } = await bridle.proposal(id);
    await bridle.reviewer.proposals.decide(proposalId, { decision: 'approve', digest, reason: PRIVATE });
    return closeWhenIdle(id);
  },
  async 'parallel-calls'() {
    const calls = ['look_queued', 'look', 'look_queued', PRIVATE].map((name) => call(name, argsOf()));
    return closeWhenIdle(await begin('default', calls));
  },
  async 'retry-and-dead-letter'() {
    const failing = argsOf(throws(new TransportError(PRIVATE)));
    const outage = { status: 503, error: { message: PRIVATE } };
    const id = await begin('default', outage, call('look_queued', failing), call('look', failing));
    await bridle.reviewer.deadLetters.resolve((await bridle.deadLetter(id)).id, { action: 'skip', reason: PRIVATE });
    await bridle.reviewer.deadLetters.resolve((await bridle.deadLetter(id)).id, { action: 'supply', result: PRIVATE });
    return closeWhenIdle(id);
  },
  'idle-timer': () => begin('local'),
  'continue-as-new': async () =>
    closeWhenIdle(await begin('default', ...Array.from({ length: 10 }, () => call('look', argsOf())))),
};

const fresh: Record<string, { id: string; runs: History[] }> = {};

beforeAll(async () => {
  const play = async ([name, scenario]) => {
    const id = await scenario();
    fresh[name] = { id, runs: await historiesOf(bridle.temporal, id) };
  };
  await Promise.all(Object.entries(SCENARIOS).map(play));
  if (!process.env.RECORD_FIXTURES) return;
  for (const [name, { runs }] of Object.entries(fresh)) {
    for (const [index, run] of runs.entries()) {
      const anonymous = historyToJSON(run).replaceAll(`${process.pid}@${hostname()}`, 'worker');
      const file = `${process.env.RECORD_FIXTURES}-${name}-${index + 1}.json`;
      writeFileSync(join(SAVED, file), `${JSON.stringify(JSON.parse(anonymous))}\n`);
    }
  }
});

async function replayFailures(histories: [name: string, history: unknown][]) {
  const named = histories.map(([workflowId, history]) => ({ workflowId, history }));
  const failures: string[] = [];
  for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle: workflowBundle() }, named)) {
    if (error) failures.push(`${workflowId}: ${error.message}`);
  }
  return failures;
}

describe('replay by the SDK', () => {
  const saved = () => readdirSync(SAVED).map((file) => [file, readFileSync(join(SAVED, file), 'utf8')]);

  test("saved histories run on today's workflow", async () => {
    const files = saved();
    for (const name of Object.keys(SCENARIOS)) expect(files.map(([file]) => file).join()).toContain(name);
    expect(await replayFailures(files.map(([file, text]) => [file, JSON.parse(text)]))).toEqual([]);
  });

  test('so do fresh ones, and one whose steps were changed does not', async () => {
    const runs = Object.entries(fresh).flatMap(([name, { runs }]) => runs.map((run, index) => [name + index, run]));
    const changed = JSON.parse(historyToJSON(fresh.approval.runs[0]).replace('"name": "model"', '"name": "other"'));
    expect(await replayFailures([...runs, ['changed', changed]])).toEqual([expect.stringMatching(/^changed: /)]);
  });

  test('saved histories name no machine and no folder', () => {
    const decode = (_: string, value) =>
      typeof value?.data === 'string' ? Buffer.from(value.data, 'base64').toString() : value;
    for (const [file, text] of saved()) {
      const decoded = textIn(JSON.parse(text, decode));
      expect(decoded, file).not.toMatch(/\d@\w|node_modules|file:|\.[jt]s:\d/);
      expect(decoded, file).not.toContain(`${homedir()}/`);
    }
  });
});

describe('what an SRE sees', () => {
  test('no tenant text and no secret, in history or in the logs', async () => {
    const history = textIn(fresh);
    expect(history).toContain('agent.model_responded');
    expect(history).not.toContain(PRIVATE);
    expect(bridle.logs).not.toEqual([]);
    expect(textIn(bridle.logs)).not.toContain(PRIVATE);
  });

  test('a summary on each step, in its lane', () => {
    expect(summariesIn(fresh.approval.runs, 'queued')).toEqual([
      'ACT: fetch model, call 1',
      'ACT: fetch model, call 2',
      'ACT: pay (irreversible)',
      'ACT: fetch model, call 3',
      'ask the judge (actions)',
    ]);
    const steps = (runs: History[]) => summariesIn(runs, 'local').filter((summary) => summary !== 'read the log');
    expect(steps(fresh.approval.runs)).toEqual(['PRIME', 'ACT: look (read)', 'assess a proposal of pay', 'LEARN']);
    expect(summariesIn(fresh['idle-timer'].runs, 'queued')).toEqual([]);
    expect(steps(fresh['idle-timer'].runs)).toContain('ACT: fetch model, call 1');
  });

  test('reads of both lanes that run together are all queued, as a local one would hold the others back', () => {
    expect(summariesIn(fresh['parallel-calls'].runs, 'queued').filter((summary) => summary.endsWith('(read)'))).toEqual(
      ['ACT: look_queued (read)', 'ACT: look (read)', 'ACT: look_queued (read)'],
    );
  });

  test('the hash of each fact that a step committed', async () => {
    const facts = (await bridle.events(fresh.approval.id)).filter(({ type }) => /responded|returned/.test(type));
    const history = textIn(fresh.approval.runs);
    expect(facts.map(({ hash }) => history.includes(hash))).toEqual([true, true, true, true, true]);
  });

  test('sessions by tenant, audience and status, across a roll-over too', async () => {
    const waiting = await begin('default', propose('pay', argsOf()));
    const { tenant, audience, status } = SEARCH_ATTRIBUTES;
    const found = async (id: string, wanted: string) => {
      const query = `${tenant} = "default" and ${audience} = "operator" and ${status} = "${wanted}"`;
      return (await bridle.temporal.workflow.count(`WorkflowId = "${id}" and ${query}`)).count;
    };

    await until(() => found(waiting, 'awaiting_approval'));
    await until(() => found(fresh['continue-as-new'].id, 'closed'));
    expect([fresh['continue-as-new'].runs.length, await found(waiting, 'closed')]).toEqual([2, 0]);
  });
});
