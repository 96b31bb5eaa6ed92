import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { START_WITHIN_MS } from '../../core/session/records.ts';
import { ToolRefusal, TransportError } from '../../index.ts';
import { LIMITS } from '../../values/limits.ts';
import { skipAhead } from '../access/clock.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool, throws } from '../support/stubs.ts';
import { latch, never, until } from '../support/waiting.ts';

const provider = await useProvider();
const onSnapshot: (() => void)[] = [];
const bridle = await useHarness({
  models: { fetch: provider.model('openai') },
  tools: [
    stubTool('look', { tier: 'read' }),
    stubTool('look_queued', { tier: 'read', lane: 'queued', retry: { attempts: 2, initialDelay: 1 } }),
    stubTool('look_briefly', { tier: 'read', timeout: 50 }),
    stubTool('save', { tier: 'write' }),
    stubTool('save_idempotent', { tier: 'write', idempotent: true }),
    stubTool('save_by_result', { tier: 'write', readBack: (_, result) => result === 'ok' }),
    stubTool('save_or_refuse', { tier: 'write', isRefusal: (error) => error instanceof RangeError }),
    stubTool('save_briefly', { tier: 'write', timeout: 50 }),
    stubTool('save_reconciled', { tier: 'write', reconciles: true }),
    stubTool('save_reconciled_briefly', { tier: 'write', reconciles: true, timeout: 50 }),
    stubTool('pay_at_once', {
      tier: 'irreversible',
      autoApprove: 'true',
      snapshot: () => onSnapshot.shift()?.(),
      undo: () => {},
    }),
    stubTool('pay', { tier: 'irreversible' }),
  ],
});
const { deadLetters } = bridle.reviewer;

const LOST = new TransportError('The answer was lost');
const failsOnce = (error: unknown) => (attempt: number) => (attempt === 1 ? Promise.reject(error) : 'ok');

/** Runs a turn in which the model calls one tool and then replies. */
async function attempt(tool: string, behaviour: Parameters<typeof stub>[0]) {
  const job = stub(behaviour);
  const script = provider.script(call(tool, job.args), 'Done.');
  return { ...(await bridle.run(script.input)), runs: job.runs, results: script.results };
}

describe('results', () => {
  test.each([
    ['an HTTP 404', Object.assign(new Error('No such order'), { status: 404 }), 'No such order'],
    ['a string', 'No such order', 'No such order'],
    ['a plain object with a message', { status: 404, message: 'No such order' }, 'No such order'],
    ['an object with no prototype', Object.assign(Object.create(null), { reason: 'gone' }), '{"reason":"gone"}'],
  ])('a tool that throws %s is not retried, and the model is told', async (_, error, text) => {
    const { runs, results, status } = await attempt('look', { run: throws(error) });
    expect([status, runs.length, results()]).toEqual(['idle', 1, [`Error: ${text}`]]);
  });

  test('a result that is not JSON is an error for a read, but an effect has still happened', async () => {
    const loop: Record<string, unknown> = {};
    loop.self = loop;
    expect((await attempt('look', { run: () => loop })).results()[0]).toMatch(/^Error: look ran, but .*not JSON/);
    expect((await attempt('save', { run: () => loop })).results()[0]).toMatch(/^\[e2\] save ran, but .*not JSON/);
  });

  test("a result over Temporal's payload limit is stored whole, and the model pages through it", async () => {
    const whole = `${'🥕'.repeat(1_500_000)}the end`;
    const script = provider.script(
      call('look_queued', stub({ run: () => whole }).args),
      call('read_result', { label: 'e2', offset: whole.length - 10 }),
      'Read [e2].',
    );
    const { id } = await bridle.run(script.input);

    const [preview, lastPage] = script.results();
    expect(preview.length).toBeLessThan(LIMITS.toolPageChars + 200);
    expect(preview).toContain(`read_result with {"label":"e2","offset":${LIMITS.toolPageChars}}`);
    expect(lastPage).toBe('[e2] 🥕🥕the end');
    expect((await bridle.data(id, 'agent.tool_returned'))[0].text === whole).toBe(true);
  });
});

