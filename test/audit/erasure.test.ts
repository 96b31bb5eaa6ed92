import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { encodeTime, ulid } from 'ulid';
import { afterAll, expect, test } from 'vitest';
import { verifyBundle } from '../../audit/verify.ts';
import { partyOf } from '../../core/types/budget.ts';
import { TransportError } from '../../index.ts';
import { PROJECTIONS } from '../../store/rebuild.ts';
import { resolveConfig } from '../../workers/features.ts';
import { rebuild } from '../../workers/rebuild.ts';
import { EXPECTED } from '../access/route-table.ts';
import { createProject } from '../cli/bridle.ts';
import { collect } from '../support/audit.ts';
import { send } from '../support/http.ts';
import { newHome, ON_POSTGRES } from '../support/installation.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, throws } from '../support/stubs.ts';
import { until } from '../support/waiting.ts';
import { closeAndArchive, eventfulSession, shop, startOpenHarness } from './shop.ts';

const endpoint = createServer((_, response) => response.writeHead(410).end()).listen(0, '127.0.0.1');
await once(endpoint, 'listening');
afterAll(() => void endpoint.close());
const provider = await useProvider();
const skills = await newHome();
await writeFile(join(skills, 'SKILL.md'), '---\nname: any\ndescription: Its turns are scored\n---');
const config = {
  ...shop(provider),
  skills,
  audiences: { customer: { retention: '30d' } },
  budgets: { subjectDay: { steps: 500 } },
  webhooks: [
    { url: `http://127.0.0.1:${endpoint.address().port}`, secret: `whsec_${Buffer.alloc(32).toString('base64')}` },
  ],
};
const { bridle, database, store } = await startOpenHarness(config);
afterAll(() => bridle.close());
const project = await createProject({ BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.admin });
afterAll(project.remove);
const { admin } = bridle;

const TABLES = (await database.query("select tablename from pg_tables where schemaname = 'bridle' order by 1")).map(
  ({ tablename }) => tablename,
);

/** The tables, and the kinds of erasable row, in which the text stands. */
async function holding(text: string): Promise<string[]> {
  const searches = TABLES.map(
    (table) =>
      `select ${table === 'operational_memory' ? 'kind' : `'${table}'`} as place from bridle.${table} t where t::text ilike $1`,
  );
  return (await database.query(`${searches.join(' union ')} order by 1`, [`%${text}%`])).map(({ place }) => place);
}

const verdictOf = async (id: string) => (await verifyBundle(await admin.sessions.export(id))).verdict;

/** Calls each route that takes a session's id or its customer's token, and gives the statuses. */
async function statusesOfRoutes(id: string, token: string, digest = 'x') {
  const bodies = {
    'sessions/:id/messages': { input: 'hi' },
    'customer/messages': { text: 'hi' },
    replies: { text: 'hi' },
    credentials: { credentials: { repo: 'token' } },
    result: { result: 'here' },
    'raised-events': { name: 'paid' },
    feedback: { rating: 'up' },
    redactions: { seqs: [2] },
    budget: { caps: { usd: 99 } },
    'confirmations/:id': { decision: 'confirm', digest },
  };
  const routes = Object.keys(EXPECTED).filter((route) => /\/v1\/(sessions\/:id|customer\/\w)/.test(route));
  const statuses = routes.map(async (route) => {
    const body = route.startsWith('POST')
      ? (Object.entries(bodies).find(([end]) => route.endsWith(end))?.[1] ?? {})
      : undefined;
    const key = route.includes('/customer/') ? token : undefined;
    return [
      route,
      (
        await send(
          bridle,
          route
            .replace(':id', id)
            .replace(':seq', '7')
            .replace(':page', '1')
            .replace(':callId', 'call_1')
            .replace(':label', 'e1')
            .replace(':hash', '0'.repeat(64)),
          { body, key },
        )
      ).status,
    ];
  });
  return Object.fromEntries(await Promise.all(statuses));
}

const paying = (order: object) =>
  provider.script(call('look', order), propose('pay', { ...order, cents: 5 }, ['e2']), 'Done.').input;
const mailing = (to: string, reply: string) =>
  provider.script(propose('mail', { ...stub().args, customer: `${to}@example.com` }), reply);

