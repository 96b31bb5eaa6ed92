import { describe, expect, test } from 'vitest';
import { sqlTools } from '../../index.ts';
import { createTestHarness, scriptedModel } from '../../testing/index.ts';
import { withShop } from './database.ts';

withShop(({ url, role, open, direct }) => {
  const count = async (from) => Number((await direct(`select count(*) from ${from}`))[0].count);
  const tables = { '*': true, customers: ['id', 'name'] };
  const shop = open({
    tables,
    write: { tables: ['customers', 'orders', 'products', 'notes'], maxRows: 2 },
    execute: true,
  });

  describe('write', () => {
    test('inserts, updates and deletes, and gives the keys and the new values', async () => {
      const inserted = await shop.write(
        "insert into orders (customer_id, total) values ('ann', 1.5) returning *; -- new",
      );
      expect(inserted).toMatchObject({ rowsChanged: 1, rows: [{ id: '5', customer_id: 'ann', total: '1.50' }] });
      expect(inserted.lessons[0].text).toBe('insert into orders (customer_id, total) values ($1, $2)');
      const update =
        'update orders o set (total, placed) = (select round(2.2), now()) from customers c where c.id = customer_id and o.id = 5';
      expect(await shop.write(update)).toMatchObject({ rows: [{ id: '5', total: '2.00' }] });
      expect((await shop.write('delete from orders where id = 5 -- gone')).rows).toEqual([{ id: '5' }]);
      expect(await count('orders')).toBe(4);
    });

    test.each([
      ["update products set title = 'x' where true", 'would change 50 rows'],
      ["delete from customers where id = 'ann'", 'would change 3 rows'],
      ['delete from products where id = 0', 'No row was changed'],
      ['delete from salaries where id = 1', 'may not change salaries'],
      ["insert into notes values ('a')", 'no primary key'],
      ['update orders set total = -1 where id = 2', 'check constraint "orders_total_check"'],
    ])('%s changes nothing', async (sql, reason) => {
      expect(await shop.write(sql)).toMatchObject({ ok: false, text: expect.stringContaining(reason) });
      expect([await count("products where title <> 'x'"), await count('orders'), await count('salaries')]).toEqual([
        50, 4, 1,
      ]);
    });

    test.each([
      "update customers set ssn = 'x' where id = 'ann'",
      "update customers set name = ssn where id = 'ann'",
      "update customers c set name = (select c.ssn) where id = 'ann'",
      "update customers c set name = c::text where id = 'ann'",
      "update customers c set name = c.to_json where id = 'ann'",
      "update customers set name = row(public.customers.*)::text where id = 'ann'",
      "update customers set name = (select max(d.ssn) from customers d) where id = 'ann'",
      "delete from customers where ssn = 'SSN-9' or ssn::int = 1",
      "insert into customers values ('cy', 'Cy', 'x')",
      "insert into customers (id, name) values ('ann', 'A') on conflict (id) do update set name = excluded.ssn",
      "insert into customers (id, name) values ('cy', 'Cy') on conflict (ssn) do nothing",
      "insert into customers (id, name) values ('cy', 'Cy') on conflict on constraint customers_ssn_key do nothing",
      "update customers set name = null where id = 'ann'",
    ])('%s reaches no hidden column', async (sql) => {
      const { ok, text } = await shop.write(sql);
      expect(ok).toBe(false);
      expect(text).not.toContain('SSN-');
    });

    test('a narrowed table can be written, and a violation does not name what is hidden', async () => {
      const upsert =
        "insert into customers (id, name) values ('ann', 'Anne') on conflict (id) do update set name = excluded.name";
      expect((await shop.write(`${upsert} returning ssn`)).rows).toEqual([{ id: 'ann', name: 'Anne' }]);
      expect((await shop.write("insert into customers (id, name) values ('cy', 'Cy'), ('di', 'Di')")).text).toBe(
        'duplicate key value violates unique constraint (hidden). Nothing was changed.',
      );
    });

    test('a change that a trigger undoes is not read back', async () => {
      await direct(`create function undo() returns trigger language plpgsql as
          'begin delete from products where id = new.id; return null; end';
        create trigger undo after insert on products for each row execute function undo()`);
      expect((await shop.write("insert into products values (99, 'new')")).text).toContain('reading back did not show');
    });

    test('a connection lost before the commit is a fault that may be retried', async () => {
      await direct('begin; lock products');
      const pending = shop.write('delete from products where id = 1');
      const terminate = `select pg_terminate_backend(pid) from pg_locks
        where not granted and database = (select oid from pg_database where datname = current_database())`;
      await expect.poll(() => direct(terminate)).not.toEqual([]);
      await direct('rollback');
      expect(await pending).toMatchObject({ kind: 'fault', code: 'transport', mayHaveRun: false });
    });

    test('a customer changes only their own rows', async () => {
      const options = { role, publicTables: ['products'], write: { tables: ['*'] }, execute: true };
      const ann = open(options, { audience: 'customer', subject: { id: 'ann' } });
      expect((await ann.write("update orders set status = 'shipped' where true")).rowsChanged).toBe(2);
      expect((await ann.write("insert into orders (customer_id) values ('bob')")).text).toContain('row-level security');
      expect((await ann.write('delete from products where id = 1')).text).toContain('may only read');
      await expect(ann.dryRun('truncate orders')).rejects.toThrow('only rows');
    });
  });

  describe('execute', () => {
    test('a dry run counts the rows, and leaves them', async () => {
      expect(await shop.dryRun('delete from customers')).toEqual({
        rowsChanged: 2,
        rowsChangedByCascadesAndTriggers: 4,
      });
      expect(await shop.dryRun('truncate orders')).toEqual({ rowsInTables: { orders: 4 } });
      expect([await count('orders'), await count('customers')]).toEqual([4, 2]);
    });

    test('a change of structure teaches the new schema', async () => {
      const schemasAfter = async (sql) => {
        const { text, lessons } = await shop.execute(sql);
        return lessons?.map((lesson) => lesson.text) ?? text;
      };
      expect(
        await schemasAfter('create table public.tags (id serial primary key, up int references public.tags)'),
      ).toEqual(['tags (id integer primary key, up integer references tags(id))']);
      expect(await schemasAfter('alter table tags drop up, add word text')).toEqual([
        'tags (id integer primary key, word text)',
      ]);
      expect(await schemasAfter('create index on tags (upper(word))')).toHaveLength(1);
      expect(await schemasAfter('drop table tags')).toEqual([null]);
    });

    test.each([
      ['alter table customers rename ssn to name2', 'only the rows'],
      ['create table public.probe (a text references customers (ssn))', 'only the rows'],
      ['create table pg_temp.t (a int)', 'may not create'],
      ['create table archive.t (a int)', 'may not create'],
      ['drop table bridle.events', 'No such table'],
      ["merge into customers c using orders o on c.ssn = 'x' when matched then delete", 'does not exist'],
    ])('refuses %s', async (sql, reason) => {
      await expect(shop.dryRun(sql)).rejects.toThrow(reason);
    });
  });

  test('a session reads, proposes and runs SQL, and records its lessons', async () => {
    const propose = (sql) => ({
      calls: [{ name: 'propose_sql_execute', args: { sql } }],
    });
    const model = scriptedModel([
      { calls: [{ name: 'sql_query', args: { sql: 'select amount from salaries where id = 1' } }] },
      propose('set role postgres'),
      propose('update salaries set amount = amount + 1'),
      'The salary was 90,000.',
    ]);
    const down = sqlTools({ name: 'down', url: 'postgres://app@127.0.0.1:99999/none' });
    const harness = await createTestHarness({
      models: { fetch: model },
      tools: [sqlTools({ url, execute: true }), down],
    });
    try {
      const { operator, reviewer, auditor } = harness.clients;
      const { id } = await harness.run('Give everyone a raise');
      const { items } = await reviewer.proposals.list({ status: 'pending' });
      expect(items.map(({ dryRun }) => JSON.parse(dryRun.text).rowsChanged)).toEqual([1]);
      expect(model.requests.at(-1).results.at(-1).text).toContain('runs only INSERT');
      expect(await count('salaries where amount = 90000')).toBe(1);
      // Before any call, the model has the schema, and no calculator to hand its query to.
      expect(model.requests[0].messages[0].text).toContain('salaries (id integer primary key, amount integer)');
      expect(model.requests[0].tools.map(({ name }) => name)).not.toContain('calculate');

      await reviewer.proposals.decide(items[0].id, { decision: 'approve', digest: items[0].digest });
      await expect.poll(async () => (await operator.sessions.get(id)).reply?.verified, { timeout: 20_000 }).toBe(true);
      expect(await count('salaries where amount = 90001')).toBe(1);
      const { items: events } = await auditor.sessions.events(id);
      const lessons = events.flatMap(({ data }) => data.lessons ?? []);
      expect(lessons.filter(({ kind }) => kind === 'procedure').map(({ text }) => text)).toEqual([
        'select amount from salaries where id = $1',
        'update salaries set amount = amount + $1',
      ]);
    } finally {
      await harness.close();
    }
  });
});
