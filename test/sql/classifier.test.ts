import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { sqlTools } from '../../index.ts';
import { classify } from '../../tools/sql/statement.ts';
import { templateOf } from '../../tools/sql/template.ts';

describe('the classifier', () => {
  test.each([
    "select 'drop table t; --', $$; delete from t$$ /* ; */ from t;",
    'with recursive n(i) as (select 1 union all select i + 1 from n) select sum(i) over (order by i rows 2 preceding) from n',
    "select extract(year from d), trim(a), a similar to 'x' escape '!', d at time zone 'utc', current_date from t",
    'select count(*) filter (where a in (select 1)), grouping(b) from t join u using (id) group by rollup (b)',
    "values ((array[1])[1], '{}'::jsonb ->> 'a')",
  ])('reads %s', async (sql) => {
    expect((await classify(sql, 'query')).type).toBe('SelectStmt');
  });

  const never = [
    ['select 1; select 2', 'exactly one'],
    ['-- nothing', 'exactly one'],
    ['selec 1', 'syntax error at or near "selec"'],
    ...[
      'set role postgres',
      'reset all',
      "set local bridle.subject = 'bob'",
      'commit',
      'begin',
      'savepoint a',
      'do $$ begin end $$',
      "copy t to '/tmp/t'",
      'call p()',
      'explain analyze delete from t',
      'show all',
      'lock t',
      'listen a',
      'vacuum',
      'prepare p as select 1',
      'grant all on t to public',
      'alter role r bypassrls',
      'drop policy p on t',
      'drop schema s',
      'create table c as select * from t',
      'create view v as select 1',
      'alter policy p on t rename to q',
      "create function f() returns int language sql as 'select 1'",
      'alter view v rename column a to b',
    ].map((sql) => [sql, 'runs only']),
  ];
  test.each(never)('refuses %s in every mode', async (sql, reason) => {
    for (const mode of ['query', 'write', 'execute']) await expect(classify(sql, mode)).rejects.toThrow(reason);
  });

  test.each([
    ['with gone as (delete from t returning a) select a from gone', 'may not change data'],
    ['select 1 union (select a from t for update)', 'lock rows'],
    ['select a from t where a = $1', 'placeholder'],
    ['select current_user', 'CURRENT_USER'],
    ['select a from t tablesample system (1)', 'RangeTableSample'],
    ['select a from db.public.t', 'without its database'],
    ['select a from U&"t"', 'U&'],
    ['select 1 operator(s.+) 2', 'OPERATOR'],
    [`select ${'1 + '.repeat(2000)} 1`, 'too deeply'],
    ...[
      'set_config',
      'pg_catalog.set_config',
      'current_setting',
      'query_to_xml',
      'dblink',
      'pg_read_file',
      'lo_import',
      'pg_sleep',
      'pg_advisory_lock',
      'nextval',
      'own',
      'public.lower',
      '"billing.fee"',
    ].flatMap((name) => [
      [`select ${name}(1)`, 'function'],
      [`select a from t, lateral ${name}(1) f order by (select 1)`, 'function'],
      [`select count(*) over (order by ${name}(a)) from t`, 'function'],
    ]),
  ])('refuses query %#, alone and inside a change', async (sql, reason) => {
    await expect(classify(sql, 'query', ['billing.fee'])).rejects.toThrow(reason);
    for (const mode of ['write', 'execute']) {
      await expect(classify(`delete from t where a in (${sql})`, mode, ['billing.fee'])).rejects.toThrow(reason);
    }
  });

  test.each([
    ['query', 'select 1 into c', 'INTO'],
    ['query', 'select 1 into c union select 2', 'INTO'],
    ['query', 'delete from t where true', 'only SELECT'],
    ['write', 'update t set a = 1', 'WHERE'],
    ['write', 'delete from t', 'WHERE'],
    ['write', 'truncate t', 'runs only'],
    ['write', 'delete from t where current of c', 'CurrentOfExpr'],
    ['execute', 'alter table t disable row level security', 'columns and constraints'],
    ['execute', 'alter table t owner to r', 'columns and constraints'],
    ['execute', "alter table t add c text default set_config('role', 'none', true)", 'set_config'],
    ['execute', 'create index concurrently on t (a)', 'dry run'],
    ['execute', 'create temp table c (a int)', 'temporary'],
    ['execute', 'create table c (like t)', 'TableLikeClause'],
    ['execute', 'truncate t cascade', 'CASCADE'],
    ['execute', 'drop table t cascade', 'CASCADE'],
  ])('in %s mode refuses %s', async (mode, sql, reason) => {
    await expect(classify(sql, mode)).rejects.toThrow(reason);
  });

  test('allows a listed function', async () => {
    expect((await classify('select billing.fee(1), own()', 'query', ['billing.fee', 'own'])).calls).toHaveLength(2);
  });

  test.each([
    ['with a as (select 1) select * from a, b', ['b']],
    ['with a as (select * from a) select * from a', ['a']],
    ['with a as (select * from b), b as (select 1) select * from b', ['b']],
    ['with recursive a as (select * from b), b as (select 1) select * from a', []],
    ['with a as (select 1) select * from public.a', ['a']],
    ['select * from (with a as (select 1) select * from a) s, a', ['a']],
    ['(with a as (select 1) select * from a) union select * from a', ['a']],
    ['with a as (select 1) delete from a', ['a']],
  ])('tells tables from WITH queries in %s', async (sql, tables) => {
    const statement = await classify(sql, sql.includes('delete') ? 'execute' : 'query');
    expect(statement.tables.map(({ name }) => name)).toEqual(tables);
  });
});

