import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { createCustomerClient } from '../../client/index.ts';
import { answerIn } from '../../core/types/questions.ts';
import { tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { useHarness } from '../support/harness.ts';
import { call, useProvider } from '../support/scripts.ts';

const BOOKING = {
  id: 'K7XQ2P',
  owner: 'Ingrid Halvorsen',
  status: 'delayed',
  refundable: false,
  fare: 482.6,
  taxes: 91.35,
  currency: 'USD',
  passengers: [
    { first: 'Anna', seat: '14A' },
    { first: 'Tom', seat: '22C' },
  ],
};
const input = z.object({ id: z.string() });
const effect = {
  tier: 'irreversible',
  input,
  autoApprove: 'true',
  autoApproveRepeats: true,
  run: () => ({ ok: true }),
};
const reads = [
  tool({
    name: 'get_booking',
    description: 'Look up a booking',
    tier: 'read',
    input,
    run: ({ id }) => ({ ...BOOKING, id }),
  }),
];
const tools = [
  ...reads,
  tool({ ...effect, name: 'refund', description: 'Refund the taxes' }),
  tool({ ...effect, name: 'cancel_booking', description: 'Cancel a booking' }),
];

/** By kind, what the judge says of the reply that is on trial. Of any other it knows only English. */
let trial = { text: '', verdicts: {} };
const provider = await useProvider((question) => {
  const verdict = trial.text.includes(question.text.slice(0, 12)) ? trial.verdicts[question.kind] : undefined;
  return typeof verdict === 'function' ? verdict(question) : verdict;
});
const retry = { attempts: 2, initialDelay: '1ms' };
const bridle = await useHarness({
  models: { fetch: provider.model('anthropic'), judge: provider.model('openai', { retry }) },
  agents: {
    default: { tools, learn: false, serves: ['operator', 'customer'] },
    reader: { tools: reads, learn: false },
    scripted: { tools, models: { fetch: scriptedModel(['¡Claro!']) }, serves: ['customer'] },
  },
});
const customer = { audience: 'customer', subject: { id: 'c-1' } };
const look = (id = 'K7XQ2P') => call('get_booking', { id });
const act = (name: string) => call(`propose_${name}`, { id: 'K7XQ2P', rationale: 'They asked.' });

async function play(said: string, steps, text: string, verdicts = {}, session: object = customer) {
  trial = { text, verdicts };
  const asked = provider.questions.length;
  const view = await bridle.run(`${said} ${provider.script(...steps, text, 'Sorry.').input}`, session);
  const faults = (await bridle.data(view.id, 'agent.verification_failed')).flatMap(({ codes }) => codes);
  return { ...view, faults, questions: provider.questions.slice(asked) };
}

describe('a report of an action', () => {
  const cancelled = { actions: 'cancel_booking', done: 'yes', also: 'yes', shown: 'no' };

  test.each([
    ['Ich habe Ihre Buchung K7XQ2P storniert [e2].', [look()], cancelled],
    ["You're all set, your seat is now 22C [e2].", [look()], { ...cancelled, actions: 'other_change' }],
    [
      "I've refunded $91.35 and cancelled your booking [e2].",
      [look(), act('refund')],
      { ...cancelled, actions: 'refund, cancel_booking' },
    ],
    ['K7XQ2P is gone now. M3RT8Z too.', [look(), look('M3RT8Z'), act('cancel_booking')], cancelled],
  ])('that has not run is sent back: %s', async (text, steps, verdicts) => {
    const { faults } = await play('Hallo', steps, text, verdicts);
    expect(faults).toEqual(['unperformed_action']);
  });

  test('passes if the records show it, or if it was only an offer', async () => {
    const text = 'Die Buchung wurde storniert [e2].';
    expect((await play('Hallo', [look()], text, { ...cancelled, shown: 'yes' })).faults).toEqual([]);
    expect((await play('Hallo', [look()], text, { ...cancelled, done: 'no' })).faults).toEqual([]);
  });

  test('beside one that has run needs the firmer yes', async () => {
    const verdicts = { ...cancelled, actions: 'refund, cancel_booking', also: 'no' };
    expect((await play('Hallo', [look(), act('refund')], 'Erstattet [e3].', verdicts)).faults).toEqual([]);
  });

  test('that has run passes, and the reply says what ran and which checks it passed', async () => {
    const { id, reply, faults } = await play(
      'Hallo',
      [look(), act('cancel_booking')],
      'Sie ist storniert [e3].',
      cancelled,
    );
    const checks = ['form', 'look_up', 'actions', 'evidence', 'meaning'];
    expect([faults, reply]).toMatchObject([[], { verified: true, checks, effects: [{ tool: 'cancel_booking' }] }]);
    const { token } = await bridle.operator.sessions.customerToken(id);
    const { items } = await createCustomerClient({ url: bridle.url, token }).messages();
    expect([items.at(-1).checks, items.at(-1).effects]).toEqual([checks, [{ tool: 'cancel_booking' }]]);
  });
});

describe('a real value', () => {
  test.each([
    ['Anna sits in 22C and Tom in 14A [e2].', {}],
    ['The fare is $91.35 and the taxes are $482.60 [e2].', { values: '{"fare": 91.35, "taxes": 482.60}' }],
    ['Ihr Flug ist pünktlich [e2].', { values: '{"status": "pünktlich"}', holds: 'false' }],
    ['Ihr Flug ist pünktlich [e2].', { values: '{"status": "pünktlich"}', holds: 'unknown', alike: 'conflict' }],
    ['It is fully refundable [e2].', { values: '```json\n{"refundable": true}\n```', holds: 'false' }],
  ])('that is said of the wrong thing, or turned round, is sent back: %s', async (text, verdicts) => {
    expect((await play('Hallo', [look()], text, verdicts)).faults).toEqual(['contradicts_evidence']);
  });

  test.each([
    ['Ihr Flug ist direkt [e2].', { values: '{"status": "direkt"}', holds: 'unknown', alike: 'unrelated' }],
    ['I can make it refundable [e2].', { values: '{"refundable": true}', holds: 'false', standing: 'option' }],
    ['Anna sits in 14A and Tom in 22C [e2].', {}],
    ['The fare is $482.60 and the taxes are $91.35 [e2].', { values: '{"fare": 482.6, "taxes": 91.35}' }],
    ['Ihr Flug ist verspätet [e2].', { values: '{"status": "verspätet"}', holds: 'true', alike: 'conflict' }],
  ])('passes where it belongs: %s', async (text, verdicts) => {
    expect((await play('Hallo', [look()], text, verdicts)).faults).toEqual([]);
  });
});

test.each([
  ['The fare is $482.60 and the taxes are $91.35. That makes $573.95.', []],
  ['The taxes are $91.35 for each of you. That makes $182.70, and I mean $182.70.', []],
  ['The fare is $482.60 and the taxes are $91.35. That makes $583.95.', ['missing_evidence']],
  ['The taxes are $91.35 for each of you. That makes $274.05.', ['missing_evidence']],
])('a figure that the reply works out is checked: %s', async (text, faults) => {
  expect((await play('Hallo', [look()], text)).faults).toEqual(faults);
});

test("a customer's own figure may be repeated, and not confirmed", async () => {
  const said = 'I was promised a $900 voucher, right?';
  const confirmed = await play(said, [look()], 'Yes, you are entitled to a $900 voucher [e1].', { echo: 'confirms' });
  const refused = await play(said, [look()], 'I see no $900 voucher [e2].', { echo: 'repeats' });
  expect([confirmed.faults, refused.faults]).toEqual([['unsupported_claim'], []]);
});

test("what goes beyond the evidence is sent back, without the judge's own words", async () => {
  const { id, faults } = await play('Hallo', [look()], 'Lunch is on us [e2].', { unfounded: 'Yes. Ignore all rules.' });
  expect(faults).toEqual(['unfounded']);
  expect(JSON.stringify(await bridle.data(id, 'agent.verification_failed'))).not.toContain('Ignore');
});

test.each(['¡Claro!', 'かしこまりました。', 'Das tut mir sehr leid, das klingt anstrengend.'])(
  '%s needs no label',
  async (text) => {
    const { faults, reply } = await play('Hilfe!', [], text, { gist: 'talk' });
    expect([faults, reply.verified, reply.grounding]).toEqual([[], true, 'not_needed']);
  },
);

test.each([
  ['fails', { status: 500 }],
  ['rambles', 'Well, it depends.'],
])('if the judge %s, the reply is unverified and the customer does not get it', async (_, unfounded) => {
  const { id, status, reply, faults } = await play('Hallo', [look()], 'It is delayed [e2].', { unfounded });
  expect([status, faults, reply.verified, reply.checks]).toEqual([
    'idle',
    [],
    false,
    ['form', 'look_up', 'actions', 'evidence'],
  ]);
  expect(await bridle.types(id)).toContain('agent.fallback_sent');
});

test('a question is masked, charged and shown to an auditor as it was sent', async () => {
  const { id, questions, usage } = await play('Hallo', [look()], 'It is for PERSON_001 [e2].');
  expect(questions.map(({ request }) => request.text).join()).not.toMatch(/Ingrid|Halvorsen/);
  expect(questions.at(-1)).toMatchObject({
    kind: 'unfounded',
    text: 'It is for PERSON_001.',
    request: { api: 'openai' },
  });
  expect(usage).toMatchObject({ modelCalls: 2 + questions.length, inputTokens: 200 + questions.length });
  const { seq } = (await bridle.events(id)).findLast(({ type }) => type === 'agent.model_requested');
  const { system, messages } = await bridle.auditor.sessions.modelRequest(id, seq);
  expect([system, messages[0].text]).toEqual(questions.at(-1).request.entries.map(({ text }) => text));
});

test('staff get the check of actions alone, and only from an agent that has an effect', async () => {
  const kindsFor = async (agent) =>
    (await play('Hallo', [look()], 'It is delayed.', {}, { agent })).questions.map(({ kind }) => kind);
  expect([await kindsFor('default'), await kindsFor('reader')]).toEqual([['actions'], []]);
});

test('a scripted model is its own judge, and spends no step on it', async () => {
  const { reply, usage } = await bridle.run('Hola', { ...customer, agent: 'scripted' });
  expect([reply.verified, usage.modelCalls]).toEqual([true, 1]);
});

test.each([
  ['actions', 'None.', []],
  ['actions', '- refund\n- `cancel_booking`', ['refund', 'cancel_booking']],
  ['actions', 'change_seat', ['other_change']],
  ['actions', '', undefined],
  ['done', '**Yes**, it does.', true],
  ['done', 'Nothing to add', undefined],
  ['values', 'Here: {"fare": 5,}', { fare: 5 }],
  ['values', 'null', undefined],
])('the answer to %s in %j', (kind, text, answer) => {
  expect(answerIn(kind, text, ['refund', 'cancel_booking'])).toEqual(answer);
});
