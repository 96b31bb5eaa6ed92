// The command line, and a process that is killed.

import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../client/index.ts';
import { createProject } from '../cli/bridle.ts';
import { auditAll } from '../support/audit.ts';
import { newInstallation } from '../support/installation.ts';
import { until } from '../support/waiting.ts';

const CONFIG = `import { scriptedModel } from 'bridle-harness/testing';
export default {
  models: { fetch: scriptedModel(() => 'Thanks!') },
  schedules: { tick: { every: '1s', overlap: 'allow', message: 'hello' } },
};`;

test('each firing has one session across a kill -9, and the command line lists, pauses and runs it', async () => {
  const installation = await newInstallation();
  const project = await createProject({ ...installation.env, BRIDLE_HOME: installation.home });
  onTestFinished(() => project.remove().then(installation.remove));
  await writeFile(join(project.folder, 'bridle.config.mjs'), CONFIG);
  async function start() {
    const running = project.start(['dev', '--json', '--port', '0']);
    await running.printed('temporalAddress', 120_000);
    const { url, keys } = JSON.parse(readFileSync(join(installation.home, 'dev.json'), 'utf8'));
    return { ...running, admin: createClient({ url, apiKey: keys.admin }) };
  }
  const runsOf = async ({ admin }) => (await admin.schedules.runs('tick')).items;
  const say = async (...args: string[]) => (await project.run(['schedules', ...args])).stdout;

  const first = await start();
  await until(async () => (await runsOf(first)).length > 0);
  first.child.kill('SIGKILL');
  await first.ended;
  const second = await start();
  const restartedAt = Date.now();
  await until(async () => Date.parse((await runsOf(second))[0].scheduledFor) > restartedAt);
  expect(await say('pause', 'tick', '--reason', 'Enough')).toMatch(/paused by operator at .*: Enough/);

  const runs = await until(async () => {
    const all = await runsOf(second);
    const seconds = all.map(({ scheduledFor }) => Date.parse(scheduledFor) / 1000);
    expect(seconds).toEqual(seconds.map((_, index) => seconds[0] - index));
    return all.every(({ state }) => state === 'succeeded') && all;
  });
  expect((await second.admin.sessions.list()).items).toHaveLength(runs.length);

  expect(await say('run', 'tick')).toMatch(/^The run /);
  const { sessionId } = await until(async () => {
    const [newest] = await runsOf(second);
    return newest.sessionId !== runs[0].sessionId && newest.state === 'succeeded' && newest;
  });
  const [list, shown, unknown] = await Promise.all([
    say(),
    say('show', 'tick'),
    project.run(['schedules', 'run', 'tock']),
  ]);
  expect(list).toMatch(new RegExp(`tick +every 1s +paused .* succeeded +${sessionId}`));
  expect(shown).toContain(runs[0].sessionId);
  expect(unknown).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no schedule tock') });
  await auditAll(second.admin);
  expect(await say('resume', 'tick')).toMatch(/State +active/);
  await second.admin.schedules.pause('tick');
});
