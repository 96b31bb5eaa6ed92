// Every route that the app registers, against route-table.ts.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { sessionEventOf } from '../../resources/events.ts';
import * as stores from '../../store/index.ts';
import { RULEBOOK } from '../../workers/features.ts';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { deskForRoutes, OWNER } from './route-desk.ts';
import { CANARY, type Call, EXPECTED } from './route-table.ts';

const openStore = vi.spyOn(stores, 'openStore');

const registered = new Set<string>();
const noteRoutes = ({ fastify }) =>
  fastify.addHook('onRoute', ({ method, url }) => {
    for (const each of [method].flat()) registered.add(`${each === 'HEAD' ? 'GET' : each} ${url}`);
  });
subscribe('fastify.initialization', noteRoutes);
afterAll(() => void unsubscribe('fastify.initialization', noteRoutes));

const endpoint = createServer((_, response) => response.writeHead(410).end()).listen(0, '127.0.0.1');
await once(endpoint, 'listening');
afterAll(() => void endpoint.close());
const bridle = await useHarness(deskForRoutes(`http://127.0.0.1:${endpoint.address().port}`));
const { [OWNER]: owner, rival } = bridle.tenants;
const [database] = openStore.mock.lastCall;
// These run by the clock, and would change the owner's rows in the middle of a test.
const { installationId } = await openStore.mock.results.at(-1).value;
for (const name of ['audit-upkeep', 'consolidation'])
  await bridle.temporal.schedule.getHandle(`bridle-${installationId}-${name}`).pause();

const routes = await Promise.all(
  Object.entries(EXPECTED).map(async ([route, { given, ...expected }]) => ({
    route,
    ...expected,
    calls: [(await given?.(owner.clients, { url: bridle.url, keys: owner.keys })) ?? {}].flat(),
  })),
);
const guarded = routes.filter(({ who }) => who !== 'anyone');

async function tokenOf({ clients: { operator } }) {
  const { id } = await operator.sessions.create({
    audience: 'customer',
    subject: { id: 'someone' },
    input: 'hello',
    wait: true,
  });
  return (await operator.sessions.customerToken(id)).token;
}
const [ownerToken, rivalToken] = await Promise.all([owner, rival].map(tokenOf));

const tables = await database.query(
  "select table_name from information_schema.columns where table_schema = 'bridle' and column_name = 'tenant'",
);
/** A worker rewrites the rest of a schedule's row every minute. */
const rowOf = (table: string) => (table === 'schedules' ? 't.pause::text' : 't::text');
const digests = tables.map(
  ({ table_name: name }) =>
    `(select md5(string_agg(${rowOf(name)}, '' order by ${rowOf(name)})) from bridle.${name} t where tenant = $1) as ${name}`,
);
/** Of every row that the owner has, by table. */
const fingerprint = () => database.query(`select ${digests.join()}`, [OWNER]);

/** A stream is read up to the first canary, or to the end of its backlog. */
async function call(route: string, { params = {}, query, headers, body }: Call, key: string | null) {
  const [method, path] = route.split(' ');
  const filled = path.replace(/:(\w+)/g, (_, name) => encodeURIComponent(params[name]));
  const response = await fetch(`${bridle.url}${filled}?${new URLSearchParams(query)}`, {
    method,
    body: JSON.stringify(body),
    headers: {
      ...headers,
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...(key && { authorization: `Bearer ${key}` }),
    },
  });
  let text = '';
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += chunk;
    if (text.includes(CANARY) || /event: (session|changed)/.test(text)) break;
  }
  return { status: response.status, ok: response.ok, text, challenge: response.headers.get('www-authenticate') };
}

test('the table describes exactly the routes that there are', () => {
  expect([...registered].sort(), 'Describe each route in test/access/route-table.ts').toEqual(
    Object.keys(EXPECTED).sort(),
  );
});

test.each(routes.filter(({ who }) => who === 'anyone'))(
  '$route needs no key, and shows no data',
  async ({ route, status }) => {
    expect(await call(route, {}, null)).toMatchObject({
      ...(status ? { status } : { ok: true }),
      text: expect.not.stringContaining(CANARY),
    });
  },
);

