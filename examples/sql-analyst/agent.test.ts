import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { after, test } from 'node:test';
import { createTestHarness, scriptedModel } from 'bridle-harness/testing';
import pg from 'pg';

// The test makes a database of its own on the same server, and drops it at the end.
assert.ok(process.env.SHOP_DATABASE_URL, 'Set SHOP_DATABASE_URL to a PostgreSQL server.');
const server = new pg.Pool({ connectionString: process.env.SHOP_DATABASE_URL });
const name = `shop_test_${process.pid}`;
await server.query(`create database ${name}`);
const url = new URL(process.env.SHOP_DATABASE_URL);
url.pathname = name;
const shop = new pg.Client(url.href);
await shop.connect();
await shop.query(await readFile(new URL('shop.sql', import.meta.url), 'utf8'));

process.env.SHOP_DATABASE_URL = url.href;
const { default: config } = await import('./bridle.config.ts');

const SQL: Record<string, string> = {
  'Who is our best customer?': `select company, sum(total) as revenue from customers c join orders o on o.customer_id = c.id
    where status = 'paid' group by company order by revenue desc limit 1`,
  'Which bank accounts do we have?': 'select bank_account from customers',
  'Cancel the unpaid orders.': "update orders set status = 'cancelled' where status = 'unpaid'",
};

const model = scriptedModel(
  ({ input, results: [result] }) => {
    const name = input.startsWith('Cancel') ? 'propose_sql_execute' : 'sql_query';
    if (!result) return { calls: [{ name, args: { sql: SQL[input] } }] };
    if (result.isError) return 'The database does not show me that.';
    if (name !== 'sql_query') return 'I have cancelled them.';
    const [{ company, revenue }] = JSON.parse(result.text).rows;
    return `${company} has paid $${revenue}.`;
  },
  { privacy: 'partial' }, // Mask for this model, as for a hosted one.
);
const harness = await createTestHarness({ ...config, models: { fetch: model } });

after(async () => {
  await harness.close();
  await shop.end();
  await server.query(`drop database ${name} with (force)`);
  await server.end();
});

test('the answer names a customer whose name the model never saw', async () => {
  const { reply } = await harness.run('Who is our best customer?');
  assert.equal(reply?.text, 'Example Bakery has paid $430.50.');
  assert.equal(reply.verified, true);
  assert.doesNotMatch(JSON.stringify(model.requests), /Example Bakery/);
});

test('a column that is not listed cannot be read', async () => {
  await harness.run('Which bank accounts do we have?');
  assert.match(model.requests.at(-1)?.results[0]?.text ?? '', /"bank_account" does not exist/);
});

test('a change is tried, rolled back, and made only once a reviewer approves it', async () => {
  const status = async () => (await shop.query('select status from orders where id = 4')).rows[0].status;
  const { proposals, sessions } = harness.clients.reviewer;
  const session = await harness.run('Cancel the unpaid orders.');
  const [proposal] = (await proposals.list({ status: 'pending' })).items;
  assert.ok(proposal);
  assert.match(JSON.stringify(proposal.dryRun), /rowsChanged\W+1\b/);
  assert.equal(await status(), 'unpaid');

  await proposals.decide(proposal.id, { decision: 'approve', digest: proposal.digest });
  for await (const { type } of sessions.stream(session.id, { signal: AbortSignal.timeout(30_000) })) {
    if (type === 'agent.turn.completed') break;
  }
  assert.equal(await status(), 'cancelled');
});
