import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { z } from 'zod';
import type { Job, NewJob } from '../../client/index.ts';
import { delegateTool, tool } from '../../index.ts';
import { rebuild } from '../../workers/rebuild.ts';
import { hasFeature } from '../support/features.ts';
import { useHarness } from '../support/harness.ts';
import { historiesOf, textIn } from '../support/history.ts';
import { startProvider } from '../support/provider.ts';
import { until } from '../support/waiting.ts';
import { answer, messageIn, PRICE } from './desk.ts';

const load = { now: 0, most: 0 };
const provider = await startProvider(async (request) => {
  const message = messageIn(request);
  if (message.startsWith('slow')) {
    load.most = Math.max(load.most, ++load.now);
    await sleep(250);
    load.now -= 1;
  }
  // As much as a call may use, short of its reservation.
  return message.startsWith('costly')
    ? { text: 'All right.', usage: { inputTokens: 500, outputTokens: 1000 } }
    : answer(request);
});
afterAll(provider.close);

const effects: string[] = [];
const effect = { description: 'Does it', input: z.object({ id: z.string() }), run: ({ id }) => void effects.push(id) };
const model = { ...provider.model('anthropic'), price: PRICE, maxOutputTokens: 1024 };
const bridle = await useHarness(
  {
    models: { fetch: model },
    agents: {
      desk: {
        limits: { writesPerTurn: 1 },
        ...(hasFeature('waits') && { waits: true }),
        tools: [
          tool({ ...effect, name: 'note', tier: 'write', readBack: () => true }),
          tool({ ...effect, name: 'refund', tier: 'irreversible' }),
          delegateTool(),
        ],
      },
      local: { models: { fetch: provider.model('openai-compatible') } },
    },
    tenants: { small: { limits: { runningSessions: 1 } } },
  },
  { actors: [{ tenant: 'small', id: 'owner', role: 'admin' }] },
);

let named = 0;
const jobOf = (texts: string[], more: Partial<NewJob> = {}): NewJob => ({
  ...{ name: `job ${++named}`, agent: 'desk', input: '{{text}}', rows: texts.map((text) => ({ text })) },
  ...more,
});
const reaches = ({ id }: Job, status: Job['status'], client = bridle.operator) =>
  until(async () => {
    const job = await client.jobs.get(id);
    expect(job.status).toBe(status);
    return job;
  });
const run = async (asked: NewJob, status: Job['status'] = 'finished') =>
  reaches(await bridle.operator.jobs.create(asked), status);
const resultsOf = async ({ id }: Job) => (await bridle.operator.jobs.results(id)).items;
const statesOf = async (job: Job) => (await resultsOf(job)).map(({ state }) => state);
const sessionCount = async () => (await bridle.operator.sessions.list({ limit: 1000 })).items.length;

test('rows run a few at a time, once, however many ask for the job at once', async () => {
  const asked = jobOf(Array(7).fill('slow'), { concurrency: 3 });
  const before = await sessionCount();
  const started = await Promise.all([1, 2, 3].map(() => bridle.operator.jobs.create(asked)));
  expect(new Set(started.map(({ id }) => id)).size).toBe(1);
  const job = await reaches(started[0], 'finished');
  expect(await bridle.operator.jobs.create(asked)).toMatchObject({
    id: job.id,
    status: 'finished',
    counts: { done: 7 },
  });
  expect([load.most, (await sessionCount()) - before]).toEqual([3, 7]);

  const page = await bridle.operator.jobs.results(job.id, { cursor: '2', limit: 2 });
  expect(page).toMatchObject({ items: [{ row: 3, outcome: 'replied', reply: 'All right.' }, { row: 4 }], next: '4' });
  const costs = (await resultsOf(job)).reduce((sum, { costUsd }) => sum + costUsd, 0);
  expect(costs).toBeGreaterThan(0);
  expect(job.spent.usd).toBeCloseTo(costs, 9);

  for (const other of [{ input: 'Now {{text}}' }, { rows: [...asked.rows, { text: 'new' }] }, { agent: 'local' }])
    await expect(bridle.operator.jobs.create({ ...asked, ...other })).rejects.toMatchObject({
      code: 'idempotency_key_reused',
    });
});

