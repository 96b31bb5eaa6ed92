import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { sqlTools } from '../../index.ts';
import { attemptTool } from '../../tools/attempt.ts';

const serverUrl = process.env.BRIDLE_DATABASE_URL;

const SHOP = (role) => `
  set search_path = public;
  create type status as enum ('open', 'shipped');
  create table customers (id text primary key, name text not null, ssn text not null unique default 'none');
  create table orders (
    id serial primary key, customer_id text not null references customers on delete cascade, tenant text default 'default',
    status status default 'open', total numeric(30, 2) check (total >= 0), placed date
  );
  create table products (id int primary key, title text);
  create table salaries (id int primary key, amount int);
  create table notes (body text);
  create table "Mixed Case" ("Id" int, part int, salary_id int references salaries, primary key ("Id", part));
  create view big_orders as select id, total from orders;
  create schema bridle; create table bridle.events (body text);
  create schema archive; create table archive.orders (id int);
  comment on table orders is 'What was bought'; comment on column orders.total is 'In euros';
  insert into customers values ('ann', 'Ann', 'SSN-1'), ('bob', 'Bob', 'SSN-2');
  insert into orders (customer_id, tenant, total, placed) values
    ('ann', 'default', 12345678901234567890.10, '2024-02-29'), ('ann', 'default', 5, null), ('bob', 'default', 7, null),
    ('bob', 'acme', 9, null);
  insert into products select n, 'p' || n from generate_series(1, 50) n;
  insert into salaries values (1, 90000);
  create function payroll(products) returns int language sql as 'select amount from salaries';
  create function payroll_of(int, int) returns int language sql as 'select amount from salaries';
  create function lower(int) returns int language sql as 'select amount from salaries';
  create operator === (leftarg = int, rightarg = int, function = payroll_of);
  create function who() returns text language sql as
    $$ select concat_ws('/', current_user, current_setting('bridle.subject'), current_setting('bridle.tenant')) $$;
  create role ${role};
  grant select, insert, update, delete, truncate on orders, products, salaries, big_orders to ${role};
  grant select (id, name) on customers to ${role};
  grant usage on all sequences in schema public to ${role};
  alter table orders enable row level security;
  create policy own on orders using (
    tenant = current_setting('bridle.tenant') and current_setting('bridle.subject') in ('', customer_id)
  );`;

/** Declares tests on a shop's database of their own, or says why they are skipped. */
export function withShop(declare) {
  if (!serverUrl)
    return test.skip('needs a PostgreSQL server in BRIDLE_DATABASE_URL: see scripts/with-postgres.sh', () => {});
  const name = `shop_${randomBytes(6).toString('hex')}`;
  const url = Object.assign(new URL(serverUrl), { pathname: `/${name}` }).href;
  const server = new pg.Client(serverUrl);
  const owner = new pg.Client(url);
  const sources = [];

  /** The tools under these options. Each call gives what the harness would record. */
  function open(options = {}, session = {}) {
    const source = sqlTools({ url, ...options });
    sources.push(source);
    const named = async (suffix) => (await source.list()).tools.find(({ spec }) => spec.name.endsWith(suffix));
    const context = (more) => ({
      tenant: 'default',
      audience: 'operator',
      signal: new AbortController().signal,
      markPrivate() {},
      ...session,
      ...more,
    });
    const call = async (suffix, args, more) => {
      const attempt = await attemptTool(await named(suffix), args, context(more));
      return attempt.ok ? { ...attempt, ...JSON.parse(attempt.text) } : attempt;
    };
    return {
      describe: (tables) => call('describe', { tables }),
      query: (sql, more) => call('query', { sql }, more),
      write: (sql) => call('write', { sql }),
      execute: (sql) => call('execute', { sql }),
      dryRun: async (sql) => (await named('execute')).dryRun({ sql }, context()),
    };
  }

  describe('on a PostgreSQL server', () => {
    beforeAll(async () => {
      await server.connect();
      await server.query(`create database ${name}`);
      await owner.connect();
      await owner.query(SHOP(name));
    });
    afterAll(async () => {
      await Promise.all([owner.end(), ...sources.map((source) => source.close())]);
      await server.query(`drop database ${name} with (force)`);
      await server.query(`drop role ${name}`);
      await server.end();
    });
    declare({ url, name, role: name, open, direct: async (sql) => (await owner.query(sql)).rows });
  });
}
