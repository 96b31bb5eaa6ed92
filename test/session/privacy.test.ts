import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { tool } from '../../index.ts';
import { useHarness } from '../support/harness.ts';
import { historiesOf, textIn } from '../support/history.ts';
import { APIS, type ProviderRequest } from '../support/provider.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { QUICK_RETRY, stub, stubTool, throws } from '../support/stubs.ts';
import { latch, until } from '../support/waiting.ts';
import { watch } from '../support/watch.ts';

const CANARIES = {
  instructions: 'Quillfeather Holdings',
  description: 'desk@quill.example',
  enumerated: 'Zanzibar Depot',
  memory: 'Wrenfield Farms',
  name: 'Ingrid Halvorsen',
  phone: '+1 415 555 0132',
  iban: 'DE89370400440532013000',
  marked: "zq o'brien-lot",
  price: '8731.25',
  dynamic: 'xv-dynamic',
  error: '10.31.7.212',
  loaded: 'Loaded Larder',
};

const provider = await useProvider();
const queries: unknown[] = [];
let loadTerms = (): string[] => [CANARIES.loaded];
const tools = [
  stubTool('look', { tier: 'read', private: { 'lot.owner': 'CUSTOMER', unit_price: 'PRICE', cases: 'VOLUME' } }),
  stubTool('pay', { tier: 'irreversible' }),
  tool({
    name: 'query',
    tier: 'read',
    description: `Ask ${CANARIES.description} for access`,
    input: z.object({ sql: z.string(), depot: z.enum([CANARIES.enumerated, 'Main']).optional() }),
    run: (args) => queries.push(args),
  }),
];
const model = (api = 'anthropic', extra = {}) => ({ fetch: provider.model(api, { retry: QUICK_RETRY, ...extra }) });
const terms = {
  VENDOR: [CANARIES.instructions, CANARIES.enumerated, CANARIES.memory],
  CUSTOMER: () => [CANARIES.loaded],
};
const bridle = await useHarness({
  instructions: `You work for ${CANARIES.instructions}.`,
  models: model(),
  tools,
  privacy: { terms },
  agents: {
    ...Object.fromEntries(APIS.map((api) => [api, { models: model(api), tools, instructions: CANARIES.instructions }])),
    own: { models: model('openai-compatible', { privacy: 'full' }) },
    small: { models: model('anthropic', { contextWindow: 4000 }), tools },
  },
  tenants: {
    open: { privacy: { mode: 'native', redact: false } },
    strict: { privacy: { mode: 'proxy_required' } },
    listed: { privacy: { terms: { CUSTOMER: () => loadTerms() }, refreshTerms: 1 } },
  },
});
await bridle.operator.memories.write({ items: [{ text: `The okapi crates come from ${CANARIES.memory}.` }] });

const LOT = { lot: { owner: CANARIES.marked }, unitPrice: 8731.25, cases: 7, grade: 7 };
const lastResult = ({ entries }: ProviderRequest) =>
  JSON.parse(entries.findLast(({ kind }) => kind === 'result').text.replace(/^\S+ /, ''));
const bytesOf = (requests: ProviderRequest[]) => JSON.stringify(requests.map(({ body }) => body)).toLowerCase();

