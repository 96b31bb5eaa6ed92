import { readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { watchGrant } from '../../api/grant.ts';
import { createClient, type NewKey, paginate } from '../../client/index.ts';
import { createActors } from '../../store/actors.ts';
import { collect } from '../support/audit.ts';
import { useHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { until } from '../support/waiting.ts';
import { skipAhead } from './clock.ts';
import { desk } from './desk.ts';

const config = desk({ tenants: { acme: { roles: { qc: { tools: ['weigh'] } } } } });
const bridle = await useHarness(config);

const clientOf = ({ key }: { key: string }) => createClient({ url: bridle.url, apiKey: key });
const make = (body: NewKey) => bridle.admin.keys.create(body);
const statusOf = async (key: string) => (await send(bridle, 'GET /v1/me', { key })).status;
const listed = () => collect(paginate((cursor) => bridle.admin.keys.list({ cursor, limit: 2 })));

test('each tenant has four keys, which are four actors', async () => {
  for (const role of ['operator', 'reviewer', 'auditor', 'admin']) {
    expect(await bridle[role].me()).toEqual({ tenant: 'default', id: role, role });
    expect(await bridle.tenants.acme.clients[role].me()).toEqual({ tenant: 'acme', id: role, role });
  }
});

test('a key is shown once, even to a repeated request', async () => {
  const body = { actor: 'ada@example.com', role: 'auditor' } as const;
  const { key, ...made } = await bridle.admin.keys.create(body, { idempotencyKey: 'once' });
  await expect(bridle.admin.keys.create(body, { idempotencyKey: 'once' })).rejects.toMatchObject({
    code: 'idempotency_key_reused',
    message: expect.stringContaining(made.id),
  });

  expect(made).toMatchObject({ status: 'active', createdBy: 'admin', expiresAt: null });
  expect((await listed()).filter(({ actor }) => actor === body.actor)).toEqual([made]);
  expect(await statusOf(key)).toBe(200);
});

test('expertise routes a proposal, and two keys of one actor are one reviewer', async () => {
  const expert = (actor: string) => make({ actor, role: 'reviewer', expertise: ['finance'] }).then(clientOf);
  const [fay, fayAgain, gus] = await Promise.all(['fay', 'fay', 'gus'].map(expert));
  const { id, digest } = await bridle.proposal((await bridle.run('write_off A1')).id);
  const approve = ({ proposals }) => proposals.decide(id, { decision: 'approve', digest });

  await expect(approve(bridle.reviewer)).rejects.toMatchObject({ code: 'forbidden' });
  expect((await approve(fay)).status).toBe('pending');
  await expect(approve(fayAgain)).rejects.toMatchObject({ code: 'already_decided' });
  expect((await approve(gus)).status).toBe('approved');
});

test("a work role selects the tenant's configuration", async () => {
  const { admin } = bridle.tenants.acme.clients;
  const inspector = clientOf(await admin.keys.create({ actor: 'ivy', role: 'operator', workRole: 'qc' }));
  const { id } = await inspector.sessions.create({ input: 'look A1', wait: true });

  expect(await inspector.me()).toEqual({ tenant: 'acme', id: 'ivy', role: 'operator', workRole: 'qc' });
  expect((await admin.sessions.events(id)).items.find(({ type }) => type === 'agent.tool_refused')).toMatchObject({
    data: { code: 'unknown_tool', name: 'get_order' },
  });
});

test.each([
  [{ actor: 'bridle:policy' }, 'actor'],
  [{ actor: 'Bridle:subject' }, 'actor'],
  [{ actor: 'oidc:corp:ada' }, 'actor'],
  [{ actor: 'a b' }, 'actor'],
  [{ role: 'root' }, 'role'],
  [{ expiresIn: 'soon' }, 'expiresIn'],
  [{ expiresIn: 1e18 }, 'expiresIn'],
  [{ tenant: 'acme' }, 'tenant'],
])('%j is refused, naming %s', async (wrong, field) => {
  const { status, body } = await send(bridle, 'POST /v1/keys', { body: { actor: 'a', role: 'admin', ...wrong } });
  expect([status, body.detail]).toEqual([400, expect.stringContaining(field)]);
});

/** Resolves, once the stream is open, with the promise of all that it will carry. */
async function openStream(sessionId: string, key: string) {
  const headers = { authorization: `Bearer ${key}`, accept: 'text/event-stream' };
  const response = await fetch(`${bridle.url}/v1/sessions/${sessionId}/events`, { headers });
  expect(response.status).toBe(200);
  return { whole: response.text() };
}

test('a revoked key stops at once, with its open stream, and its actor keeps their other key', async () => {
  const [lost, spare] = await Promise.all([1, 2].map(() => make({ actor: 'lee', role: 'auditor' })));
  const { id } = await bridle.run('hello');
  const stream = await openStream(id, lost.key);

  const revoked = await bridle.admin.keys.revoke(lost.id);
  expect([await statusOf(lost.key), await statusOf(spare.key)]).toEqual([401, 200]);
  await bridle.say(id, 'afterwards');
  expect(await stream.whole).not.toContain('afterwards');
  expect(revoked).toMatchObject({ status: 'revoked', revokedBy: 'admin' });
  expect(await bridle.admin.keys.revoke(lost.id)).toEqual(revoked);
});

test('a key expires, with its open stream', async () => {
  const { id } = await bridle.run('hello');
  const brief = await make({ actor: 'temp', role: 'auditor', expiresIn: '1m' });
  const stream = await openStream(id, brief.key);
  skipAhead(60_000);
  expect(await stream.whole).toContain('retry');
  expect(await statusOf(brief.key)).toBe(401);
  expect((await listed()).find((key) => key.id === brief.id)?.status).toBe('expired');
});

test('across a restart', async () => {
  const path = join(bridle.installation.home, 'keys.json');
  const before = { ...bridle.keys, acme: bridle.tenants.acme.keys.admin };
  const made = await make({ actor: 'elsewhere', role: 'auditor' });
  for (const { id, actor } of await listed()) {
    if (actor === 'reviewer' || actor === 'operator') await bridle.admin.keys.revoke(id);
  }
  const file = JSON.parse(await readFile(path, 'utf8'));
  await writeFile(path, JSON.stringify({ ...file, default: { ...file.default, operator: undefined } }));

  await bridle.restart({
    config: { ...config, tenants: {} },
    async whileDown({ actors }, database) {
      const stored = JSON.stringify(await database.query('select * from bridle.actors'));
      expect(stored, 'only hashes are stored').not.toContain('brk_');

      const holds = async () => Boolean(await actors.authenticate(made.key));
      let ended = false;
      expect(await holds()).toBe(true);
      const unwatch = watchGrant(actors, { keyId: made.id, expiresAt: Number.POSITIVE_INFINITY, holds }, () => {
        ended = true;
      });
      await createActors(database).revoke({ tenant: 'default', id: 'admin', role: 'admin' }, made.id);
      await until(() => ended).finally(unwatch);
      expect(await holds(), "another process's revocation is found").toBe(false);
    },
  });

  expect(await statusOf(before.reviewer), 'a revoked role key stays revoked').toBe(401);
  expect(bridle.logs).toContainEqual(
    expect.objectContaining({ fields: { tenant: 'default', role: 'reviewer', path } }),
  );
  expect([await statusOf(before.operator), await statusOf(bridle.keys.operator)], 'one is replaced').toEqual([
    401, 200,
  ]);
  expect(await statusOf(before.acme), 'a tenant that left the config has no access').toBe(403);
  expect([bridle.keys.admin, (await stat(path)).mode & 0o777]).toEqual([before.admin, 0o600]);
});
