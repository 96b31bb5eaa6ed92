import { existsSync } from 'node:fs';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import type { DevFile } from '../../cli/dev-file.ts';
import { startProvider } from '../support/provider.ts';
import { createProject } from './bridle.ts';
import { CONFIG, shopModel } from './shop.ts';

test('dev.json is there only while the harness is ready, however the last one ended', async () => {
  const provider = await startProvider(shopModel());
  const project = await createProject({ ANTHROPIC_API_KEY: 'sk-mock', ANTHROPIC_BASE_URL: provider.url });
  onTestFinished(project.remove);
  onTestFinished(provider.close);
  await writeFile(join(project.folder, 'shop.ts'), CONFIG);
  const args = ['dev', '--config', 'shop.ts', '--port', '0'];

  const killed = project.start([...args, '--json'], { IDLE_TIMEOUT: '1s' });
  await killed.printed('"url"');
  const { keys, tenants: _, ...places }: DevFile = JSON.parse(await readFile(project.devFile, 'utf8'));
  expect(Object.keys(keys)).toEqual(['operator', 'reviewer', 'auditor', 'admin']);
  expect((await stat(project.devFile)).mode & 0o777).toBe(0o600);

  const chat = project.start(['chat']);
  await chat.printed('timed out');
  chat.child.stdin.end('still there\n');
  expect(await chat.ended).toMatchObject({
    stdout: expect.stringContaining('You said: still there'),
    stderr: expect.stringContaining('linked session'),
  });

  killed.child.kill('SIGKILL');
  expect(JSON.parse((await killed.ended).stdout)).toEqual({ ...places, devFile: expect.stringMatching(/dev\.json$/) });
  expect(existsSync(project.devFile)).toBe(true);

  const stopped = project.start(args);
  await stopped.printed('The config is loading');
  expect(existsSync(project.devFile)).toBe(false);
  expect(await stopped.printed('Bridle is running')).toMatch(/Console +http.*\n +Temporal UI +http/);
  stopped.child.kill('SIGTERM');
  expect((await stopped.ended).code).toBe(0);
  expect(existsSync(project.devFile)).toBe(false);

  // The order "stuck" has a refund that never returns, and an orderly shutdown waits for it.
  const forced = project.start(args);
  await forced.printed('Bridle is running');
  project.start(['run', 'refund stuck 100']);
  await forced.printed('The refund has started');
  forced.child.kill('SIGINT');
  await forced.printed('Shutting down');
  await sleep(500);
  expect(forced.child.exitCode).toBeNull();
  forced.child.kill('SIGINT');
  expect((await forced.ended).code).toBe(130);
  expect(existsSync(project.devFile)).toBe(false);
});
