// What becomes of the memories that release 0.1.0 stored.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { openMemory } from '../../memory/index.ts';
import { migrate } from '../../store/migrations/index.ts';
import { restore } from '../audit/dump.ts';
import { newInstallation, openDatabase } from '../support/installation.ts';
import { PERSON } from './engine.ts';

const saved = JSON.parse(gunzipSync(readFileSync(new URL('../fixtures/0.1.0/database.json.gz', import.meta.url))));
const rows = saved.tables.operational_memory;
const stored = rows.filter(({ kind }) => kind === 'memory').map(({ content }) => JSON.parse(content));
const ending = (end) => stored.filter(({ text }) => text.endsWith(end));
function edit(id, fields) {
  const row = rows.find((each) => each.id === id);
  row.content = JSON.stringify({ ...JSON.parse(row.content), ...fields });
}

const [[ofEndUser], [friction]] = [ending('was found.'), ending('"the desk"}.')];
edit(`${ofEndUser.source.sessionId}/1`, { metadata: { user: 'ann' } });
edit(friction.id, { kind: 'friction', source: { ...friction.source, type: 'tool' } });
saved.tables.memory_index.find(({ id }) => id === friction.id).kind = 'friction';

const refunds = ending('then propose_refund.');
const shared = refunds.find(({ scope }) => scope.key.startsWith('shared:'));
const own = refunds.find(({ scope }) => scope.actorId);
edit(own.id, { text: 'Look twice.', rejected: ['digest'], versions: 1 });
rows.push({
  tenant: 'default',
  kind: 'memory_version',
  id: `${own.id}/000000000`,
  content: JSON.stringify({ text: own.text, source: own.source }),
});

const installation = await newInstallation();
const database = await openDatabase(installation);
afterAll(() => database.close().then(installation.remove));
await restore(database, saved);
await migrate(database);
const memory = await openMemory(database, 'test', {}, console);
const retracted = async () =>
  (await memory.list('default', { status: 'retracted', limit: 100 })).items.map(({ id }) => id).sort();

test("an end user's words, a tool's error and the twin of a corrected procedure are retracted, and nothing else", async () => {
  expect(await retracted()).toEqual([ofEndUser.id, friction.id, shared.id].sort());
  expect(await memory.get('default', shared.id)).toMatchObject({ status: 'retracted', rejected: ['digest'] });
  expect(await memory.eraseLearnedIn('default', [ofEndUser.source.sessionId])).toBe(1);
});

test('a procedure is changed in all of its copies', async () => {
  await memory.supersede('default', own.id, { ...PERSON, text: 'Look thrice.' });
  expect(await memory.get('default', shared.id)).toMatchObject({ status: 'active', text: 'Look thrice.' });

  const customers = refunds.filter(({ scope }) => scope.subjectId).map(({ id }) => id);
  await memory.retract('default', customers[0], PERSON);
  expect(await retracted()).toEqual(expect.arrayContaining(customers));
});
