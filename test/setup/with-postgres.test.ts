import { spawnSync } from 'node:child_process';
import pg from 'pg';
import { expect, test } from 'vitest';

const NOT_INSTALLED = 69;
const COMMAND = `
  const client = new (require('pg').Client)(process.env.BRIDLE_DATABASE_URL);
  client.connect().then(async () => {
    await client.query('create database another');
    const { rows } = await client.query("select current_setting('fsync') fsync, lower('É') lower");
    console.log(JSON.stringify({ ...rows[0], url: process.env.BRIDLE_DATABASE_URL }));
    process.exit(3);
  });`;

test('the command gets a real server that is gone afterwards, and its status is passed on', async ({ skip }) => {
  const { status, stdout } = spawnSync('scripts/with-postgres.sh', ['node', '-e', COMMAND], { encoding: 'utf8' });
  if (status === NOT_INSTALLED) skip('PostgreSQL is not installed');
  expect(status).toBe(3);
  const { url, ...settings } = JSON.parse(stdout);
  expect(settings).toEqual({ fsync: 'on', lower: 'é' });
  await expect(new pg.Client(url).connect()).rejects.toThrow('ECONNREFUSED');
});
