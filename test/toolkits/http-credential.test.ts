import { expect, test } from 'vitest';
import { httpTools } from '../../index.ts';
import { attempt, httpServer } from './support.ts';

const TOKEN = 'ann-5ecret';

/** Every name leads to one server on loopback. `api` and `cdn` are internal, and `plain` is not. */
async function site(answer) {
  const server = await httpServer(answer);
  const host = (name) => `${name}.test:${server.port}`;
  const hosts = { [host('api')]: { internal: true }, [host('cdn')]: { internal: true }, [host('plain')]: {} };
  const [get, request] = httpTools({ credential: 'git', hosts, resolve: async () => ['127.0.0.1'] });
  const context = { allow: ['api', 'cdn', 'plain'].map(host), credentials: { git: TOKEN } };
  const at = (name) => `http://${host(name)}/`;
  return {
    at,
    tools: [get, request],
    sent: () => server.received.map(({ headers }) => headers.authorization),
    get: (name, more = {}) => attempt(get, { url: at(name) }, { ...context, ...more }),
    post: (name) => attempt(request, { method: 'POST', url: at(name) }, context),
  };
}

test('both tools send the credential, hide it, and take a 401 for its rejection', async () => {
  let status = 200;
  const { tools, get, post, sent } = await site((response) => response.writeHead(status).end(`Hello ${TOKEN}`));
  expect(tools.map(({ credentials }) => credentials)).toEqual([['git'], ['git']]);
  for (const send of [get, post]) expect((await send('api')).value.body).toBe('Hello [redacted]');
  status = 401;
  for (const send of [get, post]) expect(await send('api')).toMatchObject({ credential: 'git', mayHaveRun: false });
  expect(sent()).toEqual(Array(4).fill(`Bearer ${TOKEN}`));
});

test('it follows a redirect only within the origin, and a 401 from elsewhere does not reject it', async () => {
  const { at, get, sent } = await site((response) => {
    const location = ['/next', at('cdn'), at('api')][sent().length - 1];
    response.writeHead(location ? 302 : 401, location ? { location } : {}).end();
  });
  expect(await get('api')).toMatchObject({ kind: 'result', text: 'HTTP 401.' });
  expect(sent()).toEqual([`Bearer ${TOKEN}`, `Bearer ${TOKEN}`, undefined, undefined]);
});

test('it goes to no host off the allowlist, and not over plain HTTP', async () => {
  const { get, sent } = await site((response) => response.end());
  expect((await get('api', { allow: [] })).text).toContain('not on the allowlist');
  expect((await get('plain')).text).toContain('needs an https: URL');
  expect(sent()).toEqual([]);
});

test.for([
  [{}, 'name one there'],
  [{ 'api.test': { secretHeaders: { Authorization: 'Bearer x' } } }, 'api.test has an authorization header'],
  [{ 'API.test': {} }, 'hosts'],
])('it is refused with the hosts %j', ([hosts, message]) => {
  expect(() => httpTools({ credential: 'git', hosts })).toThrow(message);
});