describe('canaries', () => {
  test.each(APIS)(
    'none reaches %s, history or the logs, and each request begins with the one before',
    async (agent) => {
      const found = stub({
        run(_, { markPrivate }) {
          markPrivate({ kind: 'lot', value: CANARIES.dynamic });
          return { ...LOT, note: `${CANARIES.dynamic}, for ${CANARIES.loaded}` };
        },
      });
      const broken = stub({
        run: throws(new Error(`No route to ${CANARIES.error} for ${CANARIES.marked.toUpperCase()}`)),
      });
      const first = provider.script(
        { thinking: true, calls: [call('look', found.args)] },
        call('look', broken.args),
        'Noted.',
      );
      const input = `I am ${CANARIES.name}, on ${CANARIES.phone}, paying to ${CANARIES.iban}. Whose are the okapi crates?`;
      const { id } = await bridle.run(`${input} ${first.input}`, { agent });
      const second = provider.script('Noted again.');
      await bridle.say(id, `${CANARIES.name.toLowerCase()} wants $8,731.25 back. ${second.input}`);
      await bridle.operator.sessions.close(id);

      const requests = [...first.requests, ...second.requests];
      const stored = JSON.stringify(await bridle.events(id));
      expect(stored).toContain(CANARIES.memory);
      const seen = [bytesOf(requests), textIn(await historiesOf(bridle.temporal, id)), JSON.stringify(bridle.logs)]
        .join()
        .toLowerCase();
      expect([...Object.values(CANARIES), '8,731'].filter((canary) => seen.includes(canary.toLowerCase()))).toEqual([]);
      expect(lastResult(first.requests[1])).toMatchObject({ unitPrice: 'PRICE_001', cases: 'VOLUME_001', grade: 7 });

      const toolsOf = ({ body }) => JSON.stringify(body.tools);
      for (const [index, later] of requests.slice(1).entries()) {
        const earlier = requests[index];
        expect(later.entries.slice(0, earlier.entries.length)).toEqual(earlier.entries);
        expect(toolsOf(later)).toBe(toolsOf(earlier));
      }
    },
  );

  test('nor does one reach a summary, or the requests after it', async () => {
    const big = stub({ run: () => ({ ...LOT, filler: 'plain words '.repeat(900) }) });
    const script = provider.script(call('look', big.args), 'CUSTOMER_001 has VOLUME_001 cases [e2].', 'Done.');
    const { id } = await bridle.run(script.input, { agent: 'small' });

    expect(await bridle.data(id, 'agent.context_compacted')).toMatchObject([
      { summary: `${CANARIES.marked} has 7 cases [e2].` },
    ]);
    expect(script.saw('user')[0]).toContain('CUSTOMER_001 has VOLUME_001 cases');
    expect(bytesOf(script.requests)).not.toMatch(/brien|8731/);
  });

  test('a correction or an error does not quote a restored value in pieces', async () => {
    const job = stub({ run: () => ({ iban: 'DE89 3704 0044 0532 0130 00', cases: '3400 kg', unitPrice: '42.00' }) });
    const script = provider.script(
      call('look', job.args),
      call('calculate', { expression: 'VOLUME_001 * PRICE_001' }),
      'It is IBAN_001, for VOLUME_001 at PRICE_001 [e1].',
      'It is IBAN\\_001 [e2].',
    );
    const { reply } = await bridle.run(script.input);

    expect(reply?.text).toBe('It is DE89 3704 0044 0532 0130 00 [e2].');
    expect(script.saw('user').at(-1)).toMatch(/IBAN_001.* not occur in e1/);
    expect([...script.saw('user').slice(-1), ...script.results()].join()).not.toMatch(/DE89|3704|3400|42/);
  });

  test('what a session found by a key or a mark does not reach the next through its summary', async () => {
    const big = stub({ run: () => ({ passport: 'X1234567', cases: 42, filler: 'plain words '.repeat(900) }) });
    const first = provider.script(
      call('look', big.args),
      'The wombat holder IDNUMBER_001 has VOLUME_001 cases.',
      'Done.',
    );
    const session = { agent: 'small', subject: { id: 'traveller' } };
    await bridle.run(first.input, session);
    const next = provider.script('Hello.');
    await bridle.run(`Who is the wombat holder? ${next.input}`, session);

    expect(next.saw('user').join()).toContain('The wombat holder IDNUMBER_001 has (private) cases.');
  });

  test('an effect is refused the note that stands for a removed secret', async () => {
    const job = stub();
    const script = provider.script(propose('pay', { ...job.args, customer: 'password=[secret removed]' }), 'I cannot.');
    expect((await bridle.run(script.input)).pendingProposals).toEqual([]);
    expect(script.results()[0]).toContain('removed for good');
  });

  test('card numbers and secrets are never stored, unless the tenant says so', async () => {
    const secret = `sk-ant-api03-${'a1B2c3D4'.repeat(6)}`;
    const job = stub({ run: () => ({ apiKey: secret }) });
    const input = () => `My card is 4242 4242 4242 4242. ${provider.script(call('look', job.args), 'Thanks.').input}`;
    const stored = JSON.stringify(await bridle.events((await bridle.run(input())).id));
    expect(stored).toContain('[card ending 4242]');
    expect(stored).not.toMatch(/4242 4242|a1B2c3D4/);

    const { sessions } = bridle.tenants.open.clients.operator;
    const kept = JSON.stringify(await sessions.events((await sessions.create({ input: input(), wait: true })).id));
    expect(kept).toContain(secret);
  });
});

