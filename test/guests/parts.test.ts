import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { readFile, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { membersOf, withMembers } from '../../core/chat/members.ts';
import { restoreFiles, snapshotFiles } from '../../guests/files.ts';
import { openWorkspace } from '../../guests/workspace.ts';
import { hermes, openclaw } from '../../index.ts';
import { commandLine } from '../../workers/temporal/tethered-process.ts';
import { until } from '../support/waiting.ts';

const setup = { bridge: { token: 'bridge-token' }, model: { token: 'model-token' } } as never;
/** Starts a child, and writes its id where a test can read it. */
const LINGER = ['sh', '-c', 'sleep 600 & echo $! > pid; wait'];

async function workspace() {
  const made = await openWorkspace();
  onTestFinished(made.close);
  return made;
}

/** One that has died has no command line, even before it is reaped. */
const isAlive = async (pid: number) => (await commandLine(pid)).startsWith('sleep');
async function pidIn(folder: string): Promise<number> {
  const pid = await until(() => Number(readFileSync(join(folder, 'pid'), 'utf8')));
  await until(() => isAlive(pid));
  return pid;
}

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

test("a program gets none of this process's environment, and what it starts dies with it", async () => {
  process.env.CANARY_KEY = 'canary';
  onTestFinished(() => void delete process.env.CANARY_KEY);
  const { run, folder, close } = await workspace();
  const env = await run(['env'], { GIVEN: 'yes' });
  expect([env.includes('canary'), env.includes('GIVEN=yes'), env.includes(`HOME=${folder}\n`)]).toEqual([
    false,
    true,
    true,
  ]);
  const orphan = Number(await run(['sh', '-c', 'sleep 600 & echo $!']));
  await until(async () => !(await isAlive(orphan)));

  const ended = expect(run(LINGER)).rejects.toThrow('SIGKILL');
  const child = await pidIn(folder);
  await Promise.all([close(), ended]);
  await until(async () => !(await isAlive(child)));
  expect(existsSync(folder)).toBe(false);
});

test('a worker that is killed leaves neither processes nor files', async () => {
  const code = `const { openWorkspace } = await import('${join(import.meta.dirname, '../../dist/guests/workspace.js')}');
    const { folder, run } = await openWorkspace(); const idle = await openWorkspace();
    console.log(JSON.stringify([folder, idle.folder])); await run(${JSON.stringify(LINGER)});`;
  const worker = spawn(process.execPath, ['--input-type=module', '-e', code]);
  onTestFinished(() => void worker.kill('SIGKILL'));
  const [folder, idle] = await new Promise<string[]>((resolve) =>
    worker.stdout.once('data', (line) => resolve(JSON.parse(line))),
  );
  const child = await pidIn(folder);
  worker.kill('SIGKILL');
  await until(async () => !(await isAlive(child)) && !existsSync(folder) && !existsSync(idle));
});

test('a run ends with its program, even if a process that has left the group holds its output open', async () => {
  const { run } = await workspace();
  const code = `const child = require('node:child_process').spawn('sleep', ['60'], { detached: true, stdio: 'inherit' });
    child.unref(); console.log(child.pid);`;
  const daemon = Number(await run([process.execPath, '-e', code]));
  onTestFinished(() => void process.kill(daemon));
  expect(await isAlive(daemon)).toBe(true);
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

test('a runtime that is not installed says so, and a wrong option is named', async () => {
  const { pathOf } = await workspace();
  await expect(openclaw({ command: pathOf('absent') }).check()).rejects.toMatchObject({ code: 'unusable' });
  await expect(hermes({ python: pathOf('absent') }).check()).rejects.toThrow('not found');
  expect(() => hermes({ venv: '.' } as never)).toThrow(/^hermes: .*venv/);
});
