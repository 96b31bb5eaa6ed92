import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { z } from 'zod';
import { paginate } from '../../client/index.ts';
import { tool } from '../../index.ts';
import { scriptedModel } from '../../testing/index.ts';
import { createSchedules } from '../../workers/temporal/schedules.ts';
import { createProject } from '../cli/bridle.ts';
import { useHarness } from '../support/harness.ts';
import { until } from '../support/waiting.ts';

const model = scriptedModel(({ input, results: [result] }) => {
  if (result) return `The crate was shipped [${result.label}].`;
  const args = { args: { crate: 'kiwi-7' }, rationale: 'Asked to.', evidence: ['e1'] };
  return input.startsWith('Ship') ? { calls: [{ name: 'propose_ship', args }] } : 'Hello.';
});
const ship = tool({
  name: 'ship',
  tier: 'irreversible',
  description: 'Ship a crate',
  input: z.object({ crate: z.string() }),
  autoApprove: 'true',
  run: () => 'shipped',
});
const bridle = await useHarness(
  { models: { fetch: model }, tools: [ship] },
  {
    actors: [
      { tenant: 'other', id: 'outsider', role: 'admin' },
      { tenant: 'default', id: 'colleague', role: 'operator' },
    ],
  },
);
const { memories } = bridle.operator;
const texts = async (space: string, query: string) =>
  (await memories.recall({ space, query })).items.map(({ text }) => text);
const status = (request: Promise<unknown>) =>
  request.then(
    () => 200,
    (error) => error.status,
  );

test('a fact is written twice, contradicted, corrected and retracted', async () => {
  const write = (text: string) => memories.write({ space: 'hours', items: [{ ref: 'depot', text }] });
  const {
    ids: [id],
  } = await write('Open until noon');
  expect(await write('Open until noon')).toEqual({ ids: [id], outcomes: ['unchanged'] });
  await write('Open until five');
  await memories.correct(id, { text: 'Open until six', reason: 'Summer' });
  expect((await memories.recall({ space: 'hours', query: 'open' })).items).toMatchObject([
    { id, ref: 'depot', text: 'Open until six', why: 'matches open', source: { type: 'api' } },
  ]);
  await bridle.reviewer.memories.retract(id);
  await memories.retract(id);
  expect(await texts('hours', 'open')).toEqual([]);
  expect((await memories.get(id)).history.map(({ text, endedAs, reason }) => [text, endedAs, reason])).toEqual([
    ['Open until six', 'retracted', undefined],
    ['Open until five', 'superseded', 'Summer'],
    ['Open until noon', 'superseded', undefined],
  ]);
  expect((await memories.list({ space: 'hours' })).items).toEqual([]);
  expect((await memories.list({ space: 'hours', status: 'retracted' })).items).toHaveLength(1);
  expect(await status(bridle.as('outsider').memories.get(id))).toBe(404);
  expect(await status(bridle.auditor.memories.correct(id, { text: 'x' }))).toBe(403);
});

test('of corrections that quote one revision only one is made, and none revives a memory unasked', async () => {
  const [id] = (await memories.write({ space: 'raced', items: [{ text: 'Gate 1' }] })).ids;
  const { revision } = await memories.get(id);
  const outcomes = await Promise.all(
    [2, 3, 4].map((gate) => status(memories.correct(id, { text: `Gate ${gate}`, revision }))),
  );
  expect(outcomes.sort()).toEqual([200, 409, 409]);
  expect(await status(memories.correct(id, { text: (await memories.get(id)).text, revision }))).toBe(200);
  expect(await status(memories.retract(id, { revision }))).toBe(409);
  await memories.retract(id);
  expect(await status(memories.correct(id, { text: 'Gate 5' }))).toBe(409);
  expect(await memories.correct(id, { text: 'Gate 5', restore: true })).toMatchObject({ status: 'active' });
});

test('each ref of the same text is recalled, and listed in the order of writing', async () => {
  const refs = ['c', 'a', 'b'];
  const { ids } = await memories.write({ space: 'same', items: refs.map((ref) => ({ ref, text: 'Yes' })) });
  expect(await texts('same', 'yes')).toHaveLength(3);
  const listed = [];
  for await (const { ref } of paginate((cursor) => memories.list({ space: 'same', limit: 2, cursor })))
    listed.push(ref);
  expect(listed).toEqual(refs);
  await memories.feedback({ key: 'k', used: [ids[1]], helpful: true });
  expect((await memories.recall({ space: 'same', query: 'yes' })).items[0].ref).toBe('a');
});

