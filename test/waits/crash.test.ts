import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../client/index.ts';
import { createProject } from '../cli/bridle.ts';
import { newInstallation } from '../support/installation.ts';
import { call, useProvider } from '../support/scripts.ts';
import { until } from '../support/waiting.ts';

const provider = await useProvider();

test('a sleep and a wait for an event both survive kill -9, and replay as identical', async () => {
  const { home, env, remove } = await newInstallation();
  const project = await createProject({ ...env, BRIDLE_HOME: home });
  onTestFinished(() => project.remove().then(remove));
  const config = { models: { fetch: provider.model('anthropic') }, waits: true };
  await writeFile(join(project.folder, 'bridle.config.mjs'), `export default ${JSON.stringify(config)};`);
  async function start() {
    const dev = project.start(['dev', '--json', '--port', '0']);
    await dev.printed('temporalAddress');
    const { url, keys } = JSON.parse(await readFile(join(home, 'dev.json'), 'utf8'));
    return { dev, ...createClient({ url, apiKey: keys.admin }) };
  }

  const first = await start();
  const scripts = [call('wait_for_event', { name: 'paid' }), call('sleep', { when: '2s' })].map((step) =>
    provider.script(step, 'Ok.'),
  );
  const views = [];
  for (const { input } of scripts) views.push(await first.sessions.create({ input, wait: true }));
  first.dev.child.kill('SIGKILL');
  await first.dev.ended;
  expect(views.map(({ status }) => status)).toEqual(['waiting', 'waiting']);

  const { sessions, events } = await start();
  expect((await events.raise({ name: 'paid' })).sessionIds).toEqual([views[0].id]);
  for (const { id } of views) {
    await until(async () => expect((await sessions.get(id)).turn.state).toBe('replied'));
    expect((await sessions.replay(id, 'full_replay')).verdict).toBe('identical');
  }
  expect(scripts.map((script) => script.results())).toEqual([
    [expect.stringContaining('"outcome":"event"')],
    [expect.stringContaining('"outcome":"slept"')],
  ]);
});
