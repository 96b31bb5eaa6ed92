import { describe, expect, test } from 'vitest';
import { momentOf } from '../../core/types/moment.ts';
import { useHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { stub, stubTool } from '../support/stubs.ts';

const provider = await useProvider();
const tools = [stubTool('look', { tier: 'read' }), stubTool('save', { tier: 'write' })];
const bridle = await useHarness({ models: { fetch: provider.model('openai') }, tools, agents: { other: { tools } } });
const { memories } = bridle.operator;

/** The texts of the memories that a new session on these words is primed with. */
async function primedFor(words: string, session = {}) {
  const { id } = await bridle.run(`${words} ${provider.script('Hello.').input}`, session);
  return (await bridle.data(id, 'agent.context_primed'))[0].memories.map(({ text }) => text);
}

describe('PRIME', () => {
  test('shows the model what bears on the message, once, and a citation credits it', async () => {
    const text = 'Rhubarb ships on Mondays';
    const { ids } = await memories.write({ items: [{ text }, { text: 'Leeks keep a week' }] });
    const [first, second] = [provider.script('On Mondays [e2].'), provider.script('Yes [e2].')];
    const { id, reply } = await bridle.run(`When does rhubarb ship? ${first.input}`);
    await bridle.say(id, `Rhubarb, really? ${second.input}`);

    expect(first.saw('user')[0].split('\n').slice(1)).toEqual([
      expect.stringMatching(`^\\[e2] \\(fact, from the team, said \\w+, \\w+ [\\d :-]+\\) "${text}"$`),
    ]);
    expect(second.saw('user').filter((each) => each.includes(text))).toHaveLength(1);
    expect(reply?.evidence).toMatchObject([{ kind: 'memory', memoryId: ids[0] }]);
    expect((await memories.recall({ query: 'rhubarb' })).items[0].why).toContain('helped 2×');
  });

  test("tells when a person said something, in the session's zone, and so does the recall tool", async () => {
    const session = { subject: { id: 'depot' }, timeZone: 'Pacific/Kiritimati' };
    const tell = (words: string) => bridle.run(`Remember that ${words}. ${provider.script('Noted.').input}`, session);
    const { id: first } = await tell('the forklift service is tomorrow');
    await tell('the forklift service is next month');
    const script = provider.script(call('recall', { query: 'forklift' }), 'Next month.');
    await bridle.run(`When is the forklift service? ${script.input}`, session);

    const { at } = (await bridle.events(first)).find(({ type }) => type === 'agent.message_received');
    const { local } = momentOf(new Date(at), session.timeZone);
    const [heading, newer, older] = script.saw('user')[0].split('\n');
    expect(heading).toContain('the one said later holds');
    expect(newer).toContain('next month');
    expect(older).toContain(`, ${local}) "Remember that the forklift service is tomorrow`);
    expect(script.results()[0]).toContain(local);
  });

  test('uses no space but the default one', async () => {
    await memories.write({ space: 'archive', items: [{ text: 'Quinces are seasonal' }] });
    expect(await primedFor('quinces')).toEqual([]);
    expect((await memories.recall({ space: 'archive', query: 'quinces' })).items).toHaveLength(1);
  });

  test('a fact written twice is kept once, and its ref replaces it', async () => {
    const twice = { text: 'Fennel is dear' };
    await memories.write({ items: [twice, twice, { ref: 'dock', text: 'Fennel goes to dock 1' }] });
    await memories.write({ items: [twice, { ref: 'dock', text: 'Fennel goes to dock 2' }] });
    expect((await primedFor('fennel')).sort()).toEqual(['Fennel goes to dock 2', 'Fennel is dear']);
  });

  test("a message full of the search syntax's own marks is only words", async () => {
    await memories.write({ items: [{ text: 'Okra bruises easily' }] });
    expect(await primedFor("okra & | ! ( ':* \\ <-> http://a.example/b'c?d=e&f")).toEqual(['Okra bruises easily']);
  });
});

describe('LEARN', () => {
  test('a later session is primed with the procedure, only for the same agent and subject', async () => {
    const { args } = stub({ run: () => 'private result' });
    const subject = { id: 'c-1' };
    await bridle.run(`Restock turnips ${provider.script(call('look', args), call('save', args), 'Done.').input}`, {
      subject,
    });

    expect(await primedFor('turnips', { subject })).toEqual([
      '"Restock turnips …": look {"id":"{id}"}, then save {"id":"{id}"}',
    ]);
    expect(await primedFor('parsnips', { subject })).toEqual([]);
    expect(await primedFor('turnips', { subject: { id: 'c-2' } })).toEqual([]);
    expect(await primedFor('turnips')).toEqual([]);
    expect(await primedFor('turnips', { subject, agent: 'other' })).toEqual([]);
    expect((await memories.recall({ query: 'turnips' })).items).toEqual([]);
  });

  test('nothing is learned from calls that failed, or from a memory that was only recalled', async () => {
    await memories.write({ items: [{ text: 'Chard wilts' }] });
    const failing = stub({ run: () => Promise.reject(new Error('No')) });
    const script = provider.script([call('look', failing.args), propose('nothing', {})], 'It wilts [e2].');
    const { id } = await bridle.run(`chard ${script.input}`);

    expect(await bridle.data(id, 'agent.memory_learned')).toMatchObject([{ written: [], used: [expect.any(String)] }]);
    expect(await primedFor('chard')).toEqual(['Chard wilts']);
  });
});