test.for([
  [{ input: 'Hi {{nmae}}' }, 'input: there is no column "nmae". The columns are text'],
  [{ rows: [{ text: 'a' }, {}] }, 'Row 2: its message is blank'],
  [{ rows: [{ text: 'a', id: 1 }, { text: 'b' }], subjectColumn: 'ID' }, 'Row 2: "id" gives its subject'],
  [{ rows: [{ text: 'a'.repeat(200_001) }] }, 'Row 1: its message has more than 200000'],
  [{ rows: Array(10_001).fill({ text: 'a' }) }, 'at most 10000 rows'],
  [{ audience: 'customer' }, 'a customer session needs one'],
  [{ output: { $ref: '#/missing' } }, 'output: '],
  [{ agent: 'nobody' }, 'nobody'],
  [{ agent: 'local', budget: { usd: 1 } }, 'no known price'],
] as [Partial<NewJob>, string][])('a job is refused before any row starts: %#', async ([more, why]) => {
  const asked = jobOf(['a'], more);
  await expect(bridle.operator.jobs.create(asked)).rejects.toThrow(why);
  expect((await bridle.operator.jobs.list()).items.map(({ name }) => name)).not.toContain(asked.name);
});

test('concurrent rows cannot overspend the budget, and go on once it is raised', async () => {
  const asked = jobOf(Array(12).fill('costly'), { concurrency: 6, budget: { tokens: 12_000 } });
  const paused = await run(asked, 'paused');
  expect(paused).toMatchObject({ exhausted: { scope: 'pool', measure: 'tokens', cap: 12_000 } });
  expect(paused.spent.tokens).toBeLessThanOrEqual(12_000);
  expect(paused.counts.done).toBeGreaterThan(0);

  const usd = paused.spent.usd + 0.0001;
  await bridle.operator.jobs.resume(paused.id, { budget: { tokens: 1e6, usd } });
  expect(await reaches(paused, 'paused')).toMatchObject({ exhausted: { measure: 'usd' }, spent: paused.spent });

  await bridle.operator.jobs.create({ ...asked, budget: { usd: 1 } });
  expect(await reaches(paused, 'finished')).toMatchObject({
    counts: { done: 12 },
    budget: { usd: 1, tokens: 1e6 },
    exhausted: null,
  });
});

test('a row that waits for a reviewer, itself or through a child, holds up no other', async () => {
  const job = await run(jobOf(['refund own', 'delegate refund child', 'hello'], { concurrency: 1 }), 'waiting');
  const waits = { state: 'waiting', reason: 'awaiting_approval', outcome: null };
  expect(await resultsOf(job)).toMatchObject([waits, waits, { state: 'done' }]);
  for (const { id, digest } of (await bridle.reviewer.proposals.list({ status: 'pending' })).items)
    await bridle.reviewer.proposals.decide(id, { decision: 'approve', digest });
  const { spent } = await reaches(job, 'finished');
  const results = await resultsOf(job);
  expect(results.map((result) => result.effects)).toEqual([['refund'], ['refund'], []]);
  expect(spent.usd).toBeCloseTo(
    results.reduce((sum, { costUsd }) => sum + costUsd, 0),
    9,
  );
});

test('a failed row is run again only when asked, and one with an effect only when that is allowed', async () => {
  const asked = jobOf(['note good', 'invent', 'botch twice']);
  const attempts = async (retry?: NewJob['retry']) =>
    (await resultsOf(await run({ ...asked, retry }))).map(({ attempt }) => attempt);
  const runs = () => ['good', 'twice'].map((id) => effects.filter((each) => each === id).length);
  const unverified = { state: 'failed', outcome: 'unverified' };
  expect(await resultsOf(await run(asked))).toMatchObject([
    { state: 'done' },
    unverified,
    { ...unverified, effects: ['note'] },
  ]);
  expect(await attempts()).toEqual([1, 1, 1]);
  expect([await attempts('without_effects'), runs()]).toEqual([
    [1, 2, 1],
    [1, 1],
  ]);
  expect([await attempts('all'), runs()]).toEqual([
    [1, 3, 2],
    [1, 2],
  ]);
});

test('a row that a limit cuts short is not done', async () => {
  expect(await resultsOf(await run(jobOf(['overdo'])))).toMatchObject([
    { state: 'failed', outcome: 'cut_short', reason: 'writesPerTurn', effects: ['note'] },
  ]);
});

