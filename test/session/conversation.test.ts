import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { scriptedModel } from '../../testing/index.ts';
import { useHarness } from '../support/harness.ts';
import { call, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';
import { latch, never, until } from '../support/waiting.ts';

const provider = await useProvider();
const bridle = await useHarness({
  instructions: 'You handle orders.',
  models: {
    fetch: provider.model('anthropic', { model: 'small' }),
    reason: provider.model('anthropic', { model: 'large' }),
    judge: scriptedModel([]),
  },
  tools: [
    stubTool('look', { tier: 'read' }),
    stubTool('look_own', { tier: 'read', bind: { customer: 'subject.id' } }),
    stubTool('look_further', { tier: 'read', requires: [{ tool: 'look', same: ['id'] }] }),
    stubTool('save', { tier: 'write' }),
  ],
  agents: {
    triage: { instructions: 'You sort tickets.', output: z.object({ priority: z.enum(['low', 'high']) }) },
  },
  limits: { modelCallsPerTurn: 6 },
});

describe('identity', () => {
  test('a session has a ULID and keeps what its caller said of it', async () => {
    const parent = await bridle.operator.sessions.create();
    const given = {
      subject: { id: 'c-1', plan: 'gold' },
      metadata: { ticket: 7 },
      entryChannel: 'email',
      correlationId: 'trace-9',
      parentSessionId: parent.id,
    } as const;
    const { id } = await bridle.operator.sessions.create(given);

    expect(id).toMatch(/^[0-9A-HJKMNP-TV-Z]{26}$/);
    expect(await bridle.auditor.sessions.get(id)).toMatchObject({
      ...given,
      status: 'idle',
      tenant: 'default',
      actor: 'operator',
      agent: 'default',
      audience: 'operator',
      routeId: 'api/operator',
      dataPlanes: ['public', 'customer', 'tenant'],
      subjectId: 'c-1',
      previousSessionId: null,
    });
  });

  test('a tool sees the identity, and cannot change it', async () => {
    const job = stub({ run: (_, { metadata }) => String(metadata.ticket++) });
    const script = provider.script(call('look', job.args), call('look', job.args), 'Done.');
    const session = await bridle.run(script.input, { subject: { id: 'c-2' }, metadata: { ticket: 7 } });

    expect(job.runs[0]).toMatchObject({
      tenant: 'default',
      sessionId: session.id,
      actor: 'operator',
      subject: { id: 'c-2' },
    });
    expect(script.results()).toEqual(['[e2] 7', '[e3] 7']);
    expect(session.metadata).toEqual({ ticket: 7 });
  });

  test('a bound argument is hidden from the model and overrides what it writes', async () => {
    const job = stub();
    const script = provider.script(call('look_own', { ...job.args, customer: 'someone-else' }), 'Done.');
    await bridle.run(script.input, { subject: { id: 'c-3' } });

    const offered = script.requests[0].body.tools.find(({ name }) => name === 'look_own');
    expect(Object.keys(offered.input_schema.properties)).toEqual(['id', 'cents']);
    expect(job.runs.map(({ args }) => args.customer)).toEqual(['c-3']);
  });

  test('a tool bound to the subject does not run in a session that has none', async () => {
    const job = stub();
    const script = provider.script(call('look_own', { ...job.args, customer: 'someone-else' }), 'Sorry.');
    await bridle.run(script.input);

    expect(script.results()).toEqual([expect.stringMatching(/missing_binding.*subject\.id/)]);
    expect(job.runs).toEqual([]);
  });
});

describe('turns', () => {
  test('events come in the order of the lifecycle', async () => {
    const { id } = await bridle.run(provider.script(call('look', stub().args), 'Done [e2].').input);
    await bridle.operator.sessions.close(id);

    expect(await bridle.types(id)).toEqual([
      'agent.session.requested',
      'agent.session.started',
      'agent.message_received',
      'agent.input_received',
      'agent.turn.started',
      'agent.context_primed',
      'agent.judge_asked',
      'agent.judged',
      'agent.model_requested',
      'agent.model_responded',
      'agent.tool_called',
      'agent.tool_returned',
      'agent.model_requested',
      'agent.model_responded',
      'agent.judge_asked',
      'agent.judged',
      'agent.replied',
      'agent.memory_learned',
      'agent.turn.completed',
      'agent.session.checkpoint',
      'agent.session.close_requested',
      'doc.projection_generated',
      'agent.session.closed',
    ]);
  });

  test('over many turns the prompt only grows, and earlier evidence can still be cited', async () => {
    const first = provider.script(call('look', stub({ run: () => 'three crates' }).args), 'Three [e2].');
    const later = Array.from({ length: 8 }, () => provider.script('Still three [e2].'));
    const { id } = await bridle.run(first.input);
    for (const { input } of later) await bridle.say(id, input);

    const requests = [first, ...later].flatMap((script) => script.requests);
    for (const [index, { entries, body }] of requests.slice(1).entries()) {
      expect(entries.slice(0, requests[index].entries.length)).toEqual(requests[index].entries);
      expect(body.tools).toEqual(requests[0].body.tools);
    }
    expect(await bridle.auditor.sessions.get(id)).toMatchObject({
      reply: { text: 'Still three [e2].', verified: true, evidence: [{ label: 'e2', excerpt: 'three crates' }] },
      usage: { modelCalls: 10, toolCalls: 1, inputTokens: 1000, outputTokens: 100 },
    });
  });

  test('messages that arrive during a turn are shown as queued and answered in order', async () => {
    const hold = latch();
    const first = provider.script({ text: 'One.', holdAfterText: hold.opened });
    const [second, third] = [provider.script('Two.'), provider.script('Three.')];
    const id = await bridle.begin(first.input);
    const queued = [
      await bridle.operator.sessions.send(id, { input: second.input }),
      await bridle.operator.sessions.send(id, { input: third.input }),
    ];
    expect(queued.map(({ state }) => state)).toEqual(['queued', 'queued']);

    hold.open();
    await bridle.reaches(id, 'idle');
    const { items } = await bridle.auditor.sessions.messages(id);
    const replies = items.filter(({ role }) => role === 'assistant');
    expect(replies).toMatchObject([
      { text: 'One.' },
      { text: 'Two.', turnId: queued[0].turnId },
      { text: 'Three.', turnId: queued[1].turnId },
    ]);
  });

  test('a turn that keeps calling tools fails at the limit, and the session goes on', async () => {
    const endless = provider.script(...Array.from({ length: 6 }, () => call('look', stub().args)));
    const { id, turn } = await bridle.run(endless.input);

    expect(turn).toMatchObject({ state: 'failed', failure: 'step_limit' });
    expect((await bridle.say(id, provider.script('Back.').input)).reply?.text).toBe('Back.');
  });
});

describe('the order of calls', () => {
  test('reads run together, and their results stand in call order', async () => {
    const lastDone = latch();
    const slow = stub({ run: () => lastDone.opened.then(() => 'slow') });
    const script = provider.script([call('look', slow.args), call('look', stub({ run: () => 'fast' }).args)], 'Done.');
    const id = await bridle.begin(script.input);
    await until(async () => (await bridle.data(id, 'agent.tool_returned')).length === 1);
    lastDone.open();

    await bridle.reaches(id, 'idle');
    expect(script.results()).toEqual(['[e2] slow', '[e3] fast']);
  });

  test('an effect runs alone, between the calls around it', async () => {
    const { args } = stub();
    const script = provider.script([call('look', args), call('save', args), call('look', args)], 'Done.');
    const { id } = await bridle.run(script.input);

    const steps = (await bridle.events(id)).filter(({ type }) => /tool_returned|effect_started/.test(type));
    expect(steps.map(({ type, data }) => `${type} ${data.tool}`)).toEqual([
      'agent.tool_returned look',
      'agent.effect_started save',
      'agent.tool_returned save',
      'agent.tool_returned look',
    ]);
  });

  test('a call is refused until the one that it requires has succeeded on the same values', async () => {
    const [job, other] = [stub(), stub()];
    const further = call('look_further', job.args);
    const script = provider.script(call('look', other.args), further, further, 'Done.');
    const { id } = await bridle.run(script.input);

    expect(await bridle.data(id, 'agent.tool_refused')).toMatchObject([{ code: 'sequence_violation' }]);
    expect(job.runs.map(({ tool }) => tool)).toEqual(['look', 'look_further']);
  });
});

describe('named agents', () => {
  test('an agent has its own instructions and tools, and its output is parsed', async () => {
    const script = provider.script('```json\n{"priority":"high"}\n```');
    const session = await bridle.run(script.input, { agent: 'triage' });

    expect(session).toMatchObject({ agent: 'triage', reply: { verified: true, output: { priority: 'high' } } });
    expect(script.saw('system')[0]).toMatch(/^You sort tickets\..*"priority"/s);
    expect(script.requests[0].body.tools.map(({ name }) => name)).toEqual(['read_result']);
  });

  test('output that does not fit goes back with the field named', async () => {
    const script = provider.script('High.', '{"priority":"urgent"}', '{"priority":"low"}');
    const { reply } = await bridle.run(script.input, { agent: 'triage' });

    expect(script.saw('user').slice(1)).toEqual([
      expect.stringContaining('not valid JSON'),
      expect.stringContaining('priority:'),
    ]);
    expect(reply?.output).toEqual({ priority: 'low' });
  });
});

describe('VERIFY', () => {
  test('citations become claims and evidence', async () => {
    const job = stub({ run: () => ({ crates: 3 }) });
    const script = provider.script(call('look', job.args), 'Hello. You asked [e1]. There are three [e2].');
    const { reply } = await bridle.run(script.input);

    expect(reply?.claims).toEqual([
      { text: 'You asked.', evidence: ['e1'] },
      { text: 'There are three.', evidence: ['e2'] },
    ]);
    expect(reply?.evidence).toMatchObject([
      { label: 'e1', kind: 'input', excerpt: script.input },
      { label: 'e2', kind: 'tool_result', tool: 'look', args: job.args, excerpt: '{"crates":3}' },
    ]);
  });

  test.each([
    ['cites a label that it was not shown', { text: 'Three [e9].' }, 'unknown_evidence'],
    ['is empty', { text: ' ' }, 'empty'],
    ['was cut off', { text: 'Thr', stop: 'length' }, 'cut_off'],
  ] as const)('a reply that %s is corrected, not delivered', async (_, answer, code) => {
    const { id } = await bridle.run(provider.script(answer, 'I do not know.').input);

    expect(await bridle.data(id, 'agent.verification_failed')).toMatchObject([{ codes: [code] }]);
    expect(await bridle.data(id, 'agent.replied')).toMatchObject([{ text: 'I do not know.', verified: true }]);
  });

  test('once corrections run out the reply is marked unverified, and nothing is learned', async () => {
    const script = provider.script(call('look', stub().args), 'A [e9].', 'B [e9].', 'C [e9].');
    const { id, reply } = await bridle.run(script.input);

    expect(reply).toMatchObject({
      text: 'C [e9].',
      verified: false,
      evidence: [],
      problems: [expect.stringContaining('e9')],
    });
    expect(await bridle.types(id)).not.toContain('agent.memory_learned');
  });

  test('a refusal is delivered as unverified without asking again', async () => {
    const { reply } = await bridle.run(provider.script({ text: 'No.', stop: 'refusal' }).input);
    expect(reply).toMatchObject({ verified: false, problems: ['The model declined to answer.'] });
  });
});

describe('tiers', () => {
  const modelsOf = (...scripts) => scripts.flatMap(({ requests }) => requests.map(({ body }) => body.model));

  test('the reason model takes over after a correction, until the turn ends', async () => {
    const [first, second] = [provider.script('A [e9].', call('look', stub().args), 'B.'), provider.script('C.')];
    const { id } = await bridle.run(first.input);
    await bridle.say(id, second.input);

    expect(modelsOf(first, second)).toEqual(['small', 'large', 'large', 'small']);
    const tiers = (await bridle.data(id, 'agent.model_responded')).map(({ tier }) => tier);
    expect(tiers).toEqual(['fetch', 'reason', 'reason', 'fetch']);
  });

  test('the reason model has the rest of a turn in which a round of calls was refused', async () => {
    const script = provider.script(call('no_such_tool'), call('look', stub().args), 'Done.');
    await bridle.run(script.input);
    expect(modelsOf(script)).toEqual(['small', 'large', 'large']);
  });
});

test('an inbox that is full refuses the next message, and keeps the others', async () => {
  const id = await bridle.begin(provider.script(() => never).input);
  await Promise.all(Array.from({ length: 100 }, () => bridle.operator.sessions.send(id, { input: 'More' })));

  await expect(bridle.operator.sessions.send(id, { input: 'More' })).rejects.toMatchObject({
    status: 429,
    code: 'inbox_full',
  });
  expect((await bridle.auditor.sessions.messages(id, { limit: 1000 })).items).toHaveLength(101);
  await bridle.operator.sessions.close(id);
});
