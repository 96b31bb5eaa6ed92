import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createDeveloperKeys } from '../../features/public-catalog/keys.ts';
import { PLANS, type Terms } from '../../features/public-catalog/plans.ts';
import { startPublicServer } from '../../features/public-catalog/server.ts';
import { scriptedModel } from '../../testing/index.ts';
import { createProject } from '../cli/bridle.ts';
import { cite, claims, doc, keysOf, uri } from '../documents/fixtures.ts';
import { connect } from '../mcp-endpoint/client.ts';
import { TestHarness } from '../support/harness.ts';
import { ON_POSTGRES, openDatabase } from '../support/installation.ts';

const PROBES_PER_HOUR = 50;

const project = await createProject();
afterAll(project.remove);

test('says that it needs a PostgreSQL server', async () => {
  const ended = await Promise.all([project.run(['public']), project.run(['public', 'role'])]);
  for (const each of ended)
    expect(each).toMatchObject({ code: 1, stderr: expect.stringContaining('needs a PostgreSQL server') });
});

const skipped = ON_POSTGRES ? '' : ' (skipped: set BRIDLE_DATABASE_URL, or use scripts/with-postgres.sh)';
if (skipped) console.warn(`The public catalog${skipped}`);

describe.skipIf(skipped)(`the public catalog${skipped}`, () => {
  let bridle: TestHarness;
  let owner: Awaited<ReturnType<typeof openDatabase>>;
  let keys: ReturnType<typeof createDeveloperKeys>;
  let role: { role: string; url: string };
  /** The first is the command's process, and the second is in this one. */
  let urls: string[];

  const start = (url = role.url) =>
    startPublicServer({ host: '127.0.0.1', port: 0, env: { BRIDLE_PUBLIC_DATABASE_URL: url }, logger: console });
  const command = async (...args: string[]) =>
    JSON.parse((await project.run(['public', ...args, '--json'], { env: bridle.installation.env })).stdout);

  beforeAll(async () => {
    const actors = [{ tenant: 'rival-tenant', id: 'rival-admin', role: 'admin' as const }];
    bridle = await TestHarness.start({ models: { fetch: scriptedModel(() => 'Hello.') } }, { actors });
    owner = await openDatabase(bridle.installation);
    keys = createDeveloperKeys(owner);
    role = await command('role');
    const served = project.start(['public', '--port', '0', '--json'], { BRIDLE_PUBLIC_DATABASE_URL: role.url });
    const second = await start();
    urls = [JSON.parse(await served.printed('\n')).url, second.url];
    return async () => {
      served.child.kill('SIGTERM');
      const [{ code }] = await Promise.all([served.ended, second.close()]);
      await owner.script(`drop owned by ${role.role}; drop role ${role.role}`);
      await owner.close();
      await bridle.close();
      expect(code).toBe(0);
    };
  });

  /** Its calls go to the two processes in turn. */
  function caller(key: string) {
    let calls = 0;
    return async (tool: string, args: object | string = {}) => {
      const response = await fetch(`${urls[calls++ % 2]}/v1/tools/${tool}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
        body: typeof args === 'string' ? args : JSON.stringify(args),
      });
      return { status: response.status, retryAfter: response.headers.get('retry-after'), body: await response.json() };
    };
  }

  async function developer(terms: Terms = { plan: 'standard' }) {
    const { id, key } = await keys.create('A developer', terms);
    return { id, call: caller(key), state: async () => (await keys.list()).find((each) => each.id === id) };
  }

  test('lists six tools with their schemas, on loopback, and refuses every other', async () => {
    expect(urls[0]).toMatch(/^http:\/\/127\.0\.0\.1:/);
    const { items } = await (await fetch(`${urls[0]}/v1/tools`)).json();
    expect(items).toHaveLength(6);
    expect(items[0]).toMatchObject({ name: 'search_docs', inputSchema: { required: ['query'] } });
    const { call } = await developer();
    for (const tool of ['doc_edit', 'propose_doc_edit', 'get_order', 'constructor']) {
      expect(await call(tool)).toMatchObject({ status: 404, body: { code: 'not_found' } });
    }
    expect((await call('search_docs', { query: 'x', tenant: 'default' })).body.detail).toContain('tenant');
    expect((await call('list_recent_changes', { since: '9999-12-31T23:59:59-10:00' })).status).toBe(400);
    expect((await call('search_docs', '{')).status).toBe(400);
    expect((await call('search_docs', { query: 'x'.repeat(5000) })).body.detail).toContain('4096 bytes');
    expect((await fetch(`${urls[0]}/v1/sessions`)).status).toBe(404);
    expect((await caller(bridle.keys.admin)('list_recent_changes')).status).toBe(401);
  });

  test('serves the same tools over MCP, under the same quota', async () => {
    const { id, key } = await keys.create('A developer', { plan: 'free', quota: 2 });
    const { names, call } = await connect(`${urls[0]}/mcp`, key);
    expect(await names()).toHaveLength(6);
    expect(await call('search_docs', { query: 'nothing at all' })).toMatchObject({ isError: false });
    expect((await call('get_order')).text).toContain('Refused (not_found)');
    const older = await connect(`${urls[1]}/mcp/tier_0_public`, key, {}, '2025');
    expect((await older.call('list_recent_changes')).text).toContain('Refused (quota_exceeded)');
    const stranger = await connect(`${urls[1]}/mcp`, bridle.keys.admin);
    expect((await stranger.call('list_recent_changes')).text).toContain('Refused (unauthenticated)');
    await keys.revoke(id);
  });

  test('has a role that can read no table, directly or through a function', async () => {
    const client = new pg.Client(role.url);
    await client.connect();
    onTestFinished(() => client.end());
    const tables = await owner.query<{ name: string }>(
      "select tablename as name from pg_tables where schemaname = 'bridle'",
    );
    expect(tables.map(({ name }) => name)).toEqual(expect.arrayContaining(['knowledge', 'events', 'public_keys']));
    for (const sql of [
      ...tables.flatMap(({ name }) => [`select from bridle.${name}`, `delete from bridle.${name}`]),
      `select bridle.read_documents('default', null, '[{"key":"prices"}]', true)`,
      `select bridle.find_documents('default', null, '{"limit":9}')`,
    ]) {
      await expect(client.query(sql), sql).rejects.toMatchObject({ code: '42501' });
    }
  });

  test('refuses to start as a role that could reach tenant rows', async () => {
    await expect(start(bridle.installation.env.BRIDLE_DATABASE_URL)).rejects.toThrow('could reach tenant data');
    await owner.script(`alter role ${role.role} noinherit`);
    for (const right of ['select (content) on bridle.knowledge', 'pg_read_all_data']) {
      await owner.script(`grant ${right} to ${role.role}`);
      await expect(start(), right).rejects.toThrow('could reach tenant data');
      await owner.script(`revoke ${right} from ${role.role}`);
    }
  });

  test('shows what is published, and nothing of who published it or from what', async () => {
    const { write } = bridle.admin.documents;
    const { id: sessionId } = await bridle.run('Hello');
    await write(doc('private-ledger', { title: 'Lettuce ledger', plane: 'customer' }));
    const survey = await write(doc('own-survey', { plane: 'public' }));
    const profile = await write(
      doc('own-acme', {
        kind: 'entity_profile',
        about: 'Acme',
        title: 'Acme',
        claims: claims('Acme grows lettuce.'),
        publicVariant: { title: 'Grower 12', claims: claims('It grows lettuce.') },
      }),
    );
    await write(doc('own-zed', { kind: 'entity_profile', about: 'Zed', title: 'Zed lettuce' }));
    const hidden = [
      cite('private-ledger'),
      cite('own-acme'),
      uri('intranet'),
      { type: 'session', sessionId, label: 'e1' } as const,
    ];
    const prices = doc('own-prices', { plane: 'public', kind: 'aggregate', about: 'lettuce price' });
    const ours = await write({
      ...prices,
      claims: claims('Up.', ...hidden, cite('own-survey'), uri('usda', 'public')),
    });
    const theirs = await bridle.as('rival-admin').documents.write(prices);

    const { call } = await developer();
    const answers = await Promise.all([
      call('search_docs', { query: 'lettuce' }),
      call('get_aggregate_intelligence', { metric: 'Lettuce price' }),
      call('walk_provenance', { key: ours.publicKey }),
      call('get_entity_profile', { entity: 'Grower 12' }),
      call('get_doc', { key: profile.publicKey }),
      call('list_recent_changes', { since: ours.writtenAt }),
    ]);
    const [found, aggregates, walked, named, read, recent] = answers.map(({ body }) => body);
    expect(keysOf(found.documents).sort()).toEqual([ours, theirs, profile].map(({ publicKey }) => publicKey).sort());
    expect(keysOf(aggregates.documents)).toEqual([theirs.publicKey, ours.publicKey]);
    expect(keysOf(recent.documents)).toEqual([theirs.publicKey, ours.publicKey]);
    expect(keysOf(walked.documents)).toEqual([ours.publicKey, survey.publicKey]);
    expect(walked.documents[0].claims[0].sources).toEqual([cite(survey.publicKey), uri('usda', 'public')]);
    expect([named.title, read]).toEqual(['Grower 12', named]);
    expect(JSON.stringify(answers)).not.toMatch(/default|tenant|admin|session|own-|private|intranet|acme|zed/i);
    expect((await call('get_entity_profile', { entity: 'Acme' })).status).toBe(404);
    expect((await call('get_doc', { key: 'own-prices' })).status).toBe(404);
  });

  test('forgets a withdrawn document, also as a source, and its past when it is published again', async () => {
    const { write } = bridle.admin.documents;
    const { publicKey: key } = await write(doc('slip', { plane: 'public', title: 'Rutabaga' }));
    const citing = await write(doc('citing', { plane: 'public', claims: claims('So.', cite('slip')) }));
    await write(doc('slip', { expectedVersion: 1 }));
    const { call } = await developer();
    expect((await call('get_doc', { key })).status).toBe(404);
    expect((await call('search_docs', { query: 'rutabaga' })).body.documents).toEqual([]);
    await write(doc('slip', { plane: 'public', expectedVersion: 2 }));
    const statuses = await Promise.all(
      [1, 2, 3].map(async (version) => (await call('get_doc', { key, version })).status),
    );
    expect(statuses).toEqual([404, 404, 200]);
    expect((await call('get_doc', { key: citing.publicKey })).body.claims[0].sources).toEqual([]);
  });

  test.each([
    ['rate_limited', { rate: 5 }],
    ['quota_exceeded', { quota: 5 }],
  ])('answers %s at exactly the limit, across processes, and meters what it admitted', async (code, limit) => {
    const { id, call, state } = await developer({ plan: 'free', ...limit });
    const answers = await Promise.all(Array.from({ length: 12 }, () => call('list_recent_changes')));
    const refused = answers.filter(({ status }) => status !== 200);
    expect(refused).toMatchObject(
      Array(7).fill({ status: 429, body: { code }, retryAfter: expect.stringMatching(/^\d+$/) }),
    );
    expect(Object.values((await state())?.usage ?? {})).toEqual([{ list_recent_changes: 5 }]);
    expect((await keys.calls(id, { limit: 50 })).items).toHaveLength(12);
    await owner.query('update bridle.public_keys set minute_ends = now() where id = $1', [id]);
    await owner.query("update bridle.public_usage set month = '2020-01' where key_id = $1", [id]);
    expect((await call('list_recent_changes')).status).toBe(200);
  });

  test('suspends a key for enumeration, and not for repeating one mistake', async () => {
    const { id, call, state } = await developer();
    const probe = async (n: number) => (await call('get_doc', { key: `guess${n}` })).status;
    const statuses = await Promise.all(
      Array.from({ length: PROBES_PER_HOUR + 9 }, (_, n) => probe(n % PROBES_PER_HOUR)),
    );
    expect(new Set(statuses)).toEqual(new Set([404]));
    expect((await call('search_docs', { query: 'x', tenant: 'a' })).body.code).toBe('key_suspended');
    expect((await call('list_recent_changes')).status).toBe(403);
    expect(await state()).toMatchObject({ status: 'suspended', suspendedFor: 'enumeration' });
    expect(await command('keys', 'reinstate', id)).toMatchObject({ status: 'active' });
    expect(await probe(99)).toBe(404);
  });

  test('suspends a key for scraping, and withholds the page that passes the threshold', async () => {
    await owner.query(`
      insert into bridle.knowledge (tenant, domain, key, content)
      select '', 'document', 'bulk' || n, '{"kind":"document","plane":"public","title":"Bulk","claims":[]}'
      from generate_series(1, 1100) n`);
    const { call, state } = await developer({ plan: 'free' });
    await call('list_recent_changes', { limit: 50 });
    let shown = 0;
    let page = await call('list_recent_changes', { limit: 50 });
    for (; page.status === 200; page = await call('list_recent_changes', { limit: 50, cursor: page.body.next })) {
      shown += page.body.documents.length;
    }
    expect([shown, page.body.code]).toEqual([PLANS.free.documentsPerHour, 'key_suspended']);
    expect(await state()).toMatchObject({ suspendedFor: 'scraping' });
  });

  test("keeps a session's document out of the catalog, under its subject's id", async () => {
    const { id } = await bridle.run('Hello', { subject: { id: 'c-9' } });
    await bridle.operator.sessions.close(id);
    const key = `agent_harness_session.${id}`;
    expect(await owner.query("select key from bridle.knowledge where subject_id = 'c-9'")).toEqual([{ key }]);
    expect((await (await developer()).call('get_doc', { key })).status).toBe(404);
  });

  test('audits a call for 60 days, and keeps its usage for longer', async () => {
    const { id, call, state } = await developer();
    for (const days of [61, 59]) {
      await call('get_doc', { key: `day${days}` });
      const age = 'update bridle.public_calls set at = now() - make_interval(days => $1) where args like $2';
      await owner.query(age, [days, `%day${days}%`]);
    }
    await (await start()).close();
    expect((await keys.calls(id, { limit: 9 })).items).toMatchObject([
      { tool: 'get_doc', args: '{"key":"day59"}', outcome: 'not_found' },
    ]);
    expect((await state())?.callsThisMonth).toBe(2);
  });

  test('creates, lists and revokes a key by command, and stores only its hash', async () => {
    const create = ['public', 'keys', 'create', 'Dana', '--plan', 'standard', '--rate', '7'];
    const { stdout, stderr } = await project.run(create, { env: bridle.installation.env });
    const [key, [id]] = [stdout.trim(), stderr.match(/pub_\w+/)];
    expect((await caller(key)('list_recent_changes')).status).toBe(200);
    expect((await command('keys')).items).toContainEqual(
      expect.objectContaining({ id, developer: 'Dana', plan: 'standard', callsPerMinute: 7, callsThisMonth: 1 }),
    );
    expect(JSON.stringify(await owner.query('select * from bridle.public_keys'))).not.toContain(key);
    await command('keys', 'revoke', id);
    expect((await caller(key)('list_recent_changes')).status).toBe(401);
    await expect(keys.reinstate(id)).rejects.toThrow('is revoked');
  });
});