test('one call exports a subject, one erases it from every table, and what bound other people still does', async () => {
  const CANARY = 'canarina';
  const subject = { id: CANARY };
  const [first, other] = await Promise.all(
    [CANARY, 'bystander'].map((word) => eventfulSession(bridle, provider, word)),
  );
  await closeAndArchive(bridle, first.id);
  await admin.sessions.rate(first.id, { rating: 'down', comment: CANARY });
  await admin.sessions.replay(first.id);
  const chat = await bridle.run(mailing(CANARY, 'It is sent [e2].').input, { subject, audience: 'customer' });
  const { token } = await admin.sessions.customerToken(chat.id);
  const waiting = await bridle.run(paying(first.order), { subject });
  const { ids } = await admin.memories.write({ items: [{ text: `${CANARY} is allergic to nuts`, subjectId: CANARY }] });
  await admin.memories.correct(ids[0], { text: `${CANARY} is allergic to figs` });
  const claims = [{ text: `${CANARY} buys quinces.`, sources: [{ type: 'uri', uri: 'https://example.com' }] }];
  await admin.documents.write({ key: 'profile', kind: 'entity_profile', about: CANARY, title: CANARY, claims });
  await send(bridle, 'POST /v1/budgets', { body: { subjectId: CANARY, caps: { steps: 900 }, reason: CANARY } });
  const evaluation = await admin.evals.start({
    scenarios: [
      { name: 'greeting', subject, input: provider.script(`Hello ${CANARY}.`).input, expect: { state: 'replied' } },
    ],
  });
  await until(async () => (await admin.evals.get(evaluation.id)).verdict !== 'running');
  const sessions = [first.id, chat.id, waiting.id];
  const bystander = await bridle.events(other.id);
  const spent = async () => (await send(bridle, 'GET /v1/budgets')).body;
  const spentBefore = await spent();
  // Another process has the session cached.
  const installation = { env: bridle.installation.env, home: await newHome(), remove: async () => {} };
  const second = ON_POSTGRES ? await startOpenHarness(config, { installation }) : undefined;
  const cachedThere = () => second?.store.journal.withSession({ tenant: 'default', id: first.id }, 0, () => true);
  await cachedThere();

  expect(await holding(CANARY)).toEqual([
    'actor_sessions',
    'body',
    'document_index',
    'eval_trial',
    'knowledge',
    'memory',
    'memory_index',
    'memory_version',
    'replay',
    'review_items',
    'sessions',
  ]);
  const exported = await admin.subjects.export({ subjectId: CANARY });
  expect(exported.sessions.map(({ session }) => session.id)).toEqual(sessions);
  expect([exported.documents.length, exported.replays.length]).toEqual([2, 1]);
  expect(exported.memories).toContainEqual(
    expect.objectContaining({ history: [expect.objectContaining({ text: `${CANARY} is allergic to nuts` })] }),
  );
  expect(JSON.stringify(exported)).not.toContain('bystander');

  expect((await project.run(['subjects', 'erase', CANARY])).code).toBe(2);
  expect(await project.json('subjects', 'erase', CANARY, '--yes')).toMatchObject({ sessions, documents: 1 });
  expect([await holding(CANARY), await holding(partyOf(CANARY))]).toEqual([[], []]);
  // A notice stays in the outbox until the next sweep confirms it.
  await expect
    .poll(() => holding(first.id), { timeout: 10_000 })
    .toEqual(['events', 'ledger', 'memory_index', 'remains', 'sessions']);
  expect(await admin.subjects.erase({ subjectId: CANARY })).toEqual({
    sessions: [],
    memories: 0,
    documents: 0,
    quotedIn: [],
  });
  expect([await bridle.events(other.id), await spent()]).toEqual([bystander, spentBefore]);
  if (second) {
    await until(() =>
      cachedThere().then(
        () => false,
        ({ code }) => code === 'erased',
      ),
    );
    await second.bridle.close();
  }

  expect(await Promise.all(sessions.map(verdictOf))).toEqual(['intact', 'intact', 'intact']);
  expect(await admin.sessions.get(waiting.id)).toMatchObject({
    status: 'closed',
    subject: null,
    erased: { reason: 'subject' },
  });
  expect((await collect(admin.sessions.stream(first.id)))[0]).toMatchObject({ seq: 1, erased: true });
  const statuses = await statusesOfRoutes(chat.id, token);
  expect(Object.entries(statuses).filter(([, status]) => ![200, 401, 410].includes(status))).toEqual([]);
  await expect(admin.proposals.get(first.proposalId)).rejects.toMatchObject({ status: 404 });
  await Promise.all(sessions.map((id) => bridle.temporal.workflow.getHandle(id).result()));

  const again = await bridle.run(paying({ id: first.order.id }), { subject: { id: 'newcomer' } });
  expect((await bridle.proposal(again.id)).held.reason).toBe('repeat');
  const mail = mailing('newcomer', 'Not sent.');
  await bridle.run(mail.input);
  expect(mail.results()).toEqual([expect.stringContaining('cap of 1 egress')]);
});

