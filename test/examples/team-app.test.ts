// The example as its README runs it: Bridle, the app and a browser. Only the model is faked.
import { randomBytes } from 'node:crypto';
import { cp, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import getPort from 'get-port';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../client/index.ts';
import { CHECKOUT } from '../cli/bridle.ts';
import { button, sees, useBrowser } from '../console/browser.ts';
import { auditAll, eventsOf } from '../support/audit.ts';
import { newInstallation } from '../support/installation.ts';
import { COMMAND_FLAGS } from '../support/node-flags.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { emptyProject } from './project.ts';

const browser = await useBrowser();
const provider = await useProvider();

/** A copy of the example, with its app and Bridle running. They share the suite's Temporal, as a team's would. */
async function startExample() {
  const installation = await newInstallation();
  onTestFinished(installation.remove);
  const project = await emptyProject();
  const filter = (path: string) => !['node_modules', '.bridle'].includes(basename(path));
  await cp(join(CHECKOUT, 'examples/team-app'), project.folder, { recursive: true, filter });
  const readJson = async (folder: string, name: string) => JSON.parse(await readFile(join(folder, name), 'utf8'));
  const { dependencies, devDependencies } = await readJson(project.folder, 'package.json');
  await project.install(Object.keys({ ...dependencies, ...devDependencies }));

  const [port, appPort] = [await getPort({ host: '127.0.0.1' }), await getPort({ host: '127.0.0.1' })];
  const { baseUrl, model } = provider.model('openai-compatible');
  const env = {
    ...installation.env,
    BRIDLE_HOME: installation.home,
    // Credentials need it on a PostgreSQL server.
    BRIDLE_ENCRYPTION_KEY: randomBytes(32).toString('base64'),
    BRIDLE_MODEL_URL: baseUrl,
    BRIDLE_MODEL: model,
    APP_URL: `http://127.0.0.1:${appPort}`,
  };
  // With `exec`, a signal reaches the program and not a shell.
  const node = (line: string) => project.shell(`exec node ${COMMAND_FLAGS.join(' ')} ${line}`, env);
  async function startBridle() {
    const running = node(`node_modules/.bin/bridle dev --json --port ${port}`);
    await running.printed('temporalAddress');
    return running;
  }

  const bridle = await startBridle();
  await node('--import tsx main.ts').printed('The app is at');
  const { url, keys } = await readJson(installation.home, 'dev.json');
  return { appUrl: env.APP_URL, admin: createClient({ url, apiKey: keys.admin }), bridle, startBridle };
}

test.skipIf(!browser)('a chat survives kill -9 at a client tool, and an edit repeats no order', async () => {
  const { appUrl, admin, bridle, startBridle } = await startExample();
  const signIn = async (user: string) => {
    const token = await (await fetch(`${appUrl}/api/sign-in?user=${user}`, { method: 'POST' })).text();
    return (path: string) => fetch(`${appUrl}/api${path}`, { headers: { authorization: `Bearer ${token}` } });
  };
  const asOwner = await signIn('user-1');
  const orders = async () => (await asOwner('/orders')).json();
  const order = propose('place_order', { item: 'monitor', delivery: 'home' });

  const policy = provider.script('Monitors are allowed.');
  const first = provider.script(
    [call('list_orders'), call('ask_policy', { task: `May I have a monitor? ${policy.input}` })],
    call('transfer_to_purchasing'),
    call('choose_delivery', { item: 'monitor' }),
    order,
    'I have ordered your monitor.',
  );
  const page = await browser.open(`${appUrl}/?office=south`);
  const sent = page.waitForRequest('**/api/chat');
  await page.getByLabel('Message').fill(`I need a monitor. ${first.input}`);
  await button(page, 'Send').click();
  const token = (await sent).headers().authorization.replace('Bearer ', '');
  await sees(page, 'Where should it go?');
  await sees(page, 'ask_policy: done');
  expect(first.results().join('\n')).toContain('Monitors are allowed.');
  expect(first.saw('system').join('\n')).toContain('You order equipment.');
  for (const { text } of first.requests) expect(text).toContain('design team, and is at the south office');

  bridle.child.kill('SIGKILL');
  await bridle.ended;
  await page.reload();
  await sees(page, 'The desk cannot be reached.');
  await startBridle();
  await page.reload();
  await sees(page, 'I need a monitor.');
  expect(await orders()).toEqual([]);

  await button(page, 'home').click();
  await sees(page, 'I have ordered your monitor.');
  const placed = [{ number: 'EQ-1001', userId: 'user-1', item: 'monitor', delivery: 'home', status: 'shipped' }];
  expect(await orders()).toEqual(placed);
  expect(first.requests).toHaveLength(5);
  expect(first.results().join('\n')).toContain('{"delivery":"home"}');
  expect(await page.locator('pre').allTextContents()).toEqual(
    ['list_orders', 'ask_policy', 'transfer_to_purchasing', 'choose_delivery', 'place_order'].map(
      (tool) => `${tool}: done`,
    ),
  );

  // The model of the fork asks for the same order again.
  const edited = provider.script(
    call('list_orders'),
    call('transfer_to_purchasing'),
    order,
    'Your monitor was already ordered.',
  );
  await button(page, 'Edit').click();
  await page.getByLabel('Message').fill(`I need a monitor at home. ${edited.input}`);
  await button(page, 'Save').click();
  await sees(page, 'Your monitor was already ordered.');
  expect(edited.results()[0], "read with the user's token").toContain('EQ-1001');
  expect(edited.results().at(-1)).toContain('it was not done again');
  expect(await orders()).toEqual(placed);

  const shown = await page.getByRole('article').allTextContents();
  expect(shown).toEqual([expect.stringContaining('at home'), expect.not.stringContaining('I have ordered')]);
  await page.reload();
  await sees(page, 'Your monitor was already ordered.');
  expect(await page.getByRole('article').allTextContents()).toEqual(shown);

  const asOther = await signIn('user-2');
  const messages = `/chat/${new URL(page.url()).hash.slice(1)}/messages`;
  expect(await (await asOwner(messages)).text()).toContain('monitor');
  expect(await (await asOther(messages)).text()).not.toContain('monitor');

  // The first session, the one in which `policy` answered, and the fork.
  const { items: sessions } = await admin.sessions.list();
  expect(sessions).toHaveLength(3);
  const events = await Promise.all(sessions.map(({ id }) => eventsOf(admin, id)));
  expect(JSON.stringify([events, provider.requests.map(({ text }) => text)])).not.toContain(token);
  await auditAll(admin);
});