test.runIf(hasFeature('waits'))(
  'a row keeps its place through a short wait, and says what a long one is for',
  async () => {
    const job = await run(jobOf(['sleep 1s', 'sleep 1h', 'await paid'], { concurrency: 1 }), 'waiting');
    expect(await resultsOf(job)).toMatchObject([
      { state: 'done' },
      { state: 'waiting', reason: 'sleeping' },
      { state: 'waiting', reason: 'awaiting_event' },
    ]);
  },
);

test.runIf(hasFeature('waits'))('a row that a message wakes ends as the turn of that message does', async () => {
  const job = await run(jobOf(['sleep 1h']), 'waiting');
  await bridle.operator.sessions.send((await resultsOf(job))[0].sessionId, { input: 'overdo' });
  expect(await resultsOf(await reaches(job, 'finished'))).toMatchObject([{ state: 'failed', outcome: 'cut_short' }]);
});

test.runIf(hasFeature('waits'))('a row that is erased while it waits still names its effects', async () => {
  const job = await run(jobOf([], { rows: [{ text: 'linger here', who: 'cy' }], subjectColumn: 'who' }), 'waiting');
  await bridle.admin.subjects.erase({ subjectId: 'cy' });
  expect(await resultsOf(await reaches(job, 'finished'))).toMatchObject([{ state: 'failed', effects: ['note'] }]);
});

test('cancelling withdraws what waits and starts nothing more, until a retry', async () => {
  const waiting = await run(jobOf(['refund never', 'hello']), 'waiting');
  await bridle.operator.jobs.cancel(waiting.id);
  expect(await statesOf(await reaches(waiting, 'cancelled'))).toEqual(['cancelled', 'done']);
  expect((await bridle.reviewer.proposals.list({ status: 'pending' })).items).toEqual([]);

  const asked = jobOf(['a', 'b'], { concurrency: 1 });
  const paused = await run({ ...asked, budget: { tokens: 0 } }, 'paused');
  await bridle.operator.jobs.cancel(paused.id);
  expect(await statesOf(await reaches(paused, 'cancelled'))).toEqual(['cancelled', 'cancelled']);
  expect((await run({ ...asked, budget: { tokens: 1e6 } }, 'cancelled')).counts.cancelled).toBe(2);
  expect((await run({ ...asked, retry: 'without_effects' })).counts.done).toBe(2);
});

test("rows wait for room under the tenant's limit on running sessions", async () => {
  const owner = bridle.as('owner');
  const job = await owner.jobs.create(jobOf(['a', 'b'], { concurrency: 2 }));
  expect((await reaches(job, 'finished', owner)).counts.done).toBe(2);
});

test("a row's text is redacted, exported and erased as a message is, and its spend outlasts a rebuild", async () => {
  const rows = ['ann', 'ann', 'bob'].map((who) => ({ who, text: `quince of ${who}, card 4242 4242 4242 4242` }));
  const job = await run(jobOf([], { rows, subjectColumn: 'who', concurrency: 1, budget: { tokens: 0 } }), 'paused');
  const { unsent } = await bridle.admin.subjects.export({ subjectId: 'ann' });
  expect(unsent).toEqual([{ input: 'quince of ann, card [card ending 4242]', subject: { id: 'ann' } }]);
  await bridle.admin.subjects.erase({ subjectId: 'ann' });
  await bridle.operator.jobs.resume(job.id, { budget: { tokens: 1e6 } });
  const { spent } = await reaches(job, 'finished');
  const [first, second, third] = await resultsOf(job);
  expect([first.state, second.outcome, second.sessionId, third.reply]).toEqual([
    'failed',
    'erased',
    null,
    'All right.',
  ]);

  await bridle.admin.subjects.erase({ subjectId: 'bob' });
  expect((await resultsOf(job))[2]).toMatchObject({ state: 'done', reply: null });
  expect(textIn(await historiesOf(bridle.temporal, third.sessionId))).not.toContain('quince');
  expect(JSON.stringify([bridle.logs, bridle.infos])).not.toContain('quince');
  const tenantSpend = await bridle.admin.budgets.get();
  await bridle.restart({
    async whileDown(_, database) {
      for (const table of ['jobs', 'job_rows', 'operational_memory'])
        expect(await database.query(`select from bridle.${table} t where t::text like '%quince%'`)).toEqual([]);
      await rebuild(database);
    },
  });
  expect(spent.tokens).toBeGreaterThan(0);
  expect((await bridle.operator.jobs.get(job.id)).spent).toEqual(spent);
  expect(await bridle.admin.budgets.get()).toEqual(tenantSpend);
});
