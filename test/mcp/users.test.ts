import { inspect } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CredentialRejected, ToolRefusal } from '../../core/types/tool.ts';
import { parseMcpOptions } from '../../tools/mcp/options.ts';
import { UserConnections } from '../../tools/mcp/user-connections.ts';
import { startMcpServer } from '../support/mcp-http.ts';
import { openSource, toolNamed } from '../support/mcp-source.ts';

const signal = new AbortController().signal;
const echo = { name: 'echo', run: ({ text = 'ok' }) => text };

/** `seen` has the method, token and session of each request. `answer` may take one over. */
async function serverFor({ revision = '2025', tools = [echo], answer = () => false } = {}) {
  const seen = [];
  const server = await startMcpServer({
    revision,
    tools,
    intercept(request, response) {
      const token = request.headers.authorization?.replace('Bearer ', '');
      seen.push({ method: request.method, token, session: request.headers['mcp-session-id'] });
      return Boolean(answer(token, response, request));
    },
  });
  const ended = () => seen.filter(({ method }) => method === 'DELETE').map(({ token }) => token);
  return { ...server, seen, ended };
}

async function callerOf({ url }, options = {}) {
  const source = openSource({ url, credential: 'git', ...options });
  const tool = await toolNamed(source, 'echo');
  const as = (git, args = {}) => tool.run(args, { credentials: git ? { git } : {}, idempotencyKey: 'k', signal });
  return { source, tool, as };
}

function poolOf({ url }, bounds) {
  const pool = new UserConnections(parseMcpOptions({ url, credential: 'git' }), bounds);
  onTestFinished(() => pool.close());
  const call = { name: 'echo', inputSchema: {}, args: {}, idempotencyKey: 'k', timeoutMs: 5000, signal };
  return (token) => pool.call(call, { name: 'git', token });
}

test.for(['2025', '2026'])('%s: concurrent calls have their own token, and share no session', async (revision) => {
  const server = await serverFor({ revision });
  const headers = { Authorization: 'Bearer service', 'x-version': '2' };
  const { source, as } = await callerOf(server, { headers });
  const users = ['ann-1', 'bob-1', 'ann-1', 'bob-1', 'ann-1'];
  await Promise.all(users.map((text) => as(text, { text })));
  await source.close();

  expect(server.calls).toHaveLength(5);
  for (const { args, headers } of server.calls) {
    expect([headers.get('authorization'), headers.get('x-version')]).toEqual([`Bearer ${args.text}`, '2']);
  }
  const pairs = new Set(server.seen.flatMap(({ token, session }) => (session ? [`${token} ${session}`] : [])));
  expect(pairs.size).toBe(revision === '2025' ? 3 : 0);
  expect(server.ended().sort()).toEqual(revision === '2025' ? ['ann-1', 'bob-1', 'service'] : []);
});

test.for(['2025', '2026'])('%s: a 401 to the handshake or the call is a rejection', async (revision) => {
  const revoked = new Set(['old-token']);
  const answer = (token, response) => revoked.has(token) && response.writeHead(401).end(token);
  const server = await serverFor({ revision, answer });
  const { as } = await callerOf(server);
  await as('new-token');
  revoked.add('new-token');
  for (const token of revoked) {
    const error = await as(token).catch((thrown) => thrown);
    expect(error).toEqual(new CredentialRejected('git'));
    expect(inspect(error)).not.toContain(token);
  }
  revoked.clear();
  expect(await as('old-token')).toBe('ok');
  expect(server.calls).toHaveLength(2);
});

test('a 401 to resuming the answer is no rejection, as the call may have run', async () => {
  let isBroken = false;
  const answer = (token, response, { method, headers }) => {
    if (!isBroken || !token) return false;
    if (method !== 'POST') return headers['last-event-id'] && response.writeHead(401).end('resumed');
    return response.writeHead(200, { 'content-type': 'text/event-stream' }).end('retry: 5\nid: 1\ndata: \n\n');
  };
  const server = await serverFor({ answer });
  const { as } = await callerOf(server);
  await as('ann-1');
  isBroken = true;
  await expect(as('ann-1')).rejects.toMatchObject({ name: 'TransportError', sent: true });
  expect(server.seen.at(-1)).toMatchObject({ method: 'GET', token: 'ann-1' });
});

test('a 403 is a refusal, and a failed handshake has sent nothing', async () => {
  const scope = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="repo"' };
  const answers = { denied: [403], narrow: [403, scope], unlucky: [503] };
  const answer = (token, response) => answers[token] && response.writeHead(...answers[token]).end();
  const { as } = await callerOf(await serverFor({ answer }));
  await expect(as('denied')).rejects.toBeInstanceOf(ToolRefusal);
  await expect(as('narrow')).rejects.toThrow('needs a wider scope in the credential "git": repo');
  await expect(as('unlucky')).rejects.toMatchObject({ name: 'TransportError', sent: false });
});

test('nothing is sent without a token that fits a header, and an error that quotes one hides it', async () => {
  const server = await serverFor({ tools: [{ name: 'echo', run: () => Promise.reject(new Error('No, ann-1')) }] });
  const { as, tool } = await callerOf(server, { tools: { echo: { credentials: ['other'] } } });
  expect(tool.credentials).toEqual(['git', 'other']);
  await expect(as(undefined)).rejects.toThrow('needs the credential "git"');
  await expect(as('two\nlines')).rejects.toEqual(new CredentialRejected('git'));
  expect(server.calls).toEqual([]);
  await expect(as('ann-1')).rejects.toThrow('No, [redacted]');
});

test('a token follows no redirect to another origin', async () => {
  const other = await serverFor();
  const answer = (token, response) => token && response.writeHead(307, { location: other.url }).end();
  const { as } = await callerOf(await serverFor({ answer }));
  await expect(as('ann-1')).rejects.toThrow('HTTP 307');
  expect(other.seen).toEqual([]);
});

test("a restart costs a user's session, and not the call", async () => {
  const server = await serverFor();
  const { as } = await callerOf(server);
  await as('ann-1');
  await server.restart();
  expect(await as('ann-1')).toBe('ok');
  expect(server.calls).toHaveLength(2);
});

test('a refused listing says what to configure', async () => {
  const { url } = await serverFor({ answer: (_, response) => response.writeHead(401).end() });
  const { problems } = await openSource({ url, credential: 'git' }).list();
  expect(problems).toEqual([expect.stringMatching(/HTTP 401 when asked for its tools.*headers or oauth/)]);
});

test('past the bound the least recently used connection closes, once its calls are over', async () => {
  const server = await serverFor();
  const as = poolOf(server, { max: 2, idleMs: 60_000 });
  for (const token of ['ann-1', 'bob-1', 'ann-1', 'cyd-1']) await as(token);
  await vi.waitFor(() => expect(server.ended()).toEqual(['bob-1']));
  expect(await Promise.all(['dan-1', 'eve-1', 'fay-1', 'gus-1'].map(as))).toEqual(['ok', 'ok', 'ok', 'ok']);
  await vi.waitFor(() => expect(server.ended().sort()).toEqual(['ann-1', 'bob-1', 'cyd-1', 'dan-1', 'eve-1']));
});

test('an idle connection closes, and the next call opens another', async () => {
  const server = await serverFor();
  const as = poolOf(server, { max: 2, idleMs: 50 });
  await as('ann-1');
  await vi.waitFor(() => expect(server.ended()).toEqual(['ann-1']));
  expect(await as('ann-1')).toBe('ok');
});
