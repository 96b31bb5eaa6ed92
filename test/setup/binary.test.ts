import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { temporalBinary } from '../../workers/temporal/binary.ts';
import { scratchFolder } from './processes.ts';

const createLocal = vi.hoisted(() => vi.fn());
vi.mock('@temporalio/testing', () => ({ TestWorkflowEnvironment: { createLocal } }));

async function machineWith(programs: Record<string, string>) {
  const root = await scratchFolder();
  for (const [name, script] of Object.entries(programs)) {
    await writeFile(join(root, name), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
  }
  return { root, cache: join(root, 'bridle'), env: { PATH: root, XDG_CACHE_HOME: root } };
}

const INSTALLS = 'echo "$*" >>"$XDG_CACHE_HOME/calls"; sleep 0.2; mkdir -p "$5/bin"; echo whole >"$5/bin/temporal"';

test('the binary on PATH comes first', async () => {
  const { root, env } = await machineWith({ temporal: '', micromamba: INSTALLS });
  expect(await temporalBinary(() => {}, env)).toBe(join(root, 'temporal'));
});

test('conda-forge is asked once, by concurrent starts and after an interrupted install', async () => {
  const { root, cache, env } = await machineWith({ conda: INSTALLS });
  await mkdir(join(cache, 'installing', 'try-interrupted'), { recursive: true });
  const progress: string[] = [];
  const paths = await Promise.all([1, 2].map(() => temporalBinary((message) => progress.push(message), env)));

  expect(paths).toEqual([join(cache, 'temporal'), join(cache, 'temporal')]);
  expect(await readFile(join(root, 'calls'), 'utf8')).toMatch(
    /^create .* --override-channels --channel conda-forge temporalio-cli\n$/,
  );
  expect(await readdir(cache)).toEqual(['install.lock', 'temporal']);
  expect(progress.join()).toContain('Fetching Temporal from conda-forge');
});

test("the SDK's download is the last resort", async () => {
  const { env } = await machineWith({ micromamba: 'exit 1' });
  createLocal.mockImplementationOnce(async ({ server }) => {
    await writeFile(join(server.executable.downloadDir, 'temporal-sdk-typescript-1.28.0'), 'downloaded');
    return { teardown: async () => {} };
  });
  expect(await readFile(await temporalBinary(() => {}, env), 'utf8')).toBe('downloaded');
});

test('when every source fails, the error gives each cause and what to install', async () => {
  const { env } = await machineWith({ micromamba: 'echo no such package >&2; exit 1' });
  createLocal.mockRejectedValueOnce(new Error('no network'));
  await expect(temporalBinary(() => {}, env)).rejects.toMatchObject({
    code: 'setup_failed',
    message: expect.stringMatching(/no such package.*no network.*brew install temporal/s),
  });
});
