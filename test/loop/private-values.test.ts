// What the harness does for a model that copies, guesses, stops short and gives up.
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { tool } from '../../index.ts';
import { useHarness } from '../support/harness.ts';
import { APIS } from '../support/provider.ts';
import { call, useProvider } from '../support/scripts.ts';

const ORDERS = {
  'A-1001': { orderId: 'A-1001', item: 'Desk lamp', cents: 1800, status: 'shipped', parcelId: 'PX-7' },
  'A-1002': { orderId: 'A-1002', item: 'Office chair', cents: 24900, status: 'lost', parcelId: 'PX-8' },
};
const ran: Record<string, string[]> = {};
const noting =
  (name: string, answer) =>
  (args, { sessionId }) => {
    ran[sessionId] = [...(ran[sessionId] ?? []), `${name} ${Object.values(args).join(' ')}`.trim()];
    return answer(args);
  };
const defined = (name: string, description: string, shape, answer, options = {}) =>
  tool({ name, description, tier: 'read', input: z.object(shape), run: noting(name, answer), ...options });
const missing = (id: string) => Promise.reject(new Error(`${id} was not found`));

const getOrder = defined(
  'get_order',
  'Look up an order',
  { orderId: z.string().regex(/^\S+$/) },
  ({ orderId }) => ORDERS[orderId] ?? missing(orderId),
);
const refund = defined(
  'refund',
  'Refund an order',
  { orderId: z.string(), cents: z.int() },
  () => ({ refunded: true }),
  {
    tier: 'irreversible',
    requires: [{ tool: 'get_order', same: ['orderId'] }],
    autoApprove: 'true',
    autoApproveRepeats: true,
  },
);
const note = defined('add_note', 'Add a note', { text: z.string() }, () => 'ok', {
  tier: 'write',
  readBack: () => true,
});
const search = defined('search', 'Search the catalogue', { q: z.string(), limit: z.number().default(10) }, () => []);
const parcel = defined('get_parcel', "A parcel's weight and carrier", { parcelId: z.string() }, ({ parcelId }) =>
  parcelId.startsWith('PX') ? { kg: 2.5, carrier: 'Postline' } : missing(parcelId),
);
const byName = defined('find_orders', "Find orders by the buyer's name", { buyer: z.string() }, () => [
  { orderId: 'A-1002', item: 'Office chair' },
]);
const own = defined(
  'my_orders',
  'List the orders',
  { customerId: z.string() },
  () => Object.values(ORDERS).map(({ orderId, item }) => ({ orderId, item })),
  { bind: { customerId: 'subject.id' } },
);

const provider = await useProvider(({ kind, text }) =>
  kind === 'gist' && /versandt|发货/.test(text) ? 'data' : undefined,
);
const plain = { instructions: 'You handle order support. Returns are accepted for 30 days.', learn: false };
const linked = { ...plain, tools: [getOrder, parcel, byName, own, refund] };
const bridle = await useHarness({
  models: { fetch: provider.model('openai-compatible') },
  timeZone: 'America/Los_Angeles',
  agents: {
    default: { ...plain, tools: [getOrder, refund] },
    shop: { ...plain, tools: [getOrder, note, search] },
    ruled: {
      ...plain,
      instructions: 'Be brief.\n- Never refund what has\n  shipped. Ask.\n- Smile.',
      tools: [getOrder, refund],
    },
    linked,
    unled: { ...linked, followLeads: false },
    ...Object.fromEntries(
      APIS.map((api) => [api, { ...plain, tools: [getOrder], models: { fetch: provider.model(api) } }]),
    ),
    opus: { ...plain, tools: [getOrder], models: { fetch: provider.model('anthropic', { model: 'claude-opus-5-5' }) } },
  },
});
const customer = { audience: 'customer', subject: { id: 'c-1' } };
const look = (orderId = 'A-1001') => call('get_order', { orderId });

async function play(input: string, steps, session = {}) {
  const script = provider.script(...steps);
  const view = await bridle.run(`${input} ${script.input}`, session);
  const faults = (await bridle.data(view.id, 'agent.verification_failed')).flatMap(({ codes }) => codes);
  return { ...view, script, faults, ran: ran[view.id] ?? [] };
}