describe('restoring', () => {
  test('arguments are restored before validation and approval, with their types, and safely in SQL', async () => {
    const [job, paid] = [stub({ run: () => ({ ...LOT, unitPrice: 873125 }) }), stub()];
    const script = provider.script(
      call('look', job.args),
      [
        call('query', {
          sql: "select * from lots where owner = 'CUSTOMER_001' and cases = VOLUME_001",
          depot: 'VENDOR_002',
        }),
        propose('pay', { ...paid.args, cents: 'PRICE_001', customer: 'CUSTOMER_001' }, ['e2']),
      ],
      'Paid PRICE_001 to CUSTOMER_001 [e2].',
    );
    const id = await bridle.begin(script.input);
    expect((await bridle.proposal(id)).args).toMatchObject({ cents: 873125, customer: CANARIES.marked });
    await bridle.approve(id);

    expect((await bridle.reaches(id, 'idle')).reply).toMatchObject({
      text: `Paid 873125 to ${CANARIES.marked} [e2].`,
      verified: true,
    });
    expect(paid.runs[0].args.cents).toBe(873125);
    expect(queries.at(-1)).toEqual({
      sql: "select * from lots where owner = 'zq o''brien-lot' and cases = 7",
      depot: CANARIES.enumerated,
    });
    expect(script.saw('call').join()).toContain("'CUSTOMER_001' and cases = VOLUME_001");
  });

  test('what is calculated from masked figures is masked too', async () => {
    const script = provider.script(
      call('look', stub({ run: () => LOT }).args),
      call('calculate', { expression: 'PRICE_001 * VOLUME_001' }),
      ({ entries }) => `The total is ${entries.at(-1).text.split(' = ')[1]} [e3].`,
    );
    expect((await bridle.run(script.input)).reply).toMatchObject({
      text: 'The total is 61118.75 [e3].',
      verified: true,
    });
    expect(script.results()[1]).toMatch(/^\[e3\] PRICE_001 \* [A-Z]+_\d+ = AMOUNT_\d+$/);
  });

  test('a stream shows the real value, although its placeholder was split', async () => {
    const hold = latch();
    const script = provider.script({ text: ['Hello PER', 'SON_0', '01', '!'], holdAfterText: hold.opened });
    const id = await bridle.begin(`My name is ${CANARIES.name}. ${script.input}`);
    const screen = watch(bridle.operator, id);
    await until(() => screen.text() === `Hello ${CANARIES.name}!`);
    hold.open();
    await screen.sees('agent.replied');
    expect(JSON.stringify(screen.drafts())).not.toContain('PER');
  });

  test('a call with a made-up placeholder is not run, and the others of its reply are', async () => {
    const [bad, good] = [stub(), stub()];
    const script = provider.script(
      [call('look', { ...bad.args, customer: 'CUSTOMER_999' }), call('look', good.args)],
      'Done.',
    );
    const { id } = await bridle.run(script.input);

    expect([bad.runs.length, good.runs.length]).toEqual([0, 1]);
    expect(await bridle.data(id, 'agent.anonymization_unmapped_placeholder')).toEqual([
      { placeholders: ['CUSTOMER_999'] },
    ]);
    expect(script.results()[0]).toMatch(/^Refused \(unmapped_placeholder\)/);
  });

  test('a reply with a made-up placeholder is corrected, and never delivered', async () => {
    const mended = await bridle.run(provider.script('Ask PLACEHOLDER_999.', 'Ask the desk.').input);
    expect(mended.reply?.text).toBe('Ask the desk.');

    const stubborn = await bridle.run(provider.script(...Array(3).fill('Ask PERSON_007.')).input);
    expect(stubborn).toMatchObject({ reply: null, turn: { failure: 'unmapped_placeholder' } });
  });
});

