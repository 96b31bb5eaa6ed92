import { once } from 'node:events';
import { createServer } from 'node:https';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { httpTools } from '../../index.ts';
import { isPublicAddress } from '../../tools/http/addresses.ts';
import { attempt, httpServer, selfSigned } from './support.ts';

const SECRET = 'sk-live-123456';
const failure = (text) => ({ kind: 'result', ok: false, text: expect.stringContaining(text) });

/** Every name leads to one server on loopback. `api` and `cdn` are internal, `inside` only allowed, `other` neither. */
async function site(answer, options = {}) {
  const server = await httpServer(answer);
  const host = (name) => `${name}.test:${server.port}`;
  const at = (name, path = '/') => `http://${host(name)}${path}`;
  const resolved = [];
  const [get, request] = httpTools({
    hosts: {
      [host('api')]: { internal: true, headers: { 'x-version': '2' }, secretHeaders: { 'x-key': `Bearer ${SECRET}` } },
      [host('cdn')]: { internal: true },
      [host('keyed')]: { secretHeaders: { 'x-key': 'another-secret' } },
    },
    async resolve(name) {
      resolved.push(name);
      return ['127.0.0.1'];
    },
    ...options,
  });
  const allow = [...['api', 'cdn', 'inside', 'keyed'].map(host), `127.0.0.1:${server.port}`];
  return {
    ...server,
    at,
    resolved,
    get: (url, context) => attempt(get, { url }, { allow, ...context }),
    post: (url, args) => attempt(request, { method: 'POST', url, body: '{"a":"é"}', ...args }, { allow }),
  };
}

const redirecting = (response, { url }) => {
  const location = new URL(url, 'http://base.test').searchParams.get('to');
  response.writeHead(location ? 307 : 200, location ? { location } : {}).end('here');
};
const via = (target) => `/?to=${encodeURIComponent(target)}`;

test('only global unicast addresses are public', () => {
  const notPublic = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.16.0.1 192.0.0.8 192.168.1.1 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fd12::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:a00:1 ::10.0.0.1
    ::8.8.8.8 ::a00:1 64:ff9b::a00:1 2002:a00:1:: 2001::1 2001:db8::1 0x8.8.8.8 134744072 example.test`;
  expect(notPublic.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  const open = ['8.8.8.8', '172.32.0.1', '::ffff:8.8.8.8', '2606:4700::1111'];
  expect(open.filter(isPublicAddress)).toEqual(open);
});

test('a name is resolved once, and that address is connected to', async () => {
  const { get, at, received, resolved, port } = await site((response) => response.end('hello'));
  expect((await get(at('api', '/a/../b'))).value).toEqual({ url: at('api', '/b'), status: 200, body: 'hello' });
  expect(resolved).toEqual(['api.test']);
  expect(received).toMatchObject([{ url: '/b', headers: { host: `api.test:${port}`, 'x-version': '2' } }]);
});

test('an allowed host that is not public is refused unless it is internal', async () => {
  const { get, post, at, received, url, port } = await site(redirecting);
  for (const target of [at('inside'), url, `http://0x7f.1:${port}`]) {
    expect(await get(target)).toMatchObject(failure('not public'));
    expect(await post(target)).toMatchObject(failure('not public'));
  }
  expect(await get(at('keyed'))).toMatchObject(failure('needs an https'));
  expect((await get('ftp://api.test/')).invalid).toContain('url');
  expect(received).toEqual([]);
});

test('every hop of a redirect is checked', async () => {
  const { get, at, received, resolved } = await site(redirecting);
  expect(await get(at('api', via(at('other'))))).toMatchObject(failure('not on the allowlist'));
  expect(await get(at('api', via(at('inside'))))).toMatchObject(failure('not public'));
  expect(await get(at('api', via('data:,text')))).toMatchObject(failure('not on the allowlist'));
  expect(received).toHaveLength(3);
  expect(resolved).not.toContain('other.test');
  const loop = await site((response) => response.writeHead(302, { location: '/' }).end());
  expect(await loop.get(loop.at('api'))).toMatchObject(failure('more than 5 redirects'));
});

test('secret headers end at the first redirect elsewhere, and a redirect cannot call them up', async () => {
  const { get, at, received } = await site(redirecting);
  expect((await get(at('api', via(via(at('cdn', via(at('api')))))))).value.body).toBe('here');
  await get(at('cdn', via(at('api'))));
  expect(received.map(({ headers }) => 'x-key' in headers)).toEqual([true, true, false, false, false, false]);
});

