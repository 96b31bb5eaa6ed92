import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scopeTo } from '../../store/database.ts';
import { searchableScopes } from '../../store/overviews/memories.ts';
import { ON_POSTGRES } from '../support/installation.ts';
import { item, PERSON, SHARED, useDatabase } from './engine.ts';

const { database, installation, open } = await useDatabase();
const inDays = (days: number) => new Date(Date.now() + days * 86_400_000);

describe('write', () => {
  test('a fact added twice is kept once, and costs one query, as a recall does', async () => {
    const memory = await open();
    expect(await memory.outcomes(item('The depot closes at noon.'))).toEqual(['stored']);
    await memory.recall('depot');
    memory.seen.queries = 0;
    expect(await memory.outcomes(item('depot closes  at NOON'))).toEqual(['unchanged']);
    expect(await memory.texts('depot')).toEqual(['The depot closes at noon.']);
    expect(memory.seen.queries).toBe(2);
  });

  test('facts that differ in a sign or a negation stay apart', async () => {
    const memory = await open();
    const texts = ['Freezer limit is 5', 'Freezer limit is -5', 'Freezer limit is not 5'];
    expect(new Set(await memory.ids(...texts.map((text) => item(text)))).size).toBe(3);
  });

  test('a contradiction supersedes, and a repeated batch adds no history', async () => {
    const memory = await open();
    const batch = ['Closes at noon', 'Closes at five'].map((text) => item(text, { ref: 'hours' }));
    expect(await memory.outcomes(...batch)).toEqual(['stored', 'superseded']);
    expect(await memory.outcomes(...batch)).toEqual(['unchanged', 'unchanged']);
    expect(await memory.texts('noon')).toEqual([]);
    const [{ id }] = await memory.recall('closes');
    expect(await memory.get(id)).toMatchObject({
      text: 'Closes at five',
      history: [{ text: 'Closes at noon', endedAs: 'superseded' }],
    });
  });

  test('chatter is discarded, unless it came through the API', async () => {
    const memory = await open();
    const given = [item('Okay, thanks!'), item('Okay, thanks!', { ...PERSON, ref: 'a' }), item('okay thanks', PERSON)];
    expect(await memory.outcomes(...given)).toEqual(['discarded', 'stored', 'stored']);
    expect(await memory.recall('thanks')).toHaveLength(2);
  });

  test('a procedure gains every task, from writers that race, and keeps the latest 200', async () => {
    const memory = await open();
    const other = await memory.another();
    const answered = (task: string) => item('select 1', { kind: 'procedure', tasks: [task] });
    const fruits = ['apples', 'pears', 'plums', 'figs', 'limes', 'dates'];
    const [[id]] = await Promise.all(fruits.map((fruit, place) => [memory, other][place % 2].ids(answered(fruit))));
    expect((await memory.get(id)).tasks.toSorted()).toEqual(fruits.toSorted());
    expect(await memory.texts('figs')).toEqual(['select 1']);
    await memory.ids(...Array.from({ length: 200 }, (_, number) => answered(`task ${number}`)));
    expect((await memory.get(id)).tasks).toHaveLength(200);
    expect(await memory.texts('figs')).toEqual([]);
  });

  test('what a person retracted or corrected is not learned again', async () => {
    const memory = await open();
    const lessons = [item('Refunds need no receipt'), item('Refunds take one week')];
    const [wrong, stale] = await memory.ids(...lessons);
    await memory.engine.retract(memory.tenant, wrong, PERSON);
    await memory.engine.supersede(memory.tenant, stale, { ...PERSON, text: 'Refunds take two weeks' });
    expect(await memory.outcomes(...lessons)).toEqual(['unchanged', 'unchanged']);
    expect(await memory.texts('refunds')).toEqual(['Refunds take two weeks']);
  });

  test('a renamed column retires what depends on it, in every scope of the tenant alone', async () => {
    const [memory, stranger] = [await open(), await open()];
    const schema = (column: string) =>
      item(`orders(id, ${column})`, { kind: 'schema', ref: 'orders', provides: ['id', column] });
    const query = (text: string, rest = {}) => item(text, { kind: 'procedure', tasks: ['sum orders'], ...rest });
    const all = [
      query('select total', { scope: { key: 'own' }, dependsOn: ['total'], provides: ['report'] }),
      query('read the report', { dependsOn: ['report'] }),
      query('select id', { dependsOn: ['id'] }),
      schema('total'),
    ];
    const [[retired]] = [await memory.ids(...all), await stranger.ids(...all)];
    await memory.ids(schema('amount'));
    const everywhere = { scopes: [SHARED, { key: 'own' }], kinds: ['procedure'] as const };
    expect(await memory.texts('sum orders', everywhere)).toEqual(['select id']);
    expect(await stranger.texts('sum orders', everywhere)).toHaveLength(3);
    expect((await memory.get(retired)).history[0].reason).toContain('depends on total');
    expect(await memory.outcomes(schema('total'), all[0])).toEqual(['superseded', 'stored']);
  });

  test('a tag that another memory still provides retires nothing', async () => {
    const memory = await open();
    const providers = ['one', 'two'].map((ref) => item('a table', { ref, provides: ['t'] }));
    const [one, two] = await memory.ids(...providers, item('uses table', { ref: 'user', dependsOn: ['t'] }));
    await memory.engine.retract(memory.tenant, one, PERSON);
    expect(await memory.texts('table')).toContain('uses table');
    await memory.engine.retract(memory.tenant, two, PERSON);
    expect(await memory.texts('table')).toEqual([]);
  });
});

