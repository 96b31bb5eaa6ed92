import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { ToolRefusal } from '../../core/types/tool.ts';
import { mcp } from '../../tools/mcp/index.ts';
import { callTool, openSource, toolNames } from '../support/mcp-source.ts';
import { CLIENT, startProtectedServer } from '../support/oauth.ts';

const tools = [{ name: 'act' }];
const grant = 'client_credentials';
const sourceAt = ({ url, issuer }, more = {}) =>
  openSource({ name: 'shop', url, headers: { 'x-shop': 'only-mine' }, oauth: { grant, issuer, ...CLIENT, ...more } });

test.each(['2026', '2025'] as const)(
  'a token for a %s server is renewed once, and each call runs once',
  async (revision) => {
    const server = await startProtectedServer({ tools, revision });
    const source = sourceAt(server);
    expect(await toolNames(source)).toEqual(['act']);
    server.expire();
    expect(await Promise.all([1, 2, 3].map(() => callTool(source, 'act')))).toEqual(['ok', 'ok', 'ok']);
    expect(server.calls).toHaveLength(3);
    expect(server.grants).toEqual([grant, grant]);
    expect(JSON.stringify(server.headers)).not.toContain('only-mine');
  },
);

test('a client may prove itself with a private key', async () => {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const server = await startProtectedServer({ tools }, publicKey);
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });
  expect(
    await callTool(sourceAt(server, { clientSecret: undefined, privateKey: pem, algorithm: 'ES256' }), 'act'),
  ).toBe('ok');
});

test('credentials go only to the configured issuer, and its refusal quotes none', async () => {
  const server = await startProtectedServer({ tools });
  expect((await sourceAt(server, { issuer: 'http://127.0.0.1:1' }).list()).problems).toEqual([
    `MCP server "shop" names "${server.issuer}" as its authorization server, which is not oauth.issuer`,
  ]);
  expect(server.headers.filter(({ authorization }) => authorization)).toEqual([]);
  expect((await sourceAt(server, { clientSecret: 'wrong' }).list()).problems).toEqual([
    'MCP server "shop" has no token: its authorization server answered invalid_client',
  ]);
});

test('while the authorization server is down a call counts as not sent, and afterwards it runs', async () => {
  const server = await startProtectedServer({ tools });
  const source = sourceAt(server);
  await source.list();
  server.expire();
  server.faults.down = true;
  await expect(callTool(source, 'act')).rejects.toMatchObject({ name: 'TransportError', sent: false });
  server.faults.down = false;
  expect(await callTool(source, 'act')).toBe('ok');
});

test('a scope that is too narrow is a refusal that names the missing one', async () => {
  const error = await callTool(sourceAt(await startProtectedServer({ tools }), { scope: 'read' }), 'act').catch(
    (e) => e,
  );
  expect(error).toBeInstanceOf(ToolRefusal);
  expect(error.message).toBe('MCP server "shop" needs a wider oauth.scope: act');
});

test("a token that the server's error quotes is hidden", async () => {
  const run = () => Promise.reject(new Error(`Got ${server.calls[0].headers.get('authorization')}`));
  const server = await startProtectedServer({ tools: [{ name: 'act', run }] });
  await expect(callTool(sourceAt(server), 'act')).rejects.toThrow(/^Got Bearer \[redacted\]$/);
});

const oauth = { grant, issuer: 'https://id.example', ...CLIENT };
test.each([
  [{ url: 'http://shop.example/mcp' }, /url must be https/],
  [{ headers: { authorization: 'Bearer x' } }, /no other authorization/],
  [{ oauth: { ...oauth, issuer: undefined } }, /oauth.issuer/],
  [{ oauth: { ...oauth, clientSecret: undefined } }, /either clientSecret or privateKey/],
  [{ oauth: { grant: 'authorization_code', ...CLIENT } }, /clientId and its issuer/],
])('%j is refused when the config loads', (options, message) => {
  expect(() => mcp({ url: 'https://shop.example/mcp', oauth, ...options })).toThrow(message);
});