test("an erasure names the events of other sessions that were primed with the subject's memories", async () => {
  const { ids } = await admin.memories.write({ items: [{ text: 'The kumquat orchard belongs to oriana' }] });
  const { id } = await bridle.run(`Whose is the kumquat orchard? ${provider.script('I cannot say.').input}`);
  await admin.sessions.close(id);
  // Release 0.1.0 primed any session with a subject's memory.
  await database.query("update bridle.memory_index set subject_id = 'oriana' where id = $1", ids);

  const { quotedIn } = await admin.subjects.erase({ subjectId: 'oriana' });
  expect([quotedIn.map(({ sessionId }) => sessionId), await holding('oriana')]).toEqual([
    [id],
    expect.arrayContaining(['body']),
  ]);
  await admin.sessions.redact(id, { seqs: quotedIn.map(({ seq }) => seq) });
  expect(await holding('oriana')).toEqual([]);
});

test('an effect whose outcome is unknown holds up the erasure of its session alone', async () => {
  const subjectId = 'doubtful';
  const job = stub({ run: (attempt) => (attempt === 1 ? 'ok' : throws(new TransportError('lost'))()) });
  const done = await admin.sessions.create({ subject: { id: subjectId } });
  const { id, openDeadLetters } = await bridle.run(paying(job.args), { subject: { id: subjectId } });

  await expect(admin.subjects.erase({ subjectId })).rejects.toMatchObject({
    code: 'not_ready',
    problem: { open: [id], erased: { sessions: [done.id] } },
  });
  await admin.deadLetters.resolve(openDeadLetters[0], { action: 'skip' });
  expect([(await admin.subjects.erase({ subjectId })).sessions, await holding(subjectId)]).toEqual([[id], []]);
});

test('a redaction takes single bodies and all that quotes them, and a body without a tombstone fails', async () => {
  const SECRET = 'hunter@example.com';
  const { id } = await bridle.run(paying(stub().args), { subject: { id: 'careless' } });
  await bridle.say(id, `Remember that the login is ${SECRET} ${provider.script('Noted.').input}`);
  const { seq } = (await bridle.events(id)).findLast(({ type }) => type === 'agent.message_received');
  await expect(admin.sessions.redact(id, { seqs: [seq] })).rejects.toMatchObject({ code: 'not_ready' });
  await admin.sessions.close(id);
  await expect(admin.sessions.redact(id, { seqs: [2] })).rejects.toThrow('seqs: there is no event 2 that has a body');
  expect(await holding(SECRET)).toEqual(expect.arrayContaining(['body', 'knowledge', 'memory']));

  const tombstone = await project.json('sessions', 'redact', id, String(seq));
  bridle.tampered.add(id);
  expect([await holding(SECRET), await admin.sessions.redact(id, { seqs: [seq] })]).toEqual([[], tombstone]);
  expect((await admin.sessions.messages(id)).items.map(({ text }) => text).slice(1)).toEqual([
    'Done.',
    '[erased]',
    'Noted.',
  ]);
  const partly = { verdict: 'divergence_explained', cause: 'erasure', events: seq - 1 };
  expect([await admin.sessions.replay(id), await admin.sessions.replay(id, 'model_replay')]).toMatchObject([
    partly,
    partly,
  ]);
  expect(await verdictOf(id)).toBe('intact');
  expect(Math.max(...Object.values<number>(await statusesOfRoutes(id, 'none')))).toBe(410);

  await database.query("delete from bridle.operational_memory where kind = 'body' and id = $1", [`${id}/3`]);
  expect(await verdictOf(id)).toBe('failed');
});