describe('a value that JSON would show as empty', () => {
  const failing = function* () {
    yield 1;
    throw new Error('Broke off');
  };
  test.each([
    ['an error', () => new Error('No such order'), 'Error: No such order'],
    ['a 404', () => new Response('Gone', { status: 404 }), 'Error: HTTP 404. Gone'],
    ['a response', () => Response.json({ total: 5 }), '[e2] {"total":5}'],
    ['an iterator', () => new Set(['a', 'b']).values(), '[e2] ["a","b"]'],
    ['an iterator that fails', failing, 'Error: Broke off'],
    ['a stream', () => Readable.from([Buffer.from('a'), Buffer.from('b')]), '[e2] ab'],
    ['a nested error', () => ({ rows: [new Error('No')] }), expect.stringMatching(/^Error: .*not JSON/)],
    ['an error beside its data', () => ({ data: null, error: new Error('No') }), 'Error: No'],
  ])('is read for what it is: %s', async (_, run, text) => {
    expect((await attempt('look', { run })).results()).toEqual([text]);
  });

  test('a 500 that is returned is a fault', async () => {
    const { status, runs } = await attempt('look', { run: () => new Response('Oops', { status: 500 }) });
    expect([status, runs.length]).toEqual(['needs_review', 3]);
  });
});

describe('an error of an effect that is not idempotent', () => {
  const withStatus = (fields: object) => Object.assign(new Error('No'), fields);

  test.each([
    ['words', 'save', new Error('HTTP 504 Gateway Timeout')],
    ['an error page', 'save', new SyntaxError("Unexpected token '<'")],
    ['an AWS 504', 'save', withStatus({ $metadata: { httpStatusCode: 504 } })],
    ['a string', 'save', 'Oops'],
    ['a 400 over a reset', 'save', withStatus({ status: 400, cause: { code: 'ECONNRESET' } })],
    ['a 404 of a later step', 'save', new Error('No receipt', { cause: { status: 404 } })],
    ['a readBack that needs the result', 'save_by_result', new Error('Oops')],
    ['another class than the tool names', 'save_or_refuse', new Error('Oops')],
  ])('leaves its outcome unknown: %s', async (_, tool, error) => {
    const { id, runs } = await attempt(tool, { run: throws(error) });
    expect([(await bridle.deadLetter(id)).reason, runs.length]).toEqual(['outcome_unknown', 1]);
  });

  test.each([
    ['a ToolRefusal', 'save', { run: throws(new ToolRefusal('No')) }],
    ['a 409', 'save', { run: throws(withStatus({ response: { statusCode: 409 } })) }],
    ['an AWS 400', 'save', { run: throws(withStatus({ $metadata: { httpStatusCode: 400 } })) }],
    ['isRefusal', 'save_or_refuse', { run: throws(new RangeError('No')) }],
    ['readBack', 'save', { run: throws(new Error('No')), readBack: () => false }],
    ['reconcile', 'save_reconciled', { run: throws(new Error('No')), reconcile: () => ({ happened: false }) }],
  ])('goes to the model if %s shows that nothing happened', async (_, tool, behaviour) => {
    const { results, runs } = await attempt(tool, behaviour);
    expect([results(), runs.length]).toEqual([['Error: No'], 1]);
  });
});

