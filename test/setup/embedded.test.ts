import fs from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openEmbedded } from '../../store/embedded.ts';

test('the embedded database syncs its log to disk before a commit returns', async () => {
  const home = await mkdtemp(join(tmpdir(), 'bridle-embedded-'));
  onTestFinished(() => rm(home, { recursive: true }));
  const database = await openEmbedded(join(home, 'database'));
  await database.script('create table notes (text text)');

  const synced = [];
  const fsync = vi.spyOn(fs, 'fsyncSync').mockImplementation((fd) => void synced.push(fs.fstatSync(fd).ino));
  await database.query("insert into notes values ('kept')");
  fsync.mockRestore();

  const log = join(home, 'database', 'pg_wal');
  expect(fs.readdirSync(log).map((name) => fs.statSync(join(log, name)).ino)).toContain(synced[0]);
  await database.close();
});

test('the embedded database gathers statistics on a table that has grown', async () => {
  const home = await mkdtemp(join(tmpdir(), 'bridle-embedded-'));
  vi.useFakeTimers({ toFake: ['setInterval'] });
  const database = await openEmbedded(join(home, 'database'));
  onTestFinished(() => database.close().then(() => rm(home, { recursive: true })));
  await database.script('create table numbers as select generate_series(1, 25000) n');
  vi.runOnlyPendingTimers();
  vi.useRealTimers();
  const estimate = () => database.query("select reltuples from pg_class where relname = 'numbers'");
  await expect.poll(estimate).toEqual([{ reltuples: 25000 }]);
});

test('on a full disk the embedded database fails each statement, and goes on once there is room', async () => {
  const home = await mkdtemp(join(tmpdir(), 'bridle-embedded-'));
  const database = await openEmbedded(join(home, 'database'));
  onTestFinished(() => database.close().then(() => rm(home, { recursive: true })));
  await database.script("create table notes as select 'kept' as text");

  const statfs = vi.spyOn(fs.promises, 'statfs').mockResolvedValue({ bavail: 1, bsize: 4096 });
  const write = vi.spyOn(fs, 'writeSync').mockImplementation(() => {
    throw Object.assign(new Error('No space left on device'), { code: 'ENOSPC' });
  });
  const failed = await Promise.allSettled([1, 2].map(() => database.query("insert into notes values ('lost')")));
  write.mockRestore();
  const [problem, refusal] = [await database.writeProblem(), await openEmbedded(join(home, 'other')).catch(String)];
  statfs.mockRestore();

  expect(failed).toMatchObject(Array(2).fill({ reason: { name: 'DatabaseConnectionError' } }));
  expect([problem, refusal]).toEqual(Array(2).fill(expect.stringContaining('under 64 MB free')));
  expect(await database.query('select text from notes')).toEqual([{ text: 'kept' }]);
  expect(await database.writeProblem()).toBeUndefined();
});
