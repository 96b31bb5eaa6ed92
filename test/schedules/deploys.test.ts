// The config is the truth, through reloads and beside other processes.
import { expect, onTestFinished, test, vi } from 'vitest';
import { SILENT } from '../../core/logger.ts';
import { startReloadableHarness } from '../../workers/harness.ts';
import { ownHarness } from '../support/harness.ts';
import { newInstallation, ON_POSTGRES, openDatabase } from '../support/installation.ts';
import { until } from '../support/waiting.ts';
import { firstRun, office, RARELY, reach } from './office.ts';

async function newSite() {
  const installation = await newInstallation();
  const started: { close(): Promise<void> }[] = [];
  onTestFinished(async () => {
    await Promise.all(started.map((each) => each.close()));
    await installation.remove();
  });
  const configOf = (schedules: object) => ({ ...office().config, schedules });
  async function start(schedules: object, home = installation.home) {
    const harness = await startReloadableHarness(configOf(schedules), {
      home,
      env: installation.env,
      port: 0,
      logger: SILENT,
    });
    started.push(harness);
    return { ...harness, api: harness.clients.admin, reload: (next: object) => harness.reload(configOf(next)) };
  }
  return { installation, start };
}

const at = (hour: number, message = 'hello') => ({ cron: `0 ${hour} 29 2 *`, message });
const hourOf = async ({ api }, name: string) => new Date((await api.schedules.get(name)).next[0]).getUTCHours();

test('a reload creates, changes and removes schedules, keeps a pause, and leaves another installation alone', async () => {
  const other = await ownHarness({ ...office().config, schedules: { nightly: at(9) } });
  const bridle = await (await newSite()).start({});
  const { schedules, sessions } = bridle.api;
  const idsInTemporal = async (sessionId: string) => {
    const { data } = (await sessions.events(sessionId)).items.find(({ type }) => type === 'schedule.fired');
    return { workflowId: data.workflowId, scheduleId: data.workflowId.replace(/-\d{4}-.*Z$/, '') };
  };

  await bridle.reload({ nightly: at(4) });
  expect(await hourOf(bridle, 'nightly')).toBe(4);
  await schedules.pause('nightly', { reason: 'Year end' });
  await bridle.reload({ nightly: at(5, 'pay') });
  expect(await schedules.get('nightly')).toMatchObject({ state: 'paused', pause: { reason: 'Year end' } });
  const sessionId = await firstRun(schedules, 'nightly');
  await reach(bridle.api, 'nightly', 'awaiting_approval');
  const { workflowId, scheduleId } = await idsInTemporal(sessionId);
  const inTemporal = other.temporal.schedule.getHandle(scheduleId);

  await bridle.reload({});
  await expect(inTemporal.describe()).rejects.toThrow('not found');
  expect((await other.temporal.workflow.getHandle(workflowId).describe()).status.name).toBe('TERMINATED');
  await expect(schedules.get('nightly')).rejects.toMatchObject({ status: 404 });
  const [{ id, digest }] = (await bridle.api.proposals.list({ sessionId })).items;
  await bridle.api.proposals.decide(id, { decision: 'approve', digest });

  await bridle.reload({ nightly: at(6) });
  expect((await schedules.get('nightly')).pause).toMatchObject({ reason: 'Year end' });
  await reach(bridle.api, 'nightly', 'succeeded');
  await schedules.resume('nightly');
  expect(await hourOf(bridle, 'nightly')).toBe(6);
  await schedules.run('nightly');
  await reach(bridle.api, 'nightly', 'succeeded', 'succeeded');

  await inTemporal.pause();
  await bridle.reload({ nightly: at(7) });
  expect(await schedules.get('nightly')).toMatchObject({ state: 'paused', pause: { actor: null } });
  await inTemporal.delete();
  await bridle.reload({ nightly: at(7) });
  expect((await inTemporal.describe()).state.paused).toBe(true);

  expect(await other.auditor.schedules.get('nightly')).toMatchObject({ state: 'active', runs: [] });
  expect(await hourOf({ api: other.auditor }, 'nightly')).toBe(9);
});

test.skipIf(!ON_POSTGRES)('the newest config among running workers holds, and a deploy can be taken back', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const { installation, start } = await newSite();
  const { newSigningKey } = await import('../cluster/cluster.ts');
  installation.env.BRIDLE_SIGNING_KEY = newSigningKey();
  const [before, after] = [{ nightly: at(4), old: at(1) }, { nightly: at(5) }];
  const old = await start(before);
  await old.api.schedules.pause('old');
  const [fresh, other] = await Promise.all(['a', 'b'].map((name) => start(after, `${installation.home}/${name}`)));
  expect(await hourOf(old, 'nightly')).toBe(5);

  await other.close();
  const restarted = await start(before, `${installation.home}/b`);
  expect(await hourOf(restarted, 'nightly')).toBe(5);
  await expect(old.api.schedules.run('old')).rejects.toThrow('No worker has created');

  await fresh.close();
  vi.advanceTimersByTime(10_000);
  await until(async () => (await hourOf(old, 'nightly')) === 4);
  await until(() => old.api.schedules.run('old'));
  expect((await old.api.schedules.get('old')).state).toBe('paused');
});

test.skipIf(!ON_POSTGRES)('firings that Temporal has dropped are announced as one run that did not start', async () => {
  const { installation, start } = await newSite();
  const config = { leap: { ...RARELY, message: 'hello' } };
  const bridle = await start(config);
  // As if Temporal had counted one since the last look.
  const database = await openDatabase(installation);
  await database.query("update bridle.schedules set missed = -1, missed_after = '2019-01-01'").finally(database.close);
  await bridle.reload(config);
  await bridle.reload(config);
  expect((await bridle.api.schedules.runs('leap')).items).toMatchObject([
    { scheduledFor: '2020-02-29T12:00:00.000Z', state: 'not_started', cause: 'temporal_down' },
  ]);
});
