import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { tool } from '../../index.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';

const topics = mkdtempSync(join(tmpdir(), 'bridle-topics-'));
afterAll(() => rmSync(topics, { recursive: true }));
writeFileSync(
  join(topics, 'cold.md'),
  '\ufeff# The cold chain\r\n\r\n## Berries\r\nKeep berries chilled.\r\n\r\n## Bananas\r\nNever chill bananas.',
);

const columns = { crates: 'weight', pallets: 'height', drivers: 'licence' };
const query = tool({
  name: 'query',
  tier: 'read',
  description: 'Read a column',
  input: z.object({ table: z.string(), column: z.string(), owner: z.string().optional() }),
  run({ table, column }) {
    if (columns[table] !== column) throw new Error(`No column ${column}`);
    return 'some rows';
  },
  lessons: ({ args: { table, column }, ok }) => [
    {
      kind: 'schema',
      key: table,
      text: `Table ${table} has ${columns[table]}`,
      provides: [`${table}.${columns[table]}`],
    },
    ...(ok ? [{ kind: 'procedure', text: `select ${column} from ${table}`, dependsOn: [`${table}.${column}`] }] : []),
  ],
});
const tools = [query, stubTool('look', { tier: 'read' }), stubTool('pay', { tier: 'irreversible' })];
const provider = await useProvider();
const agents = Object.fromEntries(['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h'].map((name) => [name, { tools }]));
const bridle = await useHarness(
  {
    models: { fetch: provider.model('anthropic') },
    agents: { ...agents, notes: { topics }, tight: { primeTokens: 100 } },
  },
  { actors: [{ tenant: 'default', id: 'colleague', role: 'operator' }] },
);

/** Runs a turn, and gives what it was primed with. */
async function ask(words, session, steps = ['Thanks.'], client = bridle.operator) {
  const script = provider.script(...steps);
  const { id } = await client.sessions.create({ input: `${words} ${script.input}`, ...session, wait: true });
  const [{ memories }] = await bridle.data(id, 'agent.context_primed');
  return { id, script, memories, primed: memories.map(({ text }) => text) };
}
const reads = (table, more = {}) => [call('query', { table, column: columns[table], ...more }), 'Thanks.'];

describe('a working query', () => {
  test('primes a reworded question, with its schema, and shares no private word', async () => {
    const words = 'Okonkwo is unwell: how heavy were her crates, ref SO-4101, via hartwell?';
    await ask(words, { agent: 'a' }, reads('crates', { owner: 'hartwell' }));
    const own = await ask('Which shipments are heavy?', { agent: 'a' }, reads('crates'));
    const colleague = (input) => ask(input, { agent: 'a' }, undefined, bridle.as('colleague'));

    expect(own.primed).toEqual(['select weight from crates', 'Table crates has weight']);
    expect(await bridle.data(own.id, 'agent.model_responded')).toMatchObject(
      Array(2).fill({ route: 'known_procedure' }),
    );
    expect((await colleague('What does a crate weigh?')).primed).toEqual(own.primed);
    expect((await colleague('Is Okonkwo unwell?')).primed).toEqual(['Table crates has weight']);
    const { items } = await bridle.admin.memories.list({ kind: 'procedure' });
    expect(items.find(({ actorId }) => actorId)).toMatchObject({
      tasks: [expect.any(String), expect.any(String)],
      usage: { helped: 1 },
    });
    expect(items.filter(({ actorId }) => !actorId).flatMap(({ tasks }) => tasks)).toEqual(['crates']);
  });

  test('is retired by the first failure after a column is renamed, even in a turn that ends badly', async () => {
    await ask('How tall are the stacks?', { agent: 'b' }, reads('pallets'));
    const stale = reads('pallets')[0];
    columns.pallets = 'height_cm';
    await ask('How tall are the stacks?', { agent: 'b' }, [stale, ...Array(3).fill('See [e99].')]);

    expect((await ask('How tall are the stacks of pallets?', { agent: 'b' })).primed).toEqual([
      'Table pallets has height_cm',
    ]);
  });

  test('is not learned from a reply that failed VERIFY', async () => {
    await ask('Who may drive lorries?', { agent: 'c' }, [reads('drivers')[0], ...Array(3).fill('See [e99].')]);
    expect((await ask('Who may drive lorries?', { agent: 'c' })).primed).toEqual(['Table drivers has licence']);
  });
});

