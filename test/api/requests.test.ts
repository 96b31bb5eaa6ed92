import { describe, expect, test } from 'vitest';
import { paginate } from '../../client/index.ts';
import { TransportError } from '../../index.ts';
import { LIMITS } from '../../values/limits.ts';
import { collect } from '../support/audit.ts';
import { useHarness } from '../support/harness.ts';
import { send } from '../support/http.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool, throws } from '../support/stubs.ts';

const provider = await useProvider();
const bridle = await useHarness({
  models: { fetch: provider.model('anthropic') },
  tools: [stubTool('pay', { tier: 'irreversible' }), stubTool('save', { tier: 'write' })],
  agents: { other: {} },
});
const { sessions } = bridle.operator;
const nested = (depth: number) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;
const newestSession = async () => (await sessions.list({ limit: 1 })).items[0]?.id;

describe('a bad request gets a problem that names its cause, and changes nothing', () => {
  const START = 'POST /v1/sessions';
  const tooBig = 'x'.repeat(LIMITS.metadataBytes);

  test.each([
    ['a wrong type', START, { input: 5 }, 400, /^input: /],
    ['a blank message', START, { input: ' \n' }, 400, /^input: must not be blank/],
    ['a long message', START, { input: 'x'.repeat(LIMITS.messageChars + 1) }, 400, /^input: .*200000/],
    ['an unknown field', START, { inptu: 'Hello' }, 400, /inptu/],
    ['a subject with no id', START, { subject: { name: 'Ada' } }, 400, /^subject\.id: /],
    ['a large subject', START, { subject: { id: 'c', tooBig } }, 400, /^subject: .*16384/],
    ['large metadata', START, { metadata: { tooBig } }, 400, /^metadata: .*16384/],
    ['an unknown agent', START, { agent: 'nobody' }, 400, /^agent: .*default, other/],
    ['an unknown parent', START, { parentSessionId: 'NOTHING' }, 404, /NOTHING/],
    ['broken JSON', START, '{"input":', 400, /JSON/],
    ['an array', START, [], 400, /^body: /],
    ['a __proto__ key', START, '{"metadata":{"__proto__":{"a":1}}}', 400, /JSON/],
    ['nesting just too deep', START, `{"metadata":${nested(LIMITS.jsonDepth)}}`, 400, /64 levels/],
    ['nesting far too deep', START, `{"metadata":${nested(500_000)}}`, 400, /64 levels/],
    ['no message', 'POST /v1/sessions/X/messages', {}, 400, /^input: /],
    ['an unknown replay mode', 'POST /v1/sessions/X/replays', { mode: 'quick' }, 400, /^mode: /],
    ['a decision with no digest', 'POST /v1/proposals/X/decision', { decision: 'approve' }, 400, /^digest: /],
    [
      'a rejection that edits',
      'POST /v1/proposals/X/decision',
      { decision: 'reject', digest: 'd', args: {} },
      400,
      /^args: /,
    ],
    ['supply with no result', 'POST /v1/dead-letters/X/resolution', { action: 'supply' }, 400, /^result: /],
    [
      'a procedure with no task',
      'POST /v1/memories',
      { items: [{ kind: 'procedure', text: 'a' }] },
      400,
      /^items.*0.*task: /,
    ],
    ['too many memories', 'POST /v1/memories', { items: Array(1001).fill({ text: 'a' }) }, 400, /^items: .*1000/],
    ['a large page', 'GET /v1/sessions?limit=1001', undefined, 400, /^limit: /],
    ['an unknown status', 'GET /v1/proposals?status=open', undefined, 400, /^status: /],
    ['an unknown filter', 'GET /v1/sessions?state=idle', undefined, 400, /state/],
    ['a made-up cursor', 'GET /v1/proposals?cursor=abc', undefined, 400, /^cursor: /],
    ['the year 0', 'GET /v1/budgets?day=0000-01-01', undefined, 400, /^day: /],
    [
      'an object for a duration',
      'POST /v1/sessions/X/customer-tokens',
      { expiresIn: { toString: 1 } },
      400,
      /^expiresIn: /,
    ],
    ['a NUL in an id', 'GET /v1/sessions/a%00b', undefined, 400, /^id: /],
    ['a broken URL', 'GET /v1/sessions/%zz', undefined, 400, /url/],
    ['an unknown session', 'GET /v1/sessions/NOTHING', undefined, 404, /no session NOTHING/],
    ['an unknown route', 'GET /v1/nothing', undefined, 404, /no route GET \/v1\/nothing/],
  ])('%s', async (_, route, body, status, detail) => {
    const before = await newestSession();
    const answer = await send(bridle, route, { body });

    expect([answer.status, answer.headers.get('content-type')]).toEqual([
      status,
      'application/problem+json; charset=utf-8',
    ]);
    expect(answer.body).toEqual({
      type: 'about:blank',
      title: status === 400 ? 'Bad Request' : 'Not Found',
      status,
      code: status === 400 ? 'invalid_request' : 'not_found',
      detail: expect.stringMatching(detail),
    });
    expect(await newestSession()).toBe(before);
  });

  test('a body over the limit', async () => {
    const { body } = await send(bridle, START, { body: { input: 'x'.repeat(LIMITS.requestBytes) } });
    expect(body).toMatchObject({ status: 413, code: 'too_large', detail: expect.stringContaining('4194304') });
  });

  test('a URL over the limit', async () => {
    const { body, headers } = await send(bridle, `GET /v1/sessions?agent=${'x'.repeat(17_000)}`);
    expect([headers.get('content-type'), body.status, body.code]).toEqual([
      'application/problem+json',
      431,
      'too_large',
    ]);
  });

  test('a body that is not JSON', async () => {
    const { body } = await send(bridle, START, { body: 'input=a', headers: { 'content-type': 'text/plain' } });
    expect(body).toMatchObject({ status: 415, detail: expect.stringContaining('application/json') });
  });
});

