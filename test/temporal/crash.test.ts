import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../client/index.ts';
import { FROM_API } from '../../core/events/index.ts';
import { LATEST } from '../../store/journal.ts';
import { auditAll } from '../support/audit.ts';
import { newInstallation, withStore } from '../support/installation.ts';
import { COMMAND_FLAGS } from '../support/node-flags.ts';
import { propose, useProvider } from '../support/scripts.ts';
import { latch, until } from '../support/waiting.ts';
import { useTeam } from './team.ts';

const CLI = join(import.meta.dirname, '../../dist/cli/main.js');
const CONFIG = join(import.meta.dirname, 'crash.config.mjs');

const provider = await useProvider();
const team = await useTeam('team-crash');

test('after a kill -9 or a shutdown, each caller gets its one turn and each tool rejoins its one execution', async () => {
  const installation = await newInstallation();
  const { home, env } = installation;
  async function start() {
    const child = spawn(process.execPath, [...COMMAND_FLAGS, CLI, 'dev', '--json', '--config', CONFIG, '--port', '0'], {
      env: { ...process.env, ...env, BRIDLE_HOME: home, MODEL: JSON.stringify(provider.model('anthropic')) },
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    const exited = once(child, 'exit');
    const [printed] = await Promise.race([once(child.stdout, 'data'), exited]);
    if (!String(printed).includes('temporalAddress')) throw new Error(`Bridle did not start: ${printed}`);
    const { url, keys } = JSON.parse(readFileSync(join(home, 'dev.json'), 'utf8'));
    const end = (signal: NodeJS.Signals) => child.kill(signal) && exited;
    return { admin: createClient({ url, apiKey: keys.admin }), end };
  }
  const ask = (...steps: Parameters<typeof provider.script>) =>
    team.start('ask', [provider.script(...steps).input, { taskQueue: 'agents-crash', key: 'only' }]);

  let bridle = await start();
  const finish = latch<string>();
  onTestFinished(async () => {
    finish.open('paid');
    await bridle.end('SIGKILL');
    await installation.remove();
  });
  const jobs = [team.job(() => finish.opened), team.job(() => finish.opened), team.job(() => 'paid')];
  const unwanted = team.job(() => 'paid');
  const callers = await Promise.all(
    ['work', 'fulfil', 'pay'].map((tool, index) => ask(propose(tool, jobs[index].args), 'Paid.')),
  );
  const stopped = await ask(propose('pay', unwanted.args));
  const pending = async () => (await bridle.admin.proposals.list({ status: 'pending' })).items;
  await until(async () => jobs[0].runs.length && jobs[1].runs.length && (await pending()).length === 2);

  // A shutdown does not wait for executions that go on without it.
  expect(await bridle.end('SIGTERM')).toEqual([0, null]);
  bridle = await start();
  const proposals = await pending();
  const proposalOf = ({ args }: typeof unwanted) => proposals.find((each) => each.args.id === args.id);
  await bridle.end('SIGKILL');

  finish.open('paid');
  callers.push(await ask('Paid.'));
  // As if a process had died between committing the end of a turn and signalling it.
  await withStore(installation, ({ journal }) =>
    journal.withSession({ tenant: 'default', id: proposalOf(unwanted).sessionId }, LATEST, (_, append) =>
      append(FROM_API, { type: 'agent.session.stop_requested', data: { actor: 'admin' } }),
    ),
  );
  bridle = await start();
  const { id, digest } = proposalOf(jobs[2]);
  await bridle.admin.proposals.decide(id, { decision: 'approve', digest });

  await expect(stopped.result()).rejects.toMatchObject({ cause: { details: [{ code: 'stopped' }] } });
  for (const caller of callers) expect((await caller.result()).text).toBe('Paid.');
  expect([...jobs, unwanted].map(({ runs }) => runs.length)).toEqual([1, 1, 1, 0]);
  expect((await bridle.admin.sessions.list()).items).toHaveLength(5);
  await auditAll(bridle.admin);
});