describe('a reply with no label', () => {
  test.each([{}, customer, { audience: 'federal' }])(
    'is attributed to the results that hold its figures: %j',
    async (session) => {
      const text = 'A-1001 cost $18.00. A-1002 cost $249.00.';
      const { reply, faults } = await play('What did they cost?', [[look(), look('A-1002')], text], session);
      expect([faults, reply]).toMatchObject([[], { text, verified: true, grounding: 'cited' }]);
      expect(reply.claims.map(({ evidence }) => evidence)).toEqual([['e2'], ['e3']]);
    },
  );

  test('goes by its words if it has no figure, except where every sentence must be proved', async () => {
    const steps = [[look(), look('A-1002')], 'The desk lamp has shipped.', 'The desk lamp has shipped [e2].'];
    expect((await play('Where?', steps, customer)).reply.claims).toEqual([{ text: steps[1], evidence: ['e2'] }]);
    expect((await play('Where?', steps, { audience: 'federal' })).faults).toEqual(['missing_evidence']);
  });

  test('is sent back for a figure that no result holds', async () => {
    const { faults } = await play('What did A-1001 cost?', [look(), 'It cost $19.00.', 'It cost $18.00.'], customer);
    expect(faults).toEqual(['missing_evidence']);
  });
});

describe('an answer that rests on no look-up', () => {
  test.each([
    ['Where is order A-1001?', '[e1] Order A-1001 was delayed.'],
    ['Where is order A-1001?', 'It has shipped [e1].'],
    ['Wo ist meine Bestellung?', 'Sie wurde gestern versandt.'],
    ['我的订单在哪里？', '您的订单已发货。'],
    ['which order is the biggest', 'The biggest order is the bookcase.'],
    ['List the open orders', 'There is only the bookcase, which ships soon.'],
    ['status A-1001', 'Returns are accepted for 30 days, and it has shipped.'],
    ['Where is order A-1001?', 'Could you give me the order id?'],
  ])('is sent back, with a call required: %s %s', async (input, invented) => {
    const { script, faults, reply } = await play(input, [invented, look(), 'It has shipped.']);
    expect(script.requests.map(({ body }) => body.tool_choice)).toEqual([undefined, 'required', undefined]);
    expect([faults, reply.verified]).toEqual([['no_look_up'], true]);
  });

  test.each([
    ['Hello', 'Hello! How can I help?'],
    ['What can you do?', 'I can look up orders and refund them.'],
    ['How long do I have for a return?', 'You have 30 days.'],
    ['Remember that orders ship on Mondays.', 'Noted.'],
    ['Where is my order?', 'Which order do you mean?'],
  ])('is not asked of: %s %s', async (input, text) => {
    const script = provider.script(text);
    const { id } = await bridle.operator.sessions.create({});
    // The script's own word would pass for an id.
    await bridle.say(id, `${input}${' '.repeat(2000)}${script.input}`);
    expect((await bridle.operator.sessions.get(id)).reply).toMatchObject({ text, verified: true });
  });

  test.each([
    ['What is the status of order A-9?', 'I can confirm that order A-9 is on its way.'],
    ['Has my order shipped?', "I'm happy to say your order has shipped."],
  ])('does not pass for talk of itself: %s %s', async (input, text) => {
    expect((await play(input, [text, look(), 'Thank you.'])).faults).toEqual(['no_look_up']);
  });

  test('is never verified, and loses the label that it copied', async () => {
    const { reply } = await play('Where is order A-1001?', Array(3).fill('[e1] It was delayed.'));
    expect(reply).toMatchObject({ text: 'It was delayed.', verified: false, evidence: [] });
  });

  test.each([
    ['anthropic', { tool_choice: { type: 'any' } }],
    ['bedrock', { tool_choice: { type: 'any' } }],
    ['openai', { tool_choice: 'required' }],
    ['gemini', { toolConfig: { functionCallingConfig: { mode: 'ANY' } } }],
    ['opus', {}],
  ])('requires the call in the words of %s, if it takes that', async (agent, expected) => {
    const { script } = await play('Where is order A-1001?', ['It was delayed.', look(), 'It has shipped.'], { agent });
    const { tool_choice, toolConfig } = script.requests[1].body;
    expect({ tool_choice, toolConfig }).toEqual(expected);
  });

  test('is asked for again without that, of an endpoint that rejects it', async () => {
    const { script, reply } = await play('Where is order A-1001?', [
      'It was delayed.',
      { status: 400 },
      look(),
      'It has shipped.',
    ]);
    expect([script.requests.map(({ body }) => body.tool_choice), reply.verified]).toEqual([
      [undefined, 'required', undefined, undefined],
      true,
    ]);
  });

  test('cannot be made into an effect that the model did not choose', async () => {
    const steps = ['That order is final.', call('add_note', { text: 'x' }), look(), 'It has shipped.'];
    expect((await play('Can you change order A-1001?', steps, { agent: 'shop' })).ran).toEqual(['get_order A-1001']);
  });
});

