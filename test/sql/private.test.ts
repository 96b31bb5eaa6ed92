import { beforeAll, expect, test } from 'vitest';
import { sqlTerms, sqlTools } from '../../index.ts';
import { ownHarness } from '../support/harness.ts';
import { call, propose, useProvider } from '../support/scripts.ts';
import { withShop } from './database.ts';

const provider = await useProvider();
const PRIVATE = { 'buyers.name': 'CUSTOMER', 'public.lots.price': 'PRICE', 'lots.grade': 'GRADE' };
const CANARY = /brien|zanzibar|7731|topgrade/i;

test('a wrong option is named', () => {
  const url = 'postgres://localhost/shop';
  expect(() => sqlTools({ url, private: { name: 'CUSTOMER' } })).toThrow(
    "private: expected names such as 'table.column'",
  );
  expect(() => sqlTools({ url, private: { 'a.b': 'no kind' } })).toThrow('2 to 24 letters');
  expect(() => sqlTerms({ url, query: ' ' })).toThrow('sqlTerms: query');
});

withShop(({ url, open, direct }) => {
  beforeAll(() =>
    direct(`
      create type grade as enum ('topgrade');
      create table buyers (id int primary key, name text unique, city text, loud text generated always as (upper(name)) stored);
      create table old_buyers () inherits (buyers);
      create table lots (id int primary key, buyer text references buyers (name), price numeric, grade grade, note text);
      insert into buyers values (1, 'O''Brien zanzibar', 'Cork');
      insert into old_buyers values (2, 'old zanzibar', 'Cork');
      insert into lots values (1, 'O''Brien zanzibar', 7731.25, 'topgrade', 'ripe');
      create view labels (town, label) as select city, 'to ' || name from buyers;
      create materialized view archive.labels as select l.* from labels l;
      create table archive.buyers as select 1 as id;
      create view sampled as select buyers.name from buyers tablesample system (100), products;
      create function best(products) returns text language sql as 'select min(name) from buyers';
      create function upper(int) returns text language sql as 'select min(name) from buyers';
      create view by_function as select upper(1) as who;
      create function complain() returns trigger language plpgsql as
        $$ begin raise unique_violation using message = (select min(name) from buyers); end $$;
      create trigger complain before insert on notes for each row execute function complain();`),
  );
  const options = { private: PRIVATE, tables: ['*', 'archive.*', 'old_buyers'], functions: ['best'] };
  const changing = { ...options, write: { tables: ['buyers', 'lots'] }, execute: true };

  test('what derives from a private column is marked, and the rest is not', async () => {
    const { query } = open(options);
    // Each column is named, or at least placed, for what it should be: `x` is marked, and `-` is readable.
    const cases = {
      'select * from buyers': '-x-x',
      'select * from old_buyers': '-x-x',
      'select * from lots': '-xxx-',
      'select name as city, city as name, name from buyers': 'x-x',
      'select b, row_to_json(b), b.to_json, (b).name, b.city from buyers b': 'xxxx-',
      'select (b).*, 1 from buyers b': 'xxxxx',
      'select substr(name, 1, 4), name::bytea, name is null, length(city) from buyers': 'xxx-',
      'select sum(price), count(*), json_agg(lots.*), max(note) from lots where price > 1': 'x-x-',
      'select a, b, city from buyers as t (a, b)': '-x-',
      'with t (a, b) as (select name, city from buyers), buyers as (select b, a from t) select * from buyers': '-x',
      'select lower from (select lower(name) from buyers) t': 'x',
      'select (select name from buyers limit 1), array(select price from lots), exists (select name from buyers)':
        'xx-',
      'select title, id from products union all select name, id from buyers': 'x-',
      'select v.*, w.c from buyers b, lateral (values (b.city), (b.name)) v, lateral (select b.city c) w': 'x-',
      "select part, b.city from buyers b, regexp_split_to_table(name, ' ') part": 'x-',
      'select e.value from buyers b cross join json_each_text(to_json(b)) e': 'x',
      'select * from lots join buyers using (id)': '-xxx-x-x',
      'select * from (select city, id from buyers) a natural join (select price, id from lots) b': '--x',
      'select j.q, j.p from (buyers join products using (id)) j (p, q)': 'x-',
      "with recursive r (a, b, n) as (select name, '', 1 from buyers union all select b, a, 2 from r where n = 1) select b from r":
        'x',
      'select * from labels': '-x',
      'select * from archive.labels': '-x',
      'select name from sampled': 'x',
      'select public.buyers.* from archive.buyers, public.buyers': 'xxxx',
      'table by_function': 'x',
      'select best(p), p.best, title from products p': 'xx-',
      'select p.title as name, p.id from products p, buyers': '--',
    };
    for (const [sql, expected] of Object.entries(cases)) {
      const marks = [];
      const { rows, text } = await query(sql, { markPrivate: ({ field }) => marks.push(field) });
      const found = Object.keys(rows?.[0] ?? {}).map((key) => (marks.includes(`rows.${key}`) ? 'x' : '-'));
      expect.soft(found.join('') || text, sql).toBe(expected);
    }
  });

  test('a star over a narrowed table is counted without its hidden columns', async () => {
    const marks = [];
    const { query } = open({ private: PRIVATE, tables: { buyers: ['name', 'city'] } });
    await query('select * from buyers', { markPrivate: (mark) => marks.push(mark) });
    expect(marks).toEqual([{ kind: 'CUSTOMER', field: 'rows.name' }]);
  });

  test('a misspelt column stops every call', async () => {
    const { text } = await open({ private: { 'buyers.nmae': 'CUSTOMER' } }).query('select name from buyers');
    expect(text).toContain('"private" names buyers.nmae');
  });

  test('no error, dry run, description or lesson quotes a private value', async () => {
    const { query, write, dryRun, describe } = open(changing);
    const withheld = [
      await query('select id from buyers where name::int > 0'),
      await query('select to_tsquery(name) from buyers'),
      await query('select label::date from labels'),
      await dryRun("insert into notes values ('a')").catch(({ message }) => ({ text: message })),
    ];
    for (const { text } of withheld) expect(text).toContain('is withheld');
    const twice = await write('insert into buyers (id, name) select 3, name from buyers where id = 1');
    expect(twice.text).toContain('unique constraint');
    const cut = await query(`select 1 + true, '${'-'.repeat(30)}', 'O''Brien zanzibar and sons'`);
    expect(cut.text).toContain('Near: + true');
    const { lessons } = await query("select id from buyers where name = 'O''Brien zanzibar'");
    expect(
      JSON.stringify([withheld, twice, cut, lessons.map(({ text }) => text), await describe(['lots'])]),
    ).not.toMatch(CANARY);
  });

  test('a private value cannot be moved to a column that is not', async () => {
    const { execute } = open(changing);
    for (const sql of [
      'update lots set note = price where id = 1',
      'update lots set (id, note) = (select 1, name from buyers limit 1) where id = 1',
      'with b as (select * from buyers) update lots set note = b.name from b',
      'insert into products select 99, name from buyers',
      'insert into lots (id) values (1) on conflict (id) do update set note = lots.buyer',
      'merge into products p using buyers b on false when not matched then insert values (b.id + 90, b.name)',
      'alter table lots alter note type text using price',
      'alter table buyers rename name to title',
    ]) {
      expect.soft((await execute(sql)).text, sql).toMatch(/^Refused: .*private column/);
    }
    expect((await execute("update lots set price = price * 1, note = 'ripe' where price > 0")).ok).toBe(true);
  });

  test('sqlTerms gives every value or none, and changes nothing', async () => {
    const load = (query, more) =>
      sqlTerms({ url, query, ...more })({ tenant: 'default', signal: AbortSignal.timeout(9000) });
    expect(await load('select name, null from customers order by 1;')).toEqual(['Ann', 'Bob']);
    await expect(load('select name from customers', { maxTerms: 1 })).rejects.toThrow('over 1 values');
    await expect(load("select nextval('orders_id_seq')")).rejects.toThrow('read-only');
  });

  test("a provider sees no private column or term, and O'Brien comes back into each tool's SQL", async () => {
    const bridle = await ownHarness({
      models: { fetch: provider.model('anthropic') },
      privacy: { names: 'off', terms: { TOWN: sqlTerms({ url, query: 'select city from buyers' }) } },
      tools: [sqlTools({ url, ...changing })],
    });
    const script = provider.script(
      call('sql_query', { sql: 'select name, city, reverse(name), b from buyers b where id = 1' }),
      call('sql_query', { sql: "select id, note from lots where buyer = 'CUSTOMER_001'" }),
      call('sql_write', { sql: 'update lots set price = price + 1 where buyer = CUSTOMER_001 returning *' }),
      propose('sql_execute', { sql: "delete from lots where buyer = 'CUSTOMER_001'" }, ['e2']),
      'It is proposed for CUSTOMER_001 [e2].',
    );
    const { id } = await bridle.run(script.input);
    const { args, dryRun } = await bridle.proposal(id);
    expect(args.sql).toBe("delete from lots where buyer = 'O''Brien zanzibar'");
    expect(dryRun.text).toContain('"rowsChanged":1');
    expect(script.results().slice(1, 3)).toEqual([
      expect.stringContaining('"note":"ripe"'),
      expect.stringContaining('"price":"PRICE_001"'),
    ]);
    expect(JSON.stringify(script.requests.map(({ body }) => body))).not.toMatch(
      /brien|zanzibar|rabiznaz|7732\.25|cork/i,
    );
  });
});