describe('retries', () => {
  test.each([
    ['a TransportError', LOST],
    ['an HTTP 503', Object.assign(new Error('Busy'), { status: 503 })],
    ['a reset connection', new Error('fetch failed', { cause: { code: 'ECONNRESET' } })],
  ])('a read that meets %s is tried again, unseen by the model', async (_, error) => {
    const { runs, results } = await attempt('look', { run: failsOnce(error) });
    expect([runs.length, results()]).toEqual([2, ['[e2] ok']]);
  });

  test.each([
    ['look', 3],
    ['look_queued', 2],
  ])('%s goes to review after its own %i attempts', async (tool, attempts) => {
    const { id, status, runs } = await attempt(tool, { run: throws(LOST) });

    expect([status, runs.length]).toEqual(['needs_review', attempts]);
    expect(await bridle.deadLetter(id)).toMatchObject({
      kind: 'tool',
      tool,
      args: runs[0].args,
      reason: 'retries_exhausted',
      detail: LOST.message,
      idempotencyKey: runs[0].idempotencyKey,
    });
  });

  test('a read that outlasts its timeout is aborted and tried again', async () => {
    const { id, runs, results } = await attempt('look_briefly', { run: (count) => (count === 1 ? never : 'ok') });

    expect([runs[0].signal.aborted, results()]).toEqual([true, ['[e2] ok']]);
    expect(await bridle.data(id, 'agent.tool_failed')).toMatchObject([{ code: 'timeout', outcomeUnknown: false }]);
  });

  test('an idempotent effect is tried again under a key that no other call has', async () => {
    const job = stub({ run: failsOnce(LOST) });
    const save = call('save_idempotent', job.args);
    await bridle.run(provider.script(save, save, 'Done.').input);
    await bridle.run(provider.script(save, 'Done.').input);

    const [first, retried, ...others] = job.runs.map(({ idempotencyKey }) => idempotencyKey);
    expect(retried).toBe(first);
    expect(new Set([first, ...others]).size).toBe(3);
  });

  test('a model that repeats one after an error keeps the key, unless that was a refusal', async () => {
    const errors = [new ToolRefusal('No'), new Error('HTTP 504')];
    const job = stub({ run: (count) => (errors[count - 1] ? Promise.reject(errors[count - 1]) : 'ok') });
    const [save, other] = [
      call('save_idempotent', job.args),
      provider.script(call('save_idempotent', job.args), 'Sorry.'),
    ];
    const { id } = await bridle.run(other.input);
    await bridle.say(id, provider.script(save, save, 'Done.').input);
    const [refused, lost, repeated] = job.runs.map(({ idempotencyKey }) => idempotencyKey);
    expect([lost === refused, repeated]).toEqual([false, lost]);
  });

  test('any other effect is tried again only if nothing was sent', async () => {
    const unsent = await attempt('save', { run: failsOnce(new TransportError('Refused', { sent: false })) });
    expect([unsent.status, unsent.runs.length]).toEqual(['idle', 2]);

    const sent = await attempt('save', { run: failsOnce(LOST) });
    expect([sent.status, sent.runs.length]).toEqual(['needs_review', 1]);
    expect((await bridle.deadLetter(sent.id)).reason).toBe('outcome_unknown');
  });
});