test('a secret that the server quotes is hidden', async () => {
  const { get, at } = await site((response, { url }) => response.writeHead(Number(url.slice(1))).end(`Key ${SECRET}`));
  expect((await get(at('api', '/200'))).value.body).toBe('Key [redacted]');
  expect(await get(at('api', '/401'))).toMatchObject(failure('HTTP 401. Key [redacted]'));
  expect(await get(at('api', '/503'))).toMatchObject({ kind: 'fault', detail: 'HTTP 503. Key [redacted]' });
});

test('a body is decompressed, decoded and bounded', async () => {
  const answers = {
    '/gzip': [{ 'content-encoding': 'gzip' }, gzipSync('é'.repeat(500))],
    '/br': [{ 'content-encoding': 'br' }, brotliCompressSync('é')],
    '/big': [{ 'content-encoding': 'gzip' }, gzipSync('a'.repeat(1001))],
    '/broken': [{ 'content-encoding': 'gzip' }, 'plain'],
    '/legacy': [{ 'content-type': 'text/plain; charset=windows-1252' }, Buffer.of(0x80, 0xe9)],
    '/binary': [{}, Buffer.of(1, 0, 2)],
  };
  const answer = (response, { url }) => response.writeHead(200, answers[url][0]).end(answers[url][1]);
  const { get, post, at } = await site(answer, { maxBytes: 1000 });
  expect((await get(at('api', '/gzip'))).value.body).toBe('é'.repeat(500));
  expect((await get(at('api', '/br'))).value.body).toBe('é');
  expect((await get(at('api', '/legacy'))).value.body).toBe('€é');
  expect(await get(at('api', '/big'))).toMatchObject(failure('limit of 1000 bytes'));
  expect(await get(at('api', '/binary'))).toMatchObject(failure('not text'));
  expect(await get(at('api', '/broken'))).toMatchObject({ ok: false });
  const { value } = await post(at('api', '/big'));
  expect(value).toMatchObject({ status: 200, bodyOmitted: expect.stringContaining('limit') });
});

test('204 has no body to decompress', async () => {
  const { get, at } = await site((response) => response.writeHead(204, { 'content-encoding': 'gzip' }).end());
  expect((await get(at('api'))).value).toMatchObject({ status: 204, body: '' });
});

test('the timeout ends a body that never does', async () => {
  const { get, at } = await site((response) => response.write('a'));
  expect(await get(at('api'), { signal: AbortSignal.timeout(100) })).toMatchObject({ code: 'timeout' });
});

test.for([
  [201, { ok: true }],
  [303, { value: { status: 303, location: '/next' } }],
  [307, failure('/next, which was not followed')],
  [421, failure('HTTP 421')],
  [502, { kind: 'fault', mayHaveRun: true }],
])('a request that is answered with %i is sent once', async ([status, outcome]) => {
  const { post, at, received } = await site((response) => response.writeHead(status, { location: '/next' }).end());
  expect(await post(at('api'), { method: 'DELETE' })).toMatchObject(outcome);
  const headers = { 'idempotency-key': 'key-1', 'content-type': 'application/json' };
  expect(received).toMatchObject([{ method: 'DELETE', body: '{"a":"é"}', headers }]);
});

test('a lost answer is an unknown outcome, and a failure to connect is not', async () => {
  const lost = await site((response) => response.destroy());
  expect(await lost.post(lost.at('api'))).toMatchObject({ kind: 'fault', mayHaveRun: true });
  const unknown = await site(redirecting, { resolve: async () => [] });
  expect(await unknown.post(unknown.at('api'))).toMatchObject({ kind: 'fault', mayHaveRun: false });

  const untrusted = createServer(selfSigned(), (_, response) => response.end());
  await once(untrusted.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void untrusted.close());
  const host = `127.0.0.1:${untrusted.address().port}`;
  const [request] = httpTools({ hosts: { [host]: { internal: true } }, get: false });
  const outcome = await attempt(request, { method: 'POST', url: `https://${host}` }, { allow: [host] });
  expect(outcome).toMatchObject({ mayHaveRun: false, detail: expect.stringContaining('SELF_SIGNED') });
});

test('wrong options are named, without their values', () => {
  expect(() => httpTools({ hosts: { 'https://api.test': {} } })).toThrow('expected a host');
  expect(() => httpTools({ hosts: { 'api.test': { secretHeaders: { key: `${SECRET}\n` } } } })).toThrow(
    /secretHeaders\.key: expected one line of ASCII$/,
  );
  expect(() => httpTools({ request: { tier: 'read' } })).toThrow('request: tier cannot be set');
});
