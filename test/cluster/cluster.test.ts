import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Connection, Client as TemporalClient } from '@temporalio/client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../client/index.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { readinessOf } from '../../workers/readiness.ts';
import { rebuildOffline } from '../../workers/rebuild.ts';
import { ensureSearchAttributes } from '../../workers/temporal/connect.ts';
import { auditAll, collect } from '../support/audit.ts';
import { startIdentityProvider } from '../support/identity-provider.ts';
import { ON_POSTGRES, openDatabase } from '../support/installation.ts';
import { propose, useProvider } from '../support/scripts.ts';
import { latch, never, until } from '../support/waiting.ts';
import { watch } from '../support/watch.ts';
import { createCluster, newSigningKey } from './cluster.ts';

const provider = await useProvider();
const PROXY = 'https://bridle.example';
const corp = await startIdentityProvider();
corp.serve(PROXY);
afterAll(corp.close);

describe.runIf(ON_POSTGRES)('two API processes and three workers', () => {
  let cluster: Awaited<ReturnType<typeof createCluster>>;
  let apis: Awaited<ReturnType<typeof cluster.launch>>[];
  let workers: typeof apis;
  let operator: ReturnType<typeof createClient>;
  let admin: typeof operator;
  let temporal: Connection;
  let adminKey: string;
  let deafListener: Promise<unknown>;

  beforeAll(async () => {
    cluster = await createCluster(provider.model('anthropic'));
    temporal = Connection.lazy({ address: cluster.env.TEMPORAL_ADDRESS, channelArgs: { 'grpc.enable_http_proxy': 0 } });
    expect(await cluster.json('db', 'migrate')).toEqual({ from: 0, to: 2 });
    deafListener = listenInAnotherDatabase().catch((error) => error.message);
    const skills = join(cluster.installation.home, 'manners');
    mkdirSync(skills);
    writeFileSync(join(skills, 'SKILL.md'), '---\nname: manners\ndescription: How to talk\n---\nBe brief.');
    const more = { skills, console: { origins: [PROXY] }, oidc: corp.config({ recheckEvery: '1s' }) };
    const env = { MORE_CONFIG: JSON.stringify(more), BRIDLE_DATABASE_POOL_SIZE: '4' };
    const worker = (audiences: string) => ['worker', '--audience', audiences];
    const commands = [
      ['serve', '--drain-delay', '1'],
      ['serve'],
      ...['operator', 'operator', 'operator,federal'].map(worker),
    ];
    const [{ key }, ...all] = await Promise.all([
      cluster.json('db', 'admin-key', 'ada'),
      // As in the middle of a rotation, no process signs with another's key.
      ...commands.map((args) => cluster.launch(args, { ...env, BRIDLE_SIGNING_KEY: newSigningKey() })),
    ]);
    [adminKey, apis, workers] = [key, all.slice(0, 2), all.slice(2)];
    admin = createClient({ url: apis[1].url, apiKey: key });
    const { key: apiKey } = await admin.keys.create({ actor: 'otto', role: 'operator' });
    operator = createClient({ url: apis[0].url, apiKey });
  });
  afterAll(() => Promise.all([cluster.remove(), temporal.close()]));

  /** It hears no more there than behind a transaction pooler. That takes a timeout, so it runs beside the tests. */
  async function listenInAnotherDatabase() {
    const listenUrl = process.env.BRIDLE_DATABASE_URL;
    const database = await connectPostgres(cluster.env.BRIDLE_DATABASE_URL, console, { listenUrl });
    await database.listen('deaf', console.log, console.log).finally(database.close);
  }

  const reaches = (id: string, status: string) => until(async () => (await admin.sessions.get(id)).status === status);

  async function approve(sessionId: string) {
    const { id, digest } = await until(async () => (await admin.proposals.list({ sessionId })).items[0]);
    await admin.proposals.decide(id, { decision: 'approve', digest });
  }

  test('are ready, and keep nothing on disk', async () => {
    for (const each of [...apis, ...workers]) expect(await each.ready()).toEqual({ ok: true });
    expect(readdirSync(cluster.folder)).toEqual(['node_modules']);
    expect((await fetch(`${workers[0].url}/v1/sessions`)).status).toBe(404);
  });

  test('are ready under a later schema only if it says that it serves them', async () => {
    const database = await openDatabase(cluster.installation);
    onTestFinished(() => database.script('delete from bridle.migrations where version = 3').finally(database.close));
    await database.script('insert into bridle.migrations (version) values (3)');
    for (const each of [apis[0], workers[0]]) expect((await each.ready()).detail).toMatch(/version 3.*Upgrade Bridle/);
    await database.script('update bridle.migrations set serves_from = 2 where version = 3');
    expect(await workers[0].ready()).toEqual({ ok: true });
  });

  test('need Temporal to be ready for work, and not for requests', async () => {
    const database = await openDatabase(cluster.installation);
    onTestFinished(database.close);
    const readiness = readinessOf(
      database,
      { withDeadline: () => Promise.reject(new Error('Refused')) },
      'a public key',
    );
    await expect(readiness.check()).rejects.toThrow('Temporal does not answer');
    await expect(readiness.checkForRequests()).resolves.toBeUndefined();
  });

  test('starts that overlap register a search attribute once', async () => {
    const namespace = `fresh-${Date.now()}`;
    await temporal.workflowService.registerNamespace({
      namespace,
      workflowExecutionRetentionPeriod: { seconds: 86_400 },
    });
    await until(() => temporal.workflowService.countWorkflowExecutions({ namespace }));
    const database = await openDatabase(cluster.installation);
    onTestFinished(database.close);
    const ensure = () =>
      ensureSearchAttributes(temporal, namespace, ['One', 'Two'], (work) => database.exclusively('test', work));
    expect(await Promise.all([ensure(), ensure(), ensure(), ensure()])).not.toContain(false);
    const { config } = await temporal.workflowService.describeNamespace({ namespace });
    expect(Object.values(config.customSearchAttributeAliases).sort()).toEqual(['One', 'Two']);
  });

  test("propose the folder's skill once, and leave it to a reviewer", async () => {
    expect(await admin.skills.list()).toMatchObject({
      items: [{ name: 'manners', active: null, latest: { version: 1, status: 'passed' } }],
    });
  });

  test('a revoked key is refused on both, with its sign-in, and their streams end', async () => {
    const { id, key } = await admin.keys.create({ actor: 'otto', role: 'operator' });
    const { sessions } = createClient({ url: apis[0].url, apiKey: key });
    const session = await sessions.create();
    const signedIn = await fetch(`${apis[0].url}/v1/sign-in`, {
      method: 'POST',
      headers: { authorization: `Bearer ${key}` },
    });
    const browser = {
      cookie: signedIn.headers.get('set-cookie').split(';')[0],
      'bridle-csrf': (await signedIn.json()).csrfToken,
      'bridle-key-id': id,
    };
    const followed = [
      [`/v1/sessions/${session.id}/events`, { authorization: `Bearer ${key}` }],
      ['/v1/changes', browser],
    ];
    const openAll = () =>
      Promise.all(
        apis.flatMap(({ url }) =>
          followed.map(([path, headers]) =>
            fetch(url + path, { headers: { ...headers, accept: 'text/event-stream' } }),
          ),
        ),
      );
    const streams = await openAll();
    expect(streams.map(({ status }) => status)).toEqual([200, 200, 200, 200]);

    await admin.keys.revoke(id);
    await Promise.all(streams.map((stream) => stream.text()));
    for (const refused of await openAll())
      expect(await refused.json()).toMatchObject({ status: 401, detail: 'The key of otto was revoked by an admin' });
    await admin.sessions.close(session.id).then(() => reaches(session.id, 'closed'));
  });

  test('a single sign-on holds on both, is refreshed by one at a time, and ends on both with its streams', async () => {
    corp.people.set('fay', { org: 'default', groups: 'approvers' });
    const urls = apis.map(({ url }) => url);
    const [kept, left] = [await corp.signIn('fay', PROXY, urls), await corp.signIn('fay', PROXY, urls)];
    const follow = ({ at }) =>
      Promise.all(urls.map((url) => collect(at(url).overviews.changes()).catch(({ message }) => message)));
    const [ofKept, ofLeft] = [follow(kept), follow(left)];
    // The provider ends a grant whose refresh token is used twice.
    await until(async () => (await Promise.all(urls.map((url) => kept.at(url).me()))) && corp.state.refreshes >= 4);

    await left.client.signIn.end();
    expect(await ofLeft).toEqual(urls.map(() => 'Your sign-in has ended'));
    expect((await kept.client.me()).id).toBe('oidc:corp:fay');
    const database = await openDatabase(cluster.installation);
    onTestFinished(database.close);
    const stored = await database.query('select * from bridle.sso_sign_ins');
    expect([stored.length, JSON.stringify(stored)]).toEqual([1, expect.not.stringContaining(kept.csrfToken)]);
    corp.people.delete('fay');
    expect(await ofKept).toEqual(urls.map(() => 'Corp has ended your sign-in'));
  });

  test('a kill switch that is set on one holds on the workers, even for a proposal that already waits', async () => {
    const begin = async (id: string) => {
      const script = provider.script(propose('pay', { id }), 'Done.');
      const session = await operator.sessions.create({ input: script.input, wait: true });
      return { ...session, script, paid: () => cluster.payers(id).length };
    };
    const waiting = await Promise.all(['off-1', 'off-2', 'off-3'].map(begin));
    await admin.switches.set({ target: 'tool:pay', off: true });
    expect((await operator.switches.list()).items).toMatchObject([{ target: 'tool:pay', off: true }]);
    for (const { id } of waiting) await approve(id);
    const all = [...waiting, await begin('off-new')];
    for (const { id, script, paid } of all) {
      await reaches(id, 'idle');
      expect([paid(), script.results().at(-1)]).toEqual([0, expect.stringContaining('An admin has switched this off')]);
    }

    await createClient({ url: apis[0].url, apiKey: adminKey }).switches.set({ target: 'tool:pay', off: false });
    const again = await begin('on');
    await approve(again.id);
    await until(again.paid);
    for (const { id } of [...all, again]) await admin.sessions.close(id).then(() => reaches(id, 'closed'));
  });

  test('a session that starts on one is approved and streamed on the other, while its worker drains', async () => {
    const script = provider.script(propose('pay', { id: 'a', held: true }), { text: 'Pai', holdAfterText: never });
    const { id } = await operator.sessions.create({ input: script.input });
    const screen = watch(admin, id);
    await approve(id);
    const pid = await until(() => cluster.payers('a')[0]);
    const payer = workers.find(({ child }) => child.pid === pid);

    const drained = payer.drain();
    await until(async () => (await payer.ready()).detail === 'This process is shutting down');
    cluster.release('a');
    expect(await drained).toMatchObject({ code: 0 });
    await until(() => screen.text() === 'Pai');
    expect(script.results().at(-1)).toContain('paid');
    expect(cluster.payers('a')).toEqual([pid]);
    await operator.sessions.stop(id);
    await reaches(id, 'idle');
  });

  test('`db revive` takes up a session whose workflow is lost', async () => {
    const lost = latch();
    const script = provider.script(() => lost.opened.then(() => propose('pay', { id: 'b' })), 'Paid.');
    const { id } = await operator.sessions.create({ input: script.input });
    await until(() => script.requests.length);
    await new TemporalClient({ connection: temporal }).workflow.getHandle(id).terminate();
    lost.open();
    await until(async () =>
      (await admin.sessions.events(id)).items.some(({ type }) => type === 'agent.model_responded'),
    );

    expect((await admin.sessions.get(id)).status).toBe('running');
    expect(await cluster.json('db', 'revive', '--database-intact')).toEqual({ sessions: 2 });
    await reaches(id, 'awaiting_approval');
    await approve(id);
    await reaches(id, 'idle');
    expect(cluster.payers('b')).toHaveLength(1);
  });

  test('after a restore, `db revive` holds the effect of a proposal that was pending', async () => {
    const { input } = provider.script(propose('pay', { id: 'restored' }), 'Paid.');
    const { id } = await operator.sessions.create({ input, wait: true });
    await cluster.json('db', 'revive');
    await approve(id);
    await reaches(id, 'needs_review');
    const [letter] = (await admin.deadLetters.list({ sessionId: id })).items;
    await admin.deadLetters.resolve(letter.id, { action: 'supply', result: 'Paid before the restore' });
    await reaches(id, 'idle');
    expect(cluster.payers('restored')).toHaveLength(0);
  });

  test('an audience with no worker waits with a warning, and an effect that outlasts a drain fails it', async () => {
    const { input } = provider.script(propose('pay', { id: 'c', held: true }), () => never);
    const { id } = await operator.sessions.create({ input, audience: 'customer', subject: { id: 'c-1' } });
    expect(await apis[0].printed('No worker serves this audience')).toContain('"audience":"customer"');

    const worker = await cluster.launch(['worker', '--audience', 'customer', '--drain-timeout', '1']);
    await approve(id);
    await until(() => cluster.payers('c')[0]);
    expect(await worker.drain()).toMatchObject({ code: 1, stdout: expect.stringContaining('drain_timeout') });
  });

  test('an API that drains ends its waits and streams, and the other finishes what it accepted', async () => {
    const answer = latch();
    const script = provider.script(() => answer.opened.then(() => 'Hello.'));
    const { id } = await operator.sessions.create();
    const waiting = operator.sessions.send(id, { input: script.input, wait: true });
    const headers = { authorization: `Bearer ${adminKey}`, accept: 'text/event-stream' };
    const stream = await fetch(`${apis[0].url}/v1/sessions/${id}/events`, { headers });
    await until(() => script.requests.length);

    const drained = apis[0].drain();
    await until(async () => (await apis[0].ready()).status === 503);
    expect(await waiting).toMatchObject({ status: 'running' });
    expect(await stream.text()).toContain('agent.message_received');
    expect(await drained).toMatchObject({ code: 0 });
    answer.open();
    await reaches(id, 'idle');
  });

  test('keep the database from being rebuilt', async () => {
    await expect(rebuildOffline(cluster.env)).rejects.toThrow(/Stop every one first/);
  });

  test('a listener that hears nothing is refused', async () => {
    expect(await deafListener).toMatch(/none arrived.*BRIDLE_DATABASE_LISTEN_URL/);
  });

  test('every session replays, and every process ends with 0', async () => {
    await auditAll(admin);
    const running = [...apis, ...workers].filter(({ child }) => child.exitCode === null);
    for (const { code, stderr } of await Promise.all(running.map(({ drain }) => drain()))) {
      expect(code).toBe(0);
      expect(stderr).not.toMatch(/"level":(50|"error")/);
    }
  });
});