describe('dead letters', () => {
  test('retry runs the call again under the same key', async () => {
    const { id, runs, results, openDeadLetters } = await attempt('save', { run: failsOnce(LOST) });
    const resolved = await deadLetters.resolve(openDeadLetters[0], { action: 'retry' });

    expect(resolved).toMatchObject({ status: 'resolved', resolution: { action: 'retry', actor: 'reviewer' } });
    await bridle.reaches(id, 'idle');
    expect(results()).toEqual(['[e2] ok']);
    expect(runs[1].idempotencyKey).toBe(runs[0].idempotencyKey);
  });

  test('a retry has all its attempts again, and then opens a new letter', async () => {
    const { id, runs, openDeadLetters } = await attempt('look', { run: throws(LOST) });
    await deadLetters.resolve(openDeadLetters[0], { action: 'retry' });

    expect((await bridle.deadLetter(id)).id).not.toBe(openDeadLetters[0]);
    expect(runs).toHaveLength(6);
  });

  test('skip tells the model of the doubt and of the reason, once', async () => {
    const { id, results, openDeadLetters } = await attempt('save', { run: throws(LOST) });
    await deadLetters.resolve(openDeadLetters[0], { action: 'skip', reason: 'Handled by phone' });

    await expect(deadLetters.resolve(openDeadLetters[0], { action: 'retry' })).rejects.toMatchObject({
      status: 409,
      code: 'already_resolved',
    });
    await bridle.reaches(id, 'idle');
    expect(results()).toEqual([expect.stringMatching(/^Error: .*may or may not.*Handled by phone/)]);
  });

  test("a supplied result is evidence, marked as a person's, and completes the proposal", async () => {
    const job = stub({ run: throws(LOST) });
    const id = await bridle.begin(provider.script(propose('pay', job.args), 'Paid [e2].').input);
    const proposal = await bridle.approve(id);
    await deadLetters.resolve((await bridle.deadLetter(id)).id, { action: 'supply', result: { receipt: 5 } });

    const { reply } = await bridle.reaches(id, 'idle');
    expect(reply?.evidence).toMatchObject([{ kind: 'supplied_result', excerpt: '{"receipt":5}' }]);
    expect((await bridle.reviewer.proposals.get(proposal.id)).status).toBe('executed');
    expect(job.runs).toHaveLength(1);
  });

  test('an effect waits while an earlier call of its reply is in review', async () => {
    const later = stub();
    const calls = [call('save', stub({ run: throws(LOST) }).args), call('save', later.args)];
    const { id, openDeadLetters } = await bridle.run(provider.script(calls, 'Done.').input);
    await deadLetters.resolve(openDeadLetters[0], { action: 'skip' });
    await bridle.reaches(id, 'idle');

    const types = await bridle.types(id);
    expect(types.lastIndexOf('agent.effect_started')).toBeGreaterThan(types.indexOf('agent.dead_letter_resolved'));
    expect(later.runs).toHaveLength(1);
  });
});

describe('reconcile', () => {
  test('an effect that it finds is recorded and not run again', async () => {
    const reconcile = () => ({ happened: true, result: 'receipt 5' }) as const;
    const { id, runs, results } = await attempt('save_reconciled', { run: throws(LOST), reconcile });

    expect([runs.length, results()]).toEqual([1, ['[e2] receipt 5']]);
    expect(await bridle.data(id, 'agent.tool_returned')).toMatchObject([{ source: 'reconcile' }]);
  });

  test('an effect that did not happen is run again', async () => {
    const reconcile = () => ({ happened: false }) as const;
    const { runs, results } = await attempt('save_reconciled', { run: failsOnce(LOST), reconcile });
    expect([runs.length, results()]).toEqual([2, ['[e2] ok']]);
  });

  test.each([
    ['throws', 'save_reconciled', { run: throws(LOST), reconcile: throws(new Error('Cannot tell')) }],
    ['gives no answer', 'save_reconciled', { run: throws(LOST), reconcile: () => undefined }],
    [
      'finds nothing while the attempt is still running',
      'save_reconciled_briefly',
      { run: () => never, reconcile: () => ({ happened: false }) },
    ],
  ])('a person is asked if it %s', async (_, tool, behaviour) => {
    const { id, runs } = await attempt(tool, behaviour);
    expect([(await bridle.deadLetter(id)).reason, runs.length]).toEqual(['outcome_unknown', 1]);
  });
});

describe('a worker that stood still does not start an effect that others may have taken for lost', () => {
  const failures = (id: string) => bridle.data(id, 'agent.tool_failed');

  test('while its intent was committed', async () => {
    onSnapshot.push(() => void setImmediate(skipAhead, START_WITHIN_MS + 1));
    const { args, runs } = stub();
    const { id, status } = await bridle.run(provider.script(propose('pay_at_once', args), 'Done.').input);
    expect([status, runs.length]).toEqual(['idle', 1]);
    expect(await failures(id)).toMatchObject([{ code: 'interrupted', outcomeUnknown: false }]);
  });

  test('during its precondition', async () => {
    const pauses = [() => skipAhead(60_001)];
    const { id, status, runs } = await attempt('save', { precondition: () => pauses.pop()?.() ?? true });
    expect([status, runs.length]).toEqual(['idle', 1]);
    expect(await failures(id)).toMatchObject([{ code: 'timeout', outcomeUnknown: false }]);
  });
});