describe('a call whose look-up is missing', () => {
  const proposal = (cents: number, orderId = 'A-1001') => call('propose_refund', { orderId, cents });

  test('gets that look-up, and runs only once the model has asked again', async () => {
    const { id, script, ran } = await play('Refund A-1001', [proposal(50), proposal(1800), 'Refunded $18.00.']);
    expect(ran).toEqual(['get_order A-1001', 'refund A-1001 1800']);
    // The guess is left out, or a model would copy it.
    expect(script.requests[1].entries.slice(-4)).toMatchObject([
      { kind: 'user', text: expect.stringContaining('Refund A-1001') },
      { kind: 'call', text: expect.stringContaining('A-1001') },
      { kind: 'result', text: expect.stringMatching(/^\[e2\] .*Desk lamp/) },
      { kind: 'user', text: expect.stringMatching(/^Refund A-1001.*\n.*a call of propose_refund/) },
    ]);
    expect(await bridle.data(id, 'openclaw.action_proposed')).toMatchObject([
      { evidence: ['e1', 'e2'], rationale: '' },
    ]);
    expect((await bridle.data(id, 'agent.model_responded')).map(({ tier }) => tier)).toEqual([
      'fetch',
      'fetch',
      'fetch',
    ]);
  });

  test('is not run if the model then declines, and the instructions that name what was found are repeated', async () => {
    const steps = [proposal(50), 'It has shipped, so I will not refund it.'];
    const { ran, faults, script } = await play('Refund A-1001', steps, { agent: 'ruled' });
    expect([ran, faults]).toEqual([['get_order A-1001'], []]);
    expect(script.saw('user').at(-1)).toContain('say: "Never refund what has\n  shipped. Ask." If that forbids it');
  });

  test.each([
    ['Refund A-1001', 'I will now refund it.', ['unperformed_action']],
    ['Refund A-1001', 'Please call propose_refund.', ['unmade_call']],
    ['Refund A-1001', 'It has been refunded. Anything else?', ['unperformed_action']],
    ['Refund A-1001', 'I will refund it once it is back.', []],
    ['Refund A-1001', 'I will refund it. Shall I?', []],
    ['Refund A-1001 tomorrow, not today', 'I will refund it tomorrow.', []],
    ['Refund A-1001 on Friday', "I'll refund it on Friday.", []],
    ['Is A-1001 refundable?', 'For that there is propose_refund.', []],
  ])('a model is held to a call that it announces: %s %s', async (input, text, expected) => {
    const { faults, ran, script } = await play(input, [look(), text, proposal(1800), 'Refunded.']);
    expect([faults, ran.length]).toEqual([expected, 1 + expected.length]);
    expect(script.requests.at(-1).text).not.toContain(text);
  });

  test('is not pressed for if the request has a condition', async () => {
    const { script } = await play('Refund A-1001 only if it was lost', [proposal(50), 'It has shipped.']);
    expect(script.saw('user').at(-1)).toMatch(/only if it was lost.*\n\(Decide again[^_]*$/);
  });

  test.each(['```json\nCALL\n```', 'CALL That is only an example.'])(
    'an effect that is shown as %j is not made, nor asked for',
    async (form) => {
      const shown = form.replace('CALL', '{"name":"propose_refund","arguments":{"orderId":"A-1001","cents":1800}}');
      const { ran, script } = await play('Show how to refund A-1001. Do not run it.', [look(), shown, 'Thank you.']);
      expect([ran, script.saw('user').at(-1)]).toEqual([
        ['get_order A-1001'],
        expect.stringContaining('in plain words'),
      ]);
    },
  );

  test('an effect that has the dollars of the request as its cents is refused once', async () => {
    const { ran, script } = await play('Refund $18 on A-1001', [look(), proposal(18), proposal(1800), 'Refunded.']);
    expect([ran.at(-1), script.results()[1]]).toEqual(['refund A-1001 1800', expect.stringContaining('$18 is 1800')]);
  });

  test('does not get it twice, nor again once it has failed, nor with arguments that its schema refuses', async () => {
    expect((await play('Refund', [[proposal(1), look(), proposal(2)], 'Thank you.'])).ran).toEqual([
      'get_order A-1001',
    ]);
    const unknown = await play('Refund', [proposal(1, 'A-9'), proposal(1, 'A-9'), 'Thank you.']);
    expect([unknown.ran, unknown.script.results().at(-1)]).toEqual([
      ['get_order A-9'],
      expect.stringMatching(/^Refused \(409/),
    ]);
    expect((await play('Refund', [proposal(1, 'A 9'), 'Thank you.'])).ran).toEqual([]);
  });
});

describe('a lead', () => {
  const agent = { agent: 'linked' };

  test.each([
    ['a result has the id of what was asked about', 'Which carrier has A-1001?', look(), agent, ['get_parcel PX-7']],
    ['the request needs nothing more', 'What did A-1001 cost?', look(), agent, []],
    ['the agent follows none', 'Which carrier has A-1001?', look(), { agent: 'unled' }, []],
    [
      'an id was guessed for a name',
      'What did Ingrid Halvorsen pay?',
      look('001'),
      agent,
      ['find_orders Ingrid Halvorsen', 'get_order A-1002'],
    ],
    [
      'an id was guessed for a customer',
      'Where is my chair?',
      look('123'),
      { ...agent, ...customer },
      ['my_orders c-1', 'get_order A-1002'],
    ],
    [
      'the id went to the wrong tool',
      'How heavy is order A-1001?',
      call('get_parcel', { parcelId: 'A-1001' }),
      agent,
      ['get_order A-1001', 'get_parcel PX-7'],
    ],
    ['the record does not exist', 'Where is order A-9999?', look('A-9999'), agent, []],
  ])('where %s', async (_, input, first, session, added) => {
    const { ran, script } = await play(`${input}${' '.repeat(2000)}`, [first, 'Thank you.'], session);
    expect([ran.slice(1), script.requests.length]).toEqual([added, 2]);
  });
});

describe('a call', () => {
  test('is shown as it would have worked', async () => {
    const { script } = await play('Go', [
      [
        call('refund', { orderId: 'A-1001', cents: 5 }),
        call('propose_refund', { orderId: 'A-1001', amount: 5 }),
        call('lookup'),
      ],
      'Thank you.',
    ]);
    expect(script.results()).toEqual([
      expect.stringContaining('Call propose_refund with {"orderId": "A-1001", "cents": 5}.'),
      expect.stringContaining('Call propose_refund with {"orderId": "A-1001", "cents": <integer>}.'),
      expect.stringContaining('There are: get_order, propose_refund'),
    ]);
  });

  test('may have null for what is optional', async () => {
    expect(
      (await play('Go', [call('search', { q: 'mug', limit: null }), 'Thank you.'], { agent: 'shop' })).ran,
    ).toEqual(['search mug 10']);
  });

  test('that opens a reply as JSON is made, with its placeholders restored', async () => {
    const written = '<tools>{"name": "search", "arguments": {"q": "EMAIL_001"}}</tools> It found a mug.';
    const { id, ran } = await play('Find ingrid@example.com', [written, 'Thank you.'], { agent: 'shop' });
    expect([ran, (await bridle.data(id, 'agent.model_responded'))[0].asText]).toEqual([
      ['search ingrid@example.com 10'],
      written,
    ]);
  });

  test.each([
    '[get_order(orderId="A-1001")]',
    '<tools>{"name": "made_up", "arguments": {}}</tools>',
    '{"name": "made_up", "arguments": {}}',
    '<get_order><orderId>A-1</orderId></get_order>',
    '{"get_order": {"orderId": "A-1"}}',
  ])('as %s is never delivered, nor forced', async (text) => {
    const { reply, turn, script } = await play('Go', Array(3).fill(text));
    expect([reply, turn.failure, script.requests[1].body.tool_choice]).toEqual([null, 'call_as_text', undefined]);
  });
});

describe('a request', () => {
  test('has the time, the zone and the subject above the message, and none of them in its prefix', async () => {
    const subject = { id: 'c-1', name: 'zqx wvuk', locale: 'de-DE' };
    const [first, second] = [
      await play('Hi', ['Hello.']),
      await play('Hi', ['Hello.'], { subject, timeZone: 'Australia/Adelaide' }),
    ];
    const [{ moment }] = await bridle.data(second.id, 'agent.context_primed');
    expect(first.script.saw('user')).toEqual([
      expect.stringMatching(/^\(It is \w+day [-\d]{10} \d\d:\d\d, America\/Los_Angeles\.\)\nHi script/),
    ]);
    expect(second.script.saw('user')[0].split('\n')[0]).toBe(
      `(It is ${moment.local}, Australia/Adelaide. The customer's name is "PERSON_001". Their locale is "de-DE".)`,
    );
    const prefixOf = ({ script }) => [script.requests[0].body.tools, script.requests[0].body.messages[0]];
    expect(prefixOf(second)).toEqual(prefixOf(first));
    await expect(bridle.run('Hi', { timeZone: 'Mars/Olympus' })).rejects.toThrow('IANA time zone');
  });

  test('offers only the built-in tools that the agent has a use for, and the others still answer', async () => {
    const staff = await play('Hi', [call('list_affordances'), 'Hello.']);
    expect(staff.script.requests[0].tools).toEqual(['get_order', 'propose_refund', 'read_result', 'calculate']);
    expect(staff.script.results()).toEqual([expect.stringContaining('"allowed":true')]);
    expect((await play('Hi', ['Hello.'], customer)).script.requests[0].tools).toContain('escalate');

    await bridle.admin.memories.write({ items: [{ text: 'The warehouse in Leeds closes early on Fridays.' }] });
    expect((await play('Hi', ['Hello.'])).script.requests[0].tools).toContain('recall');
  });
});
