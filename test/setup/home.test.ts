import { readFile, stat, writeFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { claimHome } from '../../workers/local/home.ts';
import { scratchFolder, startHolder } from './processes.ts';

test('a home is private, ignored by git, and may have a long or relative path', async () => {
  const path = join(await scratchFolder(), 'a'.repeat(200), 'b'.repeat(200));
  const home = await claimHome(relative('.', path));
  expect(home.path).toBe(path);
  expect((await stat(path)).mode & 0o777).toBe(0o700);
  expect(await readFile(join(path, '.gitignore'), 'utf8')).toBe('*\n');
  await home.release();
});

test("a folder's own .gitignore is kept", async () => {
  const path = await scratchFolder();
  await writeFile(join(path, '.gitignore'), 'mine\n');
  await (await claimHome(path)).release();
  expect(await readFile(join(path, '.gitignore'), 'utf8')).toBe('mine\n');
});

test('a second claim in the same process is refused, and does not loosen the first', async () => {
  const path = await scratchFolder();
  const home = await claimHome(path);
  await expect(claimHome(path)).rejects.toMatchObject({
    code: 'setup_failed',
    message: expect.stringContaining(`${path} is in use by another Bridle (pid ${process.pid})`),
  });
  expect(await startHolder('home', path).nextLine()).toContain('is in use');
  await home.release();
  await home.release();
  await (await claimHome(path)).release();
});

test('one of several processes wins, and its home opens at once after kill -9', async () => {
  const path = await scratchFolder();
  const holders = [1, 2, 3].map(() => startHolder('home', path));
  const answers = await Promise.all(holders.map((holder) => holder.nextLine()));
  const winner = holders[answers.indexOf('claimed')];
  expect(answers.filter((answer) => answer.includes(`(pid ${winner?.pid})`))).toHaveLength(2);

  winner?.signalGroup('SIGKILL');
  await winner?.exited;
  await writeFile(join(path, 'pid'), String(process.ppid));
  await (await claimHome(path)).release();
});

test('a path that cannot be a folder is named', async () => {
  const file = join(await scratchFolder(), 'file');
  await writeFile(file, '');
  await expect(claimHome(file)).rejects.toThrow(`Cannot use ${file}`);
});
