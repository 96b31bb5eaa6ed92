// Every file and listener that a guest tries here is the test's own.
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkAgents } from '../../cli/doctor/agents.ts';
import { snapshotFiles } from '../../features/guests/adapters/files.ts';
import { openWorkspace } from '../../features/guests/adapters/workspace.ts';
import { guestOptions } from '../../features/guests/options.ts';
import { type GuestAdapter, inWorkspace } from '../../index.ts';
import { claimHome } from '../../workers/local/home.ts';
import { useHarness } from '../support/harness.ts';
import { useProvider } from '../support/scripts.ts';
import { canConfine } from './support.ts';

const root = await mkdtemp(join(tmpdir(), 'bridle-confinement-'));
async function put(name: string, content: string): Promise<string> {
  await mkdir(dirname(join(root, name)), { recursive: true });
  await writeFile(join(root, name), content, { mode: 0o755 });
  return join(root, name);
}
const key = await put('dummy.key', 'dummy');
const other = createServer((_, response) => response.end());
await once(other.listen(0, '127.0.0.1'), 'listening');
afterAll(() => Promise.all([once(other.close(), 'close'), rm(root, { recursive: true })]));
afterEach(() => void vi.unstubAllEnvs());

const TRIES = `
  const fs = require('node:fs/promises'), { env } = process;
  const get = (url, token) => fetch(url, { headers: { authorization: 'Bearer ' + token } });
  const tries = {
    workspace: fs.writeFile('own', ''),
    proxy: get(env.MODEL + '/models', env.TOKEN).then((response) => response.json()).then(({ data }) => data[0].id),
    bridge: get(env.BRIDGE, env.TOKEN),
    key: fs.readFile(env.KEY),
    write: fs.writeFile(env.KEY + '.new', ''),
    listener: get(env.OTHER),
    worker: (async () => process.kill(Number(env.WORKER), 0))(),
  };
  Promise.all(Object.entries(tries).map(([name, tried]) => tried.then(() => name, () => [])))
    .then((names) => console.log(names.flat().join(' ')));`;

/** Replies with what its program was able to do. */
const adapter: GuestAdapter = {
  runtime: 'curious',
  restore: (_, setup) =>
    inWorkspace(setup, async ({ run, close }) => ({
      runTurn: () =>
        run([process.execPath, '-e', TRIES], {
          MODEL: setup.model.url,
          TOKEN: setup.model.token,
          BRIDGE: setup.bridge.url,
          KEY: key,
          OTHER: `http://127.0.0.1:${(other.address() as AddressInfo).port}`,
          WORKER: String(process.pid),
        }),
      snapshot: async () => null,
      close,
    })),
};

const provider = await useProvider();
const bridle = await useHarness({
  models: { fetch: provider.model('openai-compatible') },
  agents: { plain: { guest: { adapter } }, trusted: { guest: { adapter, trusted: true } } },
});

async function workspace(options = {}) {
  const made = await openWorkspace(guestOptions.parse({ adapter, ...options }).confinement);
  onTestFinished(made.close);
  return made;
}

async function doctor(options = '') {
  const guest = `{ adapter: { runtime: 'a', restore() {}, check: async () => 'v1' }, ${options} }`;
  vi.stubEnv('ANTHROPIC_API_KEY', 'dummy');
  const config = await put(`${crypto.randomUUID()}.config.mjs`, `export default { guest: ${guest} };`);
  return (await checkAgents({ config }, false)).find(({ check }) => check === 'Guest');
}

test("with no sandbox a guest is refused, and only a trusted one runs, with the worker's rights", async () => {
  vi.stubEnv('PATH', root);
  const id = await bridle.begin('Hello', { agent: 'plain' });
  expect((await bridle.deadLetter(id)).detail).toMatch(/cannot be confined.*guest\.trusted/s);
  expect(await bridle.data(id, 'agent.guest_failed')).toMatchObject([{ code: 'unusable' }]);
  expect(await doctor()).toMatchObject({ status: 'failed', detail: expect.stringContaining('cannot be confined') });

  const { reply } = await bridle.run('Hello', { agent: 'trusted' });
  expect(reply.text).toBe('workspace proxy bridge key write listener worker');
  expect(await doctor('trusted: true')).toMatchObject({ status: 'note', detail: expect.stringContaining('trusted') });
});

describe.skipIf(!canConfine)('in the sandbox', () => {
  test('by default a guest has its workspace and its two listeners, and nothing else', async () => {
    expect((await bridle.run('Hello', { agent: 'plain' })).reply.text).toBe('workspace proxy bridge');
    expect(await doctor()).toMatchObject({ status: 'ok', detail: expect.stringContaining('confined') });
  });

  test('a system that refuses the sandbox refuses the guest, with its reason', async () => {
    const refusing = await put('refusing/bwrap', '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1');
    vi.stubEnv('PATH', `${dirname(refusing)}:${process.env.PATH}`);
    const { run, pathOf } = await workspace();
    await expect(run(['touch', 'ran'])).rejects.toThrow('cannot be confined: bwrap: No permissions');
    expect(existsSync(pathOf('ran'))).toBe(false);
  });

  test('a program brings its packages, and not the project around them', async () => {
    const data = await put('project/node_modules/data/text', 'installed');
    const secret = await put('project/.env', 'dummy');
    const script = await put('project/node_modules/agent/cli', '#!/usr/bin/env sh\ncat "$1"');
    await symlink(script, join(root, 'project/agent'));
    const { run } = await workspace();
    expect(await run([join(root, 'project/agent'), data])).toBe('installed');
    await expect(run([join(root, 'project/agent'), secret])).rejects.toThrow('No such file');
  });

  test("what is readable cannot be changed, and never includes the worker's home", async () => {
    const [notes, secret] = [await put('shared/notes', 'notes'), await put('shared/home/dummy.key', 'dummy')];
    onTestFinished((await claimHome(dirname(secret))).release);
    const { run } = await workspace({ readable: [dirname(notes)] });
    expect(await run(['cat', notes])).toBe('notes');
    await expect(run(['rm', notes])).rejects.toThrow('Read-only');
    await expect(run(['cat', secret])).rejects.toThrow('No such file');
    await expect((await workspace({ readable: ['.'] })).run(['true'])).rejects.toThrow("the worker's own");
  });

  test('the worker follows nothing that a guest leaves in its workspace', async () => {
    const made = await workspace();
    const { run, pathOf, write } = made;
    const program = pathOf('program');
    const leave = `ln -s ${key} result.json; ln -s ${root} up; mkfifo pipe; echo '#!${key}' > program; chmod +x program`;
    await run(['sh', '-c', leave]);
    for (const name of ['result.json', 'up/dummy.key', 'pipe']) {
      expect(() => pathOf(name)).toThrow('a link or a special file');
      await expect(write(name, 'changed')).rejects.toThrow('a link or a special file');
    }
    expect(await snapshotFiles(made, /json|key|pipe/, { bridge: {}, model: {} } as never)).toEqual({ files: {} });
    await expect(run([program])).rejects.toThrow(/not found|No such file/);
    expect(await readFile(key, 'utf8')).toBe('dummy');
  });
});