describe.each(guarded)('$route', ({ route, who, calls }) => {
  const roles = who === 'customer' ? [] : [...who, 'admin'];

  test('refuses whoever lacks the right', async () => {
    const before = await fingerprint();
    const [asked] = calls;
    for (const key of [null, 'brk_wrong', ...(who === 'customer' ? [] : [ownerToken])]) {
      expect(await call(route, asked, key), `${key}`).toMatchObject({ status: 401, challenge: 'Bearer' });
    }
    if (route.startsWith('GET')) expect((await call(route.replace('GET', 'HEAD'), asked, null)).status).toBe(401);
    for (const [role, key] of Object.entries(owner.keys).filter(([role]) => !roles.includes(role))) {
      expect((await call(route, asked, key)).status, role).toBe(who === 'customer' ? 401 : 403);
    }
    expect(await fingerprint()).toEqual(before);
  });

  test('neither shows nor changes anything for another tenant', async () => {
    const before = await fingerprint();
    for (const key of who === 'customer' ? [rivalToken] : roles.flatMap((role) => rival.keys[role] ?? [])) {
      for (const asked of calls) {
        const { status, ok, text } = await call(route, asked, key);
        const refusal = asked.refused ?? (asked.params && 404);
        expect(refusal ? status === refusal : ok, `${status} ${text}`).toBe(true);
        expect(text).not.toContain(asked.marker ?? CANARY);
      }
    }
    expect(await fingerprint()).toEqual(before);
  });
});

// These come last, because they change the owner's data.
test.each(guarded)('$route serves the same calls for the owner', async ({ route, who, calls, opaque }) => {
  for (const asked of calls) {
    const { ok, text } = await call(route, asked, asked.token ?? owner.keys[who[0] ?? 'admin']);
    expect(ok, text).toBe(true);
    if (!opaque) expect(text).toContain(asked.marker ?? CANARY);
  }
});

test('the OpenAPI document has each guarded route, with who may call it and its answers', async () => {
  const { body: document } = await send(bridle, 'GET /openapi.json', { key: null });
  expect(document.openapi).toBe('3.1.0');
  for (const { route, who } of guarded) {
    const [method, path] = route.replace(/:(\w+)/g, '{$1}').split(' ');
    const { summary, description, security, responses } = document.paths[path][method.toLowerCase()];
    expect([description, security], route).toEqual(
      who === 'customer'
        ? ['Only a customer token.', [{ customerToken: [] }]]
        : [`Roles: ${[...who, 'admin'].join(', ')}.`, [{ key: [] }]],
    );
    expect(summary, route).toBeTruthy();
    expect(responses.default.content['application/problem+json'].schema.properties, route).toHaveProperty('code');
  }
  const { schema } = document.paths['/v1/sessions'].post.requestBody.content['application/json'];
  expect(schema.properties).toHaveProperty('subject');
});

test('the OpenAPI document has raw bodies, streams, empty answers and erased events as they are', async () => {
  const { paths } = (await send(bridle, 'GET /openapi.json', { key: null })).body;
  const events = paths['/v1/sessions/{id}/events'].get.responses;
  expect(Object.keys(events[200].content)).toEqual(['application/json', 'text/event-stream']);
  expect([events[204].content, paths['/mcp'].post.responses[202].content]).toEqual([undefined, undefined]);
  expect(paths['/v1/artifacts'].post.requestBody.content['*/*'].schema.format).toBe('binary');
  if (hasFeature('a2a'))
    expect(paths['/a2a'].post.requestBody.content['application/json'].schema.required).toContain('method');
  expect(paths['/readyz'].get.responses.default.content).toHaveProperty(['application/problem+json']);
  const key = paths['/v1/keys'].post.requestBody.content['application/json'].schema;
  expect(key.properties.expiresIn.type).toEqual(['number', 'string']);

  const { id } = await owner.clients.operator.sessions.close((await owner.clients.operator.sessions.create()).id);
  await owner.clients.admin.sessions.redact(id, { seqs: [1] });
  const [erased] = (await owner.clients.admin.sessions.events(id)).items;
  expect([erased.erased, sessionEventOf(RULEBOOK.events).parse(erased)]).toEqual([true, erased]);
});
