import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort, { portNumbers } from 'get-port';
import { describe, expect, test } from 'vitest';
import { createClient } from '../../client/index.ts';
import { HEARTBEAT_TIMEOUT_MS } from '../../core/step.ts';
import { auditAll, eventsOf } from '../support/audit.ts';
import { TestHarness } from '../support/harness.ts';
import { newInstallation } from '../support/installation.ts';
import { COMMAND_FLAGS } from '../support/node-flags.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { latch, never, until } from '../support/waiting.ts';
import { watch } from '../support/watch.ts';

const provider = await useProvider();
const model = provider.model('anthropic');

const CLI = join(import.meta.dirname, '../../dist/cli/main.js');
const CONFIG = join(import.meta.dirname, '../fixtures/ledger.config.mjs');
let stacks = 0;

/** A `bridle dev`, with its own Temporal server, that comes back on the same home and port. */
async function newStack(onTestFinished) {
  const { home, env, remove } = await newInstallation();
  const ledger = join(home, 'ledger');
  writeFileSync(ledger, '');
  // Below the ephemeral range, so that no connection takes the port while the stack is down.
  const lowest = 21_000 + (process.pid % 2000) + 2500 * stacks++;
  const port = await getPort({ host: '127.0.0.1', port: portNumbers(lowest, lowest + 500) });
  const command = [...COMMAND_FLAGS, CLI, 'dev', '--json', '--config', CONFIG, '--port', String(port)];
  let child: ReturnType<typeof spawn>;
  let exited: Promise<unknown[]>;

  async function start() {
    child = spawn(process.execPath, command, {
      env: {
        ...process.env,
        ...env,
        TEMPORAL_ADDRESS: '',
        BRIDLE_HOME: home,
        LEDGER: ledger,
        MODEL: JSON.stringify(model),
      },
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    exited = once(child, 'exit');
    // It prints its error, or its addresses once it has written this file.
    const [printed] = await Promise.race([once(child.stdout, 'data'), exited]);
    if (!String(printed).includes('temporalAddress')) throw new Error(`The stack did not start: ${printed}`);
    return JSON.parse(readFileSync(join(home, 'dev.json'), 'utf8'));
  }
  async function end(signal: NodeJS.Signals) {
    child.kill(signal);
    return (await exited)[0];
  }
  onTestFinished(() => end('SIGTERM').then(remove));

  const { url, keys } = await start();
  const [operator, admin] = [keys.operator, keys.admin].map((apiKey) => createClient({ url, apiKey }));
  return {
    start,
    end,
    admin,
    begin: async (input: string) => (await operator.sessions.create({ input })).id,
    reaches: (id: string, status: string) => until(async () => (await admin.sessions.get(id)).status === status),
    paid: () => (readFileSync(ledger, 'utf8').match(/^\S+/gm) ?? []).sort(),
  };
}

// Each waits out Temporal's heartbeat timeout, so they wait together.
describe.concurrent('a lost or slow worker', { timeout: 120_000 }, () => {
  test('kill -9 of the whole stack loses nothing and repeats no effect', async ({ onTestFinished }) => {
    const { admin, begin, reaches, paid, ...stack } = await newStack(onTestFinished);
    const streaming = provider.script({ text: 'Hel', holdAfterText: never }, 'Hello.');
    const inEffect = (tool: string) => begin(provider.script(propose(tool, { id: tool, hang: true }), 'Paid.').input);
    const ids = {
      inModelCall: await begin(streaming.input),
      proposed: await begin(provider.script(propose('pay', { id: 'proposed' }), 'Paid.').input),
      plain: await inEffect('pay'),
      idempotent: await inEffect('pay_idempotent'),
      reconciled: await inEffect('pay_reconciled'),
    };
    await until(() => streaming.requests.length === 1 && paid().length === 3);
    await reaches(ids.proposed, 'awaiting_approval');
    await admin.sessions.send(ids.inModelCall, { input: provider.script('Queued.').input });
    const before = await Promise.all(Object.values(ids).map((id) => eventsOf(admin, id)));

    await stack.end('SIGKILL');
    await stack.start();
    const [{ id: proposalId, digest }] = (await admin.proposals.list({ status: 'pending' })).items;
    await admin.proposals.decide(proposalId, { decision: 'approve', digest });
    await reaches(ids.plain, 'needs_review');
    const { items: letters } = await admin.deadLetters.list();
    expect(letters).toMatchObject([{ sessionId: ids.plain, reason: 'outcome_unknown' }]);
    await admin.deadLetters.resolve(letters[0].id, { action: 'supply', result: 'paid' });

    for (const [index, id] of Object.values(ids).entries()) {
      await reaches(id, 'idle');
      expect((await eventsOf(admin, id)).slice(0, before[index].length)).toEqual(before[index]);
    }
    expect(paid()).toEqual(['pay', 'pay_idempotent', 'pay_reconciled', 'proposed']);
    const { items } = await admin.sessions.messages(ids.inModelCall);
    expect(items.filter(({ role }) => role === 'assistant').map(({ text }) => text)).toEqual(['Hello.', 'Queued.']);
    await auditAll(admin);
  });

  test('SIGTERM in mid-stream exits in order, and the next start answers again', async ({ onTestFinished }) => {
    const { admin, begin, ...stack } = await newStack(onTestFinished);
    const script = provider.script({ text: 'Hel', holdAfterText: never }, 'Hello.');
    const id = await begin(script.input);
    const screen = watch(admin, id, { onTestFinished });
    await until(() => screen.text() === 'Hel');

    expect(await stack.end('SIGTERM')).toBe(0);
    await stack.start();
    await screen.sees('agent.session.checkpoint');
    expect(screen.text()).not.toContain('HelH');
    expect(screen.events()).toEqual(await eventsOf(admin, id));
    expect(
      screen
        .events()
        .filter(({ type }) => type.startsWith('agent.model_'))
        .slice(0, 3),
    ).toMatchObject([
      { type: 'agent.model_requested' },
      { type: 'agent.model_requested' },
      { type: 'agent.model_responded', data: { parts: [{ text: 'Hello.' }] } },
    ]);
    await auditAll(admin);
  });

  test('a tool that outlasts the heartbeat timeout is not taken for lost', async ({ onTestFinished }) => {
    const bridle = await TestHarness.start({ models: { fetch: model }, tools: [stubTool('save', { tier: 'write' })] });
    onTestFinished(() => bridle.close());
    const finish = latch();
    onTestFinished(() => finish.open());
    const job = stub({ run: () => finish.opened });
    const id = await bridle.begin(provider.script(call('save', job.args), 'Saved.').input);
    await until(() => job.runs[0]);

    const pending = await until(async () => {
      const [activity] = (await bridle.temporal.workflow.getHandle(id).describe()).raw.pendingActivities;
      const aliveFor = Number(activity.lastHeartbeatTime.seconds) - Number(activity.lastStartedTime.seconds);
      return aliveFor * 1000 > HEARTBEAT_TIMEOUT_MS && activity;
    });
    finish.open();

    await bridle.reaches(id, 'idle');
    expect([pending.attempt, job.runs.length]).toEqual([1, 1]);
    expect(await bridle.types(id)).not.toContain('agent.tool_failed');
  });
});
