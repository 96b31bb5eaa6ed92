import { createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { withShop } from './database.ts';

withShop(({ url, name, role, open, direct }) => {
  const all = open();
  const narrow = open({ tables: { customers: ['id', 'name'], orders: true, products: true, 'Mixed Case': true } });

  describe('describe', () => {
    test('lists the search path, without the harness’s own schema', async () => {
      expect((await open({ tables: ['*', 'bridle.*', 'pg_catalog.pg_class'] }).describe()).tables).toEqual([
        '"Mixed Case"',
        'big_orders view',
        'customers',
        'notes',
        'orders /* What was bought */',
        'products',
        'salaries',
      ]);
      expect((await open({ tables: ['archive.*'] }).describe()).tables).toEqual(['archive.orders']);
    });

    test('shows columns, types, keys and comments, as far as they are allowed', async () => {
      expect(await narrow.describe(['Orders', 'public.customers', '"Mixed Case"', 'salaries'])).toMatchObject({
        tables: [
          "orders /* What was bought */ (id integer primary key, customer_id text not null references customers(id), tenant text, status status enum('open', 'shipped'), total numeric(30,2) /* In euros */, placed date)",
          'customers (id text primary key, name text not null)',
          '"Mixed Case" ("Id" integer not null, part integer not null, salary_id integer, primary key ("Id", part))',
        ],
        notFound: ['salaries'],
      });
    });
  });

  describe('query', () => {
    test('gives values as PostgreSQL prints them', async () => {
      const { rows } =
        await all.query(`; select total, placed, null as a, true as a, 9007199254740993 as big, array[1, 2],
        timestamp '2024-01-01 10:00:00.123456' as at from orders where id = 1; -- done`);
      expect(rows).toEqual([
        {
          total: '12345678901234567890.10',
          placed: '2024-02-29',
          a: null,
          a_2: true,
          big: '9007199254740993',
          array: '{1,2}',
          at: '2024-01-01 10:00:00.123456',
        },
      ]);
    });

    test('stops at the cap on rows, even in an endless result', async () => {
      const capped = open({ maxRows: 3 });
      expect(
        await capped.query('with recursive n(i) as (select 1 union all select i + 1 from n) select i from n'),
      ).toMatchObject({
        rowCount: 3,
        truncated: expect.any(String),
      });
      expect(await capped.query('select generate_series(1, 3)')).not.toHaveProperty('truncated');
    });

    test('stops at the cap on bytes, and goes on working', async () => {
      const capped = open({ maxBytes: 25_000, maxConnections: 1 });
      const many = await capped.query("select repeat('x', 10000) from generate_series(1, 200)");
      expect(many).toMatchObject({ rowCount: 2, truncated: expect.any(String) });
      expect((await capped.query("select repeat('x', 5000000)")).text).toContain('over 25000 bytes');
      expect((await capped.query('select repeat(title, 2000000)::int from products')).ok).toBe(false);
      expect((await capped.query('select 1')).rowCount).toBe(1);
    });

    test('is read-only even for a listed function', async () => {
      const { text } = await open({ functions: ['nextval'] }).query("select nextval('orders_id_seq')");
      expect(text).toContain('read-only transaction');
    });

    test('times out as an ordinary error', async () => {
      const slow = 'with recursive n(i) as (select 1 union all select i from n) select count(*) from n';
      expect(await open({ timeout: '300ms' }).query(slow)).toMatchObject({
        ok: false,
        text: expect.stringContaining('Make it cheaper'),
      });
    });

    test('passes on the hint and the place of a mistake', async () => {
      expect((await all.query("select 'é', title + 1 from products")).text).toMatch(
        /text \+ integer.*explicit type casts.*Near: \+ 1/,
      );
    });
  });

  describe('allowlists', () => {
    test.each([
      'select * from customers',
      'select c from customers c',
      'select to_jsonb(customers), (customers).*, customers.to_json from public . /* é */ "customers"',
      'select * from customers as c(a, b) natural join (select * from customers) d',
      'with customers as (select * from customers) select * from customers',
      'select (select json_agg(c.*) from customers c) from orders o join customers on customers.id = o.customer_id',
      'select 1 from orders, lateral (select c::text from customers c) s union select length(c::text) from customers c',
    ])('%s gives only allowed columns', async (sql) => {
      const { ok, text } = await narrow.query(sql);
      expect(ok, text).toBe(true);
      expect(text).not.toMatch(/ssn/i);
    });

    test.each([
      ['select ssn from customers', 'does not exist'],
      ["select id from customers where ssn like 'S%'", 'does not exist'],
      ['select (c).ssn from customers c', 'does not exist'],
      ["select 1 from customers join (select 'x' as ssn) s using (ssn)", 'does not exist'],
      ['select z from customers c(x, y, z)', '2 columns available'],
      ['select c::text::int from customers c', '(ann,Ann)'],
      ['table customers', 'plain FROM'],
      ['select * from only (customers)', 'plain FROM'],
      ['with salaries as (select * from salaries) select * from salaries', 'No such table'],
      ['select (select max(amount) from salaries)', 'No such table'],
      ['select * from big_orders', 'No such table'],
      ['select * from pg_stats', 'No such table'],
      ['select * from information_schema.columns', 'No such table'],
      ['select (null::customers).*', 'type customers is not available'],
      ["select * from unnest('{}'::_customers)", 'not available'],
      ["select 'salaries'::regclass", 'not available'],
      ["select ('bridle'::text).regrole", 'not available'],
      ['select (0.01::float8).pg_sleep', 'pg_sleep'],
      ["select f.current_setting from unnest(array['port']) f", 'current_setting'],
      ["select (select products.current_setting from unnest(array['port']) products) from products", 'current_setting'],
      ['select p.payroll from products p', 'payroll'],
      ['select 1 === 1', 'payroll_of'],
      ['select lower(1)', 'does not exist'],
    ])('%s fails', async (sql, reason) => {
      const { ok, text } = await narrow.query(sql);
      expect({ ok, text }).toEqual({ ok: false, text: expect.stringContaining(reason) });
      expect(text).not.toMatch(/SSN-|90000/);
    });

    test('an error does not tell what is hidden from what is absent', async () => {
      const answer = async (sql, word) => (await narrow.query(sql.replace('?', word))).text.replace(word, '?');
      expect(await answer('select ? from customers', 'ssn')).toBe(await answer('select ? from customers', 'ssx'));
      expect(await answer('select * from ?', 'salaries')).toBe(await answer('select * from ?', 'wages'));
    });

    test('ordinary uses of the same syntax work', async () => {
      const sql = `select s.name, s.date, 'open'::status, u.b, 1 === 1 as listed
        from (select name, 1 as date from customers) s, unnest(array[1], array[2]) u(a, b) order by 1 limit 1`;
      expect((await open({ functions: ['payroll_of'] }).query(sql)).rows).toEqual([
        { name: 'Ann', date: '1', status: 'open', b: '2', listed: '90000' },
      ]);
    });

    test('a role’s column privileges narrow a table too', async () => {
      expect((await open({ role }).query('select * from customers order by 1')).rows[0]).toEqual({
        id: 'ann',
        name: 'Ann',
      });
    });
  });

  describe('roles, subjects and tenants', () => {
    const ann = { audience: 'customer', subject: { id: 'ann' } };
    const count = 'select count(*) from orders';

    test('nothing passes to the next use of a connection', async () => {
      const roleOf = ({ audience }) => (audience === 'customer' ? role : undefined);
      const shop = open({ role: roleOf, functions: ['who'], maxConnections: 1, tenants: ['default', 'acme'] });
      const hostile = { ...ann, tenant: 'acme', subject: { id: "a'; reset role; --" } };
      expect((await shop.query('select who()', hostile)).rows).toEqual([{ who: `${role}/a'; reset role; --/acme` }]);
      expect((await shop.query('select 1 / 0', ann)).ok).toBe(false);
      expect((await shop.query('select who()')).rows).toEqual([{ who: `${new URL(url).username}//default` }]);
    });

    test('a customer sees their own rows and the public tables', async () => {
      const shop = open({ role, publicTables: ['products'] }, ann);
      expect((await shop.query('select distinct customer_id from orders, products')).rows).toEqual([
        { customer_id: 'ann' },
      ]);
      expect((await shop.describe()).tables).toEqual(['orders /* What was bought */', 'products']);
      expect((await shop.describe(['orders'])).text).not.toContain('customers');
      for (const unscoped of ['salaries', 'big_orders', 'orders join customers on true']) {
        expect((await shop.query(`select 1 from ${unscoped}`)).text).toContain('no row-level security');
      }
      expect((await shop.query(count, { subject: undefined })).text).toContain('needs a subject');
    });

    test('a customer is refused under a role that bypasses the policy, or owns the table', async () => {
      expect((await open({ publicTables: ['*'] }, ann).query(count)).text).toContain('cannot bypass');
      await direct(`create table archive.own (a int); alter table archive.own enable row level security;
        alter table archive.own owner to ${role}; grant usage on schema archive to ${role}`);
      expect((await open({ role, tables: ['archive.own'] }, ann).query('table archive.own')).text).toContain(
        'no row-level',
      );
    });

    test('one URL serves other tenants only when told to', async () => {
      const acme = { tenant: 'acme' };
      expect((await all.query(count, acme)).text).toContain('not for the tenant "acme"');
      const shared = open({ role, tenants: 'rls' }, acme);
      expect((await shared.query(count)).rows).toEqual([{ count: '1' }]);
      expect((await shared.query('select 1 from products')).text).toContain('no row-level security');
      const apart = open({ url: async (tenant) => (tenant === 'acme' ? url : undefined) });
      expect((await apart.query(count, acme)).rows).toEqual([{ count: '4' }]);
      expect((await apart.query(count)).text).toContain('has no PostgreSQL URL');
    });
  });

  describe('faults', () => {
    const endless = 'with recursive n(i) as (select 1 union all select i from n) select count(*) as endless from n';

    test('a lost connection is a fault, and the next call connects again', async () => {
      const pending = all.query(endless);
      const terminate = `select pg_terminate_backend(pid) from pg_stat_activity
        where datname = '${name}' and state = 'active' and query like 'fetch%'`;
      await expect.poll(() => direct(terminate)).not.toEqual([]);
      expect(await pending).toMatchObject({ kind: 'fault', code: 'transport', mayHaveRun: false });
      expect((await all.query('select 1')).ok).toBe(true);
    });

    test('no password appears in a fault', async () => {
      const hangsUp = createServer((socket) => socket.destroy());
      await new Promise((resolve) => hangsUp.listen(0, '127.0.0.1', resolve));
      const urls = [
        Object.assign(new URL(url), { username: 'nobody', password: 'hunter22' }).href,
        `postgres://app:hunter22@127.0.0.1:${hangsUp.address().port}/shop`,
        'postgres://app:hunter22@127.0.0.1:99999/shop',
        () => Promise.reject(new Error('bad secret hunter22')),
      ];
      for (const each of urls) {
        const attempt = await open({ url: each }).query('select 1');
        expect(attempt).toMatchObject({ kind: 'fault', mayHaveRun: false });
        expect(JSON.stringify(attempt)).not.toContain('hunter22');
      }
      hangsUp.close();
    });
  });

  describe('lessons', () => {
    const tag = (rest) => `sql:${name}:public.${rest}`;

    test('a working query teaches its template and the schemas that describe teaches', async () => {
      const { lessons } = await narrow.query(
        "select c.name, sum(total) from orders o join customers c on c.id = o.customer_id where name = 'Ann' group by 1",
      );
      expect(lessons).toEqual([
        {
          kind: 'procedure',
          text: 'select c.name, sum(total) from orders o join customers c on c.id = o.customer_id where name = $1 group by 1',
          statement: { argument: 'sql', language: 'sql' },
          values: [{ name: 'name', value: 'Ann' }],
          dependsOn: [
            'orders',
            'orders.customer_id',
            'orders.total',
            'customers',
            'customers.id',
            'customers.name',
          ].map(tag),
        },
        ...(await narrow.describe(['orders', 'customers'])).lessons,
      ]);
      expect(lessons[2]).toEqual({
        kind: 'schema',
        key: tag('customers'),
        text: 'customers (id text primary key, name text not null)',
        outline: 'customers (id, name)',
        provides: ['customers', 'customers.id', 'customers.name'].map(tag),
      });
    });

    test('listing a small database teaches what describing each allowed table does', async () => {
      const { tables, lessons } = await narrow.describe([]);
      expect(lessons).toEqual(
        (await narrow.describe(tables.map((each) => each.replace(/ (view|\/\*).*/, '')))).lessons,
      );
      expect(JSON.stringify(lessons)).toContain('customers (id, name)');
      expect(JSON.stringify(lessons)).not.toContain('ssn');
    });

    test('a renamed column or table is mended by its first error', async () => {
      await direct('alter table notes rename body to content');
      expect(await all.query('select body from notes')).toMatchObject({
        text: 'column "body" does not exist. The columns are now: notes (content).',
        lessons: [{ key: tag('notes'), text: 'notes (content text)', provides: [tag('notes'), tag('notes.content')] }],
      });
      await direct('alter table notes rename to memos');
      expect(await all.query('select content from notes, "ann@example.com"')).toMatchObject({
        text: expect.stringContaining('memos'),
        lessons: [{ kind: 'schema', key: tag('notes'), text: null }],
      });
    });

    test('any other error teaches nothing', async () => {
      expect(await all.query('select 1 / 0 from orders')).not.toHaveProperty('lessons');
    });
  });
});