describe('late outcomes', () => {
  test('one settles the review that its timeout opened', async () => {
    const finish = latch<string>();
    const { id, runs, results, openDeadLetters } = await attempt('save_briefly', { run: () => finish.opened });
    finish.open('saved late');

    await bridle.reaches(id, 'idle');
    expect([runs.length, results()]).toEqual([1, ['[e2] saved late']]);
    expect((await deadLetters.get(openDeadLetters[0])).resolution).toMatchObject({ action: 'late_outcome' });
  });

  test('one that comes after a person has skipped the call is recorded, even in a closed session', async () => {
    const finish = latch<string>();
    const { id, openDeadLetters } = await attempt('save_briefly', { run: () => finish.opened });
    await deadLetters.resolve(openDeadLetters[0], { action: 'skip' });
    await bridle.reaches(id, 'idle');
    await bridle.operator.sessions.close(id);
    finish.open('saved late');

    const late = await until(async () => (await bridle.data(id, 'agent.tool_returned_late'))[0]);
    expect(late).toMatchObject({ ok: true, text: 'saved late' });
    expect((await bridle.auditor.sessions.get(id)).status).toBe('closed');
    const queued = async () => (await bridle.reviewer.escalations.list({ sessionId: id })).items;
    expect(await queued()).toMatchObject([{ reason: 'late_effect', status: 'open' }]);
    await bridle.reviewer.sessions.handBack(id, {});
    expect(await queued()).toMatchObject([{ status: 'closed' }]);
  });

  test('one that comes after the call has been run again goes to a person', async () => {
    const finish = latch<string>();
    const { id, openDeadLetters } = await attempt('save_briefly', {
      run: (count) => (count === 1 ? finish.opened : 'ok'),
    });
    await deadLetters.resolve(openDeadLetters[0], { action: 'retry' });
    await bridle.reaches(id, 'idle');
    finish.open('saved late');

    await bridle.reaches(id, 'needs_review');
    expect((await bridle.reviewer.escalations.list({ sessionId: id })).items).toMatchObject([
      { reason: 'late_effect', detail: expect.stringContaining('may have run twice') },
    ]);
  });
});

describe('precondition and readBack', () => {
  test('a precondition is checked after the approval, just before the effect', async () => {
    let shipped = false;
    const job = stub({ precondition: () => (shipped ? 'it has shipped' : true) });
    const script = provider.script(propose('pay', job.args), 'Too late.');
    const { id } = await bridle.run(script.input);
    shipped = true;
    const proposal = await bridle.approve(id);

    await bridle.reaches(id, 'idle');
    expect([job.runs, script.results()]).toEqual([[], ['Error: Its precondition does not hold: it has shipped']]);
    expect((await bridle.reviewer.proposals.get(proposal.id)).status).toBe('failed');
  });

  test('a precondition that fails on a retry does not hide that the first attempt may have run', async () => {
    let checks = 0;
    const { id } = await attempt('save_idempotent', { run: throws(LOST), precondition: () => ++checks === 1 });
    expect((await bridle.deadLetter(id)).reason).toBe('outcome_unknown');
  });

  test('a write whose change cannot be seen is an error, not evidence', async () => {
    const { results } = await attempt('save', { readBack: () => false });
    expect(results()).toEqual([expect.stringMatching(/^Error: .*reading back/)]);
  });

  test('a write that cannot be read back goes to a person', async () => {
    const { id, runs } = await attempt('save', { readBack: throws(new Error('Replica is down')) });
    expect(await bridle.deadLetter(id)).toMatchObject({
      reason: 'outcome_unknown',
      detail: expect.stringContaining('Replica'),
    });
    expect(runs).toHaveLength(1);
  });
});