describe('policy', () => {
  const run = async (tenant: string, agent: string) => {
    const script = provider.script('Hello.', 'Again.');
    const { sessions } = bridle.tenants[tenant].clients.operator;
    const { id } = await sessions.create({ agent, input: `${CANARIES.phone} ${script.input}`, wait: true });
    await sessions.send(id, { input: script.input, wait: true });
    const bypasses = (await sessions.events(id)).items.filter(({ type }) => type === 'agent.anonymization_bypassed');
    return [bytesOf(script.requests).includes(CANARIES.phone), bypasses.map(({ data }) => data.reason)];
  };

  test('each bypass is logged, and proxy_required allows none', async () => {
    expect(await run('open', 'default')).toEqual([true, ['tenant_native']]);
    expect(await run('listed', 'own')).toEqual([true, ['provider_privacy_full']]);
    expect(await run('strict', 'own')).toEqual([false, []]);
  });

  test('terms are loaded again, and nothing is sent while they cannot be', async () => {
    const { operator } = bridle.tenants.listed.clients;
    loadTerms = () => ['Newly Listed'];
    const script = provider.script('Hello.');
    await operator.sessions.create({ input: `About newly listed. ${script.input}`, wait: true });
    expect(script.saw('user').at(-1)).toContain('About CUSTOMER_001.');

    loadTerms = throws(new Error('The database is down'));
    const unsent = provider.script();
    const { openDeadLetters } = await operator.sessions.create({ input: unsent.input, wait: true });
    expect((await operator.deadLetters.get(openDeadLetters[0])).detail).toMatch(/masking_failed.*The database is down/);
    expect(unsent.requests).toEqual([]);
  });
});

test('after a restart the dictionary and the prefix stand, and an auditor is shown each request as it was sent', async () => {
  const first = provider.script(call('look', stub({ run: () => LOT }).args), 'Hello PERSON_001.');
  const { id } = await bridle.run(`I am ${CANARIES.name}. ${first.input}`);
  await bridle.restart();
  const second = provider.script('Hello PERSON_001 and PERSON_002.');
  const { reply } = await bridle.say(id, `Mr Tobias Okonkwo is with ${CANARIES.name}. ${second.input}`);

  expect(reply?.text).toBe(`Hello ${CANARIES.name} and Tobias Okonkwo.`);
  const requests = [...first.requests, ...second.requests];
  expect(requests[2].entries.slice(0, requests[1].entries.length)).toEqual(requests[1].entries);
  const attempts = (await bridle.events(id)).filter(
    ({ type, data }) => type === 'agent.model_requested' && data.tier !== 'judge',
  );
  expect(attempts).toHaveLength(3);
  for (const [index, { seq }] of attempts.entries()) {
    const { masked, system, tools, messages } = await bridle.auditor.sessions.modelRequest(id, seq);
    const texts = messages.flatMap((each) => each.parts?.map((part) => part.text ?? part.arguments) ?? each.text);
    expect(masked).toBe(true);
    expect([system, ...texts]).toEqual(requests[index].entries.map(({ text }) => text));
    expect(tools.map(({ description }) => description)).toEqual(
      requests[index].body.tools.map(({ description }) => description),
    );
  }
  await expect(bridle.auditor.sessions.modelRequest(id, 1)).rejects.toMatchObject({ status: 404 });
});

test('a customer called Will is understood, and his address and birth date reach only people and tools', async () => {
  const record = { address1: '833 Highland Drive', city: 'Denver', dob: '1992-09-13' };
  const [found, copied] = [stub({ run: () => record }), stub()];
  const script = provider.script(
    call('look', found.args),
    call('look', { ...copied.args, customer: 'ADDRESS_001' }),
    'You live at ADDRESS_001 in Denver, and were born on BIRTHDATE_001Year1992 [e2].',
  );
  const subject = { id: 'will', name: 'Will Becker' };
  const { reply } = await bridle.run(`I will move, says Mr Becker. ${script.input}`, { subject });

  expect(script.saw('user').join()).toMatch(/"PERSON_001".*I will move, says Mr PERSON_001b\./s);
  expect(bytesOf(script.requests)).not.toMatch(/becker|highland|09-13/);
  expect(copied.runs[0].args.customer).toBe('833 Highland Drive');
  expect(reply?.text).toBe('You live at 833 Highland Drive in Denver, and were born on 1992-09-13 [e2].');
});