test('a statement with an open bracket is told how many it lacks', () =>
  expect(classify("select max((total) from orders where who = ')'", 'query')).rejects.toThrow('It lacks 1 ")"'));

describe('a template', () => {
  const template = async (sql, mode = 'query') =>
    templateOf(await classify(sql, mode), ['orders', 'total', 'placed', 'who']).text;

  test('keeps what is structural, and numbers the rest', async () => {
    expect(
      await template(`SELECT date_trunc('MONTH', placed) AS month, ROUND( sum(total)*100.0/nullif(count(1),0), 2 )::numeric(9,2)
        FROM orders o -- for Ann
        WHERE who != 'Änn' AND total > -5 AND placed > now() - INTERVAL '3 days' GROUP BY 1 ORDER BY 2 DESC LIMIT 10;`),
    ).toBe(
      "select date_trunc('month', placed) as month, round(sum(total) * 100.0 / nullif(count(1), 0), 2)::numeric(9, 2) from orders where who <> $1 and total > $2 and placed > now() - interval $3 group by 1 order by 2 desc limit 10",
    );
  });

  test.each([
    "'Ann'",
    "E'A\\'nn'",
    '$x$Ann$x$',
    "U&'Ann'",
    "'A'\n'nn'",
    "x'1F'",
    "b'1'",
    '4.5e3',
    '- 7',
    '0x1F',
    "'a\tb\\'",
  ])('takes out %s', async (literal) =>
    expect(await template(`select ${literal} from orders`)).toBe('select $1 from orders'),
  );

  test('takes out values that hide in aliases and structural places', async () => {
    const sql = `select total as "Ann's", to_char(placed, '"Ann" YYYY') ann_total, total as total_orders, 1 as ${'ann'.repeat(30)}
      from orders where who in ('Ann', 'Bob') order by "Ann's", ANN_TOTAL limit 4111111111111111`;
    expect(await template(sql)).toBe(
      'select total as alias1, to_char(placed, $1) alias2, total as total_orders, $2 as alias3 from orders where who in ($3) order by alias1, alias2 limit $4',
    );
  });

  test.each([
    ['select o.who from orders as o order by o.who', 'select who from orders order by who'],
    [
      'select O.who from orders o where o.total = (select max(p.total) from orders p) group by o.who',
      'select who from orders where total = (select max(total) from orders) group by who',
    ],
    [
      'select o.who from orders o where exists (select 1 from orders p where p.total > o.total and p.who = o.who)',
      /o where exists \(select 1 from orders where total > o.total/,
    ],
    ['select who from orders where total > (select avg(p.total) from orders p where p.who = orders.who)'],
    ['select o.total::text from orders o order by o.total'],
    ['select o.placed as total from orders o order by o.total'],
    ['select o.who from orders o, orders p where p.total = o.total'],
    ['select t.who from orders c, lateral (select c.total, o.who from orders o order by o.total limit 1) t'],
    ['select o.user from orders o'],
    ['select o.to_json, o.who from orders o'],
    ['select o, o.who from orders o'],
    ['select o.total from orders o (total)'],
  ])('has no alias that changes nothing: %s', async (sql, expected = sql) => {
    const { text } = templateOf(await classify(sql, 'query'), ['orders', 'total', 'placed', 'who', 'user']);
    expected instanceof RegExp ? expect(text).toMatch(expected) : expect(text).toBe(expected);
  });

  test('is the same whatever the values and the spacing', async () => {
    const gap = fc.constantFrom(' ', '\n\t', ' /* é */ ', ' -- x\n');
    const values = fc.array(fc.integer(), { minLength: 1 });
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: 'grapheme' }), values, gap, async (text, numbers, space) => {
        const words = [
          'update',
          'orders',
          'set',
          'who',
          '=',
          `'${text.replaceAll("'", "''")}'`,
          'where',
          'total',
          'in',
          `(${numbers})`,
        ];
        expect(await template(words.join(space), 'write')).toBe('update orders set who = $1 where total in ($2)');
      }),
    );
  });
});

describe('the options', () => {
  const url = 'postgres://app:hunter22@127.0.0.1:1/shop';

  test.each([
    [{ url: undefined }, 'url: expected a postgres://'],
    [{ url: 'mysql://app:hunter22@db/shop' }, /^sqlTools: url: [^2]*$/],
    [{ url, tables: ['a.b.c'] }, 'tables'],
    [{ url, functions: ['pg_catalog.set_config'] }, 'functions[0]'],
    [{ url, write: {} }, 'write.tables'],
    [{ url, execute: { autoApprove: 'args.' } }, 'Tool "sql_execute": autoApprove'],
    [{ url, maxrows: 1 }, 'maxrows'],
  ])('name what is wrong: %#', (options, message) => {
    expect(() => sqlTools(options)).toThrow(message);
  });

  test('offer changes only when asked, and list the tools without connecting', async () => {
    const tiers = async (options) =>
      (await sqlTools({ url, ...options }).list()).tools.map(({ spec }) => `${spec.name} ${spec.tier}`);
    expect(await tiers({ execute: false })).toEqual(['sql_describe read', 'sql_query read']);
    expect((await tiers({ name: 'crm', write: { tables: ['notes'] }, execute: true })).slice(2)).toEqual([
      'crm_write write',
      'crm_execute irreversible',
    ]);
  });
});
