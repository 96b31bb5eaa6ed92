import { describe, expect, test } from 'vitest';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';

const provider = await useProvider();
const bridle = await useHarness({
  instructions: 'Returns are accepted for 30 days.',
  models: { fetch: provider.model('openai') },
  audiences: { customer: { fallbacks: { failed: 'We are looking into it.' } } },
  tools: [
    stubTool('look', { tier: 'read' }),
    stubTool('sense', { tier: 'read', facts: (result) => [result] }),
    stubTool('draft', { tier: 'read', generates: true }),
    stubTool('refund', { tier: 'irreversible', autoApprove: 'true' }),
  ],
});
const customer = { audience: 'customer', subject: { id: 'c-1' } };
const order = stub({ run: () => ({ order: 'SO-4101', total: 1200.5, paid: 200, note: 'Left at the back door' }) });

/** The codes that VERIFY sends a reply back with, after a look-up that is labelled e2. */
async function faultsOf(reply, session = {}, before = []) {
  const script = provider.script(call('look', order.args), ...before, reply, 'Thank you.');
  const { id } = await bridle.run(script.input, session);
  return (await bridle.data(id, 'agent.verification_failed')).flatMap(({ codes }) => codes);
}

describe('a claim', () => {
  test.each([
    ['The total of SO-4101 is $1,200.50 [e2].', []],
    ['It was "left at the back door" [e2], and you have 30 days.', []],
    ['The total is $1,200.60 [e2].', ['unsupported_claim']],
    ['Order SO-4110 is paid in part [e2].', ['unsupported_claim']],
    ['It was "left with a neighbour" [e2].', ['unsupported_claim']],
    ['The total is 1200.5 [e1].', ['unsupported_claim']],
    ['You owe $1,000.50 [e2].', ['unsupported_claim']],
    ['The total is 1200.5.', []],
    ['The total is 1300.', ['missing_evidence']],
    ['It has 47 lamps.', ['missing_evidence']],
  ])('%s', async (reply, faults) => expect(await faultsOf(reply)).toEqual(faults));

  test('may rest on a calculation, but only of figures that were shown', async () => {
    expect(await faultsOf('You owe $1,000.50 [e3].', {}, [call('calculate', { expression: '1200.5 - 200' })])).toEqual(
      [],
    );
    expect(await faultsOf('You owe $4,999 [e3].', {}, [call('calculate', { expression: '4998 + 1' })])).toEqual([
      'unknown_evidence',
    ]);
  });

  test('cannot rest on constants alone, on what the model put in a search, or on a look-up that failed', async () => {
    const sum = call('calculate', { expression: '5 * 1000 - 12 - 7' });
    const search = call('look', { ...stub({ run: () => [] }).args, customer: 'credit $750.00' });
    expect(await faultsOf('You owe $4,981 [e3].', {}, [sum])).toEqual(['unknown_evidence']);
    expect(await faultsOf('Your credit is $750.00 [e3].', {}, [search])).toEqual(['unsupported_claim']);

    const failing = call('look', stub({ run: () => Promise.reject(new Error('No')) }).args);
    const { id } = await bridle.run(provider.script(failing, 'Its tracking number is 1Z55512345.', 'Sorry.').input);
    expect(await bridle.data(id, 'agent.verification_failed')).toHaveLength(1);
  });

  test('that contradicts its evidence raises a conflict, and is never shown as verified', async () => {
    const wrong = 'The total is $5 [e2].';
    const { id, reply } = await bridle.run(provider.script(call('look', order.args), wrong, wrong, wrong).input);
    expect(reply).toMatchObject({ verified: false, problems: [expect.stringContaining('"$5" does not occur in e2')] });
    expect(await bridle.data(id, 'agent.evidence_conflict_detected')).toHaveLength(3);
  });
});

