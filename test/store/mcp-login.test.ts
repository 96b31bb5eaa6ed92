import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { migrate } from '../../store/migrations/index.ts';
import { createVault } from '../../store/vault.ts';
import { mcp } from '../../tools/mcp/index.ts';
import { loadEncryptionKeys } from '../../workers/secrets.ts';
import { createProject } from '../cli/bridle.ts';
import { TestHarness } from '../support/harness.ts';
import { newInstallation, openDatabase } from '../support/installation.ts';
import { callTool, openSource } from '../support/mcp-source.ts';
import { CLIENT, startProtectedServer } from '../support/oauth.ts';

const installation = await newInstallation();
const database = await openDatabase(installation);
afterAll(() => database.close().then(installation.remove));
await migrate(database);

const KEY = randomBytes(32);
const grant = 'authorization_code';
const start = () => startProtectedServer({ tools: [{ name: 'act' }] });
const NEEDS_LOGIN = 'MCP server "shop" needs a login: run `bridle mcp login shop`';

/** Each is as another process's. */
function sourceAt({ url }, { keys = [KEY], ...oauth } = {}) {
  const source = openSource({ name: 'shop', url, oauth: { grant, ...oauth } });
  source.login.keepIn(createVault(database, keys));
  return source;
}

const logIn = ({ login }, browse = (url) => fetch(url)) =>
  login.logIn({ port: 0, onUrl: browse, signal: AbortSignal.timeout(20_000) });

test.each(['registers itself', 'is configured'])(
  'one login by a client that %s serves all, with one refresh',
  async (how) => {
    const server = await start();
    const client = how === 'is configured' ? { ...CLIENT, issuer: server.issuer } : {};
    const sources = [1, 2, 3].map(() => sourceAt(server, client));
    expect(await logIn(sourceAt(server, client))).toEqual({ renews: true });
    await Promise.all(sources.map((source) => source.list()));
    for (const _ of [1, 2]) {
      server.expire();
      expect(await Promise.all(sources.map((source) => callTool(source, 'act')))).toEqual(['ok', 'ok', 'ok']);
    }
    expect(server.grants).toEqual([grant, 'refresh_token', 'refresh_token']);
    expect(server.calls).toHaveLength(6);
  },
);

test('a login outlasts an outage of its authorization server, and one that is revoked asks for another', async () => {
  const server = await start();
  const source = sourceAt(server);
  await logIn(source);
  await source.list();
  server.expire();
  server.faults.down = true;
  await expect(callTool(source, 'act')).rejects.toMatchObject({ name: 'TransportError', sent: false });
  server.faults.down = false;
  expect(await callTool(source, 'act')).toBe('ok');

  server.expire();
  server.revoke();
  await expect(callTool(source, 'act')).rejects.toThrow(NEEDS_LOGIN);
  await logIn(sourceAt(server));
  expect(await callTool(source, 'act')).toBe('ok');
  await source.login.logOut();
  await expect(callTool(source, 'act')).rejects.toThrow(NEEDS_LOGIN);
});

test('tokens are encrypted, open with any listed key, and are not found under another URL', async () => {
  const server = await start();
  await logIn(sourceAt(server));
  const rows = await database.query("select content from bridle.knowledge where domain = 'secret'");
  const parts = rows.flatMap(({ content }) => content.split('.').map((part) => Buffer.from(part, 'base64url')));
  expect(parts.length).toBeGreaterThan(0);
  expect(parts.join()).not.toMatch(/access-|refresh-/);

  const other = randomBytes(32);
  expect(await callTool(sourceAt(server, { keys: [other, KEY] }), 'act')).toBe('ok');
  await expect(callTool(sourceAt(server, { keys: [other] }), 'act')).rejects.toThrow(/not in BRIDLE_ENCRYPTION_KEY/);
  await expect(callTool(sourceAt({ url: `${server.url}/other` }), 'act')).rejects.toThrow(NEEDS_LOGIN);
});

test('an answer with another state is ignored, and one from another issuer is not redeemed', async () => {
  const server = await start();
  server.faults.iss = 'http://127.0.0.1:1';
  let stray: number | undefined;
  const browse = async (url) => {
    stray = (await fetch(`${new URL(url).searchParams.get('redirect_uri')}?code=x&state=y`)).status;
    return fetch(url);
  };
  await expect(logIn(sourceAt(server), browse)).rejects.toThrow(/login to MCP server "shop" failed: .*issuer/i);
  expect([stray, server.grants]).toEqual([400, []]);
  const elsewhere = sourceAt(server, { ...CLIENT, issuer: 'http://127.0.0.1:1' });
  await expect(logIn(elsewhere)).rejects.toThrow(/authorization server/i);
});

test('only the embedded database has a key by default', async () => {
  const { home } = installation;
  expect(await loadEncryptionKeys({}, home)).toEqual(await loadEncryptionKeys({}, home));
  for (const env of [{ BRIDLE_DATABASE_URL: 'set' }, { BRIDLE_ENCRYPTION_KEY: 'short' }])
    await expect(loadEncryptionKeys(env, home)).rejects.toThrow(/needs BRIDLE_ENCRYPTION_KEY/);
});

test('a harness has the tools from its start, after `bridle mcp login`', async () => {
  const [server, own] = await Promise.all([start(), newInstallation()]);
  const env = { ...own.env, BRIDLE_HOME: own.home, BRIDLE_ENCRYPTION_KEY: KEY.toString('base64') };
  const project = await createProject(env);
  onTestFinished(project.remove);
  const options = { name: 'shop', url: server.url, oauth: { grant } };
  const config = `import { mcp } from 'bridle-harness'; export default { models: false, tools: [mcp(${JSON.stringify(options)})] };`;
  await writeFile(join(project.folder, 'bridle.config.mjs'), config);
  if (env.BRIDLE_DATABASE_URL) await openDatabase(own).then((each) => migrate(each).finally(each.close));

  const login = project.start(['mcp', 'login', 'shop', '--port', '0']);
  await fetch(/http\S+/.exec(await login.printed('/authorize'))[0]);
  expect(await login.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('Logged in to shop.') });

  const source = mcp(options);
  const bridle = await TestHarness.start({ models: false, tools: [source] }, { installation: own, env });
  onTestFinished(() => bridle.close());
  expect(bridle.logs).toEqual([]);
  expect(await callTool(source, 'act')).toBe('ok');
});
