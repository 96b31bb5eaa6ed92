import { describe, expect, onTestFinished, test } from 'vitest';
import { DatabaseConnectionError } from '../../store/database.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { QUIET_MS } from '../../workers/temporal/revival.ts';
import { skipAhead } from '../access/clock.ts';
import { ownHarness } from '../support/harness.ts';
import { newInstallation, ON_POSTGRES } from '../support/installation.ts';
import { startRelay } from '../support/relay.ts';
import { call, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { latch, never, until } from '../support/waiting.ts';

const provider = await useProvider();
const config = { models: { fetch: provider.model('anthropic') }, tools: [stubTool('save', { tier: 'write' })] };

async function relayedInstallation() {
  const installation = await newInstallation();
  const relay = await startRelay(installation.env.BRIDLE_DATABASE_URL);
  onTestFinished(relay.close);
  return { relay, installation: { ...installation, env: { ...installation.env, BRIDLE_DATABASE_URL: relay.url } } };
}

describe.skipIf(!ON_POSTGRES)('outages', () => {
  test("while the database is away, requests get 503 and an effect's outcome is kept", async () => {
    const { relay, installation } = await relayedInstallation();
    const bridle = await ownHarness(config, { installation });
    const finish = latch<string>();
    const job = stub({ run: () => finish.opened });
    const script = provider.script(call('save', job.args), 'Saved.');
    const id = await bridle.begin(script.input);
    await until(() => job.runs[0]);

    relay.down();
    finish.open('saved');
    for (const _ of [1, 2, 3]) {
      const { status, headers } = await fetch(`${bridle.url}/v1/sessions`, {
        headers: { authorization: `Bearer ${bridle.keys.operator}` },
      });
      expect([status, headers.get('retry-after')]).toEqual([503, '1']);
    }
    relay.up();

    await bridle.reaches(id, 'idle');
    expect([job.runs.length, script.results()]).toEqual([1, ['[e2] saved']]);
    expect(await bridle.types(id)).not.toContain('agent.tool_failed');
    bridle.logs.length = 0;
  });

  test('a server that falls silent fails the queries that wait for it, and is listened to again', async () => {
    const { relay, installation } = await relayedInstallation();
    const database = await connectPostgres(relay.url, { warn() {}, error() {} });
    onTestFinished(() => database.close().then(installation.remove));
    const heard: string[] = [];
    await database.listen(
      'news',
      (payload) => heard.push(payload),
      () => heard.push('a gap'),
    );

    relay.silence();
    await expect(database.query('select 1')).rejects.toThrow(DatabaseConnectionError);
    await until(() => heard[0]);
    await database.query("notify news, 'back'");
    await until(() => heard[1]);
    expect(heard).toEqual(['a gap', 'back']);
    await expect(database.query('select nothing')).rejects.toMatchObject({ code: '42703' });
  });

  test('a database that was closed is not taken for one that will be back', async () => {
    const database = await connectPostgres(process.env.BRIDLE_DATABASE_URL, console);
    await database.close();
    await expect(database.query('select 1')).rejects.not.toBeInstanceOf(DatabaseConnectionError);
  });

  test('a running session whose workflow was terminated gets a new one, unasked', async () => {
    const bridle = await ownHarness(config);
    const [lost, alive] = [1, 2].map(() => provider.script(() => never, 'Hello.'));
    const [lostId, aliveId] = [await bridle.begin(lost.input), await bridle.begin(alive.input)];
    await until(() => lost.requests[0] && alive.requests[0]);
    await bridle.temporal.workflow.getHandle(lostId).terminate();
    skipAhead(QUIET_MS);
    await bridle.restart();

    for (const id of [lostId, aliveId]) expect((await bridle.reaches(id, 'idle')).reply.text).toBe('Hello.');
    const revived = bridle.logs.filter(({ message }) => message.includes('has no workflow'));
    expect(revived.map(({ fields }) => fields.session)).toEqual([lostId]);
  });
});
