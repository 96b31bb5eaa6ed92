import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, exportSPKI, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, expect, test } from 'vitest';
import { resolveConfig } from '../../workers/features.ts';
import { useHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { skipAhead } from './clock.ts';
import { desk } from './desk.ts';

const [rsa, curve, stranger] = await Promise.all(['RS256', 'ES256', 'RS256'].map((alg) => generateKeyPair(alg)));
const keys = [
  { ...(await exportJWK(rsa.publicKey)), kid: 'rsa' },
  { ...(await exportJWK(curve.publicKey)), kid: 'curve' },
];

/** Each first path segment is an issuer. */
const down = new Set(['flaky']);
const requested: string[] = [];
const server = createServer(({ url = '', socket }, response) => {
  const [, name, rest] = url.split('/');
  requested.push(url);
  if (down.has(name)) return void socket.destroy();
  if (name === 'broken') return void response.writeHead(500).end();
  const issuer = `${origin}/${name === 'impostor' ? 'corp' : name}`;
  response.end(JSON.stringify(rest === 'keys' ? { keys } : { issuer, jwks_uri: `${origin}/${name}/keys` }));
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const origin = `http://127.0.0.1:${server.address().port}`;
afterAll(() => void server.close());

const issuer = (name: string, more = {}) => ({
  issuer: `${origin}/${name}`,
  audience: 'bridle',
  tenant: 'acme',
  claims: { role: 'role' },
  ...more,
});

const bridle = await useHarness(
  desk({
    tenants: { acme: {} },
    oidc: {
      corp: issuer('corp', {
        tenant: undefined,
        claims: { tenant: 'https://example.com/org', role: ['realm', 'groups'], expertise: 'skills', workRole: 'job' },
        roles: { support: 'operator', approvers: 'reviewer' },
        clockTolerance: 1,
      }),
      pinned: issuer('pinned', { jwksUrl: `${origin}/pinned/keys` }),
      checked: issuer('checked', { claims: { role: 'role', tenant: 'org' } }),
      byEmail: issuer('byEmail', { claims: { role: 'role', id: 'email' } }),
      flaky: issuer('flaky'),
      impostor: issuer('impostor'),
      broken: issuer('broken', { jwksUrl: `${origin}/broken/keys` }),
    },
  }),
);

const now = () => Math.floor(Date.now() / 1000);
const claimsOf = (name: string, claims = {}) => ({
  ...{ iss: `${origin}/${name}`, aud: 'bridle', sub: 'ada', exp: now() + 600, role: 'auditor' },
  ...{ 'https://example.com/org': 'default', realm: { groups: ['support'] } },
  ...claims,
});
const sign = (name: string, claims = {}, header = { alg: 'RS256', kid: 'rsa' }, key: unknown = rsa.privateKey) =>
  new SignJWT(claimsOf(name, claims)).setProtectedHeader(header).sign(key);
const me = async (token: string | Promise<string>) => send(bridle, 'GET /v1/me', { key: await token });

test('claims give the tenant, the role, expertise and the work role, by discovery', async () => {
  const claims = { realm: { groups: ['staff', 'support', 'approvers'] }, skills: 'finance', job: 'qc' };
  expect((await me(sign('corp', { ...claims, 'https://example.com/org': 'acme' }))).body).toEqual({
    tenant: 'acme',
    id: 'oidc:corp:ada',
    role: 'reviewer',
    expertise: ['finance'],
    workRole: 'qc',
  });
  expect((await me(sign('corp', {}, { alg: 'ES256', kid: 'curve' }, curve.privateKey))).body.role).toBe('operator');
  expect(requested.filter((url) => url.startsWith('/corp'))).toHaveLength(2);
});

test('a pinned issuer acts in its own tenant only, and needs no discovery with a URL', async () => {
  expect((await me(sign('pinned', { org: 'default' }))).body).toMatchObject({ tenant: 'acme', id: 'oidc:pinned:ada' });
  expect(requested.filter((url) => url.startsWith('/pinned'))).toEqual(['/pinned/keys']);
  expect((await me(sign('checked', { org: 'acme' }))).status).toBe(200);
  expect((await me(sign('checked', { org: 'default' }))).status).toBe(403);
});

test("another claim can be the actor's id, but not an address that is unverified", async () => {
  const email = 'ada@example.com';
  expect((await me(sign('byEmail', { email }))).body.id).toBe(`oidc:byEmail:${email}`);
  expect((await me(sign('byEmail', { email, email_verified: false }))).status).toBe(403);
  expect((await me(sign('byEmail'))).status).toBe(401);
});

const publicPem = new TextEncoder().encode(await exportSPKI(rsa.publicKey));

test.each([
  ['has expired', () => sign('corp', { exp: now() - 60 })],
  ['never expires', () => sign('corp', { exp: undefined })],
  ['is not valid yet', () => sign('corp', { nbf: now() + 600 })],
  ['is for another audience', () => sign('corp', { aud: 'payroll' })],
  ['has no subject', () => sign('corp', { sub: '' })],
  ['is from an unknown issuer', () => sign('unknown')],
  ['has the wrong signature', () => sign('corp', {}, undefined, stranger.privateKey)],
  ['names an unknown key', () => sign('corp', {}, { alg: 'RS256', kid: 'other' }, stranger.privateKey)],
  ['uses the public key as a secret', () => sign('corp', {}, { alg: 'HS256', kid: 'rsa' }, publicPem)],
  ['is unsigned', () => new UnsecuredJWT(claimsOf('corp')).encode()],
  ['is not a token', () => 'a.b.c'],
])('a token that %s gets 401', async (_, token) => {
  expect((await me(token())).body).toMatchObject({ status: 401, code: 'unauthenticated' });
  expect(requested.filter((url) => url.startsWith('/unknown'))).toEqual([]);
});

test.each([
  { realm: undefined },
  { realm: { groups: ['admin', 'constructor'] } },
  { 'https://example.com/org': undefined },
  { 'https://example.com/org': 'nobody' },
  { 'https://example.com/org': '' },
  { 'https://example.com/org': ['acme'] },
  { job: ['qc'] },
])('a token with %o gets 403', async (claims) => {
  expect((await me(sign('corp', claims))).body).toMatchObject({ status: 403, code: 'forbidden' });
});

test('an issuer that cannot be reached or believed is a 503, until it is back', async () => {
  for (const name of ['flaky', 'broken', 'impostor']) {
    const { status, headers } = await me(sign(name));
    expect([status, headers.get('retry-after')], name).toEqual([503, '1']);
  }
  down.delete('flaky');
  expect((await me(sign('flaky'))).status).toBe(200);
});

test('a token is an actor of its own whatever its subject, and its stream ends when it expires', async () => {
  const { body: session } = await send(bridle, 'POST /v1/sessions', {
    key: await sign('corp', { sub: 'admin' }),
    body: {},
  });
  const key = await sign('corp', { exp: now() + 60 });
  const headers = { authorization: `Bearer ${key}`, accept: 'text/event-stream' };
  const stream = await fetch(`${bridle.url}/v1/sessions/${session.id}/events`, { headers });
  skipAhead(61_000);

  expect(session.actor).toBe('oidc:corp:admin');
  expect([stream.status, await stream.text()]).toEqual([200, expect.stringContaining('retry')]);
  expect((await me(key)).status).toBe(401);
});

test.each([
  [{ a: issuer('a', { issuer: 'http://login.example' }) }, 'oidc.a.issuer'],
  [{ a: issuer('a', { jwksUrl: 'http://login.example/keys' }) }, 'oidc.a.jwksUrl'],
  [{ a: issuer('a', { audience: undefined }) }, 'oidc.a.audience'],
  [{ a: issuer('a', { tenant: undefined }) }, 'oidc.a.tenant'],
  [{ a: issuer('a', { tenant: 'nobody' }) }, 'oidc.a.tenant'],
  [{ a: issuer('a'), b: issuer('a') }, 'only once'],
])('unsafe config %# is refused', (oidc, named) => {
  expect(() => resolveConfig(desk({ tenants: { acme: {} }, oidc }), {})).toThrow(named);
});