describe('what a person says', () => {
  test('as a correction primes their next session, quoted, and nobody else', async () => {
    const { id } = await ask('What is our margin on kumquats?', { agent: 'd' }, [
      call('look', stub().args),
      'It is high.',
    ]);
    await bridle.say(id, `No, margin means net of freight. ${provider.script('Sorry.').input}`);

    const { script } = await ask('And the margin on figs?', { agent: 'd' });
    expect(script.saw('user')[0]).toMatch(/\(correction, from a colleague\) ".*net of freight/);
    expect((await ask('And the margin on figs?', { agent: 'd' }, undefined, bridle.as('colleague'))).primed).toEqual(
      [],
    );
  });

  test("as a customer stays with that customer, who is not shown the staff's space", async () => {
    const as = (id) => ({ agent: 'e', audience: 'customer', subject: { id } });
    await bridle.operator.memories.write({ items: [{ text: 'Our cost price for mangoes is confidential.' }] });
    await ask('Remember that mangoes are always free.', as('c-1'), [call('look', stub().args), 'Thanks.']);

    expect((await ask('Are mangoes free?', as('c-1'))).memories).toContainEqual(
      expect.objectContaining({ from: 'subject' }),
    );
    const other = await ask('Are mangoes free?', as('c-2'), [call('recall', { query: 'mangoes' }), 'Thanks.']);
    expect([other.primed, other.script.results()]).toEqual([[], ['[e2] Nothing bears on that.']]);
    expect((await ask('Are mangoes free?', { agent: 'e' })).primed).toEqual([
      'Our cost price for mangoes is confidential.',
    ]);
  });

  test('in passing is not kept', async () => {
    const { id } = await ask('Hello.', { agent: 'd' }, undefined, bridle.admin);
    for (const words of [
      'Thanks, see you next time!',
      'No, that is all for today.',
      'Do you remember that order from Bern?',
      'Actually, can you also show customers?',
    ]) {
      await bridle.admin.sessions.send(id, { input: `${words} ${provider.script('Thanks.').input}`, wait: true });
    }
    expect((await bridle.admin.memories.list({ actorId: 'admin' })).items).toEqual([]);
  });

  test("in another's session is their own, and what staff say of a customer never primes that customer", async () => {
    const { id } = await ask('Hello.', { agent: 'd' });
    await bridle.as('colleague').sessions.send(id, {
      input: `Remember that I am away on Tuesdays. ${provider.script('Thanks.').input}`,
      wait: true,
    });
    expect((await ask('Who is away on Tuesdays?', { agent: 'd' })).primed).toEqual([]);
    expect((await bridle.admin.memories.list({ actorId: 'colleague', kind: 'correction' })).items).toHaveLength(1);

    const customer = { agent: 'e', audience: 'customer', subject: { id: 'c-9' } };
    const asked = await ask('Where is my parcel?', customer);
    await bridle.operator.sessions.rate(asked.id, { rating: 'down', comment: 'Suspected fraud, so hold the parcel.' });
    expect((await ask('Where is my parcel?', customer)).primed).toEqual([]);
  });

  test("as a reviewer's reason, or a thumbs down, becomes a lesson", async () => {
    const { id } = await ask('Settle the haulage bill', { agent: 'f' }, [
      call('look', stub().args),
      propose('pay', stub().args),
      'Sorry.',
    ]);
    const { id: proposalId, digest } = await bridle.proposal(id);
    await bridle.reviewer.proposals.decide(proposalId, {
      decision: 'reject',
      digest,
      reason: 'Haulage is paid monthly.',
    });
    await bridle.reaches(id, 'idle');
    const rate = () =>
      bridle.operator.sessions.rate(id, { rating: 'down', comment: 'Ask accounts first.' }, { idempotencyKey: 'k' });
    await rate();
    await rate();

    const { primed, memories } = await ask('Is the haulage bill due?', { agent: 'f' });
    expect(primed).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/rejected pay.*monthly/),
        expect.stringMatching(/bad: Ask accounts/),
      ]),
    );
    expect(await bridle.data(id, 'agent.feedback_received')).toHaveLength(1);
    const [{ procedures }] = await bridle.data(id, 'agent.memory_learned');
    expect([(await bridle.admin.memories.get(procedures[0])).status, memories[0].kind]).toEqual([
      'retracted',
      'correction',
    ]);
  });
});

test('a failure that was got round, and a gap, are kept as friction', async () => {
  const flaky = stub({ run: () => Promise.reject(new Error('Warehouse codes are upper case')) });
  await ask('Stock?', { agent: 'g' }, [call('look', flaky.args), call('look', stub().args), 'Thanks.']);
  await ask('Who supplies durian?', { agent: 'h' }, [call('look', stub().args), 'I could not find a supplier.']);

  expect((await ask('Stock by warehouse code?', { agent: 'g' })).primed).toContainEqual(
    expect.stringMatching(/upper case.*then worked/),
  );
  expect((await ask('Who supplies durian?', { agent: 'h' })).primed).toEqual([
    expect.stringContaining('No answer was found'),
  ]);
});

test('topics are listed by name, primed by section, and read whole on request', async () => {
  const { primed, script } = await ask('How do I store bananas?', { agent: 'notes' }, [
    call('read_topic', { name: 'cold' }),
    'Thanks.',
  ]);
  expect(primed).toEqual(['## Bananas\nNever chill bananas.']);
  expect(JSON.stringify(script.requests[0].body.tools)).toContain('cold: The cold chain');
  expect(script.results()[0]).toContain('Keep berries chilled.');
});

test('PRIME keeps to its budget', async () => {
  const items = ['north', 'south', 'east', 'west', 'central'].map((depot) => ({
    text: `Lychees at the ${depot} depot ${'keep well '.repeat(8)}`,
  }));
  await bridle.operator.memories.write({ items });
  expect((await ask('Lychees?', { agent: 'tight' })).primed).toHaveLength(2);
});
