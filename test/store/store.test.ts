import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { afterAll, expect, test } from 'vitest';
import { FROM_API } from '../../core/events.ts';
import { holdArtifact, listArtifacts, putArtifact, readArtifact, UPLOADER_PREFIX } from '../../store/artifacts.ts';
import { openStore } from '../../store/index.ts';
import { LATEST } from '../../store/journal.ts';
import { newInstallation, openDatabase } from '../support/installation.ts';

const installation = await newInstallation();
const database = await openDatabase(installation);
afterAll(() => database.close().then(installation.remove));

/** Each has its own cache and its own key, as a process does. */
const newStore = (over = database) => openStore(over, generateKeyPairSync('ed25519').privateKey, console);
const [one, two] = await Promise.all([newStore(), newStore()]);

const identity = {
  ...{ actor: 'operator', agent: 'default', audience: 'operator', routeId: 'api', entryChannel: 'web', dataPlanes: [] },
  ...{ parentSessionId: null, previousSessionId: null, correlationId: null, subject: null, metadata: {} },
  ...{ idleTimeoutMs: 1000, nonce: 'nonce' },
};

async function newSession(id: string) {
  const ref = { tenant: 'default', id };
  await one.journal.create(ref, identity, []);
  return ref;
}

const say = ({ journal }, ref, text: string) =>
  journal.withSession(ref, 0, (session, append) =>
    append(FROM_API, { type: 'agent.message_received', data: { turnId: `t${session.seq}`, actor: 'operator', text } }),
  );
const inputs = ({ journal }, ref) =>
  journal.withSession(ref, LATEST, ({ turns }) => [...turns.values()].map(({ input }) => input));

test('two stores that migrate at once share one installation', () => {
  expect(one.installationId).toBe(two.installationId);
});

test('writers with stale caches lose no commit and agree on the order', async () => {
  const ref = await newSession('RACE');
  const texts = Array.from({ length: 20 }, (_, index) => `message ${index}`);
  await Promise.all(texts.map((text, index) => say(index % 2 ? one : two, ref, text)));

  expect((await inputs(one, ref)).sort()).toEqual(texts.toSorted());
  expect(await inputs(two, ref)).toEqual(await inputs(one, ref));
});

test('in a burst of commits, each writer learns its own outcome', async () => {
  const create = (index: number) =>
    one.journal.create({ tenant: 'default', id: `BURST${300 - index}` }, identity, [], `key ${index % 200}`);
  const created = await Promise.all(Array.from({ length: 300 }, (_, index) => create(index)));

  const rows = await database.query("select id from bridle.sessions where id like 'BURST%'");
  const winners = created.flatMap((won, index) => (won ? [`BURST${300 - index}`] : []));
  expect(winners).toHaveLength(200);
  expect(rows.map(({ id }) => id).sort()).toEqual(winners.sort());
});

test('a commit that fails leaves nothing behind in the cache', async () => {
  let down = false;
  const flaky = await newStore({
    ...database,
    query: (sql, params) => (down ? Promise.reject(new Error('Down')) : database.query(sql, params)),
  });
  const ref = await newSession('FLAKY');
  await say(flaky, ref, 'before');
  down = true;
  await expect(say(flaky, ref, 'lost')).rejects.toThrow('Down');
  down = false;
  await say(flaky, ref, 'after');

  expect(await inputs(flaky, ref)).toEqual(['before', 'after']);
});

test('the chain holds no text: that is in bodies, which can be erased', async () => {
  await say(one, await newSession('BODIES'), 'zq-private');
  const holding = async (table: string) =>
    (await database.query(`select 1 from bridle.${table} t where t::text like '%zq-private%'`)).length;

  expect(await Promise.all(['events', 'sessions', 'outbox', 'operational_memory'].map(holding))).toEqual([0, 0, 0, 1]);
});

test('a signature by any key of the installation verifies, and only for its statement', async () => {
  const signature = one.keyring.sign('statement');
  const [keyId, bytes] = signature.split('.');

  expect(await two.keyring.verify('statement', signature)).toBe(true);
  expect(await two.keyring.verify('another', signature)).toBe(false);
  for (const forged of [undefined, '', keyId, `${keyId}.AAAA`, `unknown.${bytes}`]) {
    expect(await two.keyring.verify('statement', forged)).toBe(false);
  }
});

test('a database from a later release is refused', async () => {
  await database.script('insert into bridle.migrations (version) values (999)');
  await expect(newStore()).rejects.toThrow(/schema version 999.*Upgrade Bridle/);
  await database.script('delete from bridle.migrations where version = 999');
});

test('a large artifact comes back whole, and an upload expires unless a session holds it', async () => {
  const scope = one.scope('default');
  const [kept, loose] = [2_000_000, 10].map((bytes) => ({ content: randomBytes(bytes), mediaType: 'audio/wav' }));
  const uploader = { id: `${UPLOADER_PREFIX}someone` };
  const [large, small] = await Promise.all([kept, loose].map((file) => putArtifact(scope, uploader, file)));
  await holdArtifact(scope, await newSession('FILES'), large);

  await one.expireUploads(new Date(Date.now() - 60_000));
  expect(await listArtifacts(scope, uploader.id)).toHaveLength(2);
  await one.expireUploads(new Date(Date.now() + 60_000));
  expect(await holdArtifact(scope, uploader, small)).toBe(false);
  expect((await readArtifact(scope, 'FILES', large.hash)).content.equals(kept.content)).toBe(true);
  expect(await readArtifact(one.scope('other'), 'FILES', large.hash)).toBeUndefined();
});
