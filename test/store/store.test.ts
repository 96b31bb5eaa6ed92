import { generateKeyPairSync, randomBytes, randomUUID } from 'node:crypto';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { FROM_API } from '../../core/events/index.ts';
import { fingerprintOf } from '../../core/events/signatures.ts';
import { NOTHING } from '../../core/types/budget.ts';
import { holdArtifact, listArtifacts, putArtifact, readArtifact, UPLOADER_PREFIX } from '../../store/artifacts.ts';
import { batched } from '../../store/batched.ts';
import { openStore } from '../../store/index.ts';
import { LATEST } from '../../store/journal.ts';
import { withdrawKey } from '../../store/keyring.ts';
import { listSigningKeys } from '../../store/records.ts';
import { moveSpend, readSpend } from '../../store/spend.ts';
import { rulesOfBuild } from '../../workers/features.ts';
import { newInstallation, openDatabase } from '../support/installation.ts';

const installation = await newInstallation();
const database = await openDatabase(installation);
afterAll(() => database.close().then(installation.remove));

/** Each has its own cache and its own key, as a process does. */
const newStore = (over = database) =>
  openStore(over, generateKeyPairSync('ed25519').privateKey, console, rulesOfBuild());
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

test('a key that is withdrawn vouches for nothing, in a process that has verified with it too', async () => {
  const { keyring } = await newStore();
  const [signature, fingerprint] = [keyring.sign('statement'), fingerprintOf(keyring.publicKey)];
  expect(await two.keyring.verify('statement', signature)).toBe(true);
  await withdrawKey(database, fingerprint);

  expect(await two.keyring.verify('statement', signature)).toBe(false);
  expect(await two.keyring.verify('statement', one.keyring.sign('statement'))).toBe(true);
  expect((await listSigningKeys(one.scope(''))).filter(({ withdrawnAt }) => withdrawnAt)).toMatchObject([
    { fingerprint },
  ]);
  await expect(withdrawKey(database, 'unknown')).rejects.toThrow(/No signing key/);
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

test('many followers and many drafts cost few queries, and each gets only its own', async () => {
  let queries = 0;
  const counted = await newStore({ ...database, query: (sql, params) => ++queries && database.query(sql, params) });
  const refs = Array.from({ length: 250 }, (_, index) => ({ tenant: `tenant${index % 2}`, id: `DRAFT${index}` }));
  const fromStart = { attempt: 0, start: 0 };
  const texts = (sessions) =>
    Promise.all(sessions.map(async (ref) => (await counted.deltas.read(ref, 'd', fromStart)).map(({ text }) => text)));
  const drafts = refs.map((ref) => counted.deltas.open(ref, 'd'));
  for (const [index, draft] of drafts.entries()) draft.write(`"${index}"`);
  await expect.poll(() => texts(refs)).toEqual(refs.map((_, index) => [`"${index}"`]));
  const ref = await newSession('FOLLOWED');

  queries = 0;
  const everyone = (read) => Promise.all(refs.map(read));
  expect(await texts([refs[249], { ...refs[0], tenant: 'tenant1' }])).toEqual([['"249"'], []]);
  await everyone(() => counted.deltas.read(refs[0], 'd', fromStart));
  expect(await everyone(() => counted.following.head(ref))).toEqual(refs.map(() => ({ seq: 2, closed: false })));
  expect((await everyone(() => counted.following.events(ref, 0, 1))).flat()).toHaveLength(refs.length);
  expect(queries).toBe(4);
  await expect(counted.following.head({ ...ref, tenant: 'other' })).rejects.toMatchObject({ code: 'not_found' });

  for (const draft of drafts.slice(1)) draft.discard();
  await expect.poll(async () => (await texts(refs)).flat()).toEqual(['"0"']);
});

test('a follower that missed a notification is woken by its next check', async () => {
  const deaf = await newStore({ ...database, listen: async () => {} });
  const ref = await newSession('MISSED');
  await say(one, ref, 'unheard');
  const woken = new Promise((resolve) => onTestFinished(deaf.changes.watch(ref.id, resolve)));
  deaf.following.recheck(ref, 2);

  expect(await woken).toBe(false);
  expect(deaf.changes.head(ref.id)).toBe((await one.following.head(ref)).seq);
});

test('a batch that fails takes only its own calls with it, and a later call is not answered by an earlier batch', async () => {
  const batches: { asks: string; resolve(answers: string[]): void; reject(error: Error): void }[] = [];
  const ask = batched((asks) => new Promise((resolve, reject) => batches.push({ asks, resolve, reject })));
  const first = Promise.all([ask('a'), ask('b'), ask('a')]);
  await expect.poll(() => batches).toMatchObject([{ asks: '["a","b"]' }]);
  const later = ask('a');
  batches[0].reject(new Error('down'));
  await expect(first).rejects.toThrow('down');

  await expect.poll(() => batches[1]?.asks).toBe('["a"]');
  batches[1].resolve(['fresh']);
  expect(await later).toBe('fresh');
});

test('what a dead evaluation had reserved lapses into spend, though other calls go on', async () => {
  const [scope, day] = [one.scope('spender'), '2030-01-01'];
  const [dead, alive] = [randomUUID(), randomUUID()];
  const amount = (usd: number) => ({ ...NOTHING, usd, tokens: usd * 10 });
  const hold = (holder: string, usd: number, forMs: number) =>
    moveSpend(scope, holder, {
      day,
      used: amount(usd),
      held: amount(usd),
      until: new Date(Date.now() + forMs).toISOString(),
    });
  const settle = (holder: string, usd: number) => moveSpend(scope, holder, { day, used: NOTHING, held: amount(-usd) });
  await hold(dead, 3, -120_000);
  await hold(alive, 2, 120_000);
  expect(await readSpend(scope, day, '')).toMatchObject({ spent: amount(3), held: amount(2) });
  // It was only frozen.
  await settle(dead, 3);
  expect(await readSpend(scope, day, '')).toMatchObject({ spent: amount(3), held: amount(2) });
  await settle(alive, 2);
  expect(await readSpend(scope, day, '')).toMatchObject({ spent: amount(5), held: NOTHING });
  expect(await scope.query('select holder from bridle.holds where tenant = $1', [])).toEqual([{ holder: alive }]);
});