describe('recall', () => {
  test('keeps tenants, scopes and planes apart, and lends no context from what is hidden', async () => {
    const [memory, stranger] = [await open(), await open()];
    await memory.ids(
      item('The payroll runs on Friday', { thread: 't', planes: ['finance', 'people'] }),
      item('Lunch arrives early', { thread: 't' }),
      item('My payroll number changed', { scope: { key: 'own' } }),
    );
    expect(await memory.texts('payroll', { planes: ['finance'] })).toEqual([]);
    expect(await memory.texts('payroll', { planes: ['people', 'finance'] })).toHaveLength(2);
    expect(await stranger.texts('payroll', { planes: 'all' })).toEqual([]);
    await memory.ids(item('The payroll runs on Friday', { thread: 't' }));
    expect(await memory.texts('payroll')).toEqual([]);
  });

  test('sees what another process has written, changed and erased, in small and large amounts', async () => {
    const writer = await open();
    const reader = await writer.another();
    const scope = { ...SHARED, subjectId: 'c1' };
    const crates = (from: number, length: number) =>
      Array.from({ length }, (_, place) => item(`crate n${from + place}`, { scope }));
    await writer.ids(...crates(0, 1100));
    const cold = await Promise.all(['n0', 'n550', 'n1099'].map((name) => reader.texts(name)));
    expect(cold).toEqual([['crate n0'], ['crate n550'], ['crate n1099']]);
    const [id] = await writer.ids(...crates(2000, 1));
    expect(await reader.texts('n2000')).toEqual(['crate n2000']);
    await writer.engine.retract(writer.tenant, id, PERSON);
    expect(await reader.texts('n2000')).toEqual([]);
    await writer.engine.erase(writer.tenant, { subjectId: 'c1' });
    expect(await reader.texts('crate')).toEqual([]);
    await writer.ids(...crates(0, 1));
    expect(await reader.texts('crate')).toEqual(['crate n0']);
  });

  test('is still one query after a restore from a server whose transactions were further on', async () => {
    const memory = await open();
    await memory.ids(...Array.from({ length: 210 }, (_, place) => item(`crate n${place}`)));
    await database.query("update bridle.memory_index set changed = '4000000000' where tenant = $1", [memory.tenant]);
    expect(await memory.texts('n7')).toEqual(['crate n7']);
    memory.seen.queries = 0;
    await memory.recall('n7');
    expect(memory.seen.queries).toBe(1);
  });

  test.runIf(ON_POSTGRES)('sees a transaction that began before its last look, and committed after it', async () => {
    const memory = await open();
    await memory.ids(item('slow parcel', { scope: { ...SHARED, subjectId: 'c1' } }));
    const slow = new pg.Client(installation.env.BRIDLE_DATABASE_URL);
    await slow.connect();
    onTestFinished(() => slow.end());
    const [{ id }] = await memory.recall('parcel');
    await slow.query('begin');
    await slow.query('select bridle.erase_memories($1, $2)', [memory.tenant, [id]]);
    await memory.ids(item('fast parcel'));
    expect(await memory.texts('parcel')).toHaveLength(2);
    await slow.query('commit');
    expect(await memory.texts('parcel')).toEqual(['fast parcel']);
  });
});