test('a request that is exactly at the limits is taken whole', async () => {
  const input = provider.script('Read.').input.padEnd(LIMITS.messageChars, ' é');
  const metadata = JSON.parse(nested(LIMITS.jsonDepth - 1));
  const session = await bridle.run(input, { metadata });

  expect(session).toMatchObject({ metadata, reply: { text: 'Read.' } });
  expect((await sessions.messages(session.id)).items[0].text === input).toBe(true);
});

test('a message gets 202 at once, or 200 with the reply if it waits', async () => {
  const { id } = (await send(bridle, 'POST /v1/sessions')).body;
  const post = (wait: boolean) =>
    send(bridle, `POST /v1/sessions/${id}/messages`, { body: { input: provider.script('Hello.').input, wait } });

  expect(await post(false)).toMatchObject({ status: 202, body: { turnId: expect.any(String), sessionId: id } });
  expect(await post(true)).toMatchObject({ status: 200, body: { state: 'replied', reply: { text: 'Hello.' } } });
});

describe('Idempotency-Key', () => {
  test('repeats of a start, even at once, give one session and one turn', async () => {
    const script = provider.script('Hello.');
    const start = (wait: boolean) => sessions.create({ input: script.input, wait }, { idempotencyKey: 'start' });
    const started = [...(await Promise.all([start(false), start(false), start(false)])), await start(true)];

    expect(new Set(started.map(({ id }) => id)).size).toBe(1);
    expect([started[3].reply?.text, script.requests.length]).toEqual(['Hello.', 1]);
  });

  test('a repeated message gives the same turn, even once the session has closed', async () => {
    const { id } = await sessions.create();
    const input = provider.script('Hello.').input;
    const say = () => sessions.send(id, { input, wait: true }, { idempotencyKey: 'say' });
    const [first, second] = await Promise.all([say(), say()]);
    await sessions.close(id);

    expect(second).toEqual(first);
    expect(await say()).toEqual({ ...first, status: 'closed' });
  });

  test('a repeated control does not undo what came after it', async () => {
    const { id } = await sessions.create();
    await sessions.suspend(id, { idempotencyKey: 'pause' });
    await sessions.resume(id);
    expect((await sessions.suspend(id, { idempotencyKey: 'pause' })).status).toBe('idle');
  });

  test('a repeated decision or resolution gets 200, not 409', async () => {
    const job = stub({ run: throws(new TransportError('Lost')) });
    const { id } = await bridle.run(provider.script(propose('pay', job.args)).input);
    const { id: proposalId, digest } = await bridle.proposal(id);
    const { proposals, deadLetters } = bridle.reviewer;
    const decide = () => proposals.decide(proposalId, { decision: 'approve', digest }, { idempotencyKey: 'yes' });
    expect((await decide()).decision).toEqual((await decide()).decision);

    const letter = await bridle.deadLetter(id);
    const retry = () => deadLetters.resolve(letter.id, { action: 'retry' }, { idempotencyKey: 'again' });
    expect(await retry()).toEqual(await retry());
    await bridle.deadLetter(id);
    expect(job.runs).toHaveLength(2);
  });

  test("a key that comes with a different request is refused, unless it is another actor's", async () => {
    const key = { idempotencyKey: 'reused' };
    const { id } = await sessions.create({ metadata: { n: 1 } }, key);
    const reused = { status: 422, code: 'idempotency_key_reused' };

    await expect(sessions.create({ metadata: { n: 2 } }, key)).rejects.toMatchObject(reused);
    await expect(sessions.close(id, key)).rejects.toMatchObject(reused);
    expect((await bridle.admin.sessions.create({ metadata: { n: 1 } }, key)).id).not.toBe(id);
  });
});