describe('the audience', () => {
  test.each([
    ['customer', 'Your order was left at the back door.', []],
    ['customer', 'Your order comes to $1,300.', ['missing_evidence']],
    ['customer', 'Hello! Which order do you mean?', []],
    ['customer', 'I found it [e2]. The total is $1,200.50.', []],
    ['federal', 'I found it [e2]. It is on its way.', ['missing_evidence']],
    ['federal', 'It is on its way [e1].', ['missing_evidence']],
    ['customer', 'I can help with orders. Reply "yes" to go on.', []],
    [
      'federal',
      '## Your order\nHere it is:\n1. It was found. It is paid in part [e2].\n\n| Order | Total |\n|---|---|\n| SO-4101 | 1200.5 [e2] |',
      [],
    ],
    ['federal', 'Hello. It is paid in part [e2].', []],
  ])('%s: %s', async (audience, reply, faults) =>
    expect(await faultsOf(reply, { ...customer, audience })).toEqual(faults),
  );

  test('casual operator chat rests on the session', async () => {
    const { reply } = await bridle.run(provider.script('A pallet is a flat wooden platform.').input);
    expect(reply).toMatchObject({ verified: true, grounding: 'session_context' });
  });

  test.each([
    ['verification', Array(3).fill('It has shipped.')],
    ['the provider', [{ status: 401 }]],
  ])('a customer gets the configured message when %s fails', async (_, steps) => {
    const { id } = await bridle.run(provider.script(...steps).input, customer);
    const { items } = await bridle.operator.sessions.messages(id);
    expect(items.filter(({ role }) => role === 'notice')).toMatchObject([{ text: 'We are looking into it.' }]);
  });

  test.each([
    [{ locale: 'de-AT' }, '担当者をお願いします', 'Ich habe jemanden'],
    [{}, '担当者をお願いします。注文した商品がまだ届いていません。'.repeat(2), '担当者に対応'],
  ])('a hand-over is told in the language of %j, or else of the message', async (about, message, notice) => {
    const script = provider.script(call('escalate', { reason: 'They asked' }));
    const { id } = await bridle.run(`${message} ${script.input}`, { ...customer, subject: { id: 'c-1', ...about } });
    expect(await bridle.data(id, 'agent.fallback_sent')).toMatchObject([{ text: expect.stringContaining(notice) }]);
  });
});

test.each([
  ['Free prose.', /^Error: 400 NoStructuredOutput/],
  [[{ text: 'The total is 99.', evidence: ['e2'] }], /^Error: "99" does not occur in e2/],
  [[{ text: 'The total is 1200.5.', evidence: ['e2'] }], /^\[e3\] /],
])('a generation tool returns %j', async (result, shown) => {
  const script = provider.script(call('look', order.args), call('draft', stub({ run: () => result }).args), 'Thanks.');
  await bridle.run(script.input);
  expect(script.results()[1]).toMatch(shown);
});

describe('facts', () => {
  const reading = (value, from, to) => {
    const span = from && { from: `2026-03-05T${from}:00Z`, to: `2026-03-05T${to}:00Z` };
    return call('sense', stub({ run: () => ({ entity: 'lot 7', attribute: 'celsius', value, ...span }) }).args);
  };
  const conflicting = () => [reading(2, '08:00', '10:00'), reading(11, '09:00', '11:00')];

  test('that contradict hold the turn, and auto-approval, until the agent records its choice', async () => {
    const choice = call('resolve_conflict', {
      conflict: 'c1',
      chosen: 'e3',
      inference_notes: 'The truck has the newer probe.',
    });
    const script = provider.script(
      conflicting(),
      'It was 2 [e2].',
      propose('refund', stub().args),
      choice,
      'It was 11 [e3].',
    );
    const { id } = await bridle.run(script.input);
    expect((await bridle.proposal(id)).held.reason).toBe('evidence_conflict');
    await bridle.approve(id);

    const { reply } = await bridle.reaches(id, 'idle');
    expect(reply).toMatchObject({
      text: 'It was 11 [e3].',
      verified: true,
      inferenceNotes: ['The truck has the newer probe.'],
    });
    expect(script.requests[1].entries.at(-1).text).toMatch(/^Conflict c1.*e[23] says .* and e[23] says/);
  });

  test('whose conflict the agent ignores go to a person, with no reply', async () => {
    const session = await bridle.run(provider.script(conflicting(), ...Array(3).fill('It was 2 [e2].')).input);
    expect([session.status, session.reply]).toEqual(['needs_review', null]);
    expect(await bridle.data(session.id, 'agent.escalated')).toMatchObject([{ reason: 'evidence_conflict' }]);
  });

  test.each([
    ['follow each other in time', () => [reading(2, '08:00', '09:00'), reading(11, '09:00', '11:00')]],
    ['agree', () => [reading(2), reading(2)]],
    ['have an effect between them', () => [reading(2), propose('refund', stub().args), reading(11)]],
  ])('that %s do not conflict', async (_, steps) => {
    const { id, reply } = await bridle.run(provider.script(...steps(), 'Thanks.').input);
    expect([reply.verified, await bridle.data(id, 'agent.evidence_conflict_detected')]).toEqual([true, []]);
  });
});