describe('feedback', () => {
  test('counts once for each key, and links only what helped together', async () => {
    const memory = await open();
    const other = await memory.another();
    const [a, b, c] = await memory.ids(...['red', 'blue', 'pink'].map((colour) => item(`${colour} pallet`)));
    const give = (key: string, helpful: boolean, { engine } = memory) =>
      engine.feedback(memory.tenant, { key, shown: [a, b, c], used: [a, b], helpful });

    await give('unverified', false);
    expect((await memory.get(a)).links).toBeUndefined();
    expect((await memory.recall('pallet'))[0].id).toBe(c);
    await Promise.all([give('one', true), give('one', true, other), give('two', true, other)]);
    await give('two', true);
    expect(await memory.get(a)).toMatchObject({ usage: { helped: 2, misled: 1 }, links: { [b]: 0.51 } });
    expect((await memory.get(c)).links).toBeUndefined();
    const found = await memory.recall('pallet');
    expect(found.at(-1).id).toBe(c);
    expect(found[0].why).toBe('matches pallet; has helped together with a best match; helped 2×; misled 1×');
  });
});

test('erasing a subject leaves no trace of them, and touches nobody else', async () => {
  const [memory, stranger] = [await open(), await open()];
  const of = (subjectId: string, text: string) =>
    item(text, { scope: { key: `of ${subjectId}`, subjectId }, ref: 'address' });
  await stranger.ids(of('zelda', 'Lives in Oslo'));
  const [zelda, , yusuf, shared] = await memory.ids(
    of('zelda', 'Lives in Quito'),
    of('zelda', 'Lives in Lhasa'),
    of('yusuf', 'Lives in Lima'),
    item('Parcels ship daily'),
  );
  await memory.engine.feedback(memory.tenant, { key: 'k', shown: [], used: [zelda, yusuf, shared], helpful: true });
  const others = () => Promise.all([memory.get(yusuf), memory.get(shared)]);
  const before = await others();

  expect(await memory.engine.erase(memory.tenant, { subjectId: 'zelda' })).toBe(1);
  const dump = async (table: string) =>
    JSON.stringify(await database.query(`select * from bridle.${table} where tenant = $1`, [memory.tenant]));
  expect(await dump('operational_memory')).not.toMatch(new RegExp(`zelda|Quito|Lhasa|${zelda}`));
  expect(await dump('memory_index')).not.toContain('zelda');
  expect(await others()).toEqual(before);
  expect(await stranger.texts('Oslo', { scopes: [{ key: 'of zelda' }] })).toHaveLength(1);
  await memory.engine.consolidate({ tenant: memory.tenant, now: inDays(2) });
  expect(await dump('memory_index')).not.toContain(zelda);
});

test('consolidation expires or promotes the ephemeral, and fades idle links', async () => {
  const memory = await open();
  const [idle, proven, kept] = await memory.ids(
    item('Dock four flooded', { class: 'ephemeral' }),
    item('Dock five reopened', { class: 'ephemeral' }),
    item('Dock six exists'),
  );
  await memory.engine.feedback(memory.tenant, { key: 'k', shown: [], used: [proven, kept], helpful: true });
  const after = (days: number) => memory.engine.consolidate({ tenant: memory.tenant, now: inDays(days) });
  expect(await after(0)).toEqual({ expired: 0, promoted: 0, faded: 0, indexed: 0 });
  expect(await after(2)).toMatchObject({ expired: 1, promoted: 1, faded: 0 });
  expect(await memory.get(idle)).toBeUndefined();
  expect([(await after(31)).faded, (await after(31)).faded]).toEqual([2, 0]);
  expect(await memory.get(proven)).toMatchObject({ class: 'working', links: { [kept]: 0.15 } });
});

test("a search of more customers than it can cover takes in the oldest one's scope, if that has the words", async () => {
  const memory = await open();
  const about = (number: number, text: string) =>
    item(text, { scope: { key: `private:${number}`, subjectId: `c${number}` } });
  await memory.ids(
    about(0, 'Allergic to Walnuts'),
    ...Array.from({ length: 120 }, (_, n) => about(n + 1, 'Orders figs weekly')),
  );
  const search = { actorId: 'ana', seesEveryScope: true, words: ['walnut'] };
  const scopes = await searchableScopes(scopeTo(database, memory.tenant), search);
  expect([scopes.length, scopes.some(({ key }) => key === 'private:0')]).toEqual([100, true]);
});