describe('paging', () => {
  const inPairs = (list, filter = {}) => collect(paginate((cursor) => list({ ...filter, cursor, limit: 2 })));

  test('sessions come newest first, by any filter, and new ones do not shift a page', async () => {
    const subject = { id: 'paged' };
    const ids: string[] = [];
    for (const agent of ['default', 'other', 'default', 'other'])
      ids.unshift((await sessions.create({ subject, agent })).id);
    await sessions.close(ids[1]);
    const listed = async (filter) =>
      (await inPairs(sessions.list, { subjectId: 'paged', ...filter })).map(({ id }) => id);

    expect(await listed({})).toEqual(ids);
    expect(await listed({ agent: 'other' })).toEqual([ids[0], ids[2]]);
    expect(await listed({ status: 'closed' })).toEqual([ids[1]]);

    const { next } = await sessions.list({ subjectId: 'paged', limit: 2 });
    await sessions.create({ subject });
    expect(await sessions.list({ subjectId: 'paged', limit: 2, cursor: next })).toMatchObject({
      items: [{ id: ids[2] }, { id: ids[3] }],
      next: null,
    });
  });

  test('events, messages, proposals and dead letters come whole and in order', async () => {
    const jobs = [stub(), stub(), stub()];
    const broken = stub({ run: throws(new TransportError('Lost')) });
    const calls = [...jobs.map(({ args }) => propose('pay', args)), call('save', broken.args)];
    const id = await bridle.begin(provider.script(calls).input);
    const letters = [await bridle.deadLetter(id)];
    for (const input of ['Two', 'Three']) {
      await sessions.send(id, { input });
      await bridle.reviewer.deadLetters.resolve(letters.at(-1).id, { action: 'retry' });
      letters.push(await bridle.deadLetter(id));
    }

    const { proposals, deadLetters } = bridle.auditor;
    expect(await inPairs((query) => sessions.events(id, query))).toEqual(await bridle.events(id));
    expect(await inPairs((query) => sessions.messages(id, query))).toMatchObject([
      {},
      { text: 'Two' },
      { text: 'Three' },
    ]);
    expect(await inPairs(proposals.list, { sessionId: id })).toMatchObject(jobs.map(({ args }) => ({ args })));
    expect(await inPairs(deadLetters.list, { sessionId: id })).toMatchObject(letters.map(({ id }) => ({ id })));
  });
});
