import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, realpath, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Client } from '@temporalio/client';
import { expect, onTestFinished, test } from 'vitest';
import { connectTemporal, ensureSearchAttributes } from '../../workers/temporal/connect.ts';
import { type DevServerOptions, startDevServer } from '../../workers/temporal/dev-server.ts';
import { scratchFolder, startHolder } from './processes.ts';

async function start(options: DevServerOptions) {
  const server = await startDevServer({ ui: false, preferUsualPorts: false, ...options });
  onTestFinished(() => server.stop());
  return server;
}

async function withClient<T>(address: string, use: (client: Client) => Promise<T>): Promise<T> {
  const connection = await connectTemporal({ address, namespace: 'default', ui: null });
  return use(new Client({ connection })).finally(() => connection.close());
}

async function isListening(address: string): Promise<boolean> {
  const socket = connect(Number(address.split(':')[1]), '127.0.0.1');
  return once(socket, 'connect')
    .then(() => true)
    .catch(() => false)
    .finally(() => socket.destroy());
}

async function homeWithServerFolder() {
  const home = await realpath(await scratchFolder());
  await mkdir(join(home, 'temporal'));
  return { home, folder: join(home, 'temporal') };
}

function idleProcess(argument: string) {
  const child = spawn(process.execPath, ['-e', 'process.stdin.resume()', '--', argument]);
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('the server outlasts Ctrl-C, ends with kill -9 of its owner, and restarts with all it acknowledged', async () => {
  const home = join(await scratchFolder(), 'C# at 100%?');
  const owner = startHolder('server', home);
  const address = await owner.nextLine();
  owner.signalGroup('SIGINT');
  expect(await owner.nextLine()).toBe('interrupted');

  await withClient(address, async (client) => {
    await client.workflow.start('waits', { workflowId: 'kept', taskQueue: 'nobody' });
    owner.signalGroup('SIGKILL');
  });
  await expect.poll(() => isListening(address)).toBe(false);
  expect(existsSync(join(home, 'temporal', 'temporal.db'))).toBe(true);

  const server = await start({ home, ui: true, searchAttributes: ['Added'] });
  await withClient(server.address, async (client) => {
    expect((await client.workflow.getHandle('kept').describe()).status.name).toBe('RUNNING');
    expect(await client.workflow.count('Added = "x"')).toMatchObject({ count: 0 });
  });
  await expect
    .poll(async () => (await fetch(`${server.ui}/api/v1/namespaces/default`)).status, { timeout: 20_000 })
    .toBe(200);
  await server.stop();
  expect(await isListening(server.address)).toBe(false);
});

test('a start clears away an orphan and a half-made database; then attributes and namespaces are checked', async () => {
  const { home, folder } = await homeWithServerFolder();
  const orphan = idleProcess(`--db-filename=${join(folder, 'temporal.db')}`);
  await writeFile(join(folder, 'server.pid'), String(orphan.pid));
  await writeFile(join(folder, 'temporal.db'), '');
  await writeFile(join(folder, 'first-start'), '');

  const { address } = await start({ home, searchAttributes: ['Present'] });
  expect(orphan.signalCode).toBe('SIGKILL');

  await expect(connectTemporal({ address, namespace: 'absent', ui: null })).rejects.toThrow('no namespace "absent"');
  const connection = await connectTemporal({ address, namespace: 'default', ui: null });
  onTestFinished(() => connection.close());
  expect(await ensureSearchAttributes(connection, 'default', ['Present', 'Missing'])).toBe(true);
  const searchAttributes = { Missing: ['value'] };
  await new Client({ connection }).workflow.start('waits', { workflowId: 'a', taskQueue: 'nobody', searchAttributes });

  connection.operatorService.addSearchAttributes = () =>
    Promise.reject(Object.assign(new Error('denied'), { code: 7, details: 'denied', metadata: {} }));
  expect(await ensureSearchAttributes(connection, 'default', ['Present'])).toBe(true);
  expect(await ensureSearchAttributes(connection, 'default', ['Present', 'Forbidden'])).toBe(false);
});

test('a failed start shows the log, and spares a stranger that has the old pid', async () => {
  const { home, folder } = await homeWithServerFolder();
  const stranger = idleProcess('--db-filename=/elsewhere/temporal.db');
  await writeFile(join(folder, 'server.pid'), String(stranger.pid));
  await writeFile(join(folder, 'temporal.db'), 'not SQLite'.repeat(100));

  await expect(start({ home })).rejects.toMatchObject({
    code: 'setup_failed',
    message: expect.stringMatching(/failed to start.*server\.log.*not a database/s),
  });
  expect(stranger.signalCode).toBeNull();
});
