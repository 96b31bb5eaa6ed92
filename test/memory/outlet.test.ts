import { describe, expect, test } from 'vitest';
import { dayOf } from '../../core/types/budget.ts';
import { scopeTo } from '../../store/database.ts';
import { raiseCaps, readSpend } from '../../store/spend.ts';
import { item, PERSON, useDatabase } from './engine.ts';
import { serve } from './service.ts';

const { open, database } = await useDatabase();
const VENDOR = { kind: 'VENDOR', value: 'quillon farms' };
const NOTE = item('quillon farms sent lot zx-4471 to ann@example.test, says Jennifer Walker', { private: [VENDOR] });
const MASKED = 'VENDOR sent lot LOT to EMAIL, says PERSON';
const terms = { LOT: ['zx-4471'] };

const answer = (path, { input }) =>
  path === '/embeddings'
    ? { data: input.map((_, index) => ({ index, embedding: [1, 0] })), usage: { prompt_tokens: 7 } }
    : { engram: { id: 'one' }, results: [] };

async function using(kind, options, config) {
  const service = await serve(answer);
  const settings = kind === 'awm' ? { url: service.url } : { baseUrl: service.url, model: 'small' };
  const memory = await open({ [kind]: { ...settings, ...options } }, undefined, config);
  const sent = () => service.requests.flatMap(({ body }) => body.input ?? body.content ?? body.context);
  const scope = scopeTo(database, memory.tenant);
  return { ...memory, service, sent, scope, spend: () => readSpend(scope, dayOf(new Date()), '') };
}

describe.each(['embeddings', 'awm'])('%s', (kind) => {
  test('is sent kinds in place of values', async () => {
    const memory = await using(kind, {}, { privacy: { terms } });
    await memory.ids(NOTE);
    await memory.recall('who got ZX-4471?');
    expect(memory.sent()).toEqual([MASKED, 'who got LOT?']);
  });

  test.each([
    ['federal', {}, { federal: true }],
    ['federal', { privacy: 'full' }, { federal: ['bedrock'] }],
    ['sovereign', {}, { sovereign: true }],
    ['masking_failed', {}, { privacy: { terms: { LOT: () => Promise.reject(new Error('down')) } } }],
  ])('is sent nothing for %s, and recall goes by words', async (reason, options, config) => {
    const memory = await using(kind, options, config);
    await memory.ids(NOTE);
    expect(await memory.texts('quillon')).toEqual([NOTE.text]);
    expect(memory.service.requests).toEqual([]);
    expect(memory.seen.logged).toMatchObject([{ tenant: memory.tenant, reason }]);
    expect(JSON.stringify(memory.seen)).not.toContain('quillon');
  });

  test("if it is 'full', is sent a federal tenant's text as it is, unless the tenant requires the proxy", async () => {
    const memory = await using(kind, { privacy: 'full' }, { federal: true });
    const strict = await using(kind, { privacy: 'full' }, { privacy: { mode: 'proxy_required', terms } });
    const sovereign = await using(kind, { privacy: 'full' }, { sovereign: true });
    for (const each of [memory, strict, sovereign]) await each.ids(NOTE);
    expect([memory.sent(), strict.sent()]).toEqual([[NOTE.text], [MASKED]]);
    expect(sovereign.sent()).toEqual(kind === 'awm' ? [NOTE.text] : []);
    expect(memory.seen.logged).toMatchObject([{ reason: 'provider_privacy_full' }]);
  });
});

test('embeddings are settled at what they used, and wait at the cap until it is raised', async () => {
  const memory = await using('embeddings', { price: { input: 2 } }, { budgets: { tenantDay: { tokens: 25 } } });
  await memory.ids(item('Adopted a puppy'));
  expect(await memory.spend()).toMatchObject({ spent: { tokens: 7, usd: 0.000014, steps: 0 }, held: { tokens: 0 } });

  await memory.ids(item('Paid the invoice'));
  expect(await memory.texts('who paid the invoice?')).toEqual(['Paid the invoice']);
  expect(memory.sent()).toEqual(['Adopted a puppy']);
  await raiseCaps(memory.scope, dayOf(new Date()), '', { caps: { tokens: 100 }, actor: 'admin' });
  expect((await memory.engine.consolidate({ tenant: memory.tenant })).indexed).toBe(1);

  memory.service.down = true;
  await memory.recall('dog');
  expect(await memory.spend()).toMatchObject({ spent: { tokens: 14 }, held: { tokens: 0 } });
});

test('an endpoint with no price is not used under a cap on money', async () => {
  const memory = await using('embeddings', {}, { budgets: { tenantDay: { usd: 5 } } });
  await memory.ids(NOTE);
  expect([memory.sent(), memory.seen.logged]).toMatchObject([[], [{ reason: 'unpriced' }]]);
});

test('a memory keeps a private value for as long as it holds it', async () => {
  const { ids, get, engine, tenant } = await open();
  const [id] = await ids(item('quillon farms ships late', { ref: 'note' }));
  const carried = async () => (await get(id)).private;
  await ids(item('quillon farms ships late', { ref: 'note', private: [VENDOR, { kind: 'LOT', value: 'absent' }] }));
  expect(await carried()).toEqual([VENDOR]);
  await ids(item('quillon farms ships early', { ref: 'note' }));
  await engine.supersede(tenant, id, { ...PERSON, text: 'Quillon-Farms has closed' });
  expect(await carried()).toEqual([{ kind: 'VENDOR', value: 'Quillon-Farms' }]);
  await engine.supersede(tenant, id, { ...PERSON, text: 'They have closed' });
  expect(await carried()).toBeUndefined();
});