test('retention is 7 years unless an audience sets its own, and runs from the close', async () => {
  const DAY_MS = 86_400_000;
  const [{ data: identity }] = await bridle.events((await admin.sessions.create()).id);
  const ages = [
    ['customer', 31, 31],
    ['customer', 31, 29],
    ['operator', 2556, 2556],
    ['operator', 2558, 2558],
  ];
  const ids = [];
  for (const [audience, startedDaysAgo, closedDaysAgo] of ages) {
    const id = encodeTime(Date.now() - startedDaysAgo * DAY_MS, 10) + ulid().slice(10);
    const close = { type: 'agent.session.close_requested', data: { actor: 'admin', reason: 'requested' } };
    await store.journal.create({ tenant: 'default', id }, { ...identity, audience, subject: { id: 'aged' } }, [close]);
    const closedAt = new Date(Date.now() - closedDaysAgo * DAY_MS);
    await database.query(
      "update bridle.sessions set summary = jsonb_set(summary::jsonb, '{updatedAt}', $2::text::jsonb) where id = $1",
      [id, JSON.stringify(closedAt)],
    );
    ids.push(id);
  }

  await admin.audit.upkeep();
  const reasons = await Promise.all(ids.map(async (id) => (await admin.sessions.get(id)).erased?.reason));
  expect(reasons).toEqual(['retention', undefined, undefined, 'retention']);
  await admin.subjects.erase({ subjectId: 'aged' });
  expect(() => resolveConfig({ ...config, audiences: { federal: { retention: 90 } } }, {})).toThrow(
    "audiences.federal.retention: must be at least '1d'",
  );
});

test('a rebuild recreates every projection as it was, erased sessions included', async () => {
  const OF_RECORD = ['events', 'knowledge', 'operational_memory', 'actors', 'migrations'];
  const IN_TRANSIT = [
    'outbox',
    'deltas',
    'unended_attempts',
    'outages',
    'holds',
    'webhook_deliveries',
    'slack_messages',
    'slack_changes',
    'customer_tokens',
    'sign_ins',
    'sso_sign_ins',
    'sso_rights',
    'grade_queue',
    'sms_outbox',
    'call_tries',
    'turn_waiters',
    'raised_events',
    'event_listeners',
    'jobs',
    'job_rows',
    'schedules',
    'schedule_configs',
    'credentials',
  ];
  const unaccounted = TABLES.filter((table) => ![...OF_RECORD, ...IN_TRANSIT, ...PROJECTIONS].includes(table));
  expect(
    unaccounted.filter((table) => !table.startsWith('public_')),
    'Rebuild it in store/rebuild.ts',
  ).toEqual([]);
  const [unlisted, listed] = await Promise.all(
    ['unlisted', 'listed'].map((id) => admin.sessions.create({ subject: { id } }, { idempotencyKey: id })),
  );
  await Promise.all([unlisted, listed].map(({ id }) => admin.sessions.close(id)));
  await admin.memories.erase({ subjectId: 'unlisted' });

  // A list's positions keep only their order. An erased memory's mark is for processes that are running.
  const rowsOf = (table: string) =>
    `select (to_jsonb(t) - 'changed' ${table === 'memory_index' ? '' : "- 'position'"})::text as row from bridle.${table} t
     where to_jsonb(t)->>'status' is distinct from 'erased' order by 1`;
  const snapshot = async () => ({
    rows: await Promise.all(
      PROJECTIONS.map(async (table) => (await database.query(rowsOf(table))).map(({ row }) => JSON.parse(row))),
    ),
    proposals: await admin.proposals.list(),
    documents: await admin.documents.list({ kind: 'session' }).then(({ items }) => items.map(({ key }) => key).sort()),
  });
  const before = await snapshot();
  expect(before.rows.map((rows) => rows.length)).not.toContain(0);
  await database.script(`truncate ${PROJECTIONS.map((table) => `bridle.${table}`)}`);

  await rebuild(database);
  expect(await snapshot()).toEqual(before);

  const move = (by: number) =>
    database.query('update bridle.sessions set seq = seq + $2 where id = $1', [listed.id, by]);
  await move(1);
  await expect(rebuild(database), 'a log that is cut short').rejects.toThrow(`session ${listed.id} is damaged`);
  await move(-1);
  const { home, env } = bridle.installation;
  expect(await project.run(['db', 'rebuild'], { env: { ...env, BRIDLE_HOME: home } })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Stop (it|every one)/),
  });
});