test('what a session leaves is recalled at once, shown by role, and erased with its subject alone', async () => {
  expect(await texts('audit', 'kiwi')).toEqual([]);
  for (const id of ['c1', 'c2']) await bridle.run('Ship the crate', { subject: { id } });
  expect(await texts('audit', 'kiwi')).toHaveLength(2);
  const about = async (subjectId: string, client = bridle.auditor) => (await client.memories.list({ subjectId })).items;
  const [audit, learned] = await until(async () => {
    const items = await about('c1');
    return items.length > 1 && items;
  });
  expect([audit.space, learned.space]).toEqual(['audit', null]);
  expect(await about('c1', bridle.reviewer)).toEqual([audit]);
  const finds = async (client, query: string) =>
    (await client.memories.search({ query })).items.some(({ text }) => text === learned.text);
  const readers = [bridle.operator, bridle.auditor, bridle.as('colleague'), bridle.as('outsider')];
  for (const query of ['shipping crates', 'c1'])
    expect(await Promise.all(readers.map((each) => finds(each, query))), query).toEqual([true, true, false, false]);
  const refused = [
    bridle.reviewer.memories.get(learned.id),
    bridle.reviewer.memories.retract(learned.id),
    bridle.as('colleague').memories.feedback({ key: 'k', used: [learned.id], helpful: false }),
    memories.retract(audit.id),
    memories.write({ space: 'audit', items: [{ text: 'forged' }] }),
    memories.erase({ subjectId: 'c1' }),
    bridle.admin.memories.erase({}),
  ];
  expect(await Promise.all(refused.map(status))).toEqual([404, 404, 404, 403, 403, 403, 400]);

  expect(await bridle.as('outsider').memories.erase({ subjectId: 'c1' })).toEqual({ erased: 0 });
  await bridle.admin.memories.erase({ subjectId: 'c1' });
  expect(await about('c1')).toEqual([]);
  expect(await texts('audit', 'kiwi')).toEqual([expect.stringContaining('for c2')]);
});

test('a memory that was recalled is not learned again', async () => {
  await memories.write({ items: [{ text: 'Mangoes ripen in a week' }] });
  await bridle.run('Mangoes?');
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('ripen');
  const { items } = await bridle.auditor.memories.list();
  expect(items.filter(({ text }) => text.includes('ripen'))).toHaveLength(1);
});

describe('the schedule', () => {
  test('runs consolidation', async () => {
    const { id } = await bridle.run('Hello');
    const { taskQueue } = await bridle.temporal.workflow.getHandle(id).describe();
    const schedule = bridle.temporal.schedule.getHandle(taskQueue.replace(/operator$/, 'consolidation'));
    await schedule.trigger();
    const { action } = await until(async () => (await schedule.describe()).info.recentActions[0]);
    const result = await bridle.temporal.workflow.getHandle(action.workflow.workflowId).result();
    expect(result).toEqual(await bridle.admin.memories.consolidate());
  });

  test('is only a warning if the namespace forbids it', async () => {
    const forbidden = {
      withDeadline: (_, call) => call(),
      schedule: { create: () => Promise.reject(new Error('denied')) },
    };
    const warnings = [];
    await createSchedules({ installationId: 'x' }, forbidden, { warn: (_, message) => warnings.push(message) });
    expect(warnings).toEqual([
      expect.stringContaining('/v1/memories/consolidation'),
      expect.stringContaining('/v1/audit/upkeep'),
    ]);
  });
});

describe('bridle memory', async () => {
  const project = await createProject({ BRIDLE_URL: bridle.url, BRIDLE_API_KEY: bridle.keys.admin });
  afterAll(project.remove);
  const save = (name: string, text: string) => writeFile(join(project.folder, name), text);

  test('imports, recalls, retracts, exports and erases', async () => {
    await save('a.md', '# Returns\n\nWithin 30 days.\n');
    await save('b.csv', 'text,subjectId\nAllergic to nuts,c9\n');
    const procedure = (task: string) => JSON.stringify({ kind: 'procedure', text: 'select 1', task });
    await save('c.jsonl', `${procedure('Count stock')}\n${procedure('Tally shelves')}\n`);
    const imported = await project.json('memory', 'import', 'a.md', 'b.csv', 'c.jsonl', '--space', 'kb');
    expect(imported).toEqual({ items: 4, stored: 3, merged: 1 });
    const { stdout } = await project.run(['memory', 'recall', 'returning', '--space', 'kb']);
    expect(stdout).toMatch(/^Returns Within 30 days\.\n {2}mem_\w+ {2}[\d.]+ {2}matches returning\n$/);

    await project.run(['memory', 'retract', /mem_\w+/.exec(stdout)[0]]);
    await save('out.jsonl', (await project.run(['memory', 'export', '--space', 'kb'])).stdout);
    await project.run(['memory', 'import', 'out.jsonl', '--space', 'copy']);
    expect(await project.json('memory', 'erase', '--subject', 'c9')).toEqual({ erased: 2 });
    expect((await project.json('memory', 'list', '--space', 'copy')).items).toMatchObject([
      { tasks: ['Count stock', 'Tally shelves'] },
    ]);
  });
});
