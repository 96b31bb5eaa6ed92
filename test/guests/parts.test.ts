import { spawn, spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { restoreFiles, snapshotFiles } from '../../features/guests/adapters/files.ts';
import { openWorkspace } from '../../features/guests/adapters/workspace.ts';
import { membersOf, withMembers } from '../../features/guests/chat/members.ts';
import { hermes, openclaw } from '../../index.ts';
import { until } from '../support/waiting.ts';
import { canConfine } from './support.ts';

const setup = { bridge: { token: 'bridge-token' }, model: { token: 'model-token' } } as never;
const confinementOf = (trusted: boolean) => ({ trusted, readable: [], hidden: () => [] });

async function workspace(trusted = true) {
  const made = await openWorkspace(confinementOf(trusted));
  onTestFinished(made.close);
  return made;
}

/** Process ids differ in a sandbox, so a child is known by its command line. One that has died has none. */
const newSleep = () => `sleep 600.${randomInt(1e9)}`;
const isAlive = (sleep: string) => spawnSync('pgrep', ['-fx', sleep]).status === 0;
const lingering = (sleep: string) => ['sh', '-c', `${sleep} & wait`];

test('a change to some members of any JSON object leaves the others as they were', () => {
  const objects = fc.dictionary(fc.oneof(fc.constantFrom('a', 'b"', '\\'), fc.string()), fc.jsonValue(), {
    minKeys: 1,
  });
  fc.assert(
    fc.property(objects, objects, fc.constantFrom(0, 2), (object, changes, indent) => {
      const text = JSON.stringify(object, null, indent);
      const body = { text, members: membersOf(text) };
      expect(withMembers(body, {})).toBe(text);
      expect(JSON.parse(withMembers(body, changes))).toEqual(JSON.parse(JSON.stringify({ ...object, ...changes })));
    }),
  );
});

describe.each(canConfine ? [true, false] : [true])('with trusted: %s', (trusted) => {
  test("a program gets none of this process's environment, and what it starts dies with it", async () => {
    process.env.CANARY_KEY = 'canary';
    onTestFinished(() => void delete process.env.CANARY_KEY);
    const { run, folder, close } = await workspace(trusted);
    const env = await run(['env'], { GIVEN: 'yes' });
    expect(env).not.toMatch(/canary|NODE_CHANNEL_FD/);
    expect(env.split('\n')).toEqual(expect.arrayContaining(['GIVEN=yes', `HOME=${folder}`]));
    const [orphan, child] = [newSleep(), newSleep()];
    await run(['sh', '-c', `${orphan} & sleep 0.1`]);
    await until(() => !isAlive(orphan));

    const ended = expect(run(lingering(child))).rejects.toThrow('SIGKILL');
    await until(() => isAlive(child));
    await Promise.all([close(), ended]);
    await until(() => !isAlive(child));
    expect(existsSync(folder)).toBe(false);
  });

  test('a worker that is killed leaves neither processes nor files', async () => {
    const child = newSleep();
    const code = `const { openWorkspace } = await import('${join(import.meta.dirname, '../../dist/features/guests/adapters/workspace.js')}');
      const open = () => openWorkspace({ trusted: ${trusted}, readable: [], hidden: () => [] });
      const { folder, run } = await open(); const idle = await open();
      console.log(JSON.stringify([folder, idle.folder])); await run(${JSON.stringify(lingering(child))});`;
    const worker = spawn(process.execPath, ['--input-type=module', '-e', code]);
    onTestFinished(() => void worker.kill('SIGKILL'));
    const [folder, idle] = await new Promise<string[]>((resolve) =>
      worker.stdout.once('data', (line) => resolve(JSON.parse(line))),
    );
    await until(() => isAlive(child));
    worker.kill('SIGKILL');
    await until(() => !isAlive(child) && !existsSync(folder) && !existsSync(idle));
  });

  test('a run ends with its program, and only a trusted one can leave a process behind', async () => {
    const { run } = await workspace(trusted);
    const daemon = newSleep();
    const code = `const child = require('node:child_process').spawn('sleep', [process.argv[2]], { detached: true, stdio: 'inherit' });
      child.unref(); console.log(child.pid);`;
    const pid = Number(await run([process.execPath, '-e', code, ...daemon.split(' ')]));
    if (trusted) onTestFinished(() => void process.kill(pid));
    expect(isAlive(daemon)).toBe(trusted);
  });

  test('a runtime that is not installed says so', async () => {
    const absent = (await workspace()).pathOf('absent');
    const confinement = confinementOf(trusted);
    await expect(openclaw({ command: absent }).check(confinement)).rejects.toMatchObject({ code: 'unusable' });
    await expect(hermes({ python: absent }).check(confinement)).rejects.toThrow(/not found|No such file/);
  });
});

test.skipIf(!canConfine)('a confined program does not get a file that the worker has inherited', () => {
  const code = `const { outputOf } = await import('${join(import.meta.dirname, '../../dist/features/guests/adapters/workspace.js')}');
    console.log(await outputOf({ trusted: false, readable: [], hidden: () => [] }, ['sh', '-c', 'ls /proc/$$/fd; :']));`;
  const worker = [process.execPath, '--input-type=module', '-e', code];
  const { stdout } = spawnSync('bash', ['-c', 'exec "$@" 40<"$0"', import.meta.filename, ...worker], {
    encoding: 'utf8',
  });
  expect(stdout).toBe('0\n1\n2\n');
});

test('a pattern with the g flag loses no file', async () => {
  const [from, to, kept] = [await workspace(), await workspace(), /\.md$/g];
  for (const name of ['a.md', 'b.md']) await from.write(name, name);
  await restoreFiles(to, kept, await snapshotFiles(from, kept, setup));
  expect(['a.md', 'b.md'].map((name) => existsSync(to.pathOf(name)))).toEqual([true, true]);
});

test('a snapshot holds only the files that it should, and no token', async () => {
  const [from, to] = [await workspace(), await workspace()];
  await from.write('notes/a.md', 'Kept');
  await from.write('config.json', 'Not kept');
  await symlink(from.pathOf('config.json'), from.pathOf('link.md'));
  const snapshot = await snapshotFiles(from, /\.md$/, setup);
  await restoreFiles(to, /\.md$/, snapshot);
  expect(snapshot).toEqual({ files: { 'notes/a.md': expect.any(String) } });
  expect(await readFile(to.pathOf('notes/a.md'), 'utf8')).toBe('Kept');

  await from.write('b.md', 'My key is model-token');
  await expect(snapshotFiles(from, /\.md$/, setup)).rejects.toThrow('would hold a token, in b.md');
});

test('a snapshot is restored only inside its workspace, and only up to the limit', async () => {
  const [to, other] = [await workspace(), await workspace()];
  const restore = (name: string, content = Buffer.from('x')) =>
    restoreFiles(to, /\.md$/, { files: { [name]: gzipSync(content, { level: 1 }).toString('base64') } });
  await expect(restore('notes/../a.md')).rejects.toThrow('may not hold');
  await expect(restore('config.json')).rejects.toThrow('may not hold');
  await expect(restore(other.pathOf('a.md'))).rejects.toThrow('is not in the workspace');
  await expect(restore('a.md', Buffer.alloc(65 * 1024 * 1024))).rejects.toThrow('holds more than');
});

test('a wrong option is named', () => {
  expect(() => hermes({ venv: '.' } as never)).toThrow(/^hermes: .*venv/);
});
