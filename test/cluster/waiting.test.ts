import { once } from 'node:events';
import { createServer } from 'node:net';
import getPort from 'get-port';
import { describe, expect, onTestFinished, test } from 'vitest';
import { fingerprintOf } from '../../core/events/signatures.ts';
import { SILENT } from '../../core/logger.ts';
import { migrateServer, withdrawSigningKey } from '../../workers/cluster/administration.ts';
import { startServer } from '../../workers/cluster/server.ts';
import { startWorkerProcess } from '../../workers/cluster/worker.ts';
import { newInstallation, ON_POSTGRES, openDatabase } from '../support/installation.ts';
import { startRelay } from '../support/relay.ts';
import { createCluster, newSigningKey } from './cluster.ts';

const host = '127.0.0.1';
const patiently = { timeout: 30_000 };
const serve = (env, port = 0) => startServer({ models: false }, { env, logger: SILENT, host, port, drainDelayMs: 0 });
const work = (env, port) =>
  startWorkerProcess({ models: false }, { env, logger: SILENT, host, port, audiences: ['operator'] });
const readiness = (url: string) => () =>
  fetch(`${url}/readyz`)
    .then((response) => response.json())
    .then(({ ok, detail }) => ok ?? detail, String);

async function migrated() {
  const installation = await newInstallation();
  onTestFinished(installation.remove);
  await migrateServer(installation.env);
  return { installation, env: { ...installation.env, BRIDLE_SIGNING_KEY: newSigningKey() } };
}

describe.runIf(ON_POSTGRES)('a process of a cluster', () => {
  test.each([
    ['serve', serve],
    ['worker', work],
  ])('%s is up and not ready until PostgreSQL and Temporal answer', async (_, start) => {
    const { env } = await migrated();
    const relays = await Promise.all([env.BRIDLE_DATABASE_URL, `tcp://${env.TEMPORAL_ADDRESS}`].map(startRelay));
    const [postgres, temporal] = relays;
    for (const relay of relays) relay.down();
    onTestFinished(() => relays.forEach((relay) => void relay.close()));
    const port = await getPort({ host });
    const url = `http://${host}:${port}`;
    const through = { BRIDLE_DATABASE_URL: postgres.url, TEMPORAL_ADDRESS: new URL(temporal.url).host };
    const starting = start({ ...env, ...through }, port);

    await expect.poll(readiness(url), patiently).toBe('Waiting for PostgreSQL');
    const statuses = ['healthz', 'readyz', 'v1/sessions'].map(async (path) => (await fetch(`${url}/${path}`)).status);
    expect(await Promise.all(statuses)).toEqual([200, 503, 503]);
    postgres.up();
    await expect.poll(readiness(url), patiently).toBe('Waiting for Temporal');
    temporal.up();
    onTestFinished((await starting).close);
    await expect.poll(readiness(url), patiently).toBe(true);
  });

  test('that waits exits with 0 on SIGTERM', async () => {
    const cluster = await createCluster({ provider: 'openai-compatible', baseUrl: `http://${host}:1/v1`, model: 'm' });
    onTestFinished(cluster.remove);
    const dead = createServer((socket) => socket.destroy());
    await once(dead.listen(0, host), 'listening');
    onTestFinished(() => void dead.close());
    const BRIDLE_DATABASE_URL = `postgres://${host}:${dead.address().port}/bridle?user=bridle`;
    const { child, printed, ended } = cluster.start(cluster.commandOf(['serve']), { BRIDLE_DATABASE_URL });
    await printed('Waiting for PostgreSQL');
    child.kill('SIGTERM');
    expect(await ended).toMatchObject({ code: 0 });
  });

  test('does not wait for a server that refuses it', async () => {
    const { env } = await migrated();
    const BRIDLE_DATABASE_URL = Object.assign(new URL(env.BRIDLE_DATABASE_URL), { password: 'wrong' }).href;
    await expect(serve({ ...env, BRIDLE_DATABASE_URL })).rejects.toThrow(/password authentication failed/);
    await expect(serve({ ...env, TEMPORAL_NAMESPACE: 'absent' })).rejects.toThrow(/has no namespace/);
  });

  test('is not ready once its key is withdrawn, and does not start with it again', async () => {
    const { installation, env } = await migrated();
    const [server, database] = await Promise.all([serve(env), openDatabase(installation)]);
    onTestFinished(() => Promise.all([server.close(), database.close()]));
    const [{ content }] = await database.query("select content from bridle.knowledge where domain = 'public_key'");
    await withdrawSigningKey(env, fingerprintOf(content));
    expect(await readiness(server.url)()).toBe("This process's signing key has been withdrawn");
    await expect(serve(env)).rejects.toThrow(/has been withdrawn/);
  });
});
