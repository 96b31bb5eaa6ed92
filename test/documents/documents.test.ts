import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { type NewSession, paginate } from '../../client/index.ts';
import { documentTools, tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { collect } from '../support/audit.ts';
import { useHarness } from '../support/harness.ts';
import { call, type Step, useProvider } from '../support/scripts.ts';
import { cite, claims, doc, keysOf, uri } from './fixtures.ts';

const provider = await useProvider();
const twice = tool({
  name: 'edit_twice',
  tier: 'read',
  description: 'Repeats an edit, as a retry does',
  input: z.object({}),
  async run(_, { documents, idempotencyKey }) {
    const edit = { key: 'retried', baseVersion: 0, title: 'Retried', claims: [{ text: 'Once.', evidence: ['e1'] }] };
    return [await documents.edit(edit, idempotencyKey), await documents.edit(edit, idempotencyKey)];
  },
});
const lot = tool({
  name: 'get_lot',
  tier: 'read',
  description: 'A lot',
  input: z.object({}),
  run: () => 'Lot is cold.',
});
const bridle = await useHarness(
  {
    models: { fetch: provider.model('anthropic'), judge: scriptedModel([]) },
    tools: [...documentTools(), lot, twice],
    guardrails: { input: [(text) => !text.includes('hunter2')] },
  },
  { actors: [{ tenant: 'other', id: 'other-admin', role: 'admin' }] },
);
const { write, get, list, search, provenance } = bridle.operator.documents;
const publish = bridle.admin.documents.write;
const CUSTOMER: NewSession = { audience: 'customer', subject: { id: 'c-1' } };

/** What the model is told of each call, without its label. */
async function results(steps: Step[], session?: NewSession): Promise<string[]> {
  const script = provider.script(...steps, 'Anything else?');
  await bridle.run(script.input, session);
  return script.results().map((text) => text.replace(/^\[e\d+\] /, ''));
}

const proposeEdit = (args: object) => call('propose_doc_edit', { args, rationale: 'It is due.', evidence: ['e2'] });

async function proposed(read: Step, args: object) {
  const script = provider.script(read, proposeEdit(args), 'Anything else?');
  const { id } = await bridle.run(script.input);
  async function approve() {
    await bridle.approve(id);
    await bridle.reaches(id, 'idle');
    return script.results().at(-1);
  }
  return { id, dryRun: (await bridle.proposal(id)).dryRun, approve };
}

describe('the staff API', () => {
  test('keeps every version, and lets one of two racing writers win', async () => {
    await write(doc('raced', { title: 'First' }));
    const race = await Promise.allSettled(
      ['A', 'B'].map((title) => write(doc('raced', { title, expectedVersion: 1 }))),
    );
    expect(race.filter(({ status }) => status === 'rejected')).toMatchObject([
      { reason: { status: 409, code: 'stale_version', problem: { version: 2 } } },
    ]);
    expect(await get('raced')).toMatchObject({ version: 2, plane: 'tenant', author: { actor: 'operator' } });
    expect(await get('raced', 1)).toMatchObject({ version: 1, title: 'First' });
    await expect(get('raced', 3)).rejects.toMatchObject({ status: 404 });
    await expect(write(doc('raced'))).rejects.toMatchObject({ code: 'stale_version' });
  });

  test('writes once for one Idempotency-Key', async () => {
    const request = { idempotencyKey: 'k' };
    const [first, twin] = await Promise.all([write(doc('once'), request), write(doc('once'), request)]);
    await write(doc('once', { expectedVersion: 1 }));
    expect([twin, await write(doc('once'), request)]).toEqual([first, first]);
    await expect(write(doc('twice'), request)).rejects.toMatchObject({ code: 'idempotency_key_reused' });
  });

  test('lets only an admin publish, or change what is published', async () => {
    const variant = { title: 'A grower', claims: claims('It ships on time.') };
    await publish(doc('released', { plane: 'public' }));
    for (const refused of [
      () => write(doc('mine', { plane: 'public' })),
      () => write(doc('mine', { kind: 'entity_profile', about: 'Acme', publicVariant: variant })),
      () => write(doc('released', { expectedVersion: 1 })),
      () => bridle.reviewer.documents.write(doc('mine')),
    ]) {
      await expect(refused()).rejects.toMatchObject({ status: 403 });
    }
  });

  const profile = { kind: 'entity_profile', about: 'Peña Farms' } as const;
  test.each([
    ['key:', { key: 'agent_harness_session.01ABC' }],
    ['plane:', { plane: 'bridle:sessions' }],
    ['plane:', { ...profile, plane: 'public' }],
    ['about:', { kind: 'aggregate' }],
    ['publicVariant:', { ...profile, publicVariant: { title: 'A grower', claims: claims('PENA-farms is late.') } }],
    ['sources:', { claims: [{ text: 'Uncited.', sources: [] }] }],
    ['claims[0].sources[1]:', { claims: claims('x', uri('a'), cite('nowhere')) }],
    ['claims[0].sources[0]:', { claims: claims('x', { type: 'session', sessionId: 'none', label: 'e1' }) }],
    ['claims:', { claims: Array(21).fill(claims('x'.repeat(5000))[0]) }],
  ])('refuses a bad %s', async (field, rest) => {
    await expect(publish(doc('bad', rest))).rejects.toMatchObject({
      status: 400,
      message: expect.stringContaining(field),
    });
  });

  test('lists the latest change first, and searches only latest versions, best first', async () => {
    const plane = 'orchard';
    await write(doc('s1', { plane, title: 'Ripening quinces' }));
    await write(doc('s2', { plane, claims: claims('A quince ripens slowly.') }));
    await write(doc('s3', { plane, claims: claims('Quinces and medlars.') }));
    await write(doc('s3', { plane, claims: claims('Quinces alone.'), expectedVersion: 1 }));
    expect(keysOf((await search('quince ripening')).items)).toEqual(['s1', 's2', 's3']);
    for (const query of ['medlar', 'the', "') & !(: \\"]) expect((await search(query)).items).toEqual([]);
    await write(doc('s1', { plane, expectedVersion: 1 }));
    expect(keysOf(await collect(paginate((cursor) => list({ plane, limit: 2, cursor }))))).toEqual(['s1', 's3', 's2']);
  });

  test('bounds a walk of provenance', async () => {
    await write(doc('p0'));
    for (const n of [1, 2, 3]) await write(doc(`p${n}`, { claims: claims('So.', cite(`p${n - 1}`), cite('p0')) }));
    const [whole, near] = [await provenance('p3'), await provenance('p3', { depth: 1 })];
    expect([keysOf(whole.documents), whole.truncated]).toEqual([['p3', 'p2', 'p0', 'p1'], false]);
    expect([keysOf(near.documents), near.truncated]).toEqual([['p3', 'p2', 'p0'], true]);
  });

  test('keeps tenants apart', async () => {
    const other = bridle.as('other-admin').documents;
    await other.write(doc('theirs', { plane: 'public', title: 'Kumquats' }));
    await expect(get('theirs')).rejects.toMatchObject({ status: 404 });
    await expect(write(doc('cites', { claims: claims('x', cite('theirs')) }))).rejects.toMatchObject({ status: 400 });
    expect(await results([call('search_docs', { query: 'kumquats' })])).toEqual(['{"documents":[]}']);
  });
});

describe('the read tools', () => {
  test('answer for a plane that the session lacks as they do for nothing at all', async () => {
    const reads = [
      call('get_doc', { key: 'secret' }),
      call('get_doc', { key: 'secret', version: 1 }),
      call('get_entity_profile', { entity: 'hush ltd' }),
      call('search_docs', { query: 'hush' }),
      call('get_aggregate_intelligence', { metric: 'margin' }),
      call('list_recent_changes', { kind: 'aggregate' }),
    ];
    const steps = [reads, call('walk_provenance', { key: 'secret' })];
    const before = await results(steps, CUSTOMER);
    await write(doc('secret', { kind: 'entity_profile', about: 'Hush Ltd', plane: 'customer' }));
    await write(doc('secret', { kind: 'entity_profile', about: 'Hush Ltd', expectedVersion: 1 }));
    await write(doc('margins', { kind: 'aggregate', about: 'Margin' }));
    expect(await results(steps, CUSTOMER)).toEqual(before);
    expect(before[0]).toBe('Error: There is no document secret');
    const found = (await results(steps)).map((text) => /"key":"(\w+)"/.exec(text)?.[1]);
    expect(found).toEqual(['secret', 'secret', 'secret', 'secret', 'margins', 'margins', 'secret']);
  });

  test('show no hidden source, nor what lies behind one, and verify only after a retrieval', async () => {
    await write(doc('behind', { plane: 'customer' }));
    await write(doc('open', { plane: 'customer' }));
    await write(doc('hidden', { claims: claims('Inner.', cite('behind')) }));
    const { id: sessionId } = await bridle.run(provider.script('Hello.').input);
    const evidence = { type: 'session', sessionId, label: 'e1' } as const;
    const sources = [cite('hidden'), cite('open'), uri('intranet'), uri('faq', 'customer'), evidence];
    await write(doc('guide', { plane: 'customer', claims: claims('Outer.', ...sources) }));
    const walk = call('walk_provenance', { key: 'guide' });
    const [early, read, walked] = await results([walk, call('get_doc', { key: 'guide' }), walk], CUSTOMER);
    expect(early).toContain('409 SequenceViolation');
    expect(JSON.parse(read).claims[0].sources).toEqual([cite('open'), uri('faq', 'customer')]);
    expect(keysOf(JSON.parse(walked).documents)).toEqual(['guide', 'open']);
    expect(read + walked).not.toMatch(/hidden|behind|intranet|operator|session/);
  });
});

describe('doc_edit', () => {
  const cold = { text: 'Lot is cold.', evidence: ['e2'] };

  test('shows the change, writes it once approved, and keeps its sources', async () => {
    await write(doc('handling', { claims: [...claims('Keep dry.', uri('dry')), ...claims('Stack high.')] }));
    const edit = await proposed([call('get_doc', { key: 'handling' }), call('get_lot')], {
      key: 'handling',
      baseVersion: 1,
      claims: [
        { text: 'Keep dry.', evidence: ['e2'] },
        { text: 'Lot is cold and dry.', evidence: ['e2', 'e3'] },
      ],
    });
    expect(edit.dryRun?.text.split('\n')).toEqual([
      'Replaces version 1 of handling, in the plane "tenant".',
      'Claims: 1 added, 1 removed, 1 kept.',
      '- "Stack high."',
      '+ "Lot is cold and dry."',
    ]);
    expect((await get('handling')).version).toBe(1);
    await edit.approve();
    const written = await get('handling');
    const inSession = (label: string, tool: string) => ({ type: 'session', sessionId: edit.id, label, tool });
    expect(written).toMatchObject({ version: 2, author: { sessionId: edit.id } });
    expect(written.claims.map(({ sources }) => sources)).toMatchObject([
      [uri('dry', 'tenant')],
      [cite('handling'), inSession('e2', 'get_doc'), inSession('e3', 'get_lot')],
    ]);
  });

  test('warns when a document, or what it draws on, moves to a wider plane', async () => {
    await write(doc('costs'));
    const read = call('get_doc', { key: 'costs' });
    const moved = await proposed(read, { key: 'costs', baseVersion: 1, plane: 'customer', claims: [cold] });
    const copied = await proposed(read, {
      key: 'faq',
      baseVersion: 0,
      title: 'FAQ',
      plane: 'customer',
      claims: [cold],
    });
    const to = 'goes from "tenant" to "customer", which every customer can read.';
    expect(moved.dryRun?.text.split('\n')[0]).toBe(`WIDER PLANE: the whole document ${to}`);
    expect(copied.dryRun?.text.split('\n')[0]).toBe(`WIDER PLANE: content of costs (e2) ${to}`);
  });

  test('fails if the document changed while the proposal waited', async () => {
    await write(doc('moving'));
    const edit = await proposed(call('get_lot'), { key: 'moving', baseVersion: 1, claims: [cold] });
    await write(doc('moving', { expectedVersion: 1, title: 'Newer' }));
    expect(await edit.approve()).toBe('Error: baseVersion: moving is at version 2, not 1');
    expect(await get('moving')).toMatchObject({ version: 2, title: 'Newer' });
  });

  test.each([
    ['published', 'public', 1, 'Only an admin publishes'],
    ['payroll', 'finance', 1, 'there is no document payroll'],
    ['bonuses', 'finance', 0, 'this session cannot use it'],
  ])('cannot change %s, in the plane %s, even if approved', async (key, plane, baseVersion, problem) => {
    await publish(doc(key, { plane }));
    const edit = await proposed(call('get_lot'), { key, baseVersion, title: 'Mine', plane: 'tenant', claims: [cold] });
    expect(edit.dryRun).toEqual({ ok: false, text: expect.stringContaining(problem) });
    expect(await edit.approve()).toContain(problem);
    expect((await get(key)).version).toBe(1);
  });

  test('refuses free text, invented figures, the public plane, and customers', async () => {
    const edit = (rest: object) => proposeEdit({ key: 'no', baseVersion: 0, title: 'No', claims: [cold], ...rest });
    const bad = [{ claims: 'Lot is cold.' }, { claims: [{ ...cold, text: 'It cost $412.' }] }, { plane: 'public' }];
    expect((await results([call('get_lot'), bad.map(edit)])).slice(1)).toEqual([
      expect.stringContaining('400 NoStructuredOutput'),
      expect.stringContaining('unsupported_claim'),
      expect.stringContaining('only an admin publishes'),
    ]);
    expect(await results([edit({})], CUSTOMER)).toEqual([expect.stringContaining('unknown_tool')]);
  });

  test('writes one version however often it is attempted', async () => {
    const [answer] = await results([call('edit_twice')]);
    expect(JSON.parse(answer)).toMatchObject([{ version: 1 }, { version: 1 }]);
  });
});

describe("a session's document", () => {
  test('is written by the close, under its signature, and no session can read it', async () => {
    const args = { key: 'closing', baseVersion: 0, title: 'Lot', claims: [{ text: 'Lot is cold.', evidence: ['e2'] }] };
    const script = provider.script(call('get_lot'), proposeEdit(args), 'The lot is cold [e2].');
    const { id } = await bridle.run(script.input, { subject: { id: 'c-9' } });
    await bridle.approve(id);
    await bridle.reaches(id, 'idle');
    await bridle.say(id, 'Tell me about hunter2');
    await bridle.operator.sessions.close(id);

    const key = `agent_harness_session.${id}`;
    expect((await collect(bridle.operator.sessions.stream(id))).slice(-2)).toMatchObject([
      { type: 'doc.projection_generated', source: 'rule', data: { key } },
      { type: 'agent.session.closed', signature: expect.any(String) },
    ]);
    const stored = await get(key);
    expect(stored).toMatchObject({
      kind: 'session',
      claims: [{ text: 'The lot is cold.', sources: [{ type: 'session', sessionId: id, label: 'e2' }] }],
      session: {
        identity: { sessionId: id, subjectId: 'c-9', closeReason: 'requested' },
        turns: { total: 2, items: [{ input: script.input, verified: true }, { input: null }] },
        evidence: { total: 3, byKind: { input: 1, tool_result: 2 } },
        proposals: { items: [{ status: 'executed', decision: { verdict: 'approve', actor: 'reviewer' } }] },
        usage: { modelCalls: 3 },
      },
    });
    expect(JSON.stringify(stored)).not.toContain('hunter2');
    expect(keysOf((await list({ kind: 'session' })).items)).toContain(key);
    expect(keysOf((await list()).items)).not.toContain(key);
    expect(await results([call('get_doc', { key })])).toEqual([`Error: There is no document ${key}`]);
  });

  test('stays small when the session is not, and keeps what was cited', async () => {
    const sums = (round: number) =>
      Array.from({ length: 60 }, (_, n) => call('calculate', { expression: `${`${round}+`.repeat(n + 1)}${round}` }));
    const script = provider.script(
      call('get_lot'),
      ...[21, 22, 23, 24].map(sums),
      'The lot is cold [e2]. It is chilled [e2]. '.repeat(75),
    );
    const { id } = await bridle.run(`Add up 21, 22, 23 and 24. ${script.input}`);
    await bridle.operator.sessions.close(id);
    const { claims, session } = await get(`agent_harness_session.${id}`);
    expect([claims.length, session?.totalClaims]).toEqual([100, 150]);
    expect(session?.evidence.total).toBeGreaterThan(240);
    expect(session?.evidence.items).toHaveLength(200);
    expect(session?.evidence.items[0].label).toBe('e2');
  });
});
